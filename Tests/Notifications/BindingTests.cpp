#include "ObservedModels.h"
#include "Support/Errors.h"

#include <limits>

namespace binding_tests {

using namespace observed;

TEST(Binding, OneWayTransformsUntilDeallocation) {
    const auto source = make<Node>(2);
    auto target = make<Node>();
    const Subscription binding =
        bindOneWay(target, "name", source, "v", [](const Id& v) { return Id("#" + describe(v)); });
    EXPECT_EQ(target->name(), "#2");
    source->v = 3;
    EXPECT_EQ(target->name(), "#3");
    target = nullptr;
    EXPECT_FALSE(binding.isActive());
    EXPECT_ERROR(undefinedKey, "nmae", (void)bindOneWay(source, "nmae", source, "v"));
}

TEST(Binding, TwoWayPropagatesAdjustedValue) {
    const auto node = make<Node>(5);
    const auto dial = make<Dial>();
    Subscription binding = bindTwoWay(dial, "angle", node, "v");
    EXPECT_EQ(dial->angle(), 5);
    dial->setAngle(7);
    EXPECT_EQ(node->v(), 7);
    node->v = 370;
    EXPECT_EQ((Ints{node->v(), dial->angle()}), (Ints{10, 10}));
    binding.cancel();
    dial->setAngle(1);
    node->v = 2;
    EXPECT_EQ((Ints{node->v(), dial->angle()}), (Ints{2, 1}));
}

TEST(Binding, DivergingValuesTerminate) {
    const auto a = make<Node>();
    const auto b = make<Node>();
    const auto next = [](const Id& v) { return Id(v.as<int>() + 1); };
    Subscription binding = bindTwoWay(b, "v", a, "v", next, next);
    a->v = 10;
    EXPECT_EQ((Ints{a->v(), b->v()}), (Ints{10, 11}));
    binding = bindOneWay(b, "v", a, "v", next);
    const Subscription ring = bindOneWay(a, "v", b, "v", next);
    a->v = 20;
    EXPECT_EQ((Ints{a->v(), b->v()}), (Ints{22, 21}));
}

TEST(Binding, CopiesCollectionAfterEdit) {
    const auto a = make<Node>();
    const auto b = make<Node>();
    a->child = make<Node>();
    const Subscription binding = bindTwoWay(b, "tags", a, "child.tags");
    a->child->tags.append("x");
    b->tags.append("y");
    EXPECT_EQ(b->tags(), (Lines{"x", "y"}));
    EXPECT_EQ(a->child->tags(), b->tags());
}

TEST(Binding, SkipsEqualNumbersAndConvertsTypes) {
    const auto source = make<Assorted>();
    const auto target = make<Assorted>();
    const Subscription sameType = bindOneWay(target, "ratio", source, "ratio");
    const Subscription otherType = bindOneWay(target, "big", source, "shared");
    int writeCount = 0;
    const Subscription counter = observeAllKeys(target, [&](const Change&) { ++writeCount; });
    const float notANumber = std::numeric_limits<float>::quiet_NaN();
    for (const float value : {-0.0F, 1.5F, 1.5F, notANumber, notANumber, 2.0F})
        source->ratio = value;
    EXPECT_EQ(writeCount, 3);
    EXPECT_EQ(target->ratio(), 2.0F);
    source->shared = 7;
    EXPECT_EQ(target->big(), 7U);
    EXPECT_ERROR(typeMismatch, "", source->shared = -1);
}

TEST(Binding, TargetPathFollowsReplacedObject) {
    const auto source = make<Node>();
    const auto target = make<Node>();
    const auto oldChild = make<Node>();
    target->child = oldChild;
    const Subscription binding = bindOneWay(target, "child.v", source, "v");
    source->v = 1;
    source->v = 2;
    target->child = nullptr;
    source->v = 3;
    target->child = make<Node>();
    source->v = 4;
    EXPECT_EQ((Ints{oldChild->v(), target->child->v()}), (Ints{2, 4}));
}

} // namespace binding_tests
