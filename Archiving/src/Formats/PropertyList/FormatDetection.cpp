#include "FormatDetection.h"

#include "Formats/JSON/JSONStream.h"
#include "Streaming/TextScanner.h"

#include <algorithm>

namespace carob::detail {

namespace {

std::string_view skipSpaceAndComments(std::string_view text) noexcept {
    for (text = trimWhiteSpace(text); text.starts_with("//") || text.starts_with("/*");) {
        const bool isBlock = text[1] == '*';
        const std::size_t end = isBlock ? text.find("*/", 2) : text.find_first_of("\r\n");
        if (end == std::string_view::npos)
            break;
        text = trimWhiteSpace(text.substr(end + (isBlock ? 2 : 1)));
    }
    return text;
}

/// Returns the text after the quoted string at the start of `text`.
std::string_view skipQuotedString(std::string_view text) noexcept {
    for (std::size_t i = 1; i < text.size(); i += text[i] == '\\' ? 2 : 1)
        if (text[i] == '"')
            return trimWhiteSpace(text.substr(i + 1));
    return {};
}

/// Whether `text`, ignoring comments, starts as only a JSON container can. The JSON reader then reports any
/// comment.
bool startsAsJSONContainer(std::string_view text) noexcept {
    text = skipSpaceAndComments(text);
    if (!text.starts_with('{'))
        return text.starts_with('[');
    text = skipSpaceAndComments(text.substr(1));
    return text.starts_with('"') && skipSpaceAndComments(skipQuotedString(text)).starts_with(':');
}

bool isJSONScalar(std::string_view text) {
    try {
        DiscardingSink sink;
        readJSON(text, sink, {}, false);
        return true;
    } catch (const Error&) {
        return false;
    }
}

} // namespace

std::optional<std::string_view> detectForeignFormat(std::string_view file) noexcept {
    using namespace std::string_view_literals;
    static constexpr std::pair<std::string_view, std::string_view> signatures[] = {
        {"GNUstep archive", "a GNUstep serial archive"},
        {"bplist1", "a binary property list of Apple's private version 1x"},
        {"PK\x03\x04", "a zip archive"},
        {"PK\x05\x06", "a zip archive"},
        {"SQLite format 3\0"sv, "an SQLite database"},
        {"\0\0\0\1Bud1"sv, "a .DS_Store file"},
        {"\0\5\x16\7"sv, "an AppleDouble file"},
        {"BOMStore\0"sv, "a BOM store or asset catalog"},
        {"cook\0"sv, "a Safari cookie file"},
        {"mbdb\5", "an iOS backup manifest"},
        {"xar!", "a xar archive"},
        {"\xCF\xFA\xED\xFE", "a Mach-O program"},
        {"\xCA\xFE\xBA\xBE", "a Mach-O program or Java class"},
        {"\177ELF", "an ELF program"},
        {"\x89PNG", "a PNG image"},
        {"\xFF\xD8\xFF", "a JPEG image"},
        {"%PDF-", "a PDF document"},
        {"{\\rtf", "an RTF document"},
        {"\3757zXZ", "an xz stream"},
        {"\x28\xB5\x2F\xFD", "a Zstandard stream"},
        {"\x1F\x8B", "a gzip stream inside another"},
        {"\x30\x80", "a certificate, an encrypted profile or another DER file"},
        {"\x30\x82", "a certificate, an encrypted profile or another DER file"},
        {"<!DOCTYPE html", "an HTML page"},
        {"<!doctype html", "an HTML page"},
        {"<html", "an HTML page"},
        {"version https://git-lfs", "a Git LFS pointer"},
    };
    for (const auto& [signature, name] : signatures)
        if (file.starts_with(signature))
            return name;
    if (file.starts_with("BZh") && file.substr(std::min<std::size_t>(4, file.size())).starts_with("1AY&SY"))
        return "a bzip2 stream";
    return {};
}

std::string_view findDeclaredEncoding(std::string_view file) noexcept {
    file = trimWhiteSpace(file);
    if (!file.starts_with("<?xml"))
        return {};
    file = file.substr(0, file.find('>'));
    const std::size_t quote = file.find_first_of("\"'", file.find("encoding"));
    if (quote == std::string_view::npos)
        return {};
    return file.substr(quote + 1, file.find(file[quote], quote + 1) - quote - 1);
}

PropertyListFormat detectTextFormat(std::string_view text) {
    using enum PropertyListFormat;
    text = trimWhiteSpace(text);
    if (text.empty())
        return openStep;
    if (startsAsJSONContainer(text))
        return json;
    switch (text.front()) {
    case '<': {
        if (text.starts_with("<*") || text.starts_with("<[")) // GNUstep's typed values.
            return openStep;
        const std::size_t stop = text.find_first_not_of("0123456789abcdefABCDEF \t\r\n", 1);
        return stop != std::string_view::npos && text[stop] == '>' ? openStep : xml;
    }
    case '{': return trimWhiteSpace(text.substr(1)) == "}" ? json : openStep;
    case '"': return skipQuotedString(text).empty() && isJSONScalar(text) ? json : openStep;
    default:
        return text.find_first_of(" \n;(/") == std::string_view::npos && isJSONScalar(text) ? json : openStep;
    }
}

} // namespace carob::detail
