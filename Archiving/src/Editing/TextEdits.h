#pragma once

#include "Streaming/ValueSink.h"
#include "Support/OutputBuffer.h"

#include <vector>

namespace carob::detail {

/// Replacements of ranges of one text. They may be added in any order, and are applied together.
class TextEdits {
public:
    /// The order of edits that start at the same offset.
    enum class Order { valueSuffix, comma, newEntries, replacement };

    void add(TextRange range, std::string replacement, Order order = Order::replacement);

    /// Sorts the edits. Call it after add() and before the functions below.
    void sort();

    /// Whether an edit changes a byte of `range`, or inserts text strictly inside it.
    [[nodiscard]] bool affects(TextRange range) const;

    /// Adds the edits of `other`, and sorts.
    void merge(TextEdits other);

    /// Appends `text`, with the edits applied, to `out`.
    void apply(std::string_view text, OutputBuffer& out) const;

private:
    struct Edit {
        TextRange range;
        std::string replacement;
        Order order;
        std::size_t maxEnd = 0; ///< The largest `range.end` of this edit and of those sorted before it.
    };

    std::vector<Edit> edits_;
};

} // namespace carob::detail
