#include <carob/Archiving/NumberLiteral.h>

#include "NumberText.h"
#include "TextScanner.h"

#include <carob/Foundation/detail/DecimalLiteral.h>
#include <carob/Foundation/detail/Hashing.h>

#include <cstdlib>

namespace carob {

CAROB_DEFINE_CLASS(NumberLiteral, "NumberLiteral");

namespace {

/// Returns a string that is the same for every notation of the JSON number `text`.
std::string canonicalizeNumberText(std::string_view text) {
    const detail::DecimalLiteral number = detail::DecimalLiteral::parse(text).value();
    // DecimalLiteral saturates very large exponents, so it could make different numbers equal.
    if (std::abs(number.exponent) >= INT32_MAX / 2)
        return std::string(text);
    return (number.isNegative ? "-" : "") + number.digits + 'e' + std::to_string(number.exponent);
}

std::string_view requireJSONNumber(std::string_view text) {
    if (!detail::isJSONNumber(text))
        throw Error(ErrorCode::syntax, "expected a JSON number, found " + detail::quoteExcerpt(text));
    return text;
}

} // namespace

NumberLiteral::NumberLiteral(std::string_view text) : text_(requireJSONNumber(text)) {}

bool NumberLiteral::isInteger() const noexcept {
    return detail::isIntegerText(text_);
}

double NumberLiteral::doubleValue() const {
    return detail::parseNearest<double>(text_);
}

std::string NumberLiteral::descriptionBody() const {
    return text_;
}

bool NumberLiteral::isEqualBody(const Id& other) const {
    return other.is<NumberLiteral>() &&
           canonicalizeNumberText(other.as<NumberLiteral>()->text_) == canonicalizeNumberText(text_);
}

std::size_t NumberLiteral::hashBody() const {
    return detail::hashBytes(canonicalizeNumberText(text_));
}

Id NumberLiteral::copyBody() const {
    return this;
}

void NumberLiteral::encodeWithCoderBody(Coder& coder) const {
    coder.encode("text", text_);
}

void NumberLiteral::initWithCoderBody(Coder& coder) {
    text_ = requireJSONNumber(coder.decode<std::string>("text"));
}

} // namespace carob
