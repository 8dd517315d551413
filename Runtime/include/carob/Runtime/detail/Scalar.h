#pragma once

/// \file
/// Reading and storing numbers whose type is known only at run time.

#include <carob/Runtime/Type.h>
#include <carob/Runtime/detail/Unaligned.h>

namespace carob::detail {

/// The value of any arithmetic type, held exactly.
struct Scalar {
    TypeKind kind; ///< boolean, signedInteger, unsignedInteger or floatingPoint.
    union {
        std::int64_t integer;
        std::uint64_t unsignedValue; ///< Also for a boolean.
        double real;
    };
};

/// Whether the type is a boolean, an integer, a floating-point type or an enumeration.
constexpr bool isScalar(const Type& type) noexcept {
    return (type.kind >= TypeKind::boolean && type.kind <= TypeKind::floatingPoint) ||
           type.kind == TypeKind::enumeration;
}

constexpr bool isIntegerType(const Type& type) noexcept {
    return type.kind == TypeKind::signedInteger || type.kind == TypeKind::unsignedInteger;
}

/// Loads an integer of `size` bytes (1, 2, 4 or 8) as the type of that size, and widens it to `T8`.
template <class T1, class T2, class T4, class T8>
T8 loadInteger(const void* value, std::size_t size) noexcept {
    if (size == 4)
        return loadUnaligned<T4>(value);
    if (size == 8)
        return loadUnaligned<T8>(value);
    return size == 2 ? T8{loadUnaligned<T2>(value)} : T8{loadUnaligned<T1>(value)};
}

[[gnu::always_inline]] inline Scalar loadScalar(const Type& declared, const void* value) noexcept {
    using namespace std;
    const Type& type = declared.kind == TypeKind::enumeration ? *declared.element : declared;
    if (type.kind == TypeKind::signedInteger)
        return {type.kind, {.integer = loadInteger<int8_t, int16_t, int32_t, int64_t>(value, type.size)}};
    if (type.kind != TypeKind::floatingPoint)
        return {type.kind,
                {.unsignedValue = loadInteger<uint8_t, uint16_t, uint32_t, uint64_t>(value, type.size)}};
    return {
        type.kind,
        {.real = type.size == sizeof(float) ? loadUnaligned<float>(value) : loadUnaligned<double>(value)}};
}

/// Whether the integer `type` can represent a scalar that is not floating-point.
[[gnu::always_inline]] inline bool holdsInteger(const Type& type, Scalar scalar) noexcept {
    const std::size_t unusedBits = 64 - 8 * type.size;
    const auto bits = loadUnaligned<std::uint64_t>(&scalar.unsignedValue);
    const bool isSigned = type.kind == TypeKind::signedInteger;
    if (isSigned != (scalar.kind == TypeKind::signedInteger) && bits >> 63U != 0)
        return false;
    return isSigned ? static_cast<std::int64_t>(bits << unusedBits) >> unusedBits ==
                          static_cast<std::int64_t>(bits)
                    : bits << unusedBits >> unusedBits == bits;
}

/// Stores the low 1, 2, 4 or 8 bytes of a scalar that is not floating-point.
[[gnu::always_inline]] inline void storeInteger(Scalar scalar, std::size_t size, void* value) noexcept {
    const auto bits = loadUnaligned<std::uint64_t>(&scalar.unsignedValue);
    const auto store = [value](auto narrow) { std::memcpy(value, &narrow, sizeof narrow); };
    if (size == 4)
        store(static_cast<std::uint32_t>(bits));
    else if (size == 8)
        store(bits);
    else
        size == 2 ? store(static_cast<std::uint16_t>(bits)) : store(static_cast<std::uint8_t>(bits));
}

/// The slow path of storeScalar(), for every conversion except integer to integer.
CAROB_EXPORT [[nodiscard]] bool convertScalar(Scalar scalar, const Type& type, void* value) noexcept;

/// Stores `scalar` and returns true if `type` represents it exactly. A boolean represents 0 and 1, and an
/// enumeration with named cases represents only those.
[[nodiscard]] inline bool storeScalar(Scalar scalar, const Type& type, void* value) noexcept {
    if (scalar.kind == TypeKind::floatingPoint || !isIntegerType(type))
        return convertScalar(scalar, type, value);
    if (!holdsInteger(type, scalar))
        return false;
    storeInteger(scalar, type.size, value);
    return true;
}

} // namespace carob::detail
