#include "ModelReader.h"
#include "ValueEquivalence.h"

#include <carob/Foundation/Boxing.h>
#include <carob/Runtime/MethodSignature.h>
#include <carob/Runtime/detail/IvarAccess.h>

namespace carob::detail {

namespace {

AnyValue copyCurrentValue(const PendingChange& change) {
    return {*change.field->type, IvarReader(*toInstance(change.object.word()), *change.field->member).get()};
}

/// Sets the property through its setter, if it has one. May move from `value`.
void setMember(const PendingChange& change, const AnyValue& value) {
    const Member& member = *change.field->member;
    Instance& object = *toInstance(change.object.word());
    if (!member.setter)
        return storeIvar(object, member, value.get());
    const MethodSignature setter = originalClassOf(change.object).signatureOf(*member.setter);
    if (setter && setter.resultType().kind == TypeKind::none && *setter.argumentTypes()[0] == *member.type) {
        Argument argument{value.get(), Passing::expiring};
        return dispatchPacked(siteFor(*member.setter, setter.data()), object, &argument, nullptr);
    }
    const Id boxed = box(*member.type, value.get());
    sendBoxed(change.object, *member.setter, {&boxed, 1});
}

} // namespace

void applyChanges(std::vector<PendingChange> changes) {
    for (const PendingChange& change : changes)
        if (change.field->member->isReadOnly &&
            !isEquivalentValue(*change.field->type, copyCurrentValue(change).get(), change.value.get()))
            throw Error(ErrorCode::readOnly, "the property is read-only", {.keyPath = change.keyPath});

    std::vector<std::pair<const PendingChange*, AnyValue>> rollbackLog;
    rollbackLog.reserve(changes.size());
    try {
        for (const PendingChange& change : changes) {
            AnyValue oldValue = copyCurrentValue(change);
            if (isEquivalentValue(*change.field->type, oldValue.get(), change.value.get()))
                continue;
            rollbackLog.emplace_back(&change, std::move(oldValue));
            setMember(change, change.value);
        }
    } catch (...) {
        for (; !rollbackLog.empty(); rollbackLog.pop_back()) {
            const auto& [change, oldValue] = rollbackLog.back();
            if (isEquivalentValue(*oldValue.type(), copyCurrentValue(*change).get(), oldValue.get()))
                continue;
            try {
                setMember(*change, AnyValue(oldValue));
            } catch (...) { // The setter also rejects the old value, or an observer throws again.
                storeIvar(*toInstance(change->object.word()), *change->field->member, oldValue.get());
            }
        }
        throw;
    }
}

} // namespace carob::detail
