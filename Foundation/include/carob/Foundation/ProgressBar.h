#pragma once

/// \file
/// A progress line on a terminal. `<carob/carob.h>` does not include this header.

#include <carob/Runtime/Export.h>
#include <carob/Runtime/FunctionRef.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace carob {

/// The values that a ProgressBar draws.
struct ProgressStatus {
    std::string label = {};          ///< A description of the work. Control characters are escaped.
    std::int64_t completedCount = 0; ///< The number of completed units.
    std::int64_t totalCount = 0;     ///< The number of all units; zero or negative if it is unknown.
    std::optional<double> fraction =
        {}; ///< From 0 to 1. By default, `completedCount` divided by `totalCount`.
};

/// The configuration of a ProgressBar.
struct ProgressBarOptions {
    std::chrono::milliseconds delay{1000}; ///< The time before the line first appears.
    int fileDescriptor = 2;                ///< The terminal; by default, standard error.
};

/// Shows the elapsed time, a bar, the counts and a label on one line of a terminal, such as
/// `3 s  [########------------]  40%  4/10  Copying`. The destructor clears the line. If the file descriptor
/// is not a terminal, or `TERM` is `dumb`, it writes nothing and starts no thread.
///
/// Threads: every member is thread-safe. A thread of its own redraws the line up to ten times a second, so
/// updating a count costs one atomic operation. Show one bar on a terminal at a time.
class CAROB_EXPORT ProgressBar final {
public:
    /// Shows `label` with the counts that the setters supply.
    explicit ProgressBar(std::string label, const ProgressBarOptions& options = {});

    /// Shows the result of `getStatus`, which is called on the drawing thread and must not throw. The setters
    /// have no effect.
    explicit ProgressBar(std::function<ProgressStatus()> getStatus, const ProgressBarOptions& options = {});

    ProgressBar(ProgressBar&&) noexcept;            ///< The source stops drawing.
    ProgressBar& operator=(ProgressBar&&) noexcept; ///< Clears this bar's line first.
    ~ProgressBar();

    /// Replaces the label.
    void setLabel(std::string label);

    /// Sets the number of all units. Without a positive `count`, the line has no bar.
    void setTotalCount(std::int64_t count) noexcept;

    /// Sets the number of completed units.
    void setCompletedCount(std::int64_t count) noexcept;

    /// Adds `count` to the number of completed units.
    void advance(std::int64_t count = 1) noexcept;

    /// Clears the line and runs `write`, which may print whole lines to the terminal. Drawing resumes
    /// afterwards.
    void runWhileHidden(FunctionRef<void()> write);

    /// Returns the line for `status` after `elapsed`, without terminal control sequences.
    [[nodiscard]] static std::string formatLine(const ProgressStatus& status, std::chrono::seconds elapsed);

private:
    class Renderer;
    std::unique_ptr<Renderer> renderer_; // Null if nothing is drawn.
};

} // namespace carob
