#pragma once

/// \file
/// The destinations of a JSONWriter.

#include "Support/OutputBuffer.h"

#include <cstdint>
#include <span>
#include <string>

namespace carob::detail {

/// Provides memory and indentation for a JSONWriter, which holds the cursor. A function that takes a cursor
/// may move the text, and returns the cursor that replaces it.
class JSONOutput {
public:
    /// The capacity that follows a cursor that is ready for a token.
    static constexpr std::size_t tokenCapacity = 64;

    JSONOutput(const JSONOutput&) = delete;
    JSONOutput& operator=(const JSONOutput&) = delete;

    /// Whether a token can be written at `cursor` without preparation. That is never so in indented text, so
    /// compact text pays one comparison for both capacity and indentation.
    [[nodiscard]] bool isReady(const char* cursor) const noexcept {
        return reinterpret_cast<std::uintptr_t>(cursor) < readyLimit_;
    }

    /// Writes the whitespace that precedes a key or a scalar, and reserves `tokenCapacity` bytes.
    [[nodiscard]] char* prepareToken(char* cursor);

    /// Prepares for an opening bracket as prepareToken() does, and increases the indentation.
    [[nodiscard]] char* prepareOpening(char* cursor);

    /// Decreases the indentation, removes a trailing comma, and prepares for a closing bracket.
    [[nodiscard]] char* prepareClosing(char* cursor);

    [[nodiscard]] char* reserveBytes(char* cursor, std::size_t size) {
        return static_cast<std::size_t>(end_ - cursor) >= size ? cursor : grow(cursor, size);
    }

protected:
    explicit JSONOutput(unsigned indent) noexcept : indent_(indent) {}
    ~JSONOutput() = default;

    /// Returns at least `size` writable bytes, which directly follow the text that ends at `cursor`.
    virtual std::span<char> extend(char* cursor, std::size_t size) = 0;

    /// Makes `window`, which has at least `tokenCapacity` bytes, the writable range. Returns its start.
    char* setWindow(std::span<char> window) noexcept {
        end_ = window.data() + window.size();
        readyLimit_ = indent_ == 0 ? reinterpret_cast<std::uintptr_t>(end_ - tokenCapacity) : 0;
        return window.data();
    }

private:
    char* grow(char* cursor, std::size_t size);
    char* writeLineBreak(char* cursor);

    std::uintptr_t readyLimit_ = 0;
    char* end_ = nullptr;
    std::size_t depth_ = 0; ///< Stays 0 in compact text.
    unsigned indent_;
};

/// Appends to an OutputBuffer, which nothing else may change between start() and commit().
class JSONBufferOutput final : public JSONOutput {
public:
    JSONBufferOutput(OutputBuffer& buffer, unsigned indent) noexcept : JSONOutput(indent), buffer_(buffer) {}

    /// Returns the first cursor.
    [[nodiscard]] char* start() { return setWindow(extend(buffer_.data() + buffer_.size(), tokenCapacity)); }

    /// Makes the text that ends at `cursor` part of the buffer's contents.
    void commit(char* cursor) noexcept { buffer_.advanceTo(cursor); }

private:
    std::span<char> extend(char* cursor, std::size_t size) override;

    OutputBuffer& buffer_;
};

/// Builds a std::string. Short text stays in this object until it is complete, and longer text is written
/// directly into the string.
class JSONStringOutput final : public JSONOutput {
public:
    explicit JSONStringOutput(unsigned indent) noexcept : JSONOutput(indent) {}

    /// Returns the first cursor.
    [[nodiscard]] char* start() noexcept { return setWindow(inlineBytes_); }

    /// Returns the text that ends at `cursor`.
    [[nodiscard]] std::string_view getText(const char* cursor) const noexcept { return {begin_, cursor}; }

    /// Returns the text that ends at `cursor`. This object must not be used afterwards.
    [[nodiscard]] std::string takeString(const char* cursor) {
        const std::string_view text = getText(cursor);
        return text_.empty() && text.size() <= maxUnpaddedSize ? std::string(text) : takePaddedString(text);
    }

private:
    /// A longer result has the unused capacity that lets the parser read it without a copy.
    static constexpr std::size_t maxUnpaddedSize = 1024;

    std::span<char> extend(char* cursor, std::size_t size) override;
    std::string takePaddedString(std::string_view text);

    char* begin_ = inlineBytes_;
    std::string text_; ///< Empty until the text outgrows `inlineBytes_`. Its size is that of the allocation.
    char inlineBytes_[4096];
};

} // namespace carob::detail
