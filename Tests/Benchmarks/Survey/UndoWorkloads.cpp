#include "PlainSignals.h"

#include <carob/Kit/UndoManager.h>
#include <carob/Notifications.h>

#include <deque>
#include <ranges>
#include <unordered_map>

namespace survey {
namespace {

/// Undo steps made of groups, with the notifications and the `canUndo` key of an UndoManager.
class StandardUndoManager {
public:
    std::unordered_map<std::string_view, Signal<>> signals;

    template <class F> void group(std::string_view actionName, F changes) {
        if (groupDepth_++ == 0)
            openStep_.name = actionName;
        postEach({"DidOpenUndoGroup"});
        changes();
        postEach({"Checkpoint", "WillCloseUndoGroup"});
        if (--groupDepth_ == 0)
            closeStep(undoSteps_);
        redoSteps_.clear();
        updateCanUndo();
        postEach({"DidCloseUndoGroup"});
    }

    void registerUndo(std::move_only_function<void()> action) {
        openStep_.actions.push_back(std::move(action));
        updateCanUndo();
    }

    bool undo() {
        postEach({"Checkpoint"});
        if (undoSteps_.empty())
            return false;
        Step step = std::move(undoSteps_.back());
        undoSteps_.pop_back();
        openStep_.name = std::move(step.name); // An action may register its inverse.
        postEach({"WillUndoChange"});
        for (auto& action : std::views::reverse(step.actions))
            action();
        closeStep(redoSteps_);
        updateCanUndo();
        postEach({"DidUndoChange"});
        return true;
    }

private:
    struct Step {
        std::string name;
        std::vector<std::move_only_function<void()>> actions;
    };

    void postEach(std::initializer_list<std::string_view> names) {
        for (const std::string_view name : names)
            if (const auto signal = signals.find(name); signal != signals.end())
                signal->second();
    }

    void closeStep(std::deque<Step>& steps) {
        if (!openStep_.actions.empty())
            steps.push_back(std::exchange(openStep_, {}));
    }

    void updateCanUndo() {
        const bool canUndo = !undoSteps_.empty() || !openStep_.actions.empty();
        if (std::exchange(canUndo_, canUndo) != canUndo)
            postEach({"canUndo"});
    }

    std::deque<Step> undoSteps_;
    std::deque<Step> redoSteps_;
    Step openStep_;
    std::size_t groupDepth_ = 0;
    bool canUndo_ = false;
};

const Pair observedUndo(
    "undo_notifications",
    [](Sum items, Sum& sum) {
        carob::UndoManager undoManager;
        const carob::Subscription observer =
            observe(undoManager, "canUndo", [&](const carob::Change&) { ++sum; });
        const carob::Subscription handler = carob::NotificationCenter::defaultCenter().addObserver(
            carob::UndoManager::didUndoChangeNotification, undoManager,
            [&](const carob::Notification&) { ++sum; });
        repeat(items, [&](Sum i) {
            undoManager.group("Edit", [&] { undoManager.registerUndo([&sum, i] { sum += i; }); });
        });
        while (undoManager.undo()) {
        }
    },
    [](Sum items, Sum& sum) {
        StandardUndoManager undoManager;
        for (const char* name : {"canUndo", "DidUndoChange"})
            undoManager.signals[name].emplace_back([&] { ++sum; });
        repeat(items, [&](Sum i) {
            undoManager.group("Edit", [&] { undoManager.registerUndo([&sum, i] { sum += i; }); });
        });
        while (undoManager.undo()) {
        }
    },
    100'000);

} // namespace
} // namespace survey
