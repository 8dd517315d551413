#include "Formats/PropertyList/PropertyListStream.h"
#include "TreeExpansion.h"

#include <carob/Archiving/Inspection.h>
#include <carob/Archiving/NumberLiteral.h>
#include <carob/Archiving/Uid.h>
#include <carob/Foundation/Data.h>
#include <carob/Foundation/Decimal.h>
#include <carob/Foundation/Null.h>

#include <cmath>

namespace carob {
namespace {

/// Returns `value` if it is a Number, or a Decimal that is short enough for a double to preserve its digits.
std::optional<Number> toExactNumber(const Id& value) {
    if (value.is<Number>())
        return value.as<Number>();
    if (!value.is<Decimal>())
        return std::nullopt;
    const auto decimal = value.as<Decimal>();
    const std::string digits = decimal.description();
    return digits.size() <= 15 && !decimal.isNaN() ? std::optional(Number::parse(digits)) : std::nullopt;
}

void emitUntaggedScalar(const Id& value, detail::ValueSink& sink) {
    if (value.is<String>()) {
        const auto text = value.as<String>();
        return sink.string(text.utf8());
    }
    const std::optional<Number> number = toExactNumber(value);
    if (value.is<Null>())
        sink.null();
    else if (value.is<Uid>())
        sink.integer(value.as<Uid>()->value());
    else if (number && std::isfinite(number->doubleValue()))
        detail::emitValue(*number, sink);
    else if (value.is<NumberLiteral>())
        sink.numberLiteral(value.as<NumberLiteral>()->text());
    else
        sink.string(plainText(value));
}

} // namespace

std::string plainText(const Id& scalar) {
    if (scalar.is<String>())
        return scalar.as<String>().str();
    if (scalar.is<Data>())
        return scalar.as<Data>().base64();
    if (scalar.is<Uid>())
        return std::to_string(scalar.as<Uid>()->value());
    return scalar.isNil() || scalar.is<Null>() ? "null" : describe(scalar);
}

std::string plainJSON(const ValueGraph& graph) {
    // Indenting a long chain would make the output quadratic in its length.
    constexpr std::size_t maxIndentedDepth = 200;
    std::size_t depth = 0;
    const detail::TreeExpansion tree(graph);
    tree.walk([&](const detail::TreeExpansionStep& step) { depth = std::max(depth, step.depth); });

    const Data json = detail::writeStream(
        [&](detail::ValueSink& sink) {
            tree.emit(sink, [](const Id& value, detail::ValueSink& out) { emitUntaggedScalar(value, out); });
        },
        PropertyListFormat::json, {.pretty = depth <= maxIndentedDepth, .lossy = true});
    std::string text(json.view());
    if (!text.ends_with('\n'))
        text += '\n';
    return text;
}

} // namespace carob
