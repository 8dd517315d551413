#pragma once

#include <cstdlib>
#include <cxxabi.h>
#include <memory>
#include <string>

namespace carob::detail {

/// A type's or a function's name as C++ writes it; the symbol itself if it is not mangled.
inline std::string demangle(const char* symbol) {
    const std::unique_ptr<char, void (*)(void*)> text(abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr),
                                                      std::free);
    return text ? text.get() : symbol;
}

} // namespace carob::detail
