#include <carob/Kit/UndoManager.h>

#include "RetainedSize.h"
#include "UndoStack.h"
#include "UndoStatus.h"

#include <carob/Notifications/detail/FirstError.h>
#include <carob/Runtime/Error.h>

#include <format>
#include <map>
#include <ranges>

namespace carob {

struct [[gnu::visibility("hidden")]] UndoManager::State : std::enable_shared_from_this<State> {
    enum class Mode : std::uint8_t { recording, undoing, redoing };
    enum class EventGroup : std::uint8_t { closed, open, closing };

    /// Keeps the state alive during a call whose handlers or actions may destroy the manager. The manager is
    /// used on one thread, so this needs no atomic operation, unlike a copy of the `shared_ptr`.
    class Use {
    public:
        explicit Use(State& state) noexcept : state_(state) { ++state.useCount; }
        Use(const Use&) = delete;
        Use& operator=(const Use&) = delete;
        ~Use() {
            if (--state_.useCount == 0 && state_.selfReference) [[unlikely]]
                std::exchange(state_.selfReference, nullptr);
        }

        State* operator->() const noexcept { return &state_; }

    private:
        State& state_;
    };

    // Recording an assignment makes the later changes of its key in the group redundant. They are dropped
    // only
    // for a large value or in a long step, because a setter may validate one key against another's
    // intermediate value.
    static constexpr std::size_t minimumCoalescedSize = 1024;
    static constexpr std::size_t minimumCoalescedActionCount = 10'000;

    template <class Action> void addAction(Action&& action) {
        const bool isUngrouped = groupDepth == 0 && mode == Mode::recording;
        const bool opensEventGroup = isUngrouped && eventGroup == EventGroup::closed;
        if (opensEventGroup && groupsByEvent)
            endOfEventTimer =
                RunLoop::current().after({}, [this] { shared_from_this()->endUngroupedStep(); });
        openStep.actions.emplace_back(std::forward<Action>(action));
        if (opensEventGroup) {
            eventGroup = EventGroup::open;
            didOpenUndoGroup.post();
        }
        if (opensEventGroup && !groupsByEvent)
            endUngroupedStep();
        else if (openStep.actions.size() == 1 || opensEventGroup)
            updateStatus();
    }

    [[nodiscard]] bool hasOpenUndoStep() const noexcept {
        return !openStep.actions.empty() && mode != Mode::undoing;
    }
    [[nodiscard]] bool canUndo() const noexcept { return !undoStack.isEmpty() || hasOpenUndoStep(); }
    [[nodiscard]] bool canRedo() const noexcept {
        return !redoStack.isEmpty() && (openStep.actions.empty() || mode != Mode::recording);
    }
    [[nodiscard]] std::string_view getUndoActionName() const noexcept {
        if (hasOpenUndoStep())
            return openStep.name;
        return undoStack.isEmpty() ? std::string_view() : undoStack.getNewestStep().name;
    }
    [[nodiscard]] std::string_view getRedoActionName() const noexcept {
        return canRedo() ? redoStack.getNewestStep().name : std::string_view();
    }

    /// Notifies key-value observers. The intermediate states of an undo or a redo are not reported.
    void updateStatus() {
        if (mode == Mode::recording)
            status->update(canUndo(), canRedo(), getUndoActionName(), getRedoActionName());
    }

    /// A handler may itself close a group, which then posts neither notification again.
    void postWillCloseGroup() {
        if (std::exchange(isPostingWillClose, true))
            return;
        checkpoint.post();
        willCloseUndoGroup.post();
        isPostingWillClose = false;
    }

    void endGroup() {
        postWillCloseGroup();
        if (groupDepth == 0)
            return;
        if (--groupDepth == 0 && mode == Mode::recording)
            endStep();
        updateStatus();
        didCloseUndoGroup.post();
    }

    void recordChange(const Change& change) {
        if (disableCount != 0 ||
            (!coalescedKeys.empty() && coalescedKeys.contains({change.object().word(), change.keyPath()})))
            return;
        std::optional<detail::ReverseChange> reverse = detail::ReverseChange::create(change);
        if (!reverse)
            return;
        if (change.kind() == ChangeKind::setting &&
            (openStep.actions.size() >= minimumCoalescedActionCount ||
             detail::estimateRetainedSize(reverse->getValue(), minimumCoalescedSize) > minimumCoalescedSize))
            coalescedKeys.try_emplace({change.object().word(), change.keyPath()}, change.object());
        addAction(std::move(*reverse));
    }

    void clearCoalescedKeys() noexcept {
        if (!coalescedKeys.empty())
            coalescedKeys.clear();
    }

    void endStep() {
        endOfEventTimer = {};
        eventGroup = EventGroup::closed;
        clearCoalescedKeys();
        if (openStep.actions.empty())
            openStep.name.clear();
        else
            pushOpenStep();
    }

    void pushOpenStep() {
        (mode == Mode::undoing ? redoStack : undoStack).pushStep(openStep, limits);
        if (mode == Mode::recording)
            redoStack.removeAllSteps();
    }

    void endUngroupedStep() {
        const bool closesEventGroup = eventGroup == EventGroup::open;
        if (closesEventGroup) {
            eventGroup = EventGroup::closing;
            postWillCloseGroup();
        }
        if (groupDepth == 0 && mode == Mode::recording)
            endStep();
        if (closesEventGroup) {
            updateStatus();
            didCloseUndoGroup.post();
        }
    }

    void trimStacks() {
        undoStack.trimToLimits(limits);
        redoStack.trimToLimits(limits);
        updateStatus();
    }

    static void runInReverse(std::vector<detail::UndoAction>& actions, detail::FirstError& errors) noexcept {
        for (detail::UndoAction& action : std::views::reverse(actions)) {
            try {
                if (const auto* change = std::get_if<detail::ReverseChange>(&action))
                    change->apply();
                else
                    std::get<1>(action)();
            } catch (...) {
                errors.keepCurrent();
            }
        }
    }

    bool replayStep(detail::UndoStack& stack, Mode replayMode) {
        if (mode != Mode::recording)
            throw Error(ErrorCode::invalidState, "cannot undo or redo inside an undo action");
        if (groupDepth > 1)
            throw Error(ErrorCode::invalidState,
                        std::format("cannot undo or redo inside {} nested groups; at most 1 may be open",
                                    groupDepth));
        checkpoint.post();
        if (groupDepth == 1)
            endGroup();
        if (eventGroup == EventGroup::open)
            endUngroupedStep();
        groupDepth = 0; // A handler may have opened another group, or registered an action.
        endStep();
        if (stack.isEmpty()) {
            updateStatus();
            return false;
        }
        detail::UndoStep step = stack.popStep();
        mode = replayMode;
        openStep.name = std::move(step.name);
        const bool isUndo = replayMode == Mode::undoing;
        (isUndo ? willUndoChange : willRedoChange).post();
        detail::FirstError errors;
        runInReverse(step.actions, errors);
        groupDepth = 0;
        endStep();
        mode = Mode::recording;
        updateStatus();
        (isUndo ? didUndoChange : didRedoChange).post();
        errors.rethrowIfAny();
        return true;
    }

    /// Reverses and discards the open step's actions from `firstIndex` on. Their exceptions are dropped.
    void rollBackActions(std::size_t firstIndex) {
        std::vector<detail::UndoAction>& actions = openStep.actions;
        const auto first =
            actions.begin() + static_cast<std::ptrdiff_t>(std::min(firstIndex, actions.size()));
        std::vector<detail::UndoAction> removed(std::make_move_iterator(first),
                                                std::make_move_iterator(actions.end()));
        actions.erase(first, actions.end());
        coalescedKeys.clear();
        detail::FirstError errors;
        errors.keepCurrent();
        ++disableCount;
        runInReverse(removed, errors);
        --disableCount;
    }

    detail::UndoStack undoStack;
    detail::UndoStack redoStack;
    detail::UndoStep openStep;
    detail::UndoLimits limits;

    /// The keys whose whole old value the open step restores. The weak reference keeps the address unique.
    std::map<std::pair<detail::Word, std::string>, Weak<Id>> coalescedKeys;

    const Ref<detail::UndoStatus> status = make<detail::UndoStatus>();
    detail::UndoNotification didOpenUndoGroup{didOpenUndoGroupNotification, *status};
    detail::UndoNotification willCloseUndoGroup{willCloseUndoGroupNotification, *status};
    detail::UndoNotification didCloseUndoGroup{didCloseUndoGroupNotification, *status};
    detail::UndoNotification checkpoint{checkpointNotification, *status};
    detail::UndoNotification willUndoChange{willUndoChangeNotification, *status};
    detail::UndoNotification didUndoChange{didUndoChangeNotification, *status};
    detail::UndoNotification willRedoChange{willRedoChangeNotification, *status};
    detail::UndoNotification didRedoChange{didRedoChangeNotification, *status};

    EventGroup eventGroup = EventGroup::closed; ///< The implicit group of ungrouped actions.
    bool isPostingWillClose = false;
    Mode mode = Mode::recording;
    std::size_t groupDepth = 0;
    std::size_t disableCount = 0;
    bool groupsByEvent = true;
    Subscription endOfEventTimer;
    std::size_t useCount = 0;
    std::shared_ptr<State> selfReference; ///< Set if the manager is destroyed while `useCount` is not 0.
};

UndoManager::UndoManager() : state_(std::make_shared<State>()) {}

UndoManager::~UndoManager() {
    if (state_->useCount != 0)
        state_->selfReference = state_;
}

UndoManager::operator Receiver() const noexcept {
    return state_->status;
}

Subscription UndoManager::attach(Receiver model) {
    return observeGraph(model, [weak = std::weak_ptr(state_)](const Change& change) {
        if (const std::shared_ptr<State> state = weak.lock())
            state->recordChange(change);
    });
}

void UndoManager::registerChange(const Change& change) {
    State::Use(*state_)->recordChange(change);
}

void UndoManager::registerUndo(std::move_only_function<void()> action) {
    State& state = *state_;
    const State::Use use(state);
    if (!action)
        throw Error(ErrorCode::invalidArgument, "cannot register an empty undo action");
    if (state.disableCount != 0)
        return;
    if (state.groupDepth == 0 && state.mode == State::Mode::recording && !state.groupsByEvent)
        throw Error(ErrorCode::invalidState, "cannot register an undo action outside a group");
    state.clearCoalescedKeys(); // The action may depend on the model's intermediate state.
    state.addAction(std::move(action));
}

void UndoManager::beginGroup(std::string_view actionName) {
    const State::Use state(*state_);
    if (state->groupDepth != 0)
        state->checkpoint.post();
    state->endUngroupedStep();
    state->clearCoalescedKeys(); // A rollback must restore the state at the start of this group.
    ++state->groupDepth;
    if (state->openStep.name.empty())
        state->openStep.name = actionName;
    state->didOpenUndoGroup.post();
}

void UndoManager::endGroup() {
    if (state_->groupDepth == 0)
        throw Error(ErrorCode::invalidState, "cannot end an undo group, because none is open");
    State::Use(*state_)->endGroup();
}

void UndoManager::group(std::string_view actionName, FunctionRef<void()> changes) {
    beginGroup(actionName);
    const std::size_t groupDepth = state_->groupDepth;
    const std::size_t firstActionIndex = state_->openStep.actions.size();
    try {
        changes();
    } catch (...) {
        state_->rollBackActions(firstActionIndex);
        state_->groupDepth = groupDepth;
        endGroup();
        throw;
    }
    endGroup();
}

void UndoManager::setActionName(std::string_view name) {
    state_->openStep.name = name;
    State::Use(*state_)->updateStatus();
}

std::string UndoManager::undoActionName() const {
    return std::string(state_->getUndoActionName());
}

std::string UndoManager::redoActionName() const {
    return std::string(state_->getRedoActionName());
}

bool UndoManager::undo() {
    const State::Use state(*state_);
    return state->replayStep(state->undoStack, State::Mode::undoing);
}

bool UndoManager::redo() {
    const State::Use state(*state_);
    return state->replayStep(state->redoStack, State::Mode::redoing);
}

bool UndoManager::canUndo() const noexcept {
    return state_->canUndo();
}

bool UndoManager::canRedo() const noexcept {
    return state_->canRedo();
}

bool UndoManager::isUndoing() const noexcept {
    return state_->mode == State::Mode::undoing;
}

bool UndoManager::isRedoing() const noexcept {
    return state_->mode == State::Mode::redoing;
}

void UndoManager::setLevelsOfUndo(std::size_t levels) {
    state_->limits.stepCount = levels;
    state_->trimStacks();
}

void UndoManager::setMemoryLimit(std::size_t byteCount) {
    state_->limits.memorySize = byteCount;
    state_->trimStacks();
}

void UndoManager::setGroupsByEvent(bool groupsByEvent) {
    state_->endUngroupedStep();
    state_->groupsByEvent = groupsByEvent;
}

void UndoManager::withoutRegistering(FunctionRef<void()> changes) {
    ++state_->disableCount;
    const std::unique_ptr<State, void (*)(State*)> enable(state_.get(),
                                                          [](State* state) { --state->disableCount; });
    changes();
}

void UndoManager::removeAllActions() {
    state_->undoStack.removeAllSteps();
    state_->redoStack.removeAllSteps();
    state_->coalescedKeys.clear();
    std::exchange(state_->openStep, {});
    State::Use(*state_)->updateStatus();
}

} // namespace carob
