#include "CollectionRecord.h"
#include "KeyedArchive/Format/Layouts.h"

#include <carob/Archiving/Inspection.h>
#include <carob/Archiving/Uid.h>
#include <carob/Runtime/detail/Assert.h>

namespace carob::detail {

CollectionRecord::CollectionRecord(const DocumentRecords& table, ObjectIndex index, RecordKind kind)
    : table_(table), index_(index), kind_(kind), contents_(table.getContents(index)) {
    indexKeys();
}

void CollectionRecord::indexKeys() {
    keyPositions_.clear();
    hasHiddenKeys_ = false;
    std::vector<std::pair<std::string, std::size_t>> otherKeys;
    const auto addKey = [&](std::string text, std::size_t position) {
        maxKeyLength_ = std::max(maxKeyLength_, text.size());
        if (!keyPositions_.try_emplace(std::move(text), position).second)
            hasHiddenKeys_ = true;
    };
    for (std::size_t position = 0; position < contents_.keys.size(); ++position) {
        if (contents_.objects[position] == removedEntry)
            continue;
        const RecordKind kind = table_.getKind(contents_.keys[position]);
        const Id key = kind == RecordKind::bare || kind == RecordKind::value
                           ? table_.getValue(contents_.keys[position])
                           : Id();
        if (key.is<String>())
            addKey(key.as<String>().str(), position);
        else if (key.isNil() || key.is<Uid>() || getCollectionKind(key) != CollectionKind::none)
            hasHiddenKeys_ = true;
        else
            otherKeys.emplace_back(plainText(key), position);
    }
    for (auto& [text, position] : otherKeys)
        addKey(std::move(text), position);
}

std::optional<std::size_t> CollectionRecord::findKey(std::string_view key) const {
    const auto entry = keyPositions_.find(std::string(key));
    return entry == keyPositions_.end() ? std::nullopt : std::optional(entry->second);
}

void CollectionRecord::setMember(std::size_t position, ObjectIndex member) {
    CAROB_ASSERT(position < contents_.objects.size());
    contents_.objects[position] = member;
    isModified_ = true;
}

void CollectionRecord::insertElement(std::size_t index, ObjectIndex member) {
    CAROB_ASSERT(kind_ != RecordKind::dictionary && index <= contents_.objects.size());
    const auto offset = static_cast<std::ptrdiff_t>(index);
    contents_.objects.insert(contents_.objects.begin() + offset, member);
    if (kind_ == RecordKind::countedSet)
        contents_.counts.insert(contents_.counts.begin() + offset, 1);
    isModified_ = true;
}

void CollectionRecord::removeElement(std::size_t index) {
    CAROB_ASSERT(kind_ != RecordKind::dictionary && index < contents_.objects.size());
    const auto offset = static_cast<std::ptrdiff_t>(index);
    contents_.objects.erase(contents_.objects.begin() + offset);
    if (kind_ == RecordKind::countedSet)
        contents_.counts.erase(contents_.counts.begin() + offset);
    isModified_ = true;
}

void CollectionRecord::addEntry(std::string_view keyText, ObjectIndex key, ObjectIndex member) {
    CAROB_ASSERT(kind_ == RecordKind::dictionary && !findKey(keyText));
    keyPositions_.emplace(keyText, contents_.keys.size());
    maxKeyLength_ = std::max(maxKeyLength_, keyText.size());
    contents_.keys.push_back(key);
    contents_.objects.push_back(member);
    isModified_ = true;
}

void CollectionRecord::removeEntry(std::string_view keyText) {
    const auto entry = keyPositions_.extract(std::string(keyText));
    CAROB_ASSERT(!entry.empty());
    setMember(entry.mapped(), removedEntry);
    if (hasHiddenKeys_)
        indexKeys();
}

void CollectionRecord::storeChanges(DocumentRecords& table) {
    if (!isModified_)
        return;
    const MutableDictionary fields;
    if (kind_ == RecordKind::countedSet)
        fields.set("NS.count", contents_.objects.size());
    if (kind_ == RecordKind::orderedSet || kind_ == RecordKind::countedSet) {
        for (std::size_t i = 0; i < contents_.objects.size(); ++i) {
            fields.set(makeMemberKey(kind_, i), make<Uid>(contents_.objects[i]));
            if (kind_ == RecordKind::countedSet)
                fields.set(makeMemberCountKey(i), contents_.counts[i]);
        }
    } else {
        const auto makeReferences = [&](const std::vector<ObjectIndex>& indexes) {
            const MutableArray references;
            for (std::size_t i = 0; i < indexes.size(); ++i)
                if (contents_.objects[i] != removedEntry)
                    references.append(make<Uid>(indexes[i]));
            return Array(references);
        };
        if (kind_ == RecordKind::dictionary)
            fields.set("NS.keys", makeReferences(contents_.keys));
        fields.set("NS.objects", makeReferences(contents_.objects));
    }
    fields.set("$class", table.records[index_].as<Dictionary>()["$class"]);
    table.records[index_] = Dictionary(fields);
    isModified_ = false;
}

} // namespace carob::detail
