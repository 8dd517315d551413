#include "FieldSyntax.h"

#include <carob/Foundation/detail/ASCII.h>
#include <carob/Runtime/Error.h>

#include <algorithm>
#include <charconv>
#include <format>

namespace carob::detail {
namespace {

std::size_t findControlCharacter(std::string_view text) noexcept {
    const auto isControl = [](unsigned char byte) { return (byte < ' ' && byte != '\t') || byte == 0x7F; };
    return static_cast<std::size_t>(std::ranges::find_if(text, isControl) - text.begin());
}

} // namespace

bool isSameFieldName(std::string_view first, std::string_view second) noexcept {
    return std::ranges::equal(first, second, {}, toLowerASCII, toLowerASCII);
}

bool isHTTPToken(std::string_view text) noexcept {
    return !text.empty() && std::ranges::all_of(text, [](char character) {
        return isASCIIAlphanumeric(character) || std::string_view("!#$%&'*+-.^_`|~").contains(character);
    });
}

std::string_view trimFieldValue(std::string_view text) noexcept {
    while (!text.empty() && isASCIISpace(text.front()))
        text.remove_prefix(1);
    while (!text.empty() && isASCIISpace(text.back()))
        text.remove_suffix(1);
    return text;
}

std::optional<std::uint64_t> parseFieldNumber(std::string_view text) noexcept {
    std::uint64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

void rejectControlCharacters(std::string_view text, std::string_view subject) {
    if (const std::size_t offset = findControlCharacter(text); offset != text.size())
        throw Error(ErrorCode::invalidArgument,
                    std::format("{} contains a line break or another control character, {:?}, at offset {}",
                                subject, text[offset], offset));
}

void validateHeaders(const HTTPHeaders& headers) {
    for (const auto& [name, value] : headers) {
        if (!isHTTPToken(name))
            throw Error(ErrorCode::invalidArgument,
                        std::format("the header name {:?} is not an HTTP token", name));
        if (findControlCharacter(value) != value.size())
            rejectControlCharacters(value, "the value of the header " + name);
    }
}

bool hasContentEncoding(const HTTPHeaders& headers) {
    return !isSameFieldName(headers.find("Content-Encoding").value_or("identity"), "identity");
}

} // namespace carob::detail
