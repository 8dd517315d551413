#include "UndoStack.h"

#include "RetainedSize.h"

#include <carob/Runtime/detail/Assert.h>

#include <limits>

namespace carob::detail {
namespace {

/// What an action counts for apart from its value, so that small changes also reach the limit.
constexpr std::size_t minimumActionSize = 32;

std::size_t measureStep(const UndoStep& step) {
    std::size_t size = step.actions.size() * minimumActionSize;
    for (const UndoAction& action : step.actions)
        if (const auto* change = std::get_if<ReverseChange>(&action))
            size += estimateRetainedSize(change->getValue(), std::numeric_limits<std::size_t>::max());
    return size;
}

} // namespace

void UndoStack::pushStep(UndoStep& step, const UndoLimits& limits) {
    CAROB_ASSERT(step.memorySize == 0);
    if (!steps_.empty() && steps_.back().memorySize == 0)
        memorySize_ += steps_.back().memorySize = measureStep(steps_.back());
    steps_.emplace_back(std::move(step.name), std::move(step.actions));
    step.name.clear();
    step.actions.clear();
    if (exceedsLimits(limits))
        trimToLimits(limits);
}

UndoStep UndoStack::popStep() noexcept {
    UndoStep step = std::move(steps_.back());
    steps_.pop_back();
    memorySize_ -= step.memorySize;
    return step;
}

// Each step is destroyed after the stack is consistent, because releasing its values runs user code.
void UndoStack::trimToLimits(const UndoLimits& limits) {
    while (exceedsLimits(limits) && steps_.size() > 1) {
        const UndoStep oldest = std::move(steps_.front());
        steps_.pop_front();
        CAROB_ASSERT(memorySize_ >= oldest.memorySize);
        memorySize_ -= oldest.memorySize;
    }
}

void UndoStack::removeAllSteps() {
    if (steps_.empty())
        return;
    memorySize_ = 0;
    std::exchange(steps_, {});
}

} // namespace carob::detail
