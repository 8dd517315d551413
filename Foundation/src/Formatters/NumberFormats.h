#pragma once

/// \file
/// Creates ICU's number formats from Carob's options.

#include "Support/ICU.h"

#include <carob/Foundation/NumberFormatter.h>

#include <unicode/numfmt.h>

namespace carob::detail {

/// Returns the locale's format for `style`. Errors: invalidArgument if the locale lacks the style.
[[nodiscard]] std::unique_ptr<icu::NumberFormat> makeNumberFormat(const icu::Locale& locale,
                                                                  NumberStyle style);

/// Returns the format with all of `options` applied. Errors: those of NumberFormatter's constructor.
[[nodiscard]] std::unique_ptr<icu::NumberFormat> makeNumberFormat(const icu::Locale& locale,
                                                                  const NumberFormat& options);

/// If the pattern has Cocoa's three parts, `positive;zero;negative`, moves the second to
/// `symbols.zeroSymbol`, unless that is set.
[[nodiscard]] NumberFormat extractZeroPattern(NumberFormat options);

/// Whether the style or the pattern of `options` writes a currency.
[[nodiscard]] bool isMoneyFormat(const NumberFormat& options);

/// Errors: invalidArgument unless `lowerBound` <= `minimum` <= `maximum` <= 340. `kind` names the digits.
void requireDigitCounts(std::string_view kind, int minimum, int maximum, int lowerBound);

} // namespace carob::detail
