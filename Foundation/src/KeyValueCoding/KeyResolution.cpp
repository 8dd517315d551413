#include <carob/Foundation/detail/KeyResolution.h>

#include "KeyPlan.h"
#include "VariantBoxing.h"

#include <carob/Runtime/Error.h>

#include <algorithm>
#include <format>

namespace carob::detail {

void DeclaredType::enter(const Type& declared) noexcept {
    using enum TypeKind;
    for (type = &declared;
         type->kind == optional || type->kind == represented || type->kind == sequence || type->kind == set;
         type = type->element) {
        listDepth += type->kind == sequence || type->kind == set ? 1 : 0;
        hasSet = hasSet || type->kind == set;
    }
}

void DeclaredType::enterElement() noexcept {
    if (listDepth > 0)
        --listDepth;
    else if (type && type->kind == TypeKind::map)
        enter(*type->element);
    else
        type = nullptr;
}

void DeclaredType::applyKey(std::string_view key) {
    const Type* container = std::exchange(type, nullptr);
    if (!container)
        return;
    if (listDepth > 0 && indexInKey(key)) {
        --listDepth;
        type = hasSet ? nullptr : container;
    } else if (container->kind == TypeKind::map) {
        enter(*container->element);
    } else if (isBareVariant(*container)) {
        // Any other alternative may be an object, whose keys are not declared here.
    } else if (container->kind == TypeKind::record) {
        const auto field = std::ranges::find(container->fields, key, &RecordField::name);
        if (field != container->fields.end())
            enter(*field->type);
        else if (key != "self")
            throw Error(ErrorCode::undefinedKey, std::format("{} has no key '{}'", container->name(), key));
    }
}

void DeclaredType::applyOperator(std::string_view name) noexcept {
    enterElement();
    if (name == "@allValues")
        ++listDepth;
    else if (name == "@count" || name == "@allKeys")
        type = nullptr;
}

void DeclaredType::applyRemainingKeys(KeyPathReader reader, std::size_t errorOffset) {
    bool hasOperator = false;
    while (type && !reader.atEnd()) {
        const std::string_view key = reader.next();
        if (reader.isOperator()) {
            hasOperator = hasOperator || (key != "@firstObject" && key != "@lastObject");
            applyOperator(key);
            continue;
        }
        try {
            applyKey(key);
        } catch (Error& error) {
            error.prependKey(reader.consumed().substr(errorOffset));
            throw;
        }
    }
    if (hasOperator) // The type reached is that of the operands, not that of the result.
        type = nullptr;
}

bool DeclaredType::canReachStruct() const noexcept {
    const Type* leaf = type;
    while (leaf && leaf->element)
        leaf = leaf->element;
    return leaf && leaf->kind == TypeKind::record;
}

const Member* findIvarReadForKey(Class cls, std::string_view key) {
    if (!classTraits[cls].hasIvars)
        return nullptr;
    const KeyPlan& plan = getKeyPlan(cls, key);
    return plan.interceptsGet ? nullptr : plan.readIvar;
}

bool acceptsDottedKeys(Class cls) {
    const ClassTraits& traits = classTraits[cls];
    if (!traits.isObject || traits.collection != CollectionKind::none ||
        !intercepts(cls, site<"valueForKey:", Id, std::string>))
        return false;
    static const Selector selector("acceptsDottedKeys");
    const Class original(cls.head()->original);
    return original.metaclass().instancesRespondTo(selector) && send<bool>(original, selector);
}

} // namespace carob::detail
