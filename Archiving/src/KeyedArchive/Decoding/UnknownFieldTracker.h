#pragma once

#include "DecodedObjectTable.h"
#include "KeyedArchive/Format/PreservedRecord.h"
#include "KeyedArchive/Format/StoredArchive.h"

#include <unordered_set>

namespace carob::detail {

/// Collects the parts of an archive that the program's types do not decode, so that they can be written back.
///
/// While a value is decoded, an unknown field only sets a flag. If the flag is set afterwards, collectValue()
/// makes a second pass over that value. An archive without unknown fields therefore costs nothing extra.
class UnknownFieldTracker {
public:
    /// Decodes a stored field again, into a temporary value.
    using ValueReader = FunctionRef<void(const Type& type, void* value, const BinaryObject& field)>;

    explicit UnknownFieldTracker(StoredArchive& archive) noexcept : archive_(archive) {}

    /// Checks every record that `field` reaches, so that damage is reported by reading and not by a later
    /// save. Errors: syntax, limitExceeded.
    void validateField(const BinaryObject& field);

    /// Sets the flag.
    void reportUnknownField() noexcept { hasUnknownFields_ = true; }

    /// Sets the flag to `newValue` and returns its previous value.
    bool exchangeFlag(bool newValue) noexcept { return std::exchange(hasUnknownFields_, newValue); }
    [[nodiscard]] bool hasUnknownFields() const noexcept { return hasUnknownFields_; }

    /// Records that the Foundation record `stored` was decoded without some of its keys.
    void markExtended(const BinaryObject& stored) { extendedRecords_.insert(stored.content); }
    [[nodiscard]] bool hasExtendedRecords() const noexcept { return !extendedRecords_.empty(); }
    [[nodiscard]] bool isExtended(const BinaryObject& stored) const {
        return stored.isContainer() && extendedRecords_.contains(stored.content);
    }

    /// Returns the unknown fields inside `value`, which was decoded from `field`, if it has any.
    [[nodiscard]] std::optional<UnknownFields> collectValue(const Type& type, const void* value,
                                                            const BinaryObject& field, ValueReader read);

    /// Returns the preserved data for `record`, whose keys at `keyPositions` are unknown. Errors: like
    /// validateField().
    [[nodiscard]] PreservedData preserveRecord(const StoredRecord& record,
                                               std::vector<std::size_t> keyPositions = {});

    /// Lets preserved data refer to the objects that have been decoded since the previous call.
    void publishObjects(const DecodedObjectTable& objects);

    void reset() noexcept;

private:
    UnknownFieldsPtr collectChild(const Type& type, const void* value, const BinaryObject& field,
                                  ValueReader read);
    std::optional<UnknownFields> collectStruct(const Type& type, const void* value,
                                               const BinaryObject& stored, const StoredMembers& members,
                                               ValueReader read);
    std::optional<UnknownFields> collectSequence(const Type& type, const void* value,
                                                 const StoredMembers& members, ValueReader read);
    std::optional<UnknownFields> collectKeyed(const Type& type, const void* value,
                                              const StoredMembers& members, ValueReader read);

    StoredArchive& archive_;
    bool hasUnknownFields_ = false;
    std::unordered_set<const char*> extendedRecords_; ///< By the address of their content in the file.
    std::vector<bool> isValidated_;                   ///< By record index.
    std::shared_ptr<PreservedArchive> preservedArchive_;
    std::size_t publishedCount_ = 0;
};

} // namespace carob::detail
