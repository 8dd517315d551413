#pragma once

#include <carob/Remote/RemoteServer.h>
#include <carob/Runtime/detail/Mutex.h>

#include <map>

namespace carob::detail {

/// An object with the methods that peers may send to it. Immutable.
class ExportedObject {
public:
    struct Method : RemoteMethod {
        bool returnsTask;
        bool isImplemented;

        [[nodiscard]] std::string_view getSelector() const noexcept { return directSite->name; }
    };

    /// Errors: those of RemoteServer::exportObject(), except for the name.
    ExportedObject(Id target, const RemoteInterface& exportedInterface, const RunLoopRef& methodLoop,
                   std::vector<std::string> keys = {});

    /// Checks that the object is exported under the protocol `name`, unless `name` is empty.
    /// Errors: typeMismatch.
    void requireProtocol(std::string_view name) const;

    /// Errors: unrecognizedSelector unless the protocol declares `selector`.
    [[nodiscard]] const Method& getMethod(std::string_view selector) const;

    /// Errors: undefinedKey unless `key` is one of `observableKeys`.
    [[nodiscard]] const Member& getObservableProperty(std::string_view key) const;

    const Id object;
    const RemoteInterface& interface;
    const RunLoopRef loop;
    const std::vector<std::string> observableKeys;
    const std::vector<Method> methods;
};

class ExportRegistry;

/// The subscription of a named export. Each use of the object happens inside a CallbackCall of it.
class ExportRegistration final : public Callback {
public:
    ExportRegistration(std::weak_ptr<ExportRegistry> registry, std::string_view name)
        : registry_(std::move(registry)), name_(name) {}

    /// Calls `callback` on the thread that withdraws the export.
    Subscription onWithdrawal(Job callback);

private:
    void didCancel() noexcept override;
    void destroyClosure() noexcept override {}

    const std::weak_ptr<ExportRegistry> registry_;
    const std::string name_;
    const IntrusivePtr<CallbackList> withdrawalCallbacks_ =
        IntrusivePtr<CallbackList>::adopt(new CallbackList);
};

/// The receiver of a call. An object that was passed by reference has no registration.
struct ExportHandle {
    std::shared_ptr<const ExportedObject> exported;
    IntrusivePtr<ExportRegistration> registration = {};

    /// Runs `work` unless the export has been withdrawn. Errors: undefinedKey otherwise.
    void runIfExported(FunctionRef<void()> work) const;
};

/// The task that runs one call on its object's loop.
struct MethodTask {
    /// Cancels the task on `loop`, which owns its locals, and never waits for its background work.
    void cancel() noexcept;

    RunLoopRef loop;
    Subscription subscription = {};
};

/// The named objects of a server. Thread-safe.
class ExportRegistry : public std::enable_shared_from_this<ExportRegistry> {
public:
    /// Errors: invalidArgument if `name` is empty or in use.
    Subscription add(std::string_view name, std::shared_ptr<const ExportedObject> exported);
    void remove(const std::string& name, const ExportRegistration& registration) noexcept;
    void removeAll() noexcept { registrations_->close(); }

    /// Owns a method's task that outlives its connection, until cancelAdoptedTasks().
    void adoptTask(MethodTask task);
    void cancelAdoptedTasks() noexcept;

    /// Errors: undefinedKey.
    [[nodiscard]] ExportHandle get(std::string_view name);

    /// Returns a JSON array of RemoteObjectInfo: for the object `name`, or for all if `name` is empty.
    /// Errors: those of get() and ExportedObject::requireProtocol().
    [[nodiscard]] std::string describe(std::string_view name, std::string_view protocolName);

private:
    using Exports = std::map<std::string, ExportHandle, std::less<>>;

    const IntrusivePtr<CallbackList> registrations_ = IntrusivePtr<CallbackList>::adopt(new CallbackList);
    Mutex mutex_;
    Exports exports_ CAROB_GUARDED_BY(mutex_);
    std::vector<MethodTask> adoptedTasks_ CAROB_GUARDED_BY(mutex_);
};

[[nodiscard]] Error createWithdrawalError();

} // namespace carob::detail
