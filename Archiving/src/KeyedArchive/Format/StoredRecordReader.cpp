#include "StoredRecordReader.h"

#include "ClassPlan.h"
#include "ValueLayouts.h"

#include <carob/Foundation/Boxing.h>
#include <carob/Foundation/String.h>

namespace carob::detail {

StoredRecordReader::StoredRecordReader(StoredArchive& archive, const StoredRecord& record)
    : archive_(archive), record_(record), isRead_(record.shape->keys.size()) {
    if (record.cls)
        isRead_[record.shape->classPosition] = true;
}

bool StoredRecordReader::contains(std::string_view key) const {
    return record_.shape->find(toStoredKey(key)) != noPosition || record_.shape->find(key) != noPosition;
}

std::vector<std::string> StoredRecordReader::keys() const {
    std::vector<std::string> result;
    for (const std::string_view key : record_.shape->keys)
        if (!record_.cls || key != "$class")
            result.emplace_back(toUserKey(key));
    return result;
}

std::optional<BinaryObject> StoredRecordReader::consumeField(std::string_view key) {
    const std::size_t position = record_.shape->find(key);
    if (position == noPosition)
        return std::nullopt;
    isRead_[position] = true;
    lastConsumedKey_ = record_.shape->keys[position];
    return archive_.getField(record_, position);
}

std::vector<std::size_t> StoredRecordReader::listUnreadPositions() const {
    std::vector<std::size_t> positions;
    for (std::size_t i = 0; i < isRead_.size(); ++i)
        if (!isRead_[i] && !record_.shape->isDuplicate(i))
            positions.push_back(i);
    return positions;
}

void StoredRecordReader::readField(const Type& type, void* value, const BinaryObject& field) {
    unbox(archive_.decodeScalar(archive_.resolve(field)), type, value);
}

std::string readFieldName(StoredArchive& archive, const StoredMembers& members, std::size_t index) {
    const BinaryObject key = archive.resolve(archive.getKeyAt(members, index));
    if (key.isString())
        return std::string(archive.getText(key));
    const StoredRecord record = key.kind == BinaryKind::dictionary ? archive.getRecord(key) : StoredRecord{};
    if (record.cls && (record.cls->name == "NSString" || record.cls->name == "NSMutableString")) {
        StoredRecordReader reader(archive, record);
        if (const Id name = layout::readString(reader); !reader.hasUnreadKeys())
            return name.as<String>().str();
    }
    throw Error(ErrorCode::typeMismatch, "expected a field name, and found " + archive.describe(key));
}

} // namespace carob::detail
