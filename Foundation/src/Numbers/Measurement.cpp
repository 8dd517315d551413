#include "Support/ValueClass.h"
#include "UnitDefinitions.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace carob {
namespace detail {

struct UnitFields {
    Dimension dimension = Dimension::none;
    String symbol = {};
    UnitConverter converter = {};
    std::string_view identifier = {};
};

struct MeasurementFields {
    double value = 0;
    Unit unit = {};
};

} // namespace detail

CAROB_VALUE_CLASS_AS(Unit, "CarobUnit", UnitFields);
CAROB_VALUE_FROM(Unit);
CAROB_VALUE_CLASS_AS(Measurement, "CarobMeasurement", MeasurementFields);
CAROB_VALUE_FROM(Measurement);

namespace {

const detail::UnitFields& getUnitFields(const Unit& unit) noexcept {
    return detail::getPayload<detail::UnitObject>(unit);
}

Unit makePredefinedUnit(const detail::UnitDefinition& definition) {
    Id object = make<detail::UnitObject>(detail::UnitFields{
        static_cast<Dimension>(definition.code / detail::maxUnitsPerDimension),
        String::fromValidUTF8(definition.symbol.view()), definition.converter, definition.identifier.view()});
    return {detail::Adopt{}, object.leakWord()};
}

/// Returns the identifier of the predefined unit with the same symbol and nearly the same converter, if any.
std::string_view findUnitIdentifier(Dimension dimension, std::string_view symbol, UnitConverter converter) {
    const auto isNear = [](double a, double b) { return std::abs(a - b) <= 1e-3 * std::abs(b); };
    for (const detail::UnitDefinition& definition : detail::getUnitDefinitions(dimension))
        if (definition.symbol.view() == symbol &&
            converter.isReciprocal == definition.converter.isReciprocal &&
            isNear(converter.coefficient, definition.converter.coefficient) &&
            isNear(converter.constant, definition.converter.constant))
            return definition.identifier.view();
    return {};
}

bool areUnitsConvertible(const detail::UnitFields& a, const detail::UnitFields& b) noexcept {
    return a.dimension == b.dimension && (a.dimension != Dimension::none || a.symbol == b.symbol);
}

void requireConvertibleUnits(const detail::UnitFields& from, const detail::UnitFields& to) {
    if (!areUnitsConvertible(from, to))
        throw Error(ErrorCode::typeMismatch,
                    std::format("cannot convert the unit \"{}\" (dimension {}) to \"{}\" (dimension {})",
                                from.symbol.utf8(), detail::getDimensionName(from.dimension),
                                to.symbol.utf8(), detail::getDimensionName(to.dimension)));
}

/// Returns the value in the base unit as a Scalar, whose order and hash include NaN.
detail::Scalar getBaseValue(const Measurement& measurement) noexcept {
    return {.kind = TypeKind::floatingPoint,
            .real = getUnitFields(measurement.unit()).converter.toBaseValue(measurement.value())};
}

Measurement addMeasurements(const Measurement& a, const Measurement& b, double sign) {
    requireConvertibleUnits(getUnitFields(b.unit()), getUnitFields(a.unit()));
    if (a.unit() == b.unit())
        return {a.value() + sign * b.value(), a.unit()};
    return {getBaseValue(a).real + sign * getBaseValue(b).real, Unit::baseUnit(a.unit().dimension())};
}

} // namespace

Unit::Unit(const String& symbol) : Unit(Dimension::none, symbol, {}) {}

Unit::Unit(Dimension dimension, const String& symbol, UnitConverter converter) {
    if (static_cast<std::size_t>(dimension) >= detail::dimensionCount)
        throw Error(ErrorCode::invalidArgument,
                    std::format("{} is not a Dimension", static_cast<int>(dimension)));
    if (!std::isfinite(converter.coefficient) || converter.coefficient == 0 ||
        !std::isfinite(converter.constant) || (converter.isReciprocal && converter.constant != 0))
        throw Error(
            ErrorCode::invalidArgument,
            std::format("the unit \"{}\" has coefficient {} and constant {}; expected a finite, nonzero "
                        "coefficient and a finite constant, which is 0 for a reciprocal converter",
                        symbol.utf8(), converter.coefficient, converter.constant));
    if (dimension == Dimension::none && converter != UnitConverter())
        throw Error(ErrorCode::invalidArgument,
                    std::format("the unit \"{}\" has a converter but no dimension", symbol.utf8()));
    if (dimension != Dimension::none || !symbol.empty())
        *this = from(make<detail::UnitObject>(detail::UnitFields{
            dimension, symbol, converter, findUnitIdentifier(dimension, symbol.utf8(), converter)}));
}

Unit Unit::fromCode(std::uint16_t code) {
    const std::size_t dimension = code / detail::maxUnitsPerDimension;
    const std::size_t index = code % detail::maxUnitsPerDimension;
    if (dimension < detail::dimensionCount)
        if (const auto definitions = detail::getUnitDefinitions(static_cast<Dimension>(dimension));
            index < definitions.size())
            return makePredefinedUnit(definitions[index]);
    throw Error(ErrorCode::invalidArgument, std::format("{} is not the value of a unit enumerator", code));
}

Unit Unit::fromIdentifier(std::string_view identifier) {
    for (const detail::UnitDefinition& definition : detail::getUnitDefinitions())
        if (definition.identifier.view() == identifier)
            return makePredefinedUnit(definition);
    throw Error(
        ErrorCode::invalidArgument,
        std::format("unknown unit \"{:.60}\"; expected an identifier such as \"kilometer\"", identifier));
}

Unit Unit::baseUnit(Dimension dimension) {
    if (dimension == Dimension::none)
        throw Error(ErrorCode::invalidArgument, "Dimension::none has no base unit");
    return fromCode(detail::getBaseUnitCode(dimension));
}

Dimension Unit::dimension() const noexcept {
    return getUnitFields(*this).dimension;
}
String Unit::symbol() const noexcept {
    return getUnitFields(*this).symbol;
}
UnitConverter Unit::converter() const noexcept {
    return getUnitFields(*this).converter;
}
std::string_view Unit::identifier() const noexcept {
    return getUnitFields(*this).identifier;
}
std::size_t Unit::hash() const noexcept {
    return detail::hashCombine(symbol().hash(), static_cast<std::uint64_t>(dimension()));
}

Measurement::Measurement(double value, Unit unit) {
    if (value != 0 || unit.word() != detail::emptyUnitWord)
        exchangeWord(Id(make<detail::MeasurementObject>(detail::MeasurementFields{value, std::move(unit)}))
                         .leakWord());
}

double Measurement::value() const noexcept {
    return detail::getPayload<detail::MeasurementObject>(*this).value;
}
const Unit& Measurement::unit() const& noexcept {
    return detail::getPayload<detail::MeasurementObject>(*this).unit;
}

double Measurement::valueIn(const Unit& unit) const {
    const detail::UnitFields& source = getUnitFields(this->unit());
    const detail::UnitFields& target = getUnitFields(unit);
    requireConvertibleUnits(source, target);
    return source.converter == target.converter
               ? value()
               : target.converter.fromBaseValue(source.converter.toBaseValue(value()));
}

Measurement Measurement::operator+(const Measurement& other) const {
    return addMeasurements(*this, other, 1);
}
Measurement Measurement::operator-(const Measurement& other) const {
    return addMeasurements(*this, other, -1);
}

std::string Measurement::description() const {
    const String symbol = unit().symbol();
    return Number(value()).description() + (symbol.empty() ? "" : " ") + symbol.str();
}

std::size_t Measurement::hash() const noexcept {
    return detail::hashCombine(detail::hashScalar(getBaseValue(*this)),
                               static_cast<std::uint64_t>(unit().dimension()));
}

bool Measurement::operator==(const Measurement& other) const noexcept {
    return areUnitsConvertible(getUnitFields(unit()), getUnitFields(other.unit())) &&
           detail::compareScalars(getBaseValue(*this), getBaseValue(other)) == 0;
}

std::weak_ordering Measurement::operator<=>(const Measurement& other) const {
    requireConvertibleUnits(getUnitFields(other.unit()), getUnitFields(unit()));
    return detail::compareScalars(getBaseValue(*this), getBaseValue(other)) <=> 0;
}

} // namespace carob
