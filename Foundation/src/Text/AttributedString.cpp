#include "Support/ValueClass.h"

#include <carob/Foundation/AttributedString.h>

#include <algorithm>
#include <format>

namespace carob {
namespace detail {

struct AttributedText {
    String text;
    std::vector<AttributedString::Run> runs;
};

namespace {

using AttributeRuns = std::vector<AttributedString::Run>;

auto findRunContaining(std::span<const AttributedString::Run> runs, std::size_t index) noexcept {
    return std::partition_point(runs.begin(), runs.end(),
                                [&](const auto& run) { return run.range.end() <= index; });
}

/// Appends the runs of `text` within `part`, shifted to follow the last element of `runs`.
void appendRuns(AttributeRuns& runs, const AttributedString& text, Range part) {
    requireWithin(part, text.length());
    for (auto run = findRunContaining(text.runs(), part.location);
         run != text.runs().end() && run->range.location < part.end(); ++run) {
        const std::size_t length =
            std::min(run->range.end(), part.end()) - std::max(run->range.location, part.location);
        runs.push_back({{runs.empty() ? 0 : runs.back().range.end(), length}, run->attributes});
    }
}

AttributedString changeAttributes(const AttributedString& text, Range range,
                                  FunctionRef<Dictionary(const Dictionary&)> change) {
    requireWithin(range, text.length());
    AttributeRuns runs;
    appendRuns(runs, text, {0, range.location});
    const std::size_t first = runs.size();
    appendRuns(runs, text, range);
    for (AttributedString::Run& run : std::span(runs).subspan(first))
        run.attributes = change(run.attributes);
    appendRuns(runs, text, {range.end(), text.length() - range.end()});
    return AttributedString::fromRuns(text.string(), std::move(runs));
}

} // namespace
} // namespace detail

CAROB_VALUE_CLASS(AttributedString, AttributedText);
CAROB_VALUE_FROM(AttributedString);

AttributedString::AttributedString(const String& text, const Dictionary& attributes)
    : AttributedString(fromRuns(text, {{{0, text.length()}, attributes}})) {}

AttributedString AttributedString::fromRuns(const String& text, std::vector<Run> runs) {
    detail::AttributeRuns merged;
    std::size_t coveredLength = 0;
    for (Run& run : runs) {
        if (run.range.location != coveredLength || run.range.length > text.length() - coveredLength)
            throw Error(ErrorCode::invalidArgument,
                        std::format("the run {{{}, {}}} does not fit at {} in text of length {}",
                                    run.range.location, run.range.length, coveredLength, text.length()));
        coveredLength = run.range.end();
        if (run.range.length == 0)
            continue;
        if (!merged.empty() && isEqual(merged.back().attributes, run.attributes))
            merged.back().range.length += run.range.length;
        else
            merged.push_back(std::move(run));
    }
    if (coveredLength != text.length())
        throw Error(ErrorCode::invalidArgument,
                    std::format("the runs end at {} in text of length {}", coveredLength, text.length()));
    return text.empty()
               ? AttributedString()
               : from(make<detail::AttributedStringObject>(detail::AttributedText{text, std::move(merged)}));
}

String AttributedString::string() const {
    return detail::getPayload<detail::AttributedStringObject>(*this).text;
}

std::span<const AttributedString::Run> AttributedString::runs() const noexcept {
    return detail::getPayload<detail::AttributedStringObject>(*this).runs;
}

AttributedString::Run AttributedString::runAt(std::size_t index) const {
    if (index >= length())
        detail::throwIndexPastEnd(index, length());
    return *detail::findRunContaining(runs(), index);
}

Id AttributedString::attributeAt(std::size_t index, const String& name) const {
    return runAt(index).attributes[name];
}

AttributedString AttributedString::substring(Range range) const {
    detail::AttributeRuns part;
    detail::appendRuns(part, *this, range);
    return fromRuns(string().substring(range), std::move(part));
}

AttributedString AttributedString::addingAttributes(Range range, const Dictionary& attributes) const {
    return detail::changeAttributes(*this, range,
                                    [&](const Dictionary& old) { return old.merged(attributes); });
}

AttributedString AttributedString::settingAttributes(Range range, const Dictionary& attributes) const {
    return detail::changeAttributes(*this, range, [&](const Dictionary&) { return attributes; });
}

AttributedString AttributedString::removingAttribute(Range range, const String& name) const {
    return detail::changeAttributes(*this, range, [&](const Dictionary& old) {
        return old.filtered([&](const Id& key, const Id&) { return !isEqual(key, name); });
    });
}

AttributedString AttributedString::replacing(Range range, const AttributedString& replacement) const {
    const String text = string().replacing(range, replacement.string());
    detail::AttributeRuns spliced;
    detail::appendRuns(spliced, *this, {0, range.location});
    detail::appendRuns(spliced, replacement, {0, replacement.length()});
    detail::appendRuns(spliced, *this, {range.end(), length() - range.end()});
    return fromRuns(text, std::move(spliced));
}

AttributedString AttributedString::replacing(Range range, const String& replacement) const {
    detail::requireWithin(range, length());
    const std::size_t sourceIndex =
        range.length == 0 && range.location > 0 ? range.location - 1 : range.location;
    return replacing(range,
                     AttributedString(replacement, empty() ? Dictionary() : runAt(sourceIndex).attributes));
}

std::string AttributedString::description() const {
    std::string text;
    for (const Run& run : runs())
        text += string().substring(run.range).str() + describe(run.attributes);
    return text;
}

bool AttributedString::operator==(const AttributedString& other) const {
    return string() == other.string() && std::equal(runs().begin(), runs().end(), other.runs().begin(),
                                                    other.runs().end(), [](const Run& a, const Run& b) {
                                                        return a.range == b.range &&
                                                               isEqual(a.attributes, b.attributes);
                                                    });
}

} // namespace carob
