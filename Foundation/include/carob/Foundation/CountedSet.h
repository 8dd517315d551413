#pragma once

/// \file
/// A set that counts its elements.

#include <carob/Foundation/Set.h>

namespace carob {

/// One distinct element of a CountedSet.
class CountedElement {
public:
    /// Boxes `element`, with a count of 1.
    template <class T>
        requires(!std::is_same_v<T, CountedElement> && std::is_convertible_v<const T&, Id>)
    CountedElement(const T& element) : element_(element), count_(1) {}

    [[nodiscard]] const Id& element() const noexcept { return element_; }
    [[nodiscard]] std::size_t count() const { return count_.as<std::size_t>(); }

private:
    Id element_;
    Id count_;
};

/// A mutable set that counts how often each element was added. Copies of the handle refer to the same set.
/// `size()` and iteration cover the distinct elements, in insertion order. Errors: see AnySet.
class CAROB_EXPORT CountedSet
    : public detail::MutableCollection<CountedSet, detail::CollectionOf<CountedElement>,
                                       detail::CollectionKind::countedSet> {
public:
    using MutableCollection::MutableCollection;
    CountedSet() = default;
    CountedSet(std::initializer_list<Id> elements) : CountedSet(fromRange(elements)) {}

    /// Calls fromRange(). `std::ranges::to` calls this.
    template <class R> CountedSet(std::from_range_t, R&& range) : CountedSet(fromRange(range)) {}

    /// Creates a counted set by boxing the elements of `range`. A CountedElement keeps its count.
    template <class R> [[nodiscard]] static CountedSet fromRange(R&& range) {
        const CountedSet counted;
        for (auto&& element : range) {
            if constexpr (std::is_same_v<std::remove_cvref_t<decltype(element)>, CountedElement>)
                counted.add(element.element(), element.count());
            else
                counted.add(element);
        }
        return counted;
    }

    [[nodiscard]] std::size_t countOf(const Id& element) const;
    [[nodiscard]] bool contains(const Id& element) const { return countOf(element) != 0; }
    [[nodiscard]] Set toSet() const;

    /// Change the count of `element` by `times`, and return the new count. An element whose count reaches
    /// zero is removed. Errors: limitExceeded on overflow.
    std::size_t add(Id element, std::size_t times = 1) const;
    std::size_t remove(const Id& element, std::size_t times = 1) const;
};

} // namespace carob
