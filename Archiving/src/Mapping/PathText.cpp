#include "PathText.h"

#include <carob/Foundation/URL.h>
#include <carob/Foundation/Unicode.h>

namespace carob::detail {

namespace {

constexpr std::string_view escapedPathPrefix = "bytes:";

} // namespace

void escapePathBytes(std::string& bytes) {
    if (bytes.starts_with(escapedPathPrefix) || findInvalidUTF8(bytes))
        bytes = std::string(escapedPathPrefix).append(URL::percentEncode(bytes, "/"));
}

void unescapePathText(std::string& text) {
    if (!text.starts_with(escapedPathPrefix))
        return;
    std::string bytes = URL::percentDecode(std::string_view(text).substr(escapedPathPrefix.size()));
    std::string escaped = bytes;
    escapePathBytes(escaped);
    if (escaped == text)
        text = std::move(bytes);
}

} // namespace carob::detail
