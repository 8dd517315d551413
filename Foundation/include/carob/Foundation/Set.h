#pragma once

/// \file
/// Distinct objects: Set and MutableSet.

#include <carob/Foundation/Array.h>

namespace carob {

class MutableSet;
class Set;

namespace detail {

/// The read-only interface that sets and ordered sets share.
class CAROB_EXPORT UniqueElements : public CollectionOf<Id> {
public:
    /// Returns the stored element that equals `element`, or nil.
    [[nodiscard]] Id member(const Id& element) const;
    [[nodiscard]] bool contains(const Id& element) const { return !member(element).isNil(); }

    [[nodiscard]] bool isSubsetOf(const UniqueElements& other) const;
    [[nodiscard]] bool intersects(const UniqueElements& other) const;

    [[nodiscard]] Array toArray() const;

protected:
    using CollectionOf::CollectionOf;
};

CAROB_EXPORT bool addUnique(MutableState& state, Id element);
CAROB_EXPORT bool removeUnique(MutableState& state, const Id& element);
CAROB_EXPORT std::size_t removeElementsIf(MutableState& state, ElementTest shouldRemove);

/// The mutating functions that sets and ordered sets share.
template <class Self, class Interface, CollectionKind Kind>
class MutableUniqueElements : public MutableCollection<Self, Interface, Kind> {
public:
    using MutableCollection<Self, Interface, Kind>::MutableCollection;

    /// Appends `element`. Returns false, and changes nothing, if the set contains an equal element.
    bool add(Id element) const { return addUnique(this->state(), std::move(element)); }

    /// Removes `element`. Returns false if the set does not contain it.
    bool remove(const Id& element) const { return removeUnique(this->state(), element); }

    /// Removes every element that `shouldRemove` accepts, and returns the number removed.
    std::size_t removeIf(ElementTest shouldRemove) const {
        return removeElementsIf(this->state(), shouldRemove);
    }

    /// Union, intersection and difference, in place. If `hash` or `isEqual` throws, the elements that were
    /// already processed may remain added or removed.
    void unite(const UniqueElements& other) const {
        for (const Id& element : other)
            add(element);
    }
    void intersect(const UniqueElements& other) const {
        removeIf([&](const Id& element) { return !other.contains(element); });
    }
    void subtract(const UniqueElements& other) const {
        if (Kind == CollectionKind::orderedSet || other.size() >= this->size())
            removeIf([&](const Id& element) { return other.contains(element); });
        else
            for (const Id& element : other)
                remove(element);
    }
};

} // namespace detail

/// The read-only interface of Set and MutableSet, and the parameter type that accepts either. Elements are
/// distinct by `isEqual`, and their hashes must stay constant. Iteration is in insertion order, which
/// equality ignores.
///
/// Errors: nilValue for a nil element; invalidState from an iterator whose set has changed.
class CAROB_EXPORT AnySet : public detail::UniqueElements {
public:
    [[nodiscard]] Set filtered(ElementTest keep) const;

    /// Union, intersection and difference.
    [[nodiscard]] Set operator|(const AnySet& other) const;
    [[nodiscard]] Set operator&(const AnySet& other) const;
    [[nodiscard]] Set operator-(const AnySet& other) const;

protected:
    using UniqueElements::UniqueElements;
};

/// An immutable set of objects. It is one word and thread-safe.
class CAROB_EXPORT Set : public detail::ImmutableCollection<Set, AnySet, detail::CollectionKind::set> {
public:
    using ImmutableCollection::ImmutableCollection;
    Set() = default;
    Set(std::initializer_list<Id> elements) : Set(fromRange(elements)) {}

    /// Creates a set by boxing the elements of `range`.
    template <class R> [[nodiscard]] static Set fromRange(R&& range) {
        return detail::collect<Set>(detail::CollectionKind::set, range);
    }

    [[nodiscard]] MutableSet mutableCopy() const;
};

/// A mutable set with amortized constant-time changes. Copies of the handle refer to the same set.
class CAROB_EXPORT MutableSet
    : public detail::MutableUniqueElements<MutableSet, AnySet, detail::CollectionKind::set> {
public:
    using MutableUniqueElements::MutableUniqueElements;
    MutableSet() = default;
    MutableSet(std::initializer_list<Id> elements) : MutableSet(Set(elements).mutableCopy()) {}
    explicit MutableSet(const Set& elements) : MutableSet(elements.mutableCopy()) {}
};

} // namespace carob
