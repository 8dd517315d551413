#pragma once

/// \file
/// The description of an ivar or a property.

#include <carob/Runtime/Attribute.h>
#include <carob/Runtime/Instance.h>
#include <carob/Runtime/Selector.h>

namespace carob {

struct Type;

/// One ivar or property of a class. Never freed.
struct Member {
    std::string_view name;
    const Type* type = nullptr;
    std::ptrdiff_t offset = 0; ///< From the object's Instance base. Only when `isStored`.
    std::span<const Attribute> attributes = {};
    std::optional<Selector> getter = {};
    std::optional<Selector> setter = {}; ///< Absent when read-only. A computed property may lack the method.

    bool isStored = false;   ///< False for a computed property, and for one that a category adds.
    bool isProperty = false; ///< False for a CAROB_IVAR.
    bool isTransient = false;
    bool isReadOnly = false;
    bool isCopy = false;
    bool isAtomic = false;
    bool isDynamic = false; ///< Read it by sending `getter`. True for every property that is not stored.

    [[nodiscard]] const Attribute* attribute(std::string_view attributeName) const noexcept {
        return findAttribute(attributes, attributeName);
    }
};

namespace detail {

/// Returns the address of the stored member at `offset`. Read an Atomic member only through an IvarReader.
inline void* addressOf(const Instance& object, std::ptrdiff_t offset) noexcept {
    return const_cast<std::byte*>(reinterpret_cast<const std::byte*>(&object)) + offset;
}

} // namespace detail
} // namespace carob
