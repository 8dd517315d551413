#pragma once

#include "PooledVector.h"

#include <carob/Runtime/detail/CallbackList.h>

#include <algorithm>

namespace carob::detail {

/// Merges the callbacks of several lists by their `order`. Call each under a CallbackCall.
///
/// Walking the lists side by side would hold one callback while another runs, and so make its canceller wait.
template <class T> class MergedCallbacks {
public:
    template <class Filter> void add(CallbackList& list, Filter isSelected) {
        callbacks_.reserve(std::max<std::size_t>(callbacks_.size() + list.size(), 8));
        for (CallbackWalk walk(list); T* callback = walk.next<T>();)
            if (isSelected(*callback))
                callbacks_.emplace_back(callback);
        isSorted_ = false;
    }

    /// Returns the next callback, or null after the last.
    T* next() noexcept {
        if (!std::exchange(isSorted_, true))
            std::ranges::sort(callbacks_, {},
                              [](const IntrusivePtr<T>& callback) { return callback->order; });
        return next_ < callbacks_.size() ? callbacks_[next_++].get() : nullptr;
    }

private:
    PooledVector<IntrusivePtr<T>> callbacks_;
    std::size_t next_ = 0;
    bool isSorted_ = true;
};

} // namespace carob::detail
