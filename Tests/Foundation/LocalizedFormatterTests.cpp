#include "Support/Errors.h"

#include <carob/Foundation.h>
#include <carob/Foundation/DateComponentsFormatter.h>
#include <carob/Foundation/DateIntervalFormatter.h>
#include <carob/Foundation/ListFormatter.h>
#include <carob/Foundation/MeasurementFormatter.h>
#include <carob/Foundation/RelativeDateTimeFormatter.h>

#include <gmock/gmock.h>

#include <cmath>
#include <random>
#include <thread>

namespace carob {
namespace {

/// Replaces the special spaces, whose choice depends on ICU's version.
std::string normalizeFormattedSpaces(const String& text) {
    return text.replacingAll("\u2009", " ").replacingAll("\u202F", " ").replacingAll("\u00A0", " ").str();
}

TEST(Locale, ReportsComponentsAndConventions) {
    const Locale swiss("de_CH");
    const Locale taiwan("zh-Hant-TW");
    for (const auto& [actual, expected] : std::initializer_list<std::pair<String, std::string_view>>{
             {taiwan.identifier(), "zh-Hant-TW"},
             {taiwan.canonicalIdentifier(), "zh_Hant_TW"},
             {taiwan.languageCode(), "zh"},
             {taiwan.scriptCode(), "Hant"},
             {taiwan.regionCode(), "TW"},
             {swiss.languageTag(), "de-CH"},
             {Locale("en_US_POSIX").variantCode(), "POSIX"},
             {swiss.displayName(), "Deutsch (Schweiz)"},
             {swiss.displayName("en"), "German (Switzerland)"},
             {Locale("en_US@lctime=de_DE").displayName(), "English (United States)"},
             {*swiss.localizedLanguageName("FR"), "Französisch"},
             {*swiss.localizedRegionName("jp"), "Japan"},
             {*swiss.localizedScriptName("cyrl"), "Kyrillisch"},
             {*swiss.localizedCurrencyName("usd"), "US-Dollar"},
             {Locale("de_DE").decimalSeparator(), ","},
             {Locale("de_DE").groupingSeparator(), "."},
             {Locale("en_US@lcnumeric=de_DE").decimalSeparator(), ","},
             {swiss.currencyCode(), "CHF"},
             {Locale("de").currencyCode(), ""},
             {Locale("en_US@currency=EUR").currencySymbol(), "€"},
             {Locale("ja").quotationBeginDelimiter(), "「"},
             {Locale("ja").quotationEndDelimiter(), "」"},
             {Locale("th_TH").calendarIdentifier(), "buddhist"},
             {Locale().decimalSeparator(), "."}})
        EXPECT_EQ(actual, expected);
    EXPECT_FALSE(swiss.localizedLanguageName("qqq") || swiss.localizedRegionName("QQ") ||
                 swiss.localizedCurrencyName("QQQ") || swiss.localizedScriptName(""));
    EXPECT_TRUE(swiss.usesMetricSystem() && !Locale("en_US").usesMetricSystem() &&
                Locale("ar").isRightToLeft());
    EXPECT_THAT(Locale::availableIdentifiers(), testing::Contains("de_CH"));
    EXPECT_EQ(Locale::current().identifier(), currentLocale());
    EXPECT_ERROR(invalidArgument, "unknown locale \"xx_YY\"", Locale("xx_YY"));
    EXPECT_ERROR(invalidArgument, "invalid character", Locale(std::string_view("en\0x", 4)));
    EXPECT_ERROR(invalidArgument, "no formats", (void)Locale("tlh").decimalSeparator());
}

TEST(Locale, IsAcceptedWhereverAnIdentifierIs) {
    const Locale turkish("tr_TR");
    EXPECT_EQ(String("i").uppercased(turkish), "İ");
    EXPECT_LT(String("ı").localizedCompare("i", turkish), 0);
    EXPECT_EQ(NumberFormatter(turkish).format(1234.5), "1.234,5");
    EXPECT_EQ(formatByteCount(1'500'000, turkish), "1,5 MB");
    EXPECT_EQ(DateFormatter::withPattern("MMMM", turkish).format(Date()), "Ocak");
    EXPECT_EQ(Calendar({}, Locale("en_US")).firstWeekday(), std::chrono::Sunday);
    EXPECT_EQ(std::format("{}", Dictionary{{turkish, 1}, {Locale(), 2}}[Locale("tr_TR")]), "1");
}

TEST(NumberFormatter, AppliesPatternsDigitsAndSymbolsInBothDirections) {
    struct Case {
        NumberFormat format;
        const char* value;
        std::string_view text;
        const char* parsed = value;
    };
    for (const auto& [format, value, text, parsed] : std::initializer_list<Case>{
             {{.pattern = "#,##0.00;(#,##0.00)"}, "-1234.5", "(1,234.50)"},
             {{.pattern = "$#,##0.00;0.00;($#,##0.00)"}, "1234.5", "$1,234.50"},
             {{.pattern = "$#,##0.00;0.00;($#,##0.00)"}, "0", "0.00"},
             {{.pattern = "$#,##0.00;0.00;($#,##0.00)"}, "-5", "($5.00)"},
             {{.pattern = "0';';'n;a''b';-0"}, "0", "n;a'b"},
             {{.pattern = "0;none;-0", .symbols = {.zeroSymbol = "nil"}}, "0", "nil"},
             {{.pattern = "#;0;#"}, "-5", "-5"},
             {{.pattern = "0;0"}, "5", "5"},
             {{.pattern = "000.#%"}, "0.125", "012.5%"},
             {{.pattern = "0.00E0"}, "12300", "1.23E4"},
             {{.pattern = "**#####0"}, "42", "****42"},
             {{.currency = "EUR", .pattern = "0.0 ¤¤"}, "5", "5.0 EUR"},
             {{.style = NumberStyle::currencyISOCode}, "5", "USD 5.00"},
             {{.maximumSignificantDigits = 3}, "12345", "12,300", "12300"},
             {{.maximumSignificantDigits = 2}, "0.00001234", "0.000012", "0.000012"},
             {{.minimumSignificantDigits = 3}, "42", "42.0"},
             {{.minimumIntegerDigits = 3}, "7", "007"},
             {{.maximumIntegerDigits = 2}, "1997", "97", "97"},
             {{.groupingSize = 3, .secondaryGroupingSize = 2}, "12345678", "1,23,45,678"},
             {{.roundingIncrement = 0.05}, "1.13", "1.15", "1.15"},
             {{.multiplier = 3}, "7", "21"},
             {{.alwaysShowsDecimalSeparator = true}, "5", "5."},
             {{.maximumFractionDigits = 0, .rounding = Rounding::halfDown}, "1.5", "1", "1"},
             {{.maximumFractionDigits = 0, .rounding = Rounding::awayFromZero}, "-1.1", "-2", "-2"},
             {{.symbols = {.decimalSeparator = ",", .groupingSeparator = "'", .minusSign = "~"}},
              "-1234.5",
              "~1'234,5"},
             {{.symbols = {.groupingSeparator = " "}}, "1234567", "1 234 567"},
             {{.style = NumberStyle::currency, .symbols = {.decimalSeparator = "_", .currencySymbol = "🍯"}},
              "42",
              "🍯42_00"},
             {{.style = NumberStyle::percent, .symbols = {.percentSymbol = " pct"}}, "0.5", "50 pct"},
             {{.style = NumberStyle::scientific, .symbols = {.exponentSymbol = "×10^"}}, "42", "4.2×10^1"},
             {{.symbols = {.zeroSymbol = "nil"}}, "0", "nil"},
             {{.symbols = {.positivePrefix = "+"}}, "3", "+3"},
             {{.symbols = {.positivePrefix = "+"}}, "-3", "-3"},
             {{.symbols = {.negativePrefix = "", .negativeSuffix = " CR"}}, "-3", "3 CR"}}) {
        const NumberFormatter formatter("en_US", format);
        EXPECT_EQ(normalizeFormattedSpaces(formatter.format(Decimal::parse(value))), text);
        EXPECT_NO_THROW(EXPECT_EQ(formatter.parse(text), Decimal::parse(parsed))) << text;
    }
    EXPECT_EQ(NumberFormatter("de", {.pattern = "#,##0.0"}).format(1234), "1.234,0");
    EXPECT_EQ(NumberFormatter("en", {.symbols = {.notANumberSymbol = "?"}}).format(NAN), "?");
    for (const NumberFormat& format :
         std::initializer_list<NumberFormat>{{.pattern = "0.0.0"},
                                             {.pattern = "text"},
                                             {.pattern = "0;0;0;0"},
                                             {.maximumSignificantDigits = 0},
                                             {.multiplier = 0},
                                             {.maximumFractionDigits = 1, .maximumSignificantDigits = 2},
                                             {.symbols = {.decimalSeparator = ","}},
                                             {.style = NumberStyle::spellOut, .pattern = "0"}})
        EXPECT_ERROR(invalidArgument, "", NumberFormatter("en_US", format));
}

TEST(NumberFormatter, RoundsADoubleAsItsShortestText) {
    std::mt19937_64 random(22);
    for (const NumberFormat& format :
         std::initializer_list<NumberFormat>{{},
                                             {.style = NumberStyle::percent},
                                             {.style = NumberStyle::scientific},
                                             {.maximumFractionDigits = 30},
                                             {.maximumFractionDigits = 2, .rounding = Rounding::ceiling},
                                             {.maximumSignificantDigits = 16}}) {
        const NumberFormatter formatter("en_US", format);
        for (int trial = 0; trial < 300; ++trial) {
            const Number number =
                static_cast<double>(random() >> (11 + random() % 50)) / std::pow(10.0, random() % 8);
            ASSERT_EQ(formatter.format(number), formatter.format(Decimal(number))) << number;
        }
    }
}

TEST(RelativeDateTimeFormatter, UsesTheLargestElapsedUnit) {
    using namespace std::chrono_literals;
    const Date reference = Date::parseISO8601("2024-03-13T01:00Z");
    const RelativeDateTimeFormatter numeric("en_US");
    const RelativeDateTimeFormatter named("en_US", {.dateTimeStyle = DateTimeStyle::named});
    for (const auto& [offset, numericText, namedText] :
         std::initializer_list<std::tuple<Date::Seconds, const char*, const char*>>{
             {0s, "in 0 seconds", "now"},
             {-59s, "59 seconds ago", "59 seconds ago"},
             {119min, "in 1 hour", "in 1 hour"},
             {-24h, "1 day ago", "yesterday"},
             {-47h, "1 day ago", "2 days ago"},
             {46h, "in 1 day", "tomorrow"},
             {24h * 7, "in 1 week", "next week"},
             {-24h * 29, "1 month ago", "last month"},
             {24h * 800, "in 2 years", "in 2 years"}})
        EXPECT_EQ(std::pair(numeric.format(reference + offset, reference),
                            named.format(reference + offset, reference)),
                  (std::pair<String, String>(numericText, namedText)));
    EXPECT_EQ(numeric.format(reference + 2h, reference + 1ms), "in 2 hours");
    EXPECT_EQ(numeric.format(24h * 365), "in 1 year");
    EXPECT_EQ(numeric.formatSpan({.minutes = -90}), "90 minutes ago");
    EXPECT_EQ(RelativeDateTimeFormatter("de").format(-3h), "vor 3 Stunden");
    EXPECT_EQ(RelativeDateTimeFormatter("en", {.unitsStyle = UnitsStyle::spellOut}).format(2h),
              "in two hours");
    EXPECT_EQ(RelativeDateTimeFormatter("en", {.unitsStyle = UnitsStyle::brief}).format(2h), "in 2 hr.");
    EXPECT_ERROR(outOfRange, "", (void)numeric.format(Date::Seconds(NAN)));
    EXPECT_ERROR(outOfRange, "", (void)numeric.format(Date::fromReferenceSeconds(NAN), reference));
}

TEST(DateComponentsFormatter, FormatsDurations) {
    using enum UnitsStyle;
    using enum CalendarUnit;
    struct Case {
        DateComponentsFormat format;
        double seconds;
        std::string_view expected;
    };
    for (const auto& [format, seconds, expected] : std::initializer_list<Case>{
             {{}, 0, "0"},
             {{}, 65.9, "1:05"},
             {{}, 3600, "1:00:00"},
             {{}, -3725, "-1:02:05"},
             {{}, 93784, "1d 2:03:04"},
             {{.allowedUnits = {minute, second}}, 7265, "121:05"},
             {{.allowedUnits = {hour, minute, second}, .zeroFormatting = ZeroFormatting::pad},
              -300,
              "-00:05:00"},
             {{abbreviated}, 3605, "1h 5s"},
             {{abbreviated}, -3900, "-1h 5m"},
             {{abbreviated}, -0.5, "0s"},
             {{brief}, 3900, "1 hr, 5 min"},
             {{full}, 3900, "1 hour, 5 minutes"},
             {{spellOut}, 3900, "one hour, five minutes"},
             {{full}, 86400 * 405, "1 year, 1 month, 1 week, 2 days"},
             {{full, {hour}}, 86400 * 100, "2,400 hours"},
             {{.unitsStyle = abbreviated, .maximumUnitCount = 1}, 6600, "2h"},
             {{.unitsStyle = abbreviated, .maximumUnitCount = 1}, 3580, "1h"},
             {{.unitsStyle = abbreviated, .maximumUnitCount = 2}, 93784, "1d 2h"},
             {{.unitsStyle = abbreviated, .zeroFormatting = ZeroFormatting::dropLeading}, 3600, "1h 0m 0s"},
             {{abbreviated, {hour, minute, second}, 0, ZeroFormatting::dropTrailing}, 300, "0h 5m"}})
        EXPECT_EQ(DateComponentsFormatter("en_US", format).format(Date::Seconds(seconds)), expected);

    const DateComponentsFormatter newYork("en_US", {abbreviated}, TimeZone("America/New_York"));
    EXPECT_EQ(
        newYork.format(Date::parseISO8601("2024-03-09T17:00Z"), Date::parseISO8601("2024-03-10T17:00Z")),
        "1d 1h");
    EXPECT_EQ(newYork.formatSpan({.minutes = 90}), "1h 30m");
    EXPECT_EQ(DateComponentsFormatter("de", {full}).format(std::chrono::minutes(61)), "1 Stunde, 1 Minute");
    EXPECT_EQ(DateComponentsFormatter("fi").format(std::chrono::seconds(65)), "1.05");
    EXPECT_ERROR(outOfRange, "", (void)newYork.format(Date::Seconds(HUGE_VAL)));
    EXPECT_ERROR(invalidArgument, "allowedUnits", DateComponentsFormatter("en", {full, {quarter}}));
    EXPECT_ERROR(invalidArgument, "ambiguous", DateComponentsFormatter("en", {positional, {hour, second}}));
}

TEST(DateIntervalFormatter, WritesSharedFieldsOnce) {
    using enum DateStyle;
    using namespace std::chrono_literals;
    const Date start = Date::parseISO8601("2024-03-09T14:00Z");
    const TimeZone zone("America/New_York");
    for (const auto& [formatter, duration, expected] :
         std::initializer_list<std::tuple<DateIntervalFormatter, Date::Seconds, const char*>>{
             {DateIntervalFormatter::withStyles(medium, none, "en_US"), 72h, "Mar 9 – 12, 2024"},
             {DateIntervalFormatter::withStyles(medium, none, "en_US"), 1h, "Mar 9, 2024"},
             {DateIntervalFormatter::withStyles(none, brief, "en_US", zone), 90min, "9:00 – 10:30 AM"},
             {DateIntervalFormatter::withStyles(brief, brief, "en_US", zone), 8h,
              "3/9/24, 9:00 AM – 5:00 PM"},
             {DateIntervalFormatter::withStyles(extended, none, "ja_JP"), 1h, "2024年3月9日"},
             {DateIntervalFormatter::withStyles(extended, brief, "en_US"), 1h,
              "March 9, 2024, 2:00 – 3:00 PM"},
             {DateIntervalFormatter::withTemplate("MMMMd", "de_DE"), 72h, "9.–12. März"}})
        EXPECT_EQ(normalizeFormattedSpaces(formatter.format(DateInterval(start, duration))), expected);
    EXPECT_ERROR(invalidArgument, "no date fields", (void)DateIntervalFormatter::withTemplate("", "en"));
}

TEST(ListFormatter, JoinsStringsAndObjects) {
    const ListFormatter english("en_US");
    EXPECT_EQ(english.format({"a", "{0}", "c"}), "a, {0}, and c");
    EXPECT_EQ(english.format(Array{1, "two"}), "1 and two");
    EXPECT_EQ(english.format(std::vector<std::string>{}), "");
    EXPECT_EQ(ListFormatter("es", {ListType::disjunction}).format({"siete", "ocho"}), "siete u ocho");
    EXPECT_EQ(ListFormatter("en", {.width = ListWidth::brief}).format({"a", "b"}), "a & b");
}

TEST(Measurement, ConvertsWithinADimension) {
    for (const auto& [measurement, unit, expected] :
         std::initializer_list<std::tuple<Measurement, Unit, double>>{
             {{1, UnitLength::miles}, UnitLength::feet, 5280},
             {{100, UnitTemperature::celsius}, UnitTemperature::fahrenheit, 212},
             {{1, UnitVolume::gallons}, UnitVolume::cubicInches, 231},
             {{1, UnitMass::stones}, UnitMass::ounces, 224},
             {{1, UnitArea::squareMiles}, UnitArea::acres, 640},
             {{1, UnitInformationStorage::kibibytes}, UnitInformationStorage::bits, 8192},
             {{10, UnitFuelEfficiency::litersPer100Kilometers},
              UnitFuelEfficiency::milesPerGallon,
              23.521458333}})
        EXPECT_NEAR(measurement.converted(unit).value(), expected, 1e-8) << measurement;
    const Measurement kilometer(1, UnitLength::kilometers);
    const Measurement meters(1000, UnitLength::meters);
    EXPECT_TRUE(kilometer == meters && kilometer.hash() == meters.hash() && meters / 2 < kilometer);
    EXPECT_EQ(std::format("{}, {}", kilometer + kilometer * 0.5, kilometer - meters / 4), "1.5 km, 750 m");
    EXPECT_FALSE(kilometer == Measurement(1000, UnitMass::kilograms));
    EXPECT_EQ(Unit::fromIdentifier("kilometer"), kilometer.unit());
    EXPECT_ERROR(typeMismatch, "\"km\" (dimension length) to \"g\"",
                 (void)kilometer.valueIn(UnitMass::grams));
    EXPECT_ERROR(invalidArgument, "coefficient 0", Unit(Dimension::length, "x", {0}));
}

TEST(MeasurementFormatter, UsesTheRegionsUnitsUnlessAskedNotTo) {
    const Measurement distance(5, UnitLength::kilometers);
    const Unit smoot(Dimension::length, "smoot", {1.7018});
    const MeasurementFormatter us("en_US");
    const MeasurementFormatter provided("en_US", {.unitsStyle = UnitsStyle::full, .usesProvidedUnit = true});
    std::jthread concurrent([&] { EXPECT_EQ(us.format(distance), "3.107 mi"); });
    for (const auto& [actual, expected] : std::initializer_list<std::pair<String, std::string_view>>{
             {us.format(distance), "3.107 mi"},
             {us.format({100, UnitTemperature::celsius}), "212°F"},
             {us.format({2, UnitMass::kilograms}), "4.409 lb"},
             {us.format({1, smoot}), "5.583 ft"},
             {us.format({1.5, UnitFrequency::gigahertz}), "1.5 GHz"},
             {us.format({3, Unit("px")}), "3 px"},
             {MeasurementFormatter("de_DE").format({1500, UnitLength::meters}), "1,5 km"},
             {us.format({2, UnitMass::milligrams}), "2 mg"},
             {us.format({2, UnitInformationStorage::kibibytes}), "2 KiB"},
             {provided.format({2, UnitElectricCharge::milliampereHours}), "2 mAh"},
             {provided.format(distance), "5 kilometers"},
             {provided.format({2, smoot}), "2 smoot"},
             {provided.format({2, UnitAngle::gradians}), "2 grad"},
             {provided.formatUnit(UnitLength::miles), "miles"},
             {provided.formatUnit(smoot), "smoot"}})
        EXPECT_EQ(normalizeFormattedSpaces(actual), expected);
}

} // namespace
} // namespace carob
