#include <carob/Foundation/Unicode.h>
#include <carob/Foundation/detail/UTF16Conversion.h>
#include <carob/Runtime/Error.h>

#include <gtest/gtest.h>

#include <array>
#include <random>
#include <vector>

namespace utf16_conversion_tests {

using namespace carob::detail;

/// One text in both encodings, which this test computes independently of the library.
struct EncodedText {
    std::endian order;
    std::string utf8 = {};
    std::string utf16 = {};

    void appendUnit(char32_t unit) {
        const auto high = static_cast<char>(unit >> 8);
        const auto low = static_cast<char>(unit & 0xFF);
        utf16 += order == std::endian::big ? std::string{high, low} : std::string{low, high};
    }

    void appendCharacter(char32_t codePoint) {
        const std::size_t trailingCount = (codePoint > 0x7F) + (codePoint > 0x7FF) + (codePoint > 0xFFFF);
        constexpr std::array<char32_t, 4> prefixes{0x00, 0xC0, 0xE0, 0xF0};
        utf8 += static_cast<char>(prefixes[trailingCount] | codePoint >> 6 * trailingCount);
        for (std::size_t i = trailingCount; i-- > 0;)
            utf8 += static_cast<char>(0x80 | (codePoint >> 6 * i & 0x3F));
        if (codePoint <= 0xFFFF)
            return appendUnit(codePoint);
        appendUnit(0xD800 + ((codePoint - 0x10000) >> 10));
        appendUnit(0xDC00 + (codePoint & 0x3FF));
    }
};

// The buffers have exactly the documented sizes, so that AddressSanitizer detects any access beyond them.

std::string convertForward(std::string_view text, std::endian order) {
    const std::vector<char> input(text.begin(), text.end());
    std::vector<char> output(2 * text.size());
    return {output.data(), convertToUTF16({input.data(), input.size()}, order, output.data())};
}

std::string convertBackward(std::string_view bytes, std::endian order) {
    const std::vector<char> input(bytes.begin(), bytes.end());
    std::vector<char> output(bytes.size() / 2 * 3);
    return {output.data(), convertFromUTF16({input.data(), input.size()}, order, output.data())};
}

TEST(UTF16Conversion, MatchesReferenceForEveryLength) {
    using Interval = std::pair<char32_t, char32_t>;
    constexpr std::array<Interval, 7> intervals{{{0, 0x7F},
                                                 {0x80, 0x7FF},
                                                 {0x800, 0xD7FF},
                                                 {0xE000, 0xFFFF},
                                                 {0x10000, 0x10FFFF},
                                                 {0xD800, 0xDBFF},
                                                 {0xDC00, 0xDFFF}}};
    std::mt19937 random(1);
    for (std::size_t round = 0; round < 1500; ++round) {
        EncodedText text{round % 2 == 0 ? std::endian::big : std::endian::little};
        char32_t previous = 0;
        for (std::size_t i = 0; i <= round % 71; ++i) {
            // A text has one size of sequence, or every size, or also lone surrogates.
            const std::size_t mode = round % 9;
            const auto [first, last] = intervals[mode < 5 ? mode : random() % (mode == 8 ? 7 : 5)];
            const std::array<char32_t, 3> choices{first, last,
                                                  static_cast<char32_t>(first + random() % (last - first))};
            const char32_t codePoint = choices[random() % choices.size()];
            if (!isHighSurrogate(previous) || !isLowSurrogate(codePoint))
                text.appendCharacter(previous = codePoint);
        }
        ASSERT_EQ(convertForward(text.utf8, text.order), text.utf16) << "round " << round;
        ASSERT_EQ(convertBackward(text.utf16, text.order), text.utf8) << "round " << round;
    }
}

TEST(UTF16Conversion, PreservesLoneSurrogateAtEveryIndex) {
    for (const char32_t surrogate : {char32_t{0xD800}, char32_t{0xDFFF}})
        for (std::size_t index = 0; index < 56; ++index) {
            EncodedText text{std::endian::big};
            for (std::size_t i = 0; i < 56; ++i)
                text.appendCharacter(i == index ? surrogate : U'a');
            ASSERT_EQ(convertForward(text.utf8, text.order), text.utf16) << "index " << index;
            ASSERT_EQ(convertBackward(text.utf16, text.order), text.utf8) << "index " << index;
        }
}

TEST(UTF16Conversion, ReportsOffsetOfInvalidSequence) {
    for (const char* sequence : {"\x80", "\xC0\x80", "\xC1\xBF", "\xC3", "\xC3\xC3\xA9", "\xE0\x9F\xBF",
                                 "\xE6\x9D", "\xED\xA0\x80\xED\xB0\x80", "\xF0\x8F\xBF\xBF", "\xF0\x9F\x8E",
                                 "\xF4\x90\x80\x80", "\xF5\x80\x80\x80", "\xF8\x90\x80\x80", "\xFF"})
        for (std::size_t offset = 0; offset <= 33; ++offset) {
            try {
                convertForward(std::string(offset, 'a') + sequence + std::string(offset % 2 * 16 + 4, 'b'),
                               std::endian::big);
                ADD_FAILURE() << "no error at offset " << offset;
            } catch (const carob::Error& error) {
                EXPECT_EQ(error.code(), carob::ErrorCode::invalidEncoding);
                EXPECT_EQ(error.location().offset, offset);
            }
        }
}

TEST(UTF16Conversion, FindsNonASCIIByteAtEveryIndex) {
    std::string text(300, 'a');
    EXPECT_TRUE(isASCII(text));
    for (char& byte : text) {
        byte = '\x80';
        EXPECT_FALSE(isASCII(text));
        byte = 'a';
    }
}

} // namespace utf16_conversion_tests
