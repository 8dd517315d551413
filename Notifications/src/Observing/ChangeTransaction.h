#pragma once

#include "NestingLimit.h"
#include "ObjectObservation.h"
#include "Support/MergedCallbacks.h"

#include <carob/Notifications/detail/FirstError.h>
#include <carob/Runtime/detail/Assert.h>

namespace carob::detail {

class DependentKeyReports;
class PathWatcher;
struct Batch;
struct PathCapture;

/// An edit that is reported without a ChangeTransaction. It encloses every other change on its thread.
struct DirectEdit {
    const Instance* object;
    const ObservedKey* key;
};

/// The transactions and the batch that are in progress on one thread.
struct TransactionStack {
    ChangeTransaction* innermost;
    Batch* batch;
    DependentKeyReports* pendingReports; ///< Of a direct write whose callback is running.
    DirectEdit directEdit;               ///< Its `object` is null unless its `perform` is running.
};
extern CAROB_THREAD_LOCAL TransactionStack transactionStack;

/// Runs several steps even if some throw, and stores the first exception.
class FirstStepError : public FirstError {
public:
    template <class F> void attempt(F step) noexcept {
        try {
            step();
        } catch (...) {
            keepUnlessRepeatedCycle();
        }
    }

private:
    /// Once the nesting limit is exceeded, every remaining observer that writes fails with the same error.
    [[gnu::noinline]] void keepUnlessRepeatedCycle() noexcept;

    bool hasFailed_ = false;
};

/// One change of one key, from before the write until all observers are notified. It belongs to one thread.
/// It retains the object, except between a `willChange` and its `didChange`, which may never be called.
class ChangeTransaction {
public:
    /// Calls `perform`, which sets `key`, and notifies any observers before and after it.
    static void performChange(Instance& object, const ObservedKey& key, FunctionRef<void()> perform) {
        runChange(object, key, ObserverLists(object, key), perform, nullptr, false);
    }

    /// Reports `edit` around `perform`, and stores the affected elements in `edit`.
    static void performEdit(Instance& object, const ObservedKey& key, ElementEdit& edit,
                            FunctionRef<void()> perform) {
        runChange(object, key, ObserverLists(object, key), perform, &edit, false);
    }

    /// Reports `edit` around `perform`. The changes of `key` that `perform` makes are part of it.
    static void performBulkChange(Instance& object, const ObservedKey& key, ElementEdit edit,
                                  FunctionRef<void()> perform) {
        runChange(object, key, ObserverLists(object, key), perform, &edit, true);
    }

    /// As performBulkChange(), without a transaction, for a `list` that
    /// ObjectObservation::findDirectEditList() returned. No other change may be in progress on this thread.
    static void performDirectEdit(Instance& object, ObserverList& list, Edit edit,
                                  FunctionRef<void()> perform);

    /// Implements the functions above that use a transaction. `edit` may be null.
    static void runChange(Instance& object, const ObservedKey& key, const ObserverLists& lists,
                          FunctionRef<void()> perform, ElementEdit* edit, bool coversNestedChanges);

    /// Whether the innermost change is a performBulkChange() or a performDirectEdit() of `ivar` that is
    /// running its `perform`.
    static bool isInsideBulkChange(const Instance& object, const Member& ivar) noexcept {
        const ChangeTransaction* innermost = transactionStack.innermost;
        if (const DirectEdit& direct = transactionStack.directEdit; !innermost)
            return direct.object == &object && direct.key->ivarOfName == &ivar;
        return innermost->coversNestedChanges_ && innermost->stage_ == Stage::changing &&
               innermost->event_.object == &object && innermost->key_.ivarOfName == &ivar;
    }

    /// Calls `perform`, an unordered accessor, and reports the difference between the old set and the new
    /// one, because the accessor may ignore or substitute its arguments. For a value that is no set, reports
    /// a setting.
    static void performSetChange(Instance& object, const ObservedKey& key, ChangeKind kind,
                                 FunctionRef<void()> perform);

    static void beginManualChange(Instance& object, const ObservedKey& key, const ElementEdit& edit = {});
    static void endManualChange(Instance& object, std::string_view key);
    static void batch(FunctionRef<void()> changes);

    ChangeTransaction(Instance& object, const ObservedKey& key, const ObserverLists& lists) noexcept
        : object_(object), key_(key), lists_(lists),
          flags_(lists.first->flags() | (lists.second ? lists.second->flags() : 0)),
          event_{.keyPath = &key.keyPath, .object = &object, .type = key.type, .key = &key} {}
    ChangeTransaction(const ChangeTransaction&) = delete;
    ChangeTransaction& operator=(const ChangeTransaction&) = delete;
    [[gnu::always_inline]] ~ChangeTransaction() {
        pop();
        if (firstCapture_)
            destroyCaptures();
    }

    [[nodiscard]] const ObservedKey& key() const noexcept { return key_; }
    [[nodiscard]] bool isOnThisThread() const noexcept { return thread_ == &transactionStack; }

    /// Returns the object, or 0 while this transaction does not retain it.
    [[nodiscard]] Word getRetainedObject() const noexcept { return object_.word(); }

    /// Whether this is a call of a to-many accessor that edited a stored collection, which reported the edit.
    [[nodiscard]] bool isForwarded() const noexcept { return isForwarded_; }

    /// Whether other changes on this thread may have been made and not yet reported.
    [[nodiscard]] bool mayHaveUnreportedChanges() const noexcept {
        return outer_ || transactionStack.batch || transactionStack.directEdit.object;
    }

    /// Ends a transaction whose object was deallocated after its `willChange`.
    void abandon() noexcept;

    /// Stores `capture`, which its watcher reports after the change.
    void addCapture(std::unique_ptr<PathCapture> capture) noexcept;

    /// Makes `watcher` report its capture. Returns false if it has none in this transaction.
    bool reportCapture(const PathWatcher& watcher);

    ChangeTransaction* nextOpen = nullptr; ///< Managed by the object's ObjectObservation.

private:
    enum class Stage : std::uint8_t { willChange, changing, reading, notifying, done };

    /// Whether a transaction in progress, or the batch, will report a change of `key`.
    static bool isCovered(Instance& object, const ObservedKey& key, const ObserverLists& lists);
    static bool isInBatch(Instance& object, const ObservedKey& key);

    /// Implements runChange() for a change that may be part of another.
    [[gnu::noinline]] static void runNestedChange(Instance& object, const ObservedKey& key,
                                                  const ObserverLists& lists, FunctionRef<void()> perform,
                                                  ElementEdit* edit, bool coversNestedChanges);

    /// Implements runChange() for a change that nothing covers.
    static void runTransaction(Instance& object, const ObservedKey& key, const ObserverLists& lists,
                               FunctionRef<void()> perform, ElementEdit* edit, bool coversNestedChanges);

    /// Finishes a performDirectEdit() whose observer cannot be called directly.
    [[gnu::noinline]] static void reportFinishedEdit(Instance& object, const ObservedKey& key,
                                                     ObserverList& list, const Edit& edit);

    void setEdit(ElementEdit& edit);
    [[nodiscard, gnu::noinline]] Id readSet();
    [[gnu::noinline]] void computeSetDifference();
    void push() noexcept {
        CAROB_ASSERT(!isStacked_ && changeNesting.depth > 0);
        outer_ = std::exchange(transactionStack.innermost, this);
        isStacked_ = true;
    }
    void pop() noexcept {
        if (!std::exchange(isStacked_, false))
            return;
        ChangeTransaction** link = &transactionStack.innermost;
        for (; *link != this; link = &(*link)->outer_)
            CAROB_ASSERT(*link != nullptr);
        *link = outer_;
    }
    [[gnu::noinline]] void boxElementsInto(Id& elements, bool isForUndo);
    void boxOldElements();
    void notifyWillChange();
    [[gnu::noinline]] void notifyPriorObservers();
    void notifyObservers();

    /// Reports a change whose `perform` threw, if it may have had an effect.
    [[gnu::noinline]] void notifyAfterFailure();
    void readNewValue();
    [[nodiscard]] MergedCallbacks<Observer> mergeObserverLists(unsigned flags) const;
    [[gnu::noinline]] void notifyMergedPriorObservers(const ChangeEvent& prior);
    [[gnu::noinline]] void notifyMergedLists();
    [[gnu::noinline]] void notifyRemainingObservers();
    void notifyRemainingLists();
    void notifyEach(CallbackWalk& walk);
    void notifyEach(MergedCallbacks<Observer>& merged);
    void notifyObserver(Observer& observer) noexcept;
    [[gnu::noinline]] void reportCaptures() noexcept;
    void reportNextCapture(const ChangeEvent* event) noexcept;
    void destroyCaptures() noexcept;

    Id object_;
    const ObservedKey& key_;
    const ObserverLists lists_;
    const unsigned flags_;
    Stage stage_ = Stage::willChange;
    bool isStacked_ = false;
    bool isForwarded_ = false;
    bool coversNestedChanges_ = false;
    bool onlyIfChanged_ = false;
    std::uint32_t openCount_ = 1;
    const TransactionStack* const thread_ = &transactionStack;
    ChangeTransaction* outer_ = nullptr;

    // While notifying, the remaining observers are those of `merged_`, or else those of `walk_`, which is in
    // `currentList_`, followed by those of `nextList_`.
    MergedCallbacks<Observer>* merged_ = nullptr;
    const CallbackWalk* walk_ = nullptr;
    ObserverList* currentList_ = nullptr;
    ObserverList* nextList_ = nullptr;
    std::uint64_t lastOrder_ = 0; // An observer that is added later is not notified.

    ChangeEvent event_;
    ElementEdit* edit_ = nullptr;
    std::unique_ptr<ElementEdit> ownedEdit_; // For a manual change, which outlives its caller's edit.
    Id oldSet_;                              // For performSetChange(), if an observer needs the elements.
    AnyValue oldValue_;
    AnyValue newValue_;
    PathCapture* firstCapture_ = nullptr; // An owned list, in the order added.
    PathCapture* lastCapture_ = nullptr;
    PathCapture* nextCapture_ = nullptr; // The first that is not reported.
    FirstStepError firstError_;
};

/// Returns the edit of `kind` at `indexes`.
ElementEdit makeIndexedEdit(ChangeKind kind, const IndexSet& indexes);

/// Returns the edit that the observers of `key` receive for `edit`.
ElementEdit toElementEdit(const ObservedKey& key, const BulkEdit& edit);

/// Boxes the elements of `collection` that `edit` affects. With `isExact`, a `chrono` value becomes a Value.
Id boxElements(const Type& type, const void* collection, const ElementEdit& edit, bool isExact = false);

/// Boxes the elements that `edit` affects in a sequence of `size` elements.
Id boxElementsAt(const ElementEdit& edit, std::size_t size, FunctionRef<Id(std::size_t)> elementAt);

/// Whether `event` has both an old and a new value, and they are equal.
bool hasEqualValues(const ChangeEvent& event);

} // namespace carob::detail
