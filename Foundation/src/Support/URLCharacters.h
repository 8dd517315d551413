#pragma once

/// \file
/// The characters, besides letters, digits and `-._~`, that RFC 3986 allows unescaped in each component.

#include <string_view>

namespace carob::detail::urlCharacters {

inline constexpr std::string_view userInfo = "!$&'()*+,;=";
inline constexpr std::string_view registeredName = "!$&'()*+,;=";
inline constexpr std::string_view host = "!$&'()*+,;=:[]";
inline constexpr std::string_view pathComponent = "!$&'()*+,=@";
inline constexpr std::string_view path = "!$&'()*+,=@:/";
inline constexpr std::string_view query = "!$&'()*+,;=@:/?";

/// Excludes `&`, `;` and `=`, which delimit items, and `+`, which many servers decode as a space.
inline constexpr std::string_view queryItem = "!$'()*,@:/?";

} // namespace carob::detail::urlCharacters
