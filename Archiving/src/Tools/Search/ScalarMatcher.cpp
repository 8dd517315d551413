#include "ScalarMatcher.h"

#include <carob/Archiving/Compression.h>
#include <carob/Archiving/Inspection.h>
#include <carob/Foundation/detail/ASCII.h>
#include <carob/Runtime/Error.h>

#include <algorithm>

namespace carob::detail {
namespace {

/// Returns the length of the prefix of `bytes` that is UTF-8 with no control characters except white space.
std::size_t measureTextRun(std::string_view bytes) {
    std::size_t length = 0;
    while (length < bytes.size()) {
        const char lead = bytes[length];
        if ((lead >= ' ' && lead <= '~') || lead == '\t' || lead == '\n' || lead == '\r')
            ++length;
        else if (static_cast<unsigned char>(lead) >= 0xC2 &&
                 !findInvalidUTF8(bytes.substr(length, sequenceSize(lead))))
            length += sequenceSize(lead);
        else
            break;
    }
    return length;
}

std::optional<Date> tryParseDateString(std::string_view text) {
    constexpr std::size_t maxLength = 40;
    if (text.size() < 10 || text.size() > maxLength || getDigitsAt(text, 0).size() != 4 || text[4] != '-' ||
        text[7] != '-')
        return std::nullopt;
    try {
        return Date::parseISO8601(text);
    } catch (const Error&) {
        return std::nullopt;
    }
}

} // namespace

ScalarMatcher::ScalarMatcher(SearchOptions options) : options_(std::move(options)) {
    if (options_.dateRange)
        return;
    if (options_.isRegularExpression) {
        expression_.emplace(options_.pattern, RegularExpressionOptions{.ignoreCase = options_.ignoresCase});
        canMatchNumbers_ = canMatchDates_ = options_.searchesValues;
        return;
    }
    literals_.push_back(options_.pattern);
    // Apple's file systems decompose the accents in paths, whereas typed text is usually composed.
    if (!options_.pattern.isASCII())
        for (const Normalization form : {Normalization::nfc, Normalization::nfd})
            if (String text = options_.pattern.normalized(form); !std::ranges::contains(literals_, text))
                literals_.push_back(std::move(text));

    std::string lowercase = options_.pattern.str();
    std::ranges::transform(lowercase, lowercase.begin(), toLowerASCII);
    canMatchDates_ =
        options_.searchesValues && lowercase.find_first_not_of("0123456789+-.:etz") == std::string::npos;
    canMatchNumbers_ =
        canMatchDates_ || (options_.searchesValues &&
                           std::string_view("true false null nan +infinity -infinity").contains(lowercase));
}

bool ScalarMatcher::containsPattern(std::string_view text) const {
    if (expression_)
        return expression_->find(String::fromValidUTF8(text)).has_value();
    return std::ranges::any_of(literals_, [&](const String& literal) {
        const std::string_view pattern = literal.utf8();
        if (!options_.ignoresCase || pattern.empty())
            return text.contains(pattern);
        if (literal.isASCII() && std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; }))
            return !std::ranges::search(text, pattern, {}, toLowerASCII, toLowerASCII).empty();
        return String::fromValidUTF8(text).contains(literal, {.ignoreCase = true});
    });
}

bool ScalarMatcher::matchesKey(std::string_view key) const {
    return options_.searchesKeys && !options_.dateRange && containsPattern(key);
}

bool ScalarMatcher::matchesString(std::string_view text) const {
    if (!options_.dateRange)
        return options_.searchesValues && containsPattern(text);
    const std::optional<Date> date = tryParseDateString(text);
    return date && matchesDate(*date);
}

bool ScalarMatcher::matchesDate(const Date& date) const {
    if (!options_.dateRange)
        return canMatchDates_ && containsPattern(plainText(date));
    const double seconds = date.referenceSeconds();
    return seconds >= options_.dateRange->first.referenceSeconds() &&
           seconds < options_.dateRange->second.referenceSeconds();
}

Id ScalarMatcher::matchData(const Data& data) const {
    if (options_.dateRange || !options_.searchesValues)
        return {};
    Data content = data;
    try {
        content = decompressIfNeeded(data, options_.limits);
    } catch (const Error& error) {
        // Other errors mean that the data only resembles a compressed stream.
        if (error.code() == ErrorCode::limitExceeded)
            throw;
    }
    std::string_view bytes = content.view();
    if (!expression_ && !options_.ignoresCase && std::ranges::none_of(literals_, [&](const String& literal) {
            return bytes.contains(literal.utf8());
        }))
        return {};
    // Binary data has many short runs that are text only by chance.
    const std::size_t minLength = std::min<std::size_t>(
        bytes.size(), expression_ ? 4 : std::min<std::size_t>(4, literals_[0].utf8().size()));
    while (!bytes.empty()) {
        const std::size_t length = measureTextRun(bytes);
        if (length >= minLength && containsPattern(bytes.substr(0, length)))
            return String::fromValidUTF8(bytes.substr(0, length));
        bytes.remove_prefix(std::min(length + 1, bytes.size()));
    }
    return {};
}

Id ScalarMatcher::matchScalar(const Id& scalar) const {
    if (scalar.is<Data>())
        return matchData(scalar.as<Data>());
    const bool isMatch = scalar.is<String>() ? matchesString(stringBytes(scalar))
                         : scalar.is<Date>() ? matchesDate(scalar.as<Date>())
                                             : !options_.dateRange && matchesString(plainText(scalar));
    return isMatch ? scalar : Id();
}

} // namespace carob::detail
