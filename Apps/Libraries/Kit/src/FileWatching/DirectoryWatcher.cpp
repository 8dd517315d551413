#include <carob/Kit/DirectoryWatcher.h>

#include "Debouncer.h"
#include "DirectorySnapshot.h"

#include <carob/Notifications/NotificationCenter.h>
#include <carob/Runtime/Error.h>

#include <algorithm>

namespace carob {
namespace detail {

struct WatchedTreeChanged {
    const std::vector<DirectoryChange>* changes; // Null when the watcher is destroyed.
};

/// Merges consecutive batches, so its size is bounded by the entries of the first and the last tree.
class NetDirectoryChanges {
public:
    [[nodiscard]] bool empty() const noexcept { return events_.empty(); }

    void mergeChange(const DirectoryChange& change) {
        const auto [position, isFirst] = events_.try_emplace({change.path, change.isDirectory}, change.event);
        FileEvent& event = position->second;
        if (isFirst || (event == FileEvent::created && change.event == FileEvent::modified))
            return;
        if (event == FileEvent::created || change.isDirectory)
            events_.erase(position);
        else
            event = change.event == FileEvent::removed ? FileEvent::removed : FileEvent::modified;
    }

    std::vector<DirectoryChange> takeChanges() {
        std::vector<DirectoryChange> changes;
        for (const auto& [key, event] : std::exchange(events_, {}))
            changes.emplace_back(key.first, event, key.second);
        return changes;
    }

private:
    std::map<std::pair<std::string, bool>, FileEvent> events_;
};

} // namespace detail

namespace {

using detail::WatchedTreeChanged;

/// If an entry changed its type, its removal precedes its creation.
std::vector<DirectoryChange> sortDirectoryChanges(std::vector<DirectoryChange> changes) {
    std::ranges::sort(changes, [](const DirectoryChange& first, const DirectoryChange& second) {
        const int order = first.path.native().compare(second.path.native());
        return order != 0 ? order < 0 : first.event > second.event;
    });
    return changes;
}

} // namespace

struct [[gnu::visibility("hidden")]] DirectoryWatcher::State : std::enable_shared_from_this<State> {
    State(std::filesystem::path root, const DirectoryWatcherOptions& options)
        : path(std::move(root)),
          debouncer(loop, options.debounceDelay, options.maxDelay, [this] { reportChanges(); }),
          snapshot(loop, path, options, [this] { loop.reportingErrors([&] { debouncer.recordEvent(); }); }) {}

    /// Scans the tree again whenever the path comes to denote another directory.
    void watchRoot() {
        try {
            rootWatcher.emplace(path);
        } catch (const Error&) {
            return; // The parent is unreadable, which does not prevent watching the tree itself.
        }
        onRootChange = rootWatcher->onChange([this](FileEvent) {
            snapshot.markTreeDirty();
            debouncer.recordEvent();
        });
    }

    void reportChanges() {
        const std::shared_ptr<State> retained = shared_from_this();
        auto [unsorted, error] = snapshot.refresh();
        const std::vector<DirectoryChange> changes = sortDirectoryChanges(std::move(unsorted));
        for (const DirectoryChange& change : changes)
            unreadChanges.mergeChange(change);
        if (error)
            loop.reportError(error);
        if (!changes.empty())
            handlers.post(WatchedTreeChanged{&changes});
    }

    static Task<std::vector<DirectoryChange>> waitForChanges(std::weak_ptr<State> weak) {
        for (;;) {
            std::shared_ptr<State> state = weak.lock();
            if (!state || state->isDestroyed)
                throw Error(ErrorCode::cancelled, "the directory watcher has been destroyed");
            if (!state->loop.isOnThisThread())
                throw Error(ErrorCode::invalidState,
                            "a DirectoryWatcher must be awaited on the thread that created it");
            if (!state->unreadChanges.empty())
                co_return sortDirectoryChanges(state->unreadChanges.takeChanges());
            co_await Awaitable<void>([&state](const Resumer<void>& resume) {
                return std::exchange(state, nullptr)
                    ->handlers.addObserver<WatchedTreeChanged>(
                        [resume](const WatchedTreeChanged&) { resume(); });
            });
        }
    }

    const std::filesystem::path path;
    const RunLoopRef loop = RunLoop::current();
    detail::Debouncer debouncer;
    detail::DirectorySnapshot snapshot;
    detail::NetDirectoryChanges unreadChanges;
    NotificationCenter handlers;
    bool isDestroyed = false;
    std::optional<FileWatcher> rootWatcher;
    Subscription onRootChange;
};

DirectoryWatcher::DirectoryWatcher(const std::filesystem::path& path, const DirectoryWatcherOptions& options)
    : state_(std::make_shared<State>(path, options)) {
    std::error_code ignored;
    if (const auto status = std::filesystem::status(path, ignored); exists(status) && !is_directory(status))
        throw Error(ErrorCode::io, "cannot watch: the path is not a directory", {.file = path});
    state_->watchRoot();
    if (const std::exception_ptr error = state_->snapshot.refresh().firstError)
        std::rethrow_exception(error);
}

DirectoryWatcher::~DirectoryWatcher() {
    state_->isDestroyed = true;
    state_->loop.reportingErrors([&] { state_->handlers.post(WatchedTreeChanged{nullptr}); });
}

const std::filesystem::path& DirectoryWatcher::path() const noexcept {
    return state_->path;
}

Subscription
DirectoryWatcher::onChange(std::move_only_function<void(const std::vector<DirectoryChange>&)> handler) const {
    if (!handler)
        throw Error(ErrorCode::invalidArgument, "the onChange handler is empty");
    return state_->handlers.addObserver<WatchedTreeChanged>(
        [state = state_.get(), handler = std::move(handler)](const WatchedTreeChanged& batch) mutable {
            if (!state->isDestroyed)
                handler(*batch.changes);
        });
}

Task<std::vector<DirectoryChange>> DirectoryWatcher::nextChanges() const {
    return State::waitForChanges(state_);
}

} // namespace carob
