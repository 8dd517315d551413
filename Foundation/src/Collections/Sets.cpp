#include "Storage.h"

#include <carob/Foundation/CountedSet.h>
#include <carob/Foundation/OrderedSet.h>
#include <carob/Runtime/Error.h>

#include <algorithm>
#include <limits>

namespace carob {

using detail::CollectionKind;

namespace detail {

Id UniqueElements::member(const Id& element) const {
    const Location location = locateIn(*this, element);
    return location ? contents().data()[location.position] : Id();
}

bool UniqueElements::isSubsetOf(const UniqueElements& other) const {
    return size() <= other.size() &&
           std::all_of(begin(), end(), [&](const Id& element) { return other.contains(element); });
}

bool UniqueElements::intersects(const UniqueElements& other) const {
    if (size() > other.size())
        return other.intersects(*this);
    return std::any_of(begin(), end(), [&](const Id& element) { return other.contains(element); });
}

Array UniqueElements::toArray() const {
    return Array::fromRange(*this);
}

bool addUnique(MutableState& state, Id element) {
    requireElement(element);
    const Location location = locate(state, element);
    if (!location)
        appendKey(beginChange(state, 1), std::move(element), {}, location.hash);
    return !location;
}

bool removeUnique(MutableState& state, const Id& element) {
    const Location location = locate(state, element);
    return location && !removeKey(state, location.position).isNil();
}

std::size_t removeElementsIf(MutableState& state, ElementTest shouldRemove) {
    return removeWhere(state, [&](const Id* element) { return shouldRemove(*element); });
}

namespace {

/// Returns the storage position of the element at `index` of an ordered set.
std::uint32_t toOrderedSetPosition(const CollectionStorage& contents, std::size_t index) noexcept {
    return contents.used - contents.size + static_cast<std::uint32_t>(index);
}

} // namespace
} // namespace detail

Set AnySet::filtered(ElementTest keep) const {
    return Set::from(detail::filterElements(*this, CollectionKind::set,
                                            [&](const Id* element) { return keep(*element); }));
}

Set AnySet::operator|(const AnySet& other) const {
    const MutableSet both(*this);
    both.unite(other);
    return both;
}

Set AnySet::operator&(const AnySet& other) const {
    return filtered([&](const Id& element) { return other.contains(element); });
}

Set AnySet::operator-(const AnySet& other) const {
    return filtered([&](const Id& element) { return !other.contains(element); });
}

MutableSet Set::mutableCopy() const {
    return MutableSet(detail::Adopt{}, detail::makeMutable(CollectionKind::set, *this));
}

Id AnyOrderedSet::operator[](std::size_t index) const {
    detail::requireRange(index, 1, size());
    return contents().indexedData()[index];
}

std::optional<std::size_t> AnyOrderedSet::indexOf(const Id& element) const {
    const detail::Location location = detail::locateIn(*this, element);
    if (!location)
        return std::nullopt;
    return location.position - detail::toOrderedSetPosition(contents(), 0);
}

OrderedSet AnyOrderedSet::filtered(ElementTest keep) const {
    return OrderedSet::from(detail::filterElements(*this, CollectionKind::orderedSet,
                                                   [&](const Id* element) { return keep(*element); }));
}

MutableOrderedSet OrderedSet::mutableCopy() const {
    return MutableOrderedSet(detail::Adopt{}, detail::makeMutable(CollectionKind::orderedSet, *this));
}

bool MutableOrderedSet::insert(std::size_t index, Id element) const {
    detail::requireRange(index, 0, size());
    if (!add(std::move(element)))
        return false;
    move(size() - 1, index);
    return true;
}

bool MutableOrderedSet::replace(std::size_t index, Id element) const {
    detail::requireRange(index, 1, size());
    detail::requireElement(element);
    const detail::Location location = detail::locate(state(), element);
    const std::uint32_t position = detail::toOrderedSetPosition(contents(), index);
    if (location && location.position != position)
        return false;
    detail::replaceKey(detail::beginChange(state()), position, element, location.hash);
    return true;
}

void MutableOrderedSet::removeAt(std::size_t index) const {
    detail::requireRange(index, 1, size());
    detail::removeKey(state(), detail::toOrderedSetPosition(contents(), index));
}

void MutableOrderedSet::move(std::size_t from, std::size_t to) const {
    detail::requireRange(std::max(from, to), 1, size());
    detail::CollectionStorage& all = detail::beginChange(state());
    detail::moveKey(all, detail::toOrderedSetPosition(all, from), detail::toOrderedSetPosition(all, to));
}

void MutableOrderedSet::sort() const {
    detail::replaceWithResult(state(), [&]() -> Id { return OrderedSet::fromRange(toArray().sorted()); });
}

void MutableOrderedSet::sort(ElementOrder isBefore) const {
    detail::replaceWithResult(state(),
                              [&]() -> Id { return OrderedSet::fromRange(toArray().sorted(isBefore)); });
}

std::size_t CountedSet::countOf(const Id& element) const {
    const detail::Location location = detail::locate(state(), element);
    return location ? detail::elementAt(contents(), location.position)[1].as<std::size_t>() : 0;
}

Set CountedSet::toSet() const {
    detail::CollectionBuilder builder(CollectionKind::set, size());
    for (const CountedElement& counted : *this)
        builder.add(counted.element());
    return builder.finishAs<Set>();
}

std::size_t CountedSet::add(Id element, std::size_t times) const {
    detail::requireElement(element);
    const detail::Location location = detail::locate(state(), element);
    if (!location) {
        if (times != 0)
            detail::appendKey(detail::beginChange(state(), 1), std::move(element), times, location.hash);
        return times;
    }
    Id& cell = detail::elementAt(detail::beginChange(state()), location.position)[1];
    const auto count = cell.as<std::size_t>();
    if (times > std::numeric_limits<std::size_t>::max() - count)
        throw Error(ErrorCode::limitExceeded, "an element's count would overflow");
    cell = count + times;
    return count + times;
}

std::size_t CountedSet::remove(const Id& element, std::size_t times) const {
    const detail::Location location = detail::locate(state(), element);
    if (!location)
        return 0;
    Id& cell = detail::elementAt(detail::beginChange(state()), location.position)[1];
    const auto count = cell.as<std::size_t>();
    if (times >= count) {
        detail::removeKey(state(), location.position);
        return 0;
    }
    cell = count - times;
    return count - times;
}

} // namespace carob
