#include "ExportedObject.h"

#include "Frames/EncodedValue.h"

#include <carob/Archiving/JSON.h>
#include <carob/Notifications/detail/JobCallback.h>
#include <carob/Remote/RemoteInspection.h>

#include <algorithm>
#include <format>
#include <ranges>

namespace carob::detail {
namespace {

/// Formats a range of names as a list for an error message.
template <class Names> std::string joinRemoteNames(Names&& names) {
    std::string text;
    for (const std::string_view name : names)
        text.append(text.empty() ? "" : ", ").append(name);
    return text.empty() ? "none" : text;
}

/// Bounds a peer's text in an error message.
std::string_view truncatePeerName(std::string_view name) noexcept {
    return name.substr(0, 256);
}

std::vector<ExportedObject::Method> resolveExportedMethods(const Id& object,
                                                           const RemoteInterface& interface) {
    const Class cls = originalClassOf(requireInstance(object, "export"));
    std::vector<ExportedObject::Method> methods;
    for (const RemoteMethod& method : interface.methods) {
        const Selector selector(method.directSite->name);
        if (std::ranges::contains(methods, selector.name(), &ExportedObject::Method::getSelector))
            continue;
        const MethodSignature signature = cls.signatureOf(selector);
        const bool isImplemented = signature || send<"respondsToSelector:", bool>(object, selector) ||
                                   !send<"forwardingTargetForSelector:", Id>(object, selector).isNil();
        if (!isImplemented && method.isRequired)
            throw Error(ErrorCode::invalidArgument,
                        std::format("{} lacks the method '{}', which the protocol {} requires", cls.name(),
                                    selector.name(), interface.names.front()));
        const bool returnsTask =
            signature ? signature.resultType() == *method.taskSite->signature->result : method.declaresTask;
        // Dispatch would discard a Task of another type without running it.
        if (signature && !returnsTask && signature.resultType().kind == TypeKind::opaque &&
            signature.resultType() != *method.result.type)
            throw Error(ErrorCode::typeMismatch,
                        std::format("the method '{}' of {} returns {}, but the protocol {} declares {}",
                                    selector.name(), cls.name(), signature.resultType().name(),
                                    interface.names.front(), getRemoteTypeName(method.result)));
        methods.push_back({method, returnsTask, isImplemented});
    }
    return methods;
}

RemoteObjectInfo describeExportedObject(std::string_view name, const ExportedObject& exported) {
    RemoteObjectInfo info{
        std::string(name), std::string(exported.interface.names.front()), {}, exported.observableKeys};
    for (const ExportedObject::Method& method : exported.methods) {
        if (!method.isImplemented)
            continue;
        info.methods.push_back({std::string(method.getSelector()), {}, getRemoteTypeName(method.result)});
        for (const RemoteValueType& argument : method.arguments)
            info.methods.back().argumentTypes.push_back(getRemoteTypeName(argument));
    }
    return info;
}

} // namespace

ExportedObject::ExportedObject(Id target, const RemoteInterface& exportedInterface,
                               const RunLoopRef& methodLoop, std::vector<std::string> keys)
    : object(std::move(target)), interface(exportedInterface), loop(methodLoop),
      observableKeys(std::move(keys)), methods(resolveExportedMethods(object, interface)) {
    const Class cls = originalClassOf(object);
    for (const std::string& key : observableKeys)
        if (const Member* member = cls.member(key); !member || !member->isProperty)
            throw Error(
                ErrorCode::undefinedKey,
                std::format("observableKeys lists '{}', which is not a property of {}", key, cls.name()));
}

void ExportedObject::requireProtocol(std::string_view name) const {
    if (!name.empty() && !std::ranges::contains(interface.names, name))
        throw Error(ErrorCode::typeMismatch,
                    std::format("the caller expects the protocol {}, but the object is exported as {}",
                                truncatePeerName(name), interface.names.front()));
}

const ExportedObject::Method& ExportedObject::getMethod(std::string_view selector) const {
    const auto found = std::ranges::find(methods, selector, &Method::getSelector);
    if (found == methods.end())
        throw Error(ErrorCode::unrecognizedSelector,
                    std::format("the receiver's protocol {} has no method '{}'; its methods are: {}",
                                interface.names.front(), truncatePeerName(selector),
                                joinRemoteNames(methods | std::views::transform(&Method::getSelector))));
    return *found;
}

const Member& ExportedObject::getObservableProperty(std::string_view key) const {
    if (!std::ranges::contains(observableKeys, key))
        throw Error(ErrorCode::undefinedKey,
                    std::format("the key '{}' is not observable; the observable keys are: {}",
                                truncatePeerName(key), joinRemoteNames(observableKeys)));
    return *originalClassOf(object).member(key);
}

Subscription ExportRegistration::onWithdrawal(Job callback) {
    return withdrawalCallbacks_->add(new JobCallback(std::move(callback)));
}

void ExportRegistration::didCancel() noexcept {
    if (const auto registry = registry_.lock())
        registry->remove(name_, *this);
    for (CallbackWalk walk(*withdrawalCallbacks_); auto* callback = walk.next<JobCallback>();)
        callback->job();
    withdrawalCallbacks_->close();
}

Error createWithdrawalError() {
    return {ErrorCode::undefinedKey, "the server has withdrawn the object"};
}

void ExportHandle::runIfExported(FunctionRef<void()> work) const {
    if (!registration)
        return work();
    const CallbackCall isExported{*registration};
    if (!isExported)
        throw createWithdrawalError();
    work();
}

void MethodTask::cancel() noexcept {
    // Cancelling does not wait inside a callback, such as a timer's or one that a walk is visiting.
    if (loop.isOnThisThread()) {
        const auto list = IntrusivePtr<CallbackList>::adopt(new CallbackList);
        const Subscription entry = list->add(new JobCallback([this] { subscription.cancel(); }));
        for (CallbackWalk walk(*list); auto* callback = walk.next<JobCallback>();)
            callback->job();
        return;
    }
    try {
        loop.after({}, [task = std::move(subscription)]() mutable { task.cancel(); }).detach();
    } catch (const Error&) { // NOLINT(bugprone-empty-catch): destroying the loop has cancelled the task.
    }
}

void ExportRegistry::adoptTask(MethodTask task) {
    const MutexLock lock(mutex_);
    if (adoptedTasks_.size() == adoptedTasks_.capacity()) {
        std::erase_if(adoptedTasks_, [](MethodTask& adopted) {
            if (adopted.subscription.isActive())
                return false;
            adopted.subscription.detach();
            return true;
        });
        adoptedTasks_.reserve(2 * adoptedTasks_.size()); // Keeps the sweeps linear in total.
    }
    adoptedTasks_.push_back(std::move(task));
}

void ExportRegistry::cancelAdoptedTasks() noexcept {
    MutexLock lock(mutex_);
    std::vector<MethodTask> tasks = std::exchange(adoptedTasks_, {});
    lock.unlock();
    for (MethodTask& task : tasks)
        task.cancel();
}

Subscription ExportRegistry::add(std::string_view name, std::shared_ptr<const ExportedObject> exported) {
    if (name.empty())
        throw Error(ErrorCode::invalidArgument, "the name of an exported object is empty");
    auto* registration = new ExportRegistration(weak_from_this(), name);
    Subscription subscription = registrations_->add(registration);
    ExportHandle handle{std::move(exported), IntrusivePtr<ExportRegistration>(registration)};
    const MutexLock lock(mutex_);
    if (!exports_.try_emplace(std::string(name), std::move(handle)).second)
        throw Error(ErrorCode::invalidArgument, std::format("an object is already exported as '{}'", name));
    return subscription;
}

void ExportRegistry::remove(const std::string& name, const ExportRegistration& registration) noexcept {
    Exports::node_type removed; // Releasing the object runs user code, so it follows the unlock.
    const MutexLock lock(mutex_);
    if (const auto found = exports_.find(name);
        found != exports_.end() && found->second.registration.get() == &registration)
        removed = exports_.extract(found);
}

ExportHandle ExportRegistry::get(std::string_view name) {
    const MutexLock lock(mutex_);
    const auto found = exports_.find(name);
    if (found == exports_.end())
        throw Error(ErrorCode::undefinedKey,
                    std::format("the server exports no object named '{}'; its objects are: {}",
                                truncatePeerName(name), joinRemoteNames(std::views::keys(exports_))));
    return found->second;
}

std::string ExportRegistry::describe(std::string_view name, std::string_view protocolName) {
    std::vector<RemoteObjectInfo> objects;
    if (name.empty() && protocolName.empty()) {
        const MutexLock lock(mutex_);
        for (const auto& [exportedName, handle] : exports_)
            objects.push_back(describeExportedObject(exportedName, *handle.exported));
    } else {
        const ExportHandle handle = get(name);
        handle.exported->requireProtocol(protocolName);
        objects.push_back(describeExportedObject(name, *handle.exported));
    }
    return toJSON(objects);
}

} // namespace carob::detail
