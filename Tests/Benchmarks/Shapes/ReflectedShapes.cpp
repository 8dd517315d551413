// Each shape as reflected structs. It is a separate program, because the same structs have `Fields`
// elsewhere.

#include "ShapeRows.h"

namespace {

const bool areShapesRegistered = [] {
    bench::forEachShape([](const char* name, auto generate) {
        bench::registerShapeRows<decltype(generate())>(name, "reflected", generate);
    });
    return true;
}();

} // namespace
