#include "StringSplitting.h"
#include "Support/ICU.h"

#include <carob/Foundation/RegularExpression.h>
#include <carob/Foundation/detail/ASCII.h>
#include <carob/Runtime/Error.h>

#include <unicode/regex.h>
#include <unicode/uchar.h>

#include <algorithm>
#include <format>

namespace carob {
namespace {

const char* describePatternError(UErrorCode status) {
    switch (status) {
    case U_REGEX_MISMATCHED_PAREN: return "unmatched parenthesis";
    case U_REGEX_MISSING_CLOSE_BRACKET: return "unmatched '['";
    case U_REGEX_BAD_ESCAPE_SEQUENCE: return "invalid escape sequence";
    case U_REGEX_BAD_INTERVAL:
    case U_REGEX_MAX_LT_MIN:
    case U_REGEX_NUMBER_TOO_BIG: return "invalid repetition count";
    case U_REGEX_INVALID_RANGE: return "the start of a character range is greater than its end";
    case U_REGEX_INVALID_BACK_REF: return "a back reference names no group";
    case U_REGEX_INVALID_CAPTURE_GROUP_NAME: return "invalid group name";
    case U_REGEX_PROPERTY_SYNTAX:
    case U_ILLEGAL_ARGUMENT_ERROR: return "unknown property";
    case U_REGEX_LOOK_BEHIND_LIMIT: return "a look-behind has no bounded length";
    case U_REGEX_RULE_SYNTAX: return "unexpected character";
    default: return u_errorName(status);
    }
}

String escapeWhere(const String& text, FunctionRef<bool(char32_t)> isSpecial) {
    std::string escaped;
    for (const char32_t c : text.codePoints()) {
        if (isSpecial(c))
            escaped += '\\';
        detail::appendCodePoint(escaped, c);
    }
    return String::fromValidUTF8(escaped);
}

} // namespace

struct detail::CompiledPattern : std::enable_shared_from_this<CompiledPattern> {
    String source;
    bool isLimited = true;
    std::unique_ptr<icu::RegexPattern> pattern;

    /// Calls `use` with a matcher over the text, and turns the status that it leaves into an error.
    void runMatcher(const String& text, FunctionRef<void(icu::RegexMatcher&, UErrorCode&)> use) const {
        UErrorCode status = U_ZERO_ERROR;
        const icu::UnicodeString units = toICU(text.utf8());
        const std::unique_ptr<icu::RegexMatcher> matcher(pattern->matcher(units, status));
        requireSuccess(status, "start matching");
        // ICU counts "time" in steps of 10,000 backtracking points, so the limit is the same on every
        // machine.
        const std::int64_t stackBytes = 8'000'000 + std::int64_t{units.length()} * 256;
        matcher->setTimeLimit(isLimited ? 2'000 + units.length() / 10 : 0, status);
        matcher->setStackLimit(
            isLimited && stackBytes < INT32_MAX ? static_cast<std::int32_t>(stackBytes) : 0, status);
        use(*matcher, status);
        if (status == U_REGEX_TIME_OUT || status == U_REGEX_STACK_OVERFLOW)
            throw Error(ErrorCode::limitExceeded,
                        std::format("the pattern \"{}\" backtracks too much on this text", source.utf8()));
        if (status == U_INDEX_OUTOFBOUNDS_ERROR || status == U_REGEX_INVALID_CAPTURE_GROUP_NAME)
            throw Error(ErrorCode::invalidArgument, "a '$' in the template names no group of the pattern");
        requireSuccess(status, "match the pattern");
    }

    [[nodiscard]] std::vector<RegularExpression::Match> find(const String& text, std::size_t limit) const {
        std::vector<RegularExpression::Match> matches;
        runMatcher(text, [&](icu::RegexMatcher& matcher, UErrorCode& status) {
            const auto getGroupRange = [&](std::int32_t group) -> std::optional<Range> {
                const std::int32_t start = matcher.start(group, status);
                if (start < 0)
                    return std::nullopt;
                return Range{static_cast<std::size_t>(start),
                             static_cast<std::size_t>(matcher.end(group, status) - start)};
            };
            while (matches.size() < limit && matcher.find(status)) {
                RegularExpression::Match match;
                match.pattern_ = shared_from_this();
                match.text_ = text;
                match.range_ = getGroupRange(0).value_or(Range{});
                for (std::int32_t group = 1; group <= matcher.groupCount(); ++group)
                    match.groups_.push_back(getGroupRange(group));
                matches.push_back(std::move(match));
            }
        });
        return matches;
    }
};

std::optional<Range> RegularExpression::Match::range(std::size_t group) const {
    if (group > groups_.size())
        throw Error(ErrorCode::outOfRange, std::format("the pattern has no group {}", group));
    return group == 0 ? range_ : groups_[group - 1];
}

std::optional<Range> RegularExpression::Match::range(std::string_view name) const {
    UErrorCode status = U_ZERO_ERROR;
    const std::int32_t group =
        pattern_->pattern->groupNumberFromName(icu::UnicodeString::fromUTF8(name), status);
    if (U_FAILURE(status))
        throw Error(ErrorCode::undefinedKey, std::format("the pattern has no group named \"{}\"", name));
    return range(static_cast<std::size_t>(group));
}

RegularExpression::RegularExpression(const String& pattern, RegularExpressionOptions options) {
    const auto flag = [](bool isSet, std::uint32_t bit) { return isSet ? bit : 0U; };
    const std::uint32_t flags = flag(options.ignoreCase, UREGEX_CASE_INSENSITIVE) |
                                flag(options.anchorsMatchLines, UREGEX_MULTILINE) |
                                flag(options.dotMatchesLineEnds, UREGEX_DOTALL) |
                                flag(options.allowComments, UREGEX_COMMENTS);
    auto compiled = std::make_shared<detail::CompiledPattern>();
    compiled->source = pattern;
    compiled->isLimited = options.limitBacktracking;
    UParseError errorLocation{};
    UErrorCode status = U_ZERO_ERROR;
    compiled->pattern.reset(
        icu::RegexPattern::compile(detail::toICU(pattern.utf8()), flags, errorLocation, status));
    if (U_FAILURE(status))
        throw Error(ErrorCode::syntax,
                    std::format("invalid regular expression: {}", describePatternError(status)),
                    {.line = static_cast<std::size_t>(std::max(errorLocation.line, 1)),
                     .column = static_cast<std::size_t>(std::max(errorLocation.offset, 1))});
    compiled_ = std::move(compiled);
}

String RegularExpression::escapePattern(const String& text) {
    return escapeWhere(text, [](char32_t c) {
        const auto byte = static_cast<char>(c);
        return c < 0x80 ? !detail::isASCIIAlphanumeric(byte)
                        : u_hasBinaryProperty(static_cast<UChar32>(c), UCHAR_PATTERN_WHITE_SPACE);
    });
}

String RegularExpression::escapeTemplate(const String& text) {
    return escapeWhere(text, [](char32_t c) { return c == '$' || c == '\\'; });
}

String RegularExpression::pattern() const {
    return compiled_->source;
}

std::size_t RegularExpression::groupCount() const {
    std::size_t count = 0;
    compiled_->runMatcher({}, [&](icu::RegexMatcher& matcher, UErrorCode&) {
        count = static_cast<std::size_t>(matcher.groupCount());
    });
    return count;
}

bool RegularExpression::matches(const String& text) const {
    bool isMatch = false;
    compiled_->runMatcher(
        text, [&](icu::RegexMatcher& matcher, UErrorCode& status) { isMatch = matcher.matches(status); });
    return isMatch;
}

std::optional<RegularExpression::Match> RegularExpression::find(const String& text) const {
    std::vector<Match> first = compiled_->find(text, 1);
    return first.empty() ? std::nullopt : std::optional(std::move(first.front()));
}

std::vector<RegularExpression::Match> RegularExpression::findAll(const String& text) const {
    return compiled_->find(text, SIZE_MAX);
}

String RegularExpression::replacingAll(const String& text, const String& replacementTemplate) const {
    const icu::UnicodeString replacement = detail::toICU(replacementTemplate.utf8());
    icu::UnicodeString result;
    compiled_->runMatcher(text, [&](icu::RegexMatcher& matcher, UErrorCode& status) {
        while (matcher.find(status))
            matcher.appendReplacement(result, replacement, status);
        matcher.appendTail(result);
    });
    return detail::fromICU(result);
}

String RegularExpression::replacingAll(const String& text,
                                       FunctionRef<String(const Match&)> replacement) const {
    std::vector<String> segments;
    std::size_t start = 0;
    for (const Match& match : findAll(text)) {
        segments.push_back(text.substring({start, match.range().location - start}));
        segments.push_back(replacement(match));
        start = match.range().end();
    }
    segments.push_back(text.substringFrom(start));
    return String::join(segments);
}

std::vector<String> RegularExpression::split(const String& text) const {
    std::vector<Range> separators;
    for (const Match& match : findAll(text))
        separators.push_back(match.range());
    return detail::splitAroundRanges(text, separators);
}

} // namespace carob
