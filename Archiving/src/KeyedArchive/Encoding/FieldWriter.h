#pragma once

#include "Encoder.h"

#include <unordered_set>

namespace carob::detail {

/// The Coder that `encodeWithCoder` and the Foundation layouts encode one record through.
class FieldWriter final : public RecordWriter {
public:
    /// `object` and `plan` are for encodeProperties(). `preserved` supplies the unknown fields of its values.
    explicit FieldWriter(Encoder& encoder, const Instance* object = nullptr,
                         const ArchivePlan* plan = nullptr, const PreservedData* preserved = nullptr)
        : encoder_(encoder), object_(object), plan_(plan), preserved_(preserved) {}

    void encodeValue(OptionalKey key, const Type& type, const void* value) override;
    void encodeBytes(std::string_view key, const Data& bytes) override { encodeInline(key, bytes); }
    void encodeInline(OptionalKey key, const Id& value) override;
    void encodeProperties() override;

    /// Adds the result of `write` under `key`, which is spelled as stored. An error gets `key` in its path.
    void addField(std::string_view key, FunctionRef<ValueIndex()> write);
    [[nodiscard]] bool hasField(std::string_view key) { return hasKey(encoder_.getRecords().addKey(key)); }

    /// Copies the fields at `positions` of `record`, a record of `source`, except those already written.
    void copyFields(RecordCopier::Source& source, const StoredRecord& record,
                    std::span<const std::size_t> positions);

    /// Returns the record as an inline dictionary.
    [[nodiscard]] ValueIndex finish(std::optional<ValueIndex> classRecord);

private:
    static constexpr std::size_t linearSearchLimit = 32;

    [[nodiscard]] bool hasKey(ValueIndex key) const;
    std::string getStoredKey(OptionalKey key);
    ValueIndex writeValue(std::string_view key, const Type& type, const void* value, bool asObject);
    void encodeInlineProperty(const ArchivePlan::Field& field, const void* value);

    Encoder& encoder_;
    const Instance* object_;
    const ArchivePlan* plan_; ///< Null once the properties have been encoded.
    const PreservedData* preserved_;
    std::vector<ValueIndex> keys_;
    std::vector<ValueIndex> values_;
    std::unordered_set<ValueIndex> overflowKeys_; ///< The keys after the first `linearSearchLimit`.
    std::size_t nextPositionalIndex_ = 0;
};

} // namespace carob::detail
