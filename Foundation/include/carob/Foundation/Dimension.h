#pragma once

/// \file
/// The dimensions and their predefined units. The first enumerator of each is its base unit.

#include <concepts>
#include <cstdint>

namespace carob {

/// The physical quantity that a unit measures. Only units of one dimension convert to each other.
enum class Dimension : std::uint8_t {
    none, ///< The unit is only a symbol, and converts to no other.
    acceleration,
    angle,
    area,
    concentrationMass,
    dispersion,
    duration,
    electricCharge,
    electricCurrent,
    electricPotentialDifference,
    electricResistance,
    energy,
    frequency,
    fuelEfficiency,
    illuminance,
    informationStorage,
    length,
    mass,
    power,
    pressure,
    speed,
    temperature,
    volume,
};

namespace detail {

/// The value of a unit enumerator is its dimension times this, plus its index.
inline constexpr unsigned maxUnitsPerDimension = 256;

constexpr std::uint16_t getBaseUnitCode(Dimension dimension) noexcept {
    return static_cast<std::uint16_t>(static_cast<unsigned>(dimension) * maxUnitsPerDimension);
}

} // namespace detail

// clang-format off

/// The units of acceleration.
enum class UnitAcceleration : std::uint16_t {
    metersPerSecondSquared = detail::getBaseUnitCode(Dimension::acceleration), gravity
};

/// The units of angle.
enum class UnitAngle : std::uint16_t {
    degrees = detail::getBaseUnitCode(Dimension::angle), arcMinutes, arcSeconds, radians, gradians,
    revolutions
};

/// The units of area.
enum class UnitArea : std::uint16_t {
    squareMeters = detail::getBaseUnitCode(Dimension::area), squareMegameters, squareKilometers,
    squareCentimeters, squareMillimeters, squareMicrometers, squareNanometers, squareInches, squareFeet,
    squareYards, squareMiles, acres, ares, hectares
};

/// The units of concentration mass.
enum class UnitConcentrationMass : std::uint16_t {
    gramsPerLiter = detail::getBaseUnitCode(Dimension::concentrationMass), milligramsPerDeciliter
};

/// The units of dispersion.
enum class UnitDispersion : std::uint16_t {
    partsPerMillion = detail::getBaseUnitCode(Dimension::dispersion)
};

/// The units of duration.
enum class UnitDuration : std::uint16_t {
    seconds = detail::getBaseUnitCode(Dimension::duration), hours, minutes, milliseconds, microseconds,
    nanoseconds, picoseconds
};

/// The units of electric charge.
enum class UnitElectricCharge : std::uint16_t {
    coulombs = detail::getBaseUnitCode(Dimension::electricCharge), megaampereHours, kiloampereHours,
    ampereHours, milliampereHours, microampereHours
};

/// The units of electric current.
enum class UnitElectricCurrent : std::uint16_t {
    amperes = detail::getBaseUnitCode(Dimension::electricCurrent), megaamperes, kiloamperes, milliamperes,
    microamperes
};

/// The units of electric potential difference.
enum class UnitElectricPotentialDifference : std::uint16_t {
    volts = detail::getBaseUnitCode(Dimension::electricPotentialDifference), megavolts, kilovolts, millivolts,
    microvolts
};

/// The units of electric resistance.
enum class UnitElectricResistance : std::uint16_t {
    ohms = detail::getBaseUnitCode(Dimension::electricResistance), megaohms, kiloohms, milliohms, microohms
};

/// The units of energy.
enum class UnitEnergy : std::uint16_t {
    joules = detail::getBaseUnitCode(Dimension::energy), kilojoules, kilocalories, calories, kilowattHours
};

/// The units of frequency.
enum class UnitFrequency : std::uint16_t {
    hertz = detail::getBaseUnitCode(Dimension::frequency), terahertz, gigahertz, megahertz, kilohertz,
    millihertz, microhertz, nanohertz, framesPerSecond
};

/// The units of fuel efficiency.
enum class UnitFuelEfficiency : std::uint16_t {
    litersPer100Kilometers = detail::getBaseUnitCode(Dimension::fuelEfficiency), milesPerImperialGallon,
    milesPerGallon
};

/// The units of illuminance.
enum class UnitIlluminance : std::uint16_t {
    lux = detail::getBaseUnitCode(Dimension::illuminance)
};

/// The units of information storage.
enum class UnitInformationStorage : std::uint16_t {
    bytes = detail::getBaseUnitCode(Dimension::informationStorage), bits, nibbles, kilobytes, megabytes,
    gigabytes, terabytes, petabytes, exabytes, kilobits, megabits, gigabits, terabits, kibibytes, mebibytes,
    gibibytes, tebibytes, pebibytes, exbibytes
};

/// The units of length.
enum class UnitLength : std::uint16_t {
    meters = detail::getBaseUnitCode(Dimension::length), megameters, kilometers, hectometers, decameters,
    decimeters, centimeters, millimeters, micrometers, nanometers, picometers, inches, feet, yards, miles,
    scandinavianMiles, lightyears, nauticalMiles, fathoms, furlongs, astronomicalUnits, parsecs
};

/// The units of mass.
enum class UnitMass : std::uint16_t {
    kilograms = detail::getBaseUnitCode(Dimension::mass), grams, decigrams, centigrams, milligrams,
    micrograms, nanograms, picograms, ounces, pounds, stones, metricTons, shortTons, carats, ouncesTroy, slugs
};

/// The units of power.
enum class UnitPower : std::uint16_t {
    watts = detail::getBaseUnitCode(Dimension::power), terawatts, gigawatts, megawatts, kilowatts, milliwatts,
    microwatts, nanowatts, picowatts, femtowatts, horsepower
};

/// The units of pressure.
enum class UnitPressure : std::uint16_t {
    newtonsPerMetersSquared = detail::getBaseUnitCode(Dimension::pressure), gigapascals, megapascals,
    kilopascals, hectopascals, inchesOfMercury, bars, millibars, millimetersOfMercury,
    poundsForcePerSquareInch
};

/// The units of speed.
enum class UnitSpeed : std::uint16_t {
    metersPerSecond = detail::getBaseUnitCode(Dimension::speed), kilometersPerHour, milesPerHour, knots
};

/// The units of temperature.
enum class UnitTemperature : std::uint16_t {
    kelvin = detail::getBaseUnitCode(Dimension::temperature), celsius, fahrenheit
};

/// The units of volume.
enum class UnitVolume : std::uint16_t {
    liters = detail::getBaseUnitCode(Dimension::volume), megaliters, kiloliters, deciliters, centiliters,
    milliliters, cubicKilometers, cubicMeters, cubicDecimeters, cubicCentimeters, cubicMillimeters,
    cubicInches, cubicFeet, cubicYards, cubicMiles, acreFeet, bushels, teaspoons, tablespoons, fluidOunces,
    cups, pints, quarts, gallons, imperialFluidOunces, imperialPints, imperialQuarts, imperialGallons,
    metricCups
};

// clang-format on

namespace detail {

template <class T, class... Candidates>
concept SameAsAnyOf = (std::same_as<T, Candidates> || ...);

} // namespace detail

/// One of the enumerations of predefined units.
template <class T>
concept UnitEnumeration =
    detail::SameAsAnyOf<T, UnitAcceleration, UnitAngle, UnitArea, UnitConcentrationMass, UnitDispersion,
                        UnitDuration, UnitElectricCharge, UnitElectricCurrent,
                        UnitElectricPotentialDifference, UnitElectricResistance, UnitEnergy, UnitFrequency,
                        UnitFuelEfficiency, UnitIlluminance, UnitInformationStorage, UnitLength, UnitMass,
                        UnitPower, UnitPressure, UnitSpeed, UnitTemperature, UnitVolume>;

} // namespace carob
