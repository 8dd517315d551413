#include "SourceFile.h"

#include "FormatDetection.h"
#include "Formats/Binary/BinaryGraph.h"
#include "Formats/JSON/JSONStream.h"
#include "Formats/OpenStep/OpenStepFormat.h"
#include "Formats/XML/XMLFormat.h"
#include "ReadOnlyFormats.h"
#include "Streaming/TextScanner.h"

#include <carob/Foundation/Unicode.h>
#include <carob/Foundation/detail/ASCII.h>

#include <algorithm>

namespace carob::detail {

constexpr std::string_view utf8Mark = "\xEF\xBB\xBF";

SourceFile::SourceFile(const Data& file, const Limits& limits)
    : limits_(limits), compression_(compressionOf(file)), content_(decompressIfNeeded(file, limits)) {
    if (BinaryView::recognizes(content_.view()))
        return;
    readOnlyFormat_ = findReadOnlyFormat(content_.view());
    if (readOnlyFormat_) {
        ExpansionLimit expansionLimit(content_.size(), limits);
        content_ = translateReadOnlyFile(content_.view(), *readOnlyFormat_, {limits, expansionLimit});
        if (BinaryView::recognizes(content_.view()))
            return;
    }
    if (content_.empty())
        throw Error(ErrorCode::syntax, "the file is empty");
    if (const auto name = detectForeignFormat(content_.view()))
        throw Error(ErrorCode::unsupported, (readOnlyFormat_ ? "the signed content is " : "the file is ") +
                                                std::string(*name) + ", not a property list or JSON");
    decode();
    // Some editors add a byte-order mark to text that already starts with one.
    while (content_.view().substr(extraMarkCount_ * utf8Mark.size()).starts_with(utf8Mark))
        ++extraMarkCount_;
    if (const std::size_t size = extraMarkCount_ * utf8Mark.size(); size != 0)
        content_ = content_.slice({size, content_.size() - size});
    format_ = detectTextFormat(content_.view());
}

// As in Apple's reader, the encoding is that of the byte-order mark, else that of the XML declaration, else
// UTF-8.
void SourceFile::decode() {
    using namespace std::string_view_literals;
    static constexpr std::pair<std::string_view, std::string_view> marks[] = {{utf8Mark, ""},
                                                                              {"\xFF\xFE\0\0"sv, "UTF-32LE"},
                                                                              {"\0\0\xFE\xFF"sv, "UTF-32BE"},
                                                                              {"\xFF\xFE", "UTF-16LE"},
                                                                              {"\xFE\xFF", "UTF-16BE"}};
    for (const auto& [mark, encoding] : marks) {
        if (content_.view().starts_with(mark)) {
            byteOrderMark_ = mark;
            encoding_ = encoding;
            content_ = content_.slice({mark.size(), content_.size() - mark.size()});
            break;
        }
    }
    if (byteOrderMark_.empty()) {
        if (content_.view().substr(0, 2).contains('\0'))
            throw Error(ErrorCode::invalidEncoding,
                        "the file is not a property list, or is UTF-16 or UTF-32 without a byte-order mark",
                        {.offset = content_.view().find('\0')});
        // A file whose declaration is readable as single bytes is not UTF-16 or UTF-32, even if it declares
        // that.
        const std::string_view declared = findDeclaredEncoding(content_.view());
        if (declared.size() > 4 &&
            std::ranges::equal(declared.substr(0, 3), std::string_view("utf"), {}, toLowerASCII)) {
            if (declared.contains("16") || declared.contains("32"))
                ignoredEncoding_ = declared;
            return;
        }
        encoding_ = declared;
    }
    if (encoding_.empty())
        return;
    try {
        content_ = Data::adopt(decodeText(content_.view(), encoding_));
    } catch (const Error& error) {
        if (error.code() != ErrorCode::invalidArgument)
            throw;
        throw Error(ErrorCode::invalidEncoding, "unknown encoding " + quoteExcerpt(encoding_),
                    {.line = 1, .column = 1});
    }
}

void SourceFile::read(ValueSink& sink, bool taggedJSON) {
    if (!ignoredEncoding_.empty())
        sink.reportIncompatibility(0, "the file is UTF-8 but declares the encoding " +
                                          quoteExcerpt(ignoredEncoding_));
    switch (format_) {
    case PropertyListFormat::binary: return emitBinary(BinaryView(content_.view()), sink, limits_);
    case PropertyListFormat::xml: return readXML(content_.view(), sink, limits_);
    case PropertyListFormat::json: return readJSON(content_, sink, limits_, taggedJSON);
    case PropertyListFormat::openStep:
    case PropertyListFormat::strings: format_ = readOpenStep(content_.view(), sink, limits_);
    }
}

Data SourceFile::encodeContent(const Data& content) const {
    if (readOnlyFormat_)
        throw makeReadOnlyError(*readOnlyFormat_);
    if (byteOrderMark_.empty() && encoding_.empty())
        return compress(content, compression_);
    std::string bytes(byteOrderMark_);
    for (std::size_t i = 0; i < extraMarkCount_; ++i)
        bytes += byteOrderMark_;
    if (encoding_.empty())
        bytes += content.view();
    else
        bytes += encodeText(content.view(), encoding_);
    return compress(Data::adopt(std::move(bytes)), compression_);
}

} // namespace carob::detail
