#include "Support/Errors.h"

#include <carob/Foundation/Decimal.h>
#include <carob/Runtime/Diagnostics.h>
#include <carob/Runtime/Hooks.h>
#include <carob/Runtime/Weak.h>

#include <gtest/gtest.h>

#include <format>
#include <thread>

namespace carob {
namespace {

// The inexact results are those of Python's decimal module, rounded to the digits that fit in 128 bits.
TEST(DecimalPowers, AreCorrectlyRounded) {
    for (const auto& [base, exponent, expected] :
         std::initializer_list<std::tuple<const char*, int, const char*>>{
             {"0", 0, "1"},
             {"0", 5, "0"},
             {"-1.5", 3, "-3.375"},
             {"2", -10, "0.0009765625"},
             {"10", 160, "1e160"},
             {"0.1", -130, "1e130"},
             {"-1", INT32_MIN, "1"},
             {"-1", INT32_MAX, "-1"},
             {"NaN", 0, "NaN"},
             {"1.05", 360, "42476396.408680020395604158953185416679"},
             {"3", -7, "0.00045724737082761774119798811156835848194"},
             {"1.000000001", 1'000'000'000, "2.71828182709990432237664402386033286283"}})
        EXPECT_EQ(Decimal::parse(base).raisedToPower(exponent), Decimal::parse(expected))
            << base << ' ' << exponent;
    EXPECT_EQ(Decimal::parse("1.25").multipliedByPowerOfTen(-3), Decimal::parse("0.00125"));
    EXPECT_ERROR(outOfRange, "too large", (void)Decimal(2).raisedToPower(INT32_MAX));
    EXPECT_ERROR(outOfRange, "too small", (void)Decimal(2).raisedToPower(INT32_MIN));
    EXPECT_ERROR(outOfRange, "too large", (void)Decimal(2).multipliedByPowerOfTen(INT32_MAX));
    EXPECT_ERROR(invalidArgument, "division by zero", (void)Decimal().raisedToPower(-1));
}

TEST(DecimalIntegers, TruncateOrConvertExactly) {
    EXPECT_EQ(Decimal::parse("-2.9").integerValue(), -2);
    EXPECT_EQ((Decimal(10) / 3).integerValue(), 3);
    EXPECT_EQ(Decimal::parse("-9223372036854775808.5").integerValue(), INT64_MIN);
    EXPECT_EQ(Decimal(UINT64_MAX).unsignedIntegerValue(), UINT64_MAX);
    EXPECT_EQ(Decimal::parse("1e2").as<std::int8_t>(), 100);
    EXPECT_TRUE(Decimal(-3).magnitude() == 3 && Decimal(30).isInteger() &&
                !Decimal::parse("0.5").isInteger());
    EXPECT_EQ(Decimal::parse("-2.5").rounded(0, Rounding::halfDown), -2);
    EXPECT_EQ(Decimal::parse("-2.1").rounded(0, Rounding::awayFromZero), -3);
    EXPECT_ERROR(outOfRange, "9223372036854775808",
                 (void)Decimal::parse("9223372036854775808").integerValue());
    EXPECT_ERROR(outOfRange, "NaN", (void)Decimal::parse("NaN").integerValue());
    EXPECT_ERROR(outOfRange, "-1", (void)Decimal(-1).unsignedIntegerValue());
    EXPECT_ERROR(typeMismatch, "2.5", (void)Decimal::parse("2.5").as<int>());
}

TEST(DecimalPowers, EqualRepeatedProductsUpTo128Bits) {
    for (const auto& [text, maxExponent] :
         std::initializer_list<std::pair<const char*, int>>{{"2", 127},
                                                            {"-3", 80},
                                                            {"1.07", 18},
                                                            {"-25.5", 16},
                                                            {"4294967295", 4},
                                                            {"18446744073709551615", 2}}) {
        const Decimal base = Decimal::parse(text);
        Decimal product = 1;
        for (int exponent = 0; exponent <= maxExponent; ++exponent, product *= base)
            EXPECT_EQ(base.raisedToPower(exponent).description(), product.description())
                << text << ' ' << exponent;
    }
}

TEST(DecimalPowers, ScalingKeepsTemporariesCanonical) {
    for (const auto& [text, exponent, expected] :
         std::initializer_list<std::tuple<const char*, int, const char*>>{{"1.5", 2, "150"},
                                                                          {"1e130", -5, "1e125"},
                                                                          {"1e126", 3, "1e129"},
                                                                          {"1", -128, "1e-128"},
                                                                          {"NaN", 1, "NaN"}})
        EXPECT_EQ(Decimal::parse(text).multipliedByPowerOfTen(exponent).hash(),
                  Decimal::parse(expected).hash())
            << text;
    const Decimal shared = 7;
    EXPECT_EQ(Decimal(shared).multipliedByPowerOfTen(1), 70);
    EXPECT_EQ(shared, 7);
}

TEST(DecimalConversions, ShortMantissasMatchTheirText) {
    for (const char* mantissa : {"0", "1", "-3", "123456789", "-999999999999999"}) {
        for (int exponent = -20; exponent <= 20; ++exponent) {
            const Decimal decimal = Decimal::parse(std::format("{}e{}", mantissa, exponent));
            EXPECT_EQ(decimal.as<double>(), decimal.doubleValue()) << decimal;
        }
    }
    EXPECT_EQ(Decimal::parse("1e19").as<std::uint64_t>(), 10'000'000'000'000'000'000U);
    EXPECT_EQ(Decimal(INT64_MIN).as<std::int64_t>(), INT64_MIN);
    EXPECT_EQ(Decimal(-128).as<std::int8_t>(), -128);
    EXPECT_ERROR(typeMismatch, "-1", (void)Decimal(-1).as<std::uint64_t>());
    EXPECT_ERROR(typeMismatch, "2", (void)Decimal(2).as<bool>());
    EXPECT_ERROR(typeMismatch, "128", (void)Decimal(128).as<std::int8_t>());
    EXPECT_ERROR(typeMismatch, "-1", (void)Decimal(-1).as<unsigned>());
    EXPECT_ERROR(typeMismatch, "11", (void)Decimal::parse("11e18").as<std::int64_t>());
}

TEST(DecimalStorage, ReuseKeepsWeakReferencesCountsAndHooks) {
    std::thread([] { // The thread exits with a cached instance.
        for (int value = 1; value < 4; ++value)
            EXPECT_EQ(Decimal(value), value);
    })
        .join();

    Id strong = Decimal(3);
    const Weak<Id> weak(strong);
    strong = nullptr;
    const Decimal other = 4;
    EXPECT_TRUE(weak.lock().isNil());

    const auto countLiveDecimals = [] {
        for (const auto& [cls, count] : liveInstanceCounts())
            if (cls == Decimal::classObject())
                return count;
        return std::size_t{0};
    };
    (void)Decimal(5);
    setInstanceCountingEnabled(true);
    Decimal counted = 6;
    setInstanceCountingEnabled(false);
    EXPECT_EQ(countLiveDecimals(), 1U);
    counted = Decimal();
    EXPECT_EQ(countLiveDecimals(), 0U);

    int deallocationCount = 0;
    const Subscription hook =
        hookBefore(Decimal::classObject(), "dealloc", [&](Invocation&) { ++deallocationCount; });
    (void)Decimal(7);
    EXPECT_EQ(deallocationCount, 1);
}

} // namespace
} // namespace carob
