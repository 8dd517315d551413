#include "Fixtures.h"

#include <carob/Runtime/detail/CallbackList.h>

#include <latch>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <thread>

namespace concurrent_callback_tests {

using namespace fixtures;

class CallTarget : public Thing {
    CAROB_CLASS(CallTarget, Thing)
public:
    CAROB_METHOD(void, first, (bool)) {}
    CAROB_METHOD(void, second, (bool)) {}
};

constexpr int callsPerThread = 50;

void callOnTwoThreads(FunctionRef<void()> call) {
    std::latch started(2);
    std::latch finished(
        2); // A thread that exited early would pass its frames on, and count as the same thread.
    const auto run = [&] {
        started.arrive_and_wait();
        for (int i = 0; i < callsPerThread; ++i)
            call();
        finished.arrive_and_wait();
    };
    const std::jthread other(run);
    run();
}

/// Sleeps between the read and the write, so that overlapping calls lose an increment.
int incrementSlowly(int& count) {
    const int oldValue = count;
    std::this_thread::sleep_for(std::chrono::microseconds(20));
    return count = oldValue + 1;
}

TEST(MutableCallback, HookCallsDoNotOverlap) {
    const auto target = make<CallTarget>();
    std::atomic<int> lastCount = 0;
    const Subscription hook = hookBefore(
        target, "first:", [&, count = 0](Invocation&) mutable { lastCount = incrementSlowly(count); });
    callOnTwoThreads([&] { target->first(false); });
    EXPECT_EQ(lastCount, 2 * callsPerThread);
}

TEST(MutableCallback, TraceLogCallsDoNotOverlap) {
    const auto target = make<CallTarget>();
    std::atomic<int> lastCount = 0;
    const Subscription trace = traceMessages(
        target, [&, count = 0](std::string_view) mutable { lastCount = incrementSlowly(count); });
    callOnTwoThreads([&] { target->first(false); });
    EXPECT_EQ(lastCount, 2 * callsPerThread);
}

TEST(MutableCallback, MethodCallsDoNotOverlap) {
    const Class cls = createSubclass(Class::of<Thing>());
    cls.addMethod("increment", [count = 0](const Id&) mutable { return incrementSlowly(count); });
    const Id object = cls.instantiate();
    callOnTwoThreads([&] { send<"increment">(object); });
    EXPECT_EQ((send<"increment", int>(object)), 2 * callsPerThread + 1);
}

TEST(MutableCallback, MutualCallsOnTwoThreadsDoNotDeadlock) {
    const auto target = make<CallTarget>();
    std::latch bothEntered(2);
    std::atomic<int> callCount = 0;
    const auto makeHook = [&](Selector other) {
        return [&, other](Invocation& call) mutable {
            ++callCount;
            if (!call.argument<bool>(0))
                return;
            bothEntered.arrive_and_wait();
            send(target, other, false);
            send(target, call.selector(), false);
        };
    };
    const Subscription firstHook = hookBefore(target, "first:", makeHook("second:"));
    const Subscription secondHook = hookBefore(target, "second:", makeHook("first:"));
    std::jthread other([&] { target->first(true); });
    target->second(true);
    other.join();
    EXPECT_EQ(callCount, 6);
}

TEST(ConstCallback, CallsMayOverlap) {
    const auto target = make<CallTarget>();
    std::latch bothEntered(2);
    const Subscription hook =
        hookBefore(target, "first:", [&](Invocation&) { bothEntered.arrive_and_wait(); });
    const std::jthread other([&] { target->first(false); });
    target->first(false);
    EXPECT_TRUE(bothEntered.try_wait());
}

/// Makes `membarrier` fail with EPERM on this thread.
bool denyMembarrier() {
    sock_filter instructions[]{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                               BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_membarrier, 0, 1),
                               BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
                               BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    const sock_fprog program{std::size(instructions), instructions};
    return prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0 &&
           prctl(PR_SET_SECCOMP, long{SECCOMP_MODE_FILTER}, &program) == 0;
}

/// Exits with 0 if this thread's frame and a new thread's both use fences after `membarrier` has failed.
[[noreturn]] void cancelWithoutMembarrier() {
    const auto target = make<CallTarget>();
    Subscription cancelled = hookBefore(target, "first:", [](Invocation&) {});
    const Subscription remaining = hookBefore(target, "first:", [](Invocation&) {});
    callOnTwoThreads([&] { target->first(false); });
    if (!denyMembarrier())
        std::_Exit(2);
    cancelled.cancel();
    std::atomic<bool> usesFences = true;
    callOnTwoThreads([&] {
        target->first(false);
        if (!detail::nextFrame->needsFence || !detail::nextFrame->needsSlowPath)
            usesFences = false;
    });
    std::_Exit(usesFences ? 0 : 1);
}

TEST(MembarrierDeathTest, FailureAfterStartupEnablesFences) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(cancelWithoutMembarrier(), testing::ExitedWithCode(0), "");
}

} // namespace concurrent_callback_tests
