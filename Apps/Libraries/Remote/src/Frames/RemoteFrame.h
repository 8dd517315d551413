#pragma once

// The frames that docs/remote.md specifies. Integers are little-endian.

#include <carob/Runtime/Error.h>

#include <bit>
#include <cstdint>
#include <cstring>

namespace carob::detail {

inline constexpr std::uint8_t frameFormatVersion = 1;
inline constexpr std::size_t frameIdOffset = 2;

/// The maximum size of each string of an encoded Error, so that an error always fits in a small frame.
inline constexpr std::size_t maxErrorTextSize = 16'384;

enum class FrameType : std::uint8_t {
    call = 1,
    post,
    callWithJSON,
    describe,
    observe,
    cancel,
    result,
    failure,
    change,
    release,
    close,
};

/// Converts between the host's byte order and little-endian.
template <class T> T swapLittleEndian(T value) noexcept {
    return std::endian::native == std::endian::little ? value : std::byteswap(value);
}

/// Builds one frame.
class FrameWriter {
public:
    FrameWriter(FrameType type, std::uint64_t id);

    template <class T> void writeInteger(T value) {
        value = swapLittleEndian(value);
        bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    }

    /// Writes the size and the bytes of `text`. Errors: limitExceeded for 4 GiB or more.
    void writeString(std::string_view text);
    void writeError(const Error& error);

    /// Replaces the 8 bytes at `offset`.
    void patchInteger(std::size_t offset, std::uint64_t value) noexcept;
    void patchByte(std::size_t offset, std::uint8_t value) noexcept {
        bytes_[offset] = static_cast<char>(value);
    }

    [[nodiscard]] std::size_t size() const noexcept { return bytes_.size(); }
    [[nodiscard]] std::string_view view() const noexcept { return bytes_; }

private:
    std::string bytes_;
};

/// Reads one frame. Errors: syntax, with the offset, if the frame is truncated.
class FrameReader {
public:
    /// Reads the header. Errors: unsupported for another version of the format.
    explicit FrameReader(std::string_view frame);

    [[nodiscard]] FrameType getType() const noexcept { return type_; }
    [[nodiscard]] std::uint64_t getId() const noexcept { return id_; }
    [[nodiscard]] std::size_t getFrameSize() const noexcept { return frame_.size(); }

    template <class T> T readInteger() {
        T value;
        std::memcpy(&value, readBytes(sizeof value).data(), sizeof value);
        return swapLittleEndian(value);
    }
    std::string_view readString() { return readBytes(readInteger<std::uint32_t>()); }
    Error readError();

    [[noreturn]] void throwMalformed(std::string message) const;

private:
    std::string_view readBytes(std::size_t count) {
        if (count > frame_.size() - offset_) [[unlikely]]
            throwTruncated(count);
        const std::string_view bytes(frame_.data() + offset_, count);
        offset_ += count;
        return bytes;
    }
    [[noreturn]] void throwTruncated(std::size_t count) const;

    std::string_view frame_;
    std::size_t offset_ = 0;
    FrameType type_{};
    std::uint64_t id_ = 0;
};

/// Returns the exception `exception` as an Error. One of another type gets the code invalidState.
[[nodiscard]] Error toRemoteError(const std::exception_ptr& exception);

/// Returns a frame of `type`, which is `failure` or `close`, that contains `error`.
[[nodiscard]] FrameWriter createErrorFrame(FrameType type, std::uint64_t id, const Error& error);

} // namespace carob::detail
