#pragma once

#include <carob/Foundation/detail/StoredValues.h>
#include <carob/Runtime/detail/Assert.h>

#include <vector>

namespace carob::detail {

/// The position of a UTF-16 unit in UTF-8 text.
struct TextPosition {
    std::uint32_t offset = 0;         ///< The byte offset of the code point that contains the unit.
    std::uint32_t isLowSurrogate = 0; ///< 1 if the unit is the second of a pair.
};

/// The byte offset of every unit of a long string that is not ASCII, in about one byte for each.
///
/// The offset of a pair's low surrogate is that of the sequence's second byte. Consecutive offsets therefore
/// differ by at most 3, so a checkpoint and the low 8 bits determine each of the next `stride` offsets.
///
/// The first reader that needs the index builds it and publishes it with a compare-exchange; a thread that
/// loses the race frees its own copy. The string's destructor frees the published index.
struct StringIndex {
    static constexpr std::size_t stride = 64;

    /// Returns the position of `unit` in `string`. `unit` is at most the string's length.
    [[gnu::always_inline]] static TextPosition locate(const Handle& string, std::size_t unit) {
        if (!isImmediate(string.word())) {
            const StringHead& head = stringHeadOf(string.word());
            if (const StringIndex* index = head.index.load(std::memory_order_acquire);
                index && unit < head.units)
                return index->getPosition(head, unit);
        }
        return locateSlowPath(string, unit);
    }

    /// Returns the offset of `unit`, which is less than the string's length.
    [[nodiscard]] std::uint32_t getOffset(std::size_t unit) const noexcept {
        CAROB_ASSERT(unit < lowBytes_.size());
        return getOffsetAfter(checkpoints_[unit / stride], unit);
    }

    /// Sets the number of units. refresh() must follow for the units that change.
    void resize(std::size_t unitCount);

    /// Recomputes the offsets of the units from `from` up to `to`. `from` starts a code point, at the byte
    /// `offset` of `text`.
    void refresh(std::string_view text, std::size_t offset, std::size_t from, std::size_t to) noexcept;

private:
    static TextPosition locateSlowPath(const Handle& string, std::size_t unit);

    [[nodiscard]] std::uint32_t getOffsetAfter(std::uint32_t checkpoint, std::size_t unit) const noexcept {
        return checkpoint + static_cast<std::uint8_t>(lowBytes_[unit] - checkpoint);
    }

    [[nodiscard]] TextPosition getPosition(const StringHead& string, std::size_t unit) const noexcept {
        const std::uint32_t offset = getOffset(unit);
        const std::uint32_t isLowSurrogate = isContinuationByte(string.bytes()[offset]) ? 1 : 0;
        return {offset - isLowSurrogate, isLowSurrogate};
    }

    std::vector<std::uint32_t> checkpoints_; ///< The offset of each unit that is a multiple of `stride`.
    std::vector<std::uint8_t> lowBytes_;     ///< The low 8 bits of each unit's offset.
};

/// Equivalent to String::fromValidUTF8(), for a part of a string that is known to have `length` UTF-16 units.
[[nodiscard]] String makeString(std::string_view text, std::size_t length);

} // namespace carob::detail
