#include "ValueDecoder.h"

#include "Decoder.h"
#include "KeyedArchive/Format/StructFields.h"

#include <carob/Foundation/KeyValueCoding.h>
#include <carob/Foundation/Null.h>
#include <carob/Foundation/String.h>
#include <carob/Foundation/Value.h>
#include <carob/Runtime/detail/AnyValue.h>
#include <carob/Runtime/detail/Conversion.h>

#include <algorithm>

namespace carob::detail {
namespace {

[[gnu::always_inline]] inline void assignDecodedText(std::string_view text, std::string& value) {
    // Growing a string rounds its capacity up, whereas constructing one allocates the exact size.
    if (text.size() > value.capacity()) {
        value = std::string(text);
        return;
    }
    value.resize_and_overwrite(text.size(), [&](char* buffer, std::size_t) {
        copyBytes(buffer, text);
        return text.size();
    });
}

[[gnu::always_inline]] inline bool storeIfInRange(std::int64_t integer, const Type& type,
                                                  void* value) noexcept {
    const Scalar scalar{TypeKind::signedInteger, {.integer = integer}};
    const bool isInt64 = type.kind == TypeKind::signedInteger && type.size == sizeof integer;
    if (!isInt64 && !holdsInteger(type, scalar))
        return false;
    storeInteger(scalar, type.size, value);
    return true;
}

/// The fast path for a number that needs no conversion. Returns false, and stores nothing, for other values.
[[gnu::always_inline]] inline bool storeDirectly(const BinaryObject& stored, const Type& type, void* value) {
    const auto storeAs = [&]<class T>(TypeKind kind, T number) __attribute__((always_inline)) {
        if (type.kind != kind || type.size != sizeof(T))
            return false;
        *static_cast<T*>(value) = number;
        return true;
    };
    switch (stored.kind) {
    case BinaryKind::boolean: return storeAs(TypeKind::boolean, stored.value != 0);
    case BinaryKind::integer: return isIntegerType(type) && storeIfInRange(stored.integer(), type, value);
    case BinaryKind::real: return storeAs(TypeKind::floatingPoint, stored.real());
    case BinaryKind::real32: return storeAs(TypeKind::floatingPoint, stored.real32());
    default: return false;
    }
}

[[noreturn, gnu::noinline]] void throwDecodingTooDeep() {
    throw makeTypeNestingError();
}

} // namespace

[[gnu::always_inline]] inline void ValueDecoder::readInline(const Type& type, void* value,
                                                            const BinaryObject& field) {
    if (type.kind == TypeKind::object || type.kind == TypeKind::weak) {
        readObject(type, value, field.copy());
        if (unknownFields_.hasExtendedRecords()) [[unlikely]]
            if (unknownFields_.isExtended(archive_.resolve(field)))
                unknownFields_.reportUnknownField();
        return;
    }
    const BinaryObject stored = archive_.resolve(field);
    if (type.kind == TypeKind::string && stored.isString())
        assignDecodedText(archive_.getText(stored), *static_cast<std::string*>(value));
    else if (!storeDirectly(stored, type, value))
        readComposite(type, value, field.copy(), stored.copy());
}

void ValueDecoder::read(const Type& type, void* value, const BinaryObject& field) {
    readInline(type, value, field);
}

[[gnu::always_inline]] inline void ValueDecoder::enterContainer() {
    if (++depth_ > maxTypeNesting) [[unlikely]]
        throwDecodingTooDeep();
}

// Each `tryRead` function reads the object whose marker is at `start` if that has the usual stored form of
// `type`. Otherwise it returns false and stores nothing, and read() converts the value or reports the error.

[[gnu::always_inline]] inline bool ValueDecoder::tryReadNumber(const Type& type, void* value,
                                                               const char* start) {
    const BinaryView& view = archive_.view();
    const unsigned byte = static_cast<unsigned char>(*start);
    if (byte == (marker::real | 3))
        return storeDirectly(view.readScalar(BinaryKind::real, start, 8), type, value);
    if ((byte & ~3U) == marker::integer)
        return storeDirectly(view.readScalar(BinaryKind::integer, start, 1U << (byte & 3U)), type, value);
    if (byte == (marker::real | 2))
        return storeDirectly(view.readScalar(BinaryKind::real32, start, 4), type, value);
    return (byte | 1U) == marker::yes && storeDirectly({BinaryKind::boolean, byte & 1U, start}, type, value);
}

[[gnu::always_inline]] inline bool ValueDecoder::tryReadSequence(const Type& type, void* value,
                                                                 const char* start) {
    const BinaryObject objects = archive_.findObjects(start, RecordKind::array);
    if (objects.kind != BinaryKind::array) [[unlikely]]
        return false;
    if (objects.count() == 0 && type.container->clear && depth_ < maxTypeNesting)
        type.container->clear(value);
    else
        readSequence(type, value, objects.content, objects.count());
    return true;
}

[[gnu::always_inline]] inline void ValueDecoder::readElement(const Type& type, void* value,
                                                             const char* references, std::size_t position) {
    const std::size_t reference = archive_.view().readReference(references, position);
    if (type.kind <= TypeKind::floatingPoint) {
        if (tryReadNumber(type, value, archive_.locateValue(reference))) [[likely]]
            return;
    } else if (type.kind == TypeKind::string) {
        if (const std::string_view text = archive_.findText(reference); text.data()) [[likely]]
            return assignDecodedText(text, *static_cast<std::string*>(value));
    } else if (type.kind == TypeKind::sequence || type.kind == TypeKind::record) {
        const char* start = archive_.locateValue(reference);
        if (type.kind == TypeKind::sequence ? tryReadSequence(type, value, start)
                                            : tryReadRecord(type, value, start)) [[likely]]
            return;
    }
    readElementSlowPath(type, value, reference);
}

[[gnu::noinline]] void ValueDecoder::readElementSlowPath(const Type& type, void* value,
                                                         std::size_t reference) {
    readInline(type, value, archive_.view().object(reference));
}

[[gnu::noinline]] void ValueDecoder::readMember(const Type& type, void* value, const StoredMembers& members,
                                                std::size_t index) {
    if (members.numbered) [[unlikely]]
        return read(type, value, archive_.getObjectAt(members, index));
    readElement(type, value, members.objects.content, members.firstObject + index);
}

// No other thread can access the object yet, so even an Atomic member is written without its lock.
void ValueDecoder::readFields(Instance& object, const StoredRecord& record, const FieldBinding& binding) {
    if (binding.missingRequiredField) [[unlikely]]
        throw makeMissingKeyError(toUserKey(binding.missingRequiredField->key));
    for (const Member* ivar : binding.absentOptionals)
        ivar->type->container->clear(addressOf(object, ivar->offset));
    for (const auto& [position, field] : binding.fields) {
        try {
            readElement(*field->member->type, addressOf(object, field->member->offset), record.fields.content,
                        record.fields.count() + position);
        } catch (Error& error) {
            error.prependKey(toUserKey(record.shape->keys[position]));
            throw;
        }
    }
}

// Not inlined, so that reading a string or a number does not set up this function's stack frame.
[[gnu::noinline]] void ValueDecoder::readComposite(const Type& type, void* value, const BinaryObject& field,
                                                   const BinaryObject& stored) {
    switch (type.kind) {
    case TypeKind::optional:
        type.container->clear(value);
        if (!isEmptyOptional(*type.element, stored))
            read(*type.element, type.container->append(value), field);
        return;
    case TypeKind::represented: {
        const AnyValue representation(*type.element);
        read(*type.element, representation.get(), field);
        return type.representation->decode(representation.get(), value);
    }
    case TypeKind::timePoint:
    case TypeKind::duration:
        if (readTime(type, value, stored))
            return;
        break;
    case TypeKind::sequence:
    case TypeKind::set:
    case TypeKind::map:
    case TypeKind::record:
        if (tryReadCollection(type, value, stored) || readCollection(type, value, stored))
            return;
        break;
    default: break;
    }
    readByConversion(type, value, field, stored);
}

bool ValueDecoder::tryReadCollection(const Type& type, void* value, const BinaryObject& stored) {
    // The last byte of a count that is stored as an integer object is then no dictionary's marker.
    if (stored.kind != BinaryKind::dictionary || stored.count() > 3)
        return false;
    const char* start = stored.content - 1;
    return type.kind == TypeKind::sequence
               ? tryReadSequence(type, value, start)
               : type.kind == TypeKind::record && tryReadRecord(type, value, start);
}

/// Returns false unless `stored` is a collection of a kind that `type` can be read from.
bool ValueDecoder::readCollection(const Type& type, void* value, const BinaryObject& stored) {
    const StoredMembers members = archive_.getMembers(stored);
    if (members.kind == RecordKind::object || members.kind == RecordKind::countedSet ||
        isStoredAsDictionary(type) != (members.kind == RecordKind::dictionary))
        return false;
    if (members.hasUnknownKeys)
        unknownFields_.reportUnknownField();
    if (type.kind == TypeKind::sequence || type.kind == TypeKind::record)
        archive_.cacheCollectionLayout(stored, members);
    if (type.kind == TypeKind::sequence) {
        members.numbered ? readNumberedSequence(type, value, members)
                         : readSequence(type, value, members.objects.content, members.count);
        return true;
    }
    enterContainer();
    if (type.kind != TypeKind::record)
        readKeyed(type, value, members);
    else if (type.form == TypeForm::standard && !type.hasFieldAttributes)
        readStruct(type, value, members);
    else
        readRecordSlowPath(type, value, members);
    --depth_;
    return true;
}

void ValueDecoder::readObject(const Type& type, void* value, const BinaryObject& field) {
    const Class declared = type.object->declaredClass();
    Id object;
    if (field.kind != BinaryKind::uid) {
        object = decoder_.decodeField(field, declared);
    } else if (type.kind == TypeKind::weak) {
        object = decoder_.decodeWeakReference(archive_.getObjectIndex(field), declared);
    } else {
        const Id& decoded = decoder_.decodeObject(archive_.getObjectIndex(field), declared);
        if (classOf(decoded) == declared) [[likely]]
            return type.object->assign(value, decoded);
        object = decoded;
    }
    if (!type.object->canBeNil && declared == Value::classObject() && (object.isNil() || object.is<Null>())) {
        object = Value();
    } else if (const Class cls = classOf(object); cls != declared && cls && declared) {
        if (object.is<Null>() && type.object->canBeNil && !admitsAnyObject(declared))
            object = Id();
        else if (const CollectionKind kind = getCollectionKind(object);
                 kind != CollectionKind::none && declared == getCollectionClass(kind, true))
            object = Id(Adopt{}, makeMutable(kind, object));
        else if (declared == MutableString::classObject() && object.is<String>())
            object = MutableString(object.as<String>());
    }
    type.object->assign(value, object);
}

/// Calls `readAt(element, index)` for `count` elements of the sequence `value`, which replace its contents.
[[gnu::always_inline]] inline void ValueDecoder::fillSequence(const Type& type, const Type& elementType,
                                                              void* value, std::size_t count, auto readAt) {
    enterContainer();
    const ContainerOperations& container = *type.container;
    const std::size_t elementSize = elementType.size;
    char* nextFixedElement = nullptr;
    if (container.clear) {
        container.clear(value);
        container.reserve(value, count);
        archive_.addExpandedBytes(count * std::min<std::size_t>(elementSize, 256));
    } else if (type.size > 1 ? count * elementSize == type.size : count == container.size(value)) {
        // A `std::array` consists of its elements, except that an empty one also has a size of 1.
        CAROB_ASSERT(count == container.size(value) && (count == 0 || container.elements(value) == value));
        nextFixedElement = static_cast<char*>(value);
    } else {
        throwElementCountMismatch(type, count);
    }
    std::size_t i = 0;
    try {
        for (; i < count; ++i)
            readAt(nextFixedElement ? std::exchange(nextFixedElement, nextFixedElement + elementSize)
                                    : container.append(value),
                   i);
    } catch (Error& error) {
        error.prependIndex(i);
        throw;
    }
    --depth_;
}

[[gnu::noinline]] void ValueDecoder::readSequence(const Type& type, void* value, const char* references,
                                                  std::size_t count) {
    const auto readElements = [&](const Type& elementType) __attribute__((always_inline)) {
        fillSequence(type, elementType, value, count,
                     [&](void* element, std::size_t index) __attribute__((always_inline)) {
                         readElement(elementType, element, references, index);
                     });
    };
    // With a constant descriptor, the compiler removes the dispatch on the element's type from the loop.
    if (type.element->kind == TypeKind::floatingPoint && type.element->size == sizeof(double))
        readElements(typeOf<double>());
    else
        readElements(*type.element);
}

void ValueDecoder::readNumberedSequence(const Type& type, void* value, const StoredMembers& members) {
    fillSequence(type, *type.element, value, members.count, [&](void* element, std::size_t index) {
        readMember(*type.element, element, members, index);
    });
}

[[gnu::always_inline]] inline bool ValueDecoder::hasOrderedKeys(const Type& type, std::size_t keysReference,
                                                                std::size_t count) {
    OrderedKeys& cached = orderedKeys_.getSlot(reinterpret_cast<Word>(&type) * 0x9E37'79B9'7F4A'7C15 >> 58U);
    return ((cached.type == &type && cached.reference == keysReference) ||
            matchOrderedKeys(type, keysReference, cached)) &&
           cached.count == count;
}

/// Replaces `cached` and returns true if the array `keysReference` names the stored fields of `type` in
/// order.
[[gnu::noinline]] bool ValueDecoder::matchOrderedKeys(const Type& type, std::size_t keysReference,
                                                      OrderedKeys& cached) {
    const BinaryView& view = archive_.view();
    const BinaryObject keys = view.object(keysReference);
    if (keys.kind != BinaryKind::array)
        return false;
    // Other writers give each record its own array, which usually has the same references.
    if (cached.type != &type || cached.count != keys.count() ||
        std::memcmp(cached.content, keys.content, keys.count() * view.referenceWidth()) != 0) {
        std::size_t position = 0;
        for (const RecordField& field : type.fields) {
            if (field.isTransient)
                continue;
            if (position == keys.count())
                return false;
            const std::string_view name = archive_.findText(view.reference(keys, position++));
            if (!name.data() || !isSameKey(name, field.storedName))
                return false;
        }
        if (position != keys.count())
            return false;
    }
    cached = {&type, keysReference, keys.count(), keys.content};
    return true;
}

[[gnu::noinline]] bool ValueDecoder::tryReadRecord(const Type& type, void* value, const char* start) {
    const bool isStruct = type.form == TypeForm::standard;
    if (!isStruct && !isPositional(type))
        return false;
    const BinaryObject objects =
        archive_.findObjects(start, isStruct ? RecordKind::dictionary : RecordKind::array);
    if (objects.kind != BinaryKind::array ||
        !(isStruct ? hasOrderedKeys(type, archive_.getKeysReference(start), objects.count())
                   : objects.count() == type.fields.size())) [[unlikely]]
        return false;
    readOrderedFields(type, value, objects.content);
    return true;
}

[[gnu::always_inline]] inline void ValueDecoder::readOrderedFields(const Type& type, void* value,
                                                                   const char* references) {
    enterContainer();
    std::size_t position = 0;
    for (const RecordField& field : type.fields) {
        if (field.isTransient)
            continue;
        try {
            readElement(*field.type, field.address(value), references, position);
        } catch (Error& error) {
            isPositional(type) ? error.prependIndex(position) : error.prependKey(escapeKey(field.storedName));
            throw;
        }
        ++position;
    }
    --depth_;
}

} // namespace carob::detail
