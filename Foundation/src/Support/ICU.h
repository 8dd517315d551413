#pragma once

#include <carob/Foundation/String.h>

#include <unicode/locid.h>
#include <unicode/normalizer2.h>
#include <unicode/unistr.h>

#include <memory>

namespace carob::detail {

/// These conversions preserve lone surrogates.
icu::UnicodeString toICU(std::string_view text);
String fromICU(const icu::UnicodeString& text);

inline std::u16string_view getUnits(const icu::UnicodeString& text) noexcept {
    return {text.getBuffer(), static_cast<std::size_t>(text.length())};
}

const icu::Normalizer2& getNormalizer(Normalization form);
icu::UnicodeString normalize(const icu::UnicodeString& text, Normalization form);

/// The purpose of a locale. An identifier from currentLocale() can name another locale for each but `text`.
enum class LocaleCategory : std::uint8_t { time, numbers, money, collation, text };

/// Returns the locale that `identifier` selects for `category`. An empty identifier is the root locale.
/// Errors: invalidArgument for a language that ICU does not know.
icu::Locale resolveLocale(std::string_view identifier, LocaleCategory category = LocaleCategory::text);

/// Resolves `identifier` for a formatter or a calendar. Errors: invalidArgument for an unknown language, or
/// for one that ICU has no data for, because ICU would silently use the process's locale instead.
icu::Locale resolveFormattingLocale(std::string_view identifier, LocaleCategory category);

/// Equivalent to resolveFormattingLocale(), except that an empty identifier selects invariant English,
/// because the root locale has no words.
inline icu::Locale resolveWordingLocale(std::string_view identifier, LocaleCategory category) {
    return resolveFormattingLocale(identifier.empty() ? "en_US_POSIX" : identifier, category);
}

/// Returns `locale` without the keywords in which currentLocale() records the categories.
icu::Locale removeCategoryKeywords(icu::Locale locale);

/// Whether one of ICU's data packages, by default the main one, has the locale or a parent other than the
/// root.
bool hasDataFor(const icu::Locale& locale, const char* package = nullptr);

/// Throws if `status` is a failure. `action` completes the message "cannot …".
void requireSuccess(UErrorCode status, std::string_view action);

} // namespace carob::detail
