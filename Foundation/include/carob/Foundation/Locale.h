#pragma once

/// \file
/// Locales, their conventions and their localized names.

#include <carob/Foundation/String.h>

namespace carob {

/// Returns the identifier of the locale that the environment selects, such as "de_DE". Carob uses it only
/// where you pass it.
///
/// If `LC_TIME`, `LC_NUMERIC`, `LC_MONETARY` or `LC_COLLATE` selects another locale than `LC_MESSAGES`, the
/// identifier records that in a keyword, as in "en_US@lctime=de_DE". Formatters, calendars and collation each
/// follow their own category.
CAROB_EXPORT [[nodiscard]] std::string currentLocale();

/// The units of measurement that a region uses.
enum class MeasurementSystem { metric, us, uk };

/// A language with an optional script, region and keywords. Every function that takes a locale identifier
/// also takes a Locale. The default value is the root locale, whose identifier is empty.
///
/// The identifier is stored unchanged, and two locales are equal if their identifiers are. Errors: a function
/// that reads conventions or localized names throws invalidArgument if ICU has no data for the language.
/// Threads: safe from any.
class CAROB_EXPORT Locale : public detail::ImmutableHandle<detail::rootLocaleWord> {
public:
    using ImmutableHandle::ImmutableHandle;
    Locale() noexcept = default;

    /// `identifier` is an ICU identifier such as "de_CH@currency=EUR", or a BCP 47 tag such as "zh-Hant-TW".
    /// Errors: invalidArgument for an unknown language or a character that no identifier contains.
    explicit Locale(std::string_view identifier);

    /// Returns the locale of currentLocale().
    [[nodiscard]] static Locale current();

    /// Returns the identifiers of the locales that ICU has data for.
    [[nodiscard]] static std::vector<std::string> availableIdentifiers();

    /// Returns the identifier as it was given.
    [[nodiscard]] std::string identifier() const;

    /// Returns the identifier in ICU's canonical form: "en-us" gives "en_US".
    [[nodiscard]] std::string canonicalIdentifier() const;

    /// Returns the BCP 47 tag, such as "en-US".
    [[nodiscard]] std::string languageTag() const;

    /// \name Components
    /// Each is empty if the identifier lacks it.
    /// @{
    [[nodiscard]] std::string languageCode() const;
    [[nodiscard]] std::string scriptCode() const;
    [[nodiscard]] std::string regionCode() const;
    [[nodiscard]] std::string variantCode() const;
    /// @}

    /// Returns the name of this locale in the language of `displayLocale`, such as "German (Switzerland)".
    [[nodiscard]] String displayName(LocaleIdentifier displayLocale) const;

    /// Returns the name of this locale in its own language, such as "Deutsch (Schweiz)".
    [[nodiscard]] String displayName() const { return displayName(*this); }

    /// \name Localized names
    /// Each returns the name of `code` in this locale's language, or nothing for an unknown code.
    /// @{
    [[nodiscard]] std::optional<String> localizedLanguageName(std::string_view code) const;
    [[nodiscard]] std::optional<String> localizedScriptName(std::string_view code) const;
    [[nodiscard]] std::optional<String> localizedRegionName(std::string_view code) const;
    [[nodiscard]] std::optional<String> localizedCurrencyName(std::string_view code) const;
    /// @}

    /// Returns the text between the integer and the fraction digits of a number.
    [[nodiscard]] String decimalSeparator() const;

    /// Returns the text between groups of integer digits.
    [[nodiscard]] String groupingSeparator() const;

    /// Returns the ISO 4217 code of the currency. It is empty if the locale has no region and no `currency`
    /// keyword.
    [[nodiscard]] std::string currencyCode() const;

    /// Returns the symbol of the currency, such as "€", or "¤" if the locale has no currency.
    [[nodiscard]] String currencySymbol() const;

    /// Returns the opening quotation mark.
    [[nodiscard]] String quotationBeginDelimiter() const;

    /// Returns the closing quotation mark.
    [[nodiscard]] String quotationEndDelimiter() const;

    /// Returns the name of the calendar, such as "gregorian" or "buddhist".
    [[nodiscard]] std::string calendarIdentifier() const;

    /// Returns the measurement system of the region.
    [[nodiscard]] MeasurementSystem measurementSystem() const;

    /// Whether the measurement system is not that of the United States.
    [[nodiscard]] bool usesMetricSystem() const { return measurementSystem() != MeasurementSystem::us; }

    /// Whether the script is written from right to left.
    [[nodiscard]] bool isRightToLeft() const;

    /// Returns the identifier.
    [[nodiscard]] std::string description() const { return identifier(); }
    [[nodiscard]] std::size_t hash() const noexcept;
    friend bool operator==(const Locale& a, const Locale& b) noexcept { return (a <=> b) == 0; }
    friend std::strong_ordering operator<=>(const Locale& a, const Locale& b) noexcept {
        return std::string_view(LocaleIdentifier(a)) <=> std::string_view(LocaleIdentifier(b));
    }

    [[nodiscard]] static Class classObject();
    [[nodiscard]] static Locale from(const Id& object);
};

/// Writes the identifier.
CAROB_EXPORT std::ostream& operator<<(std::ostream& stream, const Locale& locale);

} // namespace carob

template <> struct std::hash<carob::Locale> {
    std::size_t operator()(const carob::Locale& locale) const noexcept { return locale.hash(); }
};
