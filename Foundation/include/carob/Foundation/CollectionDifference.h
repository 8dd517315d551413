#pragma once

/// \file
/// The removals and insertions that turn one ordered collection into another.

#include <carob/Foundation/Null.h>
#include <carob/Foundation/OrderedSet.h>
#include <carob/Foundation/detail/EditScript.h>
#include <carob/Runtime/Property.h>

namespace carob {

namespace detail {

/// Compares with `==`, or else by the type's descriptor. A value that differs from itself, as NaN does,
/// equals any other such value.
struct DefaultElementEquality {
    template <class T>
        requires std::equality_comparable<T> || PropertyType<T>
    bool operator()(const T& a, const T& b) const {
        if constexpr (!std::equality_comparable<T>)
            return areEqualValues(typeOf<T>(), &a, &b);
        else if constexpr (std::is_base_of_v<Handle, T> || std::is_same_v<T, std::string>)
            return a == b;
        else
            return a == b || (!(a == a) && !(b == b)); // NOLINT(misc-redundant-expression)
    }
};

/// Returns `range` if it has random access, and otherwise a copy that does.
template <class R> decltype(auto) makeIndexable(R& range) {
    if constexpr (std::is_base_of_v<AnyArray, R>)
        return Array(range);
    else if constexpr (std::ranges::random_access_range<R> && std::ranges::sized_range<R>)
        return (range);
    else
        return std::vector<std::ranges::range_value_t<R>>(std::from_range, range);
}

/// Converts a difference's element to the element type `E` of a collection.
template <class E, class T> E convertElement(const T& element) {
    if constexpr (std::is_same_v<T, Id>)
        return element.template as<E>();
    else
        return element;
}

} // namespace detail

/// The removals and insertions that turn one ordered collection into another; see computeDifference(). It
/// holds copies of the changed elements. Threads: like `std::vector`.
///
/// Applying it removes elements first and then inserts. Errors, which change nothing: conflict if the target
/// differs from the old collection in its size or in a removed element, or if an ordered set would hold a
/// duplicate; typeMismatch if an element does not convert to the target's element type.
template <class T> class CollectionDifference {
public:
    /// One removed or inserted element.
    struct Change {
        std::size_t index; ///< In the old collection for a removal, and in the new one for an insertion.
        T element;         ///< A copy of the element.

        /// Compares the indexes and the elements.
        bool operator==(const Change&) const = default;
    };

    /// Creates the difference of two empty collections.
    CollectionDifference() = default;

    /// \cond
    template <class Old, class New, class Equal>
    CollectionDifference(Old& oldRange, New& newRange, const Equal& isEquivalent) {
        auto&& oldElements = detail::makeIndexable(oldRange);
        auto&& newElements = detail::makeIndexable(newRange);
        const auto getOld = makeElementGetter(oldElements);
        const auto getNew = makeElementGetter(newElements);
        const auto countMatches = [&](std::size_t oldIndex, std::size_t newIndex, std::size_t limit) {
            std::size_t count = 0;
            while (count < limit && isEquivalent(getOld(oldIndex + count), getNew(newIndex + count)))
                ++count;
            return count;
        };
        constexpr bool isHashable = std::is_same_v<Equal, detail::DefaultElementEquality> &&
                                    std::is_default_constructible_v<std::hash<T>>;
        const auto hash = [&]([[maybe_unused]] bool isNew,
                              [[maybe_unused]] std::size_t index) -> std::size_t {
            if constexpr (isHashable)
                return isNew ? std::hash<T>()(getNew(index)) : std::hash<T>()(getOld(index));
            else
                return 0;
        };
        const FunctionRef<std::size_t(bool, std::size_t)> hashElement(hash);
        oldSize_ = std::ranges::size(oldElements);
        const detail::EditScript script = detail::computeEditScript(
            {oldSize_, std::ranges::size(newElements), countMatches, isHashable ? &hashElement : nullptr});
        removals_.reserve(script.removedIndexes.size());
        for (const std::size_t index : script.removedIndexes)
            removals_.push_back({index, getOld(index)});
        insertions_.reserve(script.insertedIndexes.size());
        for (const std::size_t index : script.insertedIndexes)
            insertions_.push_back({index, getNew(index)});
    }
    /// \endcond

    /// Returns the removals, by ascending index.
    [[nodiscard]] const std::vector<Change>& removals() const noexcept { return removals_; }

    /// Returns the insertions, by ascending index.
    [[nodiscard]] const std::vector<Change>& insertions() const noexcept { return insertions_; }

    /// Returns the indexes of the removals.
    [[nodiscard]] IndexSet removedIndexes() const { return collectIndexes(removals_); }

    /// Returns the indexes of the insertions.
    [[nodiscard]] IndexSet insertedIndexes() const { return collectIndexes(insertions_); }

    /// Returns the number of removals and insertions.
    [[nodiscard]] std::size_t size() const noexcept { return removals_.size() + insertions_.size(); }

    /// Whether the collections are equal.
    [[nodiscard]] bool empty() const noexcept { return size() == 0; }

    /// Returns the difference that turns the new collection into the old one.
    [[nodiscard]] CollectionDifference inverse() const {
        CollectionDifference inverted = *this;
        inverted.removals_.swap(inverted.insertions_);
        inverted.oldSize_ = getNewSize();
        return inverted;
    }

    /// Compares the changes and the sizes of the old collections.
    bool operator==(const CollectionDifference&) const = default;

    /// Returns a changed copy of `base`: an Array for any array, an OrderedSet for any ordered set, and
    /// otherwise the standard sequence of the same type.
    template <class C> [[nodiscard]] auto applied(const C& base) const {
        if constexpr (detail::AnyProperty<C>) {
            return applied(base());
        } else if constexpr (std::is_base_of_v<AnyArray, C>) {
            const Array elements = base;
            std::vector<Id> merged(elements.begin(), elements.end());
            merge(merged, prepareObjects(elements));
            return Array::fromRange(merged);
        } else if constexpr (std::is_base_of_v<AnyOrderedSet, C>) {
            OrderedSet merged = OrderedSet::fromRange(applied(base.toArray()));
            if (merged.size() != getNewSize())
                detail::throwDifferenceDuplicate();
            return merged;
        } else {
            C copy = base;
            applyTo(copy);
            return copy;
        }
    }

    /// Changes a `std::vector`, `std::deque`, `std::list` or `std::string` in linear time.
    template <class C>
        requires(!detail::AnyProperty<C>) && requires(C& sequence) { sequence.pop_back(); }
    void applyTo(C& sequence) const {
        merge(sequence, prepareElements<typename C::value_type>(sequence));
    }

    /// Changes a mutable array in linear time.
    void applyTo(const MutableArray& array) const { array.assign(applied(array)); }

    /// Changes a mutable ordered set in linear time.
    void applyTo(const MutableOrderedSet& set) const { set.assign(applied(set)); }

    /// Changes the collection of a key. Its observers receive at most one removal and one insertion.
    void applyTo(const ArrayProxy& proxy) const {
        const Array elements = proxy.snapshot();
        const Array inserted = Array::fromRange(prepareObjects(elements));
        std::vector<Id> removed;
        for (const Change& removal : removals_)
            removed.push_back(elements[removal.index]);
        detail::applyEditsToProxy(proxy, removedIndexes(), Array::fromRange(removed), insertedIndexes(),
                                  inserted);
    }

    /// Changes a collection property in place, as its remove() and insertAll() do. Its observers receive one
    /// change for each run of consecutive indexes: the removals from last to first, and then the insertions.
    template <class Tag, class C, class... Attributes>
    void applyTo(Property<Tag, C, Attributes...>& property) const {
        const Id owner =
            detail::getMemberOwner<Tag>(&property); // An observer may release the last other reference.
        if constexpr (std::is_base_of_v<AnyOrderedSet, C>) {
            static_cast<void>(applied(property.stored()));
            const std::vector<Id> inserted = prepareObjects(property.stored().toArray());
            const ArrayProxy proxy(owner, property.key());
            proxy.removeAt(removedIndexes());
            for (std::size_t index = 0; index < inserted.size(); ++index)
                proxy.insert(insertions_[index].index, inserted[index]);
        } else if (detail::mayHaveEditObservers(*detail::toInstance(owner.word()))) {
            if constexpr (std::is_base_of_v<AnyArray, C>)
                applyRuns(property, prepareObjects(property.stored()));
            else
                applyRuns(property, prepareElements<typename C::value_type>(property.stored()));
        } else if constexpr (std::is_same_v<C, Array>) {
            property.modify([&](Array& array) { array = applied(array); });
        } else {
            property.modify([&](C& collection) { applyTo(collection); });
        }
    }

private:
    template <class R> static auto makeElementGetter(R& elements) {
        using Reference = std::ranges::range_reference_t<R>;
        using Result = std::conditional_t<std::is_lvalue_reference_v<Reference> &&
                                              std::is_same_v<std::remove_cvref_t<Reference>, T>,
                                          const T&, T>;
        return [first = std::ranges::begin(elements)](std::size_t index) -> Result {
            return first[static_cast<std::ranges::range_difference_t<R>>(index)];
        };
    }

    static IndexSet collectIndexes(const std::vector<Change>& changes) {
        std::vector<std::size_t> indexes;
        indexes.reserve(changes.size());
        for (const Change& change : changes)
            indexes.push_back(change.index);
        return IndexSet::fromIndexes(indexes);
    }

    [[nodiscard]] std::size_t getNewSize() const noexcept {
        return oldSize_ - removals_.size() + insertions_.size();
    }

    /// Checks that the difference applies to `base`, and returns the converted elements to insert.
    template <class E, class C, class Convert>
    std::vector<E> prepare(const C& base, const Convert& convert) const {
        if (base.size() != oldSize_)
            detail::throwDifferenceSizeMismatch(oldSize_, base.size());
        if constexpr (std::is_invocable_v<detail::DefaultElementEquality, const E&, const E&>) {
            auto position = base.begin();
            std::size_t index = 0;
            for (const Change& removal : removals_) {
                std::advance(position, static_cast<std::ptrdiff_t>(removal.index -
                                                                   std::exchange(index, removal.index)));
                if (const E& element = *position;
                    !detail::DefaultElementEquality()(element, convert(removal.element)))
                    detail::throwDifferenceElementMismatch(removal.index);
            }
        }
        std::vector<E> inserted;
        inserted.reserve(insertions_.size());
        for (const Change& insertion : insertions_)
            inserted.push_back(convert(insertion.element));
        return inserted;
    }

    template <class E, class C> std::vector<E> prepareElements(const C& base) const {
        return prepare<E>(base, detail::convertElement<E, T>);
    }

    [[nodiscard]] std::vector<Id> prepareObjects(const Array& base) const {
        return prepare<Id>(base, [](const T& element) {
            const Id object = element;
            return object.isNil() ? Id(Null()) : object;
        });
    }

    /// The removed elements are destroyed last, because their destructors may read `sequence`.
    template <class C, class E> void merge(C& sequence, std::vector<E> inserted) const {
        C merged;
        if constexpr (requires { merged.reserve(0); })
            merged.reserve(getNewSize());
        auto position = sequence.begin();
        auto removal = removals_.begin();
        std::size_t insertedCount = 0;
        for (std::size_t oldIndex = 0, newIndex = 0; newIndex < getNewSize(); ++newIndex) {
            if (insertedCount < inserted.size() && insertions_[insertedCount].index == newIndex) {
                merged.push_back(std::move(inserted[insertedCount++]));
                continue;
            }
            for (; removal != removals_.end() && removal->index == oldIndex; ++removal, ++oldIndex)
                ++position;
            merged.push_back(std::move(*position++));
            ++oldIndex;
        }
        sequence.swap(merged);
    }

    template <class P, class E> void applyRuns(P& property, std::vector<E> inserted) const {
        const IndexSet removed = removedIndexes();
        const IndexSet added = insertedIndexes();
        for (auto run = removed.ranges().rbegin(); run != removed.ranges().rend(); ++run)
            property.remove(run->location, run->length);
        auto next = std::make_move_iterator(inserted.begin());
        for (const Range run : added.ranges()) {
            const auto first = std::exchange(next, next + static_cast<std::ptrdiff_t>(run.length));
            property.insertAll(run.location, std::vector<E>(first, next));
        }
    }

    std::vector<Change> removals_;
    std::vector<Change> insertions_;
    std::size_t oldSize_ = 0;
};

/// Returns the difference that turns `oldElements` into `newElements`, which are any ranges or collection
/// properties. `isEquivalent(oldElement, newElement)` says which elements are unchanged; by default it is
/// `==`.
///
/// The difference is minimal if it has at most 1,024 changes. With the default comparison, it is also minimal
/// if the elements have a `std::hash` and no old element occurs more than 16 times. In other cases it may be
/// longer, so that the time is at most O(n log n).
template <std::ranges::input_range Old, std::ranges::input_range New,
          class Equal = detail::DefaultElementEquality>
[[nodiscard]] auto computeDifference(Old&& oldElements, New&& newElements, const Equal& isEquivalent = {}) {
    using Element = std::common_type_t<std::ranges::range_value_t<Old>, std::ranges::range_value_t<New>>;
    return CollectionDifference<Element>(oldElements, newElements, isEquivalent);
}

} // namespace carob
