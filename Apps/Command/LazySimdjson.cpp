/// \file
/// Defines the functions that Archiving imports from simdjson, and loads that library when one is first
/// called. Debian has no static simdjson, and loading the shared one, which needs the shared libstdc++, takes
/// longer than converting a small property list.
///
/// If Archiving imports a symbol that is missing here, the linker adds the library as an ordinary dependency.
/// The command then still works, and a test reports its slower start.

#ifdef CAROB_SIMDJSON_SONAME

#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>

namespace command {
namespace {

/// The callers are `noexcept`, so a failure ends the process as it would in the dynamic loader.
template <class Function> Function* loadSimdjsonFunction(const char* mangledName) noexcept {
    void* library = ::dlopen(CAROB_SIMDJSON_SONAME, RTLD_LAZY | RTLD_LOCAL);
    void* address = library ? ::dlsym(library, mangledName) : nullptr;
    if (!address) {
        std::fprintf(stderr, "carob: cannot load %s: %s\n", CAROB_SIMDJSON_SONAME, ::dlerror());
        std::_Exit(127);
    }
    return reinterpret_cast<Function*>(address);
}

} // namespace
} // namespace command

// The definitions are hidden, so that they do not replace the library's own. simdjson fixes their names.
// NOLINTBEGIN(readability-identifier-naming,misc-use-internal-linkage)
namespace simdjson {

/// Returns the address that simdjson's header declares as a reference.
[[gnu::visibility("hidden")]] void* get_active_implementation() noexcept {
    static auto* const function = command::loadSimdjsonFunction<decltype(get_active_implementation)>(
        "_ZN8simdjson25get_active_implementationEv");
    return function();
}

[[gnu::visibility("hidden")]] bool validate_utf8(const char* text, std::size_t size) noexcept {
    static auto* const function =
        command::loadSimdjsonFunction<decltype(validate_utf8)>("_ZN8simdjson13validate_utf8EPKcm");
    return function(text, size);
}

} // namespace simdjson
// NOLINTEND(readability-identifier-naming,misc-use-internal-linkage)

#endif
