#pragma once

#include "Support/Pages.h"

#include <carob/Archiving/ArchiveDocument.h>
#include <carob/Runtime/detail/Assert.h>

#include <optional>

namespace carob::detail {

enum class DecodingState : std::uint8_t {
    deferred, ///< Only weak references have reached the record. Its object exists, but has no fields yet.
    open,     ///< Its fields are being decoded, so a strong reference to it closes a cycle.
    complete,
};

/// Maps each record to the object that it was decoded as, so that shared records give shared objects.
class DecodedObjectTable {
public:
    struct Entry {
        Id object; ///< Nil for an open value, and for an open collection that nothing refers to yet.
        ObjectIndex index;
        DecodingState state;
        bool isAnchor = false; ///< A cycle closes at this object.
    };

    explicit DecodedObjectTable(std::size_t recordCount) noexcept : recordCount_(recordCount) {}

    [[nodiscard]] Entry* find(ObjectIndex index) noexcept {
        return positions_ && getPosition(index) ? &get(index) : nullptr;
    }

    /// The record must have an entry.
    [[nodiscard]] Entry& get(ObjectIndex index) noexcept {
        CAROB_ASSERT(positions_ && getPosition(index) != 0);
        return entries_[getPosition(index) - 1];
    }

    Entry& add(ObjectIndex index, Id object, DecodingState state) {
        if (!positions_) [[unlikely]] { // An archive of structs and containers needs no table.
            entries_.reserve(recordCount_);
            positions_.emplace(recordCount_);
        }
        CAROB_ASSERT(getPosition(index) == 0);
        Entry& entry = entries_.emplace_back(Entry{std::move(object), index, state});
        getPosition(index) = static_cast<std::uint32_t>(entries_.size());
        return entry;
    }

    /// Lets the record be decoded again. The table still retains the previous object.
    void unmap(ObjectIndex index) noexcept { getPosition(index) = 0; }

    /// In the order added.
    [[nodiscard]] std::span<const Entry> getEntries() const noexcept { return entries_; }

    void removeLast() noexcept {
        unmap(entries_.back().index);
        entries_.pop_back();
    }

private:
    [[nodiscard]] std::uint32_t& getPosition(ObjectIndex index) noexcept { return (*positions_)[index]; }

    std::size_t recordCount_;
    std::optional<ZeroedTable<std::uint32_t>>
        positions_; ///< For each record, its position in `entries_` plus 1, or 0.
    std::vector<Entry> entries_;
};

} // namespace carob::detail
