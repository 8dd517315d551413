#include "DirectWrite.h"

#include "DependentKeyReports.h"
#include "PathLinker.h"

namespace carob::detail {

[[gnu::always_inline]] inline bool PathWatcher::allowsDirectWrite(const Link& link) const noexcept {
    return link.role.load(std::memory_order_relaxed) != Role::branch && !aggregate_ &&
           !(observer_.flags() & needsPrior) && !capturedOn_.load() && !isStale_.load();
}

[[gnu::always_inline]] inline bool PathWatcher::tryWriteThroughLink(Observer& observer, Instance& object,
                                                                    const ObservedKey& key,
                                                                    FunctionRef<void()> store) {
    const auto& link = static_cast<const Link&>(observer);
    PathWatcher& watcher = link.watcher;
    if (!watcher.allowsDirectWrite(link))
        return false;
    const RootReference root(watcher, toWord(&object));
    if (!root || watcher.isCancelled())
        return false;
    if (!watcher.key_ && !key.isRounded &&
        watcher.cachedPath_->findIvar(*root) == addressOf(object, key.setter.offset))
        watcher.writeLastKey(*root, object, key, store);
    else
        watcher.writeSource(*root, link, object, key, store);
    return true;
}

void PathWatcher::writeLastKey(Instance& root, Instance& object, const ObservedKey& key,
                               FunctionRef<void()> store) {
    storeAndDeliver(object, key, observer_.flags(), store, [&](ChangeEvent& event) {
        event.keyPath = &path_;
        event.object = &root;
        event.key = nullptr;
        deliver(event);
    });
}

[[gnu::always_inline]] inline void PathWatcher::writeSource(Instance& root, const Link& link,
                                                            Instance& object, const ObservedKey& key,
                                                            FunctionRef<void()> store) {
    const auto& list = static_cast<const ObserverList&>(link.list());
    const std::uint64_t lastOrder = list.getLastOrder();
    PathValue oldValue;
    try {
        readOldValue(root, oldValue);
    } catch (...) {
        store();
        throw;
    }
    if (list.getLastOrder() != lastOrder) [[unlikely]] // A getter has added an observer.
        return ChangeTransaction::performChange(object, key, store);
    store();
    PathValue newValue;
    deliver(readChange(root, oldValue, newValue));
}

[[gnu::always_inline]] inline bool DependentKeyReports::collectWatchers(ObserverList& links) {
    for (CallbackWalk walk(links); const auto* observer = walk.next<Observer>();) {
        if (!(observer->flags() & isPathLink) || count_ == maxKeyCount)
            return false;
        const auto& link = static_cast<const PathWatcher::Link&>(*observer);
        if (&link.watcher.observer_ != &observer_ || !link.watcher.allowsDirectWrite(link))
            return false;
        watchers_[count_++] = &link.watcher;
    }
    return true;
}

[[gnu::always_inline]] inline void DependentKeyReports::readOldValues() noexcept {
    for (std::size_t i = 0; i < count_; ++i) {
        PathWatcher* watcher = std::exchange(watchers_[i], nullptr);
        firstError_.attempt([&] {
            watcher->readOldValue(object_, oldValues_[i].emplace());
            watchers_[i] = watcher;
        });
    }
}

void DependentKeyReports::reportRemaining() noexcept {
    while (nextIndex_ < count_) {
        const std::size_t index = nextIndex_++;
        if (!watchers_[index] || observer_.isCancelled())
            continue;
        firstError_.attempt([&] {
            PathValue newValue;
            const ChangeEvent event = watchers_[index]->readChange(object_, *oldValues_[index], newValue);
            if (!observer_.isCancelled())
                observer_.route(event, nullptr);
        });
    }
}

bool DependentKeyReports::tryWrite(Observer& observer, ObserverList& links, Instance& object,
                                   const ObservedKey& key, FunctionRef<void()> store) {
    DependentKeyReports reports(observer, object);
    if (!reports.collectWatchers(links))
        return false;
    const TransactionScope scope; // A nested change must take the path that finds `reports`.
    const std::uint64_t lastOrder = links.getLastOrder();
    reports.readOldValues();
    if (links.getLastOrder() != lastOrder) [[unlikely]] { // A getter has added an observer.
        ChangeTransaction::performChange(object, key, store);
    } else {
        storeAndDeliver(object, key, observer.flags(), store, [&](const ChangeEvent& event) {
            transactionStack.pendingReports = &reports;
            if (!observer.isCancelled())
                reports.firstError_.attempt([&] { observer.route(event, nullptr); });
            reports.reportRemaining();
            transactionStack.pendingReports = nullptr;
        });
    }
    reports.firstError_.rethrowIfAny();
    return true;
}

[[gnu::noinline]] static void storeForObserver(Observer& observer, Instance& object, const ObservedKey& key,
                                               FunctionRef<void()> store) {
    storeAndDeliver(object, key, observer.flags(), store,
                    [&](const ChangeEvent& event) { observer.route(event, nullptr); });
}

void performStore(Instance& object, const ObservedKey& key, FunctionRef<void()> store) {
    const ObserverLists lists(object, key);
    const auto write = [&](Observer& observer) {
        if (observer.flags() & isPathLink)
            return PathWatcher::tryWriteThroughLink(observer, object, key, store);
        // Observer::route() needs the transaction of a key that has dependencies.
        if ((observer.flags() & needsPrior) || !key.dependencies.empty())
            return false;
        if (lists.second)
            return DependentKeyReports::tryWrite(observer, *lists.second, object, key, store);
        storeForObserver(observer, object, key, store);
        return true;
    };
    if (!tryDirectWrite(object, lists, write))
        ChangeTransaction::runChange(object, key, ObserverLists(lists), store, nullptr, false);
}

} // namespace carob::detail
