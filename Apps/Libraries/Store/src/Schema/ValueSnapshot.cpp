#include "ValueSnapshot.h"

#include "SQLite/PackedRow.h"

#include <carob/Runtime/detail/Scalar.h>
#include <carob/Runtime/detail/TypeTraversal.h>

namespace carob::detail {
namespace {

/// True for the types whose bytes are their value, without padding.
bool isNumberOrTime(const Type& type) noexcept {
    return isScalar(type) || type.kind == TypeKind::timePoint || type.kind == TypeKind::duration;
}

/// `enclosingStructs` are the structs whose fields are being checked.
bool checkSelfContained(const Type& type, std::vector<const Type*>& enclosingStructs) {
    switch (type.kind) {
    case TypeKind::optional:
    case TypeKind::sequence:
    case TypeKind::set:
    case TypeKind::map:
        return (!type.key || checkSelfContained(*type.key, enclosingStructs)) &&
               checkSelfContained(*type.element, enclosingStructs);
    case TypeKind::record:
        if (std::ranges::contains(enclosingStructs, &type))
            return false;
        enclosingStructs.push_back(&type);
        for (const RecordField& field : type.fields)
            if (!checkSelfContained(*field.type, enclosingStructs))
                return false;
        enclosingStructs.pop_back();
        return true;
    default: return isNumberOrTime(type) || type.kind == TypeKind::string;
    }
}

template <class Output> void appendSnapshot(Output& output, const Type& type, const void* value) {
    if (isNumberOrTime(type)) {
        output.append(static_cast<const char*>(value), type.size);
    } else if (type.kind == TypeKind::string) {
        const auto& text = *static_cast<const std::string*>(value);
        appendRaw(output, text.size());
        output.append(text.data(), text.size());
    } else if (type.kind == TypeKind::record) {
        for (const RecordField& field : type.fields)
            appendSnapshot(output, *field.type, field.address(value));
    } else if (type.kind == TypeKind::set || type.kind == TypeKind::map) {
        appendRaw(output, type.container->size(value));
        type.container->forEach(value, [&](const void* key, const void* element) {
            if (type.key)
                appendSnapshot(output, *type.key, key);
            appendSnapshot(output, *type.element, element);
        });
    } else {
        const std::size_t count = type.container->size(value);
        appendRaw(output, count);
        if (count == 0)
            return;
        ElementCursor elements(type, value);
        if (isNumberOrTime(*type.element) && !type.container->seek)
            output.append(static_cast<const char*>(elements[0]), count * type.element->size);
        else
            for (std::size_t index = 0; index < count; ++index)
                appendSnapshot(output, *type.element, elements[index]);
    }
}

} // namespace

bool isSelfContainedType(const Type& type) {
    std::vector<const Type*> enclosingStructs;
    return checkSelfContained(type, enclosingStructs);
}

std::string takeSnapshot(const Type& type, const void* value) {
    RowBuffer snapshot;
    appendSnapshot(snapshot, type, value);
    return std::string(snapshot.getBytes());
}

bool matchesSnapshot(const Type& type, const void* value, std::string_view snapshot) {
    RowMatcher matcher(snapshot);
    appendSnapshot(matcher, type, value);
    return matcher.isEqual();
}

} // namespace carob::detail
