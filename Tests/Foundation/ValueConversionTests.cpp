#include "Support/Errors.h"

#include <carob/Foundation.h>

#include <cmath>
#include <map>

namespace value_conversion_tests {

using namespace carob;
using namespace std::chrono_literals;

TEST(StringBoxing, NonUTF8BytesRoundTrip) {
    for (const std::string bytes : {"caf\xE9", "\xFF", "a long file name \xC3", "\xED\xA0\xBD", "\xC0\x80"}) {
        EXPECT_TRUE(Id(bytes).is<Data>());
        EXPECT_EQ(Id(bytes).as<std::string>(), bytes);
        const std::map<std::string, std::vector<std::string>> nested{{bytes, {"a", bytes}}};
        EXPECT_EQ((Id(nested).as<std::map<std::string, std::vector<std::string>>>()), nested);
    }
    EXPECT_EQ(Id(std::string("café")), String("café"));
    EXPECT_EQ(Id(std::string("café au lait")), String("café au lait"));
    EXPECT_ERROR(typeMismatch, "found Data", (void)Id(Data("cafe")).as<std::string>());
}

TEST(StringBoxing, NonUTF8BytesSortAmongStrings) {
    const Id name = std::string("caf\xE9");
    EXPECT_GT(compare(name, Id("cab")), 0);
    EXPECT_LT(compare(Id("cab"), name), 0);
    EXPECT_LT(compare(name, Id("tea")), 0);
}

TEST(DecimalConversion, ComparesWithNumbersInEitherOrder) {
    const std::tuple<Number, const char*, int> rows[]{{1.1, "1.1", 0},
                                                      {1.1, "1.10000000000000000001", -1},
                                                      {3, "2.5", 1},
                                                      {true, "1", 0},
                                                      {0x1p60, "1152921504606846976", 0},
                                                      {UINT64_MAX, "18446744073709551616", -1},
                                                      {1e300, "1", 1},
                                                      {1e-300, "0", 1},
                                                      {-INFINITY, "-5", -1},
                                                      {NAN, "-5", -1},
                                                      {NAN, "NaN", 0},
                                                      {-INFINITY, "NaN", 1}};
    for (const auto& [number, text, expected] : rows) {
        EXPECT_EQ(compare(number, Decimal::parse(text)), expected) << number << ' ' << text;
        EXPECT_EQ(compare(Decimal::parse(text), number), -expected) << number << ' ' << text;
    }
}

TEST(DecimalConversion, UnboxesWithoutLoss) {
    const auto box = [](const char* text) { return Id(Decimal::parse(text)); };
    EXPECT_EQ(box("3").as<int>(), 3);
    EXPECT_EQ(box("1e19").as<std::uint64_t>(), 10'000'000'000'000'000'000U);
    EXPECT_EQ(box("-9223372036854775808").as<std::int64_t>(), INT64_MIN);
    EXPECT_EQ(box("1.1").as<double>(), 1.1);
    EXPECT_EQ(box("1.1").as<float>(), 1.1F);
    EXPECT_EQ(box("1180591620717411303424").as<double>(), 0x1p70);
    EXPECT_EQ(box("1.5").as<Number>(), 1.5);
    EXPECT_EQ(box("1.5").as<std::chrono::milliseconds>(), 1500ms);
    EXPECT_EQ(box("1").as<std::optional<bool>>(), true);
    EXPECT_ERROR(typeMismatch, "cannot hold 3.5", (void)box("3.5").as<int>());
    EXPECT_ERROR(typeMismatch, "cannot hold 300", (void)box("300").as<std::int8_t>());
    EXPECT_ERROR(typeMismatch, "cannot hold", (void)box("12345678901234567.25").as<double>());
    EXPECT_ERROR(typeMismatch, "cannot hold", (void)box("1.00000000000000000001").as<Number>());
}

TEST(TimeBoxing, ComparesTicksExactly) {
    const auto expectOrdered = [](auto earlier) {
        const auto later = earlier + 1ns;
        EXPECT_LT(compare(Id(earlier), Id(later)), 0);
        EXPECT_GT(compare(Id(later), Id(earlier)), 0);
        EXPECT_FALSE(isEqual(Id(earlier), Id(later)));
        EXPECT_TRUE(isEqual(Id(later), Id(later)));
        const std::map<decltype(earlier), int> entries{{earlier, 1}, {later, 2}};
        EXPECT_EQ((Id(entries).as<std::map<decltype(earlier), int>>()), entries);
    };
    for (const std::chrono::nanoseconds ticks : {1'700'000'000'000'000'000ns, 1'700'000'000'123'456'789ns}) {
        expectOrdered(ticks);
        expectOrdered(std::chrono::sys_time<std::chrono::nanoseconds>(ticks));
    }
}

std::string formatWithSpec(std::string_view spec, const auto& value) {
    return std::vformat("{:" + std::string(spec) + '}', std::make_format_args(value));
}

TEST(NumberFormatSpec, MatchesBuiltInTypes) {
    for (const char* spec : {".2", ".0", ".2f", ".0f", "f", "#.0f", "+09.2f", "*^12.1e", "E", "g", "#g",
                             ".3G", " <9.4", "é>9.1f", " .1f"}) {
        for (const double value : {3.140625, -1234.5, 0.0, 999.96875, 0.0000152587890625, 1e21}) {
            const std::string expected = formatWithSpec(spec, value);
            EXPECT_EQ(formatWithSpec(spec, Number(value)), expected) << spec;
            EXPECT_EQ(formatWithSpec(spec, Id(value)), expected) << spec;
            EXPECT_EQ(formatWithSpec(spec, Decimal(Number(value))), expected) << spec;
        }
    }
    for (const char* spec : {"6", "06", "+", "#x", "<6d", "b"}) {
        EXPECT_EQ(formatWithSpec(spec, Number(-42)), formatWithSpec(spec, -42)) << spec;
        EXPECT_EQ(formatWithSpec(spec, Decimal(-42)), formatWithSpec(spec, -42)) << spec;
    }
    EXPECT_EQ(std::format("{:.2}", Number(3.14159)), "3.1");
    EXPECT_EQ(std::format("{:{}.{}}|{}", Number(3.14159), 6, 3, Number(true)), "  3.14|true");
    EXPECT_EQ(std::format("{1:{0}}|{2:.2}", 3, Id(1), Id("text")), "1  |te");
    EXPECT_THROW(formatWithSpec("d", Number(1.5)), std::format_error);
}

TEST(NumberFormatSpec, KeepsEveryDigit) {
    EXPECT_EQ(formatWithSpec(".1f", Number(UINT64_MAX)), "18446744073709551615.0");
    EXPECT_EQ(formatWithSpec(".2f", Decimal::parse("12345678901234567890.125")), "12345678901234567890.12");
}

TEST(SpellOutStyle, KeepsEveryDigit) {
    const NumberFormatter english("en", {.style = NumberStyle::spellOut});
    EXPECT_EQ(english.format(Decimal::parse("1234567890123456.78")),
              english.format(1234567890123456) + " point seven eight");
    EXPECT_EQ(english.format(-0.00125), "minus zero point zero zero one two five");
    EXPECT_EQ(NumberFormatter("zh", {.style = NumberStyle::spellOut}).format(3.14159), "三点一四一五九");
    EXPECT_EQ(
        NumberFormatter("en", {.style = NumberStyle::spellOut, .maximumFractionDigits = 1}).format(2.25),
        "two point two");
    for (const char* locale : {"en", "de", "fr", "es", "zh", "ja"}) {
        const NumberFormatter formatter(locale, {.style = NumberStyle::spellOut});
        for (const char* text : {"1.14", "-0.5", "-21", "1234567890123456.78", "0.1234567890123456789012345",
                                 "9007199254740993", "123456789012345678901234567890.5"}) {
            const String words = formatter.format(Decimal::parse(text));
            EXPECT_NO_THROW(EXPECT_EQ(formatter.parse(words), Decimal::parse(text))) << words;
        }
    }
    // Russian names a fraction by its denominator.
    const NumberFormatter russian("ru", {.style = NumberStyle::spellOut});
    for (const char* text : {"1.14", "1234567890123456.78"})
        EXPECT_EQ(russian.parse(russian.format(Decimal::parse(text))), Decimal::parse(text));
}

TEST(OrdinalStyle, KeepsEveryDigit) {
    const NumberFormatter english("en", {.style = NumberStyle::ordinal});
    for (const auto& [value, text] :
         {std::pair("4294967297", "4,294,967,297th"),
          std::pair("9007199254740993", "9,007,199,254,740,993rd"),
          std::pair("-100000000000000000001", "−100,000,000,000,000,000,001st")}) {
        EXPECT_EQ(english.format(Decimal::parse(value)), text);
        EXPECT_NO_THROW(EXPECT_EQ(english.parse(text), Decimal::parse(value)));
    }
}

TEST(URLPaths, DeletingLastComponent) {
    const char* rows[][2]{{"file:///a/b/..", "file:///"},
                          {"file:///a/b/c/../", "file:///a/"},
                          {"file:///a/b/.", "file:///a/"},
                          {"file:///a/b/%2e%2E", "file:///"},
                          {"file:///..", "file:///"},
                          {"https://example.org/a/b/?q#f", "https://example.org/a/?q#f"},
                          {"https://example.org", "https://example.org"},
                          {"a/b/..", ""},
                          {"a/..", "../"},
                          {".", "../"},
                          {"../..", "../../../"},
                          {"mailto:li@example.org", "mailto:li@example.org"},
                          {"data:text/plain,a", "data:text/plain,a"}};
    for (const auto& [text, expected] : rows)
        EXPECT_EQ(URL(text).deletingLastPathComponent().absoluteString(), expected) << text;
    EXPECT_EQ(URL::fromFilePath("/a/b/..").deletingLastPathComponent().path(), "/");
}

TEST(URLPaths, OpaqueURLHasNoComponents) {
    const URL url("mailto:li@example.org");
    EXPECT_EQ(url.path(), "li@example.org");
    EXPECT_EQ(url.pathExtension(), "");
    EXPECT_ERROR(invalidArgument, "mailto:li@example.org", (void)url.appendingPathComponent("a"));
}

} // namespace value_conversion_tests
