#pragma once

#include <carob/Runtime/Type.h>

#include <vector>

namespace carob::detail {

/// The category of a class, which determines how its instances map.
enum class ValueCategory : std::uint8_t {
    model,
    anyObject, ///< Object itself, which as a declared type is equivalent to Id.
    null,
    string,
    number,
    decimal,
    date,
    data,
    numberLiteral,
    list, ///< An array, a set or an ordered set.
    dictionary,
    other, ///< A value that maps as its `representation` type.
};

/// How the instances of a class map.
struct ValueForm {
    ValueCategory category;
    const Type* representation = nullptr; ///< For `list` and `other`.
    void (*encode)(const Id& object, void* representation) = nullptr;
    Id (*decode)(const void* representation) = nullptr;
};

[[nodiscard]] ValueForm getValueForm(Class cls);

} // namespace carob::detail
