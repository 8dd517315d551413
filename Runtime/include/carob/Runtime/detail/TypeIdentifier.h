#pragma once

/// \file
/// The name of a C++ type at compile time.

#include <cstddef>
#include <string_view>

namespace carob::detail {

template <class T> constexpr const char* getFunctionSignature() noexcept {
    return __PRETTY_FUNCTION__;
}

/// Returns the name of `T` as the compiler prints it, which differs between compilers.
template <class T> constexpr std::string_view getQualifiedName() noexcept {
    // The signature ends with `T = name]`. With its sanitizers, GCC cannot evaluate `find` at compile time.
    const std::string_view signature = getFunctionSignature<T>();
    std::size_t begin = 0;
    while (signature[begin] != '=')
        ++begin;
    return signature.substr(begin + 2, signature.size() - begin - 3);
}

/// Returns the name of `T` without its scopes and template arguments, which is the same for every compiler.
template <class T> constexpr std::string_view getIdentifier() noexcept {
    const std::string_view name = getQualifiedName<T>();
    std::size_t begin = 0;
    for (std::size_t i = 0, depth = 0; i < name.size(); ++i) {
        if (name[i] == '<' || name[i] == '(')
            ++depth;
        else if (name[i] == '>' || name[i] == ')')
            --depth;
        else if (name[i] == ':' && depth == 0)
            begin = i + 1;
    }
    std::size_t end = begin;
    while (end < name.size() && name[end] != '<')
        ++end;
    return name.substr(begin, end - begin);
}

} // namespace carob::detail
