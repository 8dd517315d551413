#pragma once

/// \file
/// Key-value observing: callbacks that run when the values of an object change.
///
/// Ownership: see Subscription. An observer does not retain the object, and is cancelled when the object is
/// deallocated.
/// Threads: observers can be added and cancelled on any thread. A callback runs on the thread that makes the
/// change, unless ObserveOptions names a run loop. A `mutable` callback runs on one thread at a time. Adding
/// an observer reads the object if it has a key path or the `initial` option.
/// Re-entry: a callback may add or cancel observers, release the object or write the key. Before such a
/// write, the remaining observers receive the change in progress, so each receives every change in order.
/// Errors: the writer receives the first exception from a callback, after the other callbacks have run. A
/// write throws `cycle` if it would nest more than 2,000 levels deep or nearly exhaust the stack.

#include <carob/Foundation/CollectionProxies.h>
#include <carob/Notifications/Observer.h>
#include <carob/Runtime/CallbackFunction.h>
#include <carob/Runtime/detail/SerializedCallable.h>

#include <functional>

namespace carob {

using ChangeHandler = CallbackFunction<void(const Change&)>;

/// A property attribute: a change along any of these key paths is a change of the property too.
///
///     CAROB_COMPUTED(fullName, std::string, DependsOn<"first", "last">) { return first() + " " + last(); }
template <FixedString... Paths> struct DependsOn {
    /// \cond
    static constexpr std::string_view list[]{Paths.view()...};
    static constexpr std::span<const std::string_view> paths{list};
    static constexpr Attribute attribute{"dependsOn", {}, &paths};
    /// \endcond
};

/// A property attribute: only willChangeValueForKey() and didChangeValueForKey() notify its observers.
struct ManualNotice {
    static constexpr Attribute attribute{"manualNotice"};
};

/// Calls `handler` for each change of `keyPath`.
///
/// A path, such as `school.name` or `students.@sum.credits`, follows its intermediate objects as they are
/// replaced or become nil. The keys of a MutableDictionary are its string keys, present or not.
/// Errors: undefinedKey; syntax; nilValue; unsupported for any other Foundation value.
CAROB_EXPORT Subscription observe(Receiver object, std::string_view keyPath, ChangeHandler handler,
                                  const ObserveOptions& options = {});

/// Observes every property of `object`, every key that has to-many accessors, and every key whose changes are
/// reported manually. Errors: nilValue; unsupported for a Foundation value.
CAROB_EXPORT Subscription observeAllKeys(Receiver object, ChangeHandler handler,
                                         const ObserveOptions& options = {});

/// Observes every object that is strongly reachable from `root`, as reported changes add and remove objects.
///
/// `handler` is called for each key that is stored, has to-many accessors or is reported manually. Transient
/// properties are neither reported nor followed, and a change to an equal value is skipped. Threads: the
/// objects must be changed by one thread at a time.
CAROB_EXPORT Subscription observeGraph(Receiver root, ChangeHandler handler);

/// Runs `changes`, and then reports each changed key once, as a change from its first value to its last. This
/// applies to every object that this thread changes. Batches may nest. The changes are reported even if
/// `changes` throws.
CAROB_EXPORT void batchChanges(FunctionRef<void()> changes);

/// Runs `change` between willChangeValueForKey() and didChangeValueForKey(), even if it throws.
CAROB_EXPORT void changeValueForKey(Receiver object, std::string_view key, FunctionRef<void()> change);

/// Begins a manual change of the elements of the ordered collection `key`. For an insertion, `indexes` are
/// those that the elements will have. Pair it with didChange(). Errors: invalidArgument if `kind` is
/// `setting`.
CAROB_EXPORT void willChange(Receiver object, std::string_view key, ChangeKind kind, const IndexSet& indexes);

/// Reports the change that willChange() began with the same arguments. Errors: outOfRange for invalid
/// `indexes`.
CAROB_EXPORT void didChange(Receiver object, std::string_view key, ChangeKind kind, const IndexSet& indexes);

/// Begins a manual change that applies `mutation` with `elements` to the set `key`. Pair it with didChange().
/// Observers receive only the elements whose membership the mutation changes.
CAROB_EXPORT void willChange(Receiver object, std::string_view key, SetMutation mutation,
                             const AnySet& elements);

/// Reports the change that willChange() began with the same arguments.
CAROB_EXPORT void didChange(Receiver object, std::string_view key, SetMutation mutation,
                            const AnySet& elements);

/// Runs `change` between the indexed forms of willChange() and didChange(). An insertion or a removal that
/// throws is not reported.
CAROB_EXPORT void changeValueForKey(Receiver object, std::string_view key, ChangeKind kind,
                                    const IndexSet& indexes, FunctionRef<void()> change);

/// Runs `change` between the set forms of willChange() and didChange(). It is not reported if it throws.
CAROB_EXPORT void changeValueForKey(Receiver object, std::string_view key, SetMutation mutation,
                                    const AnySet& elements, FunctionRef<void()> change);

/// Adds an observer in Cocoa's style. `observer` is held weakly, and is sent
/// `observeValueForKeyPath:ofObject:change:context:` or
///
///     CAROB_METHOD(void, observeValueForKeyPath,
///                  (const std::string& keyPath, const Id& object, const Change& change, const Id& context))
///
/// until it is removed or either object is deallocated. `context` is retained, unless it is `object` or
/// `observer`. Errors: those of observe(); unrecognizedSelector if `observer` has neither method.
CAROB_EXPORT void addObserver(Receiver object, Receiver observer, std::string_view keyPath,
                              const ObserveOptions& options = {}, const Id& context = {});

/// Cancels the latest matching addObserver(), like Subscription::cancel(). Returns false if none matches.
CAROB_EXPORT bool removeObserver(Receiver object, Receiver observer, std::string_view keyPath);
CAROB_EXPORT bool removeObserver(Receiver object, Receiver observer, std::string_view keyPath,
                                 const Id& context);

namespace detail {
CAROB_EXPORT [[noreturn]] void throwPriorUnsupported();
}

/// Observes a property without boxing its values. The parameters of `callback` are one of:
///
/// - `(const T& oldValue, const T& newValue)`, which copies the old value. The initial call passes the
/// current
///   value twice.
/// - `(const T& newValue)`, or none.
/// - `(CollectionChange)` or `(const Change&)`. Only these two support the `prior` option.
///
/// `newValue` may refer to the property itself. Errors: nilValue; typeMismatch for an object of another
/// class.
template <class Owner, detail::AnyProperty P, class F>
Subscription observe(Receiver object, P Owner::*, F callback, const ObserveOptions& options = {}) {
    using namespace detail;
    using T = typename P::Value;
    const Class owner = Class::of<Owner>();
    if (originalClassOf(object) != owner)
        (void)Id(Adopt{}, retainAsKindOf(object, owner));
    const auto start = [&]<class... A>(unsigned flags, bool supportsPrior, auto call) {
        if (options.prior && !supportsPrior)
            throwPriorUnsupported();
        auto closure = [callback = ThreadSafeCallable<F, A...>(std::move(callback)),
                        call](const ChangeEvent& event) { call(callback, event); };
        return observeKey(object, P::key(), &typeOf<T>(), {flags, std::move(closure)}, options);
    };
    if constexpr (std::is_invocable_v<F&, const T&, const T&>)
        return start.template operator()<const T&, const T&>(
            needsOldValue | needsOldCollection | needsNewValue | needsNewCollection, false,
            [](const auto& f, const ChangeEvent& event) {
                f(*static_cast<const T*>(event.oldValue), *static_cast<const T*>(event.newValue));
            });
    else if constexpr (std::is_invocable_v<F&, const T&>)
        return start.template operator()<const T&>(
            needsNewValue | needsNewCollection, false,
            [](const auto& f, const ChangeEvent& event) { f(*static_cast<const T*>(event.newValue)); });
    else if constexpr (std::is_invocable_v<F&, CollectionChange>)
        return start.template operator()<CollectionChange>(
            0, true, [](const auto& f, const ChangeEvent& event) {
                forEachRun(event, [&](CollectionChange run) { f(run); });
            });
    else if constexpr (std::is_invocable_v<F&, const Change&>)
        return observe(object, P::key(), std::move(callback), options);
    else if constexpr (std::is_invocable_v<F&>)
        return start(0, false, [](const auto& f, const ChangeEvent&) { f(); });
    else
        static_assert(sizeof(F*) == 0, "carob: an observer takes (oldValue, newValue), (newValue), "
                                       "(CollectionChange), (const Change&) or nothing");
}

} // namespace carob
