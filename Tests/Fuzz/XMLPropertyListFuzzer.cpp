#include "PropertyListChecks.h"

// The comment steers every input to the XML reader.
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
    fuzz::checkPropertyList("<!---->" + std::string(bytes, size));
    return 0;
}
