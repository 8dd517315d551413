#include "RecordCopier.h"

#include "Encoder.h"

namespace carob::detail {

RecordCopier::Source& RecordCopier::getSource(const PreservedData& data) {
    const PreservedArchive& preserved = *data.source;
    StoredArchive& archive =
        archives_.try_emplace(&preserved, preserved.bytes, preserved.limits).first->second;
    archive.resetExpandedSize();
    return sources_.try_emplace({&preserved, data.copyMap.get()}, Source{data.source, data.copyMap, archive})
        .first->second;
}

bool RecordCopier::copyNextRecord() {
    if (queue_.empty())
        return false;
    const auto [destinationIndex, source, sourceIndex] = queue_.back();
    queue_.pop_back();
    const BinaryObject record = source->archive.getElement(source->archive.objects(), sourceIndex);
    records_.setRecord(destinationIndex, copyValue(*source, record));
    return true;
}

ValueIndex RecordCopier::enqueueRecord(Source& source, ObjectIndex sourceIndex) {
    ValueIndex& uid = source.copiedRecords[sourceIndex];
    if (uid == 0) {
        queue_.push_back({records_.reserveRecord(), &source, sourceIndex});
        uid = records_.file().addUid(queue_.back().destinationIndex);
    }
    return uid;
}

ValueIndex RecordCopier::copyReference(Source& source, const BinaryObject& uid) {
    const ObjectIndex sourceIndex = source.archive.getObjectIndex(uid);
    if (source.archive.resolve(uid).kind == BinaryKind::null)
        return records_.getNil();
    Weak<Id> decoded = source.preserved->findDecodedObject(sourceIndex);
    if (source.copyMap)
        if (const auto copy = source.copyMap->copies.find(decoded.word());
            copy != source.copyMap->copies.end())
            decoded = copy->second;
    if (const Id object = decoded.lock(); !object.isNil())
        return encoder_.writeReference(object.word());
    if (!isInstance(decoded.word()))
        return enqueueRecord(source, sourceIndex);
    // The object is deallocated. Its stored record takes its UID, which Weak members may also refer to.
    ObjectIdTable::Entry& entry = objectIds_.insertWeak(decoded);
    if (const ObjectIndex index = std::exchange(entry.pendingRecord, 0))
        queue_.push_back({index, &source, sourceIndex});
    return entry.uid;
}

// UnknownFieldTracker has validated the depth and the size of everything that `value` reaches.
ValueIndex RecordCopier::copyValue(Source& source, const BinaryObject& value) {
    StoredArchive& archive = source.archive;
    if (value.kind == BinaryKind::uid)
        return copyReference(source, value);
    if (!value.isContainer())
        return value.kind == BinaryKind::null ? records_.file().addNull()
                                              : records_.addScalar(archive.decodeScalar(value)).value();

    const bool isDictionary = value.kind == BinaryKind::dictionary;
    std::vector<ValueIndex> members(value.count() * (isDictionary ? 2 : 1));
    for (std::size_t i = 0; i < members.size(); ++i) {
        const BinaryObject member = archive.getElement(value, i);
        if (isDictionary && i < value.count() && member.isString())
            members[i] = records_.addKey(archive.getText(member));
        // A class record is copied as stored, even if another field has decoded it as a dictionary.
        else if (isDictionary && i >= value.count() && member.kind == BinaryKind::uid &&
                 members[i - value.count()] == records_.addKey("$class"))
            members[i] = enqueueRecord(source, archive.getObjectIndex(member));
        else
            members[i] = copyValue(source, member);
    }
    if (isDictionary)
        return records_.file().addDictionary(std::span(members).first(value.count()),
                                             std::span(members).last(value.count()));
    return value.kind == BinaryKind::set ? records_.file().addSet(members)
                                         : records_.file().addArray(members);
}

} // namespace carob::detail
