#include "TextEdits.h"

#include <carob/Runtime/detail/Assert.h>

#include <algorithm>
#include <iterator>

namespace carob::detail {

void TextEdits::add(TextRange range, std::string replacement, Order order) {
    CAROB_ASSERT(range.begin <= range.end);
    edits_.push_back({range, std::move(replacement), order});
}

void TextEdits::sort() {
    std::ranges::sort(edits_, {}, [](const Edit& edit) { return std::pair(edit.range.begin, edit.order); });
    std::size_t maxEnd = 0;
    for (Edit& edit : edits_)
        edit.maxEnd = maxEnd = std::max(maxEnd, edit.range.end);
}

bool TextEdits::affects(TextRange range) const {
    const auto next =
        std::ranges::lower_bound(edits_, range.end, {}, [](const Edit& edit) { return edit.range.begin; });
    return next != edits_.begin() && std::prev(next)->maxEnd > range.begin;
}

void TextEdits::merge(TextEdits other) {
    std::ranges::move(other.edits_, std::back_inserter(edits_));
    sort();
}

void TextEdits::apply(std::string_view text, OutputBuffer& out) const {
    std::size_t offset = 0;
    for (const Edit& edit : edits_) {
        // The removals of two adjacent entries may both include the white space between them.
        if (edit.range.begin > offset)
            out.append(text.substr(offset, edit.range.begin - offset));
        out.append(edit.replacement);
        offset = edit.maxEnd;
    }
    out.append(text.substr(offset));
}

} // namespace carob::detail
