#pragma once

/// \file
/// Localized measurements, such as "3.107 mi".

#include <carob/Foundation/Measurement.h>
#include <carob/Foundation/UnitsStyle.h>

#include <memory>

namespace carob {

/// The options of a MeasurementFormatter.
struct MeasurementFormat {
    UnitsStyle unitsStyle = UnitsStyle::brief; ///< `abbreviated`, `brief` or `full`.

    /// If false, a length, an area, a volume, a mass, a speed or a temperature is converted to the unit that
    /// the locale's region prefers for its magnitude: 5 km is "3.107 mi" in the United States.
    bool usesProvidedUnit = false;

    int minimumFractionDigits = 0; ///< Zeros are appended up to this count.
    int maximumFractionDigits = 3; ///< The value is rounded half to even to this count.
};

/// Formats measurements with localized numbers and unit names. A unit that ICU does not know, such as one
/// that you define, is written with its symbol. Threads: safe from any.
class CAROB_EXPORT MeasurementFormatter {
public:
    /// Errors: invalidArgument for an unknown locale, an unsupported style, or digit counts that are not in
    /// order between 0 and 340.
    explicit MeasurementFormatter(LocaleIdentifier locale, MeasurementFormat format = {});

    // Moving copies, so that no formatter is ever unusable.
    MeasurementFormatter(const MeasurementFormatter&) = default;
    MeasurementFormatter& operator=(const MeasurementFormatter&) = default;

    /// Returns the number and the unit of `measurement`.
    [[nodiscard]] String format(const Measurement& measurement) const;

    /// Returns the name of `unit`, such as "kilometers".
    [[nodiscard]] String formatUnit(const Unit& unit) const;

private:
    struct State;
    std::shared_ptr<const State> state_;
};

} // namespace carob
