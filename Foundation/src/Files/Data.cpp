#include "Support/ValueClass.h"

#include <carob/Foundation/Data.h>
#include <carob/Foundation/detail/ASCII.h>
#include <carob/Foundation/detail/Base64.h>
#include <carob/Runtime/detail/Unaligned.h>

#include <array>
#include <bit>
#include <cstring>
#include <format>

namespace carob {
namespace detail {

struct SharedBytes {
    std::string_view bytes = ""; ///< Never null, so that it can go to `memcpy`.
    std::shared_ptr<const void> owner = {};
    std::size_t padding = 0;
};

namespace {

constexpr std::string_view base64Alphabet =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr std::uint8_t notBase64 = 0xFF;

constexpr auto base64Values = [] {
    std::array<std::uint8_t, 256> values{};
    values.fill(notBase64);
    for (std::size_t i = 0; i < base64Alphabet.size(); ++i)
        values[static_cast<unsigned char>(base64Alphabet[i])] = static_cast<std::uint8_t>(i);
    return values;
}();

/// The two digits for each value of 12 bits.
constexpr auto base64DigitPairs = [] {
    std::array<char, 2 * 4096> pairs{};
    for (std::size_t value = 0; value < 4096; ++value) {
        pairs[2 * value] = base64Alphabet[value >> 6U];
        pairs[2 * value + 1] = base64Alphabet[value & 63U];
    }
    return pairs;
}();

/// Copies `bytes`. A long input gets padding, which saves a parser from copying it again.
std::string makePaddedCopy(std::string_view bytes) {
    std::string copy;
    copy.reserve(bytes.size() + (bytes.size() > 64 * usefulPadding ? usefulPadding : 0));
    copy = bytes;
    return copy;
}

} // namespace

char* writeBase64(char* text, std::string_view bytes) noexcept {
    std::size_t offset = 0;
    for (; bytes.size() - offset >= 8; offset += 6, text += 8) {
        const std::uint64_t bits = std::byteswap(loadUnaligned<std::uint64_t>(bytes.data() + offset));
        for (std::size_t i = 0; i < 4; ++i)
            std::memcpy(text + 2 * i, &base64DigitPairs[2 * (bits >> (52 - 12 * i) & 0xFFFU)], 2);
    }
    for (; offset < bytes.size(); offset += 3) {
        const std::size_t count = bytes.size() - offset;
        const auto byte = [&](std::size_t i) {
            return i < count ? unsigned{static_cast<unsigned char>(bytes[offset + i])} : 0U;
        };
        const unsigned group = byte(0) << 16U | byte(1) << 8U | byte(2);
        *text++ = base64Alphabet[group >> 18U];
        *text++ = base64Alphabet[group >> 12U & 63U];
        *text++ = count > 1 ? base64Alphabet[group >> 6U & 63U] : '=';
        *text++ = count > 2 ? base64Alphabet[group & 63U] : '=';
    }
    return text;
}

void appendBase64(std::string& text, std::string_view bytes) {
    const std::size_t start = text.size();
    text.resize(start + base64Size(bytes.size()));
    writeBase64(text.data() + start, bytes);
}

std::size_t decodeBase64Groups(char* bytes, std::string_view text) noexcept {
    std::size_t offset = 0;
    for (; text.size() - offset >= 4; offset += 4, bytes += 3) {
        // Sign extension makes the whole group negative if one character is not a digit.
        const auto getDigit = [&](std::size_t i) {
            return std::int32_t{
                static_cast<std::int8_t>(base64Values[static_cast<unsigned char>(text[offset + i])])};
        };
        const std::int32_t group =
            getDigit(0) * (1 << 18) | getDigit(1) * (1 << 12) | getDigit(2) * (1 << 6) | getDigit(3);
        if (group < 0)
            break;
        const std::uint32_t bigEndian = std::byteswap(static_cast<std::uint32_t>(group) << 8U);
        std::memcpy(bytes, &bigEndian, 3);
    }
    return offset / 4;
}

void appendFromBase64(std::string& bytes, std::string_view text) {
    const std::size_t start = bytes.size();
    bytes.resize(start + text.size() / 4 * 3 + 2);
    char* out = bytes.data() + start;
    const auto throwSyntaxError = [&](const std::string& message, std::size_t offset) {
        bytes.resize(start);
        throw Error(ErrorCode::syntax, message, {.offset = offset});
    };
    unsigned bits = 0;
    unsigned bitCount = 0;
    bool isPadded = false;
    for (std::size_t offset = 0; offset < text.size(); ++offset) {
        if (bitCount == 0 && !isPadded) { // The last character is left for the code below.
            const std::size_t groupCount =
                decodeBase64Groups(out, text.substr(offset, text.size() - offset - 1));
            out += 3 * groupCount;
            offset += 4 * groupCount;
        }
        const char c = text[offset];
        if (const unsigned value = base64Values[static_cast<unsigned char>(c)]; value != notBase64) {
            if (isPadded)
                throwSyntaxError("base64 continues after its padding", offset);
            bits = bits << 6U | value;
            bitCount += 6;
            if (bitCount >= 8) {
                bitCount -= 8;
                *out++ = static_cast<char>(bits >> bitCount);
            }
        } else if (c == '=') {
            isPadded = true;
        } else if (!isASCIISpace(c)) {
            throwSyntaxError(std::format("expected a base64 character, found {:?}", c), offset);
        }
    }
    if (bitCount == 6)
        throwSyntaxError("base64 ends in the middle of a byte", text.size());
    bytes.resize(static_cast<std::size_t>(out - bytes.data()));
}

} // namespace detail

CAROB_VALUE_CLASS(Data, SharedBytes);
CAROB_VALUE_FROM(Data);

Data::Data(std::string_view bytes) : Data(adopt(detail::makePaddedCopy(bytes))) {}
Data::Data(std::span<const std::uint8_t> bytes) : Data(std::as_bytes(bytes)) {}
Data::Data(std::span<const std::byte> bytes)
    : Data(std::string_view(reinterpret_cast<const char*>(bytes.data()), bytes.size())) {}

Data Data::adopt(std::string&& bytes) {
    const auto owner = std::make_shared<const std::string>(std::move(bytes));
    return detail::adoptPadded(*owner, owner->capacity() - owner->size(), owner);
}

Data Data::adopt(std::vector<std::uint8_t>&& bytes) {
    const auto owner = std::make_shared<const std::vector<std::uint8_t>>(std::move(bytes));
    return adopt({reinterpret_cast<const char*>(owner->data()), owner->size()}, owner);
}

Data Data::adopt(std::string_view bytes, std::shared_ptr<const void> owner) {
    return detail::adoptPadded(bytes, 0, std::move(owner));
}

Data detail::adoptPadded(std::string_view bytes, std::size_t padding, std::shared_ptr<const void> owner) {
    return bytes.empty() ? Data()
                         : Data::from(make<DataObject>(SharedBytes{bytes, std::move(owner), padding}));
}

std::size_t detail::paddingOf(const Data& data) noexcept {
    return getPayload<DataObject>(data).padding;
}

Data Data::fromBase64(std::string_view text) {
    std::string bytes;
    detail::appendFromBase64(bytes, text);
    return adopt(std::move(bytes));
}

Data Data::fromHex(std::string_view text) {
    std::string bytes;
    int high = -1;
    for (std::size_t offset = 0; offset < text.size(); ++offset) {
        if (detail::isASCIISpace(text[offset]))
            continue;
        const int digit = detail::parseHexDigit(text[offset]);
        if (digit < 0)
            throw Error(ErrorCode::syntax,
                        std::format("expected a hexadecimal digit, found {:?}", text[offset]),
                        {.offset = offset});
        if (high < 0)
            high = digit;
        else
            bytes += static_cast<char>(std::exchange(high, -1) * 16 + digit);
    }
    if (high >= 0)
        throw Error(ErrorCode::syntax, "the hexadecimal text ends in the middle of a byte",
                    {.offset = text.size()});
    return adopt(std::move(bytes));
}

std::string_view Data::view() const noexcept {
    return detail::getPayload<detail::DataObject>(*this).bytes;
}

std::uint8_t Data::operator[](std::size_t index) const {
    if (index >= size())
        detail::throwIndexPastEnd(index, size());
    return data()[index];
}

Data Data::slice(Range range) const {
    detail::requireWithin(range, size());
    const detail::SharedBytes& source = detail::getPayload<detail::DataObject>(*this);
    return detail::adoptPadded(view().substr(range.location, range.length),
                               range.end() == size() ? source.padding : 0, source.owner);
}

std::string Data::base64() const {
    std::string text;
    detail::appendBase64(text, view());
    return text;
}

std::string Data::hex() const {

    std::string text(size() * 2, '0');
    char* out = text.data();
    for (const unsigned byte : *this) {
        *out++ = detail::toLowerHexDigit(byte >> 4U);
        *out++ = detail::toLowerHexDigit(byte);
    }
    return text;
}

std::string Data::description() const {
    return '<' + hex() + '>';
}
std::size_t Data::hash() const noexcept {
    return detail::hashBytes(view());
}

} // namespace carob
