#include "Support/Entropy.h"
#include "Support/ValueClass.h"

#include <carob/Foundation/UUID.h>
#include <carob/Foundation/detail/ASCII.h>

namespace carob {
namespace {

constexpr std::string_view uuidLayout = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";

} // namespace

CAROB_VALUE_CLASS(UUID, UUID::Bytes);
CAROB_VALUE_FROM(UUID);

UUID::UUID(const Bytes& bytes) : UUID(bytes == Bytes{} ? UUID() : from(make<detail::UUIDObject>(bytes))) {}

UUID UUID::random() {
    Bytes bytes;
    detail::fillWithEntropy(std::as_writable_bytes(std::span(bytes)));
    bytes[6] = (bytes[6] & 0x0FU) | 0x40U; // The version.
    bytes[8] = (bytes[8] & 0x3FU) | 0x80U; // The variant.
    return UUID(bytes);
}

UUID UUID::parse(std::string_view text) {
    const auto throwSyntaxError = [](std::size_t offset) {
        throw Error(ErrorCode::syntax, "expected a UUID of the form " + std::string(uuidLayout),
                    {.offset = offset});
    };
    Bytes bytes{};
    std::size_t digitCount = 0;
    for (std::size_t offset = 0; offset < uuidLayout.size(); ++offset) {
        const bool isDash = uuidLayout[offset] == '-';
        if (offset == text.size() || (isDash ? text[offset] != '-' : detail::parseHexDigit(text[offset]) < 0))
            throwSyntaxError(offset);
        if (!isDash) {
            std::uint8_t& byte = bytes[digitCount++ / 2];
            byte = static_cast<std::uint8_t>(byte * 16 + detail::parseHexDigit(text[offset]));
        }
    }
    if (text.size() > uuidLayout.size())
        throwSyntaxError(uuidLayout.size());
    return UUID(bytes);
}

UUID::Bytes UUID::bytes() const noexcept {
    return detail::getPayload<detail::UUIDObject>(*this);
}

std::string UUID::description() const {
    const Bytes uuidBytes = bytes();
    std::string text(uuidLayout);
    std::size_t digitCount = 0;
    for (char& c : text) {
        if (c == '-')
            continue;
        const unsigned byte = uuidBytes[digitCount / 2];
        c = detail::toUpperHexDigit(digitCount++ % 2 == 0 ? byte >> 4U : byte);
    }
    return text;
}

std::size_t UUID::hash() const noexcept {
    const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(bytes());
    return detail::hashCombine(halves[0], halves[1]);
}

} // namespace carob
