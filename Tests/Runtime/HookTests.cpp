#include "Fixtures.h"

#include <malloc.h>

namespace hook_tests {

using namespace fixtures;

class Upper : public Thing {
    CAROB_CLASS(Upper, Thing)
public:
    Log log;
    CAROB_METHOD(void, foo, ()) { log.emplace_back("Upper"); }
    CAROB_METHOD(void, bar, ()) { log.emplace_back("bar"); }
    CAROB_METHOD(void, keep, (std::string text)) { log.push_back(std::move(text)); }
};
class Lower : public Upper {
    CAROB_CLASS(Lower, Upper)
public:
    CAROB_METHOD(void, foo, ()) {
        log.emplace_back("Lower");
        foo.super();
    }
};

Hook note(const std::string& text) {
    return [text](Invocation& call) { call.target().as<Upper>()->log.push_back(text); };
}

Log run(const Ref<Upper>& object, Selector selector) {
    send(object, selector);
    return std::exchange(object->log, {});
}

TEST(Hook, RunsOnceAcrossSuperCall) {
    const auto lower = make<Lower>();
    const Subscription onUpper = hookBefore(Class::of<Upper>(), "foo", note("upper hook"));
    const Subscription onLower = hookBefore(Class::of<Lower>(), "foo", note("lower hook"));
    const Subscription onObject = hookAfter(lower, "foo", note("object hook"));
    EXPECT_THAT(run(lower, "foo"), ElementsAre("lower hook", "Lower", "upper hook", "Upper", "object hook"));
}

TEST(Hook, CancelInSubclassKeepsSuperclassHook) {
    const Subscription onBar = hookBefore(Class::of<Upper>(), "bar", note("hook"));
    hookBefore(Class::of<Lower>(), "foo", note("gone")).cancel();
    EXPECT_THAT(run(make<Lower>(), "bar"), ElementsAre("hook", "bar"));
    EXPECT_THAT(run(make<Lower>(), "foo"), ElementsAre("Lower", "Upper"));
}

TEST(Hook, InstanceHooksAreIndependent) {
    const auto x = make<Upper>();
    const auto y = make<Upper>();
    const Subscription first = hookBefore(x, "foo", note("1"));
    const Subscription second = hookBefore(x, "foo", note("2"));
    Subscription third = hookBefore(y, "foo", note("3"));
    EXPECT_EQ(classOf(x), classOf(y));
    EXPECT_EQ(classOf(x).name(), "KVONotifying_Upper");
    EXPECT_EQ(x->className(), "Upper");
    third.cancel();
    EXPECT_EQ(classOf(y), Class::of<Upper>());
    EXPECT_THAT(run(x, "foo"), ElementsAre("1", "2", "Upper"));
    EXPECT_THAT(run(y, "foo"), ElementsAre("Upper"));
}

TEST(Hook, InsteadHooksCancelInAnyOrder) {
    const auto counter = make<DestructionCounter>();
    const auto wrap = [&](int factor) {
        return hookInstead(counter, "add:", [factor](Invocation& call) {
            EXPECT_EQ(call.selector().name(), "add:");
            call.setArgument(0, call.argument<int>(0) + 1);
            call.proceed();
            call.setResult(call.result<int>() * factor);
        });
    };
    Subscription first = wrap(10);
    const Subscription second = wrap(2);
    EXPECT_EQ(counter->add(1), 200);
    first.cancel();
    first.cancel();
    EXPECT_EQ(counter->add(1), 18);
}

TEST(Hook, OnlyInsteadHookControlsProceed) {
    const auto counter = make<DestructionCounter>();
    const Subscription skip = hookInstead(counter, "setValue:", [](Invocation&) {});
    counter->value = 1;
    EXPECT_EQ(counter->value(), 7);
    const Subscription bad = hookBefore(counter, "add:", [](Invocation& call) { call.proceed(); });
    EXPECT_ERROR(invalidState, "hookInstead", counter->add(1));
    EXPECT_ERROR(unrecognizedSelector, "did you mean 'add:'", (void)hookBefore(counter, "add", note("")));
}

TEST(Hook, AfterHookReadsMovedArgument) {
    const auto upper = make<Upper>();
    const Subscription hook = hookAfter(
        upper, "keep:", [&](Invocation& call) { upper->log.push_back(call.argument<std::string>(0)); });
    upper->keep("text");
    EXPECT_THAT(upper->log, ElementsAre("text", "text"));
}

TEST(Hook, SurvivesSwizzling) {
    const Class cls = createSubclass(Class::of<Upper>());
    const auto object = cls.instantiate().as<Upper>();
    const Subscription onClass = hookBefore(cls, "foo", note("class"));
    const Subscription onObject = hookBefore(object, "foo", note("object"));
    cls.exchangeMethods("foo", "bar");
    EXPECT_THAT(run(object, "foo"), ElementsAre("object", "class", "bar"));
}

TEST(Hook, DeallocHookRunsBeforeDestructors) {
    int destructionCount = 0;
    int valueSeen = 0;
    auto counter = make<DestructionCounter>(&destructionCount);
    const Subscription hook = hookBefore(counter, "dealloc", [&](Invocation& call) {
        valueSeen = call.target().as<DestructionCounter>()->value + destructionCount;
    });
    counter = nullptr;
    EXPECT_EQ(valueSeen, 7);
    EXPECT_EQ(destructionCount, 1);
    EXPECT_FALSE(hook.isActive());
}

TEST(Hook, MayReleaseItsTarget) {
    int destructionCount = 0;
    auto counter = make<DestructionCounter>(&destructionCount);
    const Subscription hook = hookBefore(counter, "add:", [&](Invocation&) { counter = nullptr; });
    EXPECT_EQ(counter->add(1), 8);
    EXPECT_EQ(destructionCount, 1);
}

TEST(Hook, TraceLogsEachMessageOnce) {
    const auto traced = make<Lower>();
    Log lines;
    const auto log = [&](std::string_view line) { lines.emplace_back(line); };
    Subscription trace = traceMessages(traced, log);
    traced->foo();
    make<Lower>()->bar();
    trace = traceMessages(Class::of<Upper>(), log);
    traced->bar();
    trace.cancel();
    traced->foo();
    EXPECT_THAT(lines, ElementsAre("-[Lower foo]", "-[Lower bar]"));
}

TEST(Hook, RepeatedHookingDoesNotLeak) {
    const Class cls = createSubclass(Class::of<DestructionCounter>());
    cls.addMethod("subtract:", [](DestructionCounter& self, int x) { return self.value - x; });
    const auto counter = cls.instantiate().as<DestructionCounter>();
    const auto rounds = [&](int count) {
        for (int i = 0; i < count; ++i) {
            const Subscription hook =
                hookBefore(i % 2 == 0 ? Receiver(counter) : Receiver(cls), "add:", [](Invocation&) {});
            cls.exchangeMethods("add:", "subtract:");
            ASSERT_EQ(counter->add(1), i % 2 == 0 ? 6 : 8);
        }
    };
    rounds(100);
    const std::size_t before = mallinfo2().uordblks;
    rounds(20'000);
    EXPECT_LE(mallinfo2().uordblks, before + 10'000);
}

} // namespace hook_tests
