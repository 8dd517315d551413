#pragma once

/// \file
/// Formats and compares the contents of files. The size of every output is linear in the size of the graph,
/// regardless of how many values are shared.

#include <carob/Archiving/ValueGraph.h>

namespace carob {

/// Formats `graph` as untagged JSON with a final newline. Dates, URLs and UUIDs become strings, data becomes
/// base64, and an object becomes its fields and `$class`.
///
/// A shared value is repeated at each use, unless it is cyclic or repetition would multiply the size by more
/// than about 16. In those cases `{"$ref": "key.path"}` gives the key path at which it is written in full.
CAROB_EXPORT [[nodiscard]] std::string plainJSON(const ValueGraph& graph);

/// Formats `scalar` as plainJSON() does, but without quotes or escapes.
CAROB_EXPORT [[nodiscard]] std::string plainText(const Id& scalar);

/// Formats `graph` as an indented tree with one line for each value. `colored` adds ANSI escape sequences.
CAROB_EXPORT [[nodiscard]] std::string treeText(const ValueGraph& graph, bool colored = false);

/// Options for treeText().
struct TreeTextOptions {
    bool colored = false; ///< Adds ANSI escape sequences.
    bool showsDataAsText =
        true; ///< Shows data that is UTF-8 text as `Data("text")`, instead of in hexadecimal.
    bool shortensData = false; ///< Shows only the start and the size of long data.
};

/// Formats `graph` as an indented tree with one line for each value, as `options` specify.
CAROB_EXPORT [[nodiscard]] std::string treeText(const ValueGraph& graph, const TreeTextOptions& options);

/// Returns `text` with each control character, bidirectional override and invalid UTF-8 byte escaped.
CAROB_EXPORT [[nodiscard]] std::string escapeControls(std::string_view text);

/// Formats `graph` as a Graphviz digraph with one box for each object and collection.
CAROB_EXPORT [[nodiscard]] std::string graphvizText(const ValueGraph& graph);

/// Formats `graph` as a self-contained HTML page with a searchable, collapsible tree. Shared objects are
/// links.
CAROB_EXPORT [[nodiscard]] std::string htmlPage(const ValueGraph& graph, std::string_view title);

/// One value that differs between two graphs. Each side is one line of text, or absent if that graph lacks
/// it.
struct Difference {
    std::string keyPath; ///< In the first graph if the value exists there, and otherwise in the second.
    std::optional<std::string> before; ///< The value in the first graph.
    std::optional<std::string> after;  ///< The value in the second graph.
};

/// Compares the values, types and object classes of `a` and `b`, so that 1, 1.0 and true all differ.
///
/// For two archives it also compares collection classes, mutability, and the sharing of objects and mutable
/// values. It ignores the order of keys and of set members, and how an archive stores its objects. A
/// difference inside a shared object is reported once.
CAROB_EXPORT [[nodiscard]] std::vector<Difference> differences(const ValueGraph& a, const ValueGraph& b);

} // namespace carob
