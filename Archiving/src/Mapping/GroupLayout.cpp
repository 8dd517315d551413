#include "GroupLayout.h"

#include "AlternateForms.h"

#include <algorithm>

namespace carob::detail {

bool hasOutput(const MappingPlan& plan, const KeyEntry& entry, const void* base, bool writesNulls) {
    if (!entry.writesField)
        return entry.writesGroup && std::ranges::any_of(entry.group->entries, [&](const KeyEntry& inner) {
                   return hasOutput(plan, inner, base, writesNulls);
               });
    AnyValue temporary;
    return writesNulls || !isNilValue(*entry.field->type, entry.field->readValue(base, temporary)) ||
           plan.writesNil(*entry.field);
}

std::optional<std::size_t> computeArraySize(const MappingPlan& plan, const KeyGroup& group, const void* base,
                                            const Id& extras, bool writesNulls) {
    if (!group.canBeArray || group.isArrayByDefault == hasAlternateForm(plan, base, group.keyPath))
        return std::nullopt;
    std::size_t size = 0;
    for (const KeyEntry& entry : group.entries)
        if (hasOutput(plan, entry, base, writesNulls))
            size = std::max(size, parseIndexKey(entry.key).value() + 1);
    if (extras.isNil())
        return size;
    const Dictionary entries = Dictionary::from(extras);
    // The bound keeps the output linear in the size of the catch-all property.
    const std::size_t indexBound = group.indexCount + entries.size() + KeyGroup::maxPaddingCount;
    for (const auto& [key, value] : entries) {
        const std::string text = key.is<String>() ? key.as<String>().str() : "";
        const std::optional<std::size_t> index = parseIndexKey(text);
        const KeyEntry* entry = group.find(text);
        // Writing a dictionary reports an entry that collides with a property.
        if (!index || *index >= indexBound ||
            (entry && (entry->writesField || !entry->group || !value.is<Dictionary>())))
            return std::nullopt;
        size = std::max(size, *index + 1);
    }
    return size;
}

} // namespace carob::detail
