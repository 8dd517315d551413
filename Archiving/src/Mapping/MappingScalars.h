#pragma once

/// \file
/// Conversions between tokens and scalar values. A conversion to floating point rounds to nearest. Any other
/// throws typeMismatch unless it is exact.

#include "Streaming/TextScanner.h"
#include "Streaming/Tokens.h"

#include <carob/Archiving/Mapping.h>
#include <carob/Foundation/Date.h>
#include <carob/Foundation/Decimal.h>
#include <carob/Foundation/Number.h>

#include <variant>

namespace carob::detail {

/// Throws nilValue or typeMismatch with a message that gives `expected` and the actual token.
[[noreturn]] void throwUnexpected(const Token& token, std::string_view expected);
[[noreturn]] void throwDoesNotFit(const Token& token, const Type& type);
[[nodiscard]] std::string describeToken(const Token& token);

/// Returns the text of a number, a Decimal or a string, which need not be numeric. Returns an empty string
/// for other tokens.
[[nodiscard]] std::string getNumericText(const Token& token);

/// Stores `token` in a boolean, number, string, enumeration, time point or duration. An error leaves `value`
/// unchanged.
void storeToken(const Token& token, const Type& type, void* value, DateEncoding dates);
void storeChrono(const Token& token, const Type& type, void* value, DateEncoding dates);

[[nodiscard]] std::string convertToText(const Token& token);
[[nodiscard]] Number convertToNumber(const Token& token);
[[nodiscard]] Decimal convertToDecimal(const Token& token);
[[nodiscard]] Date convertToDate(const Token& token, DateEncoding dates);

/// Returns nothing if `value` is empty or needs more than 64 bits.
[[nodiscard]] std::optional<Scalar> narrowToScalar(std::optional<__int128_t> value);

/// The exact decimal text of a number.
struct NumberText {
    std::string text;
};

/// An encoded time: a number, ISO 8601 text, or a Date if that is exact and the output supports dates.
using MappedTime = std::variant<NumberText, std::string, Date>;

[[nodiscard]] MappedTime encodeDate(const Date& date, DateEncoding dates);
[[nodiscard]] MappedTime encodeChrono(const Type& type, const void* value, DateEncoding dates,
                                      bool prefersDate);

/// Returns the Number whose description has the same numeric value as `text`, if there is one.
[[nodiscard]] std::optional<Number> parseExactNumber(std::string_view text);

/// Returns nothing if `enumeration` has no named cases. Errors: unsupported if no case has `value`.
[[nodiscard]] std::optional<std::string_view> findCaseName(const Type& enumeration, const void* value);

} // namespace carob::detail
