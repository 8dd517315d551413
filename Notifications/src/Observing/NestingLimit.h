#pragma once

/// \file
/// The limit on changes that are made by the observers of other changes, which prevents a stack overflow.

#include <carob/Runtime/detail/CallbackList.h>

#include <cstdint>

namespace carob::detail {

/// The transactions and batches that are in progress on one thread.
struct ChangeNesting {
    /// Up to this depth, a change does not check the remaining stack.
    static constexpr std::uint32_t uncheckedDepth = 16;

    /// Whether a change whose callback runs in `frame` may omit its transaction. Such changes are not
    /// counted, so the depth of the frame bounds their nesting.
    [[nodiscard]] bool allowsFastPath(const Frame& frame) const noexcept {
        return depth == 0 && frame.depth < uncheckedDepth;
    }

    std::uint32_t depth;

    /// Set when the limit is exceeded. Every nested change then fails until the outermost transaction ends;
    /// otherwise two observers that both write would retry an exponential number of times.
    bool hasExceededLimit;
};
extern CAROB_THREAD_LOCAL ChangeNesting changeNesting;

/// Errors: cycle if another nested change would exceed the maximum depth or the thread's stack.
void checkChangeNesting();

/// Counts a transaction or a batch for its lifetime. Errors: those of checkChangeNesting().
class TransactionScope {
public:
    TransactionScope() {
        if (changeNesting.depth >= ChangeNesting::uncheckedDepth || changeNesting.hasExceededLimit)
            [[unlikely]]
            checkChangeNesting();
        ++changeNesting.depth;
    }
    TransactionScope(const TransactionScope&) = delete;
    TransactionScope& operator=(const TransactionScope&) = delete;
    ~TransactionScope() { --changeNesting.depth; }
};

} // namespace carob::detail
