#include "CharacterSpans.h"
#include "Support/ICU.h"

#include <carob/Foundation/detail/ASCII.h>

#include <unicode/brkiter.h>
#include <unicode/uchar.h>

#include <algorithm>

namespace carob {
namespace {

using BreakFactory = icu::BreakIterator* (*)(const icu::Locale&, UErrorCode&);

std::vector<String> splitAtBoundaries(std::string_view text, BreakFactory create, std::string_view locale,
                                      bool wordsOnly) {
    UErrorCode status = U_ZERO_ERROR;
    const std::unique_ptr<icu::BreakIterator> breaks(create(detail::resolveLocale(locale), status));
    detail::requireSuccess(status, "find text boundaries");
    const icu::UnicodeString units = detail::toICU(text);
    breaks->setText(units);
    std::vector<String> segments;
    for (std::int32_t start = breaks->first(), end = breaks->next(); end != icu::BreakIterator::DONE;
         start = end, end = breaks->next())
        if (!wordsOnly || breaks->getRuleStatus() >= UBRK_WORD_NONE_LIMIT)
            segments.push_back(detail::fromICU(units.tempSubStringBetween(start, end)));
    return segments;
}

template <class Predicate> String trimWhile(std::string_view text, const Predicate& isTrimmed) {
    for (std::size_t next = 0; !text.empty() && isTrimmed(detail::nextCodePoint(text, next)); next = 0)
        text.remove_prefix(next);
    while (!text.empty()) {
        const std::size_t last = detail::findPreviousCodePoint(text, text.size());
        if (std::size_t offset = last; !isTrimmed(detail::nextCodePoint(text, offset)))
            break;
        text = text.substr(0, last);
    }
    return String::fromValidUTF8(text);
}

String mapASCII(std::string text, char (*map)(char) noexcept) {
    std::transform(text.begin(), text.end(), text.begin(), map);
    return String::fromValidUTF8(text);
}

} // namespace

std::vector<String> BasicString::graphemes() const {
    return splitAtBoundaries(utf8(), icu::BreakIterator::createCharacterInstance, {}, false);
}

std::vector<String> BasicString::words(LocaleIdentifier locale) const {
    return splitAtBoundaries(utf8(), icu::BreakIterator::createWordInstance, locale, true);
}

String BasicString::trimmed() const {
    return trimWhile(utf8(), [](char32_t c) { return u_isUWhiteSpace(static_cast<UChar32>(c)); });
}

String BasicString::trimmed(const String& characters) const {
    std::u32string set = characters.utf32();
    std::sort(set.begin(), set.end());
    return trimWhile(utf8(), [&](char32_t c) { return std::binary_search(set.begin(), set.end(), c); });
}

String BasicString::uppercased(LocaleIdentifier locale) const {
    if (locale.empty() && isASCII())
        return mapASCII(str(), detail::toUpperASCII);
    return detail::fromICU(detail::toICU(utf8()).toUpper(detail::resolveLocale(locale)));
}

String BasicString::lowercased(LocaleIdentifier locale) const {
    if (locale.empty() && isASCII())
        return mapASCII(str(), detail::toLowerASCII);
    return detail::fromICU(detail::toICU(utf8()).toLower(detail::resolveLocale(locale)));
}

String BasicString::capitalized(LocaleIdentifier locale) const {
    return detail::fromICU(detail::toICU(utf8()).toTitle(nullptr, detail::resolveLocale(locale)));
}

String BasicString::normalized(Normalization form) const {
    if (isASCII())
        return String::from(*this);
    return detail::fromICU(detail::normalize(detail::toICU(utf8()), form));
}

} // namespace carob
