#include <carob/Foundation/Locale.h>

#include "ICU.h"
#include "ValueClass.h"

#include <carob/Foundation/detail/ASCII.h>

#include <unicode/dcfmtsym.h>
#include <unicode/locdspnm.h>
#include <unicode/ucal.h>
#include <unicode/ucurr.h>
#include <unicode/ulocdata.h>

#include <algorithm>
#include <array>
#include <format>

namespace carob {
namespace detail {

struct LocaleFields {
    std::string identifier = {};
    icu::Locale resolved = icu::Locale::getRoot();
};

} // namespace detail

CAROB_VALUE_CLASS_AS(Locale, "CarobLocale", LocaleFields);
CAROB_VALUE_FROM(Locale);

namespace {

using detail::LocaleCategory;

const icu::Locale& getICULocale(const Locale& locale) {
    return detail::getPayload<detail::LocaleObject>(locale).resolved;
}

/// Equivalent to resolveFormattingLocale(), but reuses the parsed identifier if no keyword can override it.
icu::Locale getFormattingLocale(const Locale& locale, LocaleCategory category) {
    const std::string_view identifier = LocaleIdentifier(locale);
    return !identifier.contains('@') && detail::hasDataFor(getICULocale(locale))
               ? getICULocale(locale)
               : detail::resolveFormattingLocale(identifier, category);
}

String loadNumberSymbol(const Locale& locale, LocaleCategory category,
                        icu::DecimalFormatSymbols::ENumberFormatSymbol symbol) {
    UErrorCode status = U_ZERO_ERROR;
    const icu::DecimalFormatSymbols symbols(getFormattingLocale(locale, category), status);
    detail::requireSuccess(status, "load the locale's number symbols");
    return detail::fromICU(symbols.getSymbol(symbol));
}

String loadDelimiter(const Locale& locale, ULocaleDataDelimiterType type) {
    UErrorCode status = U_ZERO_ERROR;
    const icu::LocalULocaleDataPointer data(
        ulocdata_open(getFormattingLocale(locale, LocaleCategory::text).getName(), &status));
    std::array<char16_t, 8> units{};
    const std::int32_t length =
        ulocdata_getDelimiter(data.getAlias(), type, units.data(), units.size(), &status);
    detail::requireSuccess(status, "load the locale's quotation marks");
    return String(std::u16string_view(units.data(), static_cast<std::size_t>(length)));
}

/// Returns the names of `locale`. They are bogus strings for unknown codes if `substitution` says so.
std::unique_ptr<icu::LocaleDisplayNames> loadDisplayNames(const icu::Locale& locale,
                                                          UDisplayContext substitution) {
    return std::unique_ptr<icu::LocaleDisplayNames>(
        icu::LocaleDisplayNames::createInstance(locale, &substitution, 1));
}

using NameLookup = icu::UnicodeString& (icu::LocaleDisplayNames::*)(const char*, icu::UnicodeString&) const;

/// Converts the case of `code`: its first `upperCount` letters to upper case, and the others to lower case.
/// Returns nothing unless it is alphanumeric.
std::optional<std::string> normalizeLocaleCode(std::string_view code, std::size_t upperCount) {
    if (code.empty() || !std::ranges::all_of(code, detail::isASCIIAlphanumeric))
        return std::nullopt;
    std::string normalized(code);
    for (std::size_t i = 0; i < code.size(); ++i)
        normalized[i] = i < upperCount ? detail::toUpperASCII(code[i]) : detail::toLowerASCII(code[i]);
    return normalized;
}

std::optional<String> findLocalizedName(const Locale& locale, NameLookup lookUpName,
                                        const std::optional<std::string>& code) {
    const auto names =
        loadDisplayNames(getFormattingLocale(locale, LocaleCategory::text), UDISPCTX_NO_SUBSTITUTE);
    icu::UnicodeString name;
    if (code)
        (*names.*lookUpName)(code->c_str(), name);
    return name.isEmpty() ? std::nullopt : std::optional(detail::fromICU(name));
}

} // namespace

LocaleIdentifier::LocaleIdentifier(const Locale& locale) noexcept
    : identifier_(detail::getPayload<detail::LocaleObject>(locale).identifier) {}

Locale::Locale(std::string_view identifier) {
    const auto* invalid = std::ranges::find_if_not(identifier, [](char c) {
        return detail::isASCIIAlphanumeric(c) || std::string_view("_-@=;./+").contains(c);
    });
    if (invalid != identifier.end())
        throw Error(ErrorCode::invalidArgument,
                    std::format("the locale identifier {:?} contains an invalid character", identifier),
                    {.offset = invalid - identifier.begin()});
    if (!identifier.empty())
        *this = from(make<detail::LocaleObject>(
            detail::LocaleFields{std::string(identifier), detail::resolveLocale(identifier)}));
}

Locale Locale::current() {
    return Locale(currentLocale());
}

std::vector<std::string> Locale::availableIdentifiers() {
    std::vector<std::string> identifiers;
    for (std::int32_t index = 0, count = uloc_countAvailable(); index < count; ++index)
        identifiers.emplace_back(uloc_getAvailable(index));
    return identifiers;
}

std::string Locale::identifier() const {
    return detail::getPayload<detail::LocaleObject>(*this).identifier;
}
std::string Locale::canonicalIdentifier() const {
    return getICULocale(*this).getName();
}

std::string Locale::languageTag() const {
    UErrorCode status = U_ZERO_ERROR;
    auto tag = getICULocale(*this).toLanguageTag<std::string>(status);
    detail::requireSuccess(status, "convert the locale to a language tag");
    return tag;
}

std::string Locale::languageCode() const {
    return getICULocale(*this).getLanguage();
}
std::string Locale::scriptCode() const {
    return getICULocale(*this).getScript();
}
std::string Locale::regionCode() const {
    return getICULocale(*this).getCountry();
}
std::string Locale::variantCode() const {
    return getICULocale(*this).getVariant();
}

String Locale::displayName(LocaleIdentifier displayLocale) const {
    icu::UnicodeString name;
    loadDisplayNames(detail::resolveFormattingLocale(displayLocale, LocaleCategory::text),
                     UDISPCTX_SUBSTITUTE)
        ->localeDisplayName(detail::removeCategoryKeywords(getICULocale(*this)), name);
    return detail::fromICU(name);
}

std::optional<String> Locale::localizedLanguageName(std::string_view code) const {
    return findLocalizedName(*this, &icu::LocaleDisplayNames::languageDisplayName,
                             normalizeLocaleCode(code.substr(0, code.find_first_of("_-")), 0));
}
std::optional<String> Locale::localizedScriptName(std::string_view code) const {
    return findLocalizedName(*this, &icu::LocaleDisplayNames::scriptDisplayName,
                             normalizeLocaleCode(code, 1));
}
std::optional<String> Locale::localizedRegionName(std::string_view code) const {
    return findLocalizedName(*this, &icu::LocaleDisplayNames::regionDisplayName,
                             normalizeLocaleCode(code, code.size()));
}

std::optional<String> Locale::localizedCurrencyName(std::string_view code) const {
    const icu::Locale locale = getFormattingLocale(*this, LocaleCategory::text);
    const std::optional<std::string> normalized = normalizeLocaleCode(code, code.size());
    if (!normalized || code.size() != 3)
        return std::nullopt;
    const std::u16string codeUnits = detail::toUTF16(*normalized);
    UErrorCode status = U_ZERO_ERROR;
    std::int32_t length = 0;
    const char16_t* name =
        ucurr_getName(codeUnits.c_str(), locale.getName(), UCURR_LONG_NAME, nullptr, &length, &status);
    detail::requireSuccess(status, "load the currency's name");
    if (name == codeUnits.c_str()) // ICU returns its argument for an unknown code.
        return std::nullopt;
    return String(std::u16string_view(name, static_cast<std::size_t>(length)));
}

String Locale::decimalSeparator() const {
    return loadNumberSymbol(*this, LocaleCategory::numbers,
                            icu::DecimalFormatSymbols::kDecimalSeparatorSymbol);
}
String Locale::groupingSeparator() const {
    return loadNumberSymbol(*this, LocaleCategory::numbers,
                            icu::DecimalFormatSymbols::kGroupingSeparatorSymbol);
}
String Locale::currencySymbol() const {
    return loadNumberSymbol(*this, LocaleCategory::money, icu::DecimalFormatSymbols::kCurrencySymbol);
}

std::string Locale::currencyCode() const {
    UErrorCode status = U_ZERO_ERROR;
    std::array<char16_t, 4> code{};
    const std::int32_t length =
        ucurr_forLocale(detail::resolveLocale(LocaleIdentifier(*this), LocaleCategory::money).getName(),
                        code.data(), code.size(), &status);
    return U_SUCCESS(status) && length == 3 ? detail::fromUTF16({code.data(), 3}) : std::string();
}

String Locale::quotationBeginDelimiter() const {
    return loadDelimiter(*this, ULOCDATA_QUOTATION_START);
}
String Locale::quotationEndDelimiter() const {
    return loadDelimiter(*this, ULOCDATA_QUOTATION_END);
}

std::string Locale::calendarIdentifier() const {
    UErrorCode status = U_ZERO_ERROR;
    const icu::LocalUCalendarPointer calendar(ucal_open(
        u"GMT", -1, getFormattingLocale(*this, LocaleCategory::time).getName(), UCAL_DEFAULT, &status));
    const char* type = ucal_getType(calendar.getAlias(), &status);
    detail::requireSuccess(status, "load the locale's calendar");
    return type;
}

MeasurementSystem Locale::measurementSystem() const {
    if (word() == detail::rootLocaleWord) // ICU would infer the United States.
        return MeasurementSystem::metric;
    UErrorCode status = U_ZERO_ERROR;
    const UMeasurementSystem system = ulocdata_getMeasurementSystem(getICULocale(*this).getName(), &status);
    detail::requireSuccess(status, "load the locale's measurement system");
    return system == UMS_US   ? MeasurementSystem::us
           : system == UMS_UK ? MeasurementSystem::uk
                              : MeasurementSystem::metric;
}

bool Locale::isRightToLeft() const {
    return getICULocale(*this).isRightToLeft();
}

std::size_t Locale::hash() const noexcept {
    return detail::hashBytes(LocaleIdentifier(*this));
}

} // namespace carob
