#pragma once

#include "MappingPlan.h"

namespace carob::detail {

/// One element of a set, or one entry of a map.
struct KeyedItem {
    const void* key;
    const void* value;
    bool hasStringKey;
    std::string converted; ///< The key as text, if it is not a string and needs conversion.

    /// Returns the dictionary key for a scalar key.
    [[nodiscard]] std::string_view text() const noexcept {
        return hasStringKey ? getValueAt<const std::string>(key) : converted;
    }
};

/// Returns the items of a set, a map or a sequence. Their order is deterministic if the keys are scalars.
[[nodiscard]] std::vector<KeyedItem> collectKeyedItems(const Type& type, const void* container,
                                                       Styles styles);

} // namespace carob::detail
