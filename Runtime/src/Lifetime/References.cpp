#include <carob/Runtime/detail/References.h>

#include <carob/Runtime/Send.h>
#include <carob/Runtime/detail/IvarAccess.h>
#include <carob/Runtime/detail/TypeTraversal.h>

#include <format>

namespace carob::detail {

namespace {

using PathText = FunctionRef<std::string()>;

bool mayHoldObjects(const Type& type) noexcept {
    if (type.container)
        return mayHoldObjects(*type.element) || (type.key != nullptr && mayHoldObjects(*type.key));
    return !type.isTrivial && (type.kind == TypeKind::object || type.kind == TypeKind::record ||
                               type.kind == TypeKind::represented);
}

void visitValue(const Type& type, const void* value, PathText path, ReferenceVisitor visit);

void visitContainer(const Type& type, const void* value, PathText path, ReferenceVisitor visit) {
    std::size_t index = 0;
    const auto indexed = [&] {
        return type.kind == TypeKind::optional ? path() : std::format("{}[{}]", path(), index);
    };
    if (!type.container->forEach) {
        ElementCursor elements(type, value);
        for (const std::size_t size = type.container->size(value); index < size; ++index)
            visitValue(*type.element, elements[index], indexed, visit);
        return;
    }
    type.container->forEach(value, [&](const void* key, const void* element) {
        if (type.key)
            visitValue(*type.key, key, indexed, visit);
        const bool isNamed = type.key != nullptr && type.key->kind == TypeKind::string;
        visitValue(
            *type.element, element,
            [&] { return isNamed ? path() + "." + getValueAt<const std::string>(key) : indexed(); }, visit);
        ++index;
    });
}

void visitValue(const Type& type, const void* value, PathText path, ReferenceVisitor visit) {
    if (!mayHoldObjects(type))
        return;
    const StructDepthGuard guard(type);
    if (type.container) {
        visitContainer(type, value, path, visit);
    } else if (type.kind == TypeKind::record) {
        for (const RecordField& field : type.fields)
            visitValue(
                *field.type, field.address(value), [&] { return std::format("{}.{}", path(), field.name); },
                visit);
    } else if (type.kind == TypeKind::represented) {
        const AnyValue encoded(*type.element);
        type.representation->encode(value, encoded.get());
        visitValue(*type.element, encoded.get(), path, visit);
    } else if (Instance* object = Receiver(getValueAt<const Handle>(value)).instance()) {
        visit(*object, path);
    }
}

} // namespace

void forEachReference(const Type& type, const void* value, ReferenceVisitor visit) {
    visitValue(type, value, [] { return std::string(); }, visit);
}

void forEachReference(Instance& object, ReferenceVisitor visit) {
    const Class cls = originalClassOf(object);
    for (const Member& ivar : cls.ivars())
        if (mayHoldObjects(*ivar.type))
            visitValue(
                *ivar.type, IvarReader(object, ivar).get(), [&] { return std::string(ivar.name); }, visit);
    static const Selector visitReferences("visitReferences:");
    if (cls.instancesRespondTo(visitReferences))
        send<"visitReferences:">(object, visit);
}

} // namespace carob::detail
