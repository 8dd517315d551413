#include "UnknownFieldTracker.h"

#include "KeyedArchive/Format/StoredRecordReader.h"
#include "KeyedArchive/Format/StructFields.h"

#include <carob/Runtime/detail/AnyValue.h>

#include <algorithm>

namespace carob::detail {

void UnknownFieldTracker::validateField(const BinaryObject& field) {
    isValidated_.resize(archive_.size());
    std::vector<ObjectIndex> visited;
    const auto visit = [&](ObjectIndex index) {
        if (!isValidated_[index])
            visited.push_back(index);
        isValidated_[index] = true;
    };
    try {
        archive_.forEachReference(field, visit);
        // NOLINTNEXTLINE(modernize-loop-convert): the vector grows during the loop.
        for (std::size_t i = 0; i < visited.size(); ++i)
            archive_.forEachReference(archive_.getEntry(visited[i]), visit);
    } catch (...) {
        // A coder may catch the error. The next key that reaches these records must then fail too.
        for (const ObjectIndex index : visited)
            isValidated_[index] = false;
        throw;
    }
}

std::optional<UnknownFields> UnknownFieldTracker::collectValue(const Type& type, const void* value,
                                                               const BinaryObject& field, ValueReader read) {
    const BinaryObject stored = archive_.resolve(field);
    if (!stored.isContainer())
        return std::nullopt;
    switch (type.kind) {
    case TypeKind::optional:
        if (type.container->size(value) == 0)
            return std::nullopt;
        return collectValue(*type.element, type.container->elements(value), field, read);
    case TypeKind::represented: {
        const AnyValue representation(*type.element);
        read(*type.element, representation.get(), field);
        return collectValue(*type.element, representation.get(), field, read);
    }
    case TypeKind::record:
    case TypeKind::sequence:
    case TypeKind::set:
    case TypeKind::map: {
        const StoredMembers members = archive_.getMembers(stored);
        if (members.kind == RecordKind::object ||
            isStoredAsDictionary(type) != (members.kind == RecordKind::dictionary))
            return std::nullopt; // `value` was converted, or came from another occurrence of a repeated key.
        if (members.hasUnknownKeys)
            return UnknownFields{ExtendedRecord{stored, std::nullopt}};
        if (type.kind == TypeKind::record)
            return collectStruct(type, value, stored, members, read);
        return type.kind == TypeKind::sequence ? collectSequence(type, value, members, read)
                                               : collectKeyed(type, value, members, read);
    }
    case TypeKind::object:
        // An ArchivedObject holds every key itself.
        if (originalClassOf(*static_cast<const Handle*>(value)) == Class::of<ArchivedObject>())
            return std::nullopt;
        [[fallthrough]];
    case TypeKind::timePoint:
    case TypeKind::duration:
        if (!isExtended(stored))
            return std::nullopt;
        return UnknownFields{ExtendedRecord{stored, Fingerprinter().hashValue(type, value)}};
    default: return std::nullopt;
    }
}

UnknownFieldsPtr UnknownFieldTracker::collectChild(const Type& type, const void* value,
                                                   const BinaryObject& field, ValueReader read) {
    std::optional<UnknownFields> fields = collectValue(type, value, field, read);
    if (!fields)
        return nullptr;
    archive_.addExpandedBytes(sizeof(UnknownFields));
    return std::make_shared<const UnknownFields>(std::move(*fields));
}

std::optional<UnknownFields> UnknownFieldTracker::collectStruct(const Type& type, const void* value,
                                                                const BinaryObject& stored,
                                                                const StoredMembers& members,
                                                                ValueReader read) {
    StructSlots slots{stored, false, std::vector<UnknownFieldsPtr>(type.fields.size())};
    std::vector<bool> isCollected(type.fields.size());
    const std::vector<const RecordField*> matches = matchStoredFields(archive_, type, members);
    // Last to first, because the last of several equal keys determines the field's value.
    for (std::size_t i = members.count; i-- > 0;) {
        const RecordField* field = matches[i];
        if (!field) {
            slots.hasUnknownFields = true;
        } else if (const auto index = static_cast<std::size_t>(field - type.fields.data());
                   !isCollected[index]) {
            isCollected[index] = true;
            slots.fields[index] =
                collectChild(*field->type, field->address(value), archive_.getObjectAt(members, i), read);
        }
    }
    if (!slots.hasUnknownFields &&
        std::ranges::all_of(slots.fields, [](const UnknownFieldsPtr& fields) { return !fields; }))
        return std::nullopt;
    return UnknownFields{std::move(slots)};
}

std::optional<UnknownFields> UnknownFieldTracker::collectSequence(const Type& type, const void* value,
                                                                  const StoredMembers& members,
                                                                  ValueReader read) {
    if (type.container->size(value) != members.count)
        return std::nullopt; // `value` came from another occurrence of a repeated key.
    std::vector<SequenceSlots::Slot> slots(members.count);
    ElementCursor elements(type, value);
    bool hasFields = false;
    for (std::size_t i = 0; i < slots.size(); ++i) {
        slots[i].fields = collectChild(*type.element, elements[i], archive_.getObjectAt(members, i), read);
        hasFields |= slots[i].fields != nullptr;
    }
    if (!hasFields)
        return std::nullopt;
    for (std::size_t i = 0; i < slots.size(); ++i)
        slots[i].fingerprint = Fingerprinter().hashValue(*type.element, elements[i]);
    return UnknownFields{SequenceSlots(std::move(slots))};
}

std::optional<UnknownFields> UnknownFieldTracker::collectKeyed(const Type& type, const void* value,
                                                               const StoredMembers& members,
                                                               ValueReader read) {
    const bool isMap = type.kind == TypeKind::map;
    const Type& keyType = isMap ? *type.key : *type.element;
    KeyedSlots slots;
    bool hasFields = false;
    for (std::size_t i = 0; i < members.count; ++i) {
        const BinaryObject storedKey =
            isMap ? archive_.getKeyAt(members, i) : archive_.getObjectAt(members, i);
        const AnyValue key(keyType);
        read(keyType, key.get(), storedKey);
        KeyedSlots::Slot slot{collectChild(keyType, key.get(), storedKey, read), nullptr};
        if (const void* element = isMap ? type.container->find(value, key.get()) : nullptr)
            slot.valueFields = collectChild(*type.element, element, archive_.getObjectAt(members, i), read);
        hasFields |= slot.keyFields || slot.valueFields;
        slots.add(Fingerprinter().hashValue(keyType, key.get()), std::move(slot));
    }
    return hasFields ? std::optional(UnknownFields{std::move(slots)}) : std::nullopt;
}

PreservedData UnknownFieldTracker::preserveRecord(const StoredRecord& record,
                                                  std::vector<std::size_t> keyPositions) {
    for (const std::size_t position : keyPositions) {
        try {
            validateField(archive_.getField(record, position));
        } catch (Error& error) {
            error.prependKey(toUserKey(record.shape->keys[position]));
            throw;
        }
    }
    if (!preservedArchive_)
        preservedArchive_ = std::make_shared<PreservedArchive>(archive_.bytes(), archive_.limits());
    return {.source = preservedArchive_, .record = record.fields, .keyPositions = std::move(keyPositions)};
}

void UnknownFieldTracker::publishObjects(const DecodedObjectTable& objects) {
    if (!preservedArchive_)
        return;
    for (; publishedCount_ < objects.getEntries().size(); ++publishedCount_)
        if (const auto& entry = objects.getEntries()[publishedCount_]; isInstance(entry.object.word()))
            preservedArchive_->addDecodedObject(entry.index, entry.object);
}

void UnknownFieldTracker::reset() noexcept {
    hasUnknownFields_ = false;
    isValidated_.clear();
    preservedArchive_.reset();
    publishedCount_ = 0;
}

} // namespace carob::detail
