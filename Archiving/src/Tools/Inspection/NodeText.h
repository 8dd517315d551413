#pragma once

#include <carob/Archiving/Inspection.h>

namespace carob::detail {

/// Appends `escapeControls(suffix)` to `text`.
void appendWithoutControls(std::string& text, std::string_view suffix);

/// Appends one escaped line for `node`: a scalar's value, a collection's kind and size, or an object's class.
void appendNodeText(std::string& text, const ValueGraph::Node& node);

/// Appends one escaped line for `bytes`, as `options` specify.
void appendDataText(std::string& text, const Data& bytes, const TreeTextOptions& options);

/// Returns the text of appendNodeText(), truncated to about `maxLength` bytes.
[[nodiscard]] std::string summarizeNode(const ValueGraph::Node& node, std::size_t maxLength);

/// Returns the name of the node's colour: `string`, `number`, `constant`, `other` or `container`.
[[nodiscard]] std::string_view getNodeStyle(const ValueGraph::Node& node);

} // namespace carob::detail
