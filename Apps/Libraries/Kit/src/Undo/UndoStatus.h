#pragma once

#include <carob/Foundation/Object.h>
#include <carob/Notifications/detail/FirstError.h>
#include <carob/Notifications/detail/RepeatedNotification.h>
#include <carob/Notifications/detail/SameName.h>

namespace carob::detail {

/// The observable state of an UndoManager, and the sender of its notifications.
class UndoStatus : public Object {
    CAROB_LIBRARY_CLASS(UndoStatus, Object)
public:
    CAROB_PROPERTY(canUndo, bool, ReadOnly);
    CAROB_PROPERTY(canRedo, bool, ReadOnly);
    CAROB_PROPERTY(undoActionName, std::string, ReadOnly);
    CAROB_PROPERTY(redoActionName, std::string, ReadOnly);

    /// Stores all four values, and then notifies the observers of those that changed.
    void update(bool isUndoPossible, bool isRedoPossible, std::string_view undoName,
                std::string_view redoName) {
        // The names are copied, because an observer may change the steps.
        if (canUndo() != isUndoPossible || canRedo() != isRedoPossible ||
            !isSameName(undoActionName(), undoName) || !isSameName(redoActionName(), redoName))
            storeAndNotify(isUndoPossible, isRedoPossible, std::string(undoName), std::string(redoName));
    }

private:
    void storeAndNotify(bool isUndoPossible, bool isRedoPossible, const std::string& undoName,
                        const std::string& redoName) noexcept;
};

/// One of the notifications of an UndoManager.
class UndoNotification {
public:
    UndoNotification(std::string_view name, const UndoStatus& sender) : notification_(name, sender) {}

    /// Posts it to the default center. An exception from a handler goes to the run loop's error handler.
    void post() noexcept {
        try {
            notification_.post();
        } catch (...) {
            reportUnclaimedError(std::current_exception());
        }
    }

private:
    RepeatedNotification notification_;
};

} // namespace carob::detail
