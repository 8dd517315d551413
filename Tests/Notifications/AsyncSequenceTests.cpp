#include <carob/Notifications/NextChange.h>
#include <carob/Notifications/NextNotification.h>
#include <carob/Notifications/Progress.h>
#include <carob/Notifications/TaskCombinators.h>

#include "TaskRunner.h"

#include <thread>

namespace asyncSequenceTests {

using namespace carob;
using namespace std::chrono_literals;
using namespace taskSupport;

struct SequenceSample {
    int value;
};

/// Consumes `samples` to its end, with -1 for each overflow error.
Task<std::vector<int>> collectValues(AsyncSequence<SequenceSample> samples) {
    for (std::vector<int> values;;) {
        try {
            const std::optional<SequenceSample> sample = co_await samples.next();
            if (!sample)
                co_return values;
            values.push_back(sample->value);
        } catch (const Error& error) {
            EXPECT_STREQ(error.what(),
                         "the sequence dropped 3 elements, because its buffer was at its bufferLimit of 2");
            values.push_back(-1);
        }
    }
}

TEST(AsyncSequence, ReceivesEveryNotificationFromAnotherThread) {
    runTask([]() -> Task<> {
        const NotificationCenter center;
        auto sender = make<Object>();
        auto samples = observeNotifications<SequenceSample>(center, sender);
        const std::jthread producer([&center, sender = std::move(sender)] {
            for (int value = 0; value < 2000; ++value)
                center.post(SequenceSample{value}, sender);
        });
        for (int value = 0; value < 2000; ++value) {
            const std::optional<SequenceSample> sample = co_await samples.next();
            EXPECT_EQ(sample.value().value, value);
        }
    }());
}

TEST(AsyncSequence, AppliesOverflowPolicy) {
    runTask([]() -> Task<> {
        const std::pair<OverflowPolicy, std::vector<int>> cases[]{{OverflowPolicy::fail, {1, -1, 9}},
                                                                  {OverflowPolicy::dropNewest, {1, 9}},
                                                                  {OverflowPolicy::dropOldest, {4, 9}}};
        for (const auto& [policy, expected] : cases) {
            const NotificationCenter center;
            auto samples =
                observeNotifications<SequenceSample>(center, {.bufferLimit = 2, .overflow = policy});
            for (int value = 0; value < 5; ++value)
                center.post(SequenceSample{value});
            co_await samples.next();
            center.post(SequenceSample{9});
            samples.cancel();
            const std::vector<int> values = co_await collectValues(std::move(samples));
            EXPECT_EQ(values, expected);
        }
    }());
    EXPECT_ERROR(invalidArgument, "bufferLimit", (void)observeNotifications({}, "Tick", {.bufferLimit = 0}));
}

TEST(AsyncSequence, TimeoutConsumesNoElement) {
    runTask([]() -> Task<> {
        const NotificationCenter center;
        const auto ticks = observeNotifications(center, "Tick");
        EXPECT_ERROR(timedOut, "timeout", co_await withTimeout(ticks.next(), 1ms));
        center.post("Tick");
        const std::optional<Notification> tick = co_await withTimeout(ticks.next(), 1h);
        EXPECT_EQ(tick.value().name(), "Tick");
    }());
}

TEST(AsyncSequence, ChangesEndWhenObjectIsDeallocated) {
    runTask([]() -> Task<> {
        auto progress = make<Progress>(100);
        EXPECT_ERROR(undefinedKey, "absent", (void)observeChanges(progress, "absent"));
        const auto changes = observeChanges(progress, "completedUnitCount", {.initial = true});
        for (int step = 0; step < 100; ++step)
            progress->advance();
        progress = nullptr;
        int expected = 0;
        while (const std::optional<Change> change = co_await changes.next())
            EXPECT_EQ(change->newValue().as<int>(), expected++);
        EXPECT_EQ(expected, 101);
    }());
}

} // namespace asyncSequenceTests
