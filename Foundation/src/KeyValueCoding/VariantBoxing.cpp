#include "VariantBoxing.h"

#include "Support/ClassTraits.h"

#include <carob/Foundation/Boxing.h>
#include <carob/Foundation/Data.h>
#include <carob/Foundation/Date.h>
#include <carob/Foundation/Decimal.h>
#include <carob/Foundation/Null.h>
#include <carob/Runtime/detail/TypeTraversal.h>

namespace carob::detail {
namespace {

/// The kinds of object, as bits of a set.
enum BoxedKind : unsigned {
    boxedNull = 1U << 0U,
    boxedBoolean = 1U << 1U,
    boxedNumber = 1U << 2U,
    boxedString = 1U << 3U,
    boxedData = 1U << 4U,
    boxedDate = 1U << 5U,
    boxedList = 1U << 6U,
    boxedDictionary = 1U << 7U,
    boxedOther = 1U << 8U,
    boxedAnything = (1U << 9U) - 1,
};

unsigned getBoxedKinds(Class cls) {
    if (!cls || Class::of<Object>().isSubclassOf(cls))
        return boxedAnything;
    if (const CollectionKind kind = classTraits[cls].collection; kind != CollectionKind::none)
        return kind == CollectionKind::dictionary ? boxedDictionary : boxedList;
    const std::pair<Class, unsigned> valueClasses[]{{Number::classObject(), boxedBoolean | boxedNumber},
                                                    {String::classObject(), boxedString},
                                                    {Decimal::classObject(), boxedNumber},
                                                    {Data::classObject(), boxedData},
                                                    {Date::classObject(), boxedDate},
                                                    {Null::classObject(), boxedNull}};
    for (const auto& [valueClass, kinds] : valueClasses)
        if (cls.isSubclassOf(valueClass))
            return kinds;
    return boxedOther;
}

/// Ignores nil, which any number of alternatives may box as. `depth` bounds the recursion through a
/// represented type that contains itself.
unsigned getBoxedKinds(const Type& type, int depth = 0) {
    using enum TypeKind;
    if (depth == 8)
        return boxedAnything;
    switch (type.kind) {
    case boolean: return boxedBoolean;
    case string: return boxedString;
    case timePoint: return boxedDate;
    case optional:
    case represented: return getBoxedKinds(*type.element, depth + 1);
    case sequence: return type.form == TypeForm::bytes ? boxedData : boxedList;
    case set: return boxedList;
    case map: return boxedDictionary;
    case object:
    case weak: return getBoxedKinds(type.object->declaredClass());
    case record: break;
    default: return boxedNumber;
    }
    if (type.form != TypeForm::variant)
        return type.form == TypeForm::monostate ? boxedNull
               : type.form == TypeForm::tuple   ? boxedList
                                                : boxedDictionary;
    unsigned allKinds = 0;
    for (const RecordField& field : type.fields) {
        const unsigned kinds = getBoxedKinds(getAlternativeType(field), depth + 1);
        if (allKinds & kinds)
            return boxedDictionary;
        allKinds |= kinds;
    }
    return allKinds;
}

} // namespace

bool isBareVariant(const Type& type) {
    if (type.form != TypeForm::variant)
        return false;
    unsigned allKinds = 0;
    for (const RecordField& field : type.fields) {
        const unsigned kinds = getBoxedKinds(getAlternativeType(field));
        if (allKinds & kinds)
            return false;
        allKinds |= kinds;
    }
    return true;
}

const RecordField* findAlternativeForObject(const Type& variant, Receiver object) {
    const unsigned kind = isNilOrNull(object)                                 ? boxedNull
                          : !isNumber(object.word())                          ? getBoxedKinds(classOf(object))
                          : scalarIn(object.word()).kind == TypeKind::boolean ? boxedBoolean
                                                                              : boxedNumber;
    const RecordField* match = nullptr;
    for (const RecordField& field : variant.fields)
        if ((getBoxedKinds(getAlternativeType(field)) & kind) && std::exchange(match, &field))
            return nullptr;
    for (const RecordField& field : variant.fields)
        if (!match && kind == boxedNull && canBeNil(getAlternativeType(field)))
            match = &field;
    return match;
}

const RecordField* findDictionaryAlternative(const Type& variant) {
    for (const RecordField& field : variant.fields)
        if (getBoxedKinds(getAlternativeType(field)) & boxedDictionary)
            return &field;
    return nullptr;
}

} // namespace carob::detail
