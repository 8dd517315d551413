#include "AtomicUpdate.h"

#include "KeyPlan.h"
#include "Keys.h"

#include <carob/Runtime/Observation.h>
#include <carob/Runtime/detail/Assert.h>
#include <carob/Runtime/detail/IvarAccess.h>
#include <carob/Runtime/detail/TypeTraversal.h>

#include <algorithm>
#include <format>

namespace carob::detail {
namespace {

/// Compares objects by identity where it can, because `isEqual:` must not run under the property's lock.
bool areIdenticalValues(const Type& type, const void* a, const void* b) {
    const StructDepthGuard guard(type);
    switch (type.kind) {
    case TypeKind::object: return getValueAt<const Handle>(a).word() == getValueAt<const Handle>(b).word();
    case TypeKind::record:
        return std::ranges::all_of(type.fields, [&](const RecordField& field) {
            return areIdenticalValues(*field.type, field.address(a), field.address(b));
        });
    case TypeKind::optional:
    case TypeKind::sequence:
    case TypeKind::set:
    case TypeKind::map: break;
    default: return areEqualValues(type, a, b);
    }
    const std::size_t size = type.container->size(a);
    bool isIdentical = size == type.container->size(b);
    if (type.kind == TypeKind::set || type.kind == TypeKind::map) {
        type.container->forEach(a, [&](const void* key, const void* value) {
            const void* other = isIdentical ? type.container->find(b, key) : nullptr;
            isIdentical = other && areIdenticalValues(*type.element, value, other);
        });
        return isIdentical;
    }
    ElementCursor elementsOfA(type, a);
    ElementCursor elementsOfB(type, b);
    for (std::size_t index = 0; isIdentical && index < size; ++index)
        isIdentical = areIdenticalValues(*type.element, elementsOfA[index], elementsOfB[index]);
    return isIdentical;
}

/// Moves `desired` into the ivar at `address` if the ivar is identical to `expected`.
bool compareAndStoreIvar(const Type& type, void* address, const void* expected, void* desired) {
    AnyValue previous; // Destroyed after the lock is released.
    const SpinGuard guard(getAtomicPropertyLock(address));
    if (!areIdenticalValues(type, address, expected))
        return false;
    previous.emplace(type, [&](void* storage) { type.move(storage, address); });
    type.moveAssign(address, desired);
    return true;
}

} // namespace

bool isWritableAtomicKey(Receiver object, std::string_view key) {
    const Member* ivar = findIvarReadForKey(object, key);
    return ivar && ivar->isAtomic && !ivar->isReadOnly;
}

void updateAtomicKey(Instance& object, std::string_view key, FunctionRef<void(void* value)> edit) {
    const KeyPlan& plan = getKeyPlan(classOf(object), key);
    CAROB_ASSERT(plan.readIvar && plan.readIvar->isAtomic);
    if (!plan.setterOnlyStores)
        throw Error(
            ErrorCode::unsupported,
            std::format(
                "cannot edit part of an Atomic property of {} that has a custom setter; set the whole value",
                classNameOf(object)),
            {.keyPath = escapeKey(key)});
    const Member& ivar = *plan.readIvar;
    editIvar(object, ivar.offset, {}, [&] {
        while (true) {
            const IvarReader expected(object, ivar);
            const AnyValue desired(*ivar.type, expected.get());
            edit(desired.get());
            if (compareAndStoreIvar(*ivar.type, addressOf(object, ivar.offset), expected.get(),
                                    desired.get()))
                return;
        }
    });
}

void updateBoxedAtomicKey(Instance& object, std::string_view key,
                          FunctionRef<void(const MutableDictionary& holder)> edit) {
    const Type& type = *findIvarReadForKey(object, key)->type;
    updateAtomicKey(object, key, [&](void* value) {
        const MutableDictionary holder;
        if (const Id boxed = box(type, value); !boxed.isNil())
            holder.set(key, boxed);
        edit(holder);
        withKeyPathPrefix(escapeKey(key), [&] { unbox(holder[key], type, value); });
    });
}

} // namespace carob::detail
