#include "ProgramOption.h"

#include <carob/Foundation/KeyValueCoding.h>
#include <carob/Foundation/detail/ASCII.h>
#include <carob/Kit/Arguments.h>
#include <carob/Runtime/detail/AnyValue.h>

#include <algorithm>

namespace carob::detail {
namespace {

/// `assignMember` receives a value of `memberType`, after any Converter has decoded it.
ProgramOption createProgramOption(std::string_view memberName, std::span<const Attribute> attributes,
                                  const Type& memberType, const void* memberValue,
                                  std::function<void(void*)> assignMember) {
    std::string name = applyKeyStyle(memberName, KeyStyle::snakeCase);
    std::ranges::replace(name, '_', '-');
    const Attribute* attribute = findAttribute(attributes, "converter");
    if (!attribute)
        return {name, attributes, &memberType, box(memberType, memberValue), std::move(assignMember)};

    const auto& converter = *static_cast<const ValueConverter*>(attribute->details);
    const AnyValue encoded(*converter.representation);
    converter.operations.encode(memberValue, encoded.get());
    return {name, attributes, converter.representation, box(*converter.representation, encoded.get()),
            [&converter, &memberType, assignMember = std::move(assignMember)](void* value) {
                const AnyValue decoded(memberType);
                converter.operations.decode(value, decoded.get());
                assignMember(decoded.get());
            }};
}

} // namespace

std::string ProgramOption::getAttributeText(std::string_view attributeName) const {
    const Attribute* attribute = findAttribute(attributes, attributeName);
    return std::string(attribute ? attribute->value : "");
}

std::string ProgramOption::getDisplayName() const {
    return hasAttribute(Positional::attribute) ? getUppercaseName() : "--" + name;
}

std::string ProgramOption::getUppercaseName() const {
    std::string uppercaseName = name;
    for (char& character : uppercaseName)
        character = character == '-' ? '_' : toUpperASCII(character);
    return uppercaseName;
}

std::vector<ProgramOption> listProgramOptions(const Type& type, void* model) {
    std::vector<ProgramOption> options;
    if (type.kind == TypeKind::record) {
        for (const RecordField& field : type.fields) {
            const auto assignField = [&field, address = field.address(model)](void* value) {
                field.type->moveAssign(address, value);
            };
            if (!field.isTransient)
                options.push_back(createProgramOption(field.name, field.attributes, *field.type,
                                                      field.address(model), assignField));
        }
        return options;
    }
    const Id object = box(type, model);
    for (const Member* property : originalClassOf(object).properties()) {
        if (!property->isStored || property->isReadOnly || property->isTransient)
            continue;
        const AnyValue current(*property->type);
        if (const Id value = valueForKey(object, property->name); !value.isNil())
            unbox(value, *property->type, current.get());
        options.push_back(createProgramOption(
            property->name, property->attributes, *property->type, current.get(),
            [object, property](void* value) {
                setValueForKey(object, property->name,
                               validateValueForKey(object, property->name, box(*property->type, value)));
            }));
    }
    return options;
}

} // namespace carob::detail
