#pragma once

/// \file
/// Text with attributes on its ranges.

#include <carob/Foundation/Dictionary.h>
#include <carob/Foundation/String.h>

namespace carob {

/// Immutable text in which each range has a dictionary of attributes. Ranges count UTF-16 units.
///
/// Each edit makes a new value in linear time; to build a long one, collect its runs and construct it once.
/// Errors: outOfRange for an index or range past the end. Threads: safe from any, if the attributes are.
class CAROB_EXPORT AttributedString : public detail::ImmutableHandle<detail::emptyAttributedStringWord> {
public:
    /// A range of text with constant attributes.
    struct Run {
        Range range;
        Dictionary attributes;
    };

    using ImmutableHandle::ImmutableHandle;
    AttributedString() noexcept = default;
    explicit AttributedString(const String& text, const Dictionary& attributes = {});

    /// Errors: invalidArgument unless each run starts where the last ended, and together they cover the text.
    [[nodiscard]] static AttributedString fromRuns(const String& text, std::vector<Run> runs);

    [[nodiscard]] String string() const;
    [[nodiscard]] std::size_t length() const { return string().length(); }
    [[nodiscard]] bool empty() const noexcept { return runs().empty(); }

    /// Returns the runs in order. None is empty, and adjacent runs have different attributes.
    [[nodiscard]] std::span<const Run> runs() const noexcept;
    [[nodiscard]] Run runAt(std::size_t index) const;

    /// Nil if that character has no such attribute.
    [[nodiscard]] Id attributeAt(std::size_t index, const String& name) const;

    [[nodiscard]] AttributedString substring(Range range) const;
    [[nodiscard]] AttributedString addingAttributes(Range range, const Dictionary& attributes) const;
    [[nodiscard]] AttributedString settingAttributes(Range range, const Dictionary& attributes) const;
    [[nodiscard]] AttributedString removingAttribute(Range range, const String& name) const;
    [[nodiscard]] AttributedString replacing(Range range, const AttributedString& replacement) const;

    /// The new text takes the attributes of the first character replaced, or else of the one before or after.
    [[nodiscard]] AttributedString replacing(Range range, const String& replacement) const;
    friend AttributedString operator+(const AttributedString& a, const AttributedString& b) {
        return a.replacing({a.length(), 0}, b);
    }

    /// Each run's text, followed by its attributes.
    [[nodiscard]] std::string description() const;
    [[nodiscard]] std::size_t hash() const { return string().hash(); }
    [[nodiscard]] bool operator==(const AttributedString& other) const;

    [[nodiscard]] static Class classObject();
    [[nodiscard]] static AttributedString from(const Id& object);
};

CAROB_EXPORT std::ostream& operator<<(std::ostream& stream, const AttributedString& text);

} // namespace carob

template <> struct std::hash<carob::AttributedString> {
    std::size_t operator()(const carob::AttributedString& text) const { return text.hash(); }
};
