#include "ReadOnlyFormats.h"

#include "FormatDetection.h"
#include "Formats/Alias/AliasFormat.h"
#include "Formats/Bookmark/BookmarkFormat.h"
#include "Formats/Gzip/Decompression.h"
#include "Formats/NIBArchive/NIBArchiveFormat.h"
#include "Formats/SignedProfile/SignedProfileFormat.h"
#include "Formats/Typedstream/TypedstreamFormat.h"

#include <array>
#include <format>

namespace carob {

namespace detail {
namespace {

struct ReadOnlyFormatEntry {
    std::string_view name;
    bool (*hasHeader)(std::string_view file) noexcept;
    Data (*translateFile)(std::string_view file, const TranslationLimits& limits);
};

/// Indexed by ReadOnlyFormat.
constexpr std::array<ReadOnlyFormatEntry, 5> readOnlyFormats{{
    {"typedstream", hasTypedstreamHeader, translateTypedstream},
    {"NIBArchive", hasNIBArchiveHeader, translateNIBArchive},
    {"bookmark", hasBookmarkHeader, translateBookmark},
    {"alias record",
     [](std::string_view file) noexcept { return hasAliasHeader(file) && !detectForeignFormat(file); },
     translateAlias},
    {"signed profile", hasSignedProfileHeader, extractSignedContent},
}};

} // namespace

std::optional<ReadOnlyFormat> findReadOnlyFormat(std::string_view file) noexcept {
    for (std::size_t i = 0; i < readOnlyFormats.size(); ++i)
        if (readOnlyFormats[i].hasHeader(file))
            return static_cast<ReadOnlyFormat>(i);
    return std::nullopt;
}

Data translateReadOnlyFile(std::string_view file, ReadOnlyFormat format, const TranslationLimits& limits) {
    return readOnlyFormats[static_cast<std::size_t>(format)].translateFile(file, limits);
}

Error makeReadOnlyError(ReadOnlyFormat format) {
    return {ErrorCode::readOnly,
            std::format("the {} format is read-only; convert the data to a property list and edit that copy",
                        nameOf(format))};
}

} // namespace detail

std::string_view nameOf(ReadOnlyFormat format) noexcept {
    return detail::readOnlyFormats[static_cast<std::size_t>(format)].name;
}

std::optional<ReadOnlyFormat> detectReadOnlyFormat(const Data& file) {
    const Data header = detail::decompressHeader(file);
    return detail::findReadOnlyFormat(header.view());
}

void requireWritableFormat(const Data& file) {
    if (const std::optional<ReadOnlyFormat> format = detectReadOnlyFormat(file))
        throw detail::makeReadOnlyError(*format);
}

} // namespace carob
