#pragma once

/// \file
/// Unicode text: String and MutableString.

#include <carob/Foundation/LocaleIdentifier.h>
#include <carob/Foundation/Range.h>
#include <carob/Foundation/Unicode.h>
#include <carob/Foundation/detail/Immediate.h>

#include <compare>
#include <iosfwd>
#include <iterator>
#include <vector>

namespace carob {

class CharacterSet;
class Data;
class MutableString;
class String;

/// How text is compared or searched. With none set, units are compared literally.
struct CompareOptions {
    bool ignoreCase = false;       ///< By full case folding: "ß" matches "SS".
    bool ignoreDiacritics = false; ///< "é" matches "e".
    bool numeric = false;          ///< Runs of digits order by value. Searching ignores it.
};

/// Unicode's normal forms.
enum class Normalization { nfc, nfd, nfkc, nfkd };

/// The indexes that delimit a line or a paragraph.
struct LineBounds {
    std::size_t start = 0;       ///< The index of the first character.
    std::size_t contentsEnd = 0; ///< The index of the terminator, or `end` if there is none.
    std::size_t end = 0;         ///< The index after the terminator.

    /// Returns the range, including the terminator.
    [[nodiscard]] constexpr Range range() const noexcept { return {start, end - start}; }
    friend constexpr bool operator==(const LineBounds&, const LineBounds&) = default;
};

class CodePoints;

namespace detail {

struct StringIndex;

/// What follows the header of a string's object. Unless the string is mutable, its bytes come next.
struct StringHead {
    static constexpr std::uint32_t mutableMark = UINT32_MAX;

    std::uint32_t size = 0;
    std::uint32_t units = mutableMark;
    mutable std::atomic<std::size_t> hash{0}; ///< Zero until the string has been hashed.
    mutable std::atomic<StringIndex*> index{nullptr};

    [[nodiscard]] std::string_view bytes() const noexcept {
        return {reinterpret_cast<const char*>(this + 1), size};
    }
};

inline const StringHead& stringHeadOf(Word string) noexcept {
    return *reinterpret_cast<const StringHead*>(toInstance(string) + 1);
}

/// The handle that holds a string's text: itself, or for a mutable string the one after its head.
inline const Handle& stringContents(const Handle& string) noexcept {
    if (!isImmediate(string.word()) && stringHeadOf(string.word()).units == StringHead::mutableMark)
        [[unlikely]]
        return *reinterpret_cast<const Handle*>(&stringHeadOf(string.word()) + 1);
    return string;
}

/// The bytes of any handle to a string, such as an Id in a collection. They last as BasicString::utf8() does.
inline std::string_view stringBytes(const Handle& string) noexcept {
    const Handle& contents = stringContents(string);
    return isImmediate(contents.word()) ? viewShortString(contents) : stringHeadOf(contents.word()).bytes();
}

} // namespace detail

/// What String and MutableString share: everything that reads text.
///
/// Text is stored as UTF-8, up to 2 GiB. Lengths, indexes and ranges count UTF-16 units, and finding one
/// takes constant time. A range may split a surrogate pair, which gives lone surrogates; concatenation joins
/// them again. A `locale` is a Locale or an identifier such as "tr" or "de_DE"; the process's own is never
/// used. Errors: outOfRange for an index or range past the end; limitExceeded past 2 GiB.
class CAROB_EXPORT BasicString : public Handle {
public:
    /// The bytes, without copying. They are valid until this handle is modified, moved or destroyed.
    [[nodiscard]] std::string_view utf8() const& noexcept { return detail::stringBytes(*this); }
    /// A temporary gives a copy, so that nothing dangles.
    [[nodiscard]] std::string utf8() const&& { return str(); }
    [[nodiscard]] std::string str() const { return std::string(utf8()); }
    explicit operator std::string() const { return str(); }
    /// Lets the text be passed as a key, a name or any other `std::string_view`, which is valid as utf8() is.
    operator std::string_view() const noexcept { return detail::stringBytes(*this); }
    [[nodiscard]] std::u16string utf16() const { return detail::toUTF16(utf8()); }
    [[nodiscard]] std::u32string utf32() const;

    /// The bytes in any encoding; see encodeText().
    [[nodiscard]] Data encode(std::string_view encoding) const;

    /// In UTF-16 units.
    [[nodiscard]] std::size_t length() const noexcept {
        const Handle& contents = detail::stringContents(*this);
        return detail::isImmediate(contents.word()) ? detail::utf16Length(detail::viewShortString(contents))
                                                    : detail::stringHeadOf(contents.word()).units;
    }
    [[nodiscard]] bool empty() const noexcept { return utf8().empty(); }
    [[nodiscard]] bool isASCII() const noexcept { return length() == utf8().size(); }

    /// Whether the text contains an unpaired surrogate, in which case utf8() is WTF-8 and not strictly UTF-8.
    [[nodiscard]] bool hasLoneSurrogates() const noexcept {
        return detail::findLoneSurrogate(utf8()).has_value();
    }
    [[nodiscard]] std::size_t hash() const noexcept;

    [[nodiscard]] char16_t operator[](std::size_t index) const;
    [[nodiscard]] String substring(Range range) const;
    [[nodiscard]] String substringFrom(std::size_t index) const;
    [[nodiscard]] String substringTo(std::size_t index) const;

    [[nodiscard]] CodePoints codePoints() const;

    /// Returns the grapheme clusters, which are the characters that a user perceives.
    [[nodiscard]] std::vector<String> graphemes() const;

    /// Words and numbers, without spaces and punctuation. Chinese, Japanese and Thai are segmented with a
    /// dictionary.
    [[nodiscard]] std::vector<String> words(LocaleIdentifier locale = {}) const;

    /// Lines without their endings: LF, CR, CRLF, U+0085, U+2028 or U+2029.
    [[nodiscard]] std::vector<String> lines() const;

    /// Returns the bounds of the lines that contain `range`. The terminators are those of lines().
    [[nodiscard]] LineBounds lineBounds(Range range) const;

    /// Returns the bounds of the paragraphs that contain `range`. They end with LF, CR, CRLF or U+2029.
    [[nodiscard]] LineBounds paragraphBounds(Range range) const;

    /// Returns the range of the lines that contain `range`, including the last terminator.
    [[nodiscard]] Range lineRange(Range range) const { return lineBounds(range).range(); }

    /// Returns the range of the paragraphs that contain `range`, including the last terminator.
    [[nodiscard]] Range paragraphRange(Range range) const { return paragraphBounds(range).range(); }

    /// The first match that starts at or after `from`. As in Cocoa, empty text is never found.
    [[nodiscard]] std::optional<Range> find(const String& text, CompareOptions options = {},
                                            std::size_t from = 0) const;
    [[nodiscard]] std::optional<Range> findLast(const String& text, CompareOptions options = {}) const;

    /// Every match that does not overlap an earlier one.
    [[nodiscard]] std::vector<Range> findAll(const String& text, CompareOptions options = {}) const;

    /// \name Searching within a range
    /// Each finds only matches that lie entirely within `range`. The results index the entire string.
    /// @{
    [[nodiscard]] std::optional<Range> findInRange(const String& text, Range range,
                                                   CompareOptions options = {}) const;
    [[nodiscard]] std::optional<Range> findLastInRange(const String& text, Range range,
                                                       CompareOptions options = {}) const;
    [[nodiscard]] std::vector<Range> findAllInRange(const String& text, Range range,
                                                    CompareOptions options = {}) const;
    /// @}

    /// Returns the range of the first member of `set` within `range`, which is by default the entire string.
    [[nodiscard]] std::optional<Range> findCharacter(const CharacterSet& set,
                                                     std::optional<Range> range = {}) const;

    /// Returns the range of the last member of `set` within `range`, which is by default the entire string.
    [[nodiscard]] std::optional<Range> findLastCharacter(const CharacterSet& set,
                                                         std::optional<Range> range = {}) const;

    /// Returns the longest prefix of this text that matches a prefix of `other`. It never splits a code
    /// point.
    [[nodiscard]] String commonPrefix(const String& other, CompareOptions options = {}) const;

    /// These three are true for empty text.
    [[nodiscard]] bool contains(const String& text, CompareOptions options = {}) const;
    [[nodiscard]] bool hasPrefix(const String& text, CompareOptions options = {}) const;
    [[nodiscard]] bool hasSuffix(const String& text, CompareOptions options = {}) const;

    [[nodiscard]] String replacing(Range range, const String& replacement) const;
    [[nodiscard]] String replacingAll(const String& text, const String& replacement,
                                      CompareOptions options = {}) const;

    /// The parts between separators, empty ones included.
    [[nodiscard]] std::vector<String> split(const String& separator) const;

    /// Returns the parts between members of `separators`, empty ones included.
    [[nodiscard]] std::vector<String> split(const CharacterSet& separators) const;

    /// Returns the text without leading and trailing members of `set`.
    [[nodiscard]] String trimmed(const CharacterSet& set) const;

    /// Returns the text without leading and trailing white space, or without leading and trailing
    /// `characters`.
    [[nodiscard]] String trimmed() const;
    [[nodiscard]] String trimmed(const String& characters) const;

    /// \name Lenient conversions
    /// Each skips white space, parses the number that follows and ignores the remaining text. The result is 0
    /// if there is no number, and the nearest limit or infinity on overflow. Number::parse() is strict.
    /// @{
    [[nodiscard]] int intValue() const;
    [[nodiscard]] std::int64_t integerValue() const;
    [[nodiscard]] double doubleValue() const;
    /// @}

    /// Whether the text starts with one of `YyTt` or a digit from 1 to 9, after any white space, sign and
    /// zeros.
    [[nodiscard]] bool boolValue() const;

    [[nodiscard]] String uppercased(LocaleIdentifier locale = {}) const;
    [[nodiscard]] String lowercased(LocaleIdentifier locale = {}) const;
    [[nodiscard]] String capitalized(LocaleIdentifier locale = {}) const;
    [[nodiscard]] String normalized(Normalization form = Normalization::nfc) const;

    /// The form that compare() and find() use under these options.
    [[nodiscard]] String folded(CompareOptions options = {.ignoreCase = true}) const;

    /// Returns a negative value, zero or a positive value as this text precedes, equals or follows `other`.
    /// Ignoring case or diacritics also ignores how accents are composed.
    [[nodiscard]] int compare(const String& other, CompareOptions options = {}) const;

    /// Compares this text with `other` by the collation rules of `locale`.
    [[nodiscard]] int localizedCompare(const String& other, LocaleIdentifier locale,
                                       CompareOptions options = {}) const;

    friend bool operator==(const BasicString& a, const BasicString& b) noexcept {
        return a.word() == b.word() || a.utf8() == b.utf8();
    }
    friend bool operator==(const BasicString& a, std::string_view b) noexcept { return a.utf8() == b; }
    friend std::strong_ordering operator<=>(const BasicString& a, const BasicString& b) noexcept {
        return detail::compareText(a.utf8(), b.utf8()) <=> 0;
    }
    friend std::strong_ordering operator<=>(const BasicString& a, std::string_view b) noexcept {
        return detail::compareText(a.utf8(), b) <=> 0;
    }

protected:
    using Handle::Handle;
};

/// Immutable text. Up to seven bytes need no allocation. Threads: safe from any.
class CAROB_EXPORT String : public detail::ImmutableHandle<detail::emptyStringWord, BasicString> {
public:
    using ImmutableHandle::ImmutableHandle;
    String() noexcept = default;

    /// From UTF-8, which may hold zero bytes. Errors: invalidEncoding, with the offset.
    String(std::string_view utf8);
    String(const std::string& utf8) : String(std::string_view(utf8)) {}
    String(const char* utf8);
    String(std::nullptr_t) = delete;

    /// A snapshot, which shares the bytes until the original changes.
    String(const MutableString& text) noexcept;

    /// Lone surrogates are kept. Errors: invalidEncoding for a code point past U+10FFFF.
    explicit String(std::u16string_view utf16);
    explicit String(std::u32string_view utf32);

    /// From text that the caller has already validated, which may hold lone surrogates.
    [[nodiscard]] static String fromValidUTF8(std::string_view text);

    /// From bytes in any encoding; see decodeText().
    [[nodiscard]] static String decode(const Data& bytes, std::string_view encoding);

    /// Joins any range of things that convert to String, an Array of strings included.
    template <class Parts = std::initializer_list<String>>
    [[nodiscard]] static String join(const Parts& parts, const String& separator = {}) {
        std::string text;
        bool isFirst = true;
        for (const auto& part : parts) {
            if (!std::exchange(isFirst, false))
                detail::appendText(text, separator.utf8());
            String partText;
            if constexpr (std::is_same_v<decltype(part), const Id&>)
                partText = from(part);
            else
                partText = part;
            detail::appendText(text, partText.utf8());
        }
        return fromValidUTF8(text);
    }

    [[nodiscard]] static Class classObject();
    [[nodiscard]] static String from(const Id& object);
};

/// Text that changes in place. Copies of the handle refer to the same text.
/// Threads: like a standard container. Appending takes constant amortized time for each byte.
class CAROB_EXPORT MutableString : public detail::MutableHandle<BasicString> {
public:
    using MutableHandle::MutableHandle;
    MutableString();
    explicit MutableString(const String& text);

    void assign(const String& text) const;
    void append(const String& text) const;
    const MutableString& operator+=(const String& text) const {
        append(text);
        return *this;
    }
    void insert(std::size_t index, const String& text) const { replace({index, 0}, text); }
    void remove(Range range) const { replace(range, {}); }
    void replace(Range range, const String& replacement) const;

    /// Returns the number of matches.
    std::size_t replaceAll(const String& text, const String& replacement, CompareOptions options = {}) const;
    void clear() const { assign({}); }

    [[nodiscard]] static Class classObject();

    /// The same object. Errors: typeMismatch for an immutable string.
    [[nodiscard]] static MutableString from(const Id& object);
};

/// The code points of a snapshot of some text, as a forward range.
class CodePoints {
public:
    /// Gives each code point; it lasts as long as its CodePoints.
    class Iterator {
    public:
        using iterator_category = std::forward_iterator_tag;
        using value_type = char32_t;
        using difference_type = std::ptrdiff_t;

        Iterator() = default;
        explicit Iterator(std::string_view remaining) noexcept : remaining_(remaining) {}

        char32_t operator*() const noexcept {
            std::size_t offset = 0;
            return detail::nextCodePoint(remaining_, offset);
        }
        Iterator& operator++() noexcept {
            remaining_.remove_prefix(detail::sequenceSize(remaining_.front()));
            return *this;
        }
        Iterator operator++(int) noexcept { return std::exchange(*this, ++Iterator(*this)); }
        bool operator==(const Iterator& other) const noexcept {
            return remaining_.size() == other.remaining_.size();
        }

    private:
        std::string_view remaining_;
    };

    explicit CodePoints(String text) noexcept : text_(std::move(text)) {}
    [[nodiscard]] Iterator begin() const noexcept { return Iterator(text_.utf8()); }
    [[nodiscard]] Iterator end() const noexcept { return {}; }

private:
    String text_;
};

CAROB_EXPORT [[nodiscard]] String operator+(const String& a, const String& b);

/// \cond
// C++26 adds `std::string + std::string_view`, with which the overload above would be ambiguous.
template <class A, class B>
    requires(std::same_as<std::remove_cvref_t<A>, std::string> &&
             std::derived_from<std::remove_cvref_t<B>, BasicString>) ||
            (std::same_as<std::remove_cvref_t<B>, std::string> &&
             std::derived_from<std::remove_cvref_t<A>, BasicString>)
[[nodiscard]] String operator+(A&& a, B&& b) {
    return String(a) + String(b);
}
/// \endcond

CAROB_EXPORT std::ostream& operator<<(std::ostream& stream, const BasicString& text);

} // namespace carob

template <> struct std::hash<carob::String> {
    std::size_t operator()(const carob::String& text) const noexcept { return text.hash(); }
};
