#pragma once

#include <carob/Archiving/ReadOnlyFormat.h>

#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

namespace carob::detail {

/// A bounds-checked cursor in a binary file. Errors: syntax, with the format's name and a byte offset.
class ByteReader {
public:
    ByteReader(std::string_view file, ReadOnlyFormat format, std::endian byteOrder) noexcept
        : file_(file), format_(format), byteOrder_(byteOrder) {}

    [[nodiscard]] std::size_t getOffset() const noexcept { return offset_; }
    [[nodiscard]] std::size_t getRemainingSize() const noexcept { return file_.size() - offset_; }

    /// Moves to `offset`, which was read from the field at `fieldOffset`.
    void seekTo(std::size_t offset, std::size_t fieldOffset);

    /// Makes the bytes from `size` on unreadable. `size` was read from the field at `fieldOffset`.
    void truncateTo(std::size_t size, std::size_t fieldOffset);

    /// Checks that `count` items of at least `itemSize` bytes fit in the remaining bytes.
    void checkCount(std::size_t count, std::size_t itemSize, std::string_view itemName) const;

    std::string_view readBytes(std::size_t size) {
        if (size > getRemainingSize()) [[unlikely]]
            throwTruncated(size);
        offset_ += size;
        return file_.substr(offset_ - size, size);
    }

    template <std::integral T> T readInteger() {
        T value;
        std::memcpy(&value, readBytes(sizeof(T)).data(), sizeof(T));
        return byteOrder_ == std::endian::native ? value : std::byteswap(value);
    }

    std::uint8_t readByte() { return readInteger<std::uint8_t>(); }
    float readFloat() { return std::bit_cast<float>(readInteger<std::uint32_t>()); }
    double readDouble() { return std::bit_cast<double>(readInteger<std::uint64_t>()); }

    /// Reads a two's-complement integer of `size` bytes, which is 1, 2, 4 or 8.
    std::int64_t readSignedInteger(std::size_t size);

    [[noreturn]] void throwSyntaxError(std::size_t offset, std::string_view message) const;

private:
    [[noreturn]] void throwTruncated(std::size_t size) const;

    std::string_view file_;
    std::size_t offset_ = 0;
    ReadOnlyFormat format_;
    std::endian byteOrder_;
};

/// Returns `bytes` if they are UTF-8, and otherwise converts them from Mac OS Roman.
[[nodiscard]] std::string decodeMacText(std::string_view bytes);

/// Converts UTF-16 that starts with a byte-order mark. Returns nothing for any other `bytes`.
[[nodiscard]] std::optional<std::string> decodeMarkedUTF16(std::string_view bytes);

} // namespace carob::detail
