#include "UndoStatus.h"

#include <carob/Notifications/Observing.h>

namespace carob::detail {

CAROB_DEFINE_CLASS(UndoStatus, "CarobUndoManager");

void UndoStatus::storeAndNotify(bool isUndoPossible, bool isRedoPossible, const std::string& undoName,
                                const std::string& redoName) noexcept {
    const auto storeIfChanged = [&]<class P>(P& property, const auto& value) {
        if (property() != value)
            changeValueForKey(this, P::key(), [&] { property.store(typename P::Value(value)); });
    };
    const auto storeValues = [&] {
        storeIfChanged(canUndo, isUndoPossible);
        storeIfChanged(canRedo, isRedoPossible);
        storeIfChanged(undoActionName, undoName);
        storeIfChanged(redoActionName, redoName);
    };
    try {
        if (observationOf(*this))
            batchChanges(storeValues);
        else
            storeValues();
    } catch (...) {
        reportUnclaimedError(std::current_exception());
    }
}

} // namespace carob::detail
