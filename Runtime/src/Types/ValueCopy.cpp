// Copies values whose C++ types have no copy constructor, because they contain a `std::unique_ptr`.

#include <carob/Runtime/Error.h>
#include <carob/Runtime/detail/TypeTraversal.h>

#include <format>

namespace carob::detail {

namespace {

void assignCopy(const Type& type, void* target, const void* source);

// These are not inlined, so that their temporaries do not enlarge each frame of the recursion.

[[gnu::noinline]] void assignByCopyConstructor(const Type& type, void* target, const void* source) {
    type.moveAssign(target, AnyValue(type, source).get());
}

[[gnu::noinline]] void assignByRepresentation(const Type& type, void* target, const void* source) {
    const AnyValue representation(*type.element);
    type.representation->encode(source, representation.get());
    type.representation->decode(representation.get(), target);
}

[[gnu::noinline]] void assignEntries(const Type& type, void* target, const void* source) {
    type.container->clear(target);
    KeyedBuilder builder(type, target);
    type.container->forEach(source, [&](const void* key, const void* value) {
        void* slot = builder.insert(AnyValue(type.key ? *type.key : *type.element, key).get());
        if (type.key)
            assignCopy(*type.element, slot, value);
    });
    builder.finish();
}

void assignElements(const Type& type, void* target, const void* source) {
    const ContainerOperations& container = *type.container;
    if (container.clear)
        container.clear(target);
    ElementCursor elements(type, source);
    for (std::size_t index = 0, count = container.size(source); index < count; ++index)
        assignCopy(*type.element,
                   container.append ? container.append(target) : getElementAddress(type, target, index),
                   elements[index]);
}

void assignCopy(const Type& type, void* target, const void* source) {
    if (type.copy)
        return assignByCopyConstructor(type, target, source);
    const StructDepthGuard guard(type);
    if (type.form == TypeForm::variant) {
        const ActiveAlternative active = getActiveAlternative(type, source);
        assignCopy(active.type, emplaceAlternative(type.fields[active.index], target), active.value);
    } else if (type.kind == TypeKind::record) {
        for (const RecordField& field : type.fields)
            assignCopy(*field.type, field.address(target), field.address(source));
    } else if (type.kind == TypeKind::represented) {
        assignByRepresentation(type, target, source);
    } else if (type.container->forEach) {
        assignEntries(type, target, source);
    } else {
        assignElements(type, target, source);
    }
}

} // namespace

void constructCopySlowPath(const Type& type, void* storage, const void* source) {
    if (!type.container && type.kind != TypeKind::record && type.kind != TypeKind::represented)
        throw Error(ErrorCode::unsupported, std::format("{} cannot be copied", type.name()));
    type.construct(storage);
    try {
        assignCopy(type, storage, source);
    } catch (...) {
        type.destroy(storage);
        throw;
    }
}

} // namespace carob::detail
