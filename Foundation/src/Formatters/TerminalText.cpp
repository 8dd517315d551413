#include <carob/Foundation/detail/TerminalText.h>

#include <carob/Foundation/Unicode.h>

#include <cstdint>
#include <format>

namespace carob::detail {
namespace {

bool needsTerminalEscape(char32_t c) {
    return c < 0x20 || (c >= 0x7F && c < 0xA0) || (c >= 0x2028 && c <= 0x202E) ||
           (c >= 0x2066 && c <= 0x2069) || (c >= 0xD800 && c < 0xE000) || c == 0xFFFE || c == 0xFFFF;
}

} // namespace

void appendTerminalEscaped(std::string& escaped, std::string_view text, bool isQuoted) {
    std::size_t copied = 0;
    for (std::size_t offset = 0; offset < text.size();) {
        const std::size_t start = offset;
        const char first = text[offset];
        std::string escape;
        if (first >= ' ' && first <= '~') {
            ++offset;
            if (!isQuoted || (first != '"' && first != '\\'))
                continue;
            escape = {'\\', first};
        } else if (findInvalidUTF8(text.substr(offset, sequenceSize(first)), LoneSurrogates::allow)) {
            escape = std::format("\\x{:02x}", static_cast<unsigned char>(text[offset++]));
        } else if (const char32_t c = nextCodePoint(text, offset); !needsTerminalEscape(c)) {
            continue;
        } else if (c == '\n' || c == '\r' || c == '\t') {
            escape = c == '\n' ? "\\n" : c == '\r' ? "\\r" : "\\t";
        } else {
            escape = std::format("\\u{:04x}", static_cast<std::uint32_t>(c));
        }
        escaped.append(text.substr(copied, start - copied)).append(escape);
        copied = offset;
    }
    escaped.append(text.substr(copied));
}

} // namespace carob::detail
