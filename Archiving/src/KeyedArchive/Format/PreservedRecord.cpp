#include "PreservedRecord.h"

#include <carob/Foundation/detail/CopyListener.h>
#include <carob/Runtime/Associations.h>
#include <carob/Runtime/detail/CollectionEditor.h>

#include <algorithm>
#include <atomic>

namespace carob::detail {
namespace {

constinit const AssociationKey preservedRecordKey;

/// Spares the lookup for every observed object in a program that has read no unknown fields. A thread that
/// uses an object has synchronized with the thread that attached its record, so relaxed accesses suffice.
constinit std::atomic<bool> hasAttachedRecord{false};

/// `previous` is the map of the originals, if they are themselves part of a deep copy.
std::shared_ptr<const DeepCopyMap> buildDeepCopyMap(std::span<const CopiedObject> objects,
                                                    const DeepCopyMap* previous) {
    auto map = std::make_shared<DeepCopyMap>();
    for (const auto& [original, copy] : objects) {
        Word decoded = original.word();
        if (previous)
            if (const auto found = previous->originals.find(decoded); found != previous->originals.end())
                decoded = found->second;
        if (map->copies.try_emplace(decoded, copy).second)
            map->originals.emplace(copy.word(), decoded);
    }
    return map;
}

void copyPreservedRecords(std::span<const CopiedObject> objects) {
    std::unordered_map<const DeepCopyMap*, std::shared_ptr<const DeepCopyMap>> newMaps;
    for (const auto& [original, copy] : objects) {
        if (!isInstance(original.word()) || !isInstance(copy.word()) || copy.word() == original.word())
            continue;
        const Ref<PreservedRecord> record = PreservedRecord::find(*toInstance(original.word()));
        if (!record)
            continue;
        PreservedData data = record->data;
        // A shallow copy refers to the same objects as its original, so it keeps the map.
        if (objects.size() > 1) {
            std::shared_ptr<const DeepCopyMap>& map = newMaps[data.copyMap.get()];
            if (!map)
                map = buildDeepCopyMap(objects, data.copyMap.get());
            data.copyMap = map;
        }
        PreservedRecord::attach(*toInstance(copy.word()), std::move(data));
    }
}

void trackVectorEdit(PreservedValue& value, SequenceSlots& slots, const void* vector, const Edit& edit,
                     Fingerprinter fingerprinter, FunctionRef<void()> perform) {
    const Type& type = *value.type;
    const auto hashElement = [&](std::size_t index) {
        return fingerprinter.hashValue(*type.element, getElementAddress(type, vector, index));
    };
    const auto getBuffer = [&]() -> const void* {
        return type.container->elements || type.container->size(vector) != 0
                   ? getElementAddress(type, vector, 0)
                   : vector;
    };
    const std::size_t oldSize = type.container->size(vector);
    const std::size_t removedCount = edit.kind == ChangeKind::insertion ? 0 : edit.count;
    const std::size_t addedCount = edit.kind == ChangeKind::removal ? 0 : edit.count;
    if (edit.index > oldSize || removedCount > oldSize - edit.index)
        return perform(); // It throws outOfRange.

    // Only the edited elements are compared, so that an edit costs no more than the edit itself.
    bool isCurrent = value.buffer == getBuffer() && slots.getSlots().size() == oldSize;
    for (std::size_t i = edit.index; isCurrent && i < edit.index + removedCount; ++i)
        isCurrent = slots.getSlots()[i].fingerprint == hashElement(i);
    if (!isCurrent)
        slots.assign(fingerprinter.hashElements(type, vector));

    const auto updateSlots = [&] {
        value.buffer = nullptr;
        if (slots.getSlots().size() != oldSize ||
            type.container->size(vector) != oldSize - removedCount + addedCount)
            return; // The edit failed, or it made further edits.
        if (edit.kind == ChangeKind::removal)
            slots.remove(edit.index, edit.count);
        for (std::size_t i = edit.index; i < edit.index + addedCount; ++i)
            edit.kind == ChangeKind::insertion ? slots.insert(i, hashElement(i))
                                               : slots.replace(i, hashElement(i));
        value.buffer = getBuffer();
    };
    try {
        perform();
    } catch (...) {
        updateSlots(); // The callback of `modify` may have changed the element before it threw.
        throw;
    }
    updateSlots();
}

void trackKeyedEdit(const Type& type, KeyedSlots& slots, const void* container, const Edit& edit,
                    Fingerprinter fingerprinter, FunctionRef<void()> perform) {
    // Returns the fingerprints of the edited key and its value, if the container has the key.
    const auto hashEntry = [&]() -> std::optional<std::pair<Fingerprint, Fingerprint>> {
        const void* element = type.container->find(container, edit.key);
        if (!element)
            return std::nullopt;
        const Fingerprint value = fingerprinter.hashValue(*type.element, element);
        return std::pair{type.key ? fingerprinter.hashValue(*type.key, edit.key) : value, value};
    };
    const auto removed = edit.kind == ChangeKind::removal ? hashEntry() : std::nullopt;
    perform();
    if (removed)
        slots.remove(removed->first, removed->second);
    else if (const auto added = hashEntry())
        slots.set(added->first, added->second);
}

void trackCollectionEdit(Instance& object, const Member& ivar, const Edit& edit,
                         FunctionRef<void()> perform) {
    const Ref<PreservedRecord> record = PreservedRecord::find(object);
    if (!record)
        return perform();
    const auto value = std::ranges::find_if(record->data.values, [&](const PreservedValue& candidate) {
        return candidate.ivar && candidate.ivar->offset == ivar.offset;
    });
    if (value == record->data.values.end())
        return perform();
    const Id owner = &object; // A removed element may hold the last other reference.
    const Type& type = *value->type;
    const void* container = addressOf(object, ivar.offset);
    const Fingerprinter fingerprinter = record->data.getFingerprinter();
    auto* sequence = std::get_if<SequenceSlots>(&value->fields.content);
    auto* keyed = std::get_if<KeyedSlots>(&value->fields.content);
    if (sequence && type.kind == TypeKind::sequence && edit.kind != ChangeKind::setting)
        return trackVectorEdit(*value, *sequence, container, edit, fingerprinter, perform);
    if (keyed && (type.kind == TypeKind::set || type.kind == TypeKind::map) && edit.key)
        return trackKeyedEdit(type, *keyed, container, edit, fingerprinter, perform);
    value->buffer = nullptr;
    perform();
}

} // namespace

void PreservedArchive::addDecodedObject(ObjectIndex index, const Id& object) {
    const MutexLock lock(mutex_);
    objects_[index] = object;
}

Weak<Id> PreservedArchive::findDecodedObject(ObjectIndex index) const {
    const MutexLock lock(mutex_);
    const auto found = objects_.find(index);
    return found == objects_.end() ? Weak<Id>() : found->second;
}

CAROB_DEFINE_CLASS(PreservedRecord, "CarobPreservedRecord");

Ref<PreservedRecord> PreservedRecord::find(const Instance& object) {
    if (!hasAttachedRecord.load(std::memory_order_relaxed))
        return {};
    const Id record = associatedObject(&object, preservedRecordKey);
    return record.isNil() ? Ref<PreservedRecord>() : record.as<PreservedRecord>();
}

void PreservedRecord::attach(const Instance& object, PreservedData preserved) {
    [[maybe_unused]] static const CopyListener previousListener = setCopyListener(copyPreservedRecords);
    if (!hasAttachedRecord.load(std::memory_order_relaxed))
        hasAttachedRecord.store(true, std::memory_order_relaxed);
    if (!preserved.values.empty())
        editListener.store(trackCollectionEdit, std::memory_order_relaxed);
    setAssociatedObject(&object, preservedRecordKey, make<PreservedRecord>(std::move(preserved)));
}

} // namespace carob::detail
