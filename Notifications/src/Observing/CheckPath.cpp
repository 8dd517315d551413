#include "PathWatcher.h"

#include <carob/Foundation/detail/KeyResolution.h>

#include <algorithm>
#include <format>

namespace carob::detail {
namespace {

/// Whether an instance of `cls` can have a value for `key`.
bool mayHaveKey(Class cls, std::string_view key) {
    const Class base = Class::of<Object>();
    if (cls.member(key) || isValueClass(cls) || !cls.isSubclassOf(base))
        return true;
    for (const char* hook : {"valueForKey:", "valueForUndefinedKey:"})
        if (cls.implementationOf(hook) != base.implementationOf(hook))
            return true;
    const std::string_view capitalized = capitalizeKey(key);
    return std::ranges::any_of(
        std::initializer_list<std::string_view>{"", "get", "is", "_", "_get", "_is", "countOf"},
        [&](std::string_view prefix) {
            const std::string name = std::format("{}{}", prefix, prefix.size() < 2 ? key : capitalized);
            const auto selector = Selector::find(name);
            return cls.member(name) || (selector && cls.instancesRespondTo(*selector));
        });
}

/// Returns the member `key` of `cls`, or null if instances may have the key without declaring it.
/// Errors: undefinedKey.
const Member* findMemberToObserve(Class cls, std::string_view key) {
    if (const Member* member = cls.member(key))
        return member;
    const auto hasKey = [&](Class any) { return any.isSubclassOf(cls) && mayHaveKey(any, key); };
    if (hasKey(cls) || std::ranges::any_of(Class::all(), hasKey))
        return nullptr;
    throw Error(ErrorCode::undefinedKey, std::format("{} has no key '{}' to observe", cls.name(), key));
}

} // namespace

void checkPath(Class root, const PathSteps& steps) {
    DeclaredType declared;
    for (const PathStep& step : steps) {
        const bool isIndex = declared.listDepth > 0 && indexInKey(step.key);
        if (step.isOperator) {
            declared.applyOperator(step.key);
        } else if (isIndex || (declared.type && !declared.type->object)) {
            declared.applyKey(step.key);
        } else {
            const Class cls = declared.type ? declared.type->object->declaredClass() : root;
            const Member* member = cls ? findMemberToObserve(cls, step.key) : nullptr;
            if (!member)
                return;
            declared.enter(*member->type);
        }
        if (!declared.type)
            return;
    }
}

} // namespace carob::detail
