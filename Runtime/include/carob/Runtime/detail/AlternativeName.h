#pragma once

/// \file
/// The names that identify the alternatives of a variant in stored forms. Files contain these names, so they
/// must not change, and must not depend on the compiler.

#include <carob/Runtime/TypeShapes.h>

namespace carob::detail {

/// Text that is built at compile time. Its size includes any characters that exceed `Capacity`.
template <std::size_t Capacity> struct ConstantText {
    char characters[Capacity + 1]{};
    std::size_t length = 0;

    constexpr ConstantText& operator+=(std::string_view text) noexcept {
        for (const char character : text)
            if (++length <= Capacity)
                characters[length - 1] = character;
        return *this;
    }
    [[nodiscard]] constexpr const char* data() const noexcept { return characters; }
    [[nodiscard]] constexpr std::size_t size() const noexcept { return length; }
    [[nodiscard]] constexpr std::string_view view() const noexcept { return {characters, length}; }
};

template <class T, class Text> constexpr void appendAlternativeName(Text& text);

template <class Text, class... A>
constexpr void appendTemplateName(Text& text, std::string_view name, TypeList<A...>) {
    text += name;
    [[maybe_unused]] std::size_t count = 0;
    ((text += count++ == 0 ? "<" : ",", appendAlternativeName<A>(text)), ...);
    text += count == 0 ? "" : ">";
}

template <class T> constexpr std::string_view getArithmeticName() noexcept {
    constexpr std::string_view names[2][4]{{"uint8", "uint16", "uint32", "uint64"},
                                           {"int8", "int16", "int32", "int64"}};
    if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, char> || std::is_floating_point_v<T>)
        return getIdentifier<T>();
    else
        return names[std::is_signed_v<T> ? 1 : 0][sizeof(T) == 8 ? 3 : sizeof(T) / 2];
}

template <class T, class Text> constexpr void appendDefaultAlternativeName(Text& text) {
    using enum TypeKind;
    constexpr TypeKind shape = shapeOf<T>();
    constexpr TypeForm form = formOf<T>();
    if constexpr (std::is_arithmetic_v<T> && sizeof(T) <= 8)
        text += getArithmeticName<T>();
    else if constexpr (shape == string || shape == timePoint || shape == duration)
        text += shape == string ? "string" : shape == timePoint ? "time" : "duration";
    else if constexpr (form == TypeForm::bytes)
        text += "data";
    else if constexpr (isVector<T> || shape == sequence)
        appendTemplateName(text, "array", TypeList<typename T::value_type>());
    else if constexpr (shape == set || shape == map)
        appendTemplateName(text, shape == set ? "set" : "map", listElementTypes<T>());
    else if constexpr (shape == optional)
        appendAlternativeName<ElementOf<T>>(text);
    else if constexpr (isRef<T>)
        text += getIdentifier<typename T::Target>();
    else if constexpr (shape == weak)
        text += getIdentifier<typename T::Target>();
    else if constexpr (requires { typename TemplateArguments<T>::List; })
        appendTemplateName(text, getIdentifier<T>(), typename TemplateArguments<T>::List());
    else
        text += getIdentifier<T>();
}

template <class T, class Text> constexpr void appendAlternativeName(Text& text) {
    if constexpr (!requires { sizeof(T); }) // A template argument may be an incomplete tag.
        text += getIdentifier<T>();
    else if constexpr (!getStoredName(getTypeAttributes<T>(), "").empty())
        text += getStoredName(getTypeAttributes<T>(), "");
    else
        appendDefaultAlternativeName<T>(text);
}

template <class T, std::size_t Capacity> consteval ConstantText<Capacity> buildAlternativeName() {
    ConstantText<Capacity> text;
    appendAlternativeName<T>(text);
    return text;
}

template <class T>
inline constexpr auto alternativeName = buildAlternativeName<T, buildAlternativeName<T, 0>().size()>();

template <class... A> consteval bool haveDistinctNames(TypeList<A...>) {
    const std::string_view names[]{alternativeName<A>.view()...};
    for (std::size_t i = 0; i < sizeof...(A); ++i)
        for (std::size_t j = 0; j < i; ++j)
            if (names[i] == names[j])
                return false;
    return true;
}

} // namespace carob::detail
