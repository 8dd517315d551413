#include "ByteReader.h"

#include <carob/Foundation/Unicode.h>
#include <carob/Runtime/Error.h>
#include <carob/Runtime/detail/Assert.h>

#include <format>

namespace carob::detail {

void ByteReader::seekTo(std::size_t offset, std::size_t fieldOffset) {
    if (offset > file_.size())
        throwSyntaxError(fieldOffset,
                         std::format("offset {} is out of range (data size {})", offset, file_.size()));
    offset_ = offset;
}

void ByteReader::truncateTo(std::size_t size, std::size_t fieldOffset) {
    if (size > file_.size() || size < offset_)
        throwSyntaxError(fieldOffset,
                         std::format("the size field is {}; expected {} to {}, the size of the data", size,
                                     offset_, file_.size()));
    file_ = file_.substr(0, size);
}

void ByteReader::checkCount(std::size_t count, std::size_t itemSize, std::string_view itemName) const {
    if (count > getRemainingSize() / itemSize)
        throwSyntaxError(offset_, std::format("the {} count is {}, but only {} bytes remain", itemName, count,
                                              getRemainingSize()));
}

std::int64_t ByteReader::readSignedInteger(std::size_t size) {
    switch (size) {
    case 1: return readInteger<std::int8_t>();
    case 2: return readInteger<std::int16_t>();
    case 4: return readInteger<std::int32_t>();
    default: CAROB_ASSERT(size == 8); return readInteger<std::int64_t>();
    }
}

void ByteReader::throwSyntaxError(std::size_t offset, std::string_view message) const {
    throw Error(ErrorCode::syntax, std::format("invalid {}: {}", nameOf(format_), message),
                {.offset = offset});
}

void ByteReader::throwTruncated(std::size_t size) const {
    throwSyntaxError(offset_, std::format("the data is truncated; expected {} more {}, found {}", size,
                                          size == 1 ? "byte" : "bytes", getRemainingSize()));
}

std::string decodeMacText(std::string_view bytes) {
    return findInvalidUTF8(bytes) ? decodeText(bytes, "macintosh") : std::string(bytes);
}

std::optional<std::string> decodeMarkedUTF16(std::string_view bytes) {
    const bool isBigEndian = bytes.starts_with("\xFE\xFF");
    if (bytes.size() % 2 != 0 || (!isBigEndian && !bytes.starts_with("\xFF\xFE")))
        return std::nullopt;
    std::string text;
    appendFromUTF16(text, bytes.substr(2), isBigEndian ? std::endian::big : std::endian::little);
    return text;
}

} // namespace carob::detail
