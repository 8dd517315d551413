#pragma once

#include "TrivialVector.h"

#include <carob/Foundation/detail/CollectionAllocation.h>

namespace carob::detail {

/// The number of members in one element: 2 for a key and a value, or an element and its count, and
/// otherwise 1.
constexpr std::size_t getMembersPerElement(CollectionKind kind) noexcept {
    return kind == CollectionKind::dictionary || kind == CollectionKind::countedSet ? 2 : 1;
}

/// A stack that owns the members of the collections that are still being read.
class PendingMembers {
public:
    PendingMembers() = default;
    ~PendingMembers() { dropFrom(0); }

    [[gnu::always_inline]] void push(Id member) {
        words_.push(member.word());
        (void)member.leakWord();
    }

    [[nodiscard]] std::size_t size() const noexcept { return words_.size(); }
    [[nodiscard]] std::vector<Id> copyFrom(std::size_t first) const;
    void dropFrom(std::size_t first) noexcept;
    [[nodiscard]] Id pop() noexcept;

    /// Moves the members from index `first` into an immutable collection. The last of duplicate keys wins.
    [[nodiscard]] Id takeCollection(CollectionKind kind, std::size_t first);

    /// Returns the members from index `first`. The span is valid until the next push.
    [[nodiscard]] std::span<const Word> getWords(std::size_t first) const noexcept {
        return words_.from(first);
    }

    /// Moves the members from index `first` into the slots of a collection from CollectionAllocation.h.
    void moveInto(const Id& collection, std::size_t first) noexcept {
        Id* slot = getFirstSlot(collection);
        for (const Word word : words_.from(first))
            ::new (slot++) Id(Adopt{}, word);
        words_.truncate(first);
    }

private:
    TrivialVector<Word> words_;
};

} // namespace carob::detail
