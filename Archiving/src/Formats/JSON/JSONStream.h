#pragma once

/// \file
/// JSON as a property list format.

#include "Streaming/ValueSink.h"
#include "Support/OutputBuffer.h"

#include <carob/Archiving/JSON.h>
#include <carob/Archiving/PropertyList.h>

#include <memory>

namespace carob::detail {

class JSONTokens;
struct Token;

/// Emits the JSON document `text` to `sink`, including duplicate keys. If `tagged`, tags are decoded.
void readJSON(JSONText text, ValueSink& sink, const Limits& limits, bool tagged);

/// Emits the value that starts with `first`, the latest token of `tokens`, within the limits of `tokens`.
void emitJSON(JSONTokens& tokens, const Token& first, ValueSink& sink, bool tagged);

/// Returns a sink that appends JSON to `output`, with no final line break.
[[nodiscard]] std::unique_ptr<ValueSink> makeJSONWriter(OutputBuffer& output,
                                                        const PropertyListWriteOptions& options);

} // namespace carob::detail
