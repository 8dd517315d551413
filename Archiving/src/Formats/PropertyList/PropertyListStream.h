#pragma once

#include "Formats/Binary/BinaryGraph.h"
#include "Formats/Binary/BinaryValueReader.h"
#include "Streaming/ValueStream.h"

#include <carob/Archiving/PropertyList.h>
#include <carob/Runtime/FunctionRef.h>

namespace carob::detail {

class SourceFile;

/// Parses `source` into objects.
[[nodiscard]] Id readValue(SourceFile& source, const PropertyListReadOptions& options);

/// Returns a file for the value that `source` emits. The source is responsible for sorting keys and checking
/// limits.
[[nodiscard]] Data writeStream(FunctionRef<void(ValueSink&)> source, PropertyListFormat format,
                               const PropertyListWriteOptions& options = {});

/// Converts `file` to an uncompressed binary property list, for a BinaryView. A binary file is neither copied
/// nor validated.
[[nodiscard]] Data toBinaryPropertyList(const Data& file, const Limits& limits);

} // namespace carob::detail
