#pragma once

#include "MappingPlan.h"

namespace carob::detail {

/// The entries of a CatchAll property that the writer must still output for one key group.
class CatchAllEntries {
public:
    CatchAllEntries() = default;
    explicit CatchAllEntries(const Id& dictionary);

    [[nodiscard]] std::size_t size() const noexcept { return items_.size() / 2; }

    /// Returns a pointer to the key of entry `index`. The value follows the key.
    [[nodiscard]] const Id* getEntry(std::size_t index) const noexcept { return &items_[2 * index]; }

    /// If the value for `key` is a Dictionary, removes the entry and returns that value. Otherwise returns
    /// nil.
    [[nodiscard]] Id takeDictionary(std::string_view key);

    /// Returns the first key that a property in `group` also uses, or null.
    [[nodiscard]] const KeyEntry* findCollision(const KeyGroup& group) const;

private:
    std::vector<Id> items_; ///< Keys and values, alternating.
};

} // namespace carob::detail
