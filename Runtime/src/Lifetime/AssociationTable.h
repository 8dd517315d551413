#pragma once

#include <carob/Runtime/Associations.h>
#include <carob/Runtime/Observation.h>
#include <carob/Runtime/Weak.h>

namespace carob::detail {

/// One associated value. It is empty if both references are nil.
struct Association {
    Id strong = {};
    Weak<Id> weak = {};
    bool mustOutliveOwner = false;
};

/// One object's associations, as a binary trie over the bits of each key's hash, so that a single association
/// needs one allocation. A key keeps its node until removeAssociatedObjects(). Guarded by the side record's
/// lock.
struct Associations {
    explicit Associations(const carob::AssociationKey& nodeKey) noexcept
        : key(&nodeKey), isInternal(nodeKey.isInternal()) {}
    Associations(const Associations&) = delete;
    ~Associations() {
        delete children[0];
        delete children[1];
    }

    const carob::AssociationKey* key; ///< Compared, and dereferenced only if `isInternal`.
    bool isInternal;
    Association association;
    Associations* children[2]{};
};

/// Releases every association of a deallocating object, including those that the releases add.
void destroyAssociations(SideRecord& side) noexcept;

/// Returns the values that `object` retains by association, with nil for each weak or empty association.
std::vector<Id> copyRetainedAssociations(const Instance& object);

} // namespace carob::detail
