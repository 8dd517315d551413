#include "Decoder.h"

#include "ObjectReader.h"
#include "OpaqueDecoding.h"

#include <carob/Foundation/Null.h>
#include <carob/Foundation/Number.h>

#include <format>

namespace carob::detail {

Decoder::Decoder(const Data& file, const UnarchiveOptions& options)
    : archive_(file, options.limits), classes_(options) {}

void Decoder::decodeTopLevel(CycleOwner* cycles, FunctionRef<void()> decode) {
    cycles_.setOwner(cycles);
    archive_.resetExpandedSize();
    try {
        decode();
        completeGraph();
    } catch (...) {
        reset();
        throw;
    }
    // The owner of the cycles must be able to free these objects, so no other key may share them.
    if (cycles_.hasCycles())
        reset();
}

void Decoder::completeGraph() {
    while (!deferredRecords_.empty()) {
        const auto [index, declared] = deferredRecords_.back();
        deferredRecords_.pop_back();
        // A record is still open if it failed and a coder caught the error. Decode it again to report that.
        if (auto* entry = objects_.find(index); entry && entry->state == DecodingState::open)
            entry->state = DecodingState::deferred;
        try {
            decodeObject(index, declared);
        } catch (Error& error) {
            error.prependKey(std::format("(weakly referenced object {})", index));
            throw;
        }
    }

    cycles_.rehashCollections();
    unknownFields_.publishObjects(objects_);
    for (const Id& object : std::exchange(objectsToAwake_, {}))
        send<"awakeAfterDecoding">(object);
}

void Decoder::reset() noexcept {
    depth_ = 0;
    values_.setDepth(0);
    discardObjectsFrom(0);
    deferredRecords_.clear();
    objectsToAwake_.clear();
    cycles_.reset();
    unknownFields_.reset();
    pendingMembers_.dropFrom(0);
    lastImmediate_ = Id();
}

void Decoder::discardObjectsFrom(std::size_t firstEntry) noexcept {
    while (objects_.getEntries().size() > firstEntry) {
        cycles_.removePlaceholders(objects_.getEntries().back().index);
        objects_.removeLast();
    }
}

std::optional<UnknownFields> Decoder::readRequested(const Type& type, void* value,
                                                    const BinaryObject& field) {
    classes_.allowClassesIn(type);
    const std::size_t entryCount = objects_.getEntries().size();
    const std::size_t awakeCount = objectsToAwake_.size();
    const std::size_t memberCount = pendingMembers_.size();
    const std::size_t objectDepth = depth_;
    const std::size_t valueDepth = values_.getDepth();
    const bool outerFlag = unknownFields_.exchangeFlag(false);
    try {
        values_.read(type, value, field);
        auto fields =
            unknownFields_.hasUnknownFields() ? collectUnknownFields(type, value, field) : std::nullopt;
        unknownFields_.exchangeFlag(outerFlag);
        return fields;
    } catch (...) {
        // A coder may catch the error and continue.
        discardObjectsFrom(entryCount);
        objectsToAwake_.resize(awakeCount);
        pendingMembers_.dropFrom(memberCount);
        depth_ = objectDepth;
        values_.setDepth(valueDepth);
        unknownFields_.exchangeFlag(outerFlag);
        throw;
    }
}

std::optional<UnknownFields> Decoder::collectUnknownFields(const Type& type, const void* value,
                                                           const BinaryObject& field) {
    return unknownFields_.collectValue(type, value, field,
                                       [&](const Type& readType, void* result, const BinaryObject& stored) {
                                           values_.read(readType, result, stored);
                                       });
}

void Decoder::collectProperties(Instance& object, const StoredRecord& record, const FieldBinding& binding,
                                std::vector<PreservedValue>& values) {
    for (const auto& [position, field] : binding.fields) {
        const Member& ivar = *field->member;
        if (auto fields = collectUnknownFields(*ivar.type, addressOf(object, ivar.offset),
                                               archive_.getField(record, position)))
            values.push_back({field->key, ivar.type, &ivar, std::move(*fields)});
    }
}

void Decoder::readProperties(Instance& object, const StoredRecord& record, const FieldBinding& binding,
                             std::vector<PreservedValue>& values) {
    values_.readFields(object, record, binding);
    if (unknownFields_.hasUnknownFields())
        collectProperties(object, record, binding, values);
}

const Id& Decoder::decodeObject(ObjectIndex index, Class declared) {
    DecodedObjectTable::Entry* entry = objects_.find(index);
    if (!entry || entry->state == DecodingState::deferred)
        return buildObject(index, declared);
    if (entry->state == DecodingState::open)
        return cycles_.closeCycle(*entry, declared);
    // An untyped member decoded this record as an ArchivedObject. A typed one needs its class, or an error.
    if (originalClassOf(entry->object) != declared && !admitsAnyObject(declared) &&
        entry->object.is<ArchivedObject>()) {
        objects_.unmap(index);
        return buildObject(index, declared);
    }
    return entry->object;
}

Id Decoder::decodeWeakReference(ObjectIndex index, Class declared) {
    if (!objects_.find(index)) {
        const BinaryObject value = archive_.getEntry(index);
        if (value.kind != BinaryKind::dictionary)
            return decodeObject(index, declared);
        const StoredRecord record = archive_.getRecord(value);
        const DecodingTarget target = resolveTarget(record, declared);
        if (target.foundation && !target.isCollection())
            return decodeObject(index, declared);
        openObject(index, record, target, DecodingState::deferred);
        deferredRecords_.emplace_back(index, declared);
    }
    const DecodedObjectTable::Entry& entry = objects_.get(index);
    return entry.object.isNil() && entry.state != DecodingState::complete ? cycles_.getPlaceholder(index, {})
                                                                          : entry.object;
}

Id Decoder::decodeField(const BinaryObject& field, Class declared) {
    if (field.kind == BinaryKind::uid)
        return decodeObject(archive_.getObjectIndex(field), declared);
    return decodeInlineValue(*this, field);
}

const Id& Decoder::buildObject(ObjectIndex index, Class declared) {
    const BinaryObject value = archive_.getEntry(index);
    if (!value.isContainer()) {
        Id scalar = archive_.decodeScalar(value);
        if (isInstance(scalar.word()))
            return objects_.add(index, std::move(scalar), DecodingState::complete).object;
        return lastImmediate_ = std::move(scalar);
    }
    if (++depth_ > maxDepth) [[unlikely]]
        throw Error(ErrorCode::limitExceeded,
                    std::format("objects nest more than {} deep through keys that initWithCoder decodes and "
                                "no member declares",
                                std::size_t{maxDepth}));
    if (depth_ > maxRecursiveDepth) [[unlikely]] {
        iterativeDecoder_.decode(index, declared);
    } else {
        const StoredRecord record = archive_.getContainerRecord(value);
        const DecodingTarget target = resolveTarget(record, declared);
        openObject(index, record, target, DecodingState::open);
        fillObject(index, declared, record, target);
    }
    --depth_;
    return objects_.get(index).object;
}

DecodingTarget Decoder::resolveTarget(const StoredRecord& record, Class declared) {
    const BinaryObject& value = record.fields;
    if (!record.cls) [[unlikely]]
        return {.foundation = findFoundationClassByName(value.kind == BinaryKind::dictionary ? "NSDictionary"
                                                        : value.kind == BinaryKind::set      ? "NSSet"
                                                                                             : "NSArray")};
    const DecodingTarget target = classes_.getTarget(*record.cls, declared);
    if (target.isCollection() && admitsAnyObject(declared) && archive_.getMembers(record).hasUnknownKeys)
        return {};
    return target;
}

void Decoder::openObject(ObjectIndex index, const StoredRecord& record, const DecodingTarget& target,
                         DecodingState state) {
    if (DecodedObjectTable::Entry* deferred = objects_.find(index)) {
        if (target.plan ? originalClassOf(deferred->object) != target.plan->cls
                        : deferred->object.is<ArchivedObject>() != !target.foundation)
            throw Error(ErrorCode::typeMismatch,
                        std::format("a weak and a strong reference to object {} declare incompatible classes",
                                    index));
        deferred->state = state;
    } else if (target.plan) {
        objects_.add(index, target.plan->cls.instantiate(), state);
    } else if (target.foundation) {
        objects_.add(index, Id(), state);
    } else {
        objects_.add(index, make<ArchivedObject>(record.cls->share()), state);
    }
}

void Decoder::fillObject(ObjectIndex index, Class declared, const StoredRecord& record,
                         const DecodingTarget& target) {
    // This object owns the unknown fields that are found below, so they must not flag its parent.
    const bool outerFlag = unknownFields_.exchangeFlag(false);
    if (target.plan)
        fillModel(index, record, target);
    else if (!target.foundation)
        fillArchivedObject(*this, *objects_.get(index).object.as<ArchivedObject>(), record);
    else if (target.isCollection())
        fillCollection(index, record, target.foundation->carobClass());
    else
        fillFoundationValue(index, declared, record, *target.foundation);
    unknownFields_.exchangeFlag(outerFlag);
    DecodedObjectTable::Entry& entry = objects_.get(index);
    entry.state = DecodingState::complete;
    if (target.hasAwake)
        objectsToAwake_.push_back(entry.object);
}

void Decoder::fillModel(ObjectIndex index, const StoredRecord& record, const DecodingTarget& target) {
    Instance& object = *toInstance(objects_.get(index).object.word());
    const FieldBinding& binding = bindings_.get(*record.shape, *target.plan);
    if (!binding.isExhaustive || target.hasInit || target.isSubstitute) [[unlikely]]
        return ObjectReader::decodeModel(*this, object, record, binding, target);
    values_.readFields(object, record, binding);
    if (unknownFields_.hasUnknownFields()) [[unlikely]] {
        PreservedData preserved = unknownFields_.preserveRecord(record);
        collectProperties(object, record, binding, preserved.values);
        PreservedRecord::attach(object, std::move(preserved));
    }
}

void Decoder::fillFoundationValue(ObjectIndex index, Class declared, const StoredRecord& record,
                                  const FoundationClass& foundation) {
    ObjectReader reader(*this, record);
    Id value = foundation.read(reader);
    Id& result = objects_.get(index).object;
    const bool hasUnknownKeys = reader.hasUnreadKeys();
    if (result.isNil() && !value.isNil() && !(hasUnknownKeys && admitsAnyObject(declared))) {
        result = std::move(value);
        if (hasUnknownKeys) {
            unknownFields_.validateField(record.fields);
            unknownFields_.markExtended(record.fields);
        }
        return;
    }
    // No Foundation value can represent the record, or the record refers to itself.
    if (result.isNil())
        result = make<ArchivedObject>(record.cls->share());
    fillArchivedObject(*this, *result.as<ArchivedObject>(), record);
}

void Decoder::fillCollection(ObjectIndex index, const StoredRecord& record, Class cls) {
    const StoredMembers stored = archive_.getMembers(record);
    const CollectionKind kind = toCollectionKind(stored.kind);
    CAROB_ASSERT(kind != CollectionKind::none);
    if (stored.hasUnknownKeys)
        unknownFields_.markExtended(record.fields);
    const std::size_t firstMember = pendingMembers_.size();
    const auto addMember = [&](const BinaryObject& field) {
        Id member = decodeField(field);
        pendingMembers_.push(member.isNil() ? Id(Null()) : std::move(member));
    };
    for (std::size_t i = 0; i < stored.count; ++i) {
        try {
            if (kind == CollectionKind::dictionary)
                addMember(archive_.getKeyAt(stored, i));
            addMember(archive_.getObjectAt(stored, i));
            if (kind == CollectionKind::countedSet)
                pendingMembers_.push(Number(stored.numbered->counts[i]));
        } catch (Error& error) {
            values_.prependMemberKey(error, stored, i);
            throw;
        }
    }

    cycles_.fillPlaceholders(index, kind, cls, pendingMembers_, firstMember);
    if (objects_.get(index).object.isNil()) {
        Id contents = pendingMembers_.takeCollection(kind, firstMember);
        objects_.get(index).object = cls == getCollectionClass(kind, true)
                                         ? Id(Adopt{}, makeMutable(kind, contents))
                                         : std::move(contents);
    }
    pendingMembers_.dropFrom(firstMember);
}

} // namespace carob::detail
