#include "VariantPlan.h"

#include "MappingScalars.h"
#include "PlanCache.h"
#include "Streaming/NumberText.h"

#include <carob/Foundation/Data.h>
#include <carob/Foundation/String.h>

#include <algorithm>
#include <format>

namespace carob::detail {

namespace {

/// The types of JSON, as bits of a set.
enum JSONTypeBit : unsigned {
    jsonNullBit = 1U << 0U,
    jsonBooleanBit = 1U << 1U,
    jsonNumberBit = 1U << 2U,
    jsonStringBit = 1U << 3U,
    jsonArrayBit = 1U << 4U,
    jsonObjectBit = 1U << 5U,
    allJSONTypeBits = (1U << 6U) - 1,
};

unsigned getJSONTypes(const Type& type, DateEncoding dates, int depth = 0);

unsigned getJSONTypeOfDates(DateEncoding dates) noexcept {
    return dates == DateEncoding::iso8601 ? jsonStringBit : jsonNumberBit;
}

unsigned getJSONTypes(Class cls, DateEncoding dates, int depth = 0) {
    if (!cls)
        return allJSONTypeBits;
    const ValueForm& form = MappingPlan::of(cls, KeyStyle::asDeclared).form;
    switch (form.category) {
    case ValueCategory::model:
    case ValueCategory::dictionary: return jsonObjectBit;
    case ValueCategory::anyObject: return allJSONTypeBits;
    case ValueCategory::null: return jsonNullBit;
    case ValueCategory::string:
    case ValueCategory::data: return jsonStringBit;
    case ValueCategory::number: return jsonBooleanBit | jsonNumberBit;
    case ValueCategory::decimal:
    case ValueCategory::numberLiteral: return jsonNumberBit;
    case ValueCategory::date: return getJSONTypeOfDates(dates);
    case ValueCategory::list: return jsonArrayBit;
    default: return getJSONTypes(*form.representation, dates, depth + 1);
    }
}

/// `depth` bounds the recursion through a represented type that contains itself.
unsigned getJSONTypes(const Type& type, DateEncoding dates, int depth) {
    using enum TypeKind;
    if (depth >= 8)
        return allJSONTypeBits;
    switch (type.kind) {
    case boolean: return jsonBooleanBit;
    case string: return jsonStringBit;
    case enumeration: return type.cases.empty() ? jsonNumberBit : jsonStringBit;
    case timePoint: return getJSONTypeOfDates(dates);
    case optional:
    case represented: return getJSONTypes(*type.element, dates, depth + 1);
    case sequence: return type.form == TypeForm::bytes ? jsonStringBit : jsonArrayBit;
    case set: return jsonArrayBit;
    case map: return isWrittenAsText(*type.key) ? jsonObjectBit : jsonArrayBit;
    case object: return getJSONTypes(type.object->declaredClass(), dates, depth);
    case weak: return jsonNullBit;
    case record: break;
    default: return jsonNumberBit;
    }
    if (type.form != TypeForm::variant)
        return type.form == TypeForm::monostate ? jsonNullBit
               : isPositional(type)             ? jsonArrayBit
                                                : jsonObjectBit;
    unsigned allTypes = 0;
    for (const RecordField& field : type.fields) {
        const unsigned types = getJSONTypes(getAlternativeType(field), dates, depth + 1);
        allTypes |= types | ((allTypes & types) != 0 ? unsigned{jsonObjectBit} : 0U);
    }
    return allTypes;
}

unsigned getJSONTypes(const Token& token, DateEncoding dates) {
    switch (token.kind) {
    case TokenKind::null: return jsonNullBit;
    case TokenKind::boolean: return jsonBooleanBit;
    case TokenKind::string:
    case TokenKind::nullString: return jsonStringBit;
    case TokenKind::beginArray: return jsonArrayBit;
    case TokenKind::beginDictionary: return jsonObjectBit;
    case TokenKind::object: return getJSONTypes(originalClassOf(*token.object), dates);
    default: return jsonNumberBit;
    }
}

/// Returns the type inside any optionals and representations.
const Type& getInnermostType(const Type& type) noexcept {
    const Type* inner = &type;
    for (int depth = 0;
         depth < 8 && (inner->kind == TypeKind::optional || inner->kind == TypeKind::represented); ++depth)
        inner = inner->element;
    return *inner;
}

} // namespace

VariantPlan::VariantPlan(const Type& variant, Styles styles) : type_(variant), styles_(styles) {
    for (const RecordField& field : variant.fields) {
        const Type& inner = getInnermostType(getAlternativeType(field));
        const Class cls = inner.kind == TypeKind::object ? inner.object->declaredClass() : Class();
        const MappingPlan* plan = cls ? &MappingPlan::of(cls, styles.keys) : nullptr;
        const bool isModel = plan && plan->form.category == ValueCategory::model;
        const Attribute* value =
            findAttribute(isModel ? cls.attributes() : field.attributes, "discriminatorValue");
        const unsigned types = getJSONTypes(inner, styles.dates);
        alternatives.push_back(
            {.field = &field,
             .name = value ? value->value : field.name,
             .jsonTypes = types,
             .modelClass = isModel ? cls : Class(),
             .isStruct = inner.kind == TypeKind::record && inner.form == TypeForm::standard,
             .mayMapAsText = types == jsonNumberBit && !isScalar(inner)});
    }
    chooseForm();
    for (Alternative& alternative : alternatives) {
        if (form == Form::discriminated && alternative.modelClass)
            alternative.name = MappingPlan::of(alternative.modelClass, styles.keys).discriminatorValue;
        else if (form == Form::discriminated && alternative.isStruct)
            alternative.name = MappingPlan::of(getInnermostType(getAlternativeType(*alternative.field)),
                                               getStyles(alternative))
                                   .discriminatorValue;
    }
    for (const Alternative& alternative : alternatives)
        if (form != Form::bare && std::ranges::count(alternatives, alternative.name, &Alternative::name) > 1)
            throw UnmappableClassError(
                std::format("{} cannot be mapped: two alternatives have the name \"{}\"", variant.name(),
                            alternative.name));
}

std::optional<std::string_view> VariantPlan::findDeclaredDiscriminator(const Alternative& alternative) const {
    if (alternative.modelClass)
        return MappingPlan::of(alternative.modelClass, styles_.keys).discriminator;
    const Type& inner = getInnermostType(getAlternativeType(*alternative.field));
    const Attribute* key = alternative.isStruct ? findAttribute(inner.attributes, "discriminator") : nullptr;
    return key ? std::optional(key->value) : std::nullopt;
}

void VariantPlan::chooseForm() {
    // The key comes from the property, or else from the variant's traits, or else from an alternative.
    std::optional<std::string_view> key;
    if (styles_.discriminatorId != 0)
        key = getDiscriminatorKey(styles_.discriminatorId);
    else if (const Attribute* attribute = findAttribute(type_.attributes, "discriminator"))
        key = attribute->value;
    const bool isRequested = key.has_value();

    unsigned allTypes = 0;
    unsigned sharedTypes = 0;
    for (const Alternative& alternative : alternatives) {
        sharedTypes |= allTypes & alternative.jsonTypes;
        allTypes |= alternative.jsonTypes;
        if (!key)
            key = findDeclaredDiscriminator(alternative);
    }
    form = sharedTypes == 0 ? Form::bare : Form::named;
    if (!key || (form == Form::bare && !isRequested))
        return;

    const bool canDiscriminate = (sharedTypes & ~jsonObjectBit) == 0 &&
                                 std::ranges::all_of(alternatives, [&](const Alternative& each) {
                                     return (each.jsonTypes & jsonObjectBit) == 0 || each.isStruct ||
                                            findDeclaredDiscriminator(each) == key;
                                 });
    if (canDiscriminate) {
        form = Form::discriminated;
        discriminator = *key;
        discriminatorId_ = internDiscriminatorKey(*key);
    } else if (isRequested) {
        throw UnmappableClassError(std::format(
            "{} cannot be mapped with the Discriminator \"{}\": each alternative must be a struct, a "
            "model with that Discriminator, or the only one of its JSON type other than object",
            type_.name(), *key));
    }
}

const VariantPlan& VariantPlan::of(const Type& variant, Styles styles) {
    return getCachedPlan<VariantPlan>(variant, styles);
}

const VariantPlan::Alternative* VariantPlan::findByType(unsigned jsonType) const {
    const Alternative* match = nullptr;
    for (const Alternative& alternative : alternatives)
        if ((alternative.jsonTypes & jsonType) != 0 && std::exchange(match, &alternative))
            return nullptr;
    for (const Alternative& alternative : alternatives)
        if (const Type& type = getAlternativeType(*alternative.field);
            !match && jsonType == jsonNullBit &&
            (type.kind == TypeKind::optional || (type.object && type.object->canBeNil)))
            match = &alternative;
    return match;
}

const VariantPlan::Alternative& VariantPlan::selectByType(const Token& token) const {
    const Alternative* match = findByType(getJSONTypes(token, styles_.dates));
    if (!match && token.kind == TokenKind::nullString)
        match = findByType(jsonNullBit);
    if (!match && token.kind == TokenKind::string && form != Form::named && isJSONNumber(token.text()))
        match = findByType(jsonNumberBit);
    if (!match)
        throwUnexpected(token, (form == Form::named ? "a dictionary with one of the keys " : "one of ") +
                                   listNames(false));
    return *match;
}

const VariantPlan::Alternative& VariantPlan::selectByName(std::string_view name) const {
    for (const Alternative& alternative : alternatives)
        if (alternative.name == name && isSelectedByName(alternative))
            return alternative;
    for (const Alternative& alternative : alternatives) {
        if (form == Form::named) {
            for (const Attribute& attribute : alternative.field->attributes)
                if (attribute.name == "formerName" && attribute.value == name)
                    return alternative;
        } else if (alternative.modelClass &&
                   MappingPlan::of(alternative.modelClass, styles_.keys).findSubclass(name)) {
            return alternative;
        }
    }
    throw Error(ErrorCode::unknownClass,
                std::format("unknown {} {}; expected one of {}",
                            form == Form::named ? "alternative" : "discriminator value", quoteExcerpt(name),
                            listNames(true)));
}

void VariantPlan::checkUnnamedValue(const ActiveAlternative& active, bool isJSON) const {
    const Alternative& alternative = alternatives[active.index];
    unsigned writtenType = 0;
    if (isNilValue(active.type, active.value))
        writtenType = jsonNullBit;
    else if (!isJSON && alternative.mayMapAsText && findByType(jsonStringBit) &&
             mapToObject(active.type, active.value, {styles_.keys, styles_.dates}).is<String>())
        writtenType = jsonStringBit;
    if (writtenType != 0 && findByType(writtenType) != &alternative)
        throw Error(
            ErrorCode::unsupported,
            std::format("the alternative {} maps to {}, which would be read back as another alternative",
                        active.name, writtenType == jsonNullBit ? "null" : "a string"));
}

bool VariantPlan::isSelectedByName(const Alternative& alternative) const noexcept {
    return form == Form::named || (alternative.jsonTypes & jsonObjectBit) != 0;
}

std::string VariantPlan::listNames(bool omitsBareAlternatives) const {
    std::string names;
    for (const Alternative& alternative : alternatives)
        if (!omitsBareAlternatives || isSelectedByName(alternative))
            names.append(names.empty() ? "" : ", ").append(alternative.name);
    return names;
}

bool isWrittenAsNull(const Type& type, const void* value, Styles styles) {
    if (type.form != TypeForm::variant)
        return type.form == TypeForm::monostate || isNilValue(type, value);
    const ActiveAlternative active = getActiveAlternative(type, value);
    return VariantPlan::of(type, styles).form != VariantPlan::Form::named &&
           isWrittenAsNull(active.type, active.value, styles);
}

} // namespace carob::detail
