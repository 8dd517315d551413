#include "Fixtures.h"

#include <memory>

namespace swizzling_tests {

using namespace fixtures;

int negate(DestructionCounter&, int x) {
    return -x;
}

TEST(Swizzling, ReplaceAffectsOnlyItsClass) {
    const Class changed = createSubclass(Class::of<DestructionCounter>());
    const Id object = changed.instantiate();
    EXPECT_EQ((send<"add:", int>(object, 1)), 8);
    const Implementation original = changed.replaceMethod("add:", negate);
    EXPECT_EQ((send<"add:", int>(object, 1)), -1);
    EXPECT_EQ(original.call<int>(object, 1), 8);
    EXPECT_EQ(make<DestructionCounter>()->add(1), 8);
    EXPECT_FALSE(changed.addMethod("add:", original));
    EXPECT_ERROR(typeMismatch, "expected DestructionCounter", original.call<int>(make<Thing>(), 1));
}

TEST(Swizzling, ChangeInvalidatesSubclassCaches) {
    const Class base = createSubclass(Class::of<Thing>());
    const Class leaf = createSubclass(base);
    base.metaclass().addMethod("version", [](Class) { return 1; });
    EXPECT_EQ((send<"version", int>(leaf)), 1);
    base.metaclass().replaceMethod("version", [](Class) { return 2; });
    EXPECT_EQ((send<"version", int>(leaf)), 2);
    const Id object = leaf.instantiate();
    EXPECT_ERROR(unrecognizedSelector, "late", send<"late">(object));
    base.addMethod("late", [](Root&) { return 3; });
    EXPECT_EQ((send<"late", int>(object)), 3);
}

TEST(Swizzling, ExchangedMethodsReceiveSentSelector) {
    const Class cls = createSubclass(Class::of<Thing>());
    cls.addMethod("left",
                  [](Thing&, CurrentSelector selector) { return "L as " + std::string(selector.name()); });
    cls.addMethod("right",
                  [](Thing&, CurrentSelector selector) { return "R as " + std::string(selector.name()); });
    const Implementation left = cls.implementationOf("left");
    cls.exchangeMethods("left", "right");
    const Id object = cls.instantiate();
    EXPECT_EQ((send<"left", std::string>(object)), "R as left");
    EXPECT_EQ((send<"right", std::string>(object)), "L as right");
    EXPECT_EQ(left.call<std::string>(object), "L as left");
    EXPECT_ERROR(unrecognizedSelector, "middle", cls.exchangeMethods("left", "middle"));
}

TEST(Swizzling, ClosureMayReplaceItself) {
    const Class cls = createSubclass(Class::of<Thing>());
    const auto captured = std::make_shared<int>(5);
    cls.addMethod("once", [cls, captured](Thing&) {
        cls.replaceMethod("once", [](Thing&) { return 0L; });
        return captured.use_count();
    });
    const Id object = cls.instantiate();
    EXPECT_EQ((send<"once", long>(object)), 2);
    EXPECT_EQ(captured.use_count(), 1);
    EXPECT_EQ((send<"once", long>(object)), 0);
}

class Extended : public Thing {
    CAROB_CLASS(Extended, Thing)
public:
    CAROB_METHOD(std::string, source, ()) { return "class"; }
};

CAROB_CATEGORY(Extended, Earlier) {
    category.addMethod("source", [](Extended&) { return "earlier"; });
    category.addProperty<std::string>("nickname", "none");
}
CAROB_CATEGORY(Extended, Later) {
    category.addMethod("source", [](Extended&) { return "later"; });
}

TEST(Category, LastLoadedMethodOverrides) {
    EXPECT_EQ(make<Extended>()->source(), "later");
}

TEST(Category, PropertyIsPerInstance) {
    const auto named = make<Extended>();
    send<"setNickname:">(named, "Ex");
    EXPECT_EQ((send<"nickname", std::string>(named)), "Ex");
    EXPECT_EQ((send<"nickname", std::string>(make<Extended>())), "none");
    EXPECT_FALSE(Class::of<Extended>().member("nickname")->isStored);
    EXPECT_ERROR(invalidArgument, "nickname", Category(Class::of<Extended>()).addProperty<int>("nickname"));
}

} // namespace swizzling_tests
