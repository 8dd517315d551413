#include "ObservedModels.h"
#include "Support/Errors.h"

#include <atomic>
#include <random>
#include <thread>

namespace observing_randomized_tests {

using namespace observed;

/// Applies random operations to observed objects and to a reference model that predicts the notifications. An
/// object refers only to an object in a later slot, so there are no cycles.
class RandomizedScenario {
public:
    explicit RandomizedScenario(unsigned seed) : random_(seed) {}

    void step() {
        const std::size_t slot = pick(slots_.size());
        if (!slots_[slot].real)
            slots_[slot] = {make<Node>(), std::make_shared<ReferenceNode>()};
        const Slot& chosen = slots_[slot];
        Entry& entry = entries_[pick(entries_.size())];
        switch (pick(12)) {
        case 0: slots_[slot] = {}; break;
        case 1: entry = {}; break;
        case 2: addObserverEntry(entry, chosen, hookDepth); break;
        case 3:
        case 4: addObserverEntry(entry, chosen, static_cast<int>(pick(3))); break;
        case 5:
        case 6: relink(chosen, slot + 1 + pick(2)); break;
        default: set(chosen, static_cast<int>(pick(100)));
        }
        check();
    }

    [[nodiscard]] std::size_t reports() const { return reports_; }

private:
    static constexpr int hookDepth = -1;

    struct ReferenceNode {
        int v = 0;
        std::shared_ptr<ReferenceNode> child;
    };
    struct Slot {
        Ref<Node> real;
        std::shared_ptr<ReferenceNode> reference;
    };
    struct Entry {
        std::weak_ptr<ReferenceNode> root;
        int depth = 0;
        Lines received;
        Lines expected;
        Subscription subscription;

        /// Returns the object at a distance of `links` from the root.
        [[nodiscard]] const ReferenceNode* at(int links) const {
            const ReferenceNode* reference = root.lock().get();
            for (; reference && links > 0; --links)
                reference = reference->child.get();
            return reference;
        }
        [[nodiscard]] bool passes(const ReferenceNode* reference, int below) const {
            for (int links = 0; links < below; ++links)
                if (at(links) == reference)
                    return true;
            return false;
        }
        [[nodiscard]] std::string value() const { return at(depth) ? std::to_string(at(depth)->v) : "nil"; }
    };

    std::size_t pick(std::size_t count) { return random_() % count; }

    static void addObserverEntry(Entry& entry, const Slot& slot, int depth) {
        entry = {slot.reference, depth, {}, {}, {}};
        Lines& received = entry.received;
        if (depth == hookDepth)
            entry.subscription =
                hookAfter(slot.real, "setV:", [&](Invocation&) { received.emplace_back("hook"); });
        else if (depth == 0)
            entry.subscription = observe(slot.real, &Node::v, [&](int a, int b) {
                received.push_back(std::to_string(a) + ">" + std::to_string(b));
            });
        else
            entry.subscription =
                observe(slot.real, depth == 1 ? "child.v" : "child.child.v", [&](const Change& change) {
                    received.push_back(describe(change.oldValue()) + ">" + describe(change.newValue()));
                });
    }

    void set(const Slot& slot, int value) {
        for (Entry& entry : entries_)
            if (entry.at(entry.depth) == slot.reference.get())
                entry.expected.push_back(
                    entry.depth == hookDepth ? "hook" : entry.value() + ">" + std::to_string(value));
        slot.reference->v = value;
        slot.real->v = value;
    }

    void relink(const Slot& slot, std::size_t to) {
        const Slot target = to < slots_.size() ? slots_[to] : Slot();
        std::vector<std::pair<Entry*, std::string>> affected;
        for (Entry& entry : entries_)
            if (entry.passes(slot.reference.get(), entry.depth))
                affected.emplace_back(&entry, entry.value());
        slot.reference->child = target.reference;
        for (const auto& [entry, oldValue] : affected)
            entry->expected.push_back(oldValue + ">" + entry->value());
        slot.real->child = target.real;
    }

    void check() {
        for (Entry& entry : entries_) {
            reports_ += entry.received.size();
            ASSERT_EQ(std::exchange(entry.received, {}), std::exchange(entry.expected, {}));
            ASSERT_EQ(entry.subscription.isActive(), !entry.root.expired());
        }
        for (const Slot& slot : slots_) {
            const auto uses = [&](const Entry& entry) {
                return entry.passes(slot.reference.get(), std::max(entry.depth, 0) + 1);
            };
            if (slot.real) {
                ASSERT_EQ(classOf(slot.real) != Class::of<Node>(),
                          std::any_of(entries_.begin(), entries_.end(), uses));
            }
        }
    }

    std::mt19937 random_;
    std::array<Slot, 5> slots_;
    std::array<Entry, 8> entries_;
    std::size_t reports_ = 0;
};

void runRandomizedScenario(unsigned seed) {
    RandomizedScenario scenario(seed);
    for (int i = 0; i < 5000 && !testing::Test::HasFailure(); ++i)
        scenario.step();
    EXPECT_GT(scenario.reports(), 500U) << "seed " << seed;
}

TEST(ObservingRandomized, MatchesReferenceModel) {
    for (unsigned seed = 1; seed <= 4; ++seed)
        runRandomizedScenario(seed);
}

TEST(ObservingRandomized, MatchesReferenceModelConcurrently) {
    std::vector<std::jthread> threads;
    for (unsigned seed = 11; seed <= 13; ++seed)
        threads.emplace_back(runRandomizedScenario, seed);
}

class SharedNode : public Object {
    CAROB_CLASS_AS(SharedNode, Object, "ObservedSharedNode")
public:
    CAROB_PROPERTY(v, int, Atomic);
    CAROB_PROPERTY(next, Ref<SharedNode>, Atomic);
    CAROB_PROPERTY(other, Ref<SharedNode>, Atomic);
};

TEST(ObservingRandomized, NoCallbackAfterCancel) {
    const auto root = make<SharedNode>();
    root->other = make<SharedNode>();
    std::atomic<int> lateCallCount = 0;
    std::atomic<int> sets = 0;
    std::atomic<int> receivedSetCount = 0;
    const Subscription permanent = observe(root, &SharedNode::v, [&] { ++receivedSetCount; });
    const auto work = [&](unsigned seed) {
        std::mt19937 random(seed);
        struct Registration {
            std::unique_ptr<std::atomic<bool>> isLive;
            Subscription subscription;
        } registrations[4];
        for (int i = 0; i < 3000; ++i) {
            const Ref<SharedNode> node = random() % 2 ? root : root->other();
            Registration& one = registrations[random() % 4];
            const unsigned action = random() % 8;
            if (action < 3) {
                one.subscription.cancel();
                if (one.isLive)
                    *one.isLive = false;
                one.isLive = std::make_unique<std::atomic<bool>>(true);
            }
            const auto call = [&lateCallCount, isLive = one.isLive.get()] {
                lateCallCount += *isLive ? 0 : 1;
            };
            switch (action) {
            case 0: one.subscription = observe(node, &SharedNode::v, call); break;
            case 1: one.subscription = observe(node, "next.v", [call](const Change&) { call(); }); break;
            case 2: one.subscription = hookBefore(node, "setV:", [call](Invocation&) { call(); }); break;
            case 3: node->next = make<SharedNode>(); break;
            case 4: root->other = make<SharedNode>(); break;
            case 5:
                if (const Ref<SharedNode> next = node->next())
                    next->v = i;
                break;
            default: node->v = i; sets += node == root ? 1 : 0;
            }
        }
    };
    const auto runWorkers = [&] {
        std::vector<std::jthread> threads;
        for (unsigned seed = 1; seed <= 3; ++seed)
            threads.emplace_back(work, seed);
    };
    std::atomic<int> lastLeaf = 0;
    const Subscription path =
        observe(root, "next.v", [&](const Change& change) { lastLeaf = change.newValue().as<int>(); });
    runWorkers();
    EXPECT_EQ(lateCallCount, 0);
    EXPECT_EQ(receivedSetCount, sets);
    root->next()->v = -1;
    EXPECT_EQ(lastLeaf, -1);
}

TEST(ObservingRandomized, MutableCallbacksAreSerialized) {
    const auto node = make<SharedNode>();
    std::atomic<int> overlapCount = 0;
    auto detectOverlap = [&overlapCount, isRunning = false]() mutable {
        overlapCount += std::exchange(isRunning, true) ? 1 : 0;
        std::this_thread::yield();
        isRunning = false;
    };
    const Subscription subscriptions[]{
        observe(node, &SharedNode::v, detectOverlap),
        observe(node, "v", [detectOverlap](const Change&) mutable { detectOverlap(); })};
    const auto write = [&] {
        for (int i = 0; i < 100; ++i)
            node->v = i;
    };
    std::thread other(write);
    write();
    other.join();
    EXPECT_EQ(overlapCount, 0);
}

TEST(ObservingRandomized, NoFastPathCallbackAfterCancel) {
    const auto node = make<Node>();
    const std::jthread writer([&](const std::stop_token& stop) {
        for (int i = 0; !stop.stop_requested(); i = (i + 1) % 1000) {
            node->v = i;
            if (i % 100 == 0)
                std::this_thread::yield();
        }
    });
    for (int round = 0; round < 100; ++round) {
        const auto calls = std::make_shared<std::atomic<int>>();
        Subscription subscription = observe(node, &Node::v, [calls] { ++*calls; });
        while (*calls < 2)
            std::this_thread::yield();
        subscription.cancel();
        const int atCancel = *calls;
        ASSERT_EQ(calls.use_count(), 1);
        std::this_thread::yield();
        ASSERT_EQ(*calls, atCancel);
    }
}

} // namespace observing_randomized_tests
