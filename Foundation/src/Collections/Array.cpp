#include <carob/Foundation/Array.h>

#include "Sorting.h"
#include "Storage.h"

#include <carob/Runtime/Error.h>

#include <algorithm>
#include <memory>

namespace carob {

using detail::CollectionKind;

namespace {

/// Replaces the `count` elements at `index` with elements moved from `added`. The removed elements are
/// released last.
void spliceArray(detail::MutableState& state, std::size_t index, std::size_t count, std::span<Id> added) {
    detail::requireRange(index, count, state.contents->size);
    for (const Id& element : added)
        detail::requireElement(element);
    Id removedOne;
    std::vector<Id> removedMany(count > 1 ? count : 0);
    detail::CollectionStorage& contents =
        detail::beginChange(state, added.size() - std::min(added.size(), count));
    Id* at = contents.data() + index;
    std::ranges::move(at, at + count, count > 1 ? removedMany.data() : &removedOne);
    if (count != added.size())
        std::memmove(static_cast<void*>(at + added.size()), static_cast<void*>(at + count),
                     (contents.size - index - count) * sizeof(Id));
    std::uninitialized_move(added.begin(), added.end(), at);
    contents.used = contents.size = static_cast<std::uint32_t>(contents.size - count + added.size());
}

/// Changes an Array in place if nothing else refers to it.
void spliceImmutable(Array& array, std::size_t index, std::size_t count, std::span<Id> added) {
    struct Lease {
        Array& owner;
        detail::MutableState state;
        ~Lease() { owner = Array(detail::Adopt{}, state.storage.leakWord()); }
    };
    // An element's destructor may read the array, so none runs until `array` is restored.
    const Array removed = array.subarray(index, count);
    auto* contents = const_cast<detail::CollectionStorage*>(&detail::getStorage(array.word()));
    Lease lease{array,
                {.storage = Id(detail::Adopt{}, array.leakWord()),
                 .contents = contents,
                 .kind = CollectionKind::array}};
    spliceArray(lease.state, index, count, added);
}

Array makeSortedArray(const Array& all, ElementOrder isBefore, bool isDefaultOrder) {
    const detail::SortColumn column{{all.begin(), all.size()}, isBefore, isDefaultOrder};
    return detail::applyPermutation(all, detail::computeStableOrder(all.size(), {&column, 1}));
}

} // namespace

std::optional<std::size_t> AnyArray::indexOf(const Id& element, std::size_t start) const {
    const Array all = *this;
    for (std::size_t index = start; index < all.size(); ++index)
        if (isEqual(element, all.begin()[index]))
            return index;
    return std::nullopt;
}

Array AnyArray::subarray(std::size_t index, std::size_t count) const {
    detail::requireRange(index, count, size());
    return Array::fromRange(std::span(contents().data() + index, count));
}

Array AnyArray::reversed() const {
    detail::CollectionBuilder builder(CollectionKind::array, size());
    for (std::size_t index = size(); index-- > 0;)
        builder.add((*this)[index]);
    return builder.finishAs<Array>();
}

Array AnyArray::filtered(ElementTest keep) const {
    return Array::from(detail::filterElements(*this, CollectionKind::array,
                                              [&](const Id* element) { return keep(*element); }));
}

Array AnyArray::mapped(FunctionRef<Id(const Id&)> transform) const {
    detail::CollectionBuilder builder(CollectionKind::array, size());
    for (const Id& element : Array(*this))
        builder.add(transform(element));
    return builder.finishAs<Array>();
}

Array AnyArray::sorted() const {
    return makeSortedArray(*this, [](const Id& a, const Id& b) { return compare(a, b) < 0; }, true);
}

Array AnyArray::sorted(ElementOrder isBefore) const {
    return makeSortedArray(*this, isBefore, false);
}

std::string AnyArray::joined(std::string_view separator) const {
    std::string text;
    bool isFirst = true;
    for (const Id& element : Array(*this)) {
        if (!std::exchange(isFirst, false))
            text += separator;
        detail::appendText(text, describe(element));
    }
    return text;
}

Array AnyArray::operator+(const AnyArray& other) const {
    detail::CollectionBuilder builder(CollectionKind::array, size() + other.size());
    for (const AnyArray* part : {this, &other})
        for (const Id& element : Array(*part))
            builder.add(element);
    return builder.finishAs<Array>();
}

Array::Array(std::initializer_list<Id> elements) : Array(fromRange(elements)) {}

MutableArray Array::mutableCopy() const {
    return MutableArray(detail::Adopt{}, detail::makeMutable(CollectionKind::array, *this));
}

void MutableArray::insert(std::size_t index, Id element) const {
    spliceArray(state(), index, 0, {&element, 1});
}

void MutableArray::replace(std::size_t index, Id element) const {
    spliceArray(state(), index, 1, {&element, 1});
}

void MutableArray::replace(std::size_t index, std::size_t count, const AnyArray& elements) const {
    const Id* first = detail::getStorage(elements.word()).data();
    std::vector<Id> added(first, first + elements.size());
    spliceArray(state(), index, count, added);
}

void MutableArray::exchange(std::size_t first, std::size_t second) const {
    detail::requireRange(std::max(first, second), 1, size());
    Id* all = detail::beginChange(state()).data();
    std::swap(all[first], all[second]);
}

void MutableArray::removeAt(std::size_t index, std::size_t count) const {
    spliceArray(state(), index, count, {});
}

Id MutableArray::removeLast() const {
    if (empty())
        throw Error(ErrorCode::outOfRange, "cannot remove the last element of an empty array");
    Id removed = last();
    removeAt(size() - 1);
    return removed;
}

std::size_t MutableArray::removeEqual(const Id& element) const {
    return removeIf([&](const Id& present) { return isEqual(element, present); });
}

std::size_t MutableArray::removeIf(ElementTest shouldRemove) const {
    return detail::removeWhere(state(), [&](const Id* element) { return shouldRemove(*element); });
}

void MutableArray::sort() const {
    detail::replaceWithResult(state(), [&]() -> Id { return sorted(); });
}

void MutableArray::sort(ElementOrder isBefore) const {
    detail::replaceWithResult(state(), [&]() -> Id { return sorted(isBefore); });
}

void detail::SequenceEditor<Array>::insert(Array& array, std::size_t index, Id&& element) {
    spliceImmutable(array, index, 0, {&element, 1});
}

void detail::SequenceEditor<Array>::insertAll(Array& array, std::size_t index, std::vector<Id>&& elements) {
    spliceImmutable(array, index, 0, elements);
}

void detail::SequenceEditor<Array>::remove(Array& array, std::size_t index, std::size_t count) {
    spliceImmutable(array, index, count, {});
}

void detail::SequenceEditor<Array>::replace(Array& array, std::size_t index, Id&& element) {
    spliceImmutable(array, index, 1, {&element, 1});
}

} // namespace carob
