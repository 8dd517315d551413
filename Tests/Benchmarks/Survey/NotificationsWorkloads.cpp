#include "PlainSignals.h"

#include <carob/Notifications.h>
#include <carob/Notifications/Task.h>

#include <condition_variable>
#include <deque>
#include <list>
#include <map>
#include <mutex>
#include <thread>
#include <unordered_map>

namespace survey {
namespace {

using carob::make, carob::Notification, carob::NotificationCenter, carob::Object, carob::RunLoop,
    carob::Subscription;

class Responder : public Object {
    CAROB_CLASS_AS(Responder, Object, "SurveyTaker")
public:
    CAROB_METHOD(void, take, (Sum amount)) { taken += amount; }

    Sum taken = 0;
};

struct Reading {
    Sum value;
};

std::string nameFor(Sum i) {
    return "InventoryItemDidChange" + std::to_string(i);
}

const Pair observersOfOneName(
    "observers_of_one_name",
    [](Sum items, Sum& sum) {
        const NotificationCenter center;
        const auto all = collect(
            items, [&](Sum) { return center.addObserver("Name", [&](const Notification&) { ++sum; }); });
        center.post("Name");
    },
    callManySlots);

const Pair notificationNames(
    "notification_names",
    [](Sum items, Sum& sum) {
        const NotificationCenter center;
        repeat(items, [&](Sum i) {
            center.addObserver(nameFor(i), [&sum, i](const Notification&) { sum += i; }).detach();
        });
        repeat(items, [&](Sum i) { center.post(nameFor(i)); });
    },
    [](Sum items, Sum& sum) {
        std::unordered_map<std::string, Signal<>> center;
        repeat(items, [&](Sum i) { center[nameFor(i)].emplace_back([&sum, i] { sum += i; }); });
        repeat(items, [&](Sum i) { center.at(nameFor(i))(); });
    },
    100'000);

const Pair typedNotifications(
    "typed_notifications",
    [](Sum items, Sum& sum) {
        const NotificationCenter& center = NotificationCenter::defaultCenter();
        const auto sender = make<Object>();
        const Subscription observing =
            center.addObserver<Reading>(sender, [&](const Reading& reading) { sum += reading.value; });
        repeat(items, [&](Sum i) { center.post(Reading{i}, sender); });
    },
    writeOneValue);

/// Registers one observer for each sender, and one for all senders.
const Pair notificationSenders(
    "notification_senders",
    [](Sum items, Sum& sum) {
        const NotificationCenter center;
        const auto senders = collect(items, [](Sum) { return make<Object>(); });
        center.addObserver("Changed", [&](const Notification&) { ++sum; }).detach();
        for (const auto& sender : senders)
            center.addObserver("Changed", sender, [&](const Notification&) { ++sum; }).detach();
        for (const auto& sender : senders)
            center.post("Changed", sender);
    },
    [](Sum items, Sum& sum) {
        std::unordered_map<const int*, Signal<>> center;
        const auto senders = collect(items, [](Sum) { return std::make_shared<int>(); });
        center[nullptr].emplace_back([&] { ++sum; });
        for (const auto& sender : senders)
            center[sender.get()].emplace_back([&] { ++sum; });
        for (const auto& sender : senders) {
            center.at(nullptr)();
            center.at(sender.get())();
        }
    },
    100'000);

/// Each name is queued twice.
const Pair notificationQueue(
    "notification_queue",
    [](Sum items, Sum& sum) {
        const NotificationCenter center;
        center
            .addObserver(carob::anyName, [&](const Notification& received) { sum += received.name().size(); })
            .detach();
        const carob::NotificationQueue queue(center);
        repeat(2 * items, [&](Sum i) { queue.enqueue(Notification(nameFor(i % items))); });
        RunLoop::current().runUntilIdle();
    },
    [](Sum items, Sum& sum) {
        std::list<std::string> queue;
        std::unordered_map<std::string_view, std::list<std::string>::iterator> queued;
        repeat(2 * items, [&](Sum i) {
            queue.push_back(nameFor(i % items));
            if (const auto earlier = queued.extract(queue.back()))
                queue.erase(earlier.mapped());
            queued.emplace(queue.back(), std::prev(queue.end()));
        });
        for (const std::string& name : queue)
            sum += name.size();
    },
    100'000);

const Pair delegates(
    "delegates",
    [](Sum items, Sum& sum) {
        const carob::MulticastDelegate multicast;
        const auto parts = collect(items, [](Sum) { return make<Responder>(); });
        for (const auto& part : parts)
            multicast.add(part, carob::Delivery::immediate);
        multicast.send<"take:">(Sum{2});
        for (const auto& part : parts) {
            multicast.remove(part);
            sum += part->taken;
        }
    },
    [](Sum items, Sum& sum) {
        std::list<std::weak_ptr<Sum>> multicast;
        std::unordered_map<const Sum*, decltype(multicast)::iterator> indexes;
        const auto parts = collect(items, [](Sum) { return std::make_shared<Sum>(); });
        for (const auto& part : parts)
            indexes.emplace(part.get(), multicast.insert(multicast.end(), part));
        for (const auto& weak : multicast)
            *weak.lock() += 2;
        for (const auto& part : parts) {
            multicast.erase(indexes.extract(part.get()).mapped());
            sum += *part;
        }
    },
    100'000);

/// Half of the timers fire immediately, and the others have a long timeout and are cancelled.
const Pair timers(
    "timers",
    [](Sum items, Sum& sum) {
        RunLoop& loop = RunLoop::current();
        const auto all =
            collect(items, [&](Sum i) { return loop.after(std::chrono::hours(i % 2), [&] { ++sum; }); });
        loop.runUntilIdle();
    },
    [](Sum items, Sum& sum) {
        using Clock = std::chrono::steady_clock;
        std::multimap<Clock::time_point, std::function<void()>> schedule;
        repeat(items,
               [&](Sum i) { schedule.emplace(Clock::now() + std::chrono::hours(i % 2), [&] { ++sum; }); });
        for (const auto now = Clock::now(); schedule.begin()->first <= now; schedule.erase(schedule.begin()))
            schedule.begin()->second();
    });

/// One job uses two threads, so the two-thread measurement needs four cores.
const Pair postsToAThread(
    "posts_to_a_thread",
    [](Sum items, Sum& sum) {
        const carob::RunLoopThread worker;
        repeat(items, [&](Sum i) { worker.loop().postWhenRoom([&sum, i] { sum += i; }); });
    },
    [](Sum items, Sum& sum) {
        std::mutex mutex;
        std::condition_variable hasJobs;
        std::vector<std::function<void()>> jobs;
        const std::jthread worker([&] {
            std::vector<std::function<void()>> batch;
            for (Sum done = 0; done < items; done += batch.size()) {
                batch.clear();
                std::unique_lock guard(mutex);
                hasJobs.wait(guard, [&] { return !jobs.empty(); });
                batch.swap(jobs);
                guard.unlock();
                for (const auto& job : batch)
                    job();
            }
        });
        repeat(items, [&](Sum i) {
            const std::lock_guard guard(mutex);
            jobs.emplace_back([&sum, i] { sum += i; });
            hasJobs.notify_one();
        });
    });

carob::Task<Sum> laterValue(Sum value) {
    const auto start = [value](const carob::Resumer<Sum>& resume) { return resume(value), Subscription(); };
    co_return co_await carob::Awaitable<Sum>(start);
}

carob::Task<> addLater(Sum value, Sum* sum) {
    const Sum got = co_await laterValue(value);
    *sum += got;
}

const Pair tasks(
    "tasks",
    [](Sum items, Sum& sum) {
        repeat(items, [&](Sum i) { spawn(addLater(i, &sum)).detach(); });
        RunLoop::current().runUntilIdle();
    },
    [](Sum items, Sum& sum) {
        std::deque<std::function<void()>> jobs;
        repeat(items, [&](Sum i) {
            jobs.emplace_back([&, state = std::make_shared<Sum>(i)] {
                jobs.emplace_back([&sum, state] { sum += *state; });
            });
        });
        for (; !jobs.empty(); jobs.pop_front())
            jobs.front()();
    },
    100'000);

} // namespace
} // namespace survey
