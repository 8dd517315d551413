#include <carob/Runtime/detail/CollectionEditor.h>

#include <carob/Runtime/detail/TypeTraversal.h>

#include <cstring>

namespace carob::detail {

namespace {

/// Moves `count` elements from `sourceIndex` of `source` to `targetIndex` of `target`. They may overlap.
void moveElements(const Type& type, void* target, std::size_t targetIndex, void* source,
                  std::size_t sourceIndex, std::size_t count) {
    if (count == 0 || (target == source && targetIndex == sourceIndex))
        return;
    const Type& element = *type.element;
    ElementCursor to(type, target);
    ElementCursor from(type, source);
    if (element.isTrivial && type.container->elements)
        return void(std::memmove(to[targetIndex], from[sourceIndex], count * element.size));
    for (std::size_t i = 0; i < count; ++i) {
        const std::size_t offset = targetIndex < sourceIndex ? i : count - 1 - i;
        element.moveAssign(to[targetIndex + offset], from[sourceIndex + offset]);
    }
}

/// Resizes a range of `sequence` from `removedCount` to `addedCount` elements, which `fill` then assigns.
void replaceRange(const Type& type, void* sequence, std::size_t index, std::size_t removedCount,
                  std::size_t addedCount, FunctionRef<void()> fill) {
    const ContainerOperations& operations = *type.container;
    const std::size_t size = operations.size(sequence);

    // The removed elements are destroyed once the sequence is consistent, because their destructors may read
    // it.
    const std::size_t retainedCount = type.element->isTrivial ? 0 : removedCount;
    const AnyValue removed = retainedCount == 0 ? AnyValue() : AnyValue(type);
    for (std::size_t i = 0; i < retainedCount; ++i)
        operations.append(removed.get());
    try {
        for (std::size_t i = removedCount; i < addedCount; ++i)
            operations.append(sequence);
    } catch (...) {
        operations.truncate(sequence, size);
        throw;
    }

    moveElements(type, removed.get(), 0, sequence, index, retainedCount);
    moveElements(type, sequence, index + addedCount, sequence, index + removedCount,
                 size - index - removedCount);
    fill();
    if (removedCount > addedCount)
        operations.truncate(sequence, size - removedCount + addedCount);
}

} // namespace

void spliceVector(const Type& type, void* vector, std::size_t index, std::size_t removedCount, void* added,
                  std::size_t addedCount) {
    replaceRange(type, vector, index, removedCount, addedCount, [&] {
        ElementCursor elements(type, vector);
        for (std::size_t i = 0; i < addedCount; ++i)
            type.element->moveAssign(elements[index + i],
                                     static_cast<std::byte*>(added) + i * type.element->size);
    });
}

void spliceSequence(const Type& type, void* sequence, std::size_t index, std::size_t removedCount,
                    void* added) {
    const std::size_t addedCount = type.container->size(added);
    replaceRange(type, sequence, index, removedCount, addedCount,
                 [&] { moveElements(type, sequence, index, added, 0, addedCount); });
}

} // namespace carob::detail
