#include <carob/Runtime/detail/Scalar.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace carob::detail {

namespace {

/// Converts `scalar` to an integer in place. Returns false unless it is integral and fits 64 bits.
bool convertToInteger(Scalar& scalar) noexcept {
    if (scalar.kind != TypeKind::floatingPoint)
        return true;
    const double real = scalar.real;
    if (!(real >= -0x1p63 && real < 0x1p64) || std::trunc(real) != real)
        return false;
    scalar = real < 0
                 ? Scalar{TypeKind::signedInteger, {.integer = static_cast<std::int64_t>(real)}}
                 : Scalar{TypeKind::unsignedInteger, {.unsignedValue = static_cast<std::uint64_t>(real)}};
    return true;
}

template <class T> bool storeReal(Scalar scalar, void* value) noexcept {
    T real = 0;
    if (scalar.kind == TypeKind::floatingPoint) {
        if (std::isfinite(scalar.real) && std::abs(scalar.real) > std::numeric_limits<T>::max())
            return false;
        real = static_cast<T>(scalar.real);
        if (real != scalar.real && !std::isnan(real))
            return false;
    } else {
        real = scalar.kind == TypeKind::signedInteger ? static_cast<T>(scalar.integer)
                                                      : static_cast<T>(scalar.unsignedValue);
        Scalar back{TypeKind::floatingPoint, {.real = real}};
        if (!convertToInteger(back) || loadUnaligned<std::uint64_t>(&back.unsignedValue) !=
                                           loadUnaligned<std::uint64_t>(&scalar.unsignedValue))
            return false;
    }
    std::memcpy(value, &real, sizeof real);
    return true;
}

} // namespace

bool convertScalar(Scalar scalar, const Type& type, void* value) noexcept {
    if (type.kind == TypeKind::floatingPoint)
        return type.size == sizeof(float) ? storeReal<float>(scalar, value)
                                          : storeReal<double>(scalar, value);
    if (!convertToInteger(scalar))
        return false;
    const auto bits = loadUnaligned<std::int64_t>(&scalar.integer);
    if (type.kind == TypeKind::boolean) {
        if (bits != 0 && bits != 1)
            return false;
        storeInteger(scalar, sizeof(bool), value);
        return true;
    }
    if (type.kind != TypeKind::enumeration)
        return isIntegerType(type) && storeScalar(scalar, type, value);
    return (type.cases.empty() || std::ranges::count(type.cases, bits, &NamedValue::value) != 0) &&
           storeScalar(scalar, *type.element, value);
}

} // namespace carob::detail
