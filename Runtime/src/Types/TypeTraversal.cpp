#include <carob/Runtime/detail/TypeTraversal.h>

#include <carob/Runtime/Error.h>

#include <algorithm>
#include <format>

namespace carob::detail {

namespace {

thread_local std::size_t currentStructDepth = 0;

} // namespace

void* KeyedBuilder::deferInsertion(void* key) {
    const Type& keyType = type_.key ? *type_.key : *type_.element;
    Entry& entry = deferred_.emplace_back();
    entry.key.emplace(keyType, [&](void* storage) { keyType.move(storage, key); });
    if (type_.key)
        entry.value = AnyValue(*type_.element);
    return entry.value.get();
}

void KeyedBuilder::finish() {
    if (deferred_.empty())
        return;
    std::vector<const Entry*> sorted;
    sorted.reserve(deferred_.size());
    for (const Entry& entry : deferred_)
        sorted.push_back(&entry);
    // The sort is stable, so that the last value of a repeated key wins, as in other maps.
    std::ranges::stable_sort(sorted, [&](const Entry* a, const Entry* b) {
        return type_.container->isLess(container_, a->key.get(), b->key.get());
    });
    for (const Entry* entry : sorted) {
        void* value = type_.container->insert(container_, entry->key.get());
        if (type_.key)
            type_.element->moveAssign(value, entry->value.get());
    }
    deferred_.clear();
}

ActiveAlternative getActiveAlternative(const Type& variant, const void* value) {
    for (std::size_t index = 0; index < variant.fields.size(); ++index) {
        const RecordField& field = variant.fields[index];
        if (void* contents = field.type->container->elements(value))
            return {index, field.name, getAlternativeType(field), contents};
    }
    throw Error(ErrorCode::invalidState, std::format("this {} is valueless by exception", variant.name()));
}

std::string listAlternativeNames(const Type& variant) {
    std::string names;
    for (const RecordField& field : variant.fields)
        names.append(names.empty() ? "" : ", ").append(field.name);
    return names;
}

void throwCannotClearAlternative() {
    throw Error(ErrorCode::nilValue,
                "cannot set the active alternative of a variant to nil; set another alternative instead");
}

void throwStructDepthExceeded(std::size_t limit) {
    throw Error(ErrorCode::limitExceeded, std::format("structs nest more than {} deep", limit));
}

void StructDepthGuard::enterStruct() {
    if (currentStructDepth == maxStructDepth)
        throwStructDepthExceeded(maxStructDepth);
    ++currentStructDepth;
}

void StructDepthGuard::leaveStruct() noexcept {
    --currentStructDepth;
}

} // namespace carob::detail
