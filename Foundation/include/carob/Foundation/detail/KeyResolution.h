#pragma once

/// \file
/// What the declarations of classes and structs determine about keys. Shared with key-value observing.

#include <carob/Foundation/KeyValueCoding.h>
#include <carob/Runtime/Member.h>
#include <carob/Runtime/Type.h>

namespace carob::detail {

/// The static type of the value at a position in a key path: `type`, nested in `listDepth` lists.
///
/// A struct is boxed as a Dictionary, which returns nil for any unknown key. Following the path through the
/// declared types detects a key that is not a field of the struct.
struct CAROB_EXPORT DeclaredType {
    const Type* type = nullptr; ///< Never an optional, a sequence or a set. Null if the type is unknown.
    int listDepth = 0;
    bool hasSet = false; ///< One of the lists is a set, so a key of digits may not be an index.

    /// Replaces `type` with `declared`, adding the sequences and sets around its elements to `listDepth`.
    void enter(const Type& declared) noexcept;

    /// Moves to one element of a list or one value of a map.
    void enterElement() noexcept;

    /// Moves to the value of `key`. Errors: undefinedKey if `type` is a struct without that field.
    void applyKey(std::string_view key);

    /// Moves to the value to which the keys after the collection operator `name` apply.
    void applyOperator(std::string_view name) noexcept;

    /// Applies the keys that `reader` has not read. The location of an error starts at `errorOffset`.
    void applyRemainingKeys(KeyPathReader reader, std::size_t errorOffset);

    /// Whether further keys can lead to a struct without passing through an object.
    [[nodiscard]] bool canReachStruct() const noexcept;
};

/// Returns the ivar that valueForKey() reads directly for `key`, such as `_name` for `name`, or null.
CAROB_EXPORT [[nodiscard]] const Member* findIvarReadForKey(Class cls, std::string_view key);

/// Whether `cls` overrides `valueForKey:` and returns true from the class method `acceptsDottedKeys`.
CAROB_EXPORT [[nodiscard]] bool acceptsDottedKeys(Class cls);

} // namespace carob::detail
