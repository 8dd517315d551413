#include "BoxedRecords.h"

#include "Collections/Storage.h"
#include "KeyValueCoding/VariantBoxing.h"

#include <carob/Foundation/Array.h>
#include <carob/Foundation/Boxing.h>
#include <carob/Foundation/Dictionary.h>
#include <carob/Foundation/Null.h>
#include <carob/Foundation/Value.h>
#include <carob/Runtime/Error.h>
#include <carob/Runtime/detail/TypeTraversal.h>

#include <algorithm>
#include <format>

namespace carob::detail {
namespace {

const RecordField* findFieldForKey(const Type& type, const Id& key) {
    const String name = String::from(key);
    const auto field =
        std::ranges::find_if(type.fields, [&](const RecordField& each) { return name == each.name; });
    return field == type.fields.end() ? nullptr : &*field;
}

Id boxVariant(const Type& type, const void* value) {
    const ActiveAlternative active = getActiveAlternative(type, value);
    if (!isBareVariant(type))
        return Dictionary{{boxText(active.name), boxCollectionElement(active.type, active.value)}};
    // A nil reference, or a string that is boxed as Data, may not identify its alternative.
    Id boxed = box(active.type, active.value);
    return findAlternativeForObject(type, boxed) == &type.fields[active.index] ? std::move(boxed)
                                                                               : Value::copyOf(type, value);
}

void unboxNamedAlternative(const Dictionary& entries, const Type& type, void* value) {
    if (entries.size() != 1)
        throw Error(ErrorCode::typeMismatch,
                    std::format("expected a dictionary with exactly one of the keys {}, found {} keys",
                                listAlternativeNames(type), entries.size()));
    for (const auto& [key, element] : entries) {
        const RecordField* field = findFieldForKey(type, key);
        if (!field)
            throw Error(ErrorCode::undefinedKey, std::format("unknown alternative \"{}\"; expected one of {}",
                                                             describe(key), listAlternativeNames(type)));
        try {
            unbox(element, getAlternativeType(*field), emplaceAlternative(*field, value));
        } catch (Error& error) {
            error.prependKey(escapeKey(field->name));
            throw;
        }
    }
}

void unboxVariant(const Id& object, const Type& type, void* value) {
    if (getCollectionKind(object) == CollectionKind::dictionary && !isBareVariant(type))
        return unboxNamedAlternative(Dictionary::from(object), type, value);
    const Type* heldType = object.is<Value>() ? Value::from(object).type() : nullptr;
    const RecordField* match = findAlternativeForObject(type, object);
    for (const RecordField& field : type.fields) {
        const Type& alternative = getAlternativeType(field);
        if ((heldType && *heldType == alternative) ||
            (!match && ((!alternative.cases.empty() && isString(object.word())) ||
                        (alternative.kind == TypeKind::string && isNonUTF8Data(object)))))
            match = &field;
    }
    if (match)
        return unbox(object, getAlternativeType(*match), emplaceAlternative(*match, value));
    if (isNilOrNull(object) || isBareVariant(type))
        throwCannotUnbox(object, type);
    throw Error(ErrorCode::typeMismatch,
                std::format("expected a dictionary with one of the keys {}, found {}",
                            listAlternativeNames(type), classNameOf(object)));
}

void unboxTuple(const Array& elements, const Type& type, void* value) {
    if (elements.size() != type.fields.size())
        throw Error(ErrorCode::typeMismatch,
                    std::format("expected {} elements, found {}", type.fields.size(), elements.size()));
    for (std::size_t index = 0; index < elements.size(); ++index) {
        try {
            unbox(elements[index], *type.fields[index].type, type.fields[index].address(value));
        } catch (Error& error) {
            error.prependIndex(index);
            throw;
        }
    }
}

void unboxStruct(const Dictionary& entries, const Type& type, void* value) {
    for (const auto& [key, element] : entries) {
        try {
            const RecordField* field = findFieldForKey(type, key);
            if (!field)
                throw Error(ErrorCode::undefinedKey,
                            std::format("{} has no field named \"{}\"", type.name(), describe(key)));
            unbox(element, *field->type, field->address(value));
        } catch (Error& error) {
            error.prependKey(escapeKey(describe(key)));
            throw;
        }
    }
    for (const RecordField& field : type.fields) {
        if (field.isTransient || entries.contains(field.name))
            continue;
        if (!canBeNil(*field.type))
            throw Error(ErrorCode::missingKey,
                        std::format("the required field \"{}\" of {} is missing", field.name, type.name()),
                        {.keyPath = std::string(field.name)});
        unbox(Id(), *field.type, field.address(value));
    }
}

} // namespace

Id boxRecord(const Type& type, const void* value) {
    if (type.form == TypeForm::monostate)
        return Null();
    if (type.form == TypeForm::variant)
        return boxVariant(type, value);
    const bool isTuple = type.form == TypeForm::tuple;
    CollectionBuilder builder(isTuple ? CollectionKind::array : CollectionKind::dictionary,
                              type.fields.size());
    for (const RecordField& field : type.fields) {
        Id element = boxCollectionElement(*field.type, field.address(value));
        isTuple ? builder.add(std::move(element)) : builder.add(boxText(field.name), std::move(element));
    }
    return builder.finish();
}

void unboxRecord(const Id& object, const Type& type, void* value) {
    if (type.form == TypeForm::monostate)
        return isNilOrNull(object) ? void() : throwCannotUnbox(object, type);
    const NestingGuard guard("unbox");
    const CollectionKind kind = getCollectionKind(object);
    if (type.form == TypeForm::variant)
        unboxVariant(object, type, value);
    else if (kind == CollectionKind::array && isPositional(type))
        unboxTuple(Array::from(object), type, value);
    else if (kind == CollectionKind::dictionary && type.form != TypeForm::tuple)
        unboxStruct(Dictionary::from(object), type, value);
    else
        throwCannotUnbox(object, type);
}

} // namespace carob::detail
