#include "ParserInput.h"

#include <carob/Runtime/Error.h>

#include <unicode/uchar.h>

#include <format>

namespace carob::detail {
namespace {

bool isDirectionMark(char32_t c) {
    return u_hasBinaryProperty(static_cast<UChar32>(c), UCHAR_BIDI_CONTROL);
}
bool isAnySpace(char32_t c) {
    return u_isUWhiteSpace(static_cast<UChar32>(c));
}

} // namespace

icu::UnicodeString normalizeSymbols(const icu::UnicodeString& text) {
    icu::UnicodeString normalized;
    for (const char16_t unit : getUnits(text))
        if (!isDirectionMark(unit))
            normalized += isAnySpace(unit) ? u' ' : unit == u'\u2212' ? u'-' : unit;
    return normalized;
}

ParserInput::ParserInput(const String& text)
    : original_(text), units_(normalizeSymbols(toICU(text.utf8())).trim()) {}

void ParserInput::throwSyntaxError(std::int32_t unit, std::string_view expected) const {
    const std::string_view text = original_.utf8();
    std::size_t offset = 0;
    for (std::int32_t count = 0; offset < text.size();) {
        std::size_t next = offset;
        const char32_t c = nextCodePoint(text, next);
        if (!isDirectionMark(c) && (count > 0 || !isAnySpace(c)))
            count += c < 0x10000 ? 1 : 2;
        if (count > unit)
            break;
        offset = next;
    }
    throw Error(ErrorCode::syntax, std::format("expected {}, found \"{:.60}\"", expected, text),
                {.offset = offset});
}

} // namespace carob::detail
