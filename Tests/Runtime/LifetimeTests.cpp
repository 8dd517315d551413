#include "Fixtures.h"
#include "Support/Sanitizers.h"
#include "Support/SmallStack.h"

#include <map>
#include <thread>

namespace lifetime_tests {

using namespace fixtures;

struct OtherBase {
    virtual ~OtherBase() = default;
    long other = 5;
};

class Narrator : public OtherBase, public Thing {
    CAROB_CLASS(Narrator, Thing)
public:
    explicit Narrator(Log& log) : log_(log) { log_.push_back(who()); }
    ~Narrator() override { log_.push_back(who()); }
    CAROB_METHOD(std::string, who, ()) { return "base"; }
    CAROB_PROPERTY(count, int);

protected:
    Log& log_;
};
class alignas(64) SubNarrator final : public Narrator {
    CAROB_CLASS(SubNarrator, Narrator)
public:
    explicit SubNarrator(Log& log) : Narrator(log) { log_.push_back(who()); }
    ~SubNarrator() override { log_.push_back(who()); }
    CAROB_METHOD(std::string, who, ()) { return "derived"; }
};

TEST(Lifetime, ConstructorDispatchMatchesVirtualCalls) {
    Log log;
    {
        const auto narrator = make<SubNarrator>(log);
        narrator->count = 3;
        EXPECT_EQ(narrator->count + narrator->other, 8);
        EXPECT_EQ(reinterpret_cast<std::uintptr_t>(narrator.get()) % 64, 0U);
    }
    EXPECT_THAT(log, ElementsAre("base", "derived", "derived", "base"));
    EXPECT_ERROR(unsupported, "no default constructor", (void)Class::of<Narrator>().instantiate());
}

class Embedding : public Thing {
    CAROB_CLASS(Embedding, Thing)
    DestructionCounter inner_;
};

TEST(Lifetime, ConstructionWithoutMakeThrows) {
    EXPECT_ERROR(invalidState, "make<T>()", const DestructionCounter onTheStack);
    EXPECT_ERROR(invalidState, "make<T>()", (void)make<Embedding>());
}

const AssociationKey firstKey;
const AssociationKey secondKey;

class Thrower : public DestructionCounter {
    CAROB_CLASS(Thrower, DestructionCounter)
public:
    Thrower(int* destructionCount, Weak<DestructionCounter>& weak) : DestructionCounter(destructionCount) {
        weak = this;
        setAssociatedObject(this, firstKey, make<DestructionCounter>(destructionCount));
        throw Error(ErrorCode::io, "cannot start");
    }
};

TEST(Lifetime, ThrowingConstructorDoesNotLeak) {
    int destructionCount = 0;
    Weak<DestructionCounter> weak;
    EXPECT_ERROR(io, "cannot start", (void)make<Thrower>(&destructionCount, weak));
    EXPECT_EQ(destructionCount, 2);
    EXPECT_FALSE(weak.lock());
}

class DestructorHook : public Thing {
    CAROB_CLASS(DestructorHook, Thing)
public:
    explicit DestructorHook(std::function<void(DestructorHook*)> onDestruction)
        : onDestruction_(std::move(onDestruction)) {}
    ~DestructorHook() { onDestruction_(this); }

private:
    std::function<void(DestructorHook*)> onDestruction_;
};

TEST(Lifetime, WeakReferenceFromDestructorIsNil) {
    Weak<DestructorHook> weak;
    bool wasNil = false;
    (void)make<DestructorHook>([&](DestructorHook* self) {
        weak = Ref<DestructorHook>(self);
        wasNil = !weak.lock();
    });
    EXPECT_TRUE(wasNil && weak.isExpired() && !weak.lock());
}

TEST(Lifetime, WeakReferencesAreIndependentAcrossThreads) {
    constexpr int threadCount = 20;
    constexpr int objectCount = 4200; // More than one block of side records.
    std::vector<std::vector<std::pair<Ref<DestructionCounter>, Weak<DestructionCounter>>>> created(
        threadCount);
    {
        std::vector<std::jthread> threads;
        for (auto& pairs : created)
            threads.emplace_back([&pairs] {
                for (int i = 0; i < objectCount; ++i) {
                    const auto counter = make<DestructionCounter>();
                    pairs.emplace_back(i % 2 == 0 ? counter : nullptr, counter);
                }
            });
    }
    int wrong = 0;
    for (auto& pairs : created)
        for (auto& [strong, weak] : pairs) {
            wrong += weak.lock() == strong ? 0 : 1;
            strong = nullptr;
            wrong += weak.isExpired() ? 0 : 1;
            weak = {};
        }
    EXPECT_EQ(wrong, 0);
}

TEST(Lifetime, ReleaseRacingWeakLockDestroysOnce) {
    int destructionCount = 0;
    constexpr int rounds = 300;
    for (int round = 0; round < rounds; ++round) {
        auto counter = make<DestructionCounter>(&destructionCount);
        const std::jthread reader([mine = counter]() mutable {
            const Weak<DestructionCounter> weak = std::exchange(mine, nullptr);
            for (int i = 0; i < 50; ++i)
                if (const Ref<DestructionCounter> alive = weak.lock()) {
                    EXPECT_EQ(alive->value(), 7);
                }
        });
        std::this_thread::yield();
        counter = nullptr;
    }
    EXPECT_EQ(destructionCount, rounds);
}

TEST(Lifetime, ReferenceEscapingDestructorIsZombie) {
    Id escaped;
    (void)make<DestructorHook>([&](DestructorHook* self) { escaped = self; });
    EXPECT_ERROR(deallocatedInstance, "-[DestructorHook class]", send<"class", Class>(escaped));
}

TEST(Lifetime, LongChainIsReleasedOnSmallStack) {
    const int length = reduceIfSanitized(1'000'000);
    int destructionCount = 0;
    Ref<DestructionCounter> head;
    for (int i = 0; i < length; ++i) {
        auto link = make<DestructionCounter>(&destructionCount);
        link->next.store(std::move(head));
        head = std::move(link);
    }
    onSmallStack([&] { head = nullptr; });
    EXPECT_EQ(destructionCount, length);
}

TEST(Association, RetainedValueIsReleasedOnce) {
    int destructionCount = 0;
    auto owner = make<Thing>();
    setAssociatedObject(owner, firstKey, make<DestructionCounter>(&destructionCount));
    setAssociatedObject(owner, secondKey, make<DestructionCounter>(&destructionCount),
                        AssociationPolicy::retainNonatomic);
    setAssociatedObject(owner, firstKey, nullptr);
    EXPECT_TRUE(associatedObject(owner, firstKey).isNil());
    EXPECT_EQ(destructionCount, 1);
    removeAssociatedObjects(owner);
    EXPECT_EQ(destructionCount, 2);
    const auto makeValue = [&]() -> Id { return make<DestructionCounter>(&destructionCount); };
    EXPECT_EQ(associatedObject(owner, firstKey, makeValue).word(),
              associatedObject(owner, firstKey, makeValue).word());
    owner = nullptr;
    EXPECT_EQ(destructionCount, 3);
}

TEST(Association, KeysAreIndependent) {
    static std::array<AssociationKey, 500> keys;
    int destructionCount = 0;
    auto owner = make<Thing>();
    std::vector<Weak<DestructionCounter>> values;
    for (const AssociationKey& each : keys) {
        const auto value = make<DestructionCounter>(&destructionCount);
        setAssociatedObject(owner, each, value);
        values.emplace_back(value);
    }
    for (std::size_t i = 0; i < keys.size(); i += 2)
        setAssociatedObject(owner, keys[i], nullptr, AssociationPolicy::assign);
    EXPECT_EQ(destructionCount, 250);
    for (std::size_t i = 0; i < keys.size(); ++i)
        EXPECT_EQ(associatedObject(owner, keys[i]).as<DestructionCounter>(), values[i].lock());
    EXPECT_FALSE(associatedObject(owner, keys[0], [] { return Id(make<Thing>()); }).isNil());
    owner = nullptr;
    EXPECT_EQ(destructionCount, 500);
}

TEST(Association, UnretainedPoliciesDetectDeallocation) {
    const auto owner = make<Thing>();
    auto value = make<DestructionCounter>();
    setAssociatedObject(owner, firstKey, value, AssociationPolicy::weak);
    setAssociatedObject(owner, secondKey, value, AssociationPolicy::assign);
    EXPECT_EQ(associatedObject(owner, secondKey).as<DestructionCounter>(), value);
    value = nullptr;
    EXPECT_TRUE(associatedObject(owner, firstKey).isNil());
    EXPECT_ERROR(deallocatedInstance, "assign", (void)associatedObject(owner, secondKey));
}

TEST(Association, CopyPolicyStoresCopy) {
    const Class copyable = createSubclass(Class::of<Thing>());
    copyable.addMethod("copy", [](Thing&) { return make<DestructionCounter>(); });
    const auto owner = make<Thing>();
    setAssociatedObject(owner, firstKey, copyable.instantiate(), AssociationPolicy::copy);
    EXPECT_TRUE(associatedObject(owner, firstKey).is<DestructionCounter>());
}

TEST(Association, ReadIsSafeDuringReplacement) {
    const auto owner = make<Thing>();
    setAssociatedObject(owner, firstKey, make<DestructionCounter>());
    const std::jthread writer([&] {
        for (int i = 0; i < 5000; ++i)
            setAssociatedObject(owner, firstKey, make<DestructionCounter>());
    });
    for (int i = 0; i < 5000; ++i)
        ASSERT_EQ(associatedObject(owner, firstKey).as<DestructionCounter>()->add(1), 8);
}

TEST(Zombie, ReportsClassSelectorAndStack) {
    setZombiesEnabled(true);
    const Instance* dangling = make<DestructionCounter>().get();
    setZombiesEnabled(false);
    EXPECT_ERROR(deallocatedInstance,
                 "-[DestructionCounter add:]: message sent to deallocated instance\nfreed at:\n  ",
                 send<"add:", int>(dangling, 1));
}

TEST(Leaks, CountsInstancesWhileEnabled) {
    auto uncounted = make<DestructionCounter>();
    setInstanceCountingEnabled(true);
    std::vector<Id> kept{make<Thing>(), make<DestructionCounter>(), make<DestructionCounter>(),
                         make<DestructionCounter>()};
    setInstanceCountingEnabled(false);
    uncounted = nullptr;
    kept.pop_back();
    EXPECT_THAT(liveInstanceCounts(), ElementsAre(testing::FieldsAre(Class::of<DestructionCounter>(), 2),
                                                  testing::FieldsAre(Class::of<Thing>(), 1)));
}

class Family : public Thing {
    CAROB_CLASS(Family, Thing)
public:
    CAROB_PROPERTY(children, std::vector<Ref<Family>>);
    CAROB_PROPERTY(friends, std::map<std::string, Id>);
    CAROB_PROPERTY(parent, Weak<Family>);
};

TEST(Leaks, RetainCycleIsReportedAsPath) {
    const auto parent = make<Family>();
    const auto child = make<Family>();
    parent->children = {make<Family>(), child, child};
    child->parent = parent;
    EXPECT_EQ(findRetainCycle(parent), std::nullopt);
    child->friends.replace("best", parent);
    EXPECT_EQ(findRetainCycle(parent), "Family.children[1].friends.best -> Family");
    child->friends.remove("best");
    setAssociatedObject(child, firstKey, child);
    EXPECT_EQ(findRetainCycle(parent), "Family.(associated) -> Family");
    removeAssociatedObjects(child);
}

} // namespace lifetime_tests
