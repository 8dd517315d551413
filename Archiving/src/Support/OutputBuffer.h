#pragma once

#include <cstdlib>
#include <cstring>
#include <string_view>

namespace carob {
class Data;
}

namespace carob::detail {

/// A growable byte buffer for writers. Unlike std::string, it reserves bytes without initializing them and
/// grows with `realloc`.
class OutputBuffer {
public:
    OutputBuffer() noexcept = default;
    OutputBuffer(const OutputBuffer&) = delete;
    OutputBuffer& operator=(const OutputBuffer&) = delete;
    ~OutputBuffer() { std::free(begin_); }

    /// Returns a cursor at which `count` more bytes may be written. advanceTo() commits the written bytes.
    [[nodiscard]] char* reserveBytes(std::size_t count) {
        if (static_cast<std::size_t>(limit_ - cursor_) <= count) [[unlikely]]
            grow(count);
        return cursor_;
    }
    void advanceTo(char* cursor) noexcept { cursor_ = cursor; }

    /// Allocates exactly `capacity` bytes in total, unless the buffer already has that many.
    void reserveCapacity(std::size_t capacity);

    void append(char byte) {
        *reserveBytes(1) = byte;
        ++cursor_;
    }
    void append(std::string_view bytes) {
        if (bytes.empty())
            return;
        char* target = reserveBytes(bytes.size());
        std::memcpy(target, bytes.data(), bytes.size());
        cursor_ = target + bytes.size();
    }
    void append(std::size_t count, char byte) {
        char* target = reserveBytes(count);
        std::memset(target, byte, count);
        cursor_ = target + count;
    }

    void truncate(std::size_t size) noexcept { cursor_ = begin_ + size; }

    [[nodiscard]] std::size_t size() const noexcept { return static_cast<std::size_t>(cursor_ - begin_); }
    [[nodiscard]] char* data() const noexcept { return begin_; }
    [[nodiscard]] std::string_view view() const noexcept { return {begin_, size()}; }

    /// Moves the contents into a Data, and leaves the buffer empty.
    [[nodiscard]] Data takeData();

private:
    void grow(std::size_t count);

    char* begin_ = nullptr;
    char* cursor_ = nullptr;
    char* limit_ = nullptr;
};

} // namespace carob::detail
