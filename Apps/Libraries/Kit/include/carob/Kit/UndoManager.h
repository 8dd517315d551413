#pragma once

/// \file
/// Undo and redo.

#include <carob/Notifications/Observing.h>
#include <carob/Runtime/Weak.h>

#include <memory>

namespace carob {

/// A history of steps that can be undone and redone. A step is a list of actions, which run in reverse order.
///
/// Actions that are registered outside a group form one step for each event. An event ends when this thread's
/// run loop next runs, or at the next beginGroup() or undo().
///
/// The keys `canUndo`, `canRedo`, `undoActionName` and `redoActionName` can be observed, as in
/// `observe(undoManager, "canUndo", handler)`. The manager posts its notifications to the default center,
/// with itself as the sender. Exceptions from those observers and handlers go to the run loop's error
/// handler.
///
/// Ownership: it retains the values that it may restore, but not the objects that it would change.
/// Threads: use it, and change its models, on one thread. Re-entry: an action may register others.
class CAROB_EXPORT UndoManager final {
public:
    /// Posted after a group opens, including the implicit group of an event.
    static constexpr std::string_view didOpenUndoGroupNotification =
        "NSUndoManagerDidOpenUndoGroupNotification";

    /// Posted before a group closes. Actions that a handler registers belong to that group.
    static constexpr std::string_view willCloseUndoGroupNotification =
        "NSUndoManagerWillCloseUndoGroupNotification";

    /// Posted after a group closes.
    static constexpr std::string_view didCloseUndoGroupNotification =
        "NSUndoManagerDidCloseUndoGroupNotification";

    /// Posted before a nested group opens, before any group closes, and at the start of undo() and redo(), so
    /// that a handler can register the actions that it has deferred.
    static constexpr std::string_view checkpointNotification = "NSUndoManagerCheckpointNotification";

    /// Posted before the actions of an undo step run.
    static constexpr std::string_view willUndoChangeNotification = "NSUndoManagerWillUndoChangeNotification";

    /// Posted after the actions of an undo step have run.
    static constexpr std::string_view didUndoChangeNotification = "NSUndoManagerDidUndoChangeNotification";

    /// Posted before the actions of a redo step run.
    static constexpr std::string_view willRedoChangeNotification = "NSUndoManagerWillRedoChangeNotification";

    /// Posted after the actions of a redo step have run.
    static constexpr std::string_view didRedoChangeNotification = "NSUndoManagerDidRedoChangeNotification";

    UndoManager();
    UndoManager(const UndoManager&) = delete;
    UndoManager& operator=(const UndoManager&) = delete;
    ~UndoManager();

    /// Returns the object that stands for this manager in key-value observing and as the sender of
    /// notifications.
    operator Receiver() const noexcept;

    /// Records every change that observeGraph() reports for `model`, until the subscription is cancelled or
    /// the manager is destroyed.
    Subscription attach(Receiver model);

    /// Records how to reverse `change`, which must include its old and new values. A change to a key that
    /// cannot be set is ignored. If no group is open and grouping by event is off, it forms its own step.
    void registerChange(const Change& change);

    /// Records `action`. Actions that are registered during undo() form a redo step, and those during redo()
    /// an undo step. Any other registration clears the redo steps. Errors: invalidState if no group is open
    /// and grouping by event is off.
    void registerUndo(std::move_only_function<void()> action);

    /// Records an action that receives `target`. It is skipped if `target` has been deallocated.
    template <class T, std::invocable<T&> F> void registerUndo(const Ref<T>& target, F action) {
        registerUndo([weak = Weak<T>(target), action = std::move(action)]() mutable {
            if (const Ref<T> strong = weak.lock())
                action(*strong);
        });
    }

    /// Opens a group. A nested group becomes part of the outer one, and an empty group is discarded.
    void beginGroup(std::string_view actionName = {});

    /// Closes the innermost group. Errors: invalidState if no group is open.
    void endGroup();

    /// Runs `changes` as one named step. If it throws, the actions that it registered are run and
    /// discarded.
    void group(std::string_view actionName, FunctionRef<void()> changes);

    /// Names the step that is being recorded.
    void setActionName(std::string_view name);
    [[nodiscard]] std::string undoActionName() const;
    [[nodiscard]] std::string redoActionName() const;

    /// Undoes or redoes the newest step. Returns false if there is none. A single open group is closed first.
    /// Errors: invalidState inside nested groups or an action; the first exception from an action, after the
    /// other actions have run.
    bool undo();
    bool redo();

    [[nodiscard]] bool canUndo() const noexcept;
    [[nodiscard]] bool canRedo() const noexcept;
    [[nodiscard]] bool isUndoing() const noexcept;
    [[nodiscard]] bool isRedoing() const noexcept;

    /// Limits the number of steps; the oldest are discarded first. 0, the default, means no limit.
    void setLevelsOfUndo(std::size_t levels);

    /// Limits the estimated size of the values that the undo steps retain, and separately the redo steps. The
    /// oldest are discarded first, and the newest step is always kept. The default is 32 MiB; 0 means no
    /// limit.
    void setMemoryLimit(std::size_t byteCount);

    /// Sets whether actions outside a group form one step for each event. The default is true.
    void setGroupsByEvent(bool groupsByEvent);

    /// Runs `changes` and records nothing. Calls may be nested.
    void withoutRegistering(FunctionRef<void()> changes);

    /// Discards every undo and redo step.
    void removeAllActions();

private:
    struct State;
    std::shared_ptr<State> state_;
};

} // namespace carob
