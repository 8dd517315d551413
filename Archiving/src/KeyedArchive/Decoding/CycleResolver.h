#pragma once

#include "DecodedObjectTable.h"
#include "KeyedArchive/Format/StoredArchive.h"
#include "Support/PendingMembers.h"

namespace carob::detail {

[[nodiscard]] CollectionKind toCollectionKind(RecordKind kind) noexcept;

/// Resolves references to records that are still being decoded.
///
/// A strong reference to an open record closes a cycle, and that record's object becomes the cycle's anchor.
/// A collection is normally created after its elements, so a reference to an open one needs a placeholder,
/// which receives the elements later.
class CycleResolver {
public:
    CycleResolver(StoredArchive& archive, DecodedObjectTable& objects) noexcept
        : archive_(archive), objects_(objects) {}

    /// Sets the owner of the anchors. With null, a strong cycle is an error, thrown before the cycle closes.
    void setOwner(CycleOwner* owner) noexcept { owner_ = owner; }
    [[nodiscard]] bool hasCycles() const noexcept { return owner_ && !owner_->isEmpty(); }

    /// Returns the object for a strong reference to the open `entry`. Errors: cycle.
    const Id& closeCycle(DecodedObjectTable::Entry& entry, Class declared);

    /// Returns an object for the record `index`, which is open or deferred and has no object yet.
    const Id& getPlaceholder(ObjectIndex index, Class declared);

    /// Gives each placeholder of the record `index` the elements in `members` from `firstMember` on.
    void fillPlaceholders(ObjectIndex index, CollectionKind kind, Class cls, const PendingMembers& members,
                          std::size_t firstMember);

    /// Rebuilds the sets and dictionaries whose keys were incomplete when they were hashed.
    void rehashCollections();

    void removePlaceholders(ObjectIndex index) noexcept { placeholders_.erase(index); }
    void reset() noexcept;

private:
    struct Placeholder {
        Id object;
        std::optional<CollectionBuilder> builder; ///< Set for an immutable collection.
    };

    /// A hashed collection that was filled inside a cycle.
    struct RehashCandidate {
        Placeholder collection;
        CollectionKind kind;
        std::vector<Id> members;
        std::size_t keyHash;
    };

    static void setMembers(Placeholder& collection, CollectionKind kind, const std::vector<Id>& members);

    StoredArchive& archive_;
    DecodedObjectTable& objects_;
    CycleOwner* owner_ = nullptr;
    std::unordered_map<ObjectIndex, std::vector<Placeholder>> placeholders_;
    std::vector<RehashCandidate> rehashCandidates_;
};

} // namespace carob::detail
