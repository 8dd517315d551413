#include "TextLayout.h"

#include "Comments.h"
#include "Formats/JSON/JSONStream.h"
#include "Formats/XML/XMLFormat.h"

#include <carob/Foundation/String.h>

namespace carob::detail {

namespace {

bool isNumericString(const SyntaxNode& node) {
    return node.scalar.is<String>() && isOpenStepNumber(String::from(node.scalar).str());
}

/// Returns the offset that follows the JSON string at `offset`, or `offset` if no string starts there.
std::size_t skipJSONString(std::string_view text, std::size_t offset) {
    if (offset >= text.size() || text[offset] != '"')
        return offset;
    for (++offset; offset < text.size() && text[offset] != '"';)
        offset += text[offset] == '\\' ? 2 : 1;
    return std::min(offset + 1, text.size());
}

bool hasSpaceAfterFirstKey(std::string_view json) {
    for (std::size_t offset = json.find('"'); offset != std::string_view::npos;
         offset = json.find('"', offset)) {
        offset = skipJSONString(json, offset);
        if (json.substr(offset).starts_with(':') || json.substr(offset).starts_with(" :"))
            return json.substr(offset).starts_with(" : ");
    }
    return false;
}

} // namespace

TextLayout::TextLayout(const SourceFile& source, const SyntaxTree& tree)
    : text_(source.content().view()), tree_(tree), format_(source.format()), asciiOnly_(!source.isUnicode()),
      indentStep_(format_ == PropertyListFormat::json ? "  " : "\t"),
      hasXcodeSpacing_(format_ == PropertyListFormat::json && hasSpaceAfterFirstKey(text_)) {
    if (const std::size_t first = text_.find_first_of("\r\n"); first != std::string_view::npos)
        lineBreak_ = text_.substr(first, skipLineBreak(first) - first);
    for (const SyntaxNode& node : tree.nodes) {
        if (node.children.empty() || node.isReference || isBraceless(node))
            continue;
        const auto outer = findIndent(node.start());
        const auto inner = findIndent(node.children.front()->start());
        if (outer && inner && inner->size() >= outer->size()) {
            indentStep_ = inner->substr(outer->size());
            break;
        }
    }
}

std::optional<std::string_view> TextLayout::findIndent(std::size_t offset) const noexcept {
    const std::size_t start = skipSpacesBackward(offset);
    if (start != 0 && text_[start - 1] != '\n' && text_[start - 1] != '\r')
        return {};
    return text_.substr(start, offset - start);
}

std::optional<std::string_view> TextLayout::findIndent(const SyntaxNode& node) const noexcept {
    const auto valueIndent = findIndent(node.range.begin);
    return valueIndent ? valueIndent : findIndent(node.start());
}

std::size_t TextLayout::skipSpacesBackward(std::size_t offset) const noexcept {
    return text_.substr(0, offset).find_last_not_of(" \t") + 1;
}

std::size_t TextLayout::skipSpaces(std::size_t offset) const noexcept {
    return std::min(text_.find_first_not_of(" \t", offset), text_.size());
}

std::size_t TextLayout::skipLineBreak(std::size_t offset) const noexcept {
    offset += text_.substr(offset).starts_with('\r') ? 1 : 0;
    return offset + (text_.substr(offset).starts_with('\n') ? 1 : 0);
}

std::optional<std::size_t> TextLayout::findLineEnd(std::size_t offset) const noexcept {
    offset = skipSpaces(offset);
    return offset == text_.size() || skipLineBreak(offset) != offset ? std::optional(offset) : std::nullopt;
}

bool TextLayout::startsParagraph(std::size_t lineStart) const noexcept {
    return lineStart == 0 ||
           findIndent(lineStart - (text_.substr(0, lineStart).ends_with("\r\n") ? 2 : 1)).has_value();
}

std::optional<std::size_t> TextLayout::findSeparator(const SyntaxNode& entry) const {
    if (format_ == PropertyListFormat::xml)
        return {};
    const std::size_t next = findNextToken(text_, entry.range.end);
    return text_[next] == ',' || text_[next] == ';' ? std::optional(next) : std::nullopt;
}

FormattingStyle TextLayout::inferStyle(const SyntaxNode& container) const {
    const bool isXML = format_ == PropertyListFormat::xml;
    const SyntaxNode* last = container.children.empty() ? nullptr : container.children.back();
    FormattingStyle style;
    style.hasCommas = !isXML && (!isOpenStep() || container.kind == ContainerKind::array);
    style.hasTrailingComma = isOpenStep() && (!last || findSeparator(*last));
    style.quotesKeys = last && !last->key.isNil()
                           ? isQuotedAt(last->start()) && isQuotedAt(container.children[0]->start())
                           : isBraceless(container);
    style.quotesNumbers = last && last->key.isNil() && isQuotedAt(last->start()) && isNumericString(*last);
    if (isBraceless(container))
        style.indent = last ? findIndent(last->start()).value_or("") : "";
    else if (!last)
        style.indent = std::string(findIndent(container).value_or("")).append(indentStep_);
    else
        style.indent = findIndent(last->start());

    style.keySeparator = isOpenStep() ? " = " : isXML ? "" : hasXcodeSpacing_ ? " : " : ": ";
    if (isXML && style.indent)
        style.keySeparator = std::string(lineBreak_) + *style.indent;
    if (last && !last->key.isNil() && last->keyRange.begin != last->range.begin) {
        const std::string_view existing =
            text_.substr(last->keyRange.end, last->range.begin - last->keyRange.end);
        if (existing.size() <= 3 && existing.find_first_not_of(" =:") == std::string_view::npos)
            style.keySeparator = existing;
    }

    if (style.indent) {
        style.entryPrefix = std::string(lineBreak_) + *style.indent;
    } else if (last && container.children.size() > 1) {
        const std::size_t start = skipSpacesBackward(last->start());
        style.entryPrefix = text_.substr(start, last->start() - start);
    } else if (style.keySeparator.ends_with(' ') && !isXML) {
        style.entryPrefix = " ";
    }
    return style;
}

void TextLayout::appendXcodeLine(std::string& result, std::string_view line, std::string_view indent) const {
    if (const std::size_t keyEnd = skipJSONString(line, 0); line.substr(keyEnd).starts_with(": ")) {
        result.append(line.substr(0, keyEnd)).append(" : ");
        line.remove_prefix(keyEnd + 2);
    }
    // An empty container has a blank line between its brackets.
    if (line.starts_with("{}") || line.starts_with("[]")) {
        result.append(1, line.front()).append(lineBreak_).append(lineBreak_).append(indent);
        line.remove_prefix(1);
    }
    result += line;
}

std::string TextLayout::formatValue(const SyntaxNode& value, std::optional<std::string_view> indent,
                                    OpenStepQuoting quoting) const {
    const bool isJSON = format_ == PropertyListFormat::json;
    const bool isXML = format_ == PropertyListFormat::xml;
    const char writerLineBreak = isJSON ? '\n' : '\r';
    const OpenStepStyle openStepStyle{.lineBreak = writerLineBreak,
                                      .quoting = quoting,
                                      .scalars = tree_.hasTypedScalars ? OpenStepScalars::gnustep
                                                                       : OpenStepScalars::unsupported,
                                      .isFragment = true};
    const XMLStyle xmlStyle{.lineBreak = writerLineBreak, .asciiOnly = asciiOnly_, .shortestReals = true};
    OutputBuffer out;
    emitSyntaxNode(value, *(isJSON  ? makeJSONWriter(out, {.pretty = indent.has_value()})
                            : isXML ? makeXMLWriter(out, xmlStyle)
                                    : makeOpenStepWriter(out, openStepStyle)));

    // Replace the writer's line breaks and indentation with the file's.
    const std::string_view writerIndentStep = isJSON ? "  " : "\t";
    std::string result;
    std::string lineIndent(indent.value_or(""));
    for (std::string_view remaining = out.view();;) {
        const std::size_t lineSize = remaining.find(writerLineBreak);
        if (hasXcodeSpacing_ && indent)
            appendXcodeLine(result, remaining.substr(0, lineSize), lineIndent);
        else
            result += remaining.substr(0, lineSize);
        if (lineSize == std::string_view::npos)
            return result;
        if (indent)
            result += lineBreak_;
        else if (!isXML)
            result += ' ';
        lineIndent = indent.value_or("");
        for (remaining.remove_prefix(lineSize + 1); remaining.starts_with(writerIndentStep);
             remaining.remove_prefix(writerIndentStep.size()))
            lineIndent += indent ? indentStep_ : "";
        result += lineIndent;
    }
}

std::string TextLayout::formatKey(const Id& key, bool isQuoted) const {
    SyntaxNode node;
    node.scalar = key;
    std::string text =
        formatValue(node, {}, isQuoted ? OpenStepQuoting::always : OpenStepQuoting::conventional);
    if (format_ != PropertyListFormat::xml)
        return text;
    constexpr std::size_t tagSize = std::string_view("<string>").size();
    return "<key>" + text.substr(tagSize, text.size() - 2 * tagSize - 1) + "</key>";
}

std::string TextLayout::formatEntry(const SyntaxNode& entry, const FormattingStyle& style) const {
    const bool isQuoted =
        format_ == PropertyListFormat::strings || (style.quotesNumbers && isNumericString(entry));
    std::string value =
        formatValue(entry, style.indent, isQuoted ? OpenStepQuoting::always : OpenStepQuoting::conventional);
    if (entry.key.isNil())
        return value;
    return formatKey(entry.key, style.quotesKeys) + style.keySeparator + value + (isOpenStep() ? ";" : "");
}

} // namespace carob::detail
