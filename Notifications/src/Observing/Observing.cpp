#include <carob/Notifications/Observing.h>

#include "PathWatcher.h"

#include <format>

namespace carob {
namespace detail {
namespace {

NewObserver makeChangeObserver(ChangeHandler handler, const ObserveOptions& options) {
    if (!handler)
        throw Error(ErrorCode::invalidArgument, "cannot observe with an empty callback");
    return {computeChangeFlags(options), [handler = std::move(handler), hasOld = options.oldValue,
                                          hasNew = options.newValue](const ChangeEvent& event) {
                const Change change(event, hasOld, hasNew);
                handler(change);
            }};
}

void sendInitialEvent(Observer& observer, Instance& object, const ObservedKey& key) {
    const Id retained(object);
    AnyValue value;
    key.copy(object, value);
    if (const CallbackCall call{observer})
        observer.route({.keyPath = &key.keyPath,
                        .object = &object,
                        .type = key.type,
                        .oldValue = value.get(),
                        .newValue = value.get(),
                        .isInitial = true},
                       nullptr);
}

PathWatcher& addWatcher(Observer& observer, Instance& root, std::string_view path, PathSteps steps,
                        const ObservedKey* key) {
    return *observer.extras().watchers.emplace_back(
        std::make_unique<PathWatcher>(observer, root, path, std::move(steps), key));
}

Subscription observeThroughWatcher(ObjectObservation& observation, Instance& root, std::string_view path,
                                   PathSteps steps, const ObservedKey* key, NewObserver observer,
                                   bool sendsInitial) {
    PathWatcher& watcher = addWatcher(*observer, root, path, std::move(steps), key);
    Subscription subscription = observation.addIndirectObserver(std::move(observer));
    watcher.relink();
    if (sendsInitial)
        watcher.reportInitial();
    else if (!key)
        watcher.checkReadable();
    return subscription;
}

} // namespace

unsigned computeChangeFlags(const ObserveOptions& options) noexcept {
    return (options.oldValue ? needsOldValue | needsElements : 0) |
           (options.newValue ? needsNewValue | needsElements : 0);
}

Subscription observeKey(Receiver object, std::string_view name, const Type* type, NewObserver observer,
                        const ObserveOptions& options) {
    Instance& instance = requireInstance(object, "observe");
    ObjectObservation* observation = ObjectObservation::of(instance);
    if (!observation)
        return {};
    ObserverList& list = observation->getKeyList(instance, name);
    const ObservedKey& key = *list.key.load(std::memory_order_acquire);
    if (type && *type != *key.type)
        throw Error(ErrorCode::typeMismatch, std::format("the key '{}' of {} is {}, not {}", name,
                                                         key.cls.name(), key.type->name(), type->name()));
    observer->configure(options);
    if (!key.dependencies.empty()) {
        for (const PathSteps& dependency : key.dependencies)
            checkPath(key.cls, dependency);
        return observeThroughWatcher(*observation, instance, name, {{std::string(name), false}}, &key,
                                     std::move(observer), options.initial);
    }
    Observer& added = *observer;
    Subscription subscription = observation->add(instance, list, std::move(observer));
    if (options.initial)
        sendInitialEvent(added, instance, key);
    return subscription;
}

Subscription observePath(Receiver object, std::string_view keyPath, NewObserver observer,
                         const ObserveOptions& options) {
    KeyPathReader reader(keyPath);
    const std::string_view first = reader.next();
    if (reader.isOperator() && getCollectionKind(object) == CollectionKind::dictionary)
        if (const ObjectObservation* observation = ObjectObservation::of(requireInstance(object, "observe")))
            observation->rejectIfDictionary(first);
    if (reader.atEnd())
        return observeKey(object, first, nullptr, std::move(observer), options);
    PathSteps steps = parseSteps(keyPath);
    Instance& instance = requireInstance(object, "observe");
    ObjectObservation* observation = ObjectObservation::of(instance);
    if (!observation)
        return {};
    checkPath(originalClassOf(instance), steps);
    observer->configure(options);
    return observeThroughWatcher(*observation, instance, keyPath, std::move(steps), nullptr,
                                 std::move(observer), options.initial);
}

} // namespace detail

Subscription observe(Receiver object, std::string_view keyPath, ChangeHandler handler,
                     const ObserveOptions& options) {
    return detail::observePath(object, keyPath, detail::makeChangeObserver(std::move(handler), options),
                               options);
}

Subscription observeAllKeys(Receiver object, ChangeHandler handler, const ObserveOptions& options) {
    using namespace detail;
    Instance& instance = requireInstance(object, "observe");
    NewObserver created = makeChangeObserver(std::move(handler), options);
    ObjectObservation* observation = ObjectObservation::of(instance);
    if (!observation)
        return {};
    observation->rejectIfDictionary("all keys");
    Observer& observer = *created;
    observer.configure(options);
    const AllKeys& all = AllKeys::of(originalClassOf(instance));
    for (const ObservedKey* key : all.withDependencies)
        addWatcher(observer, instance, key->name.name(), {{std::string(key->name.name()), false}}, key);

    Subscription subscription = observation->add(instance, observation->allKeysList(), std::move(created));
    if (const ObserverExtras* extras = observer.findExtras())
        for (const std::unique_ptr<PathWatcher>& watcher : extras->watchers)
            watcher->relink();
    if (options.initial)
        for (const ObservedKey* key : all.keys)
            sendInitialEvent(observer, instance, *key);
    return subscription;
}

void batchChanges(FunctionRef<void()> changes) {
    detail::ChangeTransaction::batch(changes);
}

void changeValueForKey(Receiver object, std::string_view key, FunctionRef<void()> change) {
    Instance& instance = detail::requireInstance(object, "report a change of");
    const detail::ObjectObservation* observation = detail::ObjectObservation::find(instance);
    if (const detail::ObservedKey* observed = observation ? observation->findKey(instance, key) : nullptr)
        detail::ChangeTransaction::performChange(instance, *observed, change);
    else
        change();
}

} // namespace carob
