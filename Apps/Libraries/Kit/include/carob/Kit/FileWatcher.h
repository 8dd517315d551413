#pragma once

/// \file
/// Notification of changes to a file.

#include <carob/Notifications/MulticastDelegate.h>

#include <filesystem>

namespace carob {

template <class T> class Awaitable;

/// What happened at a watched path.
enum class FileEvent { created, modified, removed };

/// The optional methods of a watcher's delegates. Each receives the path.
using FileWatcherDelegate =
    DeclareProtocol<"FileWatcherDelegate", OptionalMethod<"fileDidChange:", void(std::string)>,
                    OptionalMethod<"fileWasRemoved:", void(std::string)>>;

/// Reports when the contents of the file at a path change. It watches the path, not the file, so it survives
/// an editor's rename-on-save, a moved symbolic link and a directory that is deleted and recreated. The path
/// need not exist yet. A burst of writes produces one event, after 30 ms without a write or after 500 ms in
/// total.
///
/// Threads: create and destroy it on one thread, on whose loop it reports. Re-entry: a callback may destroy
/// it. Errors: io if the file's directory cannot be watched; later errors go to the loop's error handler.
class CAROB_EXPORT FileWatcher final {
public:
    explicit FileWatcher(const std::filesystem::path& path);
    FileWatcher(const FileWatcher&) = delete;
    FileWatcher& operator=(const FileWatcher&) = delete;
    ~FileWatcher();

    [[nodiscard]] const std::string& path() const noexcept;

    Subscription onChange(std::move_only_function<void(FileEvent)> handler) const;

    /// Delegates are held weakly, and are called after the handlers.
    void addDelegate(Receiver delegate, const Delivery& delivery = {}) const;
    void removeDelegate(Receiver delegate) const;

    /// The first event after the `co_await`. Include `<carob/Notifications/Task.h>`.
    /// Errors: cancelled if the watcher is destroyed first.
    [[nodiscard]] Awaitable<FileEvent> nextChange() const;

private:
    struct State;
    std::shared_ptr<State> state_;
};

} // namespace carob
