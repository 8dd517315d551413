#pragma once

/// \file
/// The entry points of the OpenStep property list format and of its `.strings` variant.

#include "Streaming/ValueSink.h"
#include "Support/OutputBuffer.h"

#include <carob/Archiving/PropertyList.h>
#include <carob/Foundation/detail/ASCII.h>
#include <carob/Runtime/FunctionRef.h>

#include <memory>

namespace carob::detail {

/// Validates `text`, which has no byte-order mark, as UTF-8 and parses it into `sink`. Returns `strings` if
/// the root is a dictionary without braces, whose opening and closing ranges are empty, and otherwise
/// `openStep`.
PropertyListFormat readOpenStep(std::string_view text, ValueSink& sink, const Limits& limits);

/// Whether the reader accepts `c` in an unquoted string.
constexpr bool isUnquotedCharacter(char c) noexcept {
    return isASCIILetter(c) || (c >= '-' && c <= ':') || c == '_' || c == '$';
}

/// Whether `text` is a decimal such as `12` or `-0.5`. Glyphs reads such text as a number unless it is
/// quoted.
[[nodiscard]] bool isOpenStepNumber(std::string_view text) noexcept;

/// The first line of a file. Xcode assumes another encoding without it.
inline constexpr std::string_view openStepHeader = "// !$*UTF8*$!\n";

/// Which strings the writer quotes.
enum class OpenStepQuoting {
    conventional, ///< Those that Xcode quotes.
    minimal,      ///< Only those that the reader cannot read unquoted.
    always,
    verbatim, ///< Every string and key is already a token, and is written unchanged.
};

/// How the writer represents the scalar types that OpenStep lacks.
enum class OpenStepScalars {
    unsupported,
    unquotedNumbers, ///< numberLiteral() is unquoted, and a string that looks like a number is quoted.
    gnustep,         ///< Booleans, numbers and dates are GNUstep's typed values.
};

struct OpenStepStyle {
    /// Values never contain an unescaped CR, so with CR a caller can find the line breaks in the output.
    char lineBreak = '\n';
    OpenStepQuoting quoting = OpenStepQuoting::conventional;
    OpenStepScalars scalars = OpenStepScalars::unsupported;
    /// The value is inserted into a file, so a root string or a negative number may be unquoted.
    bool isFragment = false;
    bool isBraceless = false; ///< The root is a dictionary without braces.
};

/// Returns a sink that appends one value to `out`, indented with tabs, with no header or final line break.
[[nodiscard]] std::unique_ptr<ValueSink> makeOpenStepWriter(OutputBuffer& out, const OpenStepStyle& style);

/// Appends a complete file for the value that `source` emits. `format` is `openStep` or `strings`. `isLossy`
/// converts unsupported values.
void writeOpenStepFile(OutputBuffer& out, FunctionRef<void(ValueSink&)> source, PropertyListFormat format,
                       bool isLossy);

/// Appends the OpenStep file `text` with the writer's layout and without comments. Every scalar and key keeps
/// its token, and therefore its quoting. Errors: as readOpenStep().
void reformatOpenStepFile(OutputBuffer& out, std::string_view text, const Limits& limits, bool sortKeys);

} // namespace carob::detail
