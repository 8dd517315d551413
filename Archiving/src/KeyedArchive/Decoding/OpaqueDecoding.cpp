#include "OpaqueDecoding.h"

#include <carob/Foundation/Dictionary.h>
#include <carob/Foundation/Null.h>

namespace carob::detail {
namespace {

/// Sets `storage` as ArchivedField::storage describes.
Id decodeOpaqueField(Decoder& decoder, const BinaryObject& field, Id& storage, std::size_t depth) {
    StoredArchive& archive = decoder.getArchive();
    if (field.kind == BinaryKind::uid) {
        const Id& value = decoder.decodeObject(archive.getObjectIndex(field), {});
        if (!value.isNil() || depth == 0)
            return value;
        storage = false;
        return Null();
    }
    if (!field.isContainer()) {
        storage = true;
        return field.kind == BinaryKind::null && depth != 0 ? Id(Null()) : archive.decodeScalar(field);
    }
    if (depth == maxInlineDepth)
        throw makeInlineDepthError();
    archive.addExpandedBytes(field.count() * sizeof(Id));

    const bool isDictionary = field.kind == BinaryKind::dictionary;
    const MutableArray values;
    const MutableArray storages;
    for (std::size_t i = 0; i < field.count(); ++i) {
        try {
            Id memberStorage;
            const BinaryObject member = archive.getElement(field, isDictionary ? field.count() + i : i);
            values.append(decodeOpaqueField(decoder, member, memberStorage, depth + 1));
            storages.append(memberStorage.isNil() ? Id(Null()) : memberStorage);
        } catch (Error& error) {
            error.prependIndex(i);
            throw;
        }
    }
    if (!isDictionary) {
        storage = storages;
        return values;
    }
    const MutableDictionary entries;
    const MutableDictionary entryStorages;
    for (std::size_t i = 0; i < field.count(); ++i)
        if (const Id key = archive.decodeScalar(archive.getElement(field, i)); !entries.contains(key)) {
            entries.set(key, values[i]);
            entryStorages.set(key, storages[i]);
        }
    storage = entryStorages;
    return entries;
}

} // namespace

void fillArchivedObject(Decoder& decoder, ArchivedObject& object, const StoredRecord& record) {
    StoredArchive& archive = decoder.getArchive();
    const RecordShape& shape = *record.shape;
    object.fields().reserve(shape.keys.size() - 1);
    for (std::size_t position = 0; position < shape.keys.size(); ++position) {
        const std::string_view key = shape.keys[position];
        if (key == "$class" || shape.isDuplicate(position))
            continue;
        try {
            archive.addExpandedBytes(sizeof(ArchivedField) + key.size());
            Id storage;
            Id value = decodeOpaqueField(decoder, archive.getField(record, position), storage, 0);
            object.fields().push_back({std::string(key), std::move(value), std::move(storage)});
        } catch (Error& error) {
            error.prependKey(key);
            throw;
        }
    }
}

Id decodeInlineValue(Decoder& decoder, const BinaryObject& field) {
    Id storage;
    return decodeOpaqueField(decoder, field, storage, 0);
}

} // namespace carob::detail
