#include "Fixtures.h"

#include <memory>

namespace class_builder_tests {

using namespace fixtures;

TEST(ClassBuilder, BuildsAllMemberKinds) {
    const Protocol totals = Protocol::define("Totals", {{"total", MethodSignature::of<int()>()}});
    const Class base =
        ClassBuilder("BuiltBase", Class::of<DestructionCounter>())
            .addIvar<char>("flag")
            .addProperty<Ref<DestructionCounter>>("partner")
            .addProperty<int>("extra", 5)
            .addMethod("total",
                       [](DestructionCounter& self) { return self.value + send<"extra", int>(self); })
            .addClassMethod("kind", [](Class self) { return self.name(); })
            .addProtocol(totals)
            .registerClass();
    const Class leaf = ClassBuilder("BuiltLeaf", base)
                           .addProperty<std::string>("note", std::string(40, 'n'))
                           .registerClass();
    int destructionCount = 0;
    {
        const Id object = Class::named("BuiltLeaf").instantiate();
        send<"setPartner:">(object, make<DestructionCounter>(&destructionCount));
        EXPECT_EQ((send<"total", int>(object)), 12);
        EXPECT_EQ((send<"note", std::string>(object)), std::string(40, 'n'));
        EXPECT_EQ(destructionCount, 0);
    }
    EXPECT_EQ(destructionCount, 1);
    EXPECT_EQ((send<"kind", std::string>(leaf)), "BuiltLeaf");
    EXPECT_TRUE(leaf.conformsTo(totals));
    EXPECT_EQ(leaf.ivars().size(), 6U);
}

TEST(ClassBuilder, RejectsInvalidClassWithoutRegistering) {
    const Class thing = Class::of<Thing>();
    EXPECT_ERROR(duplicateClass, "DestructionCounter",
                 ClassBuilder("DestructionCounter", thing).registerClass());
    EXPECT_ERROR(invalidArgument, "'x'",
                 ClassBuilder("Rejected", thing).addIvar<int>("x").addIvar<int>("x").registerClass());
    EXPECT_ERROR(invalidArgument, "is for DestructionCounter",
                 ClassBuilder("Rejected", thing).addMethod("x", [](DestructionCounter&) {}).registerClass());
    EXPECT_ERROR(invalidArgument, "colon",
                 ClassBuilder("Rejected", thing).addMethod("x:", [](Thing&) {}).registerClass());
    EXPECT_TRUE(Class::find("Rejected").isNil());
}

TEST(ClassBuilder, DisposeReleasesNameAndClosures) {
    const auto captured = std::make_shared<int>(1);
    const Class cls = ClassBuilder("Disposable", Class::of<Thing>())
                          .addMethod("one", [captured](Thing&) { return *captured; })
                          .registerClass();
    Id object = cls.instantiate();
    EXPECT_ERROR(invalidState, "instances", disposeClass(cls));
    object = nullptr;
    const Class subclass = createSubclass(cls);
    EXPECT_ERROR(invalidState, "subclasses", disposeClass(cls));
    disposeClass(subclass);
    disposeClass(cls);
    EXPECT_EQ(captured.use_count(), 1);
    EXPECT_ERROR(unsupported, "disposed", (void)cls.instantiate());
    EXPECT_NE(ClassBuilder("Disposable", Class::of<Thing>()).registerClass(), cls);
    EXPECT_ERROR(invalidArgument, "no ClassBuilder", disposeClass(Class::of<DestructionCounter>()));
}

TEST(ClassBuilder, LookupTracksRegistrationAndDisposal) {
    for (int round = 0; round < 2; ++round) {
        const Class cls = ClassBuilder("Recurring", Class::of<Thing>()).registerClass();
        EXPECT_EQ(Class::find("Recurring"), cls);
        EXPECT_EQ(Class::find("Recurring"), cls);
        disposeClass(cls);
        EXPECT_TRUE(Class::find("Recurring").isNil());
    }
}

class Animal : public Thing {
    CAROB_CLASS(Animal, Thing)
    CAROB_PROPERTY(legs, int) = 4;
};
class Cat : public Animal {
    CAROB_CLASS(Cat, Animal)
    CAROB_METHOD(std::string, speak, ()) { return "meow"; }
};
class Dog : public Animal {
    CAROB_CLASS(Dog, Animal)
    CAROB_METHOD(std::string, speak, ()) { return "woof"; }
};
class Fox : public Animal {
    CAROB_CLASS(Fox, Animal)
public:
    int inTheTailPadding = 0;
};
static_assert(sizeof(Fox) == sizeof(Cat));

TEST(SetClass, ChangesBehaviourAndKeepsHooks) {
    const Id pet = make<Cat>();
    int callCount = 0;
    Subscription hook = hookAfter(pet, "speak", [&](Invocation&) { ++callCount; });
    setClass(pet, Class::of<Dog>());
    EXPECT_EQ((send<"speak", std::string>(pet)), "woof");
    EXPECT_EQ(callCount, 1);
    hook.cancel();
    EXPECT_EQ(classOf(pet), Class::of<Dog>());
}

TEST(SetClass, RejectsDifferentLayout) {
    const Id pet = make<Cat>();
    EXPECT_ERROR(invalidArgument, "layouts differ", setClass(pet, Class::of<DestructionCounter>()));
    EXPECT_ERROR(invalidArgument, "layouts differ", setClass(pet, Class::of<Fox>()));
    EXPECT_ERROR(invalidArgument, "layouts differ", setClass(pet, Class::of<Cat>().metaclass()));
    const Class wider = ClassBuilder("WiderCat", Class::of<Cat>()).addIvar<int>("lives").registerClass();
    EXPECT_ERROR(invalidArgument, "layouts differ", setClass(pet, wider));
}

} // namespace class_builder_tests
