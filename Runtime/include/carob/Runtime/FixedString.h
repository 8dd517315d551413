#pragma once

/// \file
/// Names as template arguments.

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace carob {

/// A string literal as a template argument: `send<"greet:">`, `Key<"contact.email">`.
template <std::size_t N> struct FixedString {
    char text[N]{};

    constexpr FixedString() = default;
    constexpr FixedString(const char (&literal)[N]) {
        for (std::size_t i = 0; i < N; ++i)
            text[i] = literal[i];
    }

    [[nodiscard]] constexpr std::string_view view() const noexcept { return {text, N - 1}; }
};

namespace detail {

constexpr std::uint32_t hashName(std::string_view name) noexcept {
    std::uint32_t hash = 2166136261U;
    for (const char byte : name)
        hash = (hash ^ static_cast<unsigned char>(byte)) * 16777619U;
    return hash ^ (hash >> 15U);
}

constexpr std::size_t countColons(std::string_view name) noexcept {
    std::size_t count = 0;
    for (const char byte : name)
        count += byte == ':' ? 1 : 0;
    return count;
}

/// Writes `setAge:` for `age`, which is four characters longer.
constexpr void writeSetterName(std::string_view key, char* out) noexcept {
    for (const char byte : std::string_view("set"))
        *out++ = byte;
    for (std::size_t i = 0; i < key.size(); ++i)
        *out++ = i == 0 && key[i] >= 'a' && key[i] <= 'z' ? static_cast<char>(key[i] - 'a' + 'A') : key[i];
    *out = ':';
}

template <std::size_t N> consteval FixedString<N + 4> setterName(const FixedString<N>& key) {
    FixedString<N + 4> name;
    writeSetterName(key.view(), name.text);
    return name;
}

/// Appends `Arity` colons to `base`: `add` with two arguments becomes `add::`.
template <std::size_t Arity, std::size_t N>
consteval FixedString<N + Arity> methodName(const FixedString<N>& base) {
    FixedString<N + Arity> name;
    for (std::size_t i = 0; i < N - 1 + Arity; ++i)
        name.text[i] = i < N - 1 ? base.text[i] : ':';
    return name;
}

} // namespace detail
} // namespace carob
