#pragma once

/// \file
/// Attributes that describe how a property is stored in an ObjectStore.

#include <carob/Runtime/Attribute.h>

namespace carob {

/// The property identifies its object. The class that declares it has a table, shared with its subclasses.
/// Its type is an integer, an enum, a string, Data or a UUID, and its value cannot change after the first
/// save.
struct PrimaryKey {
    static constexpr Attribute attribute{"primaryKey"};
};

/// The property's column has an index.
struct Indexed {
    static constexpr Attribute attribute{"indexed"};
};

/// No two objects have the same value of the property, apart from nil.
struct Unique {
    static constexpr Attribute attribute{"unique"};
};

/// What saving the removal of an object does to the objects that refer to it.
enum class DeleteRule {
    nullify, ///< A to-one reference becomes nil, and a to-many reference loses the element.
    cascade, ///< The referring object is removed too.
    deny,    ///< The save fails, unless it also removes the reference.
};

/// The delete rule of a reference property. The default is `nullify`.
template <DeleteRule Rule> struct OnDelete {
    static constexpr Attribute attribute{"deleteRule", Rule == DeleteRule::cascade ? "cascade"
                                                       : Rule == DeleteRule::deny  ? "deny"
                                                                                   : "nullify"};
};

} // namespace carob
