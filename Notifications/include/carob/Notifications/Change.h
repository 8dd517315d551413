#pragma once

/// \file
/// The descriptions of a change that observers receive.

#include <carob/Foundation/IndexSet.h>
#include <carob/Foundation/Object.h>

namespace carob {

namespace detail {

struct ObservedKey;

/// An edit of a collection, with the affected elements.
struct ElementEdit : Edit {
    IndexSet scattered = {}; ///< The indexes, if they are not adjacent.
    Id removed = {};
    Id inserted = {};
    Id exact = {};            ///< See Change::exactValue(). Nil if boxing rounds nothing.
    bool isBoxed = false;     ///< Whether `removed` and `inserted` were computed.
    bool isUnordered = false; ///< It changes a set, and `removed` and `inserted` identify the elements.
};

/// An unboxed change, as it is passed to an Observer. Its pointers are valid only during the call.
struct ChangeEvent {
    const std::string* keyPath = nullptr;
    Instance* object = nullptr;
    const Type* type = nullptr;
    const void* oldValue = nullptr; ///< The whole value. May be null if no observer needs it.
    const void* newValue = nullptr;
    const ElementEdit* edit = nullptr; ///< Null when the whole value was set.
    const ObservedKey* key = nullptr;  ///< May be null, except in the events of an object graph.
    bool isPrior = false;
    bool isInitial = false;
};

/// A string that borrows its text until it is copied. Each copy owns its text.
class BorrowedString {
public:
    BorrowedString() = default;
    explicit BorrowedString(const std::string& text) noexcept : borrowed_(&text) {}
    BorrowedString(const BorrowedString& other) : owned_(other.get()) {}
    BorrowedString& operator=(const BorrowedString& other) {
        owned_ = other.get();
        borrowed_ = nullptr;
        return *this;
    }
    ~BorrowedString() = default;

    // Only a const Change borrows, so a string that is moved from owns its text.
    BorrowedString(BorrowedString&&) noexcept = default;
    BorrowedString& operator=(BorrowedString&&) noexcept = default;

    [[nodiscard]] const std::string& get() const noexcept { return borrowed_ ? *borrowed_ : owned_; }

private:
    const std::string* borrowed_ = nullptr;
    std::string owned_;
};

} // namespace detail

/// The range of elements that changed in a collection. Observing with this type copies and boxes nothing.
///
/// `index` and `count` are 0 for a set, for a map, and for a collection that was assigned. For elements that
/// are not adjacent, the observer is called once for each run, in an order in which the runs can be applied.
struct CollectionChange {
    ChangeKind kind = ChangeKind::setting;
    std::size_t index = 0; ///< The first element that was inserted, removed or replaced.
    std::size_t count = 0;
    bool isPrior = false;

    friend bool operator==(const CollectionChange&, const CollectionChange&) = default;
};

/// A change of one key, with boxed values. It retains the values and the object, so it can be stored. A
/// mutable collection or string is copied, so later edits of the property do not alter the Change.
///
/// For an edit of elements, the old value holds the removed elements and the new value the inserted ones: an
/// Array for a sequence, a Set for a set, and a Dictionary for a map.
class CAROB_EXPORT Change {
public:
    Change() = default;

    /// \cond
    /// The result borrows the key path of `event`, so declare it const and copy it to store it.
    Change(const detail::ChangeEvent& event, bool hasOldValue, bool hasNewValue);
    /// \endcond

    /// The object and the key path that were passed to observe().
    [[nodiscard]] const Id& object() const noexcept { return object_; }
    [[nodiscard]] const std::string& keyPath() const noexcept { return keyPath_.get(); }

    [[nodiscard]] ChangeKind kind() const noexcept { return elements_.kind; }

    /// Nil if the value was nil or was not requested, for an insertion, and for the initial notification.
    [[nodiscard]] const Id& oldValue() const noexcept { return oldValue_; }

    /// Nil if the value is nil or was not requested, for a removal, and for a prior notification.
    [[nodiscard]] const Id& newValue() const noexcept { return newValue_; }

    /// The indexes of the changed elements of a sequence. Empty for any other change.
    [[nodiscard]] IndexSet indexes() const;

    /// The kind, the first index and the number of indexes. The indexes from a to-many accessor may have
    /// gaps.
    [[nodiscard]] const CollectionChange& elements() const noexcept { return elements_; }

    /// Whether this notification precedes the change.
    [[nodiscard]] bool isPrior() const noexcept { return elements_.isPrior; }

    /// Whether this notification reports the value at the time the observer was added, and not a change.
    [[nodiscard]] bool isInitial() const noexcept { return isInitial_; }

    /// The value that is needed to undo the change: the old value, or the new value for an insertion. A value
    /// that contains a `chrono` type is a Value, because a Date or a Number could round it; key-value coding
    /// accepts that Value without loss.
    [[nodiscard]] const Id& exactValue() const noexcept {
        return !exact_.isNil() ? exact_ : kind() == ChangeKind::insertion ? newValue_ : oldValue_;
    }

private:
    Id exact_;
    IndexSet scattered_;
    Id object_;
    detail::BorrowedString keyPath_;
    Id oldValue_;
    Id newValue_;
    CollectionChange elements_;
    bool isInitial_ = false;
};

namespace detail {

/// Whether the indexes of `edit` have gaps.
inline bool isScattered(const ElementEdit& edit) noexcept {
    return isInstance(edit.scattered.word());
}

inline CollectionChange toCollectionChange(const ChangeEvent& event) noexcept {
    const Edit edit = event.edit ? Edit(*event.edit) : Edit();
    return {edit.kind, edit.index, edit.count, event.isPrior};
}

/// Calls `visit` for each run of adjacent elements, or once for a change that has no indexes.
CAROB_EXPORT void forEachRun(const ChangeEvent& event, FunctionRef<void(CollectionChange)> visit);

/// Calls `visit` directly if there is only one run.
template <class F> void forEachRun(const ChangeEvent& event, const F& visit) {
    if (event.edit && isScattered(*event.edit))
        forEachRun(event, FunctionRef<void(CollectionChange)>(visit));
    else
        visit(toCollectionChange(event));
}

} // namespace detail
} // namespace carob
