#pragma once

/// \file
/// Sets of Unicode code points.

#include <carob/Foundation/String.h>

namespace carob {

/// An immutable set of code points, for searching, trimming, splitting and scanning text. The default value
/// is empty. Threads: safe from any.
class CAROB_EXPORT CharacterSet : public detail::ImmutableHandle<detail::emptyCharacterSetWord> {
public:
    /// The code points from `first` through `last`.
    struct CodePointRange {
        char32_t first; ///< The lowest member.
        char32_t last;  ///< The highest member.
        friend bool operator==(const CodePointRange&, const CodePointRange&) = default;
    };

    using ImmutableHandle::ImmutableHandle;
    CharacterSet() noexcept = default;

    /// Creates the set of the code points in `characters`.
    explicit CharacterSet(const String& characters);

    /// Returns the code points from `first` through `last`. Errors: invalidArgument if `last` is less than
    /// `first` or greater than U+10FFFF.
    [[nodiscard]] static CharacterSet fromRange(char32_t first, char32_t last);

    /// Returns the union of `ranges`. Errors: those of fromRange().
    [[nodiscard]] static CharacterSet fromRanges(std::vector<CodePointRange> ranges);

    /// Parses one of ICU's set patterns, such as `[a-z_]` or `[[:Han:][:Nd:]]`. Errors: syntax, also for a
    /// pattern that contains a string, as `[{ab}]` does.
    [[nodiscard]] static CharacterSet fromPattern(const String& pattern);

    /// Reads the format of bitmapRepresentation(). Errors: syntax, with the offset.
    [[nodiscard]] static CharacterSet fromBitmapRepresentation(const Data& bitmap);

    /// \name Predefined sets
    /// Each is created on first use. The comments name Unicode's general categories.
    /// @{
    [[nodiscard]] static const CharacterSet& controlCharacters(); ///< Cc and Cf.
    [[nodiscard]] static const CharacterSet& whitespaces();       ///< Zs, the tab and U+200B.
    [[nodiscard]] static const CharacterSet& newlines();          ///< U+000A to U+000D, U+0085, Zl and Zp.
    [[nodiscard]] static const CharacterSet& whitespacesAndNewlines(); ///< The union of those two sets.
    [[nodiscard]] static const CharacterSet& decimalDigits();          ///< Nd.
    [[nodiscard]] static const CharacterSet& letters();                ///< L and M.
    [[nodiscard]] static const CharacterSet& lowercaseLetters();       ///< Ll.
    [[nodiscard]] static const CharacterSet& uppercaseLetters();       ///< Lu and Lt.
    [[nodiscard]] static const CharacterSet& capitalizedLetters();     ///< Lt.
    [[nodiscard]] static const CharacterSet& nonBaseCharacters();      ///< M.
    [[nodiscard]] static const CharacterSet& alphanumerics();          ///< L, M and N.
    [[nodiscard]] static const CharacterSet& decomposables();          ///< With a canonical decomposition.
    [[nodiscard]] static const CharacterSet& illegalCharacters();      ///< Cn: unassigned or noncharacter.
    [[nodiscard]] static const CharacterSet& punctuationCharacters();  ///< P.
    [[nodiscard]] static const CharacterSet& symbols();                ///< S.
    /// @}

    /// \name URL components
    /// The characters that need no percent-encoding in each component of a URL.
    /// @{
    [[nodiscard]] static const CharacterSet& urlUserAllowed();
    [[nodiscard]] static const CharacterSet& urlPasswordAllowed();
    [[nodiscard]] static const CharacterSet& urlHostAllowed();
    [[nodiscard]] static const CharacterSet& urlPathAllowed();
    [[nodiscard]] static const CharacterSet& urlQueryAllowed();
    [[nodiscard]] static const CharacterSet& urlFragmentAllowed();
    /// @}

    /// Whether `codePoint` is a member.
    [[nodiscard]] bool contains(char32_t codePoint) const noexcept;

    /// Whether every code point of `text` is a member.
    [[nodiscard]] bool containsAll(const String& text) const noexcept;

    [[nodiscard]] bool empty() const noexcept { return word() == detail::emptyCharacterSetWord; }

    /// Returns the number of code points.
    [[nodiscard]] std::size_t size() const noexcept;

    /// Returns the members as sorted ranges that neither overlap nor are adjacent.
    [[nodiscard]] std::vector<CodePointRange> ranges() const;

    /// Whether every member of `other` is a member of this set.
    [[nodiscard]] bool isSupersetOf(const CharacterSet& other) const;

    /// Whether every member of this set is a member of `other`.
    [[nodiscard]] bool isSubsetOf(const CharacterSet& other) const { return other.isSupersetOf(*this); }

    /// Returns the code points that are not members.
    [[nodiscard]] CharacterSet inverted() const;

    /// \name Set algebra
    /// Each returns a new set, and has an equivalent operator.
    /// @{
    [[nodiscard]] CharacterSet unionWith(const CharacterSet& other) const { return *this | other; }
    [[nodiscard]] CharacterSet intersection(const CharacterSet& other) const { return *this & other; }
    [[nodiscard]] CharacterSet subtracting(const CharacterSet& other) const { return *this - other; }
    [[nodiscard]] CharacterSet symmetricDifference(const CharacterSet& other) const { return *this ^ other; }
    [[nodiscard]] CharacterSet operator|(const CharacterSet& other) const;
    [[nodiscard]] CharacterSet operator&(const CharacterSet& other) const;
    [[nodiscard]] CharacterSet operator-(const CharacterSet& other) const;
    [[nodiscard]] CharacterSet operator^(const CharacterSet& other) const;
    /// @}

    /// Returns Cocoa's bitmap: 8,192 bytes for plane 0, and for each other plane that has members, its number
    /// followed by 8,192 bytes.
    [[nodiscard]] Data bitmapRepresentation() const;

    /// Returns an ASCII pattern that fromPattern() parses to an equal set.
    [[nodiscard]] std::string description() const;
    [[nodiscard]] std::size_t hash() const noexcept;
    [[nodiscard]] bool operator==(const CharacterSet& other) const noexcept;

    [[nodiscard]] static Class classObject();
    [[nodiscard]] static CharacterSet from(const Id& object);
};

/// Writes the description.
CAROB_EXPORT std::ostream& operator<<(std::ostream& stream, const CharacterSet& set);

namespace detail {

/// Returns the predefined set that has Core Foundation's number `identifier`, or null.
CAROB_EXPORT [[nodiscard]] const CharacterSet* findPredefinedCharacterSet(std::int64_t identifier);

/// Returns Core Foundation's number if `set` is a predefined set, its negation if `set` was created by
/// inverting one, and otherwise 0.
CAROB_EXPORT [[nodiscard]] int getPredefinedIdentifier(const CharacterSet& set) noexcept;

/// Returns a distinct object that is equal to `set`, in constant time.
CAROB_EXPORT [[nodiscard]] Id duplicateCharacterSet(const CharacterSet& set);

} // namespace detail
} // namespace carob

template <> struct std::hash<carob::CharacterSet> {
    std::size_t operator()(const carob::CharacterSet& set) const noexcept { return set.hash(); }
};
