#pragma once

#include "ElementIndex.h"

#include <carob/Runtime/Id.h>

namespace carob::detail {

/// The unsaved insertions of a store, in order. An object that is inserted and then removed is withdrawn, and
/// the list still retains it.
class InsertionList {
public:
    [[nodiscard]] bool contains(const Id& object) const noexcept;
    [[nodiscard]] bool isWithdrawn(const Id& object) const noexcept;

    /// The number of objects that are not withdrawn.
    [[nodiscard]] std::size_t getCount() const noexcept { return count_; }
    [[nodiscard]] std::vector<Id> listObjects() const;

    /// Indexes below this one are valid, and never change.
    [[nodiscard]] std::size_t getEndIndex() const noexcept { return order_.size(); }

    /// Returns nil if the insertion at `index` has been withdrawn.
    [[nodiscard]] Id getObject(std::size_t index) const noexcept;

    /// contains(object) must be false.
    void append(const Id& object);

    /// contains(object) must be true.
    void withdraw(const Id& object) noexcept;

private:
    static constexpr std::size_t withdrawnIndex = SIZE_MAX;

    struct Entry {
        Id object;
        std::size_t orderIndex; ///< Of its latest insertion, or `withdrawnIndex`.
    };

    [[nodiscard]] std::optional<std::size_t> findEntry(const Id& object) const noexcept;

    std::vector<Entry> entries_; ///< One for each distinct object.
    ElementIndex entriesByAddress_;
    std::vector<std::uint32_t> order_; ///< For each call of append(), the index of the object's entry.
    std::size_t count_ = 0;
};

} // namespace carob::detail
