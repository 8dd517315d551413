#include <carob/Foundation/KeyValueCoding.h>
#include <carob/Runtime/Error.h>
#include <carob/Runtime/detail/Assert.h>

#include <charconv>
#include <format>

namespace carob {
namespace {

/// Returns the offset after the consecutive `[digits]` groups at `offset`, which is `offset` if there is
/// none.
std::size_t skipKeyPathSubscripts(std::string_view path, std::size_t offset) noexcept {
    while (offset < path.size() && path[offset] == '[') {
        const std::size_t close = path.find_first_not_of("0123456789", offset + 1);
        if (close == std::string_view::npos || close == offset + 1 || path[close] != ']')
            break;
        offset = close + 1;
    }
    return offset;
}

} // namespace

std::string_view detail::KeyPathReader::nextSlowPath() {
    const auto throwSyntaxError = [&](std::string_view problem, std::size_t offset) {
        throw Error(ErrorCode::syntax, std::format("the key path '{}' {}", path_, problem),
                    {.offset = offset});
    };
    const auto readSubscript = [&] {
        const std::size_t close = path_.find(']', start_);
        CAROB_ASSERT(path_[start_] == '[' && close < subscriptsEnd_);
        next_ = close + (close + 1 == subscriptsEnd_ ? 2 : 1);
        return path_.substr(start_ + 1, close - start_ - 1);
    };
    if (start_ < subscriptsEnd_)
        return readSubscript();

    unescaped_.clear();
    std::size_t end = start_;
    while (end < path_.size() && path_[end] != '.') {
        if (const std::size_t groupsEnd = skipKeyPathSubscripts(path_, end); groupsEnd == end) {
            if (path_[end] == '\\' && ++end == path_.size())
                throwSyntaxError("ends with a backslash", end - 1);
            unescaped_ += path_[end++];
        } else if (groupsEnd < path_.size() && path_[groupsEnd] != '.') {
            unescaped_ += path_.substr(end, groupsEnd - end);
            end = groupsEnd;
        } else {
            subscriptsStart_ = start_ + 1;
            subscriptsEnd_ = groupsEnd;
            next_ = end;
            return end == start_ ? readSubscript() : std::string_view(unescaped_);
        }
    }
    if (end == start_)
        throwSyntaxError("has an empty key", start_);
    next_ = end + 1;
    return unescaped_;
}

std::optional<std::size_t> detail::indexInKey(std::string_view key) noexcept {
    std::size_t index = 0;
    const auto [end, error] = std::from_chars(key.data(), key.data() + key.size(), index);
    if (key.empty() || end != key.data() + key.size())
        return std::nullopt;
    return error == std::errc() ? index : ~std::size_t{0};
}

std::vector<std::string> splitKeyPath(std::string_view path) {
    std::vector<std::string> keys;
    for (detail::KeyPathReader reader(path); !reader.atEnd();)
        keys.emplace_back(reader.next());
    return keys;
}

std::string escapeKey(std::string_view key) {
    // Only groups that end a key are subscripts, so escaping the last one makes all of them literal.
    const std::size_t lastBracket = key.ends_with(']') ? key.rfind('[') : std::string_view::npos;
    const bool endsWithSubscript = skipKeyPathSubscripts(key, lastBracket) == key.size();
    std::string escaped;
    for (std::size_t offset = 0; offset < key.size(); ++offset) {
        const char character = key[offset];
        if (character == '.' || character == '\\' || (character == '@' && offset == 0) ||
            (endsWithSubscript && offset == lastBracket))
            escaped += '\\';
        escaped += character;
    }
    return escaped;
}

} // namespace carob
