#pragma once

#include <carob/Foundation/Unicode.h>
#include <carob/Foundation/detail/Hashing.h>

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace carob::detail {

/// The first byte of an object in a binary property list. The low four bits hold a size or a count.
namespace marker {
inline constexpr unsigned null = 0x00, no = 0x08, yes = 0x09, integer = 0x10, real = 0x20, date = 0x33,
                          data = 0x40, latin1 = 0x50, utf16 = 0x60, uid = 0x80, array = 0xA0, set = 0xC0,
                          dictionary = 0xD0;
/// A count with this value means that the actual count follows as an integer object.
inline constexpr unsigned longCount = 0x0F;
} // namespace marker

inline constexpr std::string_view binaryMagic = "bplist00";
inline constexpr std::size_t binaryTrailerSize = 32;

/// Loads an integer of `width` bytes, from 1 to 8. Eight bytes must be readable, which a file's trailer
/// ensures.
inline std::uint64_t loadBigEndian(const char* bytes, unsigned width) noexcept {
    std::uint64_t value;
    std::memcpy(&value, bytes, 8);
    return std::byteswap(value) >> (64 - 8 * width);
}

/// Stores an integer of 1 to 8 bytes and returns its end. Eight bytes must be writable.
inline char* storeBigEndian(char* bytes, std::uint64_t value, unsigned width) noexcept {
    value = std::byteswap(value << (64 - 8 * width));
    std::memcpy(bytes, &value, 8);
    return bytes + width;
}

/// Whether `text` is ASCII, and so is stored without conversion. Inline, because most strings are short.
[[gnu::always_inline]] inline bool isAllAscii(std::string_view text) noexcept {
    const char* bytes = text.data();
    const std::size_t size = text.size();
    std::uint64_t bits = 0;
    if (size >= 8) {
        bits = loadUnaligned<std::uint64_t>(bytes + size - 8);
        if (size > 16)
            return (bits & 0x8080'8080'8080'8080) == 0 && isASCII(text);
        bits |= loadUnaligned<std::uint64_t>(bytes);
    } else if (size >= 4) {
        bits = loadUnaligned<std::uint32_t>(bytes) | loadUnaligned<std::uint32_t>(bytes + size - 4);
    } else if (size != 0) {
        bits = static_cast<unsigned char>(bytes[0] | bytes[size / 2] | bytes[size - 1]);
    }
    return (bits & 0x8080'8080'8080'8080) == 0;
}

/// Like `memcpy`, without a call for up to 16 bytes.
[[gnu::always_inline]] inline void copyBytes(char* output, std::string_view bytes) noexcept {
    const std::size_t size = bytes.size();
    const auto copyEnds = [&](std::size_t width) __attribute__((always_inline)) {
        std::memcpy(output, bytes.data(), width);
        std::memcpy(output + size - width, bytes.data() + size - width, width);
    };
    if (size > 16) {
        std::memcpy(output, bytes.data(), size);
    } else if (size >= 8) {
        copyEnds(8);
    } else if (size >= 4) {
        copyEnds(4);
    } else if (size != 0) {
        copyEnds(1);
        output[size / 2] = bytes[size / 2];
    }
}

/// Returns the base-2 logarithm of the smallest of 1, 2, 4 and 8 bytes that can represent `value`.
constexpr unsigned getWidthLog2(std::uint64_t value) noexcept {
    return unsigned{value > 0xFF} + unsigned{value > 0xFFFF} + unsigned{value > 0xFFFF'FFFF};
}

} // namespace carob::detail
