#include "Fixtures.h"

#include <functional>
#include <memory>

namespace forwarding_tests {

using namespace fixtures;

class Stepper : public Thing {
    CAROB_CLASS(Stepper, Thing)
public:
    static inline Log log;

    CAROB_CLASS_METHOD(bool, resolveInstanceMethod, (Selector selector)) {
        log.push_back("resolve " + std::string(selector.name()));
        if (selector == Selector("lazy") && !self.instancesRespondTo(selector))
            self.addMethod(selector, [](Stepper&) { return 1; });
        return false;
    }
    CAROB_CLASS_METHOD(bool, resolveClassMethod, (Selector selector)) {
        return self.metaclass().addMethod(selector, [](Class) { return 2; });
    }
    CAROB_METHOD(Id, forwardingTargetForSelector, (Selector)) {
        log.emplace_back("target");
        return this;
    }
    CAROB_METHOD(void, forwardInvocation, (Invocation & call)) {
        log.emplace_back("invocation");
        forwardInvocation.super(call);
    }
};

TEST(Forwarding, StepsRunInOrder) {
    const auto stepper = make<Stepper>();
    Stepper::log.clear();
    EXPECT_ERROR(unrecognizedSelector, "-[Stepper fly]: unrecognized selector", send<"fly">(stepper));
    EXPECT_ERROR(unrecognizedSelector, "fly", send<"fly">(stepper));
    EXPECT_THAT(Stepper::log, ElementsAre("resolve fly", "target", "invocation", "target", "invocation"));
}

TEST(Forwarding, ResolverResultIsIgnored) {
    EXPECT_TRUE(make<Stepper>()->respondsToSelector("lazy"));
    EXPECT_EQ((send<"lazy", int>(make<Stepper>())), 1);
    EXPECT_EQ((send<"lazyToo", int>(Class::of<Stepper>())), 2);
}

TEST(Forwarding, ErrorSuggestsNearestSelector) {
    EXPECT_ERROR(unrecognizedSelector, "did you mean 'setValue:'?",
                 send<"setVaule:">(make<DestructionCounter>(), 1));
    EXPECT_ERROR(unrecognizedSelector, "+[DestructionCounter add:]",
                 send<"add:">(Class::of<DestructionCounter>(), 1));
}

class Deputy : public Thing {
    CAROB_CLASS(Deputy, Thing)
public:
    CAROB_PROPERTY(principal, Weak<Id>);
    CAROB_METHOD(Id, forwardingTargetForSelector, (Selector)) { return principal().lock(); }
    CAROB_METHOD(bool, respondsToSelector, (Selector selector) const) {
        return respondsToSelector.super(selector) ||
               send<"respondsToSelector:", bool>(principal().lock(), selector);
    }
};

class Recorder : public Proxy {
    CAROB_CLASS(Recorder, Proxy)
public:
    std::function<void(Invocation&)> take;

    CAROB_METHOD(MethodSignature, methodSignatureForSelector, (Selector)) {
        return MethodSignature::fromEncoding("@@:");
    }
    CAROB_METHOD(void, forwardInvocation, (Invocation & call)) { take(call); }
};

Ref<Recorder> recorder(std::function<void(Invocation&)> take) {
    auto created = make<Recorder>();
    created->take = std::move(take);
    return created;
}

TEST(Forwarding, TargetReceivesTypedAndBoxedMessages) {
    const auto counter = make<DestructionCounter>();
    counter->next = make<DestructionCounter>();
    const auto deputy = make<Deputy>();
    deputy->principal = counter;
    EXPECT_EQ((send<"add:", int>(deputy, 1)), 8);
    EXPECT_EQ(sendBoxed(deputy, "next").as<DestructionCounter>(), counter->next());
    EXPECT_TRUE(deputy->respondsToSelector("add:"));
    const auto proxy = recorder([&](Invocation& call) { call.invokeWithTarget(counter); });
    EXPECT_EQ(sendBoxed(proxy, "next").as<DestructionCounter>(), counter->next());
}

TEST(Forwarding, CycleThrows) {
    const auto a = make<Deputy>();
    const auto b = make<Deputy>();
    a->principal = b;
    b->principal = a;
    EXPECT_ERROR(cycle, "forward to each other", send<"fly">(a));
    EXPECT_ERROR(cycle, "forward to each other", sendBoxed(a, "fly"));
}

TEST(Forwarding, ProxyForwardsIntrospection) {
    const auto counter = make<DestructionCounter>();
    const auto proxy = recorder([&](Invocation& call) { call.invokeWithTarget(counter); });
    EXPECT_TRUE(Class::of<Proxy>().superclass().isNil());
    EXPECT_TRUE(proxy->isKindOfClass(Class::of<DestructionCounter>()) && proxy->respondsToSelector("add:"));
    EXPECT_FALSE(proxy->respondsToSelector("fly"));
}

TEST(Forwarding, ForwardedSelectorCanBeHooked) {
    const auto counter = make<DestructionCounter>();
    const auto deputy = make<Deputy>();
    deputy->principal = counter;
    int seen = 0;
    const Subscription hook = hookAfter(deputy, "add:", [&](Invocation& call) { seen = call.result<int>(); });
    EXPECT_EQ((send<"add:", int>(deputy, 2)), 9);
    EXPECT_EQ(seen, 9);
    EXPECT_ERROR(invalidArgument, "step of forwarding",
                 (void)hookBefore(deputy, "forwardInvocation:", [](Invocation&) {}));
}

TEST(Invocation, GetsAndSetsArgumentsAndResult) {
    const auto counter = make<DestructionCounter>();
    const auto proxy = recorder([&](Invocation& call) {
        EXPECT_ERROR(invalidState, "no result", (void)call.result<int>());
        EXPECT_ERROR(outOfRange, "no argument 1", (void)call.argument<int>(1));
        EXPECT_ERROR(typeMismatch, "0.5", call.setArgument(0, 0.5));
        call.setArgument(0, call.argument<long>(0) * 10);
        call.setSelector("add:");
        call.invokeWithTarget(counter);
        call.setResult(call.result<int>() + 100);
    });
    EXPECT_EQ((send<"anything:", int>(proxy, 2)), 127);
}

TEST(Invocation, UnsetResultIsDefaultConstructed) {
    EXPECT_EQ((send<"text", std::string>(recorder([](Invocation&) {}))), "");
}

TEST(Invocation, CopyOwnsItsArguments) {
    const Class cls = createSubclass(Class::of<Thing>());
    cls.addMethod("join::", [](Thing&, std::string text, const std::function<std::string()>& more) {
        return text.append(more());
    });
    std::vector<Invocation> saved;
    const auto proxy = recorder([&](Invocation& call) { saved.push_back(call); });
    send<"join::", std::string>(proxy, std::string(30, 'x'),
                                std::function<std::string()>([] { return "!"; }));
    EXPECT_ERROR(unsupported, "cannot be copied", send<"take:">(proxy, std::make_unique<int>()));
    Invocation later = Invocation::of("other");
    later = saved.at(0);
    saved.clear();
    later.setTarget(cls.instantiate());
    for (int run = 0; run < 2; ++run) {
        later.invoke();
        EXPECT_EQ(later.result<std::string>(), std::string(30, 'x') + "!");
    }
}

TEST(Invocation, BuildsFromTypeEncoding) {
    Invocation call("add:", MethodSignature::fromEncoding("d@:q"));
    call.setArgument(0, 3);
    call.invokeWithTarget(make<DestructionCounter>());
    EXPECT_EQ(call.result<double>(), 10);
    EXPECT_ERROR(invalidArgument, "takes 0 arguments, but the signature is int(int)",
                 Invocation("add", MethodSignature::of<int(int)>()));
}

} // namespace forwarding_tests
