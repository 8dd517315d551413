#include "BinaryBuilder.h"

#include "Support/Pages.h"

#include <carob/Foundation/Data.h>
#include <carob/Foundation/detail/UTF16Conversion.h>
#include <carob/Runtime/Error.h>
#include <carob/Runtime/detail/Assert.h>

#include <format>
#include <limits>

namespace carob::detail {

namespace {

/// Stores the last two bytes of each of four wide references. `source` and `target` may overlap.
[[gnu::always_inline]] inline void narrowFourReferences(const char* source, char* target) noexcept {
    using HalfReferences [[gnu::vector_size(16)]] = std::uint16_t;
    const auto halves = loadUnaligned<HalfReferences>(source);
    const auto narrowed = __builtin_shufflevector(halves, halves, 1, 3, 5, 7);
    std::memcpy(target, &narrowed, sizeof narrowed);
}

} // namespace

void BinaryBuilder::reserve(const Capacity& expected) {
    constexpr std::size_t minHugePageSize = std::size_t{4} << 20U;
    out_.reserveCapacity(addHeadroom(expected.byteCount));
    if (expected.byteCount >= minHugePageSize)
        preferHugePages(out_.data(), expected.byteCount);
    offsets_.reserveCapacity(addHeadroom(expected.objectCount));
}

BinaryBuilder::Index BinaryBuilder::addUnsignedInteger(std::uint64_t value) {
    if (value >> 63 == 0)
        return addInteger(static_cast<std::int64_t>(value));
    Batch batch(*this, 1, 16);
    *batch.cursor_ = static_cast<char>(marker::integer | 4);
    return batch.commitObject(storeBigEndian(storeBigEndian(batch.cursor_ + 1, 0, 8), value, 8));
}

// The unit count is known only after the conversion. It is at most the size of `text`, and its header nearly
// always has the same size as the header for that bound.
BinaryBuilder::Index BinaryBuilder::addUtf16(std::string_view text) {
    Batch batch(*this, 1, 2 * text.size());
    char* const content = writeHeader(batch.cursor_, marker::utf16, text.size());
    const auto size = static_cast<std::size_t>(convertToUTF16(text, std::endian::big, content) - content);
    char header[maxHeaderSize];
    const auto headerSize = static_cast<std::size_t>(writeHeader(header, marker::utf16, size / 2) - header);
    std::memcpy(batch.cursor_, header, headerSize);
    if (batch.cursor_ + headerSize != content)
        std::memmove(batch.cursor_ + headerSize, content, size);
    return batch.commitObject(batch.cursor_ + headerSize + size);
}

bool BinaryBuilder::dropLastIfSameAs(Index earlier) noexcept {
    CAROB_ASSERT(earlier + 1 < offsets_.size());
    const std::string_view last = out_.view().substr(offsets_.back());
    if (out_.view().substr(offsets_[earlier], last.size()) != last)
        return false;
    out_.truncate(offsets_.back());
    offsets_.pop();
    return true;
}

// Objects only shrink, so moving one overwrites only bytes that were already read. The bytes between the
// references of two containers move as one run.
template <std::size_t Width> void BinaryBuilder::narrowReferences() {
    const std::size_t size = out_.size();
    const std::size_t count = offsets_.size();
    offsets_.push(static_cast<std::uint32_t>(size)); // The end of the last object.
    std::uint32_t* const offsets = &offsets_[0];
    char* const file = out_.data();
    const char* run = file;
    std::uint32_t removedSize = 0;
    for (std::size_t index = 0; index < count; ++index) {
        const char* source = file + offsets[index];
        offsets[index] -= removedSize;
        const unsigned byte = static_cast<unsigned char>(*source);
        if (byte < marker::array)
            continue;
        source += (byte & 0x0F) == marker::longCount ? 2 + (1U << (source[1] & 0x0F)) : 1;
        char* target = file + (run - file - removedSize);
        std::memmove(target, run, static_cast<std::size_t>(source - run));
        target += source - run;
        run = file + offsets[index + 1];
        if constexpr (Width == 2)
            for (; run - source >= 16; source += 16, target += 8)
                narrowFourReferences(source, target);
        for (; source != run; source += wideReferenceSize, target += Width) {
            const auto reference = loadUnaligned<std::array<char, Width>>(source + wideReferenceSize - Width);
            std::memcpy(target, &reference, Width);
        }
        removedSize = static_cast<std::uint32_t>(run - target);
    }
    std::memmove(file + (run - file - removedSize), run, static_cast<std::size_t>(file + size - run));
    out_.truncate(size - removedSize);
    offsets_.pop();
}

Data BinaryBuilder::finish(Index top) {
    CAROB_ASSERT(top < offsets_.size());
    if (out_.size() > std::numeric_limits<std::uint32_t>::max())
        throw Error(ErrorCode::limitExceeded,
                    std::format("the binary property list has {} bytes; the writer supports less than 4 GiB",
                                out_.size()));
    const unsigned referenceWidth = 1U << getWidthLog2(offsets_.size());
    if (referenceWidth == 1)
        narrowReferences<1>();
    else if (referenceWidth == 2)
        narrowReferences<2>();

    const std::size_t table = out_.size();
    const unsigned offsetWidth = 1U << getWidthLog2(table);
    char* cursor = out_.reserveBytes(offsets_.size() * offsetWidth + binaryTrailerSize);
    if (offsetWidth == wideReferenceSize)
        cursor = writeReferences(cursor, offsets_.from(0));
    else
        for (const std::uint32_t offset : offsets_.from(0))
            cursor = storeBigEndian(cursor, offset, offsetWidth);
    for (const std::size_t field :
         {std::size_t{offsetWidth << 8 | referenceWidth}, offsets_.size(), std::size_t{top}, table})
        cursor = storeBigEndian(cursor, field, 8);
    out_.advanceTo(cursor);
    return out_.takeData();
}

} // namespace carob::detail
