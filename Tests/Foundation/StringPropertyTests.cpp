#include "Support/RapidCheck.h"

#include <carob/Foundation/Data.h>
#include <carob/Foundation/Equality.h>
#include <carob/Foundation/String.h>

#include <gtest/gtest.h>
#include <unicode/normalizer2.h>
#include <unicode/unistr.h>
#include <unicode/ustring.h>

namespace string_property_tests {

using namespace carob;

std::size_t generateIndex(std::size_t limit) {
    return *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, limit));
}

/// Generates text from a small `alphabet`, so that searches often match and surrogates are sometimes paired.
std::u16string
generateUnits(std::size_t maxLength,
              std::u16string_view alphabet = u"ab1\u00E9\u6C49\uFF21\xD83D\xD83D\xDE00\xDE01") {
    std::u16string units(generateIndex(maxLength + 1), u'\0');
    for (char16_t& unit : units)
        unit = alphabet[generateIndex(alphabet.size())];
    return units;
}

icu::UnicodeString toICUString(const std::u16string& units) {
    return {units.data(), static_cast<std::int32_t>(units.size())};
}

Range generateRange(std::size_t length, std::size_t maxLength = SIZE_MAX) {
    const std::size_t location = generateIndex(length + 1);
    return {location, generateIndex(std::min(length - location, maxLength) + 1)};
}

bool hasUnits(const BasicString& text, const std::u16string& units) {
    for (std::size_t i = 0; i < units.size(); ++i)
        if (text[i] != units[i])
            return false;
    const String expected(units);
    return text.length() == units.size() && text.utf16() == units && text == expected &&
           text.hash() == expected.hash();
}

TEST(StringProperties, IndexingAndSlicingAgreeWithUTF16) {
    EXPECT_TRUE(rc::check([] {
        const std::u16string units = generateUnits(200);
        const Range range = generateRange(units.size());
        RC_ASSERT(hasUnits(String(units), units));
        RC_ASSERT(hasUnits(String(units).substring(range), units.substr(range.location, range.length)));
    }));
}

TEST(StringProperties, EditsMatchUTF16AndPreserveSnapshots) {
    EXPECT_TRUE(rc::check([] {
        std::u16string model = generateUnits(generateIndex(2) == 0 ? 6 : 200);
        MutableString text((String(model)));
        std::vector<std::pair<String, std::u16string>> snapshots;
        for (int step = 0; step < 25; ++step) {
            const Range range = generateIndex(4) == 0
                                    ? Range{model.size(), 0}
                                    : generateRange(model.size(), generateIndex(8) == 0 ? 80 : 3);
            const std::u16string inserted = generateUnits(4);
            text.replace(range, String(inserted));
            model.replace(range.location, range.length, inserted);
            RC_ASSERT(hasUnits(text, model));
            if (generateIndex(8) == 0)
                snapshots.emplace_back(text, model);
        }
        for (const auto& [snapshot, units] : snapshots)
            RC_ASSERT(hasUnits(snapshot, units));
    }));
}

TEST(StringProperties, OrderEqualityAndHashAgreeWithICU) {
    EXPECT_TRUE(rc::check([] {
        for (int i = 0; i < 50; ++i) {
            const std::u16string prefix = generateUnits(4);
            const std::u16string a = prefix + generateUnits(2);
            const std::u16string b = prefix + generateUnits(2);
            RC_ASSERT(String(a).compare(String(b)) == toICUString(a).compare(toICUString(b)));
            RC_ASSERT(isEqual(String(a), MutableString(String(b))) == (a == b));
            RC_ASSERT((hashOf(String(a)) == hashOf(MutableString(String(b)))) == (a == b));
        }
    }));
}

TEST(StringProperties, SearchAgreesWithICU) {
    EXPECT_TRUE(rc::check([] {
        const std::u16string units = generateUnits(200);
        const std::u16string needle = generateUnits(2);
        const auto indexOf = [](std::optional<Range> range) {
            return range ? static_cast<int>(range->location) : -1;
        };
        RC_ASSERT(indexOf(String(units).find(String(needle))) ==
                  toICUString(units).indexOf(toICUString(needle)));
        RC_ASSERT(indexOf(String(units).findLast(String(needle))) ==
                  toICUString(units).lastIndexOf(toICUString(needle)));
    }));
}

TEST(StringProperties, CaselessSearchIsLiteralSearchInFoldedText) {
    EXPECT_TRUE(rc::check([] {
        const String text(generateUnits(200, u"aAbσΣ"));
        const String needle(generateUnits(4, u"aAbσΣ"));
        const auto fold = [](const String& s) {
            const icu::UnicodeString folded = toICUString(s.utf16()).foldCase();
            return String(std::u16string_view(folded.getBuffer(), static_cast<std::size_t>(folded.length())));
        };
        RC_ASSERT(text.findAll(needle, {.ignoreCase = true}) == fold(text).findAll(fold(needle)));
        RC_ASSERT(text.findLast(needle, {.ignoreCase = true}) == fold(text).findLast(fold(needle)));
    }));
}

TEST(StringProperties, LongRunsOfMarksNormalizeAsInICU) {
    EXPECT_TRUE(rc::check([] {
        const std::u16string units =
            generateUnits(3) + generateUnits(90, u"\u0301\u0316\u0308\u0344\u0F73\u0327") + generateUnits(3);
        UErrorCode status = U_ZERO_ERROR;
        RC_ASSERT(toICUString(String(units).normalized().utf16()) ==
                  icu::Normalizer2::getNFCInstance(status)->normalize(toICUString(units), status));
        RC_ASSERT(toICUString(String(units).normalized(Normalization::nfkd).utf16()) ==
                  icu::Normalizer2::getNFKDInstance(status)->normalize(toICUString(units), status));
    }));
}

TEST(StringProperties, NumericComparisonIsATotalOrder) {
    EXPECT_TRUE(rc::check([] {
        std::vector<String> texts;
        for (int i = 0; i < 20; ++i)
            texts.emplace_back(generateUnits(4, u"019 a"));
        const auto order = [](const String& a, const String& b) { return a.compare(b, {.numeric = true}); };
        std::sort(texts.begin(), texts.end(),
                  [&](const String& a, const String& b) { return order(a, b) < 0; });
        for (std::size_t i = 0; i < texts.size(); ++i)
            for (std::size_t j = i; j < texts.size(); ++j)
                RC_ASSERT(order(texts[i], texts[j]) == (texts[i] == texts[j] ? 0 : -1));
    }));
}

TEST(StringProperties, ValidationAgreesWithICU) {
    EXPECT_TRUE(rc::check([] {
        for (int i = 0; i < 100; ++i) {
            std::string bytes(generateIndex(10), 'a');
            for (const char16_t byte :
                 generateUnits(4, u"a\x80\x8F\x90\x9F\xA0\xBF\xBF\xC1\xC2\xE0\xED\xEF\xF0\xF4\xF5"))
                bytes += static_cast<char>(byte);
            char16_t units[32];
            UErrorCode status = U_ZERO_ERROR;
            u_strFromUTF8(units, 32, nullptr, bytes.data(), static_cast<std::int32_t>(bytes.size()), &status);
            RC_ASSERT(detail::findInvalidUTF8(bytes).has_value() == (U_FAILURE(status) != 0));
        }
    }));
}

TEST(StringProperties, UnicodeEncodingsRoundTrip) {
    EXPECT_TRUE(rc::check([] {
        const String text(generateUnits(50));
        for (const char* encoding : {"UTF-16", "UTF-16BE", "UTF-32", "UTF-32LE"})
            RC_ASSERT(String::decode(text.encode(encoding), encoding) == text);
    }));
}

} // namespace string_property_tests
