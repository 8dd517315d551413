#include <carob/Kit/FileWatcher.h>

#include "Debouncer.h"
#include "FileStamp.h"
#include "InotifyInstance.h"
#include "Support/Files.h"

#include <carob/Notifications/NotificationCenter.h>
#include <carob/Notifications/Task.h>
#include <carob/Runtime/Error.h>

#include <deque>
#include <filesystem>
#include <list>

namespace carob {
namespace {

using detail::FileStamp;

std::optional<FileStamp> readFileStamp(const std::string& path) {
    struct stat status{};
    return ::stat(path.c_str(), &status) == 0 ? std::optional(FileStamp(status)) : std::nullopt;
}

/// The directory entries that resolving `path` traverses, including symbolic links, up to the first missing
/// one.
std::vector<std::filesystem::path> listPathEntries(const std::filesystem::path& path) {
    constexpr int maxLinkCount = 40;
    std::vector<std::filesystem::path> entries;
    std::deque<std::filesystem::path> names(path.begin(), path.end());
    std::filesystem::path directory;
    std::error_code error;
    for (int linkCount = 0; !names.empty() && linkCount < maxLinkCount;) {
        const std::filesystem::path name = std::move(names.front());
        names.pop_front();
        if (name == "/" || name == "..")
            directory = name == "/" ? name : directory.parent_path();
        if (name == "/" || name == ".." || name == "." || name.empty())
            continue;
        const std::filesystem::path& entry = entries.emplace_back(directory / name);
        if (const std::filesystem::path target = std::filesystem::read_symlink(entry, error); !error) {
            names.insert(names.begin(), target.begin(), target.end());
            ++linkCount;
        } else if (std::filesystem::is_directory(entry, error)) {
            directory = entry;
        } else {
            break;
        }
    }
    return entries;
}

struct WatchedFileChanged {
    std::optional<FileEvent> event; // Empty when the watcher is destroyed.
};

} // namespace

struct [[gnu::visibility("hidden")]] FileWatcher::State : std::enable_shared_from_this<State> {
    using Watch = detail::InotifyInstance::Watch;

    /// Repeats until the path resolves as it did before the watches were added, so that no change is missed.
    void updateWatches() {
        std::vector<std::filesystem::path> watched;
        for (auto entries = listPathEntries(absolute); entries != watched;
             entries = listPathEntries(absolute)) {
            watches = createWatches(entries);
            watched = std::move(entries);
        }
    }

    /// Watches the directory of each entry, and the file's own inode for writes through another hard link.
    std::list<Watch> createWatches(const std::vector<std::filesystem::path>& entries) {
        constexpr std::uint32_t entryEvents = IN_CREATE | IN_DELETE | IN_MOVE | IN_ATTRIB;
        constexpr std::uint32_t contentEvents = IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB;
        std::list<Watch> created;
        for (const std::filesystem::path& entry : entries) {
            const bool isFile = &entry == &entries.back();
            const int errorNumber =
                created
                    .emplace_back(*inotify, entry.parent_path(), entryEvents | (isFile ? contentEvents : 0),
                                  createHandler(entry.filename(), isFile))
                    .getErrorNumber();
            if (isFile && errorNumber != 0 && errorNumber != ENOENT)
                throw Error(ErrorCode::io, "cannot watch: " + std::generic_category().message(errorNumber),
                            {.file = path});
        }
        created.emplace_back(*inotify, absolute, contentEvents, createHandler("", true));
        return created;
    }

    detail::InotifyInstance::Handler createHandler(std::string expectedName, bool isFile) {
        return [this, expectedName = std::move(expectedName), isFile](std::uint32_t mask,
                                                                      std::string_view name) {
            if (name == expectedName || mask & (IN_Q_OVERFLOW | IN_UNMOUNT))
                loop.reportingErrors(
                    [&] { debounce(isFile && mask & (IN_MODIFY | IN_CREATE | IN_MOVED_TO)); });
        };
    }

    void debounce(bool isWrite) {
        wasWritten = wasWritten || isWrite;
        debouncer.recordEvent();
    }

    void reportChange() {
        const std::shared_ptr<State> retained = shared_from_this();
        loop.reportingErrors([&] { updateWatches(); });
        const std::optional<FileStamp> previous = std::exchange(stamp, readFileStamp(absolute));
        // Two writes within one tick of the clock leave the same stamp.
        if (!(std::exchange(wasWritten, false) && stamp) && stamp == previous)
            return;
        const FileEvent event = !stamp     ? FileEvent::removed
                                : previous ? FileEvent::modified
                                           : FileEvent::created;
        loop.reportingErrors([&] { handlers.post(WatchedFileChanged{event}); });
        if (event == FileEvent::removed)
            delegates.send<"fileWasRemoved:">(path);
        else
            delegates.send<"fileDidChange:">(path);
    }

    std::string path;
    std::string absolute;
    RunLoopRef loop = RunLoop::current();
    std::optional<FileStamp> stamp;
    bool wasWritten = false;
    bool isDestroyed = false; // A callback has destroyed the watcher.
    std::shared_ptr<detail::InotifyInstance> inotify;
    std::list<Watch> watches;
    NotificationCenter handlers;
    MulticastDelegate delegates;
    detail::Debouncer debouncer{loop, std::chrono::milliseconds(30), std::chrono::milliseconds(500),
                                [this] { reportChange(); }};
};

FileWatcher::FileWatcher(const std::filesystem::path& path) : state_(std::make_shared<State>()) {
    state_->path = path;
    state_->absolute = detail::makeAbsolutePath(path);
    state_->inotify = detail::InotifyInstance::acquire(state_->loop, path);
    state_->updateWatches();
    state_->stamp = readFileStamp(state_->absolute);
}

FileWatcher::~FileWatcher() {
    state_->delegates.removeAll();
    state_->loop.reportingErrors([&] { state_->handlers.post(WatchedFileChanged{}); });
    state_->isDestroyed = true;
}

const std::string& FileWatcher::path() const noexcept {
    return state_->path;
}

Subscription FileWatcher::onChange(std::move_only_function<void(FileEvent)> handler) const {
    if (!handler)
        throw Error(ErrorCode::invalidArgument, "cannot watch with an empty callback");
    return state_->handlers.addObserver<WatchedFileChanged>(
        [state = state_.get(), handler = std::move(handler)](const WatchedFileChanged& change) mutable {
            if (change.event && !state->isDestroyed)
                handler(*change.event);
        });
}

void FileWatcher::addDelegate(Receiver delegate, const Delivery& delivery) const {
    state_->delegates.add(delegate, delivery);
}

void FileWatcher::removeDelegate(Receiver delegate) const {
    state_->delegates.remove(delegate);
}

Awaitable<FileEvent> FileWatcher::nextChange() const {
    const auto start = [weak = std::weak_ptr(state_)](const Resumer<FileEvent>& resume) {
        const std::shared_ptr<State> state = weak.lock();
        const Error destroyedError(ErrorCode::cancelled, "the file watcher has been destroyed");
        if (!state || state->isDestroyed)
            throw Error(destroyedError);
        return state->handlers.addObserver<WatchedFileChanged>(
            [resume, destroyedError](const WatchedFileChanged& change) {
                change.event ? resume(*change.event) : resume.fail(std::make_exception_ptr(destroyedError));
            });
    };
    return Awaitable<FileEvent>(start);
}

} // namespace carob
