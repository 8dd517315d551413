#include "PropertyListChecks.h"

// The input is a file without its first eight bytes.
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
    fuzz::checkPropertyList("bplist00" + std::string(bytes, size));
    return 0;
}
