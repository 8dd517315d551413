#pragma once

#include "AggregateCache.h"
#include "ChangeTransaction.h"
#include "LifetimeBinding.h"

#include <carob/Foundation/detail/CachedKeyPath.h>
#include <carob/Runtime/Weak.h>

#include <optional>
#include <unordered_map>

namespace carob::detail {

/// A copy of the value that a PathWatcher observes, in the cheapest member that can hold it.
struct PathValue {
    PathValue() noexcept {
    } // NOLINT(modernize-use-equals-default): value initialization must not zero the buffers.
    PathValue(const PathValue&) = delete;
    PathValue& operator=(const PathValue&) = delete;
    [[gnu::always_inline]] ~PathValue() = default;

    const void* address = nullptr; ///< Of the value, or null until it is read.
    alignas(Word) std::byte trivial[sizeof(Word)];
    Id boxed;
    std::optional<AnyValue> other;
};

/// Observes a key path, or a key that depends on other keys, on behalf of one observer.
///
/// It adds a Link to the observer list of every key on which the value depends. The first link to receive a
/// prior event captures the path's value. The other links ignore events until that capture is reported, so a
/// change is reported once even if it passes through several links.
///
/// When the elements of a collection on the path change, only those elements are linked or unlinked, and the
/// value of an aggregate operator is updated from them. Any other change of a branch relinks the whole path.
///
/// The observer owns its watchers, and each link and each capture retains the observer.
class PathWatcher {
public:
    /// If `key` is not null, the path is that one key, and its values are not boxed.
    PathWatcher(Observer& observer, Instance& root, std::string_view path, PathSteps steps,
                const ObservedKey* key);

    [[nodiscard]] bool isCancelled() const noexcept { return observer_.isCancelled(); }

    /// Attaches the links to the objects that are currently on the path, or removes them if the observer is
    /// cancelled.
    void relink();

    /// Reads the path and throws any resulting error, such as for an unknown operator.
    void checkReadable();

    /// Sends the initial notification.
    void reportInitial();

    /// Reports the change for which `capture` was made. `event` is null if the link did not receive it.
    void report(PathCapture& capture, const ChangeTransaction& transaction, const ChangeEvent* event,
                bool onlyIfChanged);

    /// Calls `store` and reports the change, for a direct write to `object` whose only observer is the link
    /// `observer`. Returns false, without calling `store`, if the change needs a transaction.
    static bool tryWriteThroughLink(Observer& observer, Instance& object, const ObservedKey& key,
                                    FunctionRef<void()> store);

private:
    friend class DependentKeyReports;
    friend struct PathCapture;
    class Link;
    class Linker;
    class RootReference;

    enum class Role : std::uint8_t {
        end,    ///< The path's last key. An edit of its elements is reported as an edit of the path.
        source, ///< The path's value depends on this key, and no other link does.
        branch, ///< The value of this key determines which other keys are linked.
    };

    /// A step of the path, or of a dependency of one of its keys.
    struct Position {
        const PathSteps* steps = nullptr;
        std::size_t index = 0;
        /// The role of the last key of `steps`. It is `end` until a collection is entered.
        Role lastRole = Role::end;

        friend bool operator==(const Position&, const Position&) = default;
    };

    struct Attachment {
        Subscription subscription;
        Link* link = nullptr;
        std::uint64_t round = 0; ///< The latest relink that reached the key.
        Role role = Role::end;
        bool hasOnePosition = true; ///< Every visit was at `position`.
        Position position;
        std::size_t visitCount = 0; ///< The number of routes from the root to the key.
        /// For a branch that is a stored collection, its size when last linked.
        std::size_t elementCount = 0;
    };
    using Attachments =
        std::unordered_map<const ObserverList*, Attachment, std::hash<const ObserverList*>, std::equal_to<>,
                           BlockAllocator<std::pair<const ObserverList* const, Attachment>>>;

    /// Returns the size of `value`, or 0 if it is not a collection.
    static std::size_t countElements(Receiver value);

    void handlePriorEvent(const Link& link, const ChangeEvent& event, ChangeTransaction& transaction);

    /// Handles an event for which this watcher made no capture.
    [[gnu::noinline]] void handleUncapturedEvent(const Link& link, const ChangeEvent& event,
                                                 const ChangeTransaction& transaction);

    /// Whether `event`, from a link with `role`, is passed on as an edit of the path's elements.
    [[nodiscard]] bool passesThrough(Role role, const ChangeEvent& event) const noexcept {
        return role == Role::end && event.edit && !(observer_.flags() & needsNewCollection);
    }

    [[gnu::noinline]] void reportPrior(Instance& root);

    /// Updates the links and the aggregate after the change for which `capture` was made. `event` is null
    /// unless that is the only change.
    [[gnu::noinline]] void applyChange(const PathCapture& capture, const ChangeEvent* event);

    /// Whether a change of the key of `link` needs no capture and changes no link.
    [[nodiscard]] bool allowsDirectWrite(const Link& link) const noexcept;

    /// Implements tryWriteThroughLink() for the ivar in which the path ends, whose values are not boxed.
    [[gnu::noinline]] void writeLastKey(Instance& root, Instance& object, const ObservedKey& key,
                                        FunctionRef<void()> store);

    /// Implements tryWriteThroughLink() for any other key.
    void writeSource(Instance& root, const Link& link, Instance& object, const ObservedKey& key,
                     FunctionRef<void()> store);

    /// Records a change of a key with `role` that cannot be applied incrementally.
    void markStale(Role role) noexcept;
    bool consumeStaleFlag() noexcept { return isStale_.load() && isStale_.exchange(false); }

    void serveRelinkRequests();
    void relinkOnce();
    Attachments::iterator detachLink(Attachments::iterator entry);

    /// Runs `operation` with exclusive access to the links. Returns false if access is not available, or if
    /// `operation` returns false or throws. The caller then takes the full path, which throws any such error.
    bool tryWithExclusiveAccess(FunctionRef<bool()> operation);

    /// Each returns false if the change cannot be applied incrementally.
    bool applyEdit(const ObserverList& list, const ChangeEvent& event);
    bool applyOperandChange(const ObserverList& list, const ChangeEvent& event);

    [[nodiscard]] const Type* getValueType() const noexcept { return key_ ? key_->type : &typeOf<Id>(); }

    /// With `isSnapshot`, a mutable collection or string is copied.
    [[gnu::always_inline]] void read(Instance& root, PathValue& value, bool isSnapshot = false) {
        if (key_ && key_->getterReturnsWord) {
            dispatchPacked(*key_->getter, root, nullptr, value.trivial);
            value.address = value.trivial;
        } else {
            readSlowPath(root, value, isSnapshot);
        }
    }

    [[gnu::noinline]] void readSlowPath(Instance& root, PathValue& value, bool isSnapshot);
    Id readPath(Instance& root);

    [[gnu::always_inline]] void readOldValue(Instance& root, PathValue& value) {
        if (observer_.flags() & needsOldValue)
            read(root, value, true);
    }

    /// Reads `newValue` if the observer needs it, and returns the event for the change from `oldValue`.
    [[gnu::always_inline]] ChangeEvent readChange(Instance& root, const PathValue& oldValue,
                                                  PathValue& newValue) {
        if (observer_.flags() & (needsOldValue | needsNewValue))
            read(root, newValue);
        return {&path_, &root, getValueType(), oldValue.address, newValue.address};
    }

    [[gnu::always_inline]] void deliver(const ChangeEvent& event) {
        if (const CallbackCall call{observer_})
            observer_.route(event, nullptr);
    }

    /// Returns `event` with this watcher's path and `root`.
    [[nodiscard]] ChangeEvent makeEvent(Instance& root, ChangeEvent event) const noexcept {
        event.keyPath = &path_;
        event.key = nullptr;
        event.object = &root;
        return event;
    }

    Observer& observer_;
    const WeakHandle root_;
    const std::string path_;
    const std::optional<CachedKeyPath> cachedPath_; // Unless `key_` is set.
    const PathSteps steps_;
    const ObservedKey* const key_;
    std::atomic<const void*> capturedOn_{nullptr}; // The thread that holds a capture.
    std::atomic<bool> isStale_{false};             // The links must be rebuilt.
    std::atomic<bool> isAggregateStale_{false};

    // The thread that increments this from zero has exclusive access to the members below, and relinks until
    // every request is served.
    std::atomic<std::size_t> relinkRequests_{0};
    std::uint64_t round_ = 0;
    Attachments links_;
    bool isIncremental_ = false; // The visit counts are exact, and every linked key reports its changes.
    // Of the key that `aggregate_` reads, if the path reaches it.
    const ObserverList* aggregatedList_ = nullptr;
    const std::unique_ptr<AggregateCache> aggregate_; // Null unless the path has an aggregate operator.
};

/// Keeps a watcher's root alive, unless it has been deallocated.
class PathWatcher::RootReference {
public:
    /// `retainedObject` is an object that the caller retains, or 0.
    RootReference(const PathWatcher& watcher, Word retainedObject) noexcept
        : reference_(Adopt{}, retainedObject == watcher.root_.word() ? 0 : watcher.root_.retainedWord()),
          root_(toInstance(retainedObject == watcher.root_.word() ? retainedObject : reference_.word())) {}

    explicit operator bool() const noexcept { return root_ != nullptr; }
    Instance& operator*() const noexcept { return *root_; }

private:
    Id reference_;
    Instance* root_;
};

/// The old value of a key path, which a transaction stores until the watcher reports the change.
struct PathCapture : BlockAllocated {
    PathCapture(PathWatcher& pathWatcher, const ObserverList& changedList, bool changesLinks) noexcept
        : observer(&pathWatcher.observer_), watcher(pathWatcher), list(&changedList), isBranch(changesLinks) {
    }
    PathCapture(const PathCapture&) = delete;
    PathCapture& operator=(const PathCapture&) = delete;
    ~PathCapture() { releaseWatcher(); }

    /// Allows the watcher to capture another change.
    void releaseWatcher() noexcept {
        if (std::exchange(isExclusive, false))
            watcher.capturedOn_.store(nullptr, std::memory_order_release);
    }

    IntrusivePtr<Callback> observer;
    PathWatcher& watcher;
    const ObserverList* list; ///< Of the key that is changing. Used only for lookup.
    PathCapture* next = nullptr;
    bool isExclusive = false;
    bool isBranch;
    PathValue oldValue;
};

/// The state of an observer that has options, a key path or a lifetime binding.
struct ObserverExtras {
    bool skipsEqual = false;
    Delivery delivery;
    std::vector<std::unique_ptr<PathWatcher>> watchers;
    LifetimeBinding lifetimeBindings;
    SpinLock lock; ///< The members above are set before the observer is added.
    std::vector<Subscription> dependents CAROB_GUARDED_BY(lock);
};

/// Throws undefinedKey if the declarations of the classes and structs exclude a key of `steps`.
void checkPath(Class root, const PathSteps& steps);

} // namespace carob::detail
