#pragma once

#include "BasicRecordReader.h"
#include "StoredArchive.h"

namespace carob::detail {

/// Reads one record of a StoredArchive, and tracks which keys have been read. Unless a subclass overrides
/// readField(), it decodes only scalar values.
class StoredRecordReader : public BasicRecordReader<StoredRecordReader> {
public:
    StoredRecordReader(StoredArchive& archive, const StoredRecord& record);

    [[nodiscard]] bool contains(std::string_view key) const override;
    [[nodiscard]] std::vector<std::string> keys() const override;
    [[nodiscard]] bool hasUnreadKeys() const override { return !listUnreadPositions().empty(); }
    [[nodiscard]] std::vector<std::size_t> listUnreadPositions() const;

protected:
    friend BasicRecordReader;

    /// Returns the field under the stored `key`, if there is one, and marks it as read.
    std::optional<BinaryObject> consumeField(std::string_view key);
    virtual void readField(const Type& type, void* value, const BinaryObject& field);

    StoredArchive& archive_;
    StoredRecord record_;
    std::vector<bool> isRead_;
    std::string_view lastConsumedKey_;

private:
    [[nodiscard]] std::optional<ObjectIndex> getReference(const BinaryObject& field) const {
        return field.kind == BinaryKind::uid ? std::optional(archive_.getObjectIndex(field)) : std::nullopt;
    }
    [[nodiscard]] static std::optional<std::size_t> getArraySize(const BinaryObject& field) {
        return field.kind == BinaryKind::array ? std::optional(field.count()) : std::nullopt;
    }
    [[nodiscard]] BinaryObject getElement(const BinaryObject& array, std::size_t index) const {
        return archive_.getElement(array, index);
    }
};

/// Returns key `index` of the dictionary that a struct is stored as. Errors: typeMismatch unless it is a
/// string.
[[nodiscard]] std::string readFieldName(StoredArchive& archive, const StoredMembers& members,
                                        std::size_t index);

} // namespace carob::detail
