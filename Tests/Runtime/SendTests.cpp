#include "Fixtures.h"

#include <memory>
#include <numeric>

namespace send_tests {

using namespace fixtures;

enum class Size : std::uint8_t { small = 1, large = 200 };

struct NoDefault {
    explicit NoDefault(int given) : value(given) {}
    int value;
};

class Calculator : public Thing {
    CAROB_CLASS(Calculator, Thing)
public:
    CAROB_METHOD(int, twice, (int x) const) { return 2 * x; }
    CAROB_METHOD(int, sum, (const std::vector<int>& all)) {
        return std::accumulate(all.begin(), all.end(), 0);
    }
    CAROB_METHOD(std::string, greet, (std::string_view other)) { return "hello " + std::string(other); }
    CAROB_METHOD_AS(double, scale, "scale:by:", (double x, float factor)) { return x * factor; }
    CAROB_METHOD(int, consume, (std::unique_ptr<int> box)) { return *box; }
    CAROB_METHOD(void, fill, (std::string & text, int* count)) {
        text = "filled";
        if (count)
            ++*count;
    }
    CAROB_METHOD(Size, grow, (Size)) { return Size::large; }
    CAROB_METHOD(int, valueOf, (const Ref<DestructionCounter>& counter)) {
        return counter ? counter->value() : -1;
    }
    CAROB_METHOD(int, five, (int a, int b, int c, int d, int e)) { return a + b + c + d + e; }
    CAROB_METHOD(NoDefault, wrap, (int x)) { return NoDefault(x); }
    CAROB_METHOD(std::string, outOfLine, (int x));
    CAROB_CLASS_METHOD(std::string, maker, ()) { return "made for " + std::string(self.name()); }
};

std::string Calculator::outOfLineBody(int x) {
    return std::to_string(twice(x));
}

class Scientific : public Calculator {
    CAROB_CLASS(Scientific, Calculator)
public:
    CAROB_METHOD(int, twice, (int x) const) { return twice.super(x) + 1; }
    CAROB_METHOD_AS(Class, objectClass, "class", () const) { return objectClass.super(); }
    CAROB_CLASS_METHOD(std::string, maker, ()) { return maker.super(self) + "!"; }
};

TEST(Send, DispatchesToOverrideAndSuper) {
    const Ref<Calculator> calculator = make<Scientific>();
    EXPECT_EQ(calculator->twice(4), 9);
    EXPECT_EQ(calculator->outOfLine(4), "9");
    EXPECT_EQ(calculator->sum({1, 2}), 3);
    EXPECT_EQ(sendSuper<int>(Class::of<Scientific>(), calculator, "twice:", 4), 8);
}

TEST(Send, SuperKeepsReceiverClass) {
    EXPECT_EQ(make<Scientific>()->objectClass(), Class::of<Scientific>());
}

TEST(Send, ClassMethodsAreInherited) {
    EXPECT_EQ(Calculator::maker(), "made for Calculator");
    EXPECT_EQ((send<"maker", std::string>(Class::of<Scientific>())), "made for Scientific!");
}

TEST(Send, NilReturnsDefaultValue) {
    EXPECT_EQ((send<"twice:", int>(nullptr, 1)), 0);
    EXPECT_EQ(send<std::string>(Id(), "greet:", "x"), "");
    EXPECT_TRUE(sendBoxed(nullptr, "anything").isNil());
    EXPECT_ERROR(nilValue, "NoDefault", send<"wrap:", NoDefault>(nullptr, 1));
    EXPECT_ERROR(nilValue, "nil Ref", Ref<Calculator>()->twice(1));
}

TEST(Send, ConvertsValuesLosslessly) {
    const auto calculator = make<Calculator>();
    EXPECT_EQ((send<"twice:", double>(calculator, 21.0)), 42.0);
    EXPECT_EQ((send<"twice:", long>(calculator, std::uint8_t{200})), 400);
    EXPECT_EQ((send<"scale:by:", int>(calculator, 3, 2.0)), 6);
    EXPECT_EQ((send<"grow:", int>(calculator, 1)), 200);
    EXPECT_EQ((send<"five:::::", int>(calculator, 1L, 2L, 3L, 4L, 5.0)), 15);
    EXPECT_EQ((send<"valueOf:", int>(calculator, Id(make<DestructionCounter>()))), 7);
    EXPECT_EQ((send<"valueOf:", int>(calculator, make<DestructionCounter>().get())), 7);
    EXPECT_EQ((send<"valueOf:", int>(calculator, nullptr)), -1);
    EXPECT_EQ(send<std::string>(calculator, std::string("greet:"), "Wang"), "hello Wang");
}

TEST(Send, LossyConversionThrows) {
    const auto calculator = make<Calculator>();
    EXPECT_ERROR(typeMismatch, "-[Calculator twice:]: argument 1: int cannot hold 1.5",
                 send<"twice:">(calculator, 1.5));
    EXPECT_ERROR(typeMismatch, "5000000000", send<"twice:">(calculator, 5'000'000'000));
    EXPECT_ERROR(typeMismatch, "the result", send<"twice:", unsigned>(calculator, -1));
    EXPECT_ERROR(typeMismatch, "float cannot hold 0.1", send<"scale:by:">(calculator, 1, 0.1));
    EXPECT_ERROR(typeMismatch, "9007199254740993", send<"scale:by:">(calculator, 9007199254740993, 1));
    EXPECT_ERROR(typeMismatch, "expected DestructionCounter, found Calculator",
                 send<"valueOf:">(calculator, calculator));
    EXPECT_ERROR(typeMismatch, "the method is int(int)", send(calculator, "twice:"));
    EXPECT_ERROR(typeMismatch, "was sent as int()", send<"dealloc", int>(calculator));
}

TEST(Send, ArgumentsMayBeMovedOrChanged) {
    const auto calculator = make<Calculator>();
    EXPECT_EQ(calculator->consume(std::make_unique<int>(5)), 5);
    auto kept = std::make_unique<int>(6);
    EXPECT_ERROR(typeMismatch, "move it", send<"consume:", int>(calculator, kept));
    std::string text;
    int count = 0;
    send<"fill::">(calculator, text, &count);
    send<"fill::">(calculator, text, nullptr);
    EXPECT_EQ(text, "filled");
    EXPECT_EQ(count, 1);
    EXPECT_ERROR(typeMismatch, "const", send<"fill::">(calculator, std::as_const(text), &count));
}

TEST(Send, HandlesFirstLevelCacheOverflow) {
    const Class cls = createSubclass(Class::of<Thing>());
    for (int i = 0; i < 500; ++i)
        cls.addMethod("number" + std::to_string(i), [i](Thing&) { return i; });
    const Id object = cls.instantiate();
    for (int round = 0; round < 2; ++round)
        for (int i = 0; i < 500; ++i)
            ASSERT_EQ(send<int>(object, "number" + std::to_string(i)), i);
}

TEST(Send, BoxedSendsCheckTheirArguments) {
    const Class cls = createSubclass(Class::of<Thing>());
    cls.addMethod("nextOf:", [](Thing&, const Ref<DestructionCounter>& counter) { return counter->next(); });
    const auto first = make<DestructionCounter>();
    first->next = make<DestructionCounter>();
    const Id object = cls.instantiate();
    EXPECT_EQ(sendBoxed(object, "nextOf:", std::vector<Id>{first}).as<DestructionCounter>(), first->next());
    EXPECT_ERROR(invalidArgument, "takes 1 arguments", sendBoxed(object, "nextOf:"));
    EXPECT_ERROR(typeMismatch, "argument 1", sendBoxed(object, "nextOf:", std::vector{object}));
}

} // namespace send_tests
