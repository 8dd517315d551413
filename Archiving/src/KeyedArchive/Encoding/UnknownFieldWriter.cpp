#include "UnknownFieldWriter.h"

#include "KeyedArchive/Format/StoredRecordReader.h"
#include "KeyedArchive/Format/StructFields.h"

#include <carob/Runtime/detail/AnyValue.h>

#include <format>

namespace carob::detail {

UnknownFieldWriter::UnknownFieldWriter(Encoder& encoder, const PreservedData& owner, std::string_view key)
    : encoder_(encoder), values_(encoder.getValueEncoder()), source_(encoder.getCopier().getSource(owner)),
      fingerprinter_(owner.getFingerprinter()), key_(key) {}

void UnknownFieldWriter::reportUnmatched(const std::string& message) const {
    const auto& handler = encoder_.getOptions().onUnmatchedUnknownFields;
    if (!handler)
        throw Error(ErrorCode::unsupported, message);
    handler(Error(ErrorCode::unsupported, message, {.keyPath = std::string(key_)}));
}

void UnknownFieldWriter::reportAmbiguous(const Type& type) const {
    reportUnmatched(std::format("cannot match the unknown fields that were read to the current elements of "
                                "this {}; edit it with the property's modify, insert, remove and replace "
                                "calls, or set ArchiveOptions::onUnmatchedUnknownFields to drop the fields",
                                type.name()));
}

ValueIndex UnknownFieldWriter::write(const Type& type, const void* value, bool asObject,
                                     const UnknownFields& fields) {
    if (type.kind == TypeKind::optional)
        return type.container->size(value) == 0
                   ? encoder_.getRecords().getNil()
                   : write(*type.element, type.container->elements(value), true, fields);
    if (type.kind == TypeKind::represented) {
        const AnyValue representation(*type.element);
        type.representation->encode(value, representation.get());
        return write(*type.element, representation.get(), asObject, fields);
    }
    if (const auto* record = std::get_if<ExtendedRecord>(&fields.content)) {
        const std::optional<ValueIndex> copy = copyExtendedRecord(type, value, *record);
        return copy ? *copy : values_.write(type, value, asObject);
    }
    const ValueEncoder::NestingScope scope(values_, type);
    if (const auto* slots = std::get_if<StructSlots>(&fields.content))
        return writeStruct(type, value, *slots);
    if (const auto* slots = std::get_if<SequenceSlots>(&fields.content))
        return writeSequence(type, value, *slots);
    return writeKeyed(type, value, std::get<KeyedSlots>(fields.content));
}

ValueIndex UnknownFieldWriter::writeElement(const Type& type, const void* value,
                                            const UnknownFieldsPtr& fields) {
    if (fields)
        if (const ValueIndex uid = write(type, value, true, *fields); uid != encoder_.getRecords().getNil())
            return uid;
    return values_.writeElement(type, value);
}

// The unknown keys of a Foundation value describe the value that was read, so a new value replaces them.
std::optional<ValueIndex> UnknownFieldWriter::copyExtendedRecord(const Type& type, const void* value,
                                                                 const ExtendedRecord& record) {
    if (record.fingerprint && record.fingerprint != fingerprinter_.hashValue(type, value))
        return std::nullopt;
    StoredArchive& archive = source_.archive;
    if (archive.getRecord(record.stored).cls->foundation->kind == RecordKind::value)
        return encoder_.getRecords().addRecord(encoder_.getCopier().copyValue(source_, record.stored));
    reportUnmatched(std::format("this was read from {} with unknown keys, which would be lost; edit the file "
                                "as an ArchiveDocument",
                                archive.describe(record.stored)));
    return std::nullopt;
}

ValueIndex UnknownFieldWriter::writeStruct(const Type& type, const void* value, const StructSlots& slots) {
    CAROB_ASSERT(slots.fields.size() == type.fields.size());
    RecordBuilder& records = encoder_.getRecords();
    std::vector<ValueIndex> keys;
    std::vector<ValueIndex> objects;
    forEachStoredField(type, value,
                       [&](const RecordField& field, const Type& fieldType, const void* fieldValue) {
                           if (!isPositional(type))
                               keys.push_back(records.addString(field.storedName));
                           const auto index = static_cast<std::size_t>(&field - type.fields.data());
                           objects.push_back(writeElement(fieldType, fieldValue, slots.fields[index]));
                       });
    StoredArchive& archive = source_.archive;
    archive.resetExpandedSize();
    const StoredMembers stored = slots.hasUnknownFields ? archive.getMembers(slots.stored) : StoredMembers();
    const std::vector<const RecordField*> matches = matchStoredFields(archive, type, stored);
    for (std::size_t i = 0; i < stored.count; ++i) {
        if (matches[i])
            continue;
        const BinaryObject field = archive.getObjectAt(stored, i);
        keys.push_back(records.addString(readFieldName(archive, stored, i)));
        const ValueIndex copy = encoder_.getCopier().copyValue(source_, field);
        objects.push_back(field.kind == BinaryKind::uid ? copy : records.addRecord(copy));
    }
    return values_.addContainer(type, objects, keys);
}

// `slots` is a copy, so archiving leaves the object unchanged and an assignment can still be reverted.
ValueIndex UnknownFieldWriter::writeSequence(const Type& type, const void* value, SequenceSlots slots) {
    const std::vector<Fingerprint> elements = fingerprinter_.hashElements(type, value);
    if (type.container->append)
        slots.assign(elements);
    else
        slots.assignFixed(elements);
    if (slots.isAmbiguous())
        reportAmbiguous(type);
    std::vector<ValueIndex> objects;
    ElementCursor addresses(type, value);
    try {
        for (const SequenceSlots::Slot& slot : slots.getSlots())
            objects.push_back(writeElement(*type.element, addresses[objects.size()], slot.fields));
    } catch (Error& error) {
        error.prependIndex(objects.size());
        throw;
    }
    return values_.addContainer(type, objects);
}

ValueIndex UnknownFieldWriter::writeKeyed(const Type& type, const void* value, const KeyedSlots& slots) {
    const bool isMap = type.kind == TypeKind::map;
    const Type& keyType = isMap ? *type.key : *type.element;
    const std::vector<ValueEncoder::Entry> entries = ValueEncoder::listEntries(type, value);
    std::vector<Fingerprint> keyFingerprints;
    keyFingerprints.reserve(entries.size());
    for (const ValueEncoder::Entry& entry : entries)
        keyFingerprints.push_back(fingerprinter_.hashValue(keyType, entry.first));
    const bool isAmbiguous = slots.isAmbiguous(keyFingerprints);
    if (isAmbiguous)
        reportAmbiguous(type);

    std::vector<ValueIndex> keys;
    std::vector<ValueIndex> objects;
    for (std::size_t i = 0; i < entries.size(); ++i) {
        const auto hashValue = [&] { return fingerprinter_.hashValue(*type.element, entries[i].second); };
        const KeyedSlots::Slot* slot = isAmbiguous ? nullptr : slots.find(keyFingerprints[i], hashValue);
        try {
            keys.push_back(writeElement(keyType, entries[i].first, slot ? slot->keyFields : nullptr));
            if (isMap)
                objects.push_back(
                    writeElement(*type.element, entries[i].second, slot ? slot->valueFields : nullptr));
        } catch (Error& error) {
            ValueEncoder::prependEntryKey(error, type, entries[i], i);
            throw;
        }
    }
    return isMap ? values_.addContainer(type, objects, keys) : values_.addContainer(type, keys);
}

} // namespace carob::detail
