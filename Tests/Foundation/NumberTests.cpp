#include "Support/Errors.h"
#include "Support/RapidCheck.h"

#include <carob/Foundation/Date.h>
#include <carob/Foundation/Decimal.h>
#include <carob/Foundation/Object.h>
#include <carob/Foundation/String.h>
#include <carob/Foundation/detail/DecimalLiteral.h>

#include <cmath>
#include <random>

namespace number_tests {

using namespace carob;

TEST(Number, OneIsOneWhateverItsKind) {
    for (const Number& one : {Number(1U), Number(1.0), Number(1.0F), Number(true)}) {
        EXPECT_TRUE(isEqual(one, Number(1)));
        EXPECT_EQ(hashOf(one), hashOf(Number(1)));
    }
    EXPECT_NE(Number(1.1), Number(1));
    EXPECT_EQ(Number(true).description(), "true");
    EXPECT_EQ(Number(-0.0).hash(), Number(0).hash());
}

TEST(Number, KeepsItsKindThroughMessages) {
    using enum Number::Kind;
    const std::pair<Number, Number::Kind> cases[]{{false, boolean},
                                                  {-1, signedInteger},
                                                  {INT64_MIN, signedInteger},
                                                  {1U, unsignedInteger},
                                                  {UINT64_MAX, unsignedInteger},
                                                  {0.1F, float32},
                                                  {0.1, float64},
                                                  {1e300, float64}};
    for (const auto& [number, kind] : cases) {
        EXPECT_EQ((send<"copy", Number>(number)).kind(), kind);
        EXPECT_EQ((send<"hash", std::size_t>(number)), number.hash());
        EXPECT_EQ(Id(Id(number).as<Object>()).as<Number>().word(), number.word());
    }
    EXPECT_EQ(Number(0.1F).description(), "0.1");
}

TEST(Number, DescribesARealByItsFewestDigits) {
    EXPECT_EQ(Number(100000.0).description(), "100000");
    EXPECT_EQ(Number(0.0001).description(), "0.0001");
    EXPECT_EQ(Number(0.00001).description(), "1e-05");
    EXPECT_EQ(Number(2.139724909014978e19).description(), "2.139724909014978e+19");
    EXPECT_EQ(Number(1e15F).description(), "1000000000000000");
    EXPECT_EQ(Number(-0.0F).description(), "-0");
    EXPECT_EQ(Number(-std::numeric_limits<float>::infinity()).description(), "-inf");
}

TEST(Number, HoldsTheEndsOfTheIntegers) {
    EXPECT_EQ(Number(UINT64_MAX).description(), "18446744073709551615");
    EXPECT_GT(Number(UINT64_MAX), Number(-1));
    EXPECT_LT(Number(UINT64_MAX), Number(0x1p64));
    EXPECT_TRUE(Number(INT64_MIN).boolValue());
    EXPECT_EQ(Number(INT64_MIN), Number(-0x1p63));
    EXPECT_GT(Number((1LL << 53) + 1), Number(0x1p53));
}

TEST(Number, ConvertsExactlyOrThrows) {
    EXPECT_EQ(Number(3.0).as<int>(), 3);
    EXPECT_ERROR(typeMismatch, "3.5", (void)Number(3.5).as<int>());
    EXPECT_ERROR(typeMismatch, "-1", (void)Number(-1).as<unsigned>());
    EXPECT_ERROR(typeMismatch, "float", (void)Number(0.1).as<float>());
}

TEST(Number, NaNEqualsItselfAndComesFirst) {
    EXPECT_EQ(Number(NAN), Number(-std::nan("")));
    EXPECT_EQ(Number(NAN).hash(), Number(-std::nan("")).hash());
    EXPECT_LT(Number(NAN), Number(-INFINITY));
    EXPECT_GT(Number(INT64_MIN), Number(NAN));
}

TEST(Number, ParsesWholeTextOnly) {
    EXPECT_EQ(Number::parse("18446744073709551615"), UINT64_MAX);
    EXPECT_EQ(Number::parse("+1.5e3"), 1500);
    EXPECT_TRUE(Number::parse("false").isBoolean());
    EXPECT_ERROR(outOfRange, "64 bits", (void)Number::parse("18446744073709551616"));
    EXPECT_ERROR(outOfRange, "double", (void)Number::parse("1e999"));
    for (const char* bad : {"", "-", "1,5", "+-1", "1 ", "0x10"})
        EXPECT_ERROR(syntax, "not a number", (void)Number::parse(bad));
}

TEST(Number, ComparingWithNilIsTheSameErrorForEveryValue) {
    for (const Id& value : {Id(String("a")), Id(Date::now()), Id(Number(1))})
        EXPECT_ERROR(nilValue, "found nil", send<"compare:", int>(value, Id()));
}

TEST(NumberProperties, EveryDoubleKeepsItsBits) {
    for (std::uint64_t signAndExponent = 0; signAndExponent < 4096; ++signAndExponent) {
        for (const std::uint64_t fraction : {0ULL, 1ULL, (1ULL << 52U) - 1}) {
            const std::uint64_t bits = signAndExponent << 52U | fraction;
            ASSERT_EQ(std::bit_cast<std::uint64_t>(Number(std::bit_cast<double>(bits)).doubleValue()), bits);
            ASSERT_EQ(std::bit_cast<std::uint64_t>(
                          Date::fromReferenceSeconds(std::bit_cast<double>(bits)).referenceSeconds()),
                      bits);
        }
    }
}

TEST(NumberProperties, OrderEqualityAndHashAgreeWithLongDouble) {
    EXPECT_TRUE(rc::check([](std::uint64_t bits, std::uint8_t shift) {
        bits = std::rotl(bits, shift);
        std::vector<std::pair<Number, long double>> all;
        const auto add = [&](auto... values) { (all.emplace_back(values, values), ...); };
        for (const std::uint64_t unsignedValue : {bits, bits + 1}) {
            const auto integer = static_cast<std::int64_t>(unsignedValue);
            add(unsignedValue, integer, static_cast<double>(unsignedValue),
                static_cast<double>(integer) + 0.5, static_cast<float>(integer));
        }
        for (const auto& [a, exactA] : all) {
            for (const auto& [b, exactB] : all) {
                RC_ASSERT((a < b) == (exactA < exactB));
                RC_ASSERT(isEqual(a, b) == (exactA == exactB));
                RC_ASSERT(a != b || hashOf(a) == hashOf(b));
            }
        }
    }));
}

Decimal decimal(std::string_view text) {
    return Decimal::parse(text);
}

TEST(Decimal, AddsTenthsExactly) {
    EXPECT_EQ(decimal("0.1") + decimal("0.2"), decimal("0.30"));
    EXPECT_EQ(decimal("1.50").hash(), decimal("15e-1").hash());
    EXPECT_EQ((decimal("19.99") * 3 - 60).description(), "-0.03");
    EXPECT_EQ(Decimal(0.1), decimal(".1"));
    EXPECT_EQ(Decimal(INT64_MIN).description(), "-9223372036854775808");
    EXPECT_EQ(decimal("0.1").doubleValue(), 0.1);
    EXPECT_EQ(Id(12).as<Decimal>(), 12);
}

TEST(Decimal, RoundsOnlyWhatTheMantissaCannotHold) {
    const Decimal largest = decimal("340282366920938463463374607431768211455");
    EXPECT_EQ((Decimal(1) / 3).description(), "0." + std::string(39, '3'));
    EXPECT_EQ((Decimal(2) / 3).description(), "0." + std::string(37, '6') + "7");
    EXPECT_EQ(largest + 1, decimal("340282366920938463463374607431768211460"));
    EXPECT_EQ(largest * largest, decimal("1.15792089237316195423570985008687907853e77"));
    EXPECT_EQ(1 / largest, decimal("2.93873587705571876992184134305561419456e-39"));
    EXPECT_EQ(decimal("1e100") - decimal("1e-100"), decimal("1e100"));
    EXPECT_EQ(Decimal::fromParts(largest.parts()), largest);
}

TEST(Decimal, RoundsInEachDirection) {
    using enum Rounding;
    const auto rounded = [](const char* text, Rounding rounding) {
        return decimal(text).rounded(1, rounding).description();
    };
    EXPECT_EQ(rounded("1.25", halfEven), "1.2");
    EXPECT_EQ(rounded("1.251", halfEven), "1.3");
    EXPECT_EQ(rounded("-9.95", halfUp), "-10");
    EXPECT_EQ(rounded("-0.09", towardZero), "0");
    EXPECT_EQ(rounded("-0.0001", floor), "-0.1");
    EXPECT_EQ(rounded("0.0001", ceiling), "0.1");
    EXPECT_EQ(Decimal(1350).rounded(-2), 1400);
}

TEST(Decimal, RejectsLossyConversions) {
    EXPECT_ERROR(invalidArgument, "zero", Decimal(1) / 0);
    EXPECT_ERROR(outOfRange, "too large", decimal("1e127") * decimal("1e127"));
    EXPECT_ERROR(outOfRange, "too small", decimal("1e-128") / 10);
    EXPECT_ERROR(outOfRange, "38 digits", decimal("0." + std::string(40, '1')));
    EXPECT_ERROR(outOfRange, "38 digits", decimal("1e99999999999999999999"));
    EXPECT_ERROR(syntax, "byte 1", decimal("1,5"));
    EXPECT_TRUE((decimal("NaN") + 1).isNaN());
}

// The quotients are those of Python's decimal module, rounded once to the digits that a Decimal holds.
TEST(Decimal, DividesAtTheLimitsOfPrecisionAndRange) {
    for (const auto& [dividend, divisor, expected] : std::initializer_list<std::array<const char*, 3>>{
             {"340282366920938463463374607431768211455", "2", "170141183460469231731687303715884105728"},
             {"340282366920938463463374607431768211454", "340282366920938463463374607431768211455", "1"},
             {"1", "7e120", "1.4285714e-121"},
             {"3e-128", "2", "2e-128"},
             {"5e-128", "2", "2e-128"},
             {"2e-128", "3", "1e-128"},
             {"1e127", "3e-38", "3.33333333333333333333333333333333333333e+164"},
             {"238197656844656924424362225202237748018", "7", "34028236692093846346337460743176821145.4"},
             {"238197656844656924424362225202237748019", "7", "34028236692093846346337460743176821146"},
             {"238197656844656924424362225202237748017", "7", "34028236692093846346337460743176821145.3"},
             {"-1", "1099511627776", "-9.094947017729282379150390625e-13"}})
        EXPECT_EQ(decimal(dividend) / decimal(divisor), decimal(expected)) << dividend << " / " << divisor;
    EXPECT_ERROR(outOfRange, "too small", decimal("1e-128") / 3);
    EXPECT_ERROR(outOfRange, "too large", decimal("1e127") / decimal("3e-40"));
}

TEST(Decimal, ReusesOnlyUnsharedStorage) {
    Decimal total = decimal("1.5");
    const Id snapshot = total;
    total += total;
    total *= total;
    total -= 2;
    EXPECT_ERROR(invalidArgument, "zero", total /= 0);
    EXPECT_EQ(total, 7);
    EXPECT_EQ((Decimal::from(snapshot) * 3).rounded().multipliedByPowerOfTen(1), 40);
    EXPECT_EQ(Decimal::from(snapshot), decimal("1.5"));
    EXPECT_EQ((total -= Decimal(total)).word(), Decimal().word());
}

// DecimalLiteral computes digit by digit, with unlimited precision.
TEST(DecimalProperties, WideOperandsAgreeWithUnlimitedPrecision) {
    using detail::DecimalLiteral;
    std::mt19937_64 random(23);
    const auto generateLiteral = [&] {
        const __uint128_t bits = __uint128_t{random()} << 64U;
        const __uint128_t mantissa = (bits | random()) >> random() % 128 | 1U;
        const auto exponent = static_cast<int>(random() % 20) - 10;
        return DecimalLiteral::fromMantissa(mantissa, exponent, random() % 2 == 0);
    };
    const auto toLiteral = [](const Decimal& value) { return *DecimalLiteral::parse(value.description()); };
    const auto roundToCapacity = [](const DecimalLiteral& exact) {
        const std::int64_t order = exact.exponent + std::ssize(exact.digits);
        const DecimalLiteral rounded = exact.roundToPower(order - 39, Rounding::halfEven);
        return rounded.toMantissa() ? rounded : exact.roundToPower(order - 38, Rounding::halfEven);
    };
    for (int trial = 0; trial < 300; ++trial) {
        const DecimalLiteral a = generateLiteral();
        const DecimalLiteral b = generateLiteral();
        const Decimal x = decimal(a.formatFixed());
        const Decimal y = decimal(b.formatFixed());
        ASSERT_EQ(toLiteral(x + y), roundToCapacity(a.add(b))) << x << " + " << y;
        ASSERT_EQ(toLiteral(x * y), roundToCapacity(a.multiply(b))) << x << " * " << y;
        const int scale = static_cast<int>(random() % 60) - 45;
        const auto rounding = static_cast<Rounding>(trial % 7);
        ASSERT_EQ(toLiteral(x.rounded(scale, rounding)), a.roundToPower(-scale, rounding))
            << x << ' ' << scale;

        // The dividend is between the products of the divisor and the quotient ± half of its 38th digit.
        const DecimalLiteral quotient = toLiteral(x / y);
        const auto compareBound = [&](int offset) {
            const DecimalLiteral bound = quotient.add(
                DecimalLiteral::fromInteger(offset, quotient.exponent + std::ssize(quotient.digits) - 39));
            return bound.multiply(b).add({!a.isNegative, a.digits, a.exponent});
        };
        ASSERT_TRUE(compareBound(5).multiply(compareBound(-5)).isNegative) << x << " / " << y;
    }
}

TEST(DecimalProperties, ArithmeticAgreesWithIntegers) {
    EXPECT_TRUE(rc::check([](std::int32_t a, std::int32_t b) {
        const Decimal x = Decimal(a) / 100;
        const Decimal y = Decimal(b) / 1000;
        RC_ASSERT((x + y) * 1000 == Decimal(a * 10LL + b));
        RC_ASSERT(x * y * 100'000 == Decimal(std::int64_t{a} * b));
        RC_ASSERT((x < y) == (a * 10LL < b));
        if (b != 0)
            RC_ASSERT(x * y / y == x);
        RC_ASSERT(decimal(y.description()) == y);
    }));
}

} // namespace number_tests
