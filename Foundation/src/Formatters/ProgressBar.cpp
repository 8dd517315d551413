#include <carob/Foundation/ProgressBar.h>

#include <carob/Foundation/detail/TerminalText.h>
#include <carob/Runtime/detail/Mutex.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <condition_variable>
#include <cstdlib>
#include <format>
#include <thread>

#include <unistd.h>

namespace carob {
namespace {

bool supportsProgressLine(int fileDescriptor) noexcept {
    if (::isatty(fileDescriptor) == 0)
        return false;
    const char* terminalType = std::getenv("TERM");
    return !terminalType || std::string_view(terminalType) != "dumb";
}

} // namespace

class [[gnu::visibility("hidden")]] ProgressBar::Renderer {
public:
    Renderer(std::string label, std::function<ProgressStatus()> getStatus, const ProgressBarOptions& options)
        : options_(options), getStatus_(std::move(getStatus)), label_(std::move(label)),
          thread_([this] { drawUntilStopped(); }) {}

    ~Renderer() {
        {
            const detail::MutexLock lock(mutex_);
            isStopped_ = true;
        }
        stopped_.notify_one();
        thread_.join();
    }

    void setLabel(std::string label) {
        const detail::MutexLock lock(mutex_);
        label_ = std::move(label);
    }

    /// Clears the line, which stays hidden until every call is matched by one of show().
    void hide() {
        const detail::MutexLock lock(mutex_);
        ++hiddenCount_;
        drawLine({});
    }

    void show() {
        const detail::MutexLock lock(mutex_);
        --hiddenCount_;
    }

    std::atomic<std::int64_t> completedCount{0};
    std::atomic<std::int64_t> totalCount{0};

private:
    void drawUntilStopped() {
        using namespace std::chrono;
        const auto start = steady_clock::now();
        detail::MutexLock lock(mutex_);
        for (auto deadline = start + std::min<milliseconds>(options_.delay, years(1)); !isStopped_;) {
            if (stopped_.wait_until(lock.getNativeLock(), deadline) != std::cv_status::timeout)
                continue;
            const auto now = steady_clock::now();
            deadline = now + milliseconds(100);
            if (hiddenCount_ == 0)
                drawLine(
                    formatLine(getStatus_ ? getStatus_() : ProgressStatus{label_, completedCount, totalCount},
                               floor<seconds>(now - start)));
        }
        drawLine({});
    }

    void drawLine(std::string line) CAROB_REQUIRES(mutex_) {
        if (line == visibleLine_)
            return;
        visibleLine_ = std::move(line);
        // Line wrapping is disabled during the write, because only one terminal line is cleared afterwards.
        const std::string output =
            visibleLine_.empty() ? "\r\x1b[K" : "\r\x1b[K\x1b[?7l" + visibleLine_ + "\x1b[?7h";
        for (std::string_view remaining = output; !remaining.empty();) {
            const ssize_t writtenCount = ::write(options_.fileDescriptor, remaining.data(), remaining.size());
            if (writtenCount > 0)
                remaining.remove_prefix(static_cast<std::size_t>(writtenCount));
            else if (writtenCount == 0 || errno != EINTR)
                return;
        }
    }

    const ProgressBarOptions options_;
    const std::function<ProgressStatus()> getStatus_;
    detail::Mutex mutex_;
    std::condition_variable stopped_;
    std::string label_ CAROB_GUARDED_BY(mutex_);
    std::string visibleLine_ CAROB_GUARDED_BY(mutex_);
    std::size_t hiddenCount_ CAROB_GUARDED_BY(mutex_) = 0;
    bool isStopped_ CAROB_GUARDED_BY(mutex_) = false;
    std::thread thread_;
};

ProgressBar::ProgressBar(std::string label, const ProgressBarOptions& options) {
    if (supportsProgressLine(options.fileDescriptor))
        renderer_ = std::make_unique<Renderer>(std::move(label), nullptr, options);
}

ProgressBar::ProgressBar(std::function<ProgressStatus()> getStatus, const ProgressBarOptions& options) {
    if (supportsProgressLine(options.fileDescriptor))
        renderer_ = std::make_unique<Renderer>(std::string(), std::move(getStatus), options);
}

ProgressBar::ProgressBar(ProgressBar&&) noexcept = default;
ProgressBar& ProgressBar::operator=(ProgressBar&&) noexcept = default;
ProgressBar::~ProgressBar() = default;

void ProgressBar::setLabel(std::string label) {
    if (renderer_)
        renderer_->setLabel(std::move(label));
}

void ProgressBar::setTotalCount(std::int64_t count) noexcept {
    if (renderer_)
        renderer_->totalCount.store(count, std::memory_order_relaxed);
}

void ProgressBar::setCompletedCount(std::int64_t count) noexcept {
    if (renderer_)
        renderer_->completedCount.store(count, std::memory_order_relaxed);
}

void ProgressBar::advance(std::int64_t count) noexcept {
    if (renderer_)
        renderer_->completedCount.fetch_add(count, std::memory_order_relaxed);
}

void ProgressBar::runWhileHidden(FunctionRef<void()> write) {
    if (!renderer_)
        return write();
    renderer_->hide();
    try {
        write();
    } catch (...) {
        renderer_->show();
        throw;
    }
    renderer_->show();
}

std::string ProgressBar::formatLine(const ProgressStatus& status, std::chrono::seconds elapsed) {
    constexpr std::size_t barWidth = 20;
    std::string line = std::format("{} s  ", elapsed.count());
    if (status.totalCount > 0 || status.fraction) {
        const double scaled = status.fraction ? *status.fraction * 100
                                              : static_cast<double>(status.completedCount) * 100 /
                                                    static_cast<double>(status.totalCount);
        // The addend keeps a fraction such as 0.29 from being rounded down to 28%. NaN counts as 0.
        const std::size_t percent = scaled > 0 ? static_cast<std::size_t>(std::min(scaled + 1e-9, 100.0)) : 0;
        line +=
            std::format("[{:-<{}}] {:3}%  ", std::string(percent * barWidth / 100, '#'), barWidth, percent);
    }
    if (status.totalCount > 0)
        line += std::format("{}/{}  ", status.completedCount, status.totalCount);
    else if (status.completedCount > 0)
        line += std::format("{}  ", status.completedCount);
    detail::appendTerminalEscaped(line, status.label);
    return line;
}

} // namespace carob
