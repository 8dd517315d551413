#include "Fixtures.h"

#include <latch>
#include <thread>

struct ClassTestsPoint {
    double x = 0;
    std::array<int, 3> counts{};
};
template <> struct carob::TypeTraits<ClassTestsPoint> {
    using Fields = carob::Fields<Field<"x", &ClassTestsPoint::x>, Field<"counts", &ClassTestsPoint::counts>>;
};

namespace class_tests {

using namespace fixtures;

Log& loads() {
    static Log log;
    return log;
}

CAROB_CATEGORY(DestructionCounter, LoadedLast) {
    loads().emplace_back("category");
}

class LoadedBase : public Thing {
    CAROB_CLASS(LoadedBase, Thing)
    CAROB_LOAD() { loads().emplace_back("base"); }
};
class LoadedMiddle : public LoadedBase {
    CAROB_CLASS(LoadedMiddle, LoadedBase)
};
class LoadedLeaf : public LoadedMiddle {
    CAROB_CLASS(LoadedLeaf, LoadedMiddle)
    CAROB_LOAD() { loads().emplace_back("leaf"); }
};

TEST(Class, LoadRunsInOrder) {
    EXPECT_THAT(loads(), ElementsAre("base", "leaf", "category"));
}

TEST(Class, MetaclassChainEndsAtRoot) {
    const Class root = Class::of<Thing>();
    const Class counter = classOf(make<DestructionCounter>());
    EXPECT_EQ(counter.superclass(), root);
    EXPECT_TRUE(root.superclass().isNil());
    EXPECT_EQ(classOf(counter), counter.metaclass());
    EXPECT_EQ(counter.metaclass().superclass(), root.metaclass());
    EXPECT_EQ(counter.metaclass().metaclass(), root.metaclass());
    EXPECT_EQ(root.metaclass().metaclass(), root.metaclass());
    EXPECT_EQ(root.metaclass().superclass(), root);
    EXPECT_EQ((send<"class", Class>(counter)), counter);
    EXPECT_EQ(Id(counter).as<Class>(), counter);
}

class KnownOnlyByName : public Thing {
    CAROB_CLASS(KnownOnlyByName, Thing)
    CAROB_PROPERTY(value, int) = 3;
};

TEST(Class, IsFoundAndInstantiatedByName) {
    EXPECT_EQ((send<"value", int>(Class::named("KnownOnlyByName").instantiate())), 3);
    EXPECT_THAT(Class::all(), testing::Contains(Class::named("LoadedMiddle")));
    EXPECT_TRUE(Class::find("Absent").isNil());
    EXPECT_ERROR(unknownClass, "static library", (void)Class::named("Absent"));
}

namespace first {
class Duplicate : public Thing {
    CAROB_CLASS(Duplicate, Thing)
};
} // namespace first
namespace second {
class Duplicate : public Thing {
    CAROB_CLASS(Duplicate, Thing)
};
class Proxy : public Thing {
    CAROB_CLASS(Proxy, Thing)
};
} // namespace second
template <class T> class Box : public Thing {
    CAROB_CLASS_AS(Box, Thing, (std::is_same_v<T, int> ? "IntBox" : "OtherBox"))
public:
    CAROB_PROPERTY(content, T);
};

TEST(Class, DuplicateNameThrows) {
    EXPECT_ERROR(duplicateClass, "CAROB_CLASS_AS", (void)make<first::Duplicate>());
    EXPECT_ERROR(duplicateClass, "second::Duplicate", (void)Class::named("Duplicate"));
    EXPECT_EQ(make<Box<int>>()->className(), "IntBox");
    EXPECT_EQ(make<Box<double>>()->className(), "OtherBox");
}

TEST(Class, UserClassMayShadowLibraryClass) {
    EXPECT_NE(Class::of<second::Proxy>(), Class::of<Proxy>());
    EXPECT_EQ(Class::named("Proxy"), Class::of<second::Proxy>());
}

class InitializedBase : public Thing {
    CAROB_CLASS(InitializedBase, Thing)
public:
    static inline Log log;
    CAROB_CLASS_METHOD(void, initialize, ()) {
        log.emplace_back(self.name());
        (void)self.instantiate();
    }
};
class InitializedLeaf : public InitializedBase {
    CAROB_CLASS(InitializedLeaf, InitializedBase)
};

TEST(Class, InitializeRunsOncePerClass) {
    const auto leaf = make<InitializedLeaf>();
    const Subscription hook = hookBefore(leaf, "class", [](Invocation&) {});
    (void)leaf->className();
    (void)make<InitializedBase>();
    EXPECT_THAT(InitializedBase::log, ElementsAre("InitializedBase", "InitializedLeaf"));
}

TEST(Class, ThrowingInitializeIsRetried) {
    const Class cls = createSubclass(Class::of<Thing>());
    const Class subclass = createSubclass(cls);
    bool hasConfig = false;
    int successCount = 0;
    Id escaped;
    cls.addMethod("dealloc", [](const Id&) {});
    cls.metaclass().addMethod("initialize", [&](Class self) {
        if (self != cls)
            return;
        escaped = subclass.instantiate();
        if (!hasConfig)
            throw Error(ErrorCode::io, "no config");
        ++successCount;
    });
    EXPECT_ERROR(io, "no config", (void)cls.instantiate());
    EXPECT_ERROR(io, "no config", (void)cls.instantiate());
    EXPECT_ERROR(io, "no config", (void)subclass.instantiate());
    escaped = nullptr; // `dealloc` must not throw, so it does not retry.
    hasConfig = true;
    EXPECT_FALSE(cls.instantiate().isNil() || subclass.instantiate().isNil());
    EXPECT_EQ(successCount, 1);
}

TEST(Class, WaitingThreadRetriesThrowingInitialize) {
    const Class cls = createSubclass(Class::of<Thing>());
    std::latch started(1);
    int attemptCount = 0;
    cls.metaclass().addMethod("initialize", [&](Class) {
        if (++attemptCount > 1)
            return;
        started.count_down();
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
        throw Error(ErrorCode::io, "no config");
    });
    const std::jthread first([&] { EXPECT_ERROR(io, "no config", (void)cls.instantiate()); });
    started.wait();
    (void)cls.instantiate();
    EXPECT_EQ(attemptCount, 2);
}

TEST(Category, PropertySurvivesRemoveAssociatedObjects) {
    static const AssociationKey userKey;
    const Class cls = createSubclass(Class::of<Thing>());
    Category(cls).addProperty<Ref<DestructionCounter>>("helper");
    int destructionCount = 0;
    Id object = cls.instantiate();
    send<"setHelper:">(object, make<DestructionCounter>(&destructionCount));
    setAssociatedObject(object, userKey, make<DestructionCounter>(&destructionCount));
    removeAssociatedObjects(object);
    EXPECT_TRUE(associatedObject(object, userKey).isNil());
    EXPECT_FALSE((send<"helper", Ref<DestructionCounter>>(object).isNil()));
    EXPECT_EQ(destructionCount, 1);
    object = nullptr;
    EXPECT_EQ(destructionCount, 2);
}

TEST(Class, MutualInitializersDoNotDeadlock) {
    const Class a = createSubclass(Class::of<Thing>());
    const Class b = createSubclass(Class::of<Thing>());
    std::latch bothStarted(2);
    std::atomic<int> runs = 0;
    for (const auto& [cls, other] : {std::pair(a, b), std::pair(b, a)})
        cls.metaclass().addMethod("initialize", [&, other = other](Class) {
            ++runs;
            bothStarted.arrive_and_wait();
            (void)other.instantiate();
        });
    {
        const std::jthread one([&] { (void)a.instantiate(); });
        const std::jthread two([&] { (void)b.instantiate(); });
    }
    EXPECT_EQ(runs, 2);
}

TEST(Class, OtherThreadsWaitForInitialize) {
    const Class cls = createSubclass(Class::of<Thing>());
    int setting = 0;
    cls.metaclass().addMethod("setting", [&](Class) { return setting; });
    cls.metaclass().addMethod("initialize", [&](Class self) {
        send<"setting", int>(self);
        for (int i = 0; i < 100; ++i)
            std::this_thread::yield();
        setting = 5;
    });
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (int i = 0; i < 4; ++i)
        threads.emplace_back([&] { EXPECT_EQ((send<"setting", int>(cls)), 5); });
}

using Named = DeclareProtocol<"Named", OptionalMethod<"label", std::string()>>;
using Shape = DeclareProtocol<"Shape", Named, RequiredMethod<"area", double()>>;
static_assert(ProtocolHas<Shape, "label"> && !ProtocolHas<Named, "area">);

class Square : public Thing {
    CAROB_CLASS(Square, Thing, Adopts<Shape>)
    CAROB_METHOD(double, area, ()) { return 4; }
    CAROB_METHOD(void, move, (ClassTestsPoint, Id, Selector, const int*)) {}
};
class Shapeless : public Thing {
    CAROB_CLASS(Shapeless, Thing, Adopts<Shape>)
};

TEST(Class, AdoptionChecksRequiredMethods) {
    EXPECT_TRUE(make<Square>()->conformsToProtocol(Protocol::of<Named>()));
    EXPECT_FALSE(make<DestructionCounter>()->conformsToProtocol(Protocol::of<Named>()));
    EXPECT_EQ(Protocol::find("Shape"), Protocol::of<Shape>());
    EXPECT_EQ(Protocol::of<Shape>().methods().size(), 2U);
    EXPECT_ERROR(invalidArgument, "lacks the required method 'area'", (void)make<Shapeless>());
    EXPECT_ERROR(invalidArgument, "two different protocols", (void)Protocol::define("Shape", {}));
}

TEST(Class, MethodsHaveObjectiveCTypeEncodings) {
    Log described;
    for (const MethodInfo& method : Class::of<Square>().methods())
        described.push_back(std::string(method.selector.name()) + " " + method.signature.encoding());
    EXPECT_THAT(described, ElementsAre("area d@:", "move:::: v@:{ClassTestsPoint=d[3i]}@:^i"));
    EXPECT_EQ(MethodSignature::fromEncoding("Vv24@0:8i16*20"),
              MethodSignature::of<void(int, const std::string&)>());
    EXPECT_ERROR(syntax, "byte 1", (void)MethodSignature::fromEncoding("vi"));
    EXPECT_ERROR(unsupported, "byte 3", (void)MethodSignature::fromEncoding("v@:{P=dd}"));
}

} // namespace class_tests
