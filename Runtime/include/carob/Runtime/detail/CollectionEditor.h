#pragma once

/// \file
/// In-place edits of the collection in a property.

#include <carob/Runtime/Observation.h>
#include <carob/Runtime/Type.h>
#include <carob/Runtime/TypeShapes.h>

#include <iterator>

namespace carob::detail {

/// Wraps an in-place edit of an ivar, and calls `perform` exactly once.
using EditListener = void (*)(Instance& object, const Member& ivar, const Edit& edit,
                              FunctionRef<void()> perform);

/// editIvar() calls this for every object that has a side record. It is null until Archiving decodes unknown
/// fields, which must follow the elements of a collection.
CAROB_EXPORT extern std::atomic<EditListener> editListener;

/// Whether an edit of `object` must go through editIvar().
inline bool mayHaveEditObservers(const Instance& object) noexcept {
    const SideRecord* side = findSideRecord(object);
    return side && (side->observation.load(std::memory_order_acquire) ||
                    editListener.load(std::memory_order_relaxed));
}

CAROB_EXPORT [[noreturn]] void throwBadPropertyIndex(std::string_view property, std::size_t index,
                                                     std::size_t size);

/// Replaces `removedCount` elements at `index` of a `std::vector` with `addedCount` elements moved from
/// `added`. The caller has checked the range.
CAROB_EXPORT void spliceVector(const Type& type, void* vector, std::size_t index, std::size_t removedCount,
                               void* added, std::size_t addedCount);

/// Inserts, removes and replaces elements of the sequence type `T`. The caller has checked the indexes.
template <class T> struct SequenceEditor {};

/// A `std::vector`, a `std::deque` or a `std::list`.
template <class T>
concept StandardSequence = isVector<T> || requires(T& sequence) {
    typename T::allocator_type;
    sequence.pop_front();
    sequence.pop_back();
};

template <StandardSequence Sequence> struct SequenceEditor<Sequence> {
    using Element = typename Sequence::value_type;

    /// Returns the iterator at `index`. A list is traversed from its nearer end.
    static auto getIterator(Sequence& sequence, std::size_t index) {
        const std::size_t remaining = sequence.size() - index;
        return index <= remaining ? std::next(sequence.begin(), static_cast<std::ptrdiff_t>(index))
                                  : std::prev(sequence.end(), static_cast<std::ptrdiff_t>(remaining));
    }

    static void insert(Sequence& sequence, std::size_t index, Element&& element) {
        if (index == sequence.size())
            sequence.push_back(std::move(element));
        else
            sequence.insert(getIterator(sequence, index), std::move(element));
    }
    static void insertAll(Sequence& sequence, std::size_t index, std::vector<Element>&& elements) {
        sequence.insert(getIterator(sequence, index), std::make_move_iterator(elements.begin()),
                        std::make_move_iterator(elements.end()));
    }
    static void remove(Sequence& sequence, std::size_t index, std::size_t count) {
        const auto first = getIterator(sequence, index);
        sequence.erase(first, std::next(first, static_cast<std::ptrdiff_t>(count)));
    }
    static void replace(Sequence& sequence, std::size_t index, Element&& element) {
        *getIterator(sequence, index) = std::move(element);
    }
};

template <class T>
concept EditableSequence = requires { typename SequenceEditor<T>::Element; };

} // namespace carob::detail
