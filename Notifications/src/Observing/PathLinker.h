#pragma once

#include "DirectWrite.h"
#include "PathWatcher.h"

#include <set>

namespace carob::detail {

/// The entry that a PathWatcher has in the observer list of one key of one object.
class PathWatcher::Link final : public Observer, public BlockAllocated {
public:
    Link(PathWatcher& pathWatcher, unsigned flags) noexcept
        : Observer(flags | isPathLink), watcher(pathWatcher), observer_(&pathWatcher.observer_) {}

    void receive(const ChangeEvent&) override {}
    void route(const ChangeEvent& event, ChangeTransaction* transaction) override {
        if (!transaction)
            return;
        if (event.isPrior)
            watcher.handlePriorEvent(*this, event, *transaction);
        else if (!transaction->reportCapture(watcher))
            watcher.handleUncapturedEvent(*this, event, *transaction);
    }
    void didMissEvent() noexcept override { watcher.markStale(role.load(std::memory_order_relaxed)); }

    PathWatcher& watcher; ///< Valid until destroyClosure().
    std::atomic<Role> role{Role::branch};

private:
    void destroyClosure() noexcept override { observer_ = {}; }

    IntrusivePtr<Callback> observer_;
};

/// Traverses the objects along a path and along its keys' dependencies, and counts each visit to a key in the
/// watcher's attachments. The caller has exclusive access to the watcher's links.
class PathWatcher::Linker {
public:
    enum class Mode : std::uint8_t {
        relink, ///< Count each visit from the root, and attach a link to a key that has none.
        link,   ///< The same, for inserted elements.
        unlink, ///< Subtract each visit, and detach the link of a key that has no visits left.
    };

    Linker(PathWatcher& watcher, Mode mode) noexcept : watcher_(watcher), mode_(mode) {}

    /// Applies the path from `position` to `value`. If a branch throws, the other branches are still
    /// traversed, and the first exception is rethrown.
    void traverse(const Id& value, Position position);

private:
    struct Visit {
        Id value;
        Position position;
    };

    void visitValue(const Visit& visit);
    void visitCollection(const Visit& visit, CollectionKind kind, std::size_t index);
    void visitDottedKeys(const Visit& visit, ObjectObservation& observation, Position position);
    void visitKey(const Visit& visit, ObjectObservation& observation, ObserverList& list, Position position,
                  bool followsValue);

    /// Queues the one element that the next key indexes. Returns false if the whole value must be boxed.
    bool queueIndexedElement(Instance& object, const ObservedKey& key, Position position);

    /// Returns false if `value` was already visited for `item` in `role`, which can be a cycle.
    bool markVisited(const Id& value, const void* item, Role role);

    Attachment& attachLink(ObjectObservation& observation, Instance& object, ObserverList& list, Role role,
                           Position position);
    void releaseLink(const ObserverList& list);

    PathWatcher& watcher_;
    const Mode mode_;
    PooledVector<Visit> pending_;
    std::set<std::tuple<Word, const void*, Role>> visited_;
    std::vector<Id> retained_; // Prevents the reuse of an address in `visited_`.
};

} // namespace carob::detail
