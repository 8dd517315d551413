#include "TypedstreamTypes.h"

#include "Streaming/TextScanner.h"

#include <charconv>
#include <format>

namespace carob::detail {

std::vector<TypedstreamType> parseTypedstreamTypes(std::string_view encoding, const ByteReader& input,
                                                   std::size_t offset) {
    constexpr std::string_view scalarCodes = "BcCsSiIlLqQfd*%:+#@";
    constexpr std::string_view ignoredCodes = "!rnNoORV"; // Padding, which has no value, and qualifiers.
    std::vector<TypedstreamType> types;
    std::vector<std::size_t> openIndexes;
    const auto throwError = [&](std::string_view problem) {
        input.throwSyntaxError(
            offset, std::format("the type encoding {} {}", quoteExcerpt(decodeMacText(encoding)), problem));
    };
    for (std::string_view remaining = encoding; !remaining.empty();) {
        const char code = remaining.front();
        remaining.remove_prefix(1);
        if (scalarCodes.contains(code)) {
            types.push_back({code, 1, types.size() + 1});
        } else if (code == '[') {
            std::uint32_t length = 0;
            const auto result =
                std::from_chars(remaining.data(), remaining.data() + remaining.size(), length);
            if (result.ec != std::errc())
                throwError("has an array without a valid length");
            remaining.remove_prefix(static_cast<std::size_t>(result.ptr - remaining.data()));
            openIndexes.push_back(types.size());
            types.push_back({code, length, 0});
        } else if (code == '{') {
            // NeXTSTEP omits the name of a struct.
            if (const std::size_t index = remaining.find_first_of("={}[");
                index != std::string_view::npos && remaining[index] == '=')
                remaining.remove_prefix(index + 1);
            openIndexes.push_back(types.size());
            types.push_back({code, 1, 0});
        } else if (code == ']' || code == '}') {
            if (openIndexes.empty() || types[openIndexes.back()].code != (code == ']' ? '[' : '{'))
                throwError("has unbalanced brackets");
            types[openIndexes.back()].endIndex = types.size();
            openIndexes.pop_back();
        } else if (code == '"' && remaining.contains('"')) {
            remaining.remove_prefix(remaining.find('"') + 1); // The name of a field.
        } else if (!ignoredCodes.contains(code)) {
            throwError(
                std::format("has an unsupported type at index {}", encoding.size() - remaining.size() - 1));
        }
    }
    if (!openIndexes.empty())
        throwError("has unbalanced brackets");
    if (encoding.empty())
        throwError("is empty");
    return types;
}

} // namespace carob::detail
