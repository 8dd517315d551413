#include "StringIndex.h"

#include <carob/Foundation/Data.h>

#include <ostream>

namespace carob {
namespace {

/// Returns the unit at `offset` in `text`. The offset of a low surrogate is that of its pair's second byte.
inline char16_t decodeUnit(std::string_view text, std::size_t offset) noexcept {
    const auto lead = static_cast<unsigned char>(text[offset]);
    if (lead < 0x80)
        return lead;
    if (lead < 0xC0) [[unlikely]]
        return detail::lowSurrogateOf(detail::nextCodePoint(text, --offset));
    const char32_t codePoint = detail::nextCodePoint(text, offset);
    return lead < 0xF0 ? static_cast<char16_t>(codePoint) : detail::highSurrogateOf(codePoint);
}

[[gnu::noinline]] char16_t getUnitSlowPath(const BasicString& string, std::size_t index) {
    if (index >= string.length())
        detail::throwIndexPastEnd(index, string.length());
    const detail::TextPosition position = detail::StringIndex::locate(string, index);
    return decodeUnit(string.utf8(), position.offset + position.isLowSurrogate);
}

} // namespace

String::String(std::u16string_view utf16) : String(fromValidUTF8(detail::fromUTF16(utf16))) {}

String::String(std::u32string_view utf32)
    : String(fromValidUTF8(
          decodeText({reinterpret_cast<const char*>(utf32.data()), utf32.size() * 4}, "UTF-32LE"))) {}

String String::decode(const Data& bytes, std::string_view encoding) {
    return fromValidUTF8(decodeText(bytes.view(), encoding));
}

Data BasicString::encode(std::string_view encoding) const {
    return Data::adopt(encodeText(utf8(), encoding));
}

std::u32string BasicString::utf32() const {
    const std::string_view text = utf8();
    std::u32string result(length(), U'\0');
    std::size_t count = 0;
    for (std::size_t offset = 0; offset < text.size(); ++count)
        result[count] = detail::nextCodePoint(text, offset);
    result.resize(count);
    return result;
}

CodePoints BasicString::codePoints() const {
    return CodePoints(String::from(*this));
}

[[gnu::flatten]] char16_t BasicString::operator[](std::size_t index) const {
    if (!detail::isImmediate(word())) [[likely]] {
        // The head of a mutable string has no index, and a size that differs from its length.
        const detail::StringHead& head = detail::stringHeadOf(word());
        if (index < head.units) [[likely]] {
            if (const detail::StringIndex* offsets = head.index.load(std::memory_order_acquire))
                return decodeUnit(head.bytes(), offsets->getOffset(index));
            if (head.size == head.units)
                return static_cast<unsigned char>(head.bytes()[index]);
        }
    }
    return getUnitSlowPath(*this, index);
}

String BasicString::substring(Range range) const {
    detail::requireWithin(range, length());
    if (range.length == 0)
        return {};
    if (range.length == length())
        return String::from(*this);
    const detail::TextPosition start = detail::StringIndex::locate(*this, range.location);
    const detail::TextPosition end = detail::StringIndex::locate(*this, range.end());
    const std::size_t firstCompleteOffset = start.offset + (start.isLowSurrogate ? 4U : 0U);
    const std::string_view completeBytes =
        utf8().substr(firstCompleteOffset, end.offset - firstCompleteOffset);
    if (!start.isLowSurrogate && !end.isLowSurrogate)
        return detail::makeString(completeBytes, range.length);

    std::string text;
    if (start.isLowSurrogate)
        detail::appendCodePoint(text, (*this)[range.location]);
    text += completeBytes;
    if (end.isLowSurrogate)
        detail::appendCodePoint(text, (*this)[range.end() - 1]);
    return String::fromValidUTF8(text);
}

String BasicString::substringFrom(std::size_t index) const {
    if (index > length())
        detail::throwIndexPastEnd(index, length());
    return substring({index, length() - index});
}

String BasicString::substringTo(std::size_t index) const {
    return substring({0, index});
}

String BasicString::replacing(Range range, const String& replacement) const {
    detail::requireWithin(range, length());
    return String::join({substringTo(range.location), replacement, substringFrom(range.end())});
}

std::vector<String> BasicString::lines() const {
    std::vector<String> lines;
    const std::string_view text = utf8();
    std::size_t start = 0;
    for (std::size_t offset = 0; offset < text.size();) {
        const std::size_t end = offset;
        const char32_t c = detail::nextCodePoint(text, offset);
        if (c != '\n' && c != '\r' && c != 0x85 && c != 0x2028 && c != 0x2029)
            continue;
        if (c == '\r' && text.substr(offset).starts_with('\n'))
            ++offset;
        lines.push_back(String::fromValidUTF8(text.substr(start, end - start)));
        start = offset;
    }
    if (start < text.size())
        lines.push_back(String::fromValidUTF8(text.substr(start)));
    return lines;
}

String operator+(const String& a, const String& b) {
    if (a.empty() || b.empty())
        return a.empty() ? b : a;
    std::string text;
    text.reserve(a.utf8().size() + b.utf8().size());
    text = a.utf8();
    detail::appendText(text, b.utf8());
    return String::fromValidUTF8(text);
}

std::ostream& operator<<(std::ostream& stream, const BasicString& text) {
    return stream << text.utf8();
}

} // namespace carob
