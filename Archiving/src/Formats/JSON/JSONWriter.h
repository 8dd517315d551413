#pragma once

#include "JSONEscaping.h"
#include "JSONOutput.h"
#include "Streaming/ValueSink.h"

#include <carob/Runtime/detail/Assert.h>
#include <carob/Runtime/detail/IntegerText.h>
#include <carob/Runtime/detail/RealText.h>

#include <array>
#include <cmath>
#include <concepts>
#include <string>

namespace carob::detail {

/// A key that is quoted and escaped once, and written many times.
struct JSONKey {
    static constexpr std::size_t blockSize = 32;

    JSONKey() = default;
    explicit JSONKey(std::string_view key);

    std::array<char, blockSize> block{}; ///< The start of `quoted`, which a copy of constant size can read.
    std::string quoted;                  ///< Includes the colon.
};

/// Writes JSON text. Its interface mirrors ValueSink, without virtual calls.
///
/// A writer is a cursor into a JSONOutput. No function that is not inlined receives its address, so a local
/// copy stays in registers. After a copy has written, it replaces the original.
///
/// Every value is followed by a comma, which end() or finish() removes.
/// Errors: unsupported for a non-finite number or a lone surrogate; invalidEncoding.
class JSONWriter {
public:
    JSONWriter() noexcept = default;
    template <std::derived_from<JSONOutput> Output>
    explicit JSONWriter(Output& output) : cursor_(output.start()), output_(&output) {}

    [[gnu::always_inline]] void null() { writeShortLiteral("null,"); }
    [[gnu::always_inline]] void emptyArray() { writeShortLiteral("[],"); }

    [[gnu::always_inline]] void boolean(bool value) {
        char* out = beginToken();
        std::memcpy(out, value ? "true,\0\0" : "false,\0", 8);
        cursor_ = out + (value ? 5 : 6);
    }

    [[gnu::always_inline]] void integer(std::int64_t value) {
        endToken(formatInteger(beginToken(), value), ',');
    }
    [[gnu::always_inline]] void unsignedInteger(std::uint64_t value) {
        endToken(formatInteger(beginToken(), value), ',');
    }

    /// Writes the shortest text that parses to `value`. The text always has a fraction or an exponent.
    [[gnu::always_inline]] void real(double value) { writeReal(value); }

    /// Writes `value` as real() does, except that an integer in fixed notation has its exact digits.
    [[gnu::always_inline]] void real32(float value) {
        std::abs(value) >= 0x1p24F && std::abs(value) < 1e16F ? writeReal(double{value}) : writeReal(value);
    }

    /// Writes `text`, which must be a valid JSON value.
    void literal(std::string_view text) { endToken(copyText(*output_, beginToken(), text), ','); }

    [[gnu::always_inline]] void string(std::string_view text) {
        endToken(writeQuoted(*output_, beginToken(), text), ',');
    }

    /// Writes `text` as string() does, with a fast path that depends on the storage of a std::string.
    [[gnu::always_inline]] void storedString(const std::string& text) {
        char* out = beginToken();
        const std::size_t size = text.size();
        if (!tryCopyShortString(text, out + 1))
            return endToken(writeQuoted(*output_, out, text), ',');
        *out = '"';
        std::memcpy(out + size + 1, "\",", 2);
        cursor_ = out + size + 3;
    }

    void date(double seconds);
    void data(std::string_view bytes);

    [[gnu::always_inline]] void key(std::string_view text) {
        endToken(writeQuoted(*output_, beginToken(), text), ':');
    }

    [[gnu::always_inline]] void key(const JSONKey& key) {
        char* out = beginToken();
        if (const std::size_t size = key.quoted.size(); size <= JSONKey::blockSize) [[likely]] {
            std::memcpy(out, key.block.data(), JSONKey::blockSize);
            cursor_ = out + size;
        } else {
            cursor_ = copyText(*output_, out, key.quoted);
        }
    }

    /// Writes `text`, which must be a valid JSON string, as a key.
    void literalKey(std::string_view text) { endToken(copyText(*output_, beginToken(), text), ':'); }

    [[gnu::always_inline]] void begin(ContainerKind kind) {
        if (!output_->isReady(cursor_)) [[unlikely]]
            cursor_ = output_->prepareOpening(cursor_);
        *cursor_++ = kind == ContainerKind::dictionary ? '{' : '[';
        contentStart_ = cursor_;
    }

    [[gnu::always_inline]] void end(ContainerKind kind) {
        // Comparing pointers is faster than loading the byte that was just stored.
        if (output_->isReady(cursor_) && cursor_ != contentStart_) [[likely]] {
            CAROB_ASSERT(cursor_[-1] == ',');
            --cursor_;
        } else {
            cursor_ = output_->prepareClosing(cursor_);
        }
        std::memcpy(cursor_, kind == ContainerKind::dictionary ? "}," : "],", 2);
        cursor_ += 2;
    }

    /// Must be called after the root value. Returns the end of the text, where one more byte fits.
    char* finish() noexcept {
        CAROB_ASSERT(cursor_[-1] == ',');
        return --cursor_;
    }

    /// Returns the end of the text that has been written.
    [[nodiscard]] const char* getCursor() const noexcept { return cursor_; }

    /// Inserts a copy of the byte that is `distance` bytes before the cursor, next to that byte.
    void duplicateByte(std::size_t distance);

private:
    static_assert(integerTextCapacity < JSONOutput::tokenCapacity &&
                  realTextCapacity < JSONOutput::tokenCapacity &&
                  JSONKey::blockSize <= JSONOutput::tokenCapacity);

    [[gnu::always_inline]] char* beginToken() {
        if (!output_->isReady(cursor_)) [[unlikely]]
            return output_->prepareToken(cursor_);
        return cursor_;
    }

    [[gnu::always_inline]] void endToken(char* out, char suffix) noexcept {
        *out = suffix;
        cursor_ = out + 1;
    }

    template <std::size_t Size> [[gnu::always_inline]] void writeShortLiteral(const char (&text)[Size]) {
        char* out = beginToken();
        std::memcpy(out, text, Size);
        cursor_ = out + Size - 1;
    }

    template <class Real> [[gnu::always_inline]] void writeReal(Real value) {
        if (!std::isfinite(value)) [[unlikely]]
            throwNotFinite(value);
        endToken(formatReal(beginToken(), value), ',');
    }

    /// Returns the end of the copy of `text`, where one more byte fits.
    static char* copyText(JSONOutput& output, char* cursor, std::string_view text);
    [[noreturn]] static void throwNotFinite(double value);

    char* cursor_ = nullptr;
    JSONOutput* output_ = nullptr;
    const char* contentStart_ =
        nullptr; ///< The cursor after the latest opening bracket. It is only compared.
};

} // namespace carob::detail
