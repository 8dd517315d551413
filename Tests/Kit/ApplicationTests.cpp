#include <carob/Kit/Application.h>

#include "Support/Errors.h"

#include <csignal>
#include <thread>

namespace applicationTests {

using namespace carob;

class LifeCycleDelegate : public Object {
    CAROB_CLASS(LifeCycleDelegate, Object, Adopts<ApplicationDelegate>)
public:
    CAROB_METHOD(void, applicationDidFinishLaunching, ()) {
        log += "launch ";
        onLaunch();
    }
    CAROB_METHOD(bool, applicationShouldTerminate, ()) { return rejectionCount-- <= 0; }
    CAROB_METHOD(void, applicationWillTerminate, ()) { log += "end "; }

    std::string log;
    int rejectionCount = 0;
    std::function<void()> onLaunch = [] {};
};

class LifeCycle : public testing::Test {
protected:
    LifeCycle() { application.addDelegate(delegate); }

    Subscription logNotification(std::string_view name, const char* text) {
        return NotificationCenter::defaultCenter().addObserver(
            name, [this, text](const Notification&) { delegate->log += text; });
    }

    // A shell starts background commands with SIGINT ignored.
    const sighandler_t inheritedHandler = std::signal(SIGINT, SIG_DFL);
    static constexpr const char* arguments[]{"tool", "-v", "file"};
    RunLoop loop;
    Application application{3, arguments};
    Ref<LifeCycleDelegate> delegate = make<LifeCycleDelegate>();
    Subscription launched = logNotification(ApplicationDidFinishLaunching, "launched ");
    Subscription saved = logNotification(ApplicationWillTerminate, "saved");
};

TEST_F(LifeCycle, NotifiesDelegateAndCenterAndReturnsStatus) {
    delegate->onLaunch = [] { std::thread([] { Application::current().terminate(3); }).join(); };
    EXPECT_EQ(application.run(), 3);
    EXPECT_EQ(delegate->log, "launch launched end saved");
    EXPECT_THAT(application.arguments(), testing::ElementsAre("-v", "file"));
}

TEST_F(LifeCycle, DelegateCanRejectTermination) {
    delegate->rejectionCount = 1;
    application.terminate(3);
    application.terminate(4);
    EXPECT_EQ(application.run(), 4);
}

TEST_F(LifeCycle, SignalBypassesTheDelegate) {
    delegate->rejectionCount = 100;
    EXPECT_ERROR(invalidState, "already has", Application second);
    for (const int number : {SIGINT, SIGTERM}) {
        std::raise(number);
        EXPECT_EQ(application.run(), 0);
        EXPECT_EQ(std::exchange(delegate->log, ""), "launch launched end saved");
    }
}

TEST_F(LifeCycle, FailureDoesNotSkipLaterSteps) {
    int reported = 0;
    loop.setErrorHandler([&](const std::exception_ptr&) { ++reported; });
    const Subscription failing = NotificationCenter::defaultCenter().addObserver(
        ApplicationWillTerminate, [](const Notification&) { throw Error(ErrorCode::io, "disk full"); });
    const Subscription later = logNotification(ApplicationWillTerminate, " too");
    loop.stop();
    EXPECT_EQ(application.run(), 1);
    EXPECT_EQ(delegate->log, "launch launched end saved too");

    delegate->log = "";
    delegate->onLaunch = [] { throw std::range_error("no"); };
    EXPECT_EQ(application.run(), 1);
    EXPECT_EQ(delegate->log, "launch end saved too");
    EXPECT_EQ(reported, 3);
}

TEST_F(LifeCycle, RunsUntilItsTaskEnds) {
    const auto failLater = []() -> Task<> {
        co_await delay(std::chrono::milliseconds(1));
        throw Error(ErrorCode::io, "the task failed");
    };
    EXPECT_ERROR(io, "the task failed", static_cast<void>(application.run(failLater())));
    EXPECT_EQ(delegate->log, "launch launched end saved");

    const auto terminateAndWait = []() -> Task<> {
        Application::current().terminate(3);
        co_await delay(std::chrono::hours(1));
    };
    EXPECT_EQ(application.run(terminateAndWait()), 3);
}

} // namespace applicationTests
