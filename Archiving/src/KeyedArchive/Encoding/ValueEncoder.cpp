#include "ValueEncoder.h"

#include "FieldWriter.h"
#include "KeyedArchive/Format/ArchivedTime.h"
#include "KeyedArchive/Format/ClassResolver.h"

#include <carob/Foundation/Data.h>
#include <carob/Foundation/KeyValueCoding.h>
#include <carob/Foundation/Null.h>
#include <carob/Foundation/Value.h>
#include <carob/Runtime/detail/Conversion.h>
#include <carob/Runtime/detail/IvarAccess.h>

#include <algorithm>

namespace carob::detail {

namespace {

[[noreturn, gnu::noinline]] void throwEncodingTooDeep() {
    throw makeTypeNestingError();
}

[[gnu::noinline]] ValueIndex writeByteVector(Encoder& encoder, const void* value) {
    return encoder.writeReference(Data(viewBytes(value)).word());
}

} // namespace

ValueEncoder::NestingScope::NestingScope(ValueEncoder& values, const Type& type)
    : values_(values), outerStructOwnerDepth_(values.structOwnerDepth_) {
    if (values.depth_ >= maxTypeNesting) [[unlikely]]
        throwEncodingTooDeep();
    ++values.depth_;
    if (type.kind == TypeKind::record)
        values.structOwnerDepth_ = values.encoder_.getDepth();
}

[[gnu::always_inline]] inline ValueIndex ValueEncoder::writeScalar(const Type& type, const void* value) {
    if (type.kind == TypeKind::boolean)
        return records_.addBoolean(*static_cast<const bool*>(value));
    if (type.kind == TypeKind::floatingPoint && type.size == sizeof(double))
        return BinaryBuilder::Batch(records_.file(), 1).addReal(*static_cast<const double*>(value));
    if (type.kind == TypeKind::signedInteger && type.size == sizeof(int))
        return records_.addInteger(loadUnaligned<int>(value));
    const Scalar scalar = loadScalar(type, value);
    switch (scalar.kind) {
    case TypeKind::boolean: return records_.addBoolean(scalar.unsignedValue != 0);
    case TypeKind::signedInteger: return records_.addInteger(scalar.integer);
    case TypeKind::unsignedInteger:
        return scalar.unsignedValue >> 63U == 0
                   ? records_.addInteger(static_cast<std::int64_t>(scalar.unsignedValue))
                   : records_.file().addUnsignedInteger(scalar.unsignedValue);
    default: return records_.file().addReal32(static_cast<float>(scalar.real));
    }
}

[[gnu::always_inline]] inline ValueIndex ValueEncoder::writeSequence(const Type& type, const void* value) {
    if (type.form == TypeForm::bytes) [[unlikely]]
        return writeByteVector(encoder_, value);
    if (depth_ >= maxTypeNesting) [[unlikely]]
        throwEncodingTooDeep();
    const std::size_t count = type.container->size(value);
    return count == 0 ? records_.addEmptyCollectionRecord(RecordKind::array)
                      : writeNonemptySequence(type, value, count);
}

[[gnu::always_inline]] inline ValueIndex ValueEncoder::writeInline(const Type& type, const void* value,
                                                                   bool asObject) {
    if (type.kind == TypeKind::string)
        return records_.addString(*static_cast<const std::string*>(value));
    if (type.kind == TypeKind::object)
        return encoder_.writeReference(static_cast<const Handle*>(value)->word());
    if (type.kind == TypeKind::sequence)
        return writeSequence(type, value);
    if (!isScalar(type))
        return writeComposite(type, value, asObject);
    const ValueIndex scalar = writeScalar(type, value);
    return asObject ? records_.addRecord(scalar) : scalar;
}

// The frequent kinds, none of which can be nil, are written without a further dispatch.
[[gnu::always_inline]] inline ValueIndex ValueEncoder::writeElementInline(const Type& type,
                                                                          const void* value) {
    if (type.kind == TypeKind::signedInteger)
        return records_.addIntegerRecord(loadScalar(type, value).integer);
    if (type.kind == TypeKind::sequence)
        return writeSequence(type, value);
    if (type.kind == TypeKind::record)
        return writeStruct(type, value);
    if (type.kind == TypeKind::string)
        return records_.addString(*static_cast<const std::string*>(value));
    return writeElement(type, value);
}

ValueIndex ValueEncoder::write(const Type& type, const void* value, bool asObject) {
    return writeInline(type, value, asObject);
}

ValueIndex ValueEncoder::writeElement(const Type& type, const void* value) {
    const ValueIndex uid = writeInline(type, value, true);
    return uid != records_.getNil() && type.kind != TypeKind::weak ? uid : substituteNil(type, value, uid);
}

ValueIndex ValueEncoder::writeModel(const Instance& object, const ArchivePlan& plan,
                                    std::span<const ValueIndex> keys, ValueIndex classRecord) {
    const std::size_t first = stack_.size();
    for (const ArchivePlan::Field& field : plan.fields) {
        const Member& ivar = *field.member;
        try {
            if (ivar.isAtomic) [[unlikely]]
                push(write(*ivar.type, IvarReader(object, ivar).get(), field.asObject));
            else
                push(writeInline(*ivar.type, addressOf(object, ivar.offset), field.asObject));
        } catch (Error& error) {
            error.prependKey(toUserKey(field.key));
            throw;
        }
    }
    push(classRecord);
    CAROB_ASSERT(stack_.size() - first == keys.size());
    const ValueIndex record =
        BinaryBuilder::Batch(records_.file(), 1, 2 * keys.size() * BinaryBuilder::wideReferenceSize)
            .addContainer(marker::dictionary, keys, stack_.from(first));
    stack_.truncate(first);
    return record;
}

// Not inlined, so that writing a string or a number does not set up this function's stack frame.
[[gnu::noinline]] ValueIndex ValueEncoder::writeComposite(const Type& type, const void* value,
                                                          bool asObject) {
    switch (type.kind) {
    case TypeKind::weak: return encoder_.writeWeakReference(*static_cast<const WeakHandle*>(value));
    case TypeKind::optional:
        return type.container->size(value) == 0 ? records_.getNil()
                                                : write(*type.element, type.container->elements(value), true);
    case TypeKind::timePoint:
    case TypeKind::duration: return writeTime(type, value, asObject);
    case TypeKind::represented: {
        const AnyValue representation(*type.element);
        type.representation->encode(value, representation.get());
        return write(*type.element, representation.get(), asObject);
    }
    case TypeKind::record: return writeStruct(type, value);
    case TypeKind::set:
    case TypeKind::map: return writeKeyed(type, value);
    default: throw Error(ErrorCode::unsupported, type.name() + " cannot be archived");
    }
}

// Cocoa's collections cannot hold nil, so NSNull replaces it, unless the element could itself be a Null.
ValueIndex ValueEncoder::substituteNil(const Type& type, const void* value, ValueIndex uid) {
    const auto* weak = type.kind == TypeKind::weak ? static_cast<const WeakHandle*>(value) : nullptr;
    const bool isNil = uid == records_.getNil() || (weak && weak->isExpired());
    if (!isNil || (type.object && admitsAnyObject(type.object->declaredClass())))
        return uid;
    if (type.kind == TypeKind::optional && structOwnerDepth_ == encoder_.getDepth())
        return records_.addSwiftNil();
    if (uid == records_.getNil())
        return encoder_.writeReference(Null().word());
    // A preserved key may later replace this NSNull with the record of the expired object.
    if (const ObjectIndex index = objectIds_.insertWeak(*weak).pendingRecord)
        records_.setRecord(index, encoder_.writeRecord(Null().word()));
    return uid;
}

ValueIndex ValueEncoder::addContainer(const Type& type, std::span<const ValueIndex> objects,
                                      std::span<const ValueIndex> keys) {
    const RecordKind kind = type.kind == TypeKind::sequence || isPositional(type) ? RecordKind::array
                            : type.kind == TypeKind::set                          ? RecordKind::set
                                                                                  : RecordKind::dictionary;
    return objects.empty()
               ? records_.addEmptyCollectionRecord(kind)
               : records_.addRecord(records_.addCollection(getImmutableClass(kind), objects, keys));
}

[[gnu::always_inline]] inline void ValueEncoder::pushElements(const Type& type, const void* value,
                                                              std::size_t count) {
    const Type& element = *type.element;
    if (element.kind == TypeKind::floatingPoint && element.size == sizeof(double) && type.container->elements)
        return records_.addRealRecords({static_cast<const double*>(type.container->elements(value)), count},
                                       stack_);
    if (element.kind == TypeKind::string && type.container->elements) {
        for (const std::string& text :
             std::span(static_cast<const std::string*>(type.container->elements(value)), count))
            push(records_.addString(text));
        return;
    }
    const NestingScope scope(*this, type);
    ElementCursor elements(type, value);
    const auto getWord = [](const void* handle) { return static_cast<const Handle*>(handle)->word(); };
    const bool hasObjects = element.kind == TypeKind::object;
    if (hasObjects)
        objectIds_.expect(count);
    std::size_t i = 0;
    try {
        for (; i < count; ++i) {
            // A large ObjectIdTable exceeds the CPU cache, so the slot of a later element is prefetched.
            if (const std::size_t later = i + 4; hasObjects && later < count)
                objectIds_.prefetch(getWord(elements[later]));
            const void* address = elements[i];
            if (hasObjects) {
                const ValueIndex uid = encoder_.writeReference(getWord(address));
                push(uid != records_.getNil() ? uid : substituteNil(element, address, uid));
                continue;
            }
            push(writeElementInline(element, address));
        }
    } catch (Error& error) {
        error.prependIndex(i);
        throw;
    }
}

// Not inlined, so that an empty sequence does not set up this function's stack frame.
[[gnu::noinline]] ValueIndex ValueEncoder::writeNonemptySequence(const Type& type, const void* value,
                                                                 std::size_t count) {
    const std::size_t first = stack_.size();
    pushElements(type, value, count);
    const ValueIndex uid = records_.addCollectionRecord<RecordKind::array>(stack_.from(first));
    stack_.truncate(first);
    return uid;
}

[[gnu::always_inline]] inline ValueEncoder::StructEncoding&
ValueEncoder::getStructEncoding(const Type& type) {
    std::uint16_t& hint = structEncodingHints_[hashObjectWord(reinterpret_cast<Word>(&type)) >> 58U];
    if (hint < structEncodings_.size() && structEncodings_[hint].type == &type) [[likely]]
        return structEncodings_[hint];
    std::size_t index = 0;
    while (index < structEncodings_.size() && structEncodings_[index].type != &type)
        ++index;
    if (index == structEncodings_.size())
        structEncodings_.push({&type, isSpecialValue(type)});
    hint = static_cast<std::uint16_t>(index);
    return structEncodings_[index];
}

[[gnu::noinline]] ValueIndex ValueEncoder::writeKeyArray(const Type& type, const void* value) {
    const std::size_t first = stack_.size();
    forEachStoredField(type, value, [&](const RecordField& field, const Type&, const void*) {
        push(records_.addString(field.storedName));
    });
    const ValueIndex keyArray = records_.file().addArray(stack_.from(first));
    stack_.truncate(first);
    return keyArray;
}

[[gnu::noinline]] ValueIndex ValueEncoder::writeStruct(const Type& type, const void* value) {
    StructEncoding& encoding = getStructEncoding(type);
    if (encoding.isSpecialValue) [[unlikely]]
        return encoder_.writeReference(Value::copyOf(type, value).word());
    const NestingScope scope(*this, type);
    ValueIndex keyArray = 0;
    if (type.form == TypeForm::variant) [[unlikely]]
        keyArray = writeKeyArray(type, value);
    else if (!isPositional(type))
        keyArray = encoding.keyArray.findOrAdd([&] { return writeKeyArray(type, value); });

    const std::size_t first = stack_.size();
    forEachStoredField(type, value,
                       [&](const RecordField&, const Type& fieldType, const void* fieldValue) __attribute__((
                           always_inline)) { push(writeElementInline(fieldType, fieldValue)); });
    const ValueIndex uid =
        keyArray == 0 ? records_.addCollectionRecord<RecordKind::array>(stack_.from(first))
                      : records_.addCollectionRecord<RecordKind::dictionary>(stack_.from(first), keyArray);
    stack_.truncate(first);
    return uid;
}

std::vector<ValueEncoder::Entry> ValueEncoder::listEntries(const Type& type, const void* container) {
    std::vector<Entry> entries;
    entries.reserve(type.container->size(container));
    type.container->forEach(container,
                            [&](const void* key, const void* value) { entries.emplace_back(key, value); });
    if (!type.container->isHashed)
        return entries;

    const Type& keyType = type.key ? *type.key : *type.element;
    std::vector<std::string> descriptions;
    descriptions.reserve(keyType.kind == TypeKind::string ? 0 : entries.size());
    using SortableEntry = std::pair<std::string_view, Entry>;
    std::vector<SortableEntry> sorted;
    sorted.reserve(entries.size());
    for (const Entry& entry : entries)
        sorted.emplace_back(keyType.kind == TypeKind::string
                                ? *static_cast<const std::string*>(entry.first)
                                : descriptions.emplace_back(describeValue(keyType, entry.first)),
                            entry);
    std::ranges::sort(sorted, {}, &SortableEntry::first);
    std::ranges::transform(sorted, entries.begin(), &SortableEntry::second);
    return entries;
}

void ValueEncoder::prependEntryKey(Error& error, const Type& type, const Entry& entry, std::size_t index) {
    if (type.key && type.key->kind == TypeKind::string)
        error.prependKey(escapeKey(*static_cast<const std::string*>(entry.first)));
    else
        error.prependIndex(index);
}

ValueIndex ValueEncoder::writeKeyed(const Type& type, const void* value) {
    const NestingScope scope(*this, type);
    const std::vector<Entry> entries = listEntries(type, value);
    std::vector<ValueIndex> keys;
    std::vector<ValueIndex> objects;
    keys.reserve(type.kind == TypeKind::map ? entries.size() : 0);
    objects.reserve(entries.size());
    for (const Entry& entry : entries) {
        try {
            if (type.kind == TypeKind::map)
                keys.push_back(writeElement(*type.key, entry.first));
            objects.push_back(writeElement(*type.element, entry.second));
        } catch (Error& error) {
            prependEntryKey(error, type, entry, objects.size());
            throw;
        }
    }
    return addContainer(type, objects, keys);
}

ValueIndex ValueEncoder::writeTime(const Type& type, const void* value, bool asObject) {
    const ArchivedSeconds time = loadSeconds(type, value);
    if (type.kind == TypeKind::duration) {
        if (time.remainder == 0)
            return write(typeOf<double>(), &time.seconds, asObject);
        const std::array<double, 2> pair{time.seconds, time.remainder};
        return write(typeOf<std::array<double, 2>>(), &pair, true);
    }
    static const FoundationClass& dateClass = *findFoundationClassByName("NSDate");
    FieldWriter writer(encoder_);
    writer.encode("NS.time", time.seconds);
    if (time.remainder != 0)
        writer.encode(timeRemainderKey, time.remainder);
    return records_.addRecord(writer.finish(records_.addClassRecord(dateClass)));
}

} // namespace carob::detail
