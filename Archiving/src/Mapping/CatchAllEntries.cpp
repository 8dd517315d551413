#include "CatchAllEntries.h"

#include "ObjectTraversal.h"

#include <carob/Foundation/String.h>

namespace carob::detail {

CatchAllEntries::CatchAllEntries(const Id& dictionary) {
    for (CollectionCursor entries(dictionary); const Id* entry = entries.next();)
        items_.insert(items_.end(), entry, entry + 2);
}

Id CatchAllEntries::takeDictionary(std::string_view key) {
    for (auto entry = items_.begin(); entry != items_.end(); entry += 2) {
        if (entry[0].is<String>() && entry[0].as<String>() == key && entry[1].is<Dictionary>()) {
            Id dictionary = entry[1];
            items_.erase(entry, entry + 2);
            return dictionary;
        }
    }
    return {};
}

const KeyEntry* CatchAllEntries::findCollision(const KeyGroup& group) const {
    for (std::size_t i = 0; i < items_.size(); i += 2) {
        const KeyEntry* entry = items_[i].is<String>() ? group.find(items_[i].as<String>().utf8()) : nullptr;
        if (entry &&
            (!entry->group || entry->writesGroup || entry->writesField || !items_[i + 1].is<Dictionary>()))
            return entry;
    }
    return nullptr;
}

} // namespace carob::detail
