// Writes one value according to its Type or its class.

#include "ModelWriter.h"

#include "PathText.h"
#include "Support/HiddenState.h"
#include "VariantPlan.h"

#include <carob/Archiving/NumberLiteral.h>
#include <carob/Foundation/Data.h>
#include <carob/Foundation/String.h>
#include <carob/Foundation/detail/StoredValues.h>

namespace carob::detail {

namespace {

bool isNullString(const Type& type, const void* value) {
    if (type.form == TypeForm::path) {
        std::string bytes;
        type.representation->encode(value, &bytes);
        return bytes == propertyListNullString;
    }
    if (type.kind == TypeKind::string)
        return getValueAt<const std::string>(value) == propertyListNullString;
    return type.kind == TypeKind::object && isString(getValueAt<const Handle>(value).word()) &&
           stringBytes(getValueAt<const Handle>(value)) == propertyListNullString;
}

} // namespace

void ModelWriter::write(const Type& type, const void* value, Styles styles, NullPolicy nullPolicy) {
    // The most common kinds avoid the indirect jump of the switch.
    if (type.kind == TypeKind::record && type.form == TypeForm::standard) {
        stack_.checkStructDepth();
        return beginFields(MappingPlan::of(type, styles), value, styles.dates, 0);
    }
    if (type.kind <= TypeKind::string)
        return type.kind == TypeKind::string
                   ? out_.writeStoredString(getValueAt<const std::string>(value))
                   : out_.writeScalar(loadScalar(type, value), type.size == sizeof(float));
    if (type.kind == TypeKind::object)
        return writeObject(static_cast<const Id&>(getValueAt<const Handle>(value)), type, styles, nullPolicy);
    switch (type.kind) {
    case TypeKind::sequence:
        if (type.form == TypeForm::bytes)
            return out_.writeData(viewBytes(value));
        return type.container->elements ? beginSequence(type, value, styles)
                                        : beginItems(type, value, styles);
    case TypeKind::set:
    case TypeKind::map: return beginItems(type, value, styles);
    case TypeKind::optional: return writeOptional(type, value, styles);
    case TypeKind::record: return writeStandardRecord(type, value, styles);
    case TypeKind::represented:
        return writeConverted(type, *type.element, *type.representation, value, styles, nullPolicy);
    case TypeKind::weak: return out_.writeNull();
    case TypeKind::timePoint:
    case TypeKind::duration: return out_.writeTime(encodeChrono(type, value, styles.dates, !out_.isJSON()));
    default:
        if (const auto name = findCaseName(type, value))
            return out_.writeStoredString(*name);
        return out_.writeScalar(loadScalar(type, value), false);
    }
}

void ModelWriter::writeOptional(const Type& type, const void* value, Styles styles) {
    const void* contents = type.container->elements(value);
    if (!contents)
        return out_.writeNull();
    if (type.element->kind == TypeKind::optional && isNilValue(*type.element, contents))
        throw Error(ErrorCode::unsupported,
                    "an optional that contains an empty optional would be read back as empty");
    if (type.element->kind == TypeKind::record && type.element->form != TypeForm::standard &&
        isWrittenAsNull(*type.element, contents, styles))
        throw Error(ErrorCode::unsupported,
                    "an optional whose value is written as null would be read back as empty");
    if (!out_.isJSON() && isNullString(*type.element, contents))
        throw Error(ErrorCode::unsupported,
                    "an optional that contains \"$null\" would be read back from a dictionary as empty");
    write(*type.element, contents, styles, NullPolicy::nil);
}

void ModelWriter::writeConverted(const Type& type, const Type& representation,
                                 const RepresentationOperations& conversion, const void* value, Styles styles,
                                 NullPolicy nullPolicy) {
    if (isComposedRepresentation(type))
        stack_.checkStructDepth();
    void* converted = stack_.pushTemporary(AnyValue(representation));
    stack_.top().type = &type;
    conversion.encode(value, converted);
    if (type.form == TypeForm::path && &conversion == type.representation)
        escapePathBytes(getValueAt<std::string>(converted));
    write(representation, converted, styles, nullPolicy);
}

void ModelWriter::writeNil(const Type& handle, NullPolicy nullPolicy) {
    if (!acceptsNull(handle, nullPolicy))
        throw Error(ErrorCode::nilValue,
                    nullPolicy == NullPolicy::rejected
                        ? "this property is required, and is nil"
                        : "this " + handle.name() +
                              " is nil, which reading would reject; declare it as an optional");
    out_.writeNull();
}

void ModelWriter::writeObject(const Id& object, const Type& handle, Styles styles, NullPolicy nullPolicy) {
    if (object.isNil())
        return writeNil(handle, nullPolicy);
    if (isString(object.word()))
        return out_.writeString(stringBytes(object));
    const MappingPlan& plan = MappingPlan::of(originalClassOf(object), styles_.keys);
    if (plan.form.category == ValueCategory::null)
        return writeNil(handle, nullPolicy);
    if (plan.form.category > ValueCategory::anyObject)
        return writeFoundationValue(object, plan.form, styles);
    if (plan.fields.empty() && hasUndeclaredState(plan.cls)) [[unlikely]]
        throw Error(ErrorCode::unsupported,
                    "a " + std::string(plan.cls.name()) + " cannot be mapped: it declares no members");
    // A model in an Id is read back without its class, so Limits::maxDepth applies to it.
    if (out_.isJSON() && !stack_.isAtRoot() && !handle.object->declaredClass())
        stack_.limitDepth();
    beginFields(plan, toInstance(object.word()), styles_.dates, object.word());
}

void ModelWriter::writeFoundationValue(const Id& object, const ValueForm& form, Styles styles) {
    switch (form.category) {
    case ValueCategory::number: return out_.writeNumber(Number::from(object));
    case ValueCategory::decimal:
        if (Decimal::from(object).isNaN())
            return out_.writeNumber(std::numeric_limits<double>::quiet_NaN());
        return out_.writeExactNumber(Decimal::from(object).description());
    case ValueCategory::numberLiteral: return out_.writeNumberLiteral(object.as<NumberLiteral>()->text());
    case ValueCategory::date: return out_.writeTime(encodeDate(Date::from(object), styles.dates));
    case ValueCategory::data: return out_.writeData(Data::from(object).view());
    case ValueCategory::list: return beginCollection(object, ContainerKind::array, styles);
    case ValueCategory::dictionary: return beginCollection(object, ContainerKind::dictionary, styles);
    default: {
        void* representation = stack_.pushTemporary(AnyValue(*form.representation));
        form.encode(object, representation);
        stack_.top().object = object.word();
        stack_.checkForCycle();
        return write(*form.representation, representation, styles, NullPolicy::nil);
    }
    }
}

} // namespace carob::detail
