#include "Support/Errors.h"

#include <carob/Foundation/NumberFormatter.h>

#include <cmath>

namespace number_formatter_tests {

using namespace carob;
using enum NumberStyle;

TEST(NumberFormatter, FormatsEachStyle) {
    EXPECT_EQ(NumberFormatter("de_DE").format(1234567.891), "1.234.567,891");
    EXPECT_EQ(NumberFormatter("en_IN").format(12345678), "1,23,45,678");
    EXPECT_EQ(NumberFormatter("en", {.style = percent}).format(0.256), "26%");
    EXPECT_EQ(NumberFormatter("en", {.style = scientific}).format(1200), "1.2E3");
    EXPECT_EQ(NumberFormatter("zh", {.style = spellOut}).format(23), "二十三");
    EXPECT_EQ(NumberFormatter("en", {.style = ordinal}).format(22), "22nd");
    EXPECT_EQ(NumberFormatter("en").format(-INFINITY), "-∞");
}

TEST(NumberFormatter, KeepsEveryDigit) {
    const NumberFormatter english("en");
    EXPECT_EQ(english.format(UINT64_MAX), "18,446,744,073,709,551,615");
    const Decimal exact = Decimal::parse("123456789012345678901234567890.125");
    EXPECT_EQ(english.parse(english.format(exact)), exact);
}

TEST(NumberFormatter, UsesCurrencyFractionDigits) {
    EXPECT_EQ(NumberFormatter("en_US", {.style = currency}).format(Decimal::parse("1234.5")), "$1,234.50");
    EXPECT_EQ(NumberFormatter("en_US", {.style = currency, .currency = "JPY"}).format(1234.5), "¥1,234");
    EXPECT_EQ(NumberFormatter("en_US", {.style = accounting}).format(-5), "($5.00)");
    EXPECT_EQ(NumberFormatter("en_US", {.style = currency, .maximumFractionDigits = 0}).format(5.6), "$6");
    EXPECT_ERROR(invalidArgument, "no currency", NumberFormatter("en", {.style = currency}));
    EXPECT_ERROR(invalidArgument, "style", NumberFormatter("en", {.currency = "EUR"}));
    EXPECT_ERROR(invalidArgument, "euro", NumberFormatter("en", {.style = currency, .currency = "euro"}));
}

TEST(NumberFormatter, AppliesRoundingOptions) {
    EXPECT_EQ(NumberFormatter("en", {.maximumFractionDigits = 2, .rounding = Rounding::halfUp}).format(1.005),
              "1.01");
    EXPECT_EQ(NumberFormatter("en", {.minimumFractionDigits = 5, .usesGrouping = false}).format(1234),
              "1234.00000");
    EXPECT_ERROR(invalidArgument, "from 3 to 2",
                 NumberFormatter("en", {.minimumFractionDigits = 3, .maximumFractionDigits = 2}));
}

TEST(NumberFormatter, ParsesUserInputStrictly) {
    const Decimal expected = Decimal::parse("-1234.5");
    EXPECT_EQ(NumberFormatter("sv_SE").parse(" -1 234,5 "), expected);
    EXPECT_EQ(NumberFormatter("en").parse("-1234.5"), expected);
    EXPECT_EQ(NumberFormatter("de_DE", {.style = currency}).parse("-1.234,50 €"), expected);
    EXPECT_EQ(NumberFormatter("de_DE", {.style = currency}).parse("-1234,5€"), expected);
    EXPECT_ERROR(syntax, "$1,234.50", (void)NumberFormatter("en_US", {.style = currency}).parse("€5.00"));
    EXPECT_EQ(NumberFormatter("en", {.style = spellOut}).parse("twenty-three"), 23);
    for (const char* invalidText : {"1,5", "12abc", "", "-", "--1", "1 2"})
        EXPECT_ERROR(syntax, "1,234.5", (void)NumberFormatter("en").parse(invalidText));
    EXPECT_ERROR(outOfRange, "Decimal", (void)NumberFormatter("en").parse("1E999999"));
}

TEST(NumberFormatter, RoundTripsInManyLocales) {
    for (const char* locale : {"en_US", "fr_FR", "de_CH", "sv_SE", "ar_EG", "he_IL", "fa_IR", "hi_IN",
                               "nl_NL", "tr_TR", "pt_CV"}) {
        for (const NumberStyle style : {decimal, percent, scientific, currency, accounting}) {
            for (const char* code : {"", "CHF", "XOF"}) {
                const NumberFormatter formatter(
                    locale,
                    {.style = style, .currency = style == currency || style == accounting ? code : ""});
                const String text = formatter.format(-1234567);
                EXPECT_NO_THROW(EXPECT_EQ(formatter.parse(text), -1234567)) << locale << ' ' << text;
            }
        }
    }
}

TEST(ByteCount, ChoosesTheUnitAfterRounding) {
    EXPECT_EQ(formatByteCount(1), "1 byte");
    EXPECT_EQ(formatByteCount(999), "999 bytes");
    EXPECT_EQ(formatByteCount(999'999), "1 MB");
    EXPECT_EQ(formatByteCount(-2'250'000'000), "-2.25 GB");
    EXPECT_EQ(formatByteCount(1'572'864, "de", ByteCountStyle::memory).replacingAll("\u00A0", " "), "1,5 MB");
    EXPECT_EQ(formatByteCount(INT64_MAX), "9,223.37 PB");
}

} // namespace number_formatter_tests
