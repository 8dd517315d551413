// Mapping of dates, time points and durations. Seconds are converted as exact decimals, so that no tick is
// lost.

#include "MappingScalars.h"

#include <carob/Foundation/detail/DecimalLiteral.h>

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace carob::detail {

namespace {

constexpr std::int64_t nanosecondsPerSecond = 1'000'000'000;

std::int64_t getUnitExponent(DateEncoding dates) {
    return dates == DateEncoding::epochMilliseconds ? 3 : 0;
}

__int128_t parseNanoseconds(std::string_view text) {
    const UnixTime time = parseUnixTime(text);
    return __int128_t{time.seconds} * nanosecondsPerSecond + time.nanoseconds;
}

/// Formats nanoseconds since 1970 as ISO 8601. Errors: unsupported if the year is out of range.
std::string formatNanoseconds(__int128_t total) {
    const __int128_t seconds =
        (total < 0 ? total - (nanosecondsPerSecond - 1) : total) / nanosecondsPerSecond;
    if (seconds > INT64_MAX / 4 || seconds < INT64_MIN / 4)
        throw Error(ErrorCode::unsupported, "the time is outside the supported range of ISO 8601 years");
    std::string text;
    appendISO8601(text, {static_cast<std::int64_t>(seconds),
                         static_cast<std::uint32_t>(total - seconds * nanosecondsPerSecond)});
    return text;
}

/// Formats ISO 8601 with a fraction of any length, for floating-point or sub-nanosecond ticks.
std::string formatSeconds(const DecimalLiteral& seconds) {
    if (const auto total = seconds.scaleToInteger(nanosecondsPerSecond))
        return formatNanoseconds(*total);
    auto integer = static_cast<std::int64_t>(std::clamp(seconds.toDouble(), -0x1p62, 0x1p62));
    auto fraction = seconds.addInteger(-integer);
    if (fraction && fraction->isNegative) {
        --integer;
        fraction = seconds.addInteger(-integer);
    }
    if (!fraction || !fraction->formatFixed().starts_with("0."))
        throw Error(ErrorCode::unsupported, "the time has too many digits for ISO 8601");
    std::string text = formatNanoseconds(__int128_t{integer} * nanosecondsPerSecond);
    return text.insert(text.size() - 1, fraction->formatFixed(), 1);
}

DecimalLiteral parseSeconds(std::string_view text) {
    const UnixTime time = parseUnixTime(text);
    const std::string_view innerPath = text.substr(std::min(text.find_first_of(".,"), text.size() - 1) + 1);
    const auto fraction = DecimalLiteral::parse(
        "0." + std::string(innerPath.substr(0, innerPath.find_first_not_of("0123456789"))));
    const auto exact = fraction ? fraction->addInteger(time.seconds) : std::nullopt;
    return exact ? *exact : DecimalLiteral::fromInteger(parseNanoseconds(text), -9);
}

/// Returns the seconds since the epoch of `dates`, or nothing if `token` is not a time in numeric form.
std::optional<DecimalLiteral> readEpochSeconds(const Token& token, DateEncoding dates) {
    if (dates == DateEncoding::iso8601)
        return std::nullopt;
    auto number = token.kind == TokenKind::integer ? DecimalLiteral::fromInteger(token.integer, 0)
                                                   : DecimalLiteral::parse(getNumericText(token));
    return number ? std::optional(std::move(*number).multiplyByPowerOfTen(-getUnitExponent(dates)))
                  : std::nullopt;
}

/// Parses the ISO 8601 text of a string or a Date.
template <class Result>
Result parseDateToken(const Token& token, DateEncoding dates, Result (*parse)(std::string_view)) {
    if (token.kind == TokenKind::object && token.object->is<Date>())
        return parse(token.object->as<Date>().iso8601());
    if (token.kind != TokenKind::string)
        throwUnexpected(token, dates == DateEncoding::iso8601            ? "an ISO 8601 date"
                               : dates == DateEncoding::referenceSeconds ? "a number of seconds since 2001"
                                                                         : "a time since 1970");
    try {
        return parse(token.text());
    } catch (const Error& error) {
        if (error.code() != ErrorCode::syntax)
            throw;
        throw Error(ErrorCode::typeMismatch,
                    describeToken(token) + " is not an ISO 8601 date: " + error.message());
    }
}

template <class Real> DecimalLiteral requireFiniteTime(Real time) {
    auto number = DecimalLiteral::fromReal(time);
    if (!number)
        throw Error(ErrorCode::unsupported, "the time is not finite");
    return std::move(*number);
}

/// Adds exactly. Returns nothing if the exponent of `seconds` is far outside the range of a double.
std::optional<DecimalLiteral> addSeconds(const DecimalLiteral& seconds, std::int64_t offset) {
    constexpr std::int64_t maxExponent = 1000; // The cost of add() grows with the exponent.
    if (std::abs(seconds.exponent) > maxExponent)
        return std::nullopt;
    return seconds.add(DecimalLiteral::fromInteger(offset));
}

double convertTicksToSeconds(double ticks, const Period& period) {
    return ticks * static_cast<double>(period.numerator) / static_cast<double>(period.denominator);
}

NumberText formatInUnits(DecimalLiteral seconds, DateEncoding dates) {
    const DecimalLiteral count = std::move(seconds).multiplyByPowerOfTen(getUnitExponent(dates));
    if (std::ssize(count.digits) + count.exponent > DBL_MAX_10_EXP)
        throw Error(ErrorCode::unsupported, "the time is too large for a number in JSON");
    return {count.formatFixed()};
}

__int128_t widenTicks(const Scalar& ticks) {
    return ticks.kind == TypeKind::signedInteger ? __int128_t{ticks.integer}
                                                 : __int128_t{ticks.unsignedValue};
}

/// Returns 0 unless ticks are integers and one tick is an integral number of nanoseconds.
std::int64_t getNanosecondsPerTick(const Type& type) {
    const bool isIntegral = type.element->kind != TypeKind::floatingPoint &&
                            type.period.numerator < nanosecondsPerSecond &&
                            nanosecondsPerSecond % type.period.denominator == 0;
    return isIntegral ? nanosecondsPerSecond / type.period.denominator * type.period.numerator : 0;
}

DecimalLiteral convertChronoToSeconds(const Type& type, const Scalar& ticks) {
    const DecimalLiteral count =
        ticks.kind != TypeKind::floatingPoint ? DecimalLiteral::fromInteger(widenTicks(ticks), 0)
        : type.element->size == sizeof(float) ? requireFiniteTime(static_cast<float>(ticks.real))
                                              : requireFiniteTime(ticks.real);
    auto exact = count.multiplyByRatio(type.period.numerator, type.period.denominator);
    return exact ? std::move(*exact)
                 : requireFiniteTime(convertTicksToSeconds(count.toDouble(), type.period));
}

bool storeIntegerTicks(std::optional<__int128_t> count, const Type& type, void* value) {
    const auto ticks = narrowToScalar(count);
    return ticks && storeScalar(*ticks, *type.element, value);
}

bool storeSeconds(const DecimalLiteral& seconds, const Type& type, void* value) {
    const Period& period = type.period;
    if (storeIntegerTicks(seconds.scaleToInteger(period.denominator, period.numerator), type, value))
        return true;
    const auto nearest = seconds.toDouble();
    double ticks = convertTicksToSeconds(nearest, {period.denominator, period.numerator});
    if (type.element->kind == TypeKind::floatingPoint) {
        const DecimalLiteral exact =
            seconds.multiplyByRatio(period.denominator, period.numerator).value_or(DecimalLiteral());
        if (type.element->size == sizeof(float))
            ticks = exact.digits.empty() ? static_cast<float>(ticks) : exact.toFloat();
        else if (!exact.digits.empty())
            ticks = exact.toDouble();
    } else {
        // Ticks with no finite decimal form, such as 1/60 s, were written as doubles.
        ticks = std::round(ticks);
        if (std::abs(ticks) > 1e15 || nanosecondsPerSecond % period.denominator == 0 ||
            std::abs(convertTicksToSeconds(ticks, period) - nearest) > 1e-9)
            return false;
    }
    return std::isfinite(ticks) &&
           storeScalar({.kind = TypeKind::floatingPoint, .real = ticks}, *type.element, value);
}

} // namespace

void storeChrono(const Token& token, const Type& type, void* value, DateEncoding dates) {
    const bool isDuration = type.kind == TypeKind::duration;
    auto seconds = readEpochSeconds(token, isDuration ? DateEncoding::epochSeconds : dates);
    if (!seconds && isDuration)
        throwUnexpected(token, "a number of seconds");
    if (seconds && !isDuration && dates == DateEncoding::referenceSeconds) {
        seconds = addSeconds(*seconds, Date::referenceEpoch);
        if (!seconds)
            throwDoesNotFit(token, type);
    }
    if (!seconds) {
        if (const std::int64_t tick = getNanosecondsPerTick(type)) {
            const __int128_t total = parseDateToken(token, dates, parseNanoseconds);
            if (total % tick != 0 || !storeIntegerTicks(total / tick, type, value))
                throwDoesNotFit(token, type);
            return;
        }
        seconds = parseDateToken(token, dates, parseSeconds);
    }
    if (!storeSeconds(*seconds, type, value))
        throwDoesNotFit(token, type);
}

Date convertToDate(const Token& token, DateEncoding dates) {
    const auto seconds = readEpochSeconds(token, dates);
    if (!seconds)
        return parseDateToken(token, dates, Date::parseISO8601);
    // The fraction is rounded once, after the change of epoch.
    const auto shifted =
        dates == DateEncoding::referenceSeconds ? seconds : seconds->addInteger(-Date::referenceEpoch);
    const double real = shifted ? shifted->toDouble() : seconds->toDouble() - Date::referenceEpoch;
    if (!std::isfinite(real))
        throwDoesNotFit(token, typeOf<Date>());
    return Date::fromReferenceSeconds(real);
}

MappedTime encodeDate(const Date& date, DateEncoding dates) {
    if (dates == DateEncoding::iso8601)
        return date;
    if (dates == DateEncoding::referenceSeconds)
        return formatInUnits(requireFiniteTime(date.referenceSeconds()), dates);
    auto seconds = requireFiniteTime(date.referenceSeconds()).addInteger(Date::referenceEpoch);
    return formatInUnits(seconds ? std::move(*seconds) : requireFiniteTime(date.unixSeconds()), dates);
}

MappedTime encodeChrono(const Type& type, const void* value, DateEncoding dates, bool prefersDate) {
    const Scalar ticks = loadScalar(*type.element, value);
    if (type.kind == TypeKind::timePoint && dates == DateEncoding::referenceSeconds) {
        const DecimalLiteral seconds = convertChronoToSeconds(type, ticks);
        return formatInUnits(addSeconds(seconds, -Date::referenceEpoch).value(), dates);
    }
    if (type.kind == TypeKind::duration || dates != DateEncoding::iso8601)
        return formatInUnits(convertChronoToSeconds(type, ticks),
                             type.kind == TypeKind::duration ? DateEncoding::epochSeconds : dates);
    const std::int64_t tick = getNanosecondsPerTick(type);
    std::string text = tick != 0 ? formatNanoseconds(widenTicks(ticks) * tick)
                                 : formatSeconds(convertChronoToSeconds(type, ticks));
    if (prefersDate)
        if (Date date = Date::parseISO8601(text); date.iso8601() == text)
            return date;
    return text;
}

} // namespace carob::detail
