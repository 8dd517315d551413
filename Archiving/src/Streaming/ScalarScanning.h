#pragma once

/// \file
/// Parsers for the numbers of the text formats and of command-line values. None depends on the locale.

#include "ValueSink.h"

#include <optional>

namespace carob::detail {

/// An integer from -2^63 to 2^64-1.
struct ScannedInteger {
    std::uint64_t magnitude;
    bool isNegative;

    void sendTo(ValueSink& sink) const {
        if (!isNegative && magnitude >> 63 != 0)
            sink.unsignedInteger(magnitude);
        else
            sink.integer(static_cast<std::int64_t>(isNegative ? 0 - magnitude : magnitude));
    }
};

/// Parses all of `text` as a decimal or `0x` hexadecimal integer with an optional sign.
[[nodiscard]] std::optional<ScannedInteger> scanInteger(std::string_view text) noexcept;

/// Parses all of `text` as a decimal real, `nan`, `inf` or `infinity`. Returns infinity on overflow and zero
/// on underflow.
[[nodiscard]] std::optional<double> scanReal(std::string_view text) noexcept;

} // namespace carob::detail
