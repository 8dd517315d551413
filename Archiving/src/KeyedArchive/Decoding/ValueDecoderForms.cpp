/// \file
/// The stored forms that ValueDecoder reads by matching keys or by converting values.

#include "Decoder.h"
#include "KeyedArchive/Format/ArchivedTime.h"
#include "KeyedArchive/Format/StoredRecordReader.h"
#include "KeyedArchive/Format/StructFields.h"

#include <carob/Foundation/KeyValueCoding.h>
#include <carob/Foundation/Null.h>
#include <carob/Foundation/String.h>
#include <carob/Foundation/Value.h>
#include <carob/Runtime/detail/AnyValue.h>
#include <carob/Runtime/detail/Conversion.h>

#include <algorithm>
#include <format>

namespace carob::detail {
namespace {

bool canHoldText(const Type& type) {
    if (type.kind == TypeKind::optional || type.kind == TypeKind::represented)
        return canHoldText(*type.element);
    if (type.kind != TypeKind::object)
        return type.kind == TypeKind::string;
    const Class declared = type.object->declaredClass();
    return admitsAnyObject(declared) || declared.isSubclassOf(String::classObject());
}

} // namespace

void ValueDecoder::readByConversion(const Type& type, void* value, const BinaryObject& field,
                                    const BinaryObject& stored) {
    const StoredClass* cls = archive_.findClassOf(stored);
    if (cls && cls->name == cArrayClassName)
        if (const std::optional<Array> elements =
                getCArrayElements(decoder_.decodeField(field, Class::of<ArchivedObject>())))
            return unbox(*elements, type, value);
    if (stored.isContainer() && !(cls && cls->foundation && cls->foundation->kind == RecordKind::value))
        throw Error(ErrorCode::typeMismatch,
                    std::format("expected {}, and found {}", type.name(), archive_.describe(stored)));
    const Id object = decoder_.decodeField(field);
    if (const Type* contentType = object.is<Value>() ? object.as<Value>().type() : nullptr)
        return unbox(box(*contentType, object.as<Value>().contentsAs(*contentType)), type, value);
    unbox(object, type, value);
}

// Swift encodes nil as the string `$null`. See RecordBuilder::addSwiftNil() for how it differs from that
// text.
bool ValueDecoder::isEmptyOptional(const Type& element, const BinaryObject& stored) {
    if (stored.kind != BinaryKind::dictionary || stored.count() > 2)
        return stored.kind == BinaryKind::null;
    if (stored.content == lastNilRecord_)
        return true;
    const StoredRecord record = archive_.getRecord(stored);
    if (!record.cls || stored.count() == 1)
        return record.cls && record.cls->name == "NSNull";
    if (record.cls->name != "NSMutableString" && (record.cls->name != "NSString" || canHoldText(element)))
        return false;
    const std::size_t position = record.shape->find("NS.string");
    if (position == noPosition)
        return false;
    const BinaryObject text = archive_.getField(record, position);
    if (!text.isString() || text.count() != nilText.size() || archive_.getText(text) != nilText)
        return false;
    if (record.cls->name == "NSMutableString")
        lastNilRecord_ = stored.content;
    return true;
}

void ValueDecoder::readKeyed(const Type& type, void* value, const StoredMembers& members) {
    const bool isMap = type.kind == TypeKind::map;
    const Type& keyType = isMap ? *type.key : *type.element;
    type.container->clear(value);
    KeyedBuilder builder(type, value);
    for (std::size_t i = 0; i < members.count; ++i) {
        try {
            const AnyValue key(keyType);
            read(keyType, key.get(),
                 isMap ? archive_.getKeyAt(members, i) : archive_.getObjectAt(members, i));
            void* slot = builder.insert(key.get());
            if (isMap)
                read(*type.element, slot, archive_.getObjectAt(members, i));
        } catch (Error& error) {
            prependMemberKey(error, members, i);
            throw;
        }
    }
    builder.finish();
}

/// Reads a variant, a tuple, or a struct whose fields have attributes.
void ValueDecoder::readRecordSlowPath(const Type& type, void* value, const StoredMembers& members) {
    const bool isVariant = type.form == TypeForm::variant;
    if (isVariant ? members.count != 1 : isPositional(type) && members.count != type.fields.size())
        throwElementCountMismatch(type, members.count);
    const std::vector<const RecordField*> matches = matchStoredFields(archive_, type, members);
    if (isVariant && !matches[0])
        throw Error(ErrorCode::unknownClass, std::format("unknown alternative {:?}; expected one of {}",
                                                         readFieldName(archive_, members, 0).substr(0, 48),
                                                         listAlternativeNames(type)));
    for (const RecordField& field : type.fields)
        if (!field.isTransient && findAttribute(field.attributes, "required") &&
            !std::ranges::contains(matches, &field))
            throw makeMissingKeyError(field.storedName);
    for (std::size_t i = 0; i < members.count; ++i) {
        try {
            if (const RecordField* field = matches[i]; !field) {
                unknownFields_.reportUnknownField();
                unknownFields_.validateField(archive_.getObjectAt(members, i));
            } else if (isVariant) {
                readMember(getAlternativeType(*field), emplaceAlternative(*field, value), members, i);
            } else {
                readMember(*field->type, field->address(value), members, i);
            }
        } catch (Error& error) {
            prependMemberKey(error, members, i);
            throw;
        }
    }
}

void ValueDecoder::readStruct(const Type& type, void* value, const StoredMembers& members) {
    std::string convertedName;
    for (std::size_t i = 0; i < members.count; ++i) {
        try {
            std::string_view name;
            if (!members.numbered)
                name = archive_.findText(archive_.view().reference(members.keys, i));
            if (!name.data())
                name = convertedName = readFieldName(archive_, members, i);
            if (const RecordField* field = findField(type, name, i)) {
                readMember(*field->type, field->address(value), members, i);
            } else {
                unknownFields_.reportUnknownField();
                unknownFields_.validateField(archive_.getObjectAt(members, i));
            }
        } catch (Error& error) {
            prependMemberKey(error, members, i);
            throw;
        }
    }
}

bool ValueDecoder::readTime(const Type& type, void* value, const BinaryObject& stored) {
    ArchivedSeconds time;
    bool hasUnknownKeys = false;
    const auto readReal = [&](double& real, const BinaryObject& field) {
        read(typeOf<double>(), &real, field);
    };
    if (type.kind == TypeKind::duration) {
        if (!stored.isContainer()) {
            readReal(time.seconds, stored);
        } else if (const StoredMembers pair = archive_.getMembers(stored);
                   pair.kind == RecordKind::array && pair.count == 2) {
            readReal(time.seconds, archive_.getObjectAt(pair, 0));
            readReal(time.remainder, archive_.getObjectAt(pair, 1));
            hasUnknownKeys = pair.hasUnknownKeys;
        } else {
            return false;
        }
    } else {
        const StoredRecord record =
            stored.kind == BinaryKind::dictionary ? archive_.getRecord(stored) : StoredRecord{};
        if (!record.cls || record.cls->name != "NSDate" || record.shape->find("NS.time") == noPosition)
            return false;
        readReal(time.seconds, archive_.getField(record, record.shape->find("NS.time")));
        const std::size_t position = record.shape->find(timeRemainderKey);
        if (position != noPosition)
            readReal(time.remainder, archive_.getField(record, position));
        hasUnknownKeys = record.shape->keys.size() > (position == noPosition ? 2U : 3U);
    }
    if (hasUnknownKeys) {
        unknownFields_.validateField(stored);
        unknownFields_.markExtended(stored);
        unknownFields_.reportUnknownField();
    }
    storeSeconds(time, type, value);
    return true;
}

void ValueDecoder::prependMemberKey(Error& error, const StoredMembers& members, std::size_t index) {
    if (members.kind == RecordKind::dictionary)
        if (const BinaryObject key = archive_.resolve(archive_.getKeyAt(members, index)); key.isString()) {
            std::string scratch;
            return error.prependKey(escapeKey(key.text(scratch)));
        }
    error.prependIndex(index);
}

[[gnu::noinline]] void ValueDecoder::throwElementCountMismatch(const Type& type, std::size_t count) {
    throw Error(ErrorCode::typeMismatch,
                std::format("expected {}, and found {} elements", type.name(), count));
}

} // namespace carob::detail
