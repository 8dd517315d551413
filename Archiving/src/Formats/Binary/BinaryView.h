#pragma once

#include "BinaryFormat.h"

#include <carob/Runtime/Id.h>
#include <carob/Runtime/detail/Assert.h>

#include <array>
#include <string>

namespace carob::detail {

enum class BinaryKind : std::uint8_t {
    null,
    boolean,
    integer,
    unsignedInteger, ///< From 2^63 up.
    real32,
    real,
    date,
    uid,
    data,
    latin1, ///< One byte for each character; nearly always ASCII.
    utf16,
    array,
    set,
    dictionary,
};

/// One object of a binary property list. Its content lies inside the file.
struct BinaryObject {
    BinaryKind kind;
    /// The bits of a boolean, number, date or UID; or else the count of bytes, code units, elements or pairs.
    std::uint64_t value;
    const char* content;

    /// Returns a memberwise copy, which can stay in registers. Copying the whole of a recently stored object
    /// would stall store forwarding.
    [[nodiscard, gnu::always_inline]] BinaryObject copy() const noexcept { return {kind, value, content}; }

    [[nodiscard]] bool isString() const noexcept {
        return kind == BinaryKind::latin1 || kind == BinaryKind::utf16;
    }
    [[nodiscard]] bool isContainer() const noexcept { return kind >= BinaryKind::array; }
    [[nodiscard]] std::size_t count() const noexcept { return value; }
    [[nodiscard]] std::int64_t integer() const noexcept { return static_cast<std::int64_t>(value); }
    [[nodiscard]] float real32() const noexcept {
        return std::bit_cast<float>(static_cast<std::uint32_t>(value));
    }
    /// For reals of either size, and dates.
    [[nodiscard]] double real() const noexcept {
        return kind == BinaryKind::real32 ? real32() : std::bit_cast<double>(value);
    }
    /// The count of a string or of data, and otherwise 0.
    [[nodiscard]] std::size_t contentSize() const noexcept {
        return isString() || kind == BinaryKind::data ? count() : 0;
    }
    /// For data and latin1.
    [[nodiscard]] std::string_view bytes() const noexcept { return {content, count()}; }

    /// A string as UTF-8: the file's own bytes if they are ASCII, and otherwise a conversion in `scratch`.
    [[nodiscard, gnu::always_inline]] std::string_view text(std::string& scratch) const {
        return kind == BinaryKind::latin1 && isAllAscii(bytes()) ? bytes() : copy().convertText(scratch);
    }
    [[nodiscard]] std::string_view convertText(std::string& scratch) const;

    /// Returns the Foundation value of an object that is neither a container nor a UID, or nil for null.
    [[nodiscard]] Id toScalarValue(std::string& scratch) const;
};

/// The layout of the objects with a common marker. All members are zero for any other marker.
struct MarkerLayout {
    BinaryKind kind = BinaryKind::null;
    std::uint8_t width = 0;                ///< The size of a scalar in bytes.
    std::uint8_t bytesPerElement = 0;      ///< For a string or data.
    std::uint8_t referencesPerElement = 0; ///< For a container.
};

inline constexpr auto markerLayouts = [] {
    std::array<MarkerLayout, 256> layouts{};
    for (unsigned low = 0; low < 4; ++low) {
        layouts[marker::integer | low] = {BinaryKind::integer, static_cast<std::uint8_t>(1U << low)};
        layouts[marker::uid | low] = {BinaryKind::uid, static_cast<std::uint8_t>(low + 1)};
    }
    layouts[marker::real | 2] = {BinaryKind::real32, 4};
    layouts[marker::real | 3] = {BinaryKind::real, 8};
    layouts[marker::date] = {BinaryKind::date, 8};
    layouts[marker::no] = layouts[marker::yes] = {BinaryKind::boolean};
    for (unsigned low = 0; low <= marker::longCount; ++low) {
        layouts[marker::data | low] = {BinaryKind::data, 0, 1};
        layouts[marker::latin1 | low] = {BinaryKind::latin1, 0, 1};
        layouts[marker::utf16 | low] = {BinaryKind::utf16, 0, 2};
        layouts[marker::array | low] = {BinaryKind::array, 0, 0, 1};
        layouts[marker::set | low] = {BinaryKind::set, 0, 0, 1};
        layouts[marker::dictionary | low] = {BinaryKind::dictionary, 0, 0, 2};
    }
    return layouts;
}();

/// Random access to a binary property list that the caller keeps alive. Every access is bounds-checked, and
/// invalid input throws a syntax Error with its byte offset. The caller checks for cycles and depth.
class BinaryView {
public:
    [[nodiscard]] static bool recognizes(std::string_view file) noexcept {
        return file.starts_with("bplist0");
    }

    /// Checks the trailer and the offset table.
    explicit BinaryView(std::string_view file);

    [[nodiscard]] std::size_t fileSize() const noexcept { return file_.size(); }
    [[nodiscard]] std::size_t objectCount() const noexcept { return count_; }
    [[nodiscard]] std::size_t top() const noexcept { return top_; }
    [[nodiscard]] std::size_t referenceWidth() const noexcept { return referenceWidth_; }

    /// Describes why Apple's reader rejects the integer widths in the trailer. Empty if it accepts them.
    [[nodiscard]] std::string describeIncompatibility() const;

    /// Here and in object(), `index` must be a result of top() or reference().
    [[nodiscard, gnu::always_inline]] std::size_t offsetOf(std::size_t index) const noexcept {
        CAROB_ASSERT(index < count_);
        return loadInteger(table_, index, offsetWidth_);
    }

    /// Returns the address of an object's marker. At least 32 bytes are readable from there.
    [[nodiscard, gnu::always_inline]] const char* locateObject(std::size_t index) const {
        const std::size_t offset = offsetOf(index);
        if (offset < binaryMagic.size()) [[unlikely]]
            throwOffsetInHeader(offset);
        return file_.data() + offset;
    }

    [[nodiscard, gnu::always_inline]] BinaryObject object(std::size_t index) const {
        return readObject(locateObject(index));
    }

    /// Here and in the other `read` functions, `start` must be a result of locateObject().
    [[nodiscard, gnu::always_inline]] BinaryObject readObject(const char* start) const {
        const unsigned byte = static_cast<unsigned char>(*start);
        // Predicted branches give the width of an archive's UIDs sooner than the table lookup does.
        if (byte == (marker::uid | 3))
            return readScalar(BinaryKind::uid, start, 4);
        if (byte == (marker::uid | 1))
            return readScalar(BinaryKind::uid, start, 2);
        const MarkerLayout& layout = markerLayouts[byte];
        if (layout.width != 0)
            return readScalar(layout.kind, start, layout.width);
        if (layout.bytesPerElement != 0)
            return readCountedObject(layout.kind, start, byte & 0x0F, layout.bytesPerElement);
        if (layout.referencesPerElement != 0)
            return readCountedObject(layout.kind, start, byte & 0x0F,
                                     layout.referencesPerElement * referenceWidth_);
        if (layout.kind == BinaryKind::boolean)
            return {BinaryKind::boolean, byte & 1, start};
        return readObjectSlowPath(start).copy();
    }

    /// The index of a container's element. A dictionary has its `count` keys first, and then its values.
    [[nodiscard, gnu::always_inline]] std::size_t reference(const BinaryObject& container,
                                                            std::size_t position) const {
        return readReference(container.content, position);
    }

    /// Like reference(), for the container whose content is `references`.
    [[nodiscard, gnu::always_inline]] std::size_t readReference(const char* references,
                                                                std::size_t position) const {
        const std::uint64_t index = loadInteger(references, position, referenceWidth_);
        if (index >= count_) [[unlikely]]
            throwInvalidReference(references, position);
        return index;
    }

    /// Like readObject(), for a caller that has found the marker of a scalar with this `kind` and `width`.
    [[nodiscard, gnu::always_inline]] BinaryObject readScalar(BinaryKind kind, const char* start,
                                                              unsigned width) const {
        requireSize(start, 1 + width);
        return {kind, loadBigEndian(start + 1, width), start + 1};
    }

    /// Like readObject(), for a caller that has found the marker of this `kind`. `low` is its low four bits.
    [[nodiscard, gnu::always_inline]] BinaryObject
    readCountedObject(BinaryKind kind, const char* start, unsigned low, std::size_t elementSize) const {
        BinaryObject result{kind, low, start + 1};
        if (low == marker::longCount) [[unlikely]]
            result = readLongCount(kind, start).copy();
        if (result.value * elementSize > static_cast<std::size_t>(table_ - result.content)) [[unlikely]]
            throwOverrun(start);
        return result.copy();
    }

    /// Throws unless an object of `size` bytes, at most 32, fits between `start` and the offset table.
    [[gnu::always_inline]] void requireSize(const char* start, std::size_t size) const {
        if (start + size > table_) [[unlikely]]
            throwOverrun(start);
    }

private:
    /// Loads one element of an array of `width`-byte integers. Reading a field takes several dependent loads,
    /// so the widths of large files, 4 and 2, avoid the latency of a multiplication and a shift.
    [[nodiscard, gnu::always_inline]] static std::uint64_t
    loadInteger(const char* array, std::size_t position, std::size_t width) noexcept {
        if (width == 4) [[likely]]
            return std::byteswap(loadUnaligned<std::uint32_t>(array + 4 * position));
        if (width == 2) [[likely]]
            return std::byteswap(loadUnaligned<std::uint16_t>(array + 2 * position));
        return loadBigEndian(array + position * width, static_cast<unsigned>(width));
    }

    void checkOffsets() const;
    [[nodiscard]] BinaryObject readLongCount(BinaryKind kind, const char* start) const;
    [[nodiscard]] BinaryObject readObjectSlowPath(const char* start) const;
    [[noreturn]] void throwInvalidReference(const char* references, std::size_t position) const;
    [[noreturn]] void throwOffsetInHeader(std::size_t offset) const;
    [[noreturn]] void throwOverrun(const char* start) const;
    [[noreturn]] void throwError(const char* position, std::string_view message) const;

    std::string_view file_;
    const char* table_ = nullptr;
    std::size_t count_ = 0;
    std::size_t top_ = 0;
    std::size_t offsetWidth_ = 0;
    std::size_t referenceWidth_ = 0;
};

} // namespace carob::detail
