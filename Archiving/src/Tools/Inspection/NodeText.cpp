#include "NodeText.h"

#include <carob/Archiving/NumberLiteral.h>
#include <carob/Archiving/Uid.h>
#include <carob/Foundation/Data.h>
#include <carob/Foundation/Date.h>
#include <carob/Foundation/Null.h>
#include <carob/Foundation/Number.h>
#include <carob/Foundation/detail/TerminalText.h>

#include <algorithm>
#include <format>

namespace carob {
namespace {

void appendScalarText(std::string& text, const Id& value) {
    if (value.is<String>()) {
        const auto string = value.as<String>();
        detail::appendTerminalEscaped(text += '"', string.utf8(), true);
        text += '"';
    } else if (value.is<Number>()) {
        const auto number = value.as<Number>();
        const std::string digits = number.description();
        text += digits;
        if (number.isFloatingPoint() && digits.find_first_not_of("-0123456789") == std::string::npos)
            text += ".0";
    } else if (value.is<NumberLiteral>()) {
        text += value.as<NumberLiteral>()->text();
    } else if (value.is<Data>()) {
        text += value.as<Data>().description();
    } else if (value.is<Null>() || value.is<Date>()) {
        text += plainText(value);
    } else {
        text += std::format("{}({})", classOf(value).name(), escapeControls(plainText(value)));
    }
}

/// Whether `bytes` are UTF-8 with a visible character, and no control character other than white space. A C
/// string of at least three characters may include its terminator.
bool isPrintableText(std::string_view bytes) {
    if (bytes.size() > 3 && bytes.ends_with('\0'))
        bytes.remove_suffix(1);
    return bytes.find_first_not_of(" \t\n\r") != std::string_view::npos && !detail::findInvalidUTF8(bytes) &&
           std::ranges::none_of(bytes, [](unsigned char c) {
               return (c < ' ' && c != '\t' && c != '\n' && c != '\r') || c == 0x7F;
           });
}

} // namespace

void detail::appendDataText(std::string& text, const Data& bytes, const TreeTextOptions& options) {
    const bool isText = options.showsDataAsText && isPrintableText(bytes.view());
    const std::size_t maxSize = isText ? 256 : 32;
    std::size_t size = options.shortensData ? std::min(bytes.size(), maxSize) : bytes.size();
    const bool isShortened = size != bytes.size();
    if (isText) {
        while (isShortened && isContinuationByte(bytes.view()[size]))
            --size;
        detail::appendTerminalEscaped(text += "Data(\"", bytes.view().substr(0, size), true);
        text += isShortened ? "\"…)" : "\")";
    } else {
        text.append("<").append(bytes.slice({0, size}).hex()).append(isShortened ? "…>" : ">");
    }
    if (isShortened)
        text += std::format(" ({} bytes)", bytes.size());
}

void detail::appendWithoutControls(std::string& text, std::string_view suffix) {
    detail::appendTerminalEscaped(text, suffix, false);
}

std::string escapeControls(std::string_view text) {
    std::string escaped;
    detail::appendWithoutControls(escaped, text);
    return escaped;
}

void detail::appendNodeText(std::string& text, const ValueGraph::Node& node) {
    using Kind = ValueGraph::Kind;
    if (node.kind == Kind::scalar)
        return appendScalarText(text, node.value);
    appendWithoutControls(text, node.className.utf8());
    if (node.kind == Kind::object)
        return;
    if (node.className.empty())
        text += node.kind == Kind::array ? "array" : node.kind == Kind::set ? "set" : "dictionary";
    text.append(" (").append(std::to_string(node.edgeCount)) += ')';
}

std::string detail::summarizeNode(const ValueGraph::Node& node, std::size_t maxLength) {
    ValueGraph::Node start = node;
    if (node.value.is<String>() && node.value.as<String>().length() > maxLength)
        start.value = node.value.as<String>().substringTo(maxLength);
    else if (node.value.is<Data>() && node.value.as<Data>().size() > maxLength)
        start.value = node.value.as<Data>().slice({0, maxLength});
    std::string text;
    appendNodeText(text, start);
    if (text.size() <= maxLength)
        return text;
    while (isContinuationByte(text[maxLength]))
        --maxLength;
    return text.substr(0, maxLength) + "…";
}

std::string_view detail::getNodeStyle(const ValueGraph::Node& node) {
    if (node.kind != ValueGraph::Kind::scalar)
        return "container";
    if (node.value.is<Number>())
        return node.value.as<Number>().isBoolean() ? "constant" : "number";
    if (node.value.is<NumberLiteral>())
        return "number";
    return node.value.is<String>() ? "string" : node.value.is<Null>() ? "constant" : "other";
}

} // namespace carob
