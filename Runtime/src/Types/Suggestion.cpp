#include <carob/Runtime/detail/Suggestion.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace carob::detail {
namespace {

/// The edit distance takes quadratic time, and longer names are not typed by hand.
constexpr std::size_t maxSuggestedNameSize = 256;

std::size_t computeEditDistance(std::string_view from, std::string_view to) {
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : from) {
        std::size_t diagonal = row[0]++;
        for (std::size_t i = 1; i < row.size(); ++i) {
            const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
            diagonal = row[i];
            row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
        }
    }
    return row.back();
}

} // namespace

void Suggestion::consider(std::string_view name) {
    const std::size_t minSize = std::min(name.size(), mistypedName_.size());
    const std::size_t maxSize = std::max(name.size(), mistypedName_.size());
    if (name == mistypedName_ || maxSize - minSize >= distance_ || maxSize > maxSuggestedNameSize)
        return;
    if (const std::size_t distance = computeEditDistance(mistypedName_, name); distance < distance_) {
        distance_ = distance;
        nearestName_ = name;
    }
}

std::string Suggestion::formatClause() const {
    return nearestName_.empty() ? "" : "; did you mean '" + nearestName_ + "'?";
}

} // namespace carob::detail
