// Compares every way of reading a JSON number with std::from_chars.

#include "Support/Errors.h"

#include <carob/Archiving/JSONLines.h>
#include <carob/Archiving/KeyedArchiver.h>
#include <carob/Archiving/KeyedUnarchiver.h>
#include <carob/Archiving/PropertyList.h>
#include <carob/Archiving/PropertyListLint.h>
#include <carob/Foundation/Array.h>
#include <carob/Foundation/Decimal.h>
#include <carob/Foundation/Object.h>

#include <bit>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <random>
#include <sstream>

namespace json_number_tests {

using namespace carob;

class NumberSkipper : public Object {
    CAROB_CLASS(NumberSkipper, Object)
public:
    CAROB_PROPERTY(last, int);
};

/// Returns boundary cases, followed by random numbers of 1 to 40 digits.
std::vector<std::string> generateNumbers() {
    std::vector<std::string> numbers{"0.50000000000000000000",
                                     "0.18446744073709551616",
                                     "-0.0",
                                     "-0",
                                     "0.00000000000000000000123456789012345678901",
                                     "9007199254740993",
                                     "9007199254740993.0000000001",
                                     "9223372036854775807",
                                     "9223372036854775808",
                                     "-9223372036854775808",
                                     "-9223372036854775809",
                                     "18446744073709551615",
                                     "18446744073709551616",
                                     "28446744073709551615",
                                     "1.7976931348623157e308",
                                     "1.7976931348623159e308",
                                     "4.9e-324",
                                     "2.4703282292062327e-324",
                                     "2.4703282292062328e-324",
                                     "2.2250738585072011e-308",
                                     "1e00000000000000000001",
                                     "1e-99999999999999999999",
                                     "0e99999999999999999999",
                                     "16777217",
                                     "1.00000005960464477539",
                                     "1.00000005960464477540",
                                     "3.4028235e38",
                                     "3.4028236e38",
                                     "7.0064923216240854e-46",
                                     "7.0064923216240853e-46",
                                     "59.3293235"};
    std::mt19937_64 random(1); // NOLINT(cert-msc51-cpp)
    for (std::size_t index = 0; index < 2000; ++index) {
        std::string text(1 + index % 40, '0');
        const std::size_t significantCount = random() % 4 == 0 ? 1 + random() % text.size() : text.size();
        for (std::size_t i = 0; i < significantCount; ++i)
            text[i] = static_cast<char>(i == 0 ? '1' + random() % 9 : '0' + random() % 10);
        if (const auto notation = random() % 3; notation == 0)
            text.insert(0, "0." + std::string(random() % 2 * (random() % 25), '0'));
        else if (notation == 1 && text.size() > 1)
            text.insert(1 + random() % (text.size() - 1), ".");
        if (random() % 3 == 0) {
            text += std::array{"e", "E+", "e-", "E-"}[random() % 4];
            const std::uint64_t maxExponent = random() % 2 == 0 ? 40 : 350;
            text += std::to_string(random() % maxExponent);
        }
        numbers.push_back(random() % 2 == 0 ? text : '-' + text);
    }
    return numbers;
}

/// Returns nothing unless std::from_chars accepts all of `text`.
template <class T> std::optional<T> parseReference(const std::string& text) {
    T value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

/// Returns zero on underflow, and nothing on overflow.
template <class Real> std::optional<Real> parseNearestReference(const std::string& text) {
    if (const auto value = parseReference<Real>(text))
        return value;
    if (std::abs(std::strtod(text.c_str(), nullptr)) > 1)
        return std::nullopt;
    return text.starts_with('-') ? -Real{0} : Real{0};
}

bool isIntegerText(const std::string& text) {
    return text.find_first_of(".eE") == std::string::npos;
}

template <class Real> void expectNearest(const std::string& text) {
    const auto expected = parseNearestReference<Real>(text);
    if (!expected) {
        EXPECT_ERROR(typeMismatch, "does not fit", std::ignore = fromJSON<Real>(text));
        return;
    }
    std::istringstream lines(text + "\r\n");
    for (const Real actual :
         {fromJSON<Real>(text), fromJSON<std::vector<Real>>("[" + text + " ,0]").at(0),
          fromJSON<Real>('"' + text + '"'), JSONLinesReader<Real>(lines).next().value()}) {
        EXPECT_EQ(actual, *expected);
        EXPECT_EQ(std::signbit(actual), std::signbit(*expected));
    }
}

TEST(JSONNumbers, DoublesMatchFromChars) {
    for (const std::string& text : generateNumbers()) {
        SCOPED_TRACE(text);
        expectNearest<double>(text);
    }
}

TEST(JSONNumbers, FloatsMatchFromChars) {
    for (const std::string& text : generateNumbers()) {
        SCOPED_TRACE(text);
        expectNearest<float>(text);
    }
    EXPECT_EQ(fromObject<float>(59.3293235), 59.3293235F);
    EXPECT_EQ(fromObject<float>(Decimal::parse("59.3293235")), 59.3293235F);
    EXPECT_ERROR(typeMismatch, "does not fit", std::ignore = fromObject<float>(1e39));
}

template <class Integer> void expectInteger(const std::string& text) {
    if (const auto expected = parseReference<Integer>(text)) {
        for (const char* suffix : {"", ".0", "0e-1", ".00000000000000000000000"})
            EXPECT_EQ(fromJSON<Integer>(text + suffix), *expected);
    } else {
        EXPECT_ERROR(typeMismatch, "does not fit", std::ignore = fromJSON<Integer>(text));
    }
}

TEST(JSONNumbers, IntegersMatchFromChars) {
    for (const std::string& text : generateNumbers()) {
        SCOPED_TRACE(text);
        if (isIntegerText(text) && text != "-0") {
            expectInteger<std::int32_t>(text);
            expectInteger<std::int64_t>(text);
            expectInteger<std::uint64_t>(text);
        }
    }
}

TEST(JSONNumbers, DecimalsAndStringsKeepEveryDigit) {
    for (const std::string& text : generateNumbers()) {
        SCOPED_TRACE(text);
        EXPECT_EQ(fromJSON<std::string>(text), text == "-0" ? "0" : text);
        try {
            const Decimal actual = fromJSON<Decimal>(text);
            EXPECT_EQ(actual, Decimal::parse(text));
            EXPECT_EQ(actual.doubleValue(), parseNearestReference<double>(text));
        } catch (const Error&) {
            EXPECT_ERROR(outOfRange, "", std::ignore = Decimal::parse(text));
        }
    }
}

TEST(JSONNumbers, UntypedValuesMatchFromChars) {
    for (const std::string& text : generateNumbers()) {
        SCOPED_TRACE(text);
        const Data array("[" + text + "]");
        const auto expected = parseNearestReference<double>(text);
        if (!expected) {
            EXPECT_ERROR(syntax, "too large for a double", std::ignore = fromJSON<Id>(array));
            continue;
        }
        for (const Id& actual : {fromJSON<Id>(text), Id(fromJSON<Id>(array).as<Array>()[0]),
                                 Id(readPropertyList(array).as<Array>()[0])}) {
            if (actual.is<Number>() && !actual.as<Number>().isInteger())
                EXPECT_EQ(actual.as<double>(), *expected);
            else
                EXPECT_EQ(toJSON(actual), text == "-0" ? "0" : text);
            EXPECT_TRUE(actual.is<Number>() || isIntegerText(text));
        }
    }
}

TEST(JSONNumbers, SkippedValuesAreValidated) {
    const auto readAfter = [](const std::string& text) {
        return fromJSON<NumberSkipper>(R"({"a":)" + text + R"(,"b":[)" + text + R"(],"last":7})")->last();
    };
    for (const std::string& text : generateNumbers()) {
        SCOPED_TRACE(text);
        EXPECT_EQ(readAfter(text), 7);
    }
    for (const std::string digits : {"5", "500000000000000000000000"})
        for (const std::string& text :
             {"0" + digits, digits + ".", "." + digits, digits + "e", "+" + digits, digits + "e+-1",
              digits + "x", "0." + digits + ".1", digits + "\x01", "--" + digits, digits + " 1"}) {
            SCOPED_TRACE(text);
            EXPECT_ERROR(syntax, "", readAfter(text));
            EXPECT_ERROR(syntax, "", std::ignore = fromJSON<double>(text));
        }
}

TEST(JSONNumbers, ConversionKeepsEveryDigit) {
    for (const std::string& text : generateNumbers()) {
        SCOPED_TRACE(text);
        for (const bool sortKeys : {false, true}) {
            const Data converted = convertPropertyList(Data("[" + text + "]"), PropertyListFormat::json,
                                                       {.writing = {.sortKeys = sortKeys, .pretty = false}});
            const std::string actual(converted.view().substr(1, converted.size() - 3));
            if (actual == text || text == "-0")
                continue;
            // Only the notation may change, so the significant digits must be the same.
            const auto getDigits = [](std::string number) {
                number = number.substr(0, number.find_first_of("eE"));
                std::erase(number, '.');
                number.erase(0, number.find_first_not_of("-0"));
                return number.erase(number.find_last_not_of('0') + 1);
            };
            EXPECT_FALSE(isIntegerText(text));
            EXPECT_EQ(getDigits(actual), getDigits(text));
            EXPECT_EQ(parseReference<double>(actual), parseReference<double>(text));
        }
    }
}

TEST(JSONNumbers, LargeIntegerIsReadable) {
    const Data file(R"({"id":12345678901234567890123,"n":1})");
    EXPECT_THAT(lintPropertyList(file), testing::IsEmpty());
    EXPECT_EQ(toJSON(readPropertyList(file)), file.view());
    EXPECT_EQ(toJSON(toObject(fromJSON<Id>(file))), file.view());
    EXPECT_EQ(toJSON(unarchive<Id>(archive(fromJSON<Id>(file)))), file.view());
    EXPECT_EQ(fromObject<Decimal>(readPropertyList(file).as<Dictionary>()["id"]),
              Decimal::parse("12345678901234567890123"));
    for (const auto format : {PropertyListFormat::xml, PropertyListFormat::binary})
        EXPECT_ERROR(unsupported, "id: the number", std::ignore = convertPropertyList(file, format));
}

TEST(JSONNumbers, ExactNumbersCompareByValue) {
    const auto readExact = [](const char* text) {
        return readPropertyList(Data(text), {.exactNumbers = true});
    };
    const Id balance = readExact("12345678901234567.25");
    EXPECT_EQ(describe(balance), "12345678901234567.25");
    EXPECT_NE(balance, readExact("12345678901234567.75"));
    EXPECT_EQ(balance, readExact("1.2345678901234567250e16"));
    EXPECT_EQ(hashOf(balance), hashOf(readExact("1.2345678901234567250e16")));
    EXPECT_NE(readExact("1e99999999998"), readExact("1e99999999999"));
    EXPECT_EQ(readExact("[1.10,1e2,0.50000000000000000000]"), (Array{1.1, 100.0, 0.5}));
}

} // namespace json_number_tests
