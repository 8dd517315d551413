// The functions of JSONTokens that examine tokens without consuming them.

#include "JSONTokens.h"
#include "Support/WalkStack.h"

#include <algorithm>

namespace carob::detail {

namespace {

/// The number of tokens of an array's first element that estimateElementCount() visits.
constexpr std::ptrdiff_t maxSampledTokenCount = 64;

/// Returns 1 for an opening bracket, -1 for a closing one, and otherwise 0.
int getDepthChange(char byte) noexcept {
    static constexpr auto changes = [] {
        std::array<std::int8_t, 256> table{};
        table['['] = table['{'] = 1;
        table[']'] = table['}'] = -1;
        return table;
    }();
    return changes[static_cast<unsigned char>(byte)];
}

} // namespace

// The elements of most arrays have equal numbers of tokens, so it visits only the positions at which the
// separators would then be. It does not validate the tokens.
std::size_t JSONTokens::estimateElementCount(bool canScan) {
    const Position end = index_.end();
    if (!canScan || next_ == end || *getNextText() == ']')
        return 0;
    const Position sampleEnd = next_ + std::min(end - next_, maxSampledTokenCount);
    Position separator = next_;
    int depth = 0;
    do
        depth += getDepthChange(base_[*separator++]);
    while (depth > 0 && separator != sampleEnd);
    if (depth != 0)
        return 0;

    const std::ptrdiff_t stride = separator - next_ + 1;
    const std::ptrdiff_t limit =
        std::min(end - separator, static_cast<std::ptrdiff_t>(countingBudget_)) - stride;
    std::size_t count = 1;
    std::ptrdiff_t offset = 0;
    for (; offset <= limit && base_[separator[offset]] == ','; offset += stride)
        ++count;
    countingBudget_ -= count - 1;
    return base_[separator[offset]] == ']' ? count : 2;
}

std::size_t JSONTokens::countRemainingElements() {
    const std::size_t limit = std::min(static_cast<std::size_t>(index_.end() - next_), countingBudget_);
    std::size_t count = 0;
    std::size_t index = 0;
    std::ptrdiff_t depth = 0;
    for (; index < limit && depth >= 0; ++index) {
        depth += getDepthChange(base_[next_[index]]);
        count += depth == 0 ? 1 : 0; // The last token of an element, or a separator.
    }
    countingBudget_ -= index;
    return depth < 0 ? (count + 1) / 2 : 0;
}

std::optional<Token> JSONTokens::findValue(std::string_view key) {
    const Position value = lookAhead(key);
    if (!value)
        return std::nullopt;
    const Position dictionary = std::exchange(next_, value);
    const Token token = readValue();
    next_ = dictionary;
    return token;
}

// One scan caches the result for every nested dictionary that it passes, so the total cost of lookahead is
// linear.
JSONTokens::Position JSONTokens::lookAhead(std::optional<std::string_view> key) {
    const auto existing = std::ranges::find(lookaheadCaches_, key, &LookaheadCache::key);
    LookaheadCache& cache = existing != lookaheadCaches_.end()
                                ? *existing
                                : lookaheadCaches_.emplace_back(LookaheadCache{key, index_.begin()});
    if (next_ > cache.end)
        scanAhead(cache);
    const auto found = std::ranges::lower_bound(cache.matches, next_, {}, &LookaheadCache::Match::dictionary);
    return found != cache.matches.end() && found->dictionary == next_ ? found->value : nullptr;
}

void JSONTokens::scanAhead(LookaheadCache& cache) {
    const Mark start = mark();
    std::vector<LookaheadCache::Match>& matches = cache.matches;
    matches.clear();
    WalkStack<Position> containers; // The token after each opening bracket.
    containers.push(next_);
    while (!containers.empty()) {
        const Position container = containers.top();
        const bool isFirst = next_ == container;
        const bool isDictionary = base_[container[-1]] == '{';
        if (!(isDictionary ? hasEntry(isFirst) : hasElement(isFirst))) {
            containers.pop();
            continue;
        }
        if (isDictionary) {
            const Token key = readKey();
            const bool isMatch = cache.key ? key.text() == *cache.key : !isFirst;
            if (isMatch && (matches.empty() || matches.back().dictionary != container))
                matches.push_back({container, next_});
            if (isMatch && container == start.next)
                break;
        }
        if (isOpeningBracket(*getNextText()))
            containers.push(++next_);
        else
            skipValue();
    }
    cache.end = next_;
    if (matches.size() > 1)
        std::ranges::sort(matches);
    rewind(start);
}

} // namespace carob::detail
