#pragma once

#include "ReverseChange.h"

#include <deque>
#include <functional>
#include <variant>

namespace carob::detail {

using UndoAction = std::variant<ReverseChange, std::move_only_function<void()>>;

struct UndoStep {
    std::string name;
    std::vector<UndoAction> actions;
    std::size_t memorySize = 0; ///< 0 until UndoStack has measured it.
};

/// The bounds of an UndoStack. 0 means no limit.
struct UndoLimits {
    std::size_t stepCount = 0;
    std::size_t memorySize = std::size_t{32} << 20U;
};

/// The undo steps or the redo steps, from oldest to newest.
///
/// A step is measured only when another is pushed after it. By then the temporary references to its values
/// have been released, so the estimate can tell which objects only the step retains.
class UndoStack {
public:
    [[nodiscard]] bool isEmpty() const noexcept { return steps_.empty(); }
    [[nodiscard]] const UndoStep& getNewestStep() const noexcept { return steps_.back(); }

    /// Moves `step` onto the stack. It is empty before any older step is discarded.
    void pushStep(UndoStep& step, const UndoLimits& limits);
    [[nodiscard]] UndoStep popStep() noexcept;

    /// Discards the oldest steps until the stack is within `limits`. The newest step always remains.
    void trimToLimits(const UndoLimits& limits);
    void removeAllSteps();

private:
    [[nodiscard]] bool exceedsLimits(const UndoLimits& limits) const noexcept {
        return (limits.stepCount != 0 && steps_.size() > limits.stepCount) ||
               (limits.memorySize != 0 && memorySize_ > limits.memorySize);
    }

    std::deque<UndoStep> steps_;
    std::size_t memorySize_ = 0; ///< The sum of the steps' sizes.
};

} // namespace carob::detail
