#pragma once

/// \file
/// Quantities with units, and conversion between units.

#include <carob/Foundation/Dimension.h>
#include <carob/Foundation/String.h>

namespace carob {

/// The conversion from a unit to the base unit of its dimension.
struct UnitConverter {
    double coefficient = 1;    ///< The base value is `value * coefficient + constant`.
    double constant = 0;       ///< It must be 0 if `isReciprocal` is true.
    bool isReciprocal = false; ///< If true, the base value is `coefficient / value`, as for miles per gallon.

    /// Converts `value` to the base unit.
    [[nodiscard]] constexpr double toBaseValue(double value) const noexcept {
        return isReciprocal ? coefficient / value : value * coefficient + constant;
    }

    /// Converts `baseValue` from the base unit.
    [[nodiscard]] constexpr double fromBaseValue(double baseValue) const noexcept {
        return isReciprocal ? coefficient / baseValue : (baseValue - constant) / coefficient;
    }

    friend constexpr bool operator==(const UnitConverter&, const UnitConverter&) = default;
};

/// A unit of measurement: a symbol and, unless it has no dimension, a converter. Two units are equal if their
/// dimensions, symbols and converters are. The default value has an empty symbol and no dimension.
/// Threads: safe from any.
class CAROB_EXPORT Unit : public detail::ImmutableHandle<detail::emptyUnitWord> {
public:
    using ImmutableHandle::ImmutableHandle;
    Unit() noexcept = default;

    /// Converts a predefined `unit`, such as `UnitLength::kilometers`.
    template <UnitEnumeration Enumeration>
    Unit(Enumeration unit) : Unit(fromCode(static_cast<std::uint16_t>(unit))) {}

    /// Creates a unit that has no dimension.
    explicit Unit(const String& symbol);

    /// Creates a unit of `dimension`. Errors: invalidArgument unless the converter is finite and invertible,
    /// or if `dimension` is `none` and the converter is not the default.
    Unit(Dimension dimension, const String& symbol, UnitConverter converter);

    /// Returns the predefined unit that has `identifier`. Errors: invalidArgument if there is none.
    [[nodiscard]] static Unit fromIdentifier(std::string_view identifier);

    /// Returns the unit that the converters of `dimension` convert to. Errors: invalidArgument for `none`.
    [[nodiscard]] static Unit baseUnit(Dimension dimension);

    /// Returns the quantity that the unit measures.
    [[nodiscard]] Dimension dimension() const noexcept;

    /// Returns the symbol, such as "km", which is not localized.
    [[nodiscard]] String symbol() const noexcept;

    /// Returns the conversion to the base unit.
    [[nodiscard]] UnitConverter converter() const noexcept;

    /// Returns the name of a predefined unit in CLDR's syntax, such as "kilometer-per-hour", and is otherwise
    /// empty. A unit from Cocoa, whose factors are rounded, has the name of the corresponding unit.
    [[nodiscard]] std::string_view identifier() const noexcept;

    /// Returns the symbol.
    [[nodiscard]] std::string description() const { return symbol().str(); }
    [[nodiscard]] std::size_t hash() const noexcept;
    friend bool operator==(const Unit& a, const Unit& b) noexcept {
        return a.dimension() == b.dimension() && a.converter() == b.converter() && a.symbol() == b.symbol();
    }

    [[nodiscard]] static Class classObject();
    [[nodiscard]] static Unit from(const Id& object);

private:
    [[nodiscard]] static Unit fromCode(std::uint16_t code);
};

/// A number with a unit. Measurements of one dimension compare by their values in the base unit, so 1 km
/// equals 1000 m. NaN equals itself. The default value is 0 of the default unit.
///
/// Errors: typeMismatch for converting, adding, subtracting or ordering across dimensions, or across unequal
/// units that have no dimension. Threads: safe from any.
class CAROB_EXPORT Measurement : public detail::ImmutableHandle<detail::emptyMeasurementWord> {
public:
    using ImmutableHandle::ImmutableHandle;
    Measurement() noexcept = default;

    /// Creates the measurement of `value` in `unit`.
    Measurement(double value, Unit unit);

    /// Returns the number, in unit().
    [[nodiscard]] double value() const noexcept;

    /// Returns the unit, which is valid as long as this handle refers to the measurement.
    [[nodiscard]] const Unit& unit() const& noexcept;

    /// A temporary gives a copy, so that nothing dangles.
    [[nodiscard]] Unit unit() const&& noexcept { return unit(); }

    /// Returns the number in `unit`.
    [[nodiscard]] double valueIn(const Unit& unit) const;

    /// Returns the same quantity in `unit`.
    [[nodiscard]] Measurement converted(const Unit& unit) const { return {valueIn(unit), unit}; }

    /// \name Arithmetic
    /// A sum or a difference has the unit of its operands if they are equal, and otherwise the base unit.
    /// @{
    [[nodiscard]] Measurement operator+(const Measurement& other) const;
    [[nodiscard]] Measurement operator-(const Measurement& other) const;
    [[nodiscard]] Measurement operator*(double factor) const { return {value() * factor, unit()}; }
    [[nodiscard]] Measurement operator/(double divisor) const { return {value() / divisor, unit()}; }
    friend Measurement operator*(double factor, const Measurement& measurement) {
        return measurement * factor;
    }
    /// @}

    /// Returns the value and the symbol, such as "1.5 km".
    [[nodiscard]] std::string description() const;
    [[nodiscard]] std::size_t hash() const noexcept;
    [[nodiscard]] bool operator==(const Measurement& other) const noexcept;
    [[nodiscard]] std::weak_ordering operator<=>(const Measurement& other) const;

    [[nodiscard]] static Class classObject();
    [[nodiscard]] static Measurement from(const Id& object);
};

/// Writes the symbol.
CAROB_EXPORT std::ostream& operator<<(std::ostream& stream, const Unit& unit);

/// Writes the description.
CAROB_EXPORT std::ostream& operator<<(std::ostream& stream, const Measurement& measurement);

namespace detail {

inline constexpr std::size_t dimensionCount = static_cast<std::size_t>(Dimension::volume) + 1;

/// Returns the name of the enumerator `dimension`.
CAROB_EXPORT [[nodiscard]] std::string_view getDimensionName(Dimension dimension);

} // namespace detail
} // namespace carob

template <> struct std::hash<carob::Unit> {
    std::size_t operator()(const carob::Unit& unit) const noexcept { return unit.hash(); }
};

template <> struct std::hash<carob::Measurement> {
    std::size_t operator()(const carob::Measurement& measurement) const noexcept {
        return measurement.hash();
    }
};
