#pragma once

/// \file
/// The storage of strings, and inline ways to read, hash and compare strings and numbers without a message.
/// For Carob's own hot paths; programs use String and Number.

#include <carob/Foundation/Number.h>
#include <carob/Foundation/Object.h>
#include <carob/Foundation/String.h>
#include <carob/Foundation/detail/Hashing.h>

namespace carob::detail {

/// A string's storage. The bytes follow it. Only a MutableStringObject that holds the sole reference changes
/// it.
class CAROB_EXPORT StringObject : public Object {
    CAROB_LIBRARY_CLASS(StringObject, Object)
public:
    /// Copies the text into the extra bytes.
    StringObject(std::string_view text, std::size_t length) noexcept : StringObject(text.size(), length) {
        char* bytes = reinterpret_cast<char*>(this + 1);
        if (text.size() >= 16 && text.size() <= 32) { // Two overlapping moves cost less than a call.
            std::memcpy(bytes, text.data(), 16);
            std::memcpy(bytes + text.size() - 16, text.data() + text.size() - 16, 16);
        } else if (text.size() >= 8 && text.size() < 16) {
            std::memcpy(bytes, text.data(), 8);
            std::memcpy(bytes + text.size() - 8, text.data() + text.size() - 8, 8);
        } else {
            text.copy(bytes, text.size());
        }
    }
    /// Leaves the extra bytes for the caller to fill.
    StringObject(std::size_t size, std::size_t length) noexcept
        : head_{static_cast<std::uint32_t>(size), static_cast<std::uint32_t>(length)} {}
    ~StringObject() {
        if (head_.index.load(std::memory_order_relaxed)) [[unlikely]]
            deleteIndex();
    }

    CAROB_METHOD(std::string, description, () const);
    CAROB_METHOD(bool, isEqual, (const Id& other) const);
    CAROB_METHOD(std::size_t, hash, () const);
    CAROB_METHOD(Id, copy, () const);
    CAROB_METHOD(int, compare, (const Id& other) const);
    CAROB_METHOD(std::size_t, length, () const);
    CAROB_METHOD(String, uppercaseString, () const);
    CAROB_METHOD(String, lowercaseString, () const);

    // The remaining members apply to immutable storage only.

    [[nodiscard]] std::size_t carobExtraBytes() const noexcept { return head_.size; }
    [[nodiscard]] std::string_view bytes() const noexcept { return head_.bytes(); }

    [[nodiscard]] std::size_t cachedHash() const noexcept {
        const std::size_t cached = head_.hash.load(std::memory_order_relaxed);
        return cached != 0 ? cached : computeHash();
    }

protected:
    StringObject() noexcept = default;

private:
    friend class MutableStringObject;

    [[nodiscard]] std::size_t computeHash() const noexcept;
    void deleteIndex() noexcept;

    StringHead head_;
};
static_assert(sizeof(StringObject) == sizeof(Instance) + sizeof(StringHead));

/// As String::fromValidUTF8() for a long text, copied `chunkSize` bytes at a time. It does not read a chunk
/// again after passing it to `didCopy`.
CAROB_EXPORT [[nodiscard]] String copyInChunks(std::string_view text, std::size_t chunkSize,
                                               FunctionRef<void(std::string_view)> didCopy);

/// A MutableString's object, which keeps its text in an immutable one.
class CAROB_EXPORT MutableStringObject : public StringObject {
    CAROB_LIBRARY_CLASS(MutableStringObject, StringObject)
public:
    MutableStringObject() = default;
    explicit MutableStringObject(String text) noexcept : contents_(std::move(text)) {}

    CAROB_METHOD(Id, mutableCopy, () const);
    CAROB_METHOD(void, appendString, (const String& text));
    CAROB_METHOD(void, setString, (const String& text));

    [[nodiscard]] const String& contents() const noexcept { return contents_; }
    void assign(String text) noexcept;
    void replace(Range range, const String& replacement);

private:
    void splice(Range units, Range bytes, const String& replacement);

    String contents_;          ///< Must be the first member, for stringContents().
    std::size_t capacity_ = 0; ///< Of the storage of `contents_`, if this object allocated it.
};

/// The `chrono` value that a Date or a Number was boxed from, if the seconds as a double do not identify it.
struct TimeTicks {
    const Type* type = nullptr;
    std::uint64_t value = 0;
};

/// A number that cannot be an immediate, or an immediate that received a message.
class CAROB_EXPORT NumberObject : public Object {
    CAROB_LIBRARY_CLASS(NumberObject, Object)
public:
    NumberObject(Scalar value, Word immediate, TimeTicks ticks = {}) noexcept
        : value(value), immediate(immediate), ticks(ticks) {}

    CAROB_METHOD(std::string, description, () const);
    CAROB_METHOD(bool, isEqual, (const Id& other) const);
    CAROB_METHOD(std::size_t, hash, () const);
    CAROB_METHOD(Id, copy, () const);
    CAROB_METHOD(int, compare, (const Id& other) const);
    CAROB_METHOD(bool, boolValue, () const);
    CAROB_METHOD(double, doubleValue, () const);

    const Scalar value;
    const Word immediate; ///< The equal immediate, or 0 if there is none.
    const TimeTicks ticks;
};

/// Whether `word` is an instance of exactly the class `T`, ignoring run-time subclasses for observing.
template <class T> bool hasStorage(Word word) noexcept {
    return isInstance(word) && Header::isa(*toInstance(word)).load(std::memory_order_acquire)->original ==
                                   T::carobRecord_.realized.load(std::memory_order_relaxed);
}

inline bool isImmutableString(Word word) noexcept {
    return tagOf(word) == Tag::string || hasStorage<StringObject>(word);
}
inline bool isMutableString(Word word) noexcept {
    return hasStorage<MutableStringObject>(word);
}
inline bool isString(Word word) noexcept {
    return isImmutableString(word) || isMutableString(word);
}
inline bool isNumber(Word word) noexcept {
    return isImmediateNumber(word) || hasStorage<NumberObject>(word);
}

inline std::size_t hashString(const Handle& string) noexcept {
    const Word word = stringContents(string).word();
    return isImmediate(word) ? hashWord(word) : getValueStorage<StringObject>(word).cachedHash();
}

/// The hash that a string of this text has.
inline std::size_t hashText(std::string_view text) noexcept {
    return text.size() <= shortStringCapacity ? hashWord(encodeShortString(text)) : hashBytes(text);
}

inline bool areStringsEqual(const Handle& a, const Handle& b) noexcept {
    return a.word() == b.word() || stringBytes(a) == stringBytes(b);
}

inline std::size_t hashNumber(Word word) noexcept {
    return tagOf(word) == Tag::integer ? hashWord(static_cast<Word>(decodeImmediateInteger(word)))
                                       : hashScalar(scalarIn(word));
}

/// Whether two values of the scalar `type` are equal as Numbers, among which NaN equals itself.
[[gnu::always_inline]] inline bool areEqualScalars(const Type& type, const void* a, const void* b) noexcept {
    if (type.kind != TypeKind::floatingPoint) {
        constexpr auto load = loadInteger<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>;
        return load(a, type.size) == load(b, type.size);
    }
    const double first = loadScalar(type, a).real;
    const double second = loadScalar(type, b).real;
    return first == second || (__builtin_isnan(first) && __builtin_isnan(second));
}

inline bool areNumbersEqual(Word a, Word b) noexcept {
    if (a == b || (tagOf(a) == Tag::integer && tagOf(b) == Tag::integer))
        return a == b;
    return compareNumbers(a, b) == 0;
}

} // namespace carob::detail
