#include "JSONOutput.h"

#include "Support/Pages.h"

#include <carob/Foundation/Data.h>

#include <algorithm>
#include <utility>

namespace carob::detail {

namespace {

/// The size of this thread's latest result that needed a heap buffer. A std::string cannot grow without a
/// copy, so the next such result starts with a capacity that is derived from this size.
thread_local constinit std::size_t latestJSONSize = 0;

std::size_t computeStringCapacity(std::size_t requiredSize) noexcept {
    constexpr std::size_t maxExpectedSize = std::size_t{256} << 20U;
    if (const std::size_t expected = std::min(std::exchange(latestJSONSize, 0), maxExpectedSize);
        requiredSize <= expected)
        return expected + expected / 2;
    // Untouched pages use no memory, but large blocks only double to save address space.
    return requiredSize * (requiredSize < std::size_t{16} << 20U ? 4 : 2);
}

/// Returns a string of `capacity` bytes that starts with `text`, and whose remaining bytes are uninitialized.
std::string copyWithCapacity(std::string_view text, std::size_t capacity) {
    constexpr std::size_t minHugePageCapacity = std::size_t{4} << 20U;
    std::string copy;
    copy.resize_and_overwrite(capacity, [&](char* bytes, std::size_t) {
        if (capacity >= minHugePageCapacity)
            preferHugePages(bytes, capacity);
        text.copy(bytes, text.size());
        return capacity;
    });
    return copy;
}

} // namespace

char* JSONOutput::grow(char* cursor, std::size_t size) {
    return setWindow(extend(cursor, std::max(size, tokenCapacity)));
}

char* JSONOutput::prepareToken(char* cursor) {
    if (depth_ == 0)
        return reserveBytes(cursor, tokenCapacity);
    if (cursor[-1] != ':')
        return writeLineBreak(cursor);
    cursor = reserveBytes(cursor, 1 + tokenCapacity);
    *cursor = ' ';
    return cursor + 1;
}

char* JSONOutput::prepareOpening(char* cursor) {
    cursor = prepareToken(cursor);
    depth_ += indent_ != 0 ? 1 : 0;
    return cursor;
}

char* JSONOutput::prepareClosing(char* cursor) {
    depth_ -= indent_ != 0 ? 1 : 0;
    if (cursor[-1] != ',')
        return reserveBytes(cursor, tokenCapacity);
    return indent_ != 0 ? writeLineBreak(cursor - 1) : reserveBytes(cursor - 1, tokenCapacity);
}

// Indentation is capped, so that the output size stays linear in the nesting depth.
char* JSONOutput::writeLineBreak(char* cursor) {
    constexpr std::size_t maxIndentDepth = 512;
    constexpr std::size_t blockSize = 32;
    const std::size_t spaceCount = std::min(depth_, maxIndentDepth) * indent_;
    cursor = reserveBytes(cursor, 1 + spaceCount + tokenCapacity);
    *cursor++ = '\n';
    if (spaceCount <= blockSize)
        std::memset(cursor, ' ', blockSize); // A constant size needs no call.
    else
        std::memset(cursor, ' ', spaceCount);
    return cursor + spaceCount;
}

std::span<char> JSONBufferOutput::extend(char* cursor, std::size_t size) {
    constexpr std::size_t minWindowSize = 512;
    commit(cursor);
    size = std::max(size, minWindowSize);
    return {buffer_.reserveBytes(size), size};
}

std::span<char> JSONStringOutput::extend(char* cursor, std::size_t size) {
    const std::string_view text = getText(cursor);
    const std::size_t capacity = computeStringCapacity(text.size() + size);
    text_ = copyWithCapacity(text, capacity + usefulPadding);
    begin_ = text_.data();
    return {begin_ + text.size(), capacity - text.size()};
}

std::string JSONStringOutput::takePaddedString(std::string_view text) {
    if (!text_.empty())
        latestJSONSize = text.size();
    // The result may be long-lived, so at least half of its capacity must be used.
    if (text_.empty() || text_.size() > 2 * text.size())
        text_ = copyWithCapacity(text, text.size() + usefulPadding);
    text_.resize(text.size());
    return std::move(text_);
}

} // namespace carob::detail
