#include <carob/Archiving/ValueSearch.h>

#include "Formats/Gzip/Decompression.h"
#include "Formats/PropertyList/NestedFile.h"
#include "Streaming/TextScanner.h"

#include <carob/Archiving/ReadOnlyFormat.h>

namespace carob {

FileLikelihood classifyFilePrefix(std::string_view prefix) {
    using enum FileLikelihood;
    const Data header = detail::decompressHeader(Data::adopt(prefix, nullptr));
    // An alias record has no signature, and a CMS envelope can have any content.
    if (const std::optional<ReadOnlyFormat> format = detectReadOnlyFormat(header))
        return format == ReadOnlyFormat::alias || format == ReadOnlyFormat::signedProfile ? possible
                                                                                          : certain;
    if (detail::resemblesNestedFile(header))
        return certain;
    std::string_view text = header.view().substr(0, 1024);
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
        return possible;
    text = detail::trimWhiteSpace(text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0));
    if (text.starts_with('<'))
        return text.contains("<dict") || text.contains("<array") || text.contains("<!--") ? possible
                                                                                          : unlikely;
    const bool startsWithComment = text.starts_with("//") || text.starts_with("/*");
    return startsWithComment || (!text.empty() && std::string_view("{[(\"").contains(text.front()))
               ? possible
               : unlikely;
}

} // namespace carob
