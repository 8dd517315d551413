#pragma once

#include <carob/Runtime/Error.h>
#include <carob/Runtime/Id.h>

#include <cstdint>
#include <optional>
#include <string_view>

namespace carob::detail {

enum class TokenKind : std::uint8_t {
    null,
    boolean,
    integer,
    unsignedValue, ///< An integer of at least 2^63.
    real,
    string,
    object,     ///< A value with no JSON type, such as a Date.
    nullString, ///< The string `$null` in a tree of objects. It means nil where the target type allows nil.
    beginArray,
    beginDictionary,
};

/// The string that Swift's `PropertyListEncoder` writes for nil.
inline constexpr std::string_view propertyListNullString = "$null";

/// A key, a scalar value, or the start of a container.
struct Token {
    TokenKind kind = TokenKind::null;
    std::uint32_t size = 0;
    const char* bytes =
        nullptr; ///< The source text of a string or number, if any. `size` is 0 for an integer.
    union {
        std::int64_t integer = 0;
        std::uint64_t unsignedValue; ///< Also holds a boolean.
        double real;
    };
    const Id* object = nullptr; ///< The source object, if the input is a tree of objects.

    [[nodiscard]] std::string_view text() const noexcept { return {bytes, size}; }
    [[nodiscard]] bool opensContainer() const noexcept { return kind >= TokenKind::beginArray; }
};

/// A predicted key, stored as its JSON text, including both quotes.
struct ExpectedKey {
    /// The key matches nothing if its text exceeds `words`, or if it has a byte that needs an escape.
    explicit ExpectedKey(std::string_view key) noexcept;

    std::uint64_t words[4]{1, 0, 0, 0};
    std::uint64_t masks[4]{}; ///< Selects the bytes of `words` that the text occupies.
};

/// A pull parser over JSON text or a tree of objects. A token that opens a container enters it, and the call
/// that reaches the end of the container leaves it.
///
/// The text of a value is valid until the next call, and the text of a key until its dictionary ends.
///
/// Each subclass is final, and also provides the steps of nextElement() and nextEntry() as non-virtual
/// functions. A loop that is compiled for the subclass uses them to read a value of a known type without a
/// Token. JSONTokens documents them.
class TokenSource {
public:
    TokenSource(const TokenSource&) = delete;
    TokenSource& operator=(const TokenSource&) = delete;
    virtual ~TokenSource() = default;

    virtual Token root() = 0;

    /// Checks that nothing follows the root value, which has been read.
    virtual void checkEnd() = 0;

    /// Reads the next element of the current array. Returns false at its end.
    virtual bool nextElement(Token& element) = 0;

    /// Reads the next entry of the current dictionary. Returns false at its end. `key` never opens a
    /// container.
    virtual bool nextEntry(Token& key, Token& value) = 0;

    /// Skips the container that was just opened, and leaves it.
    virtual void skipContainer() = 0;

    /// Skips to the end of the innermost open container, which is a dictionary or an array, and leaves it.
    virtual void skipRemainingItems(bool isDictionary) = 0;

    /// Consumes the value that starts with `token`, which is the latest token, and returns it as an object.
    virtual Id takeObject(const Token& token) = 0;

    /// Returns the first token of the value for `key` in the dictionary that was just opened, without
    /// advancing.
    virtual std::optional<Token> findValue(std::string_view key) = 0;

    /// Returns a capacity to reserve for the array that was just opened. It may differ from the array's size,
    /// and is 0 if it needs a scan and `canScan` is false.
    virtual std::size_t estimateElementCount(bool canScan) = 0;

    /// Returns the number of elements from the one that is about to be read to the end of its array, or 0 if
    /// it is not known. It may scan them.
    virtual std::size_t countRemainingElements() = 0;

    /// Adds the line and column of the latest token to `error`, if the source has them.
    virtual void locate(Error& error) = 0;

    /// Whether the source itself has thrown. If so, it cannot continue.
    [[nodiscard]] bool hasFailed() const noexcept { return hasFailed_; }

protected:
    TokenSource() = default;

    bool hasFailed_ = false;
};

} // namespace carob::detail
