#pragma once

/// \file
/// Distinct elements with indexes: OrderedSet and MutableOrderedSet.

#include <carob/Foundation/Set.h>

namespace carob {

class MutableOrderedSet;
class OrderedSet;

/// The read-only interface of OrderedSet and MutableOrderedSet, and the parameter type that accepts either.
/// Finding an element or its index takes constant time. Errors: see AnyArray.
class CAROB_EXPORT AnyOrderedSet : public detail::UniqueElements {
public:
    using iterator = detail::CollectionIterator<Id, true>; ///< A random-access iterator.
    using const_iterator = iterator;

    [[nodiscard]] iterator begin() const noexcept { return {word(), false}; }
    [[nodiscard]] iterator end() const noexcept { return {word(), true}; }

    [[nodiscard]] Id operator[](std::size_t index) const;

    /// Return the first or the last element, or nil if the set is empty.
    [[nodiscard]] Id first() const { return empty() ? Id() : (*this)[0]; }
    [[nodiscard]] Id last() const { return empty() ? Id() : (*this)[size() - 1]; }

    [[nodiscard]] std::optional<std::size_t> indexOf(const Id& element) const;
    [[nodiscard]] OrderedSet filtered(ElementTest keep) const;

protected:
    using UniqueElements::UniqueElements;
};

/// An immutable ordered set. It is one word and thread-safe.
class CAROB_EXPORT OrderedSet
    : public detail::ImmutableCollection<OrderedSet, AnyOrderedSet, detail::CollectionKind::orderedSet> {
public:
    using ImmutableCollection::ImmutableCollection;
    OrderedSet() = default;
    OrderedSet(std::initializer_list<Id> elements) : OrderedSet(fromRange(elements)) {}

    /// Creates an ordered set by boxing the elements of `range`. Of equal elements, the first is kept.
    template <class R> [[nodiscard]] static OrderedSet fromRange(R&& range) {
        return detail::collect<OrderedSet>(detail::CollectionKind::orderedSet, range);
    }

    [[nodiscard]] MutableOrderedSet mutableCopy() const;
};

/// A mutable ordered set. Copies of the handle refer to the same set. Inserting an element takes time
/// proportional to the number of elements after it, and removing one to its distance from the nearer end.
class CAROB_EXPORT MutableOrderedSet
    : public detail::MutableUniqueElements<MutableOrderedSet, AnyOrderedSet,
                                           detail::CollectionKind::orderedSet> {
public:
    using MutableUniqueElements::MutableUniqueElements;
    MutableOrderedSet() = default;
    MutableOrderedSet(std::initializer_list<Id> elements)
        : MutableOrderedSet(OrderedSet(elements).mutableCopy()) {}
    explicit MutableOrderedSet(const OrderedSet& elements) : MutableOrderedSet(elements.mutableCopy()) {}

    /// Insert or replace at `index`. They return false, and change nothing, if an equal element is elsewhere
    /// in the set.
    bool insert(std::size_t index, Id element) const;
    bool replace(std::size_t index, Id element) const;

    void removeAt(std::size_t index) const;

    /// Moves an element so that its index becomes `to`.
    void move(std::size_t from, std::size_t to) const;

    /// Sorts stably, by `compare:` or by `isBefore`. If a comparison throws, the set is unchanged.
    void sort() const;
    void sort(ElementOrder isBefore) const;
};

} // namespace carob
