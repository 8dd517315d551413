// Each shape as structs with `Fields`, as declared classes, and as Foundation collections in an `Id`.

#include "ShapeClasses.h"
#include "ShapeFields.h"
#include "ShapeRows.h"

namespace bench {
namespace {

template <class Shape> struct ModelClass;
template <> struct ModelClass<Catalog> : std::type_identity<CatalogModel> {};
template <> struct ModelClass<Polygon> : std::type_identity<PolygonModel> {};
template <> struct ModelClass<Texts> : std::type_identity<TextsModel> {};
template <> struct ModelClass<Request> : std::type_identity<RequestModel> {};

const bool areShapesRegistered = [] {
    forEachShape([](const char* name, auto generate) {
        using Shape = decltype(generate());
        registerShapeRows<Shape>(name, "carob", generate);
        registerShapeRows<typename ModelClass<Shape>::type>(name, "classes", generate);
        registerShapeRows<carob::Id>(name, "id", generate);
    });
    return true;
}();

} // namespace
} // namespace bench
