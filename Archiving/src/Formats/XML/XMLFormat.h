#pragma once

/// \file
/// The entry points of the XML property list format.

#include "Streaming/ValueSink.h"
#include "Support/OutputBuffer.h"

#include <carob/Archiving/Limits.h>
#include <carob/Runtime/FunctionRef.h>

#include <memory>

namespace carob::detail {

/// Parses `text`, which has no byte-order mark, into `sink`, and validates its strings as UTF-8.
void readXML(std::string_view text, ValueSink& sink, const Limits& limits);

struct XMLStyle {
    /// Values never contain an unescaped CR, so with CR a caller can find the line breaks in the output.
    char lineBreak = '\n';
    bool asciiOnly = false;     ///< Writes every non-ASCII character as a character reference.
    bool shortestReals = false; ///< Writes the shortest exact digits of a real instead of Apple's 17.
};

/// Returns a sink that appends one value to `out`, indented with tabs, with no prolog or final line break.
[[nodiscard]] std::unique_ptr<ValueSink> makeXMLWriter(OutputBuffer& out, const XMLStyle& style);

/// Appends a complete file for the value that `source` emits. `isLossy` converts unsupported values.
void writeXMLFile(OutputBuffer& out, FunctionRef<void(ValueSink&)> source, bool isLossy);

} // namespace carob::detail
