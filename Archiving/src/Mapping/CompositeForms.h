#pragma once

/// \file
/// The mapped forms of locales, character sets, date intervals, units and measurements, for ValueForms.cpp.

#include <carob/Foundation/CharacterSet.h>
#include <carob/Foundation/DateInterval.h>
#include <carob/Foundation/Locale.h>
#include <carob/Foundation/Measurement.h>

namespace carob {
namespace detail {

// The members are optional, so that an absent key is an error instead of a default.

struct DateIntervalRepresentation {
    std::optional<Date> start = {};
    std::optional<Date> end = {};
};

struct MeasurementRepresentation {
    std::optional<double> value = {};
    std::optional<Unit> unit = {};
};

struct LocaleForm {
    using Value = Locale;
    using Representation = std::string;
    static Representation encode(const Locale& locale) { return locale.identifier(); }
    static Locale decode(const Representation& identifier) { return Locale(identifier); }
};

struct CharacterSetForm {
    using Value = CharacterSet;
    using Representation = String;
    static Representation encode(const CharacterSet& set) { return set.description(); }
    static CharacterSet decode(const Representation& pattern) { return CharacterSet::fromPattern(pattern); }
};

struct DateIntervalForm {
    using Value = DateInterval;
    using Representation = DateIntervalRepresentation;
    static Representation encode(const DateInterval& interval) { return {interval.start(), interval.end()}; }
    static DateInterval decode(const Representation& representation);
};

/// A predefined unit maps as its identifier, and any other as a dictionary.
struct UnitForm {
    using Value = Unit;
    using Representation = Id;
    static Representation encode(const Unit& unit);
    static Unit decode(const Representation& representation);
};

struct MeasurementForm {
    using Value = Measurement;
    using Representation = MeasurementRepresentation;
    static Representation encode(const Measurement& measurement) {
        return {measurement.value(), measurement.unit()};
    }
    static Measurement decode(const Representation& representation);
};

} // namespace detail

template <> struct TypeTraits<detail::DateIntervalRepresentation> {
    using Fields = carob::Fields<Field<"start", &detail::DateIntervalRepresentation::start>,
                                 Field<"end", &detail::DateIntervalRepresentation::end>>;
};
template <> struct TypeTraits<detail::MeasurementRepresentation> {
    using Fields = carob::Fields<Field<"value", &detail::MeasurementRepresentation::value>,
                                 Field<"unit", &detail::MeasurementRepresentation::unit>>;
};

} // namespace carob
