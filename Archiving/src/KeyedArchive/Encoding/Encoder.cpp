#include "Encoder.h"

#include "FieldWriter.h"
#include "KeyedArchive/Format/ValueLayouts.h"
#include "Support/HiddenState.h"

#include <carob/Foundation/CountedSet.h>
#include <carob/Foundation/Dictionary.h>
#include <carob/Foundation/KeyValueCoding.h>
#include <carob/Foundation/Null.h>
#include <carob/Foundation/Number.h>
#include <carob/Foundation/String.h>
#include <carob/Foundation/detail/StoredValues.h>

#include <algorithm>
#include <format>

namespace carob::detail {

void Encoder::flush() {
    try {
        while (!hasFailed_) {
            if (queueHead_ < queue_.size()) {
                const auto [index, object] = queue_[queueHead_++];
                if (queueHead_ == queue_.size())
                    queue_.truncate(queueHead_ = 0);
                records_.setRecord(index, writeRecord(object));
            } else if (!copier_.copyNextRecord()) {
                return;
            }
        }
    } catch (Error& error) {
        markFailed();
        error.prependKey("(more)");
        throw;
    } catch (...) {
        markFailed();
        throw;
    }
    throw Error(ErrorCode::invalidState, "the archive is incomplete after an earlier error");
}

[[gnu::always_inline]] inline ValueIndex Encoder::writeModel(const Instance& object,
                                                             const ClassEncoding& encoding) {
    if (Header::side(object).load(std::memory_order_relaxed) != 0)
        if (const Ref<PreservedRecord> preserved = PreservedRecord::find(object))
            return writeModelSlowPath(object, encoding, &preserved->data);
    if (encoding.hasCoder || !encoding.plan->versions.empty() || encoding.plan->hasInlineFields)
        return writeModelSlowPath(object, encoding, nullptr);
    return values_.writeModel(object, *encoding.plan, encoding.keys, encoding.classRecord);
}

ValueIndex Encoder::writeReference(Word object) {
    if (object == 0)
        return records_.getNil();
    if (isImmediate(object))
        return writeImmediate(object);
    const ObjectIdTable::Entry entry = objectIds_.insert(object);
    const ObjectIndex index = entry.pendingRecord;
    const ValueIndex uid = entry.uid;
    if (index == 0)
        return uid;
    if (depth_ >= maxRecursiveDepth) {
        queue_.push({index, object});
    } else {
        ++depth_;
        // Consecutive objects usually have the same class, for which writeRecord() has nothing to decide.
        const Instance& instance = *toInstance(object);
        const auto [lastClass, encoding] = lastClassEncoding_;
        const bool isLastModelClass = encoding && encoding->plan && originalClassOf(&instance) == lastClass;
        records_.setRecord(index, isLastModelClass ? writeModel(instance, *encoding) : writeRecord(object));
        --depth_;
    }
    return uid;
}

// An immediate value has no identity to preserve, so its record is shared only while it is in the cache.
ValueIndex Encoder::writeImmediate(Word word) {
    const Id value(Adopt{}, word);
    if (tagOf(word) == Tag::string)
        return records_.addString(viewShortString(value).substr(0, shortStringCapacity));
    auto& [cachedWord, cachedUid] = immediateCache_.getSlot(hashObjectWord(word) >> 56U);
    if (cachedWord != word) {
        if (word == emptyValueWord) // Apple cannot decode an NSValue without contents.
            return records_.getNil();
        const ObjectIndex index = records_.reserveRecord();
        records_.setRecord(index, tagOf(word) == Tag::integer
                                      ? records_.addInteger(decodeImmediateInteger(word))
                                  : tagOf(word) == Tag::real ? records_.file().addReal(unpackDouble(word))
                                                             : writeRecord(word));
        cachedWord = word;
        cachedUid = records_.file().addUid(index);
    }
    return cachedUid;
}

// Even a deallocated object gets a UID, because a preserved key may still supply its record.
ValueIndex Encoder::writeWeakReference(const WeakHandle& object) {
    return isInstance(object.word()) ? objectIds_.insertWeak(object).uid : writeReference(object.word());
}

ValueIndex Encoder::writeRecord(Word word) {
    const Id immediate(Adopt{}, isImmediate(word) ? word : 0);
    const Receiver receiver = isImmediate(word) ? Receiver(immediate) : Receiver(toInstance(word));
    const ClassEncoding& encoding = getClassEncoding(originalClassOf(receiver));
    if (encoding.plan) [[likely]]
        return writeModel(*toInstance(word), encoding);

    const Id object = receiver;
    if (!encoding.foundation)
        return writeArchivedObject(*object.as<ArchivedObject>());
    if (encoding.foundation->isCollection())
        return writeCollection(object, *encoding.foundation);
    const FoundationClass& cls = selectVariant(*encoding.foundation, object);
    if (isStoredBare(cls, object))
        return records_.addScalar(object).value();
    FieldWriter writer(*this);
    cls.write(object, writer);
    return writer.finish(records_.addClassRecord(cls));
}

const Encoder::ClassEncoding& Encoder::getClassEncoding(Class cls) {
    if (cls == lastClassEncoding_.first) [[likely]]
        return *lastClassEncoding_.second;
    auto found = classEncodings_.find(cls);
    if (found == classEncodings_.end())
        found = classEncodings_.emplace(cls, buildClassEncoding(cls)).first;
    lastClassEncoding_ = {cls, &found->second};
    return found->second;
}

Encoder::ClassEncoding Encoder::buildClassEncoding(Class cls) {
    ClassEncoding encoding;
    encoding.foundation = findFoundationClass(cls);
    if (encoding.foundation || cls == Class::of<ArchivedObject>())
        return encoding;
    if (cls.isMetaclass())
        throw Error(ErrorCode::unsupported, "a class cannot be archived");
    static const Selector encode("encodeWithCoder:");
    encoding.hasCoder = cls.instancesRespondTo(encode);
    if (!encoding.hasCoder && (hasUndeclaredState(cls) || !cls.isSubclassOf(Class::of<Object>())))
        throw Error(ErrorCode::unsupported,
                    std::format("a {} cannot be archived: it declares neither members nor encodeWithCoder",
                                cls.name()));
    encoding.plan = &ArchivePlan::of(cls);
    encoding.classRecord = records_.addClassRecord(describeClass(cls));
    encoding.keys.reserve(encoding.plan->fields.size() + 1);
    for (const ArchivePlan::Field& field : encoding.plan->fields)
        encoding.keys.push_back(records_.addKey(field.key));
    encoding.keys.push_back(records_.addKey("$class"));
    return encoding;
}

ArchivedClass Encoder::describeClass(Class cls) const {
    ArchivedClass description;
    description.chain.reserve(4);
    for (; cls && cls != Class::of<Object>(); cls = cls.superclass()) {
        const auto renamed =
            std::ranges::find(options_.classNames, cls, &std::pair<Class, std::string>::first);
        description.chain.emplace_back(renamed == options_.classNames.end() ? getArchiveName(cls)
                                                                            : renamed->second);
    }
    description.chain.emplace_back("NSObject");
    description.name = description.chain.front();
    return description;
}

ValueIndex Encoder::getClassRecord(const ArchivedClass& cls) {
    ValueIndex& uid = classRecords_[&cls];
    if (uid == 0)
        uid = records_.addClassRecord(cls);
    return uid;
}

ValueIndex Encoder::writeModelSlowPath(const Instance& object, const ClassEncoding& encoding,
                                       const PreservedData* preserved) {
    FieldWriter writer(*this, &object, encoding.plan, preserved);
    if (encoding.hasCoder)
        send<"encodeWithCoder:">(&object, static_cast<Coder&>(writer));
    else
        writer.encodeProperties();
    if (preserved && !preserved->keyPositions.empty()) {
        RecordCopier::Source& source = copier_.getSource(*preserved);
        writer.copyFields(source, source.archive.getClasslessRecord(preserved->record),
                          preserved->keyPositions);
    }
    for (const ArchivePlan::Version& version : encoding.plan->versions)
        if (!writer.hasField(version.keys.front()))
            writer.encode(version.keys.front(), version.details->version);
    return writer.finish(preserved && preserved->storedClass ? getClassRecord(*preserved->storedClass)
                                                             : encoding.classRecord);
}

ValueIndex Encoder::writeCollection(const Id& object, const FoundationClass& cls) {
    const std::size_t firstKey = memberKeys_.size();
    const std::size_t firstObject = memberObjects_.size();
    const auto writeMember = [&](const Id& member) {
        if (member.word() != emptyValueWord) [[likely]]
            return writeReference(member.word());
        FieldWriter writer(*this);
        writer.encode(layout::emptyValueKey, true);
        return records_.addRecord(
            writer.finish(records_.addClassRecord(*findFoundationClassByName("NSNull"))));
    };
    const auto addObject = [&](const Id& member, const Id& key) {
        const std::size_t index = memberObjects_.size() - firstObject;
        try {
            memberObjects_.push(writeMember(member));
        } catch (Error& error) {
            key.is<String>() ? error.prependKey(escapeKey(key.as<String>().str()))
                             : error.prependIndex(index);
            throw;
        }
    };
    if (cls.kind == RecordKind::dictionary) {
        const auto entries = object.as<Dictionary>();
        for (const auto& [key, value] : entries) {
            memberKeys_.push(writeMember(key));
            addObject(value, key);
        }
    } else if (cls.kind == RecordKind::countedSet) {
        const CountedSet counted = object.as<CountedSet>().mutableCopy();
        for (const CountedElement& member : counted) {
            memberKeys_.push(records_.addScalar(Number(member.count())).value());
            addObject(member.element(), {});
        }
    } else {
        const Id snapshot(Adopt{}, retainSnapshot(object, getCollectionKind(object)));
        objectIds_.expect(getStorage(snapshot.word()).size);
        for (CollectionIterator<Id> next(snapshot.word(), false), end(snapshot.word(), true); next != end;
             ++next)
            addObject(*next, {});
    }
    const ValueIndex record =
        records_.addCollection(cls, memberObjects_.from(firstObject), memberKeys_.from(firstKey));
    memberKeys_.truncate(firstKey);
    memberObjects_.truncate(firstObject);
    return record;
}

ValueIndex Encoder::writeArchivedObject(ArchivedObject& object) {
    FieldWriter writer(*this);
    for (const ArchivedField& field : object.fields())
        writer.addField(field.key, [&] { return writeOpaqueField(field.value, field.storage); });
    return writer.finish(getClassRecord(object.archivedClass()));
}

// See ArchivedField::storage for the meaning of `storage`.
ValueIndex Encoder::writeOpaqueField(const Id& value, const Id& storage) {
    if (storage.is<Number>()) {
        if (!storage.as<bool>())
            return value.is<Null>() ? records_.getNil() : writeReference(value.word());
        if (const std::optional<ValueIndex> scalar = records_.addScalar(value))
            return *scalar;
    } else if (storage.is<Array>() && value.is<Array>()) {
        const auto members = value.as<Array>();
        const auto storages = storage.as<Array>();
        std::vector<ValueIndex> values;
        for (const Id& member : members)
            values.push_back(writeOpaqueField(
                member, values.size() < storages.size() ? storages[values.size()] : storages.last()));
        return records_.file().addArray(values);
    } else if (storage.is<Dictionary>() && value.is<Dictionary>()) {
        const auto entries = value.as<Dictionary>();
        std::vector<ValueIndex> keys;
        std::vector<ValueIndex> values;
        for (const auto& [key, member] : entries) {
            const std::optional<ValueIndex> scalar = records_.addScalar(key);
            if (!scalar)
                return writeReference(value.word());
            keys.push_back(*scalar);
            values.push_back(writeOpaqueField(member, storage.as<Dictionary>()[key]));
        }
        return records_.file().addDictionary(keys, values);
    }
    return writeReference(value.word());
}

} // namespace carob::detail
