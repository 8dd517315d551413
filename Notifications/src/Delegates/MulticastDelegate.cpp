#include <carob/Notifications/MulticastDelegate.h>

#include <carob/Runtime/Error.h>

#include "Observing/LifetimeBinding.h"

#include <algorithm>
#include <format>
#include <unordered_set>

namespace carob {
namespace detail {

CAROB_DEFINE_CLASS(Multicaster, "MulticastDelegate");

constinit PerClass<ImplementedSites> implementedSites;

namespace {

class BoundDelegateEntry final : public DelegateEntry {
public:
    BoundDelegateEntry(Receiver delegate, const Delivery& delivery) : DelegateEntry(delegate, delivery) {}

    LifetimeBinding lifetimeBindings;

    /// Cancels the entry after the calls that are already queued for it have run.
    void retire() noexcept {
        if (!hasQueued())
            return cancelWithoutWaiting();
        retain();
        loop()->enqueue([ending = Subscription(this)] {}, WhenFull::exceed);
    }

private:
    void didCancel() noexcept override { lifetimeBindings.unbind(); }
};

std::vector<IntrusivePtr<BoundDelegateEntry>> collectDelegateEntries(CallbackList& list) {
    std::vector<IntrusivePtr<BoundDelegateEntry>> entries;
    for (CallbackWalk walk(list); auto* entry = walk.next<BoundDelegateEntry>();)
        entries.emplace_back(entry);
    return entries;
}

/// Returns the entries for `delegate` in `list`. It searches the list or the delegate's bindings, whichever
/// is shorter.
std::vector<IntrusivePtr<DelegateEntry>> findDelegateEntries(Receiver delegate, CallbackList& list) {
    std::vector<IntrusivePtr<DelegateEntry>> entries;
    if (list.size() <= countBoundCallbacks(delegate)) {
        for (CallbackWalk walk(list); auto* entry = walk.next<DelegateEntry>();)
            if (entry->isFor(delegate))
                entries.emplace_back(entry);
        return entries;
    }
    for (const auto& callback : getBoundCallbacks(delegate))
        if (&callback->list() == &list)
            entries.emplace_back(static_cast<DelegateEntry*>(callback.get()));
    return entries;
}

bool respondsTo(const Id& object, Selector selector) {
    return send<"respondsToSelector:", bool>(object, selector);
}

Id findFirstResponder(const Multicaster& multicaster, Selector selector) {
    for (CallbackWalk walk(*multicaster.entries); const auto* entry = walk.next<DelegateEntry>();)
        if (Id delegate = entry->delegate(); respondsTo(delegate, selector))
            return delegate;
    return {};
}

void invokeIfImplemented(Invocation& invocation, const DelegateEntry& entry) {
    if (const Id delegate = entry.delegate(); respondsTo(delegate, invocation.selector()))
        invocation.invokeWithTarget(delegate);
}

/// Whether `from` is the multicaster `to`, or a multicaster that has it among its delegates, at any depth.
bool multicastReaches(const Id& from, Word to) {
    if (!from.is<Multicaster>())
        return false;
    std::vector<Id> pending{from};
    std::unordered_set<Word> seen;
    while (!pending.empty()) {
        const Id next = std::move(pending.back());
        pending.pop_back();
        if (next.word() == to)
            return true;
        if (next.is<Multicaster>() && seen.insert(next.word()).second)
            std::ranges::move(MulticastDelegate::from(next).delegates(), std::back_inserter(pending));
    }
    return false;
}

} // namespace

bool respondsUncached(Instance& object, const Site& site, Selector selector) {
    const Class cls = classOf(object);
    if (!cls.instancesRespondTo(selector))
        return send<"respondsToSelector:", bool>(object, selector);
    implementedSites[cls].at[site.bucket].store(&site, std::memory_order_relaxed);
    return true;
}

void throwUncopyableArguments(const Site& site) {
    throw Error(
        ErrorCode::unsupported,
        std::format("cannot queue '{}' for a delegate, because an argument cannot be copied", site.name));
}

void throwDeallocatingArgument(Receiver object) {
    throw Error(ErrorCode::invalidState,
                std::format("cannot queue a call whose argument, a {}, is being destroyed",
                            originalClassOf(object).name()));
}

void requireProtocol(Receiver delegate, Protocol protocol) {
    requireInstance(delegate, "add a delegate");
    for (const ProtocolMethod& method : protocol.methods())
        if (method.isRequired && !respondsTo(delegate, method.selector))
            throw Error(ErrorCode::invalidArgument, std::format("{} lacks '{}', which protocol {} requires",
                                                                originalClassOf(delegate).name(),
                                                                method.selector.name(), protocol.name()));
}

void DelegateEntry::destroyClosure() noexcept {
    delegate_ = {};
    if (hasQueued())
        loop()->enqueue([last = IntrusivePtr<Callback>(this)] {}, WhenFull::exceed);
}

Multicaster::~Multicaster() {
    for (const auto& entry : collectDelegateEntries(*entries))
        entry->retire();
}

bool Multicaster::respondsToSelectorBody(Selector selector) const {
    return respondsToSelector.super(selector) || !findFirstResponder(*this, selector).isNil();
}

MethodSignature Multicaster::methodSignatureForSelectorBody(Selector selector) {
    if (const MethodSignature own = methodSignatureForSelector.super(selector))
        return own;
    if (const Id responder = findFirstResponder(*this, selector); !responder.isNil())
        return send<"methodSignatureForSelector:", MethodSignature>(responder, selector);
    return MethodSignature::fromEncoding("v@:" + std::string(selector.argumentCount(), '@'));
}

void Multicaster::forwardInvocationBody(Invocation& invocation) {
    FirstError errors;
    for (CallbackWalk walk(*entries); auto* entry = walk.next<DelegateEntry>();) {
        try {
            if (!entry->loop()) {
                invokeIfImplemented(invocation, *entry);
                continue;
            }
            for (std::size_t index = 0; index < invocation.argumentCount(); ++index)
                if (invocation.signature().argumentTypes()[index]->kind == TypeKind::object)
                    requireQueueable(invocation.argument<Id>(index));
            auto copy = std::make_unique<Invocation>(invocation);
            copy->setTarget(nullptr);
            entry->enqueue([copy = std::move(copy)](const DelegateEntry& responder) {
                invokeIfImplemented(*copy, responder);
            });
        } catch (...) {
            errors.keepCurrent();
        }
    }
    errors.rethrowIfAny();
}

} // namespace detail

MulticastDelegate::MulticastDelegate() : MulticastDelegate(make<detail::Multicaster>().word()) {}

Class MulticastDelegate::classObject() {
    return Class::of<detail::Multicaster>();
}

MulticastDelegate MulticastDelegate::from(const Id& object) {
    return MulticastDelegate(detail::toWord(&*object.as<detail::Multicaster>()));
}

void MulticastDelegate::add(Receiver delegate, const Delivery& delivery) const {
    detail::requireInstance(delegate, "add a delegate");
    if (detail::multicastReaches(delegate, word()))
        throw Error(ErrorCode::cycle,
                    "cannot add a delegate that would pass its messages back to the sender");
    auto* entry = new detail::BoundDelegateEntry(delegate, delivery);
    Subscription subscription = entries().add(entry);
    entry->lifetimeBindings.bindToObject(delegate, *entry);
    subscription.detach();
}

void MulticastDelegate::remove(Receiver delegate) const {
    for (const auto& entry : detail::findDelegateEntries(delegate, entries()))
        entry->cancel();
}

void MulticastDelegate::remove(Receiver delegate, const Delivery& delivery) const {
    for (const auto& entry : detail::findDelegateEntries(delegate, entries()))
        if (entry->loop() && delivery.loop() ? *entry->loop() == *delivery.loop()
                                             : entry->loop() == delivery.loop())
            entry->cancel();
}

void MulticastDelegate::removeAll() const {
    for (const auto& entry : detail::collectDelegateEntries(entries()))
        entry->cancel();
}

bool MulticastDelegate::contains(Receiver delegate) const {
    return !detail::findDelegateEntries(delegate, entries()).empty();
}

std::vector<Id> MulticastDelegate::delegates() const {
    std::vector<Id> alive;
    for (detail::CallbackWalk walk(entries()); const auto* entry = walk.next<detail::DelegateEntry>();)
        if (Id delegate = entry->delegate(); !delegate.isNil())
            alive.push_back(std::move(delegate));
    return alive;
}

void MulticastDelegate::visitOnTheirLoops(FunctionRef<void(const detail::DelegateEntry&)> visit) const {
    for (const auto& entry : detail::collectDelegateEntries(entries())) {
        const auto guardedVisit = [&] {
            if (const detail::CallbackCall call{*entry})
                visit(*entry);
        };
        if (!entry->loop())
            guardedVisit();
        else if (!entry->loop()->isClosed())
            entry->loop()->postAndWait(guardedVisit);
    }
}

} // namespace carob
