#include <carob/Foundation.h>
#include <carob/Notifications.h>
#include <carob/Notifications/Task.h>
#include <carob/Runtime/Hooks.h>

#include <gtest/gtest.h>

using namespace carob;

namespace {

class HookedCounterService : public Object {
    CAROB_CLASS(HookedCounterService, Object)
public:
    CAROB_METHOD(Task<int>, fetchCount, ()) { co_return 1; }
};

Task<int> addTenToResult(Task<int> task) {
    co_return 10 + co_await std::move(task);
}

Task<> storeCount(Ref<HookedCounterService> service, int& count) {
    count = co_await service->fetchCount();
}

TEST(HookedTask, HookWrapsTheTaskThatAMethodReturns) {
    const auto service = make<HookedCounterService>();
    const Subscription hook = hookInstead(service, "fetchCount", [](Invocation& call) {
        call.proceed();
        call.setResult(addTenToResult(call.takeResult<Task<int>>()));
    });
    RunLoop loop;
    int count = 0;
    const Subscription task = spawn(loop, storeCount(service, count));
    loop.runUntilIdle();
    EXPECT_EQ(count, 11);
}

} // namespace
