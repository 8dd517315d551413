#pragma once

#include "Decoder.h"
#include "KeyedArchive/Format/StoredRecordReader.h"

namespace carob::detail {

/// The Coder that `initWithCoder`, `migrate` and the Foundation layouts decode one record through.
class ObjectReader final : public StoredRecordReader {
public:
    ObjectReader(Decoder& decoder, const StoredRecord& record)
        : StoredRecordReader(decoder.getArchive(), record), decoder_(decoder) {}

    /// The slow path for a model: runs `initWithCoder` and `migrate`, and preserves what they leave unread.
    static void decodeModel(Decoder& decoder, Instance& object, const StoredRecord& record,
                            const FieldBinding& binding, const DecodingTarget& target);

    void decodeProperties() override;

private:
    void readField(const Type& type, void* value, const BinaryObject& field) override;
    void migrate(const ArchivePlan::Version& version);
    void assignValuesToIvars();

    Decoder& decoder_;
    Instance* object_ = nullptr;
    const FieldBinding* binding_ = nullptr; ///< Null once the properties have been decoded.
    std::vector<PreservedValue> values_;
    std::vector<std::pair<std::size_t, Fingerprint>> manualValues_; ///< With each one's index in `values_`.
};

} // namespace carob::detail
