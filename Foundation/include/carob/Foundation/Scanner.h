#pragma once

/// \file
/// Reading numbers and substrings from text, one after another.

#include <carob/Foundation/CharacterSet.h>
#include <carob/Foundation/Decimal.h>

#include <climits>

namespace carob {

/// The options of a Scanner. The defaults are Cocoa's.
struct ScannerOptions {
    /// The characters that are skipped before each item. An empty set skips nothing.
    CharacterSet charactersToBeSkipped = CharacterSet::whitespacesAndNewlines();
    bool isCaseSensitive = false; ///< Applies to scanString() and scanUpToString().
    std::string locale = {};      ///< The identifier of the locale whose decimal separator numbers use.
};

/// A cursor in a text. Each `scan` function skips the characters to be skipped, and then returns an item and
/// advances past it. If the item is absent, it returns nothing and leaves the location unchanged.
///
/// Decimal numbers may use the digits of any script. Threads: like a standard container.
class CAROB_EXPORT Scanner {
public:
    /// Starts at the beginning of a snapshot of `text`. Errors: invalidArgument for an unknown locale.
    explicit Scanner(String text, ScannerOptions options = {});

    // Moving copies, so that the location is always within the text.
    Scanner(const Scanner&) = default;
    Scanner& operator=(const Scanner&) = default;

    /// Returns the entire text.
    [[nodiscard]] const String& string() const noexcept { return text_; }

    /// Returns the text from the location on.
    [[nodiscard]] String remainingString() const;

    /// Returns the UTF-16 index at which the next scan starts.
    [[nodiscard]] std::size_t location() const noexcept;

    /// Errors: outOfRange past the end; invalidArgument inside a surrogate pair.
    void setLocation(std::size_t location);

    /// Whether only characters to be skipped remain.
    [[nodiscard]] bool isAtEnd() const noexcept;

    /// Replaces ScannerOptions::charactersToBeSkipped.
    void setCharactersToBeSkipped(CharacterSet set) noexcept { skipped_ = std::move(set); }

    /// Replaces ScannerOptions::isCaseSensitive.
    void setCaseSensitive(bool isCaseSensitive) noexcept { isCaseSensitive_ = isCaseSensitive; }

    /// Replaces ScannerOptions::locale. Errors: invalidArgument for an unknown locale.
    void setLocale(LocaleIdentifier locale);

    /// Scans `text`, and returns it as the scanned string spells it. Empty text is never found.
    std::optional<String> scanString(const String& text);

    /// Scans at least one character, up to `text` or, if that is absent, to the end.
    std::optional<String> scanUpToString(const String& text);

    /// Scans one or more members of `set`.
    std::optional<String> scanCharacters(const CharacterSet& set);

    /// Scans at least one character, up to a member of `set` or to the end.
    std::optional<String> scanUpToCharacters(const CharacterSet& set);

    /// Scans one grapheme cluster.
    std::optional<String> scanCharacter();

    /// \name Integers
    /// Each scans an optional sign and decimal digits. A value that the type cannot hold is scanned entirely
    /// and gives the nearest limit. scanUInt64() does not accept a minus sign.
    /// @{
    std::optional<int> scanInt() {
        std::int64_t value = 0;
        if (!scanIntegerInto(value))
            return std::nullopt;
        return value < INT_MIN ? INT_MIN : value > INT_MAX ? INT_MAX : static_cast<int>(value);
    }
    std::optional<std::int64_t> scanInt64() {
        std::int64_t value = 0;
        return scanIntegerInto(value) ? std::optional(value) : std::nullopt;
    }
    std::optional<std::uint64_t> scanUInt64();
    /// @}

    /// Scans hexadecimal digits with an optional `0x`. Overflow gives the maximum.
    std::optional<std::uint64_t> scanHexInt();

    /// Scans a number such as `-1.5`, `.5` or `2e10`. Overflow gives infinity, and underflow gives zero.
    std::optional<double> scanDouble() {
        double value = 0;
        return scanDoubleInto(value) ? std::optional(value) : std::nullopt;
    }

    /// Scans a hexadecimal number such as `0x1.8p3`. The `0x` is optional. Errors: outOfRange if the value is
    /// outside the range of a double.
    std::optional<double> scanHexDouble();

    /// Scans the syntax of scanDouble(). Errors: outOfRange unless a Decimal holds the value exactly.
    std::optional<Decimal> scanDecimal();

private:
    // These return whether they found a number. An inline caller can keep its `std::optional` in registers.
    [[nodiscard]] bool scanIntegerInto(std::int64_t& value);
    [[nodiscard]] bool scanDoubleInto(double& value);

    /// Returns the text that follows the location and the characters to be skipped.
    [[nodiscard]] std::string_view skipCharacters() const noexcept;

    /// Moves the location to the start of `remaining`, which is a suffix of the text.
    void advanceTo(std::string_view remaining) noexcept;

    /// Advances past the first `size` bytes of `remaining` and returns them, unless `size` is 0.
    std::optional<String> consumePrefix(std::string_view remaining, std::size_t size);

    /// Calls `parse` with the remaining text, and advances past what it consumed if it returns a value.
    template <class Parse> auto scanNumber(const Parse& parse);

    String text_;
    CharacterSet skipped_;
    String decimalSeparator_;
    std::size_t offset_ = 0; ///< The location in bytes.

    // A recent location and its offset, from which location() counts UTF-16 units.
    std::size_t countedLocation_ = 0;
    std::size_t countedOffset_ = 0;
    bool isCaseSensitive_;
};

} // namespace carob
