#include "CompositeForms.h"

#include <carob/Foundation/Dictionary.h>
#include <carob/Foundation/Number.h>

#include <format>

namespace carob::detail {
namespace {

template <class T> const T& requireMappedKey(const std::optional<T>& member, std::string_view key) {
    if (!member)
        throw Error(ErrorCode::missingKey, "this key is missing or null", {.keyPath = std::string(key)});
    return *member;
}

/// Returns the value of `key`, or nothing if it is absent. Errors: typeMismatch, with the key.
template <class T> std::optional<T> findUnitEntry(const Dictionary& entries, const char* key) {
    const Id value = entries[key];
    try {
        return value.isNil() ? std::nullopt : std::optional(value.as<T>());
    } catch (Error& error) {
        error.prependKey(key);
        throw;
    }
}

Dimension parseDimensionName(std::string_view name) {
    for (std::size_t index = 0; index < dimensionCount; ++index)
        if (getDimensionName(static_cast<Dimension>(index)) == name)
            return static_cast<Dimension>(index);
    throw Error(ErrorCode::invalidArgument,
                std::format("unknown dimension \"{:.60}\"; expected one such as \"length\"", name),
                {.keyPath = "dimension"});
}

} // namespace

DateInterval DateIntervalForm::decode(const Representation& representation) {
    return {requireMappedKey(representation.start, "start"), requireMappedKey(representation.end, "end")};
}

Measurement MeasurementForm::decode(const Representation& representation) {
    return {requireMappedKey(representation.value, "value"), requireMappedKey(representation.unit, "unit")};
}

Id UnitForm::encode(const Unit& unit) {
    if (!unit.identifier().empty() && Unit::fromIdentifier(unit.identifier()) == unit)
        return String(unit.identifier());
    const MutableDictionary entries{{"symbol", unit.symbol()}};
    if (unit.dimension() == Dimension::none)
        return entries;
    const UnitConverter converter = unit.converter();
    entries.set("dimension", String(getDimensionName(unit.dimension())));
    entries.set("coefficient", converter.coefficient);
    if (converter.constant != 0)
        entries.set("constant", converter.constant);
    if (converter.isReciprocal)
        entries.set("isReciprocal", true);
    return entries;
}

Unit UnitForm::decode(const Id& representation) {
    if (representation.is<String>())
        return Unit::fromIdentifier(representation.as<std::string>());
    const auto entries = representation.as<Dictionary>();
    const String symbol = requireMappedKey(findUnitEntry<String>(entries, "symbol"), "symbol");
    const Dimension dimension =
        parseDimensionName(findUnitEntry<std::string>(entries, "dimension").value_or("none"));
    const std::optional<double> coefficient = findUnitEntry<double>(entries, "coefficient");
    return {dimension,
            symbol,
            {dimension == Dimension::none ? coefficient.value_or(1)
                                          : requireMappedKey(coefficient, "coefficient"),
             findUnitEntry<double>(entries, "constant").value_or(0),
             findUnitEntry<bool>(entries, "isReciprocal").value_or(false)}};
}

} // namespace carob::detail
