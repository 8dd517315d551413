#pragma once

/// \file
/// Stores a scalar that needs no conversion. A `Source` has the `peek` functions of JSONTokens.

#include "Streaming/Tokens.h"

#include <carob/Runtime/detail/Assert.h>
#include <carob/Runtime/detail/Scalar.h>
#include <carob/Runtime/detail/TypeOperations.h>

#include <bit>
#include <cfloat>
#include <cmath>
#include <cstring>
#include <memory>
#include <utility>

namespace carob::detail {

/// A `Source` of one token that has already been read.
class BufferedToken {
public:
    static constexpr std::size_t textPadding = 0;

    BufferedToken() = default;
    explicit BufferedToken(const Token& token) noexcept : token_(token) {}

    [[nodiscard]] bool peekNull() const noexcept { return token_.kind == TokenKind::null; }

    bool peekBoolean(bool& boolean) const noexcept {
        boolean = token_.unsignedValue != 0;
        return token_.kind == TokenKind::boolean;
    }

    bool peekInteger(std::int64_t& integer) const noexcept {
        integer = token_.integer;
        return token_.kind == TokenKind::integer;
    }

    bool peekReal(double& real) const noexcept {
        real = token_.real;
        return token_.kind == TokenKind::real &&
               std::isfinite(real); // Infinity may be a number that overflowed.
    }

    bool peekString(std::string_view& text) const noexcept {
        text = token_.text();
        return token_.kind == TokenKind::string;
    }

    void consumeToken() noexcept {}

protected:
    Token token_;
};

/// Whether narrowing `real`, the double nearest to a number, gives the float nearest to that number. Rounding
/// twice differs only if the double is halfway between two floats.
[[nodiscard]] inline bool canNarrowToFloat(double real) noexcept {
    const bool isHalfway = (std::bit_cast<std::uint64_t>(real) & 0x1FFF'FFFFU) == 0x1000'0000;
    const double magnitude = std::abs(real);
    return (magnitude >= FLT_MIN && magnitude <= FLT_MAX && !isHalfway) || magnitude == 0;
}

/// The small-string capacity of every standard library.
inline constexpr std::size_t shortStringCopySize = 15;

/// Copies `shortStringCopySize` bytes, which must be readable, because a fixed size needs no call.
[[gnu::flatten]] inline void storeShortText(std::string_view text, std::string& target) noexcept {
    CAROB_ASSERT(text.size() <= shortStringCopySize && target.capacity() >= shortStringCopySize);
    if (target.capacity() < shortStringCopySize)
        std::unreachable(); // This removes the code that reallocates.
    target.resize_and_overwrite(shortStringCopySize, [text](char* bytes, std::size_t) {
        std::memcpy(bytes, text.data(), shortStringCopySize);
        return text.size();
    });
}

/// `Padding` bytes must be readable after `text`.
template <std::size_t Padding>
[[gnu::always_inline]] inline void storeText(std::string_view text, std::string& target) {
    if (text.size() > shortStringCopySize) {
        std::string copy(text); // Unlike assign(), this allocates the exact size.
        std::destroy_at(&target);
        std::construct_at(&target, std::move(copy));
    } else if constexpr (Padding >= shortStringCopySize) {
        storeShortText(text, target);
    } else {
        target.assign(text);
    }
}

/// If the next value of `source` is a scalar of `type`, consumes it, stores it in `getTarget()` and returns
/// true. Otherwise it has no effect.
template <class Source, class GetTarget>
[[gnu::always_inline]] inline bool tryReadScalar(Source& source, const Type& type, GetTarget getTarget) {
    if (isIntegerType(type)) {
        std::int64_t integer = 0;
        if (!source.peekInteger(integer)) [[unlikely]]
            return false;
        const Scalar scalar{.kind = TypeKind::signedInteger, .integer = integer};
        if (type.size == sizeof integer && integer >= 0) [[likely]] {
            source.consumeToken();
            std::memcpy(getTarget(), &integer, sizeof integer);
            return true;
        }
        const bool fitsAnySign = static_cast<std::uint64_t>(integer) >> (8 * type.size - 1) == 0;
        if (!fitsAnySign && !holdsInteger(type, scalar)) [[unlikely]]
            return false;
        source.consumeToken();
        storeInteger(scalar, type.size, getTarget());
    } else if (type.kind == TypeKind::string) {
        std::string_view text;
        if (!source.peekString(text)) [[unlikely]]
            return false;
        source.consumeToken();
        storeText<Source::textPadding>(text, getValueAt<std::string>(getTarget()));
    } else if (type.kind == TypeKind::floatingPoint) {
        double real = 0;
        if (!source.peekReal(real) || (type.size != sizeof real && !canNarrowToFloat(real))) [[unlikely]]
            return false;
        source.consumeToken();
        if (type.size == sizeof real)
            getValueAt<double>(getTarget()) = real;
        else
            getValueAt<float>(getTarget()) = static_cast<float>(real);
    } else {
        bool boolean = false;
        if (type.kind != TypeKind::boolean || !source.peekBoolean(boolean))
            return false;
        source.consumeToken();
        getValueAt<bool>(getTarget()) = boolean;
    }
    return true;
}

/// Like tryReadScalar(), for null or a scalar in the optional `value`.
template <class Source>
[[gnu::noinline]] bool tryReadOptional(Source& source, const Type& type, void* value) {
    if (!source.peekNull())
        return tryReadScalar(source, *type.element, [&] { return type.container->append(value); });
    source.consumeToken();
    type.container->clear(value);
    return true;
}

/// Stores `token` and returns true if it needs no conversion to `type`, which may be an optional.
inline bool tryStoreFastPath(const Token& token, const Type& type, void* value) {
    BufferedToken source(token);
    return type.kind == TypeKind::optional ? tryReadOptional(source, type, value)
                                           : tryReadScalar(source, type, [value] { return value; });
}

} // namespace carob::detail
