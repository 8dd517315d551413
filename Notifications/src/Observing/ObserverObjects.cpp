#include <carob/Notifications/Observing.h>

#include "ObjectObservation.h"

#include <carob/Runtime/Weak.h>

#include <algorithm>
#include <format>

namespace carob {
namespace detail {

/// The observer that one call of addObserver() creates.
class Registration final : public Observer {
public:
    Registration(Instance& object, Instance& observer, Selector selector, std::string_view path,
                 const ObserveOptions& options, const Id& context)
        : Observer(computeChangeFlags(options)), observer_(toWord(&observer)), selector_(selector),
          path_(path), hasOld_(options.oldValue), hasNew_(options.newValue), context_(context.word()) {
        if (context.word() != toWord(&object) && context.word() != toWord(&observer))
            retainedContext_ = context;
        (void)extras();
    }

    [[nodiscard]] bool matches(std::string_view path, const Id* context) const {
        return path == path_ && (!context || isEqual(*context, Id(Adopt{}, context_.retainedWord())) ||
                                 context->word() == context_.word());
    }

    /// Returns true for exactly one of the threads that try to remove this registration.
    bool claim() noexcept { return !isClaimed_.exchange(true); }

    void addToTable() {
        observation().withRegistrations([&](std::unique_ptr<Registrations>& table) {
            if (isCancelled() || std::exchange(isInTable_, true))
                return;
            if (!table)
                table = std::make_unique<Registrations>();
            (*table)[observer_.word()].push_back(this);
        });
    }

    void receive(const ChangeEvent& event) override {
        // The observer may remove itself during the initial notification.
        if (event.isInitial)
            addToTable();
        const Id observer(Adopt{}, observer_.retainedWord());
        const Change change(event, hasOld_, hasNew_);
        send(observer, selector_, path_, change.object(), change, Id(Adopt{}, context_.retainedWord()));
    }

private:
    [[nodiscard]] ObjectObservation& observation() const noexcept {
        return *static_cast<ObserverList&>(list()).owner;
    }

    void didCancel() noexcept override {
        observation().withRegistrations([&](std::unique_ptr<Registrations>& table) {
            if (const auto found = table ? table->find(observer_.word()) : Registrations::iterator();
                table && found != table->end()) {
                std::erase(found->second, this);
                if (found->second.empty())
                    table->erase(found);
            }
        });
        Observer::didCancel();
    }
    void destroyClosure() noexcept override { retainedContext_ = {}; }

    const WeakHandle observer_;
    const Selector selector_;
    const std::string path_;
    const bool hasOld_;
    const bool hasNew_;
    const WeakHandle context_;
    Id retainedContext_;
    bool isInTable_ = false; // Guarded by the observation's lock.
    std::atomic<bool> isClaimed_{false};
};

namespace {

Selector findObservingSelector(Instance& observer) {
    static const Selector labeled("observeValueForKeyPath:ofObject:change:context:");
    static const Selector unlabeled("observeValueForKeyPath::::");
    for (const Selector selector : {labeled, unlabeled})
        if (send<"respondsToSelector:", bool>(observer, selector))
            return selector;
    throw Error(ErrorCode::unrecognizedSelector,
                std::format("{} cannot observe, because it has no method '{}'",
                            originalClassOf(observer).name(), labeled.name()));
}

bool removeRegistration(Receiver object, Receiver observer, std::string_view keyPath, const Id* context) {
    ObjectObservation* observation =
        object.instance() ? ObjectObservation::find(*object.instance()) : nullptr;
    if (!observation)
        return false;
    std::vector<IntrusivePtr<Registration>> candidates;
    observation->withRegistrations([&](const std::unique_ptr<Registrations>& table) {
        if (table && table->contains(observer.word()))
            for (Registration* registration : table->at(observer.word()))
                candidates.emplace_back(registration);
    });
    for (; !candidates.empty(); candidates.pop_back()) {
        if (candidates.back()->matches(keyPath, context) && candidates.back()->claim()) {
            candidates.back()->cancel();
            return true;
        }
    }
    return false;
}

} // namespace
} // namespace detail

void addObserver(Receiver object, Receiver observer, std::string_view keyPath, const ObserveOptions& options,
                 const Id& context) {
    using namespace detail;
    Instance& observed = requireInstance(object, "observe");
    Instance& observerInstance = requireInstance(observer, "add as an observer");
    const Selector selector = findObservingSelector(observerInstance);
    if (isDeallocating(observed) || isDeallocating(observerInstance))
        return;
    const Id retained[]{observed, observerInstance};
    NewObserver created(new Registration(observed, observerInstance, selector, keyPath, options, context));
    auto& registration = static_cast<Registration&>(*created);
    Subscription subscription = observePath(observed, keyPath, std::move(created), options);
    registration.addToTable();
    registration.cancelOnDeallocation(observerInstance);
    subscription.detach();
}

bool removeObserver(Receiver object, Receiver observer, std::string_view keyPath) {
    return detail::removeRegistration(object, observer, keyPath, nullptr);
}

bool removeObserver(Receiver object, Receiver observer, std::string_view keyPath, const Id& context) {
    return detail::removeRegistration(object, observer, keyPath, &context);
}

} // namespace carob
