#pragma once

#include "Formats/OpenStep/OpenStepFormat.h"
#include "Formats/PropertyList/SourceFile.h"
#include "SyntaxTree.h"

namespace carob::detail {

/// How the entries of one container are formatted.
struct FormattingStyle {
    std::optional<std::string> indent; ///< Present if each entry starts a line.
    std::string entryPrefix;           ///< The white space before each entry.
    std::string keySeparator;          ///< The text between a key and its value.
    bool quotesKeys = false;
    bool quotesNumbers = false; ///< OpenStep: the container is an array that ends with a quoted number.
    bool hasCommas = false;
    bool hasTrailingComma = false;
};

/// Analyzes the lines and the formatting of a text file, and formats new text to match.
class TextLayout {
public:
    /// `source` and `tree`, which was parsed from it, must outlive this object.
    TextLayout(const SourceFile& source, const SyntaxTree& tree);

    [[nodiscard]] bool isOpenStep() const noexcept {
        return format_ == PropertyListFormat::openStep || format_ == PropertyListFormat::strings;
    }

    /// Whether `node` is the root of a strings file.
    [[nodiscard]] bool isBraceless(const SyntaxNode& node) const noexcept {
        return format_ == PropertyListFormat::strings && &node == &tree_.nodes.front();
    }

    [[nodiscard]] bool isQuotedAt(std::size_t offset) const noexcept {
        return text_[offset] == '"' || text_[offset] == '\'';
    }

    [[nodiscard]] std::string_view lineBreak() const noexcept { return lineBreak_; }

    /// Returns the spaces and tabs before `offset`, if nothing else precedes it on its line.
    [[nodiscard]] std::optional<std::string_view> findIndent(std::size_t offset) const noexcept;

    /// Returns the indent of the line that the value of `node`, or else its key, starts.
    [[nodiscard]] std::optional<std::string_view> findIndent(const SyntaxNode& node) const noexcept;

    /// These return `offset` moved past the adjacent spaces and tabs.
    [[nodiscard]] std::size_t skipSpacesBackward(std::size_t offset) const noexcept;
    [[nodiscard]] std::size_t skipSpaces(std::size_t offset) const noexcept;

    /// Returns `offset` moved past the line break at it, if there is one.
    [[nodiscard]] std::size_t skipLineBreak(std::size_t offset) const noexcept;

    /// Returns the end of the line, before its line break, if only spaces and tabs follow `offset`.
    [[nodiscard]] std::optional<std::size_t> findLineEnd(std::size_t offset) const noexcept;

    /// Whether the line that starts at `lineStart` is the first line or follows a blank line.
    [[nodiscard]] bool startsParagraph(std::size_t lineStart) const noexcept;

    /// Returns the offset of the comma or semicolon after `entry`, if there is one.
    [[nodiscard]] std::optional<std::size_t> findSeparator(const SyntaxNode& entry) const;

    [[nodiscard]] FormattingStyle inferStyle(const SyntaxNode& container) const;

    /// Formats `value` for a line with `indent`, or on a single line if there is no indent.
    [[nodiscard]] std::string formatValue(const SyntaxNode& value, std::optional<std::string_view> indent,
                                          OpenStepQuoting quoting = OpenStepQuoting::conventional) const;

    [[nodiscard]] std::string formatKey(const Id& key, bool isQuoted) const;

    /// Formats an array element without its comma, or a key-value pair with its semicolon in OpenStep.
    [[nodiscard]] std::string formatEntry(const SyntaxNode& entry, const FormattingStyle& style) const;

private:
    /// Appends one line of the JSON writer's output, with the spacing of Xcode. `indent` is the line's
    /// indent.
    void appendXcodeLine(std::string& result, std::string_view line, std::string_view indent) const;

    std::string_view text_;
    const SyntaxTree& tree_;
    PropertyListFormat format_;
    bool asciiOnly_;
    std::string_view lineBreak_ = "\n";
    std::string_view indentStep_;
    bool hasXcodeSpacing_ = false; ///< Whether the file is JSON that has ` : ` after its first key.
};

} // namespace carob::detail
