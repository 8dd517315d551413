#pragma once

/// \file
/// The values that live in a handle's word, with no storage, and the bases of handles that are never nil.

#include <carob/Runtime/Id.h>
#include <carob/Runtime/detail/Unaligned.h>

#include <bit>
#include <string_view>

namespace carob::detail {

static_assert(sizeof(Word) == 8 && std::endian::native == std::endian::little,
              "Carob needs a little-endian 64-bit target");

/// The low three bits of a word.
enum class Tag : Word {
    instance,      ///< Or nil.
    integer,       ///< 61 bits, signed.
    unsignedValue, ///< 61 bits, unsigned.
    real,          ///< A packed double.
    string,        ///< The size in the rest of the low byte, then up to seven bytes of text.
    date,          ///< A packed double: seconds since 2001.
    float32,       ///< A float, in the high half.
    constant,      ///< One of the words below.
};

constexpr Tag tagOf(Word word) noexcept {
    return static_cast<Tag>(word & tagMask);
}
constexpr Word tagged(Tag tag, Word payload) noexcept {
    return payload << 3U | static_cast<Word>(tag);
}

inline constexpr Word falseWord = tagged(Tag::constant, 0);
inline constexpr Word trueWord = tagged(Tag::constant, 1);
inline constexpr Word nullWord = tagged(Tag::constant, 2);
inline constexpr Word emptyArrayWord = tagged(Tag::constant, 3);
inline constexpr Word emptyDictionaryWord = tagged(Tag::constant, 4);
inline constexpr Word emptySetWord = tagged(Tag::constant, 5);
inline constexpr Word emptyOrderedSetWord = tagged(Tag::constant, 6);
inline constexpr Word emptyDataWord = tagged(Tag::constant, 7);
inline constexpr Word emptyURLWord = tagged(Tag::constant, 8);
inline constexpr Word emptyUUIDWord = tagged(Tag::constant, 9);
inline constexpr Word emptyDecimalWord = tagged(Tag::constant, 10);
inline constexpr Word emptyValueWord = tagged(Tag::constant, 11);
inline constexpr Word emptyIndexSetWord = tagged(Tag::constant, 12);
inline constexpr Word emptyIndexPathWord = tagged(Tag::constant, 13);
inline constexpr Word emptyAttributedStringWord = tagged(Tag::constant, 14);
inline constexpr Word rootLocaleWord = tagged(Tag::constant, 15);
inline constexpr Word emptyCharacterSetWord = tagged(Tag::constant, 16);
inline constexpr Word emptyDateIntervalWord = tagged(Tag::constant, 17);
inline constexpr Word emptyUnitWord = tagged(Tag::constant, 18);
inline constexpr Word emptyMeasurementWord = tagged(Tag::constant, 19);
inline constexpr Word emptyStringWord = tagged(Tag::string, 0);
inline constexpr Word zeroWord = tagged(Tag::integer, 0);
inline constexpr Word referenceDateWord = tagged(Tag::date, 0);

constexpr bool isEmptyCollectionWord(Word word) noexcept {
    return word == emptyArrayWord || word == emptyDictionaryWord || word == emptySetWord ||
           word == emptyOrderedSetWord;
}

constexpr bool isBooleanWord(Word word) noexcept {
    return word == falseWord || word == trueWord;
}
constexpr bool isImmediateNumber(Word word) noexcept {
    const Tag tag = tagOf(word);
    return (tag >= Tag::integer && tag <= Tag::real) || tag == Tag::float32 || isBooleanWord(word);
}

constexpr Word encodeImmediateInteger(std::int64_t value) noexcept {
    return tagged(Tag::integer, static_cast<Word>(value));
}
constexpr std::int64_t decodeImmediateInteger(Word word) noexcept {
    return static_cast<std::int64_t>(word) >> 3U;
}
constexpr bool fitsIntegerWord(std::int64_t value) noexcept {
    return decodeImmediateInteger(encodeImmediateInteger(value)) == value;
}

/// A packed double keeps its sign, its whole fraction, and 8 of its 11 exponent bits. That covers both zeros
/// and the magnitudes from about 1e-38 to 1e38.
inline constexpr Word packedExponentBias = Word{896} << 53U;

/// The word for a double, or 0 if it needs storage.
constexpr Word packDouble(Tag tag, double value) noexcept {
    const Word signLast = std::rotl(std::bit_cast<Word>(value), 1);
    if (signLast <= 1)
        return tagged(tag, signLast);
    const Word payload = signLast - packedExponentBias;
    return payload > 1 && payload >> 61U == 0 ? tagged(tag, payload) : 0;
}
constexpr double unpackDouble(Word word) noexcept {
    const Word payload = word >> 3U;
    return std::bit_cast<double>(std::rotr(payload <= 1 ? payload : payload + packedExponentBias, 1));
}

/// The word for a number, or 0 if it needs storage.
template <class T> constexpr Word encodeImmediateNumber(T value) noexcept {
    if constexpr (std::is_same_v<T, bool>)
        return value ? trueWord : falseWord;
    else if constexpr (std::is_same_v<T, float>)
        return tagged(Tag::float32, Word{std::bit_cast<std::uint32_t>(value)} << 29U);
    else if constexpr (std::is_floating_point_v<T>)
        return packDouble(Tag::real, value);
    else if constexpr (std::is_signed_v<T>)
        return fitsIntegerWord(value) ? encodeImmediateInteger(value) : 0;
    else
        return Word{value} >> 61U == 0 ? tagged(Tag::unsignedValue, value) : 0;
}

inline constexpr std::size_t shortStringCapacity = 7;

/// The word for valid text of at most `shortStringCapacity` bytes.
constexpr Word encodeShortString(std::string_view text) noexcept {
    const std::size_t size = text.size();
    const auto byte = [&](std::size_t i) { return Word{static_cast<unsigned char>(text[i])} << (8 * i); };
    const auto four = [&](std::size_t i) {
        return std::is_constant_evaluated() ? byte(i) | byte(i + 1) | byte(i + 2) | byte(i + 3)
                                            : Word{loadUnaligned<std::uint32_t>(text.data() + i)} << (8 * i);
    };
    // Overlapping loads are faster than a loop.
    const Word bytes = size >= 4  ? four(0) | four(size - 4)
                       : size > 0 ? byte(0) | byte(size / 2) | byte(size - 1)
                                  : 0;
    return bytes << 8U | tagged(Tag::string, size);
}

/// The text of a short string. It is stored in the handle, so it is valid until the handle is moved, assigned
/// or destroyed.
inline std::string_view viewShortString(const Handle& handle) noexcept {
    return {reinterpret_cast<const char*>(&handle) + 1, (handle.word() & 0xFFU) >> 3U};
}

/// These accept every immediate except the empty collections.
CAROB_EXPORT Class getImmediateValueClass(Word word);
CAROB_EXPORT Id materializeImmediate(Word word);

/// Throws nilValue or typeMismatch, saying that `object` is not an `expected`.
CAROB_EXPORT [[noreturn]] void throwNotAValue(const Id& object, std::string_view expected);

/// The base of an immutable value: it starts as the immediate `Empty`, and is that again once moved from.
template <Word Empty, class Base = Handle> class ImmutableHandle : public Base {
public:
    constexpr ImmutableHandle() noexcept : Base(Adopt{}, Empty) {}
    constexpr ImmutableHandle(Adopt adopt, Word word) noexcept : Base(adopt, word) {}
    ImmutableHandle(const ImmutableHandle&) noexcept = default;
    ImmutableHandle(ImmutableHandle&& other) noexcept : Base(Adopt{}, other.leakWord()) {}
    ImmutableHandle& operator=(const ImmutableHandle&) noexcept = default;
    ImmutableHandle& operator=(ImmutableHandle&& other) noexcept {
        const Id previous(Adopt{}, this->exchangeWord(other.leakWord()));
        return *this;
    }

    /// Gives up the reference without releasing it, and becomes empty.
    [[nodiscard]] Word leakWord() noexcept { return this->exchangeWord(Empty); }

protected:
    /// Takes over an object that the caller knows to be of the right class.
    template <std::same_as<Id> I>
    explicit ImmutableHandle(I object) noexcept : Base(Adopt{}, object.leakWord()) {}
    ~ImmutableHandle() = default;
};

/// The base of a mutable value: it always has storage, and moving it copies the reference.
template <class Base = Handle> class MutableHandle : public Base {
public:
    MutableHandle(Adopt adopt, Word word) noexcept : Base(adopt, word) {}
    MutableHandle(const MutableHandle&) noexcept = default;
    MutableHandle& operator=(const MutableHandle&) noexcept = default;

protected:
    /// Takes over an object that the caller knows to be of the right class.
    template <std::same_as<Id> I>
    explicit MutableHandle(I object) noexcept : Base(Adopt{}, object.leakWord()) {}
    ~MutableHandle() = default;
};

/// The storage of a handle that is known to have some, of that class.
template <class T> T& getValueStorage(Word word) noexcept {
    [[assume(word != 0)]];
    return static_cast<T&>(*toInstance(word));
}

} // namespace carob::detail
