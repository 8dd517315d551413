#include "StringIndex.h"

#include "Support/WordScanning.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

namespace carob::detail {
namespace {

constexpr std::uint64_t oneInEachByte = highBits >> 7U;

/// For each 8-bit mask, the indexes of its set bits, one in each byte, starting with the lowest.
constexpr auto setBitIndexes = [] {
    std::array<std::uint64_t, 256> rows{};
    for (std::size_t mask = 1; mask < rows.size(); ++mask)
        rows[mask] = rows[mask & (mask - 1)] << 8U | static_cast<unsigned>(std::countr_zero(mask));
    return rows;
}();

/// Returns the position of the unit that follows `units` others, fewer than 100, by scanning `text` eight
/// bytes at a time.
TextPosition scanForUnit(std::string_view text, std::size_t units) noexcept {
    CAROB_ASSERT(units < 100);
    for (std::uint32_t offset = 0;; offset += 8) {
        std::uint64_t word = 0; // Past the end, each zero counts as a unit.
        if (text.size() - offset >= 8)
            word = loadUnaligned<std::uint64_t>(text.data() + offset);
        else
            text.copy(reinterpret_cast<char*>(&word), 8, offset);
        // Each byte of `unitCounts` counts the units that start there; `prefixSums` holds the running totals.
        const std::uint64_t unitCounts =
            oneInEachByte - markContinuationBytes(word) + markPairLeadBytes(word);
        const std::uint64_t prefixSums = unitCounts * oneInEachByte;
        if (const std::uint64_t overshoot = (prefixSums + (127 - units) * oneInEachByte) & highBits) {
            const auto shift = static_cast<unsigned>(std::countr_zero(overshoot)) - 7;
            const std::uint64_t precedingUnits = (prefixSums - unitCounts) >> shift & 0xFFU;
            return {offset + shift / 8, static_cast<std::uint32_t>(units - precedingUnits)};
        }
        units -= prefixSums >> 56U;
    }
}

} // namespace

[[gnu::noinline]] TextPosition StringIndex::locateSlowPath(const Handle& string, std::size_t unit) {
    const Word word = stringContents(string).word();
    if (isImmediate(word))
        return scanForUnit(stringBytes(string), unit);
    const StringHead& head = stringHeadOf(word);
    if (head.size == head.units)
        return {static_cast<std::uint32_t>(unit), 0};
    if (unit == head.units)
        return {head.size, 0};

    StringIndex* index = head.index.load(std::memory_order_acquire);
    if (!index) {
        if (unit < stride)
            return scanForUnit(head.bytes(), unit);
        auto created = std::make_unique<StringIndex>();
        created->resize(head.units);
        created->refresh(head.bytes(), 0, 0, head.units);
        if (head.index.compare_exchange_strong(index, created.get(), std::memory_order_acq_rel))
            index = created.release();
    }
    return index->getPosition(head, unit);
}

void StringIndex::resize(std::size_t unitCount) {
    checkpoints_.resize(unitCount / stride + 1);
    lowBytes_.resize(unitCount);
}

void StringIndex::refresh(std::string_view text, std::size_t offset, std::size_t from,
                          std::size_t to) noexcept {
    CAROB_ASSERT(from <= to && to <= lowBytes_.size());
    std::uint8_t* next = lowBytes_.data() + from;
    const std::uint8_t* const end = lowBytes_.data() + to;
    std::uint64_t followsPairLead = 0;
    // At least eight bytes of text remain while eight units do.
    for (; end - next >= 8; offset += 8) {
        const auto word = loadUnaligned<std::uint64_t>(&text[offset]);
        const std::uint64_t pairLeads = markPairLeadBytes(word);
        const std::uint64_t starts =
            oneInEachByte - markContinuationBytes(word) + (pairLeads << 8U) + followsPairLead;
        followsPairLead = pairLeads >> 56U;
        // The multiplication gathers the low bit of each byte. The offset's high bit is added separately, so
        // that no byte carries into the next.
        const std::uint64_t offsets =
            (setBitIndexes[starts * 0x0102'0408'1020'4080 >> 56U] + (offset & 0x7FU) * oneInEachByte) ^
            (offset & 0x80U) * oneInEachByte;
        std::memcpy(next, &offsets, sizeof offsets);
        next += starts * oneInEachByte >> 56U;
    }
    for (; next != end; ++offset) {
        if (followsPairLead != 0 || !isContinuationByte(text[offset]))
            *next++ = static_cast<std::uint8_t>(offset);
        followsPairLead = sequenceSize(text[offset]) == 4 ? 1 : 0;
    }
    for (std::size_t index = std::max<std::size_t>((from + stride - 1) / stride, 1); index * stride < to;
         ++index)
        checkpoints_[index] = getOffsetAfter(checkpoints_[index - 1], index * stride);
}

} // namespace carob::detail
