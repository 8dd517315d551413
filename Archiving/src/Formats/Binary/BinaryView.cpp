#include "BinaryView.h"

#include "BigEndianArrays.h"
#include "Streaming/ValueTypes.h"

#include <carob/Foundation/Unicode.h>
#include <carob/Runtime/Error.h>

#include <format>
#include <limits>

namespace carob::detail {

std::string_view BinaryObject::convertText(std::string& scratch) const {
    scratch.clear();
    if (kind == BinaryKind::utf16)
        appendFromUTF16(scratch, {content, 2 * count()}, std::endian::big);
    else
        for (const char byte : bytes())
            appendCodePoint(scratch, static_cast<unsigned char>(byte));
    return scratch;
}

Id BinaryObject::toScalarValue(std::string& scratch) const {
    switch (kind) {
    case BinaryKind::boolean: return moveToId(Number(value != 0));
    case BinaryKind::integer: return moveToId(Number(integer()));
    case BinaryKind::unsignedInteger: return moveToId(Number(value));
    case BinaryKind::real32: return moveToId(Number(real32()));
    case BinaryKind::real: return moveToId(Number(real()));
    case BinaryKind::date: return moveToId(Date::fromReferenceSeconds(real()));
    case BinaryKind::data: return moveToId(Data(bytes()));
    case BinaryKind::latin1:
    case BinaryKind::utf16: {
        const std::string_view utf8 = text(scratch);
        return moveToId(utf8.data() == content ? String::fromValidUTF8(utf8) : takeStringFromBuffer(scratch));
    }
    default: return {};
    }
}

BinaryView::BinaryView(std::string_view file) : file_(file) {
    if (!recognizes(file))
        throwError(file.data(), "not a binary property list");
    if (file.size() <= binaryMagic.size() + binaryTrailerSize)
        throwError(
            file.data() + file.size(),
            std::format("the binary property list is truncated: it has {} bytes, expected more than {}",
                        file.size(), binaryMagic.size() + binaryTrailerSize));

    const std::size_t body = file.size() - binaryTrailerSize;
    const char* trailer = file.data() + body;
    offsetWidth_ = static_cast<unsigned char>(trailer[6]);
    referenceWidth_ = static_cast<unsigned char>(trailer[7]);
    count_ = loadBigEndian(trailer + 8, 8);
    top_ = loadBigEndian(trailer + 16, 8);
    const std::size_t table = loadBigEndian(trailer + 24, 8);
    if (offsetWidth_ < 1 || offsetWidth_ > 8 || referenceWidth_ < 1 || referenceWidth_ > 8 ||
        table <= binaryMagic.size() || table >= body)
        throwError(trailer, "the trailer is not valid: the binary property list is truncated or corrupt");
    if (count_ > body || count_ * offsetWidth_ != body - table)
        throwError(trailer + 8,
                   "the trailer counts " + std::to_string(count_) +
                       " objects, which does not fit the file's size: it is truncated or corrupt");
    if (count_ > std::numeric_limits<std::uint32_t>::max())
        throw Error(ErrorCode::limitExceeded,
                    std::format("the binary property list has {} objects; expected at most 2^32-1", count_));
    if (top_ >= count_)
        throwError(trailer + 16,
                   std::format("root object index {} is out of range (object count {})", top_, count_));

    table_ = file.data() + table;
    checkOffsets();
}

void BinaryView::checkOffsets() const {
    const auto table = static_cast<std::size_t>(table_ - file_.data());
    if (offsetWidth_ <= 4 && offsetWidth_ != 3 && findBigEndianMaximum(table_, count_, offsetWidth_) < table)
        return;
    for (std::size_t index = 0; index < count_; ++index)
        if (offsetOf(index) >= table)
            throwError(table_ + index * offsetWidth_,
                       std::format("the offset {} of object {} is not before the offset table at {}",
                                   offsetOf(index), index, table));
}

std::string BinaryView::describeIncompatibility() const {
    const auto fits = [](std::size_t value, std::size_t width) {
        return width == 8 || value >> (8 * width) == 0;
    };
    if (!fits(count_, referenceWidth_))
        return std::format("Apple's reader rejects {}-byte references in a file of {} objects",
                           referenceWidth_, count_);
    if (const auto tableOffset = static_cast<std::size_t>(table_ - file_.data());
        !fits(tableOffset, offsetWidth_))
        return std::format("Apple's reader rejects {}-byte offsets when the offset table is at byte {}",
                           offsetWidth_, tableOffset);
    return {};
}

BinaryObject BinaryView::readLongCount(BinaryKind kind, const char* start) const {
    const unsigned byte = static_cast<unsigned char>(start[1]);
    if ((byte & 0xF0) != marker::integer || (byte & 0x0F) > 4)
        throwError(start, "an object's count is not an integer");
    const unsigned width = 1U << (byte & 0x0F);
    const char* content = start + 2 + width;
    if (content > table_)
        throwOverrun(start);
    const unsigned significant = std::min(width, 8U);
    const std::uint64_t count = loadBigEndian(content - significant, significant);
    if (count > file_.size())
        throwError(start, "a count of " + std::to_string(count) + " exceeds the file size of " +
                              std::to_string(file_.size()) + " bytes");
    return {kind, count, content};
}

BinaryObject BinaryView::readObjectSlowPath(const char* start) const {
    const unsigned byte = static_cast<unsigned char>(*start);
    switch (byte) {
    case marker::null: return {BinaryKind::null, 0, start};
    case marker::integer | 4: {
        if (start + 17 > table_)
            throwOverrun(start);
        const std::uint64_t high = loadBigEndian(start + 1, 8);
        const std::uint64_t low = loadBigEndian(start + 9, 8);
        const bool topBit = low >> 63 != 0;
        if (high != 0 && !(high == ~std::uint64_t{0} && topBit))
            throwError(start, "an integer lies outside -2^63 to 2^64-1");
        return {high == 0 && topBit ? BinaryKind::unsignedInteger : BinaryKind::integer, low, start + 1};
    }
    default: break;
    }
    if ((byte & 0xF0) != marker::uid)
        throwError(start, std::format("unknown object marker 0x{:02X}", byte));
    const std::size_t width = (byte & 0x0F) + 1;
    if (start + 1 + width > table_)
        throwOverrun(start);
    if (std::string_view(start + 1, width - 4).find_first_not_of('\0') != std::string_view::npos)
        throwError(start, "a UID is larger than 2^32-1");
    return {BinaryKind::uid, loadBigEndian(start + 1 + width - 4, 4), start + 1};
}

void BinaryView::throwInvalidReference(const char* references, std::size_t position) const {
    throwError(references + position * referenceWidth_,
               std::format("object reference {} is out of range (object count {})",
                           loadInteger(references, position, referenceWidth_), count_));
}

void BinaryView::throwOffsetInHeader(std::size_t offset) const {
    throwError(file_.data() + offset, "an object's offset lies in the header");
}

void BinaryView::throwOverrun(const char* start) const {
    throwError(start, std::format("an object runs past the end of the object data at byte {}",
                                  table_ - file_.data()));
}

void BinaryView::throwError(const char* position, std::string_view message) const {
    throw Error(ErrorCode::syntax, std::string(message),
                {.offset = static_cast<std::size_t>(position - file_.data())});
}

} // namespace carob::detail
