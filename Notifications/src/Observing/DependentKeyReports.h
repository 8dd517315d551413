#pragma once

#include "PathWatcher.h"

#include <optional>

namespace carob::detail {

/// The dependent keys that a direct write changes, for an observer of all keys that receives them after the
/// written key. If its callback begins another change, they are reported first, so every change is reported
/// in order.
///
/// The caller holds a hazard pointer to the observer, which owns the watchers.
class DependentKeyReports {
public:
    /// Calls `store` and reports it. Returns false, having run no user code, unless `links` has only a few
    /// observers, all of which are links of the watchers of `observer`.
    static bool tryWrite(Observer& observer, ObserverList& links, Instance& object, const ObservedKey& key,
                         FunctionRef<void()> store);

    /// Reports the keys that are not yet reported. Their exceptions are thrown to the writer afterwards.
    void reportRemaining() noexcept;

private:
    static constexpr std::size_t maxKeyCount = 4;

    DependentKeyReports(Observer& observer, Instance& object) noexcept
        : observer_(observer), object_(object) {}

    bool collectWatchers(ObserverList& links);
    void readOldValues() noexcept;

    Observer& observer_;
    Instance& object_;
    std::size_t count_ = 0;
    std::size_t nextIndex_ = 0;
    PathWatcher* watchers_[maxKeyCount]; // Null if reading the old value failed.
    std::optional<PathValue> oldValues_[maxKeyCount];
    FirstStepError firstError_;
};

} // namespace carob::detail
