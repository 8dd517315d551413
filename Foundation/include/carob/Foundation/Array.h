#pragma once

/// \file
/// Lists of objects: Array and MutableArray.

#include <carob/Foundation/detail/Collection.h>
#include <carob/Runtime/detail/CollectionEditor.h>

namespace carob {

class Array;
class MutableArray;

/// A predicate on elements.
using ElementTest = FunctionRef<bool(const Id& element)>;

/// Whether `a` belongs before `b`.
using ElementOrder = FunctionRef<bool(const Id& a, const Id& b)>;

/// The read-only interface of Array and MutableArray, and the parameter type that accepts either. Elements
/// are never nil; store Null instead.
///
/// Errors: outOfRange for a bad index; nilValue for a nil element; invalidState from an iterator whose array
/// has changed. A callback sees the array as it was when the call began.
class CAROB_EXPORT AnyArray : public detail::CollectionOf<Id, true> {
public:
    [[nodiscard]] Id operator[](std::size_t index) const {
        const detail::CollectionStorage& all = contents();
        if (index >= all.size) [[unlikely]]
            detail::throwBadIndex(index, all.size);
        return all.data()[index];
    }

    /// Return the first or the last element, or nil if the array is empty.
    [[nodiscard]] Id first() const { return empty() ? Id() : (*this)[0]; }
    [[nodiscard]] Id last() const { return empty() ? Id() : (*this)[size() - 1]; }

    /// Returns the index of the first element that equals `element`, at or after `start`.
    [[nodiscard]] std::optional<std::size_t> indexOf(const Id& element, std::size_t start = 0) const;
    [[nodiscard]] bool contains(const Id& element) const { return indexOf(element).has_value(); }

    [[nodiscard]] Array subarray(std::size_t index, std::size_t count) const;
    [[nodiscard]] Array reversed() const;
    [[nodiscard]] Array filtered(ElementTest keep) const;
    [[nodiscard]] Array mapped(FunctionRef<Id(const Id& element)> transform) const;

    /// Returns a stably sorted copy, ordered by `compare:` or by `isBefore`.
    [[nodiscard]] Array sorted() const;
    [[nodiscard]] Array sorted(ElementOrder isBefore) const;

    /// Returns the descriptions of the elements, joined by `separator`.
    [[nodiscard]] std::string joined(std::string_view separator) const;

    [[nodiscard]] Array operator+(const AnyArray& other) const;

protected:
    using CollectionOf::CollectionOf;
};

/// An immutable list of objects. It is one word and thread-safe. Converting a MutableArray takes a snapshot.
class CAROB_EXPORT Array
    : public detail::ImmutableCollection<Array, AnyArray, detail::CollectionKind::array> {
public:
    using iterator = const Id*;
    using const_iterator = const Id*;

    using ImmutableCollection::ImmutableCollection;
    Array() = default;
    Array(std::initializer_list<Id> elements);

    /// Creates an array by boxing the elements of `range`.
    template <class R> [[nodiscard]] static Array fromRange(R&& range) {
        return detail::collect<Array>(detail::CollectionKind::array, range);
    }

    [[nodiscard]] const Id* begin() const noexcept { return contents().data(); }
    [[nodiscard]] const Id* end() const noexcept { return begin() + size(); }

    [[nodiscard]] MutableArray mutableCopy() const;
};

/// A mutable list. Copies of the handle refer to the same list. Threads: like `std::vector`.
class CAROB_EXPORT MutableArray
    : public detail::MutableCollection<MutableArray, AnyArray, detail::CollectionKind::array> {
public:
    using MutableCollection::MutableCollection;
    MutableArray() = default;
    MutableArray(std::initializer_list<Id> elements) : MutableArray(Array(elements).mutableCopy()) {}
    explicit MutableArray(const Array& elements) : MutableArray(elements.mutableCopy()) {}

    /// Appends `element` in amortized constant time.
    void append(Id element) const {
        detail::MutableState& own = state();
        detail::CollectionStorage& all = *own.contents;
        if (all.size == all.capacity || element.isNil() ||
            !detail::Header::isUnique(*detail::toInstance(own.storage.word()))) [[unlikely]]
            return insert(all.size, std::move(element));
        ::new (all.data() + all.size) Id(detail::Adopt{}, element.leakWord());
        all.used = ++all.size;
        ++own.mutations;
    }

    void appendAll(const AnyArray& elements) const { replace(size(), 0, elements); }
    void insert(std::size_t index, Id element) const;
    void replace(std::size_t index, Id element) const;

    /// Replaces the `count` elements at `index` with `elements`.
    void replace(std::size_t index, std::size_t count, const AnyArray& elements) const;
    void exchange(std::size_t first, std::size_t second) const;

    void removeAt(std::size_t index, std::size_t count = 1) const;
    Id removeLast() const;

    /// Remove every matching element, and return the number removed.
    std::size_t removeEqual(const Id& element) const;
    std::size_t removeIf(ElementTest shouldRemove) const;

    /// Sorts stably, by `compare:` or by `isBefore`. If a comparison throws, the array is unchanged.
    void sort() const;
    void sort(ElementOrder isBefore) const;
};

namespace detail {

/// \cond
template <> struct CAROB_EXPORT SequenceEditor<Array> {
    using Element = Id;
    static void insert(Array& array, std::size_t index, Id&& element);
    static void insertAll(Array& array, std::size_t index, std::vector<Id>&& elements);
    static void remove(Array& array, std::size_t index, std::size_t count);
    static void replace(Array& array, std::size_t index, Id&& element);
};

template <> struct SequenceEditor<MutableArray> {
    using Element = Id;
    static void insert(MutableArray& array, std::size_t index, Id&& element) {
        array.insert(index, std::move(element));
    }
    static void insertAll(MutableArray& array, std::size_t index, std::vector<Id>&& elements) {
        array.replace(index, 0, Array::fromRange(elements));
    }
    static void remove(MutableArray& array, std::size_t index, std::size_t count) {
        array.removeAt(index, count);
    }
    static void replace(MutableArray& array, std::size_t index, Id&& element) {
        array.replace(index, std::move(element));
    }
};
/// \endcond

} // namespace detail
} // namespace carob
