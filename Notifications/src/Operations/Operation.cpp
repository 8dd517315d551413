#include <carob/Notifications/Operation.h>

#include "OperationObject.h"
#include "Tasks/TaskScope.h"

#include <carob/Runtime/Error.h>
#include <carob/Runtime/detail/Assert.h>

#include <latch>

namespace carob {

using detail::OperationObject;

std::stop_token detail::getRunningOperationStopToken() {
    CAROB_ASSERT(OperationObject::findRunning() != nullptr);
    return OperationObject::findRunning()->getStopToken();
}

void detail::runOperationTask(Task<> task) {
    RunLoop loop;
    const auto scope = std::make_shared<TaskScope>(loop, TaskScope::StopCondition::firstError, 1);
    scope->add(std::move(task));
    bool isDrained = false;
    scope->notifyWhenDrained([target = RunLoopRef(loop), &isDrained] {
        target.enqueue([&isDrained] { isDrained = true; }, WhenFull::exceed);
    });
    const std::stop_callback cancelTask(getRunningOperationStopToken(), [&] {
        loop.enqueue([scope] { scope->cancel(); }, WhenFull::exceed);
    });
    while (!isDrained) // The task may stop the loop.
        loop.runUntil([&] { return isDrained; });
    scope->takeResult();
}

AnyOperation::AnyOperation(Job&& work, const OperationOptions& options)
    : object_(make<OperationObject>(std::move(work), options)) {
    for (const AnyOperation& dependency : options.dependencies)
        addDependency(dependency);
}

bool AnyOperation::isExecuting() const noexcept {
    return OperationObject::from(*this).hasStatus(OperationObject::executing);
}

bool AnyOperation::isFinished() const noexcept {
    return OperationObject::from(*this).hasStatus(OperationObject::finished);
}

bool AnyOperation::isCancelled() const noexcept {
    return OperationObject::from(*this).hasStatus(OperationObject::cancelled);
}

void AnyOperation::cancel() const noexcept {
    OperationObject::from(*this).cancel();
}

void AnyOperation::addDependency(const AnyOperation& dependency) const {
    OperationObject::from(*this).addDependency(OperationObject::from(dependency));
}

Subscription AnyOperation::onFinish(Job handler) const {
    if (!handler)
        throw Error(ErrorCode::invalidArgument, "the onFinish handler is empty");
    return OperationObject::from(*this).addFinishHandler(std::move(handler));
}

void AnyOperation::waitUntilFinished() const {
    if (isFinished())
        return;
    if (OperationObject::findRunning() == &OperationObject::from(*this))
        throw Error(ErrorCode::invalidState, "an operation cannot wait for itself");
    const auto latch = std::make_shared<std::latch>(1);
    onFinish([latch] { latch->count_down(); }).detach();
    latch->wait();
}

std::exception_ptr AnyOperation::getError() const {
    return OperationObject::from(*this).retrieveError();
}

void AnyOperation::rethrowError() const {
    if (const std::exception_ptr error = getError())
        std::rethrow_exception(error);
}

AnyOperation::CompletionAwaiter::~CompletionAwaiter() {
    if (isOwner_) // A combinator may discard its child before the child starts.
        operation_.cancel();
}

void AnyOperation::CompletionAwaiter::suspendTask(detail::TaskRoot& root, std::coroutine_handle<> coroutine) {
    resumption_ = operation_.onFinish([task = detail::IntrusivePtr<detail::TaskRoot>(&root),
                                       loop = root.loop(), coroutine] { task->resumeOn(loop, coroutine); });
    root_ = &root;
    if (isOwner_)
        root.setChildWork(this);
}

void AnyOperation::CompletionAwaiter::await_resume() {
    if (root_)
        root_->setChildWork(nullptr);
    operation_.rethrowError();
}

void AnyOperation::CompletionAwaiter::cancelAndNotify(Job completion) noexcept {
    const AnyOperation operation = operation_; // `completion` destroys this awaiter.
    operation.cancel();
    operation.onFinish(std::move(completion)).detach();
}

} // namespace carob
