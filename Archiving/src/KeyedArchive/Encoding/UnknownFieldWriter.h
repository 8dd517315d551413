#pragma once

#include "Encoder.h"

namespace carob::detail {

/// Writes one value together with the unknown fields that were decoded with it.
class UnknownFieldWriter {
public:
    /// `key` is the value's key, which locates an error that goes to `onUnmatchedUnknownFields`.
    UnknownFieldWriter(Encoder& encoder, const PreservedData& owner, std::string_view key);

    /// Like ValueEncoder::write(). Errors: unsupported if unknown fields cannot be matched, and the options
    /// have no handler for that.
    ValueIndex write(const Type& type, const void* value, bool asObject, const UnknownFields& fields);

private:
    ValueIndex writeElement(const Type& type, const void* value, const UnknownFieldsPtr& fields);
    ValueIndex writeStruct(const Type& type, const void* value, const StructSlots& slots);
    ValueIndex writeSequence(const Type& type, const void* value, SequenceSlots slots);
    ValueIndex writeKeyed(const Type& type, const void* value, const KeyedSlots& slots);
    std::optional<ValueIndex> copyExtendedRecord(const Type& type, const void* value,
                                                 const ExtendedRecord& record);
    void reportUnmatched(const std::string& message) const;
    void reportAmbiguous(const Type& type) const;

    Encoder& encoder_;
    ValueEncoder& values_;
    RecordCopier::Source& source_;
    Fingerprinter fingerprinter_;
    std::string_view key_;
};

} // namespace carob::detail
