#include <carob/Foundation/Scanner.h>

#include "ByteVector.h"
#include "CharacterSpans.h"
#include "NumberScanning.h"
#include "StringIndex.h"
#include "StringSearch.h"
#include "Support/ICU.h"

#include <carob/Foundation/Locale.h>
#include <carob/Foundation/detail/ASCII.h>

#include <unicode/brkiter.h>
#include <unicode/utext.h>

#include <charconv>
#include <format>

namespace carob {
namespace {

using detail::Membership;

/// Returns the number of UTF-16 units between the byte offsets `start` and `end` of `text`.
std::size_t countScannedUnits(const String& text, std::size_t start, std::size_t end) noexcept {
    return text.isASCII() ? end - start : detail::countUnitsBetween(text.utf8(), start, end);
}

/// Removes `0x` if a hexadecimal digit follows it. With `allowsPoint`, a point may precede the digit.
void skipHexPrefix(std::string_view& text, bool allowsPoint = false) noexcept {
    const std::size_t digitOffset = allowsPoint && text.size() > 2 && text[2] == '.' ? 3 : 2;
    if (text.size() > digitOffset && text[0] == '0' && detail::toLowerASCII(text[1]) == 'x' &&
        detail::parseHexDigit(text[digitOffset]) >= 0)
        text.remove_prefix(2);
}

/// Returns the size in bytes of the first grapheme cluster of `text`, which is not empty.
std::size_t measureGrapheme(std::string_view text) {
    if (text[0] != '\r' && detail::isASCII(text.substr(0, 2)))
        return 1;
    UErrorCode status = U_ZERO_ERROR;
    thread_local std::unique_ptr<icu::BreakIterator> breaks;
    if (!breaks)
        breaks.reset(icu::BreakIterator::createCharacterInstance(icu::Locale::getRoot(), status));
    const icu::LocalUTextPointer view(utext_openUTF8(nullptr, text.data(), std::ssize(text), &status));
    detail::requireSuccess(status, "find text boundaries");
    breaks->setText(view.getAlias(), status);
    // ICU reads each byte of a lone surrogate as a character.
    return std::max(static_cast<std::size_t>(breaks->next()), detail::sequenceSize(text[0]));
}

} // namespace

Scanner::Scanner(String text, ScannerOptions options)
    : text_(std::move(text)), skipped_(std::move(options.charactersToBeSkipped)),
      isCaseSensitive_(options.isCaseSensitive) {
    setLocale(options.locale);
}

void Scanner::setLocale(LocaleIdentifier locale) {
    decimalSeparator_ = locale.empty() ? String(".") : Locale(std::string_view(locale)).decimalSeparator();
}

String Scanner::remainingString() const {
    return String::fromValidUTF8(text_.utf8().substr(offset_));
}

std::size_t Scanner::location() const noexcept {
    return countedLocation_ + countScannedUnits(text_, countedOffset_, offset_);
}

void Scanner::setLocation(std::size_t location) {
    if (location > text_.length())
        detail::throwIndexPastEnd(location, text_.length());
    const detail::TextPosition position = detail::StringIndex::locate(text_, location);
    if (position.isLowSurrogate)
        throw Error(ErrorCode::invalidArgument,
                    std::format("location {} is inside a surrogate pair", location));
    countedOffset_ = offset_ = position.offset;
    countedLocation_ = location;
}

bool Scanner::isAtEnd() const noexcept {
    return skipCharacters().empty();
}

std::string_view Scanner::skipCharacters() const noexcept {
    std::string_view remaining = text_.utf8();
    remaining.remove_prefix(offset_);
    if (!skipped_.empty())
        remaining.remove_prefix(detail::measurePrefix(remaining, skipped_, Membership::members));
    return remaining;
}

void Scanner::advanceTo(std::string_view remaining) noexcept {
    constexpr std::size_t maxUncountedSize = 96;
    offset_ = text_.utf8().size() - remaining.size();
    if (offset_ - countedOffset_ > maxUncountedSize) {
        countedLocation_ = location();
        countedOffset_ = offset_;
    }
}

std::optional<String> Scanner::consumePrefix(std::string_view remaining, std::size_t size) {
    if (size == 0)
        return std::nullopt;
    const std::size_t start = text_.utf8().size() - remaining.size();
    const std::size_t length = countScannedUnits(text_, start, start + size);
    String prefix = detail::makeString(remaining.substr(0, size), length);
    advanceTo(remaining.substr(size));
    return prefix;
}

std::optional<String> Scanner::scanString(const String& text) {
    const std::string_view remaining = skipCharacters();
    return consumePrefix(
        remaining,
        detail::matchPrefix(remaining, text.utf8(), {.ignoreCase = !isCaseSensitive_}).value_or(0));
}

std::optional<String> Scanner::scanUpToString(const String& text) {
    const std::string_view remaining = skipCharacters();
    const std::size_t startOffset = text_.utf8().size() - remaining.size();
    const std::size_t start =
        location() + detail::utf16Length(text_.utf8().substr(offset_, startOffset - offset_));
    const std::optional<Range> match = text_.find(text, {.ignoreCase = !isCaseSensitive_}, start);
    return consumePrefix(remaining,
                         match ? detail::StringIndex::locate(text_, match->location).offset - startOffset
                               : remaining.size());
}

std::optional<String> Scanner::scanCharacters(const CharacterSet& set) {
    const std::string_view remaining = skipCharacters();
    return consumePrefix(remaining, detail::measurePrefix(remaining, set, Membership::members));
}

std::optional<String> Scanner::scanUpToCharacters(const CharacterSet& set) {
    const std::string_view remaining = skipCharacters();
    return consumePrefix(remaining, detail::measurePrefix(remaining, set, Membership::nonMembers));
}

std::optional<String> Scanner::scanCharacter() {
    const std::string_view remaining = skipCharacters();
    return consumePrefix(remaining, remaining.empty() ? 0 : measureGrapheme(remaining));
}

template <class Parse> auto Scanner::scanNumber(const Parse& parse) {
    std::string_view remaining = skipCharacters();
    auto number = parse(remaining);
    if (number)
        advanceTo(remaining);
    return number;
}

bool Scanner::scanIntegerInto(std::int64_t& value) {
    detail::ScannedInteger integer;
    const bool isFound =
        scanNumber([&](std::string_view& text) { return detail::consumeInteger(text, skipped_, integer); });
    value = integer.clampTo<std::int64_t>();
    return isFound;
}

std::optional<std::uint64_t> Scanner::scanUInt64() {
    return scanNumber([&](std::string_view& text) {
        detail::ScannedInteger integer;
        return detail::consumeInteger(text, skipped_, integer) && !integer.isNegative
                   ? std::optional(integer.magnitude)
                   : std::nullopt;
    });
}

std::optional<std::uint64_t> Scanner::scanHexInt() {
    return scanNumber([](std::string_view& text) -> std::optional<std::uint64_t> {
        skipHexPrefix(text);
        std::uint64_t value = UINT64_MAX; // from_chars leaves it unchanged on overflow.
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, 16);
        text = {end, text.data() + text.size()};
        return error == std::errc::invalid_argument ? std::nullopt : std::optional(value);
    });
}

bool Scanner::scanDoubleInto(double& value) {
    return scanNumber(
        [&](std::string_view& text) { return detail::consumeDouble(text, decimalSeparator_.utf8(), value); });
}

std::optional<double> Scanner::scanHexDouble() {
    return scanNumber([&](std::string_view& text) -> std::optional<double> {
        const double sign = detail::consumeSign(text) ? -1 : 1;
        skipHexPrefix(text, true);
        if (text.empty() || (text[0] != '.' && detail::parseHexDigit(text[0]) < 0))
            return std::nullopt;
        double magnitude = 0;
        const auto [end, error] =
            std::from_chars(text.data(), text.data() + text.size(), magnitude, std::chars_format::hex);
        if (error == std::errc::result_out_of_range)
            throw Error(ErrorCode::outOfRange,
                        std::format("the hexadecimal number {:.60} is outside the range of a double",
                                    std::string_view(text.data(), end)),
                        {.offset = text_.utf8().size() - text.size()});
        text = {end, text.data() + text.size()};
        return error == std::errc() ? std::optional(sign * magnitude) : std::nullopt;
    });
}

std::optional<Decimal> Scanner::scanDecimal() {
    return scanNumber([&](std::string_view& text) {
        return detail::consumeDecimalLiteral(text, decimalSeparator_.utf8())
            .transform(detail::toExactDecimal);
    });
}

} // namespace carob
