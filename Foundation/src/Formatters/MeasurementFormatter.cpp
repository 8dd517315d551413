#include <carob/Foundation/MeasurementFormatter.h>

#include "NumberFormats.h"

#include <carob/Runtime/Error.h>
#include <carob/Runtime/detail/Mutex.h>

#include <unicode/measfmt.h>
#include <unicode/numberformatter.h>

#include <cmath>
#include <map>

namespace carob {
namespace {

using icu::number::LocalizedNumberFormatter;

/// Returns the CLDR usage that selects a region's units for `dimension`, or null if they are not converted.
const char* getUnitUsage(Dimension dimension) noexcept {
    switch (dimension) {
    case Dimension::volume: return "fluid";
    case Dimension::length:
    case Dimension::area:
    case Dimension::mass:
    case Dimension::speed:
    case Dimension::temperature: return "default";
    default: return nullptr;
    }
}

/// ICU composes the names of the units that are not built in, which gives "Kibyte" for KiB and "hr⋅mA" for
/// mAh. Only the full name of a unit with a prefix is reliable.
bool hasConventionalName(const icu::MeasureUnit& unit, UnitsStyle style) {
    UErrorCode status = U_ZERO_ERROR;
    return *unit.getType() != '\0' ||
           (style == UnitsStyle::full && unit.getComplexity(status) == icu::UMEASURE_UNIT_SINGLE);
}

bool canFormatNumbers(const LocalizedNumberFormatter& formatter) {
    UErrorCode status = U_ZERO_ERROR;
    formatter.formatInt(1, status);
    return U_SUCCESS(status);
}

} // namespace

struct [[gnu::visibility("hidden")]] MeasurementFormatter::State {
    /// Returns the formatter of the unit `identifier`, or null if ICU does not know the unit. A `usage` makes
    /// it convert to the region's units.
    [[nodiscard]] const LocalizedNumberFormatter* findFormatter(std::string_view identifier,
                                                                const char* usage) const {
        const detail::MutexLock lock(mutex);
        const auto [entry, isNew] = cachedFormatters.try_emplace({identifier, usage != nullptr});
        if (isNew && !identifier.empty()) {
            UErrorCode status = U_ZERO_ERROR;
            const icu::MeasureUnit unit = icu::MeasureUnit::forIdentifier(identifier, status);
            const LocalizedNumberFormatter formatter =
                usage ? numbers.unit(unit).usage(usage) : numbers.unit(unit);
            if (U_SUCCESS(status) && (usage || hasConventionalName(unit, options.unitsStyle)) &&
                canFormatNumbers(formatter))
                entry->second = formatter;
        }
        return entry->second ? &*entry->second : nullptr;
    }

    /// Formats `measurement` in the region's unit. Returns nothing if that unit would show a nonzero amount
    /// as 0.
    [[nodiscard]] std::optional<String> formatInRegionalUnit(const Measurement& measurement,
                                                             const char* usage) const {
        const Unit& unit = measurement.unit();
        double value = measurement.value();
        const LocalizedNumberFormatter* formatter = findFormatter(unit.identifier(), usage);
        if (!formatter) {
            formatter = findFormatter(Unit::baseUnit(unit.dimension()).identifier(), usage);
            value = unit.converter().toBaseValue(value);
        }
        if (!formatter || !std::isfinite(value))
            return std::nullopt;
        UErrorCode status = U_ZERO_ERROR;
        const icu::number::FormattedNumber result = formatter->formatDouble(value, status);
        // A temperature of 0 is a point on a scale, and not an amount.
        if (value != 0 && unit.dimension() != Dimension::temperature &&
            result.toDecimalNumber<std::string>(status).find_first_of("123456789") == std::string::npos)
            return std::nullopt;
        const icu::UnicodeString text = result.toTempString(status);
        return U_SUCCESS(status) ? std::optional(detail::fromICU(text)) : std::nullopt;
    }

    icu::Locale locale;
    MeasurementFormat options;
    LocalizedNumberFormatter numbers;

    /// Entries are never changed or removed, so a pointer to one stays valid without the lock.
    mutable std::map<std::pair<std::string_view, bool>, std::optional<LocalizedNumberFormatter>>
        cachedFormatters CAROB_GUARDED_BY(mutex);
    mutable detail::Mutex mutex;
};

MeasurementFormatter::MeasurementFormatter(LocaleIdentifier locale, MeasurementFormat format) {
    if (format.unitsStyle == UnitsStyle::positional || format.unitsStyle == UnitsStyle::spellOut)
        throw Error(ErrorCode::invalidArgument,
                    "MeasurementFormatter supports only the abbreviated, brief and full styles");
    detail::requireDigitCounts("fraction", format.minimumFractionDigits, format.maximumFractionDigits, 0);
    auto state = std::make_shared<State>();
    state->locale = detail::resolveWordingLocale(locale, detail::LocaleCategory::numbers);
    state->options = format;
    state->numbers = icu::number::NumberFormatter::withLocale(state->locale)
                         .unitWidth(format.unitsStyle == UnitsStyle::abbreviated ? UNUM_UNIT_WIDTH_NARROW
                                    : format.unitsStyle == UnitsStyle::brief     ? UNUM_UNIT_WIDTH_SHORT
                                                                                 : UNUM_UNIT_WIDTH_FULL_NAME)
                         .precision(icu::number::Precision::minMaxFraction(format.minimumFractionDigits,
                                                                           format.maximumFractionDigits));
    state_ = std::move(state);
}

String MeasurementFormatter::format(const Measurement& measurement) const {
    const Unit& unit = measurement.unit();
    if (const char* usage = getUnitUsage(unit.dimension()); usage && !state_->options.usesProvidedUnit)
        if (std::optional<String> text = state_->formatInRegionalUnit(measurement, usage))
            return *std::move(text);

    const double value = measurement.value();
    const LocalizedNumberFormatter* formatter = state_->findFormatter(unit.identifier(), nullptr);
    UErrorCode status = U_ZERO_ERROR;
    const icu::number::FormattedNumber result =
        (formatter ? *formatter : state_->numbers).formatDouble(value, status);
    const icu::UnicodeString units = result.toTempString(status);
    detail::requireSuccess(status, "format the measurement");
    String text = detail::fromICU(units);
    return formatter || unit.symbol().empty() ? std::move(text) : String::join({text, unit.symbol()}, " ");
}

String MeasurementFormatter::formatUnit(const Unit& unit) const {
    const UnitsStyle style = state_->options.unitsStyle;
    UErrorCode status = U_ZERO_ERROR;
    const icu::MeasureFormat names(state_->locale,
                                   style == UnitsStyle::abbreviated ? UMEASFMT_WIDTH_NARROW
                                   : style == UnitsStyle::brief     ? UMEASFMT_WIDTH_SHORT
                                                                    : UMEASFMT_WIDTH_WIDE,
                                   status);
    const icu::MeasureUnit icuUnit = icu::MeasureUnit::forIdentifier(unit.identifier(), status);
    if (U_FAILURE(status) || unit.identifier().empty() ||
        *icuUnit.getType() == '\0') // Only built-in units have names.
        return unit.symbol();
    const icu::UnicodeString name = names.getUnitDisplayName(icuUnit, status);
    return U_SUCCESS(status) && !name.isEmpty() ? detail::fromICU(name) : unit.symbol();
}

} // namespace carob
