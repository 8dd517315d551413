#pragma once

/// \file
/// Builds the graph of an input, with the command line's limits and `--raw`.

#include "Subcommands.h"

#include <carob/Archiving/ValueGraph.h>

namespace command {

/// A file and the value that it was parsed as.
struct ParsedInput {
    carob::Data file;
    carob::Id value;
};

/// Returns the graph of `input`. With `--raw`, it shows stored records and opens no data.
[[nodiscard]] carob::ValueGraph buildGraph(const ParsedInput& input, const Arguments& arguments,
                                           bool sortKeys = false);

/// Returns the graph of the objects of `input`, in which all data stays data.
[[nodiscard]] carob::ValueGraph buildUnopenedGraph(const ParsedInput& input, const Arguments& arguments);

/// Runs a query that opens only as many levels of nested data as `keyPath` passes through, so that data in
/// the result stays data. With `--raw`, the path is first tried on the stored records of an archive.
[[nodiscard]] carob::ValueGraph queryStoredValue(const ParsedInput& input, const Arguments& arguments,
                                                 std::string_view keyPath,
                                                 const std::function<bool(const carob::Id&)>& filter);

} // namespace command
