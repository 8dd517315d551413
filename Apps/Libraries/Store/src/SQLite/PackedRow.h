#pragma once

/// \file
/// SQLite values packed into strings, which are compact and compare byte by byte. A cell is a type byte
/// followed by nothing, by 8 bytes, or by a 4-byte size and that many bytes. A row is a sequence of cells.
/// This form is never stored.

#include <carob/Runtime/detail/Assert.h>
#include <carob/Runtime/detail/Unaligned.h>

#include <algorithm>
#include <compare>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace carob::detail {

/// In SQLite's sort order, except that integers and reals sort together there.
enum class CellType : char { null, integer, real, text, blob };

/// A view of one packed cell.
class Cell {
public:
    Cell() noexcept = default;

    /// The first cell of `row`.
    explicit Cell(std::string_view row) noexcept : bytes_(row.data()) {
        CAROB_ASSERT(!row.empty() && getPacked().size() <= row.size());
    }

    [[nodiscard]] CellType getType() const noexcept { return static_cast<CellType>(*bytes_); }
    [[nodiscard]] bool isNull() const noexcept { return getType() == CellType::null; }
    [[nodiscard]] std::int64_t getInteger() const noexcept { return loadUnaligned<std::int64_t>(bytes_ + 1); }
    [[nodiscard]] double getReal() const noexcept { return loadUnaligned<double>(bytes_ + 1); }

    /// The contents of text or a blob. It is empty for the other types.
    [[nodiscard]] std::string_view getBytes() const noexcept {
        return getType() < CellType::text
                   ? ""
                   : std::string_view(bytes_ + 5, loadUnaligned<std::uint32_t>(bytes_ + 1));
    }
    [[nodiscard]] std::string_view getPacked() const noexcept {
        return {bytes_, isNull() ? 1 : getType() < CellType::text ? 9 : 5 + getBytes().size()};
    }

    /// The value as an error message shows it.
    [[nodiscard]] std::string describe() const;

    friend bool operator==(Cell a, Cell b) noexcept { return a.getPacked() == b.getPacked(); }

private:
    static constexpr char nullTag = static_cast<char>(CellType::null);

    const char* bytes_ = &nullTag;
};

/// Returns cells of one row by index, in time that is linear in total.
class RowCursor {
public:
    explicit RowCursor(std::string_view row) noexcept : remaining_(row) {}

    /// `index` must be at least that of the current cell, which it then is.
    [[nodiscard]] Cell seekCell(std::size_t index) noexcept {
        CAROB_ASSERT(index >= index_);
        while (index_ != index)
            skipCell(Cell(remaining_).getPacked().size());
        return Cell(remaining_);
    }

    /// Advances past the current cell, whose packed size is `size`.
    void skipCell(std::size_t size) noexcept {
        CAROB_ASSERT(size == Cell(remaining_).getPacked().size());
        remaining_.remove_prefix(size);
        ++index_;
    }

private:
    std::string_view remaining_;
    std::size_t index_ = 0;
};

/// A reusable output for cells. Unlike that of std::string, its append() is inlined.
class RowBuffer {
public:
    RowBuffer() noexcept = default;
    RowBuffer(const RowBuffer&) = delete;
    RowBuffer& operator=(const RowBuffer&) = delete;

    /// Adds `size` bytes, which the caller must write, and returns their address.
    [[nodiscard]] char* extend(std::size_t size) {
        if (size > static_cast<std::size_t>(limit_ - end_)) [[unlikely]]
            growStorage(size);
        return std::exchange(end_, end_ + size);
    }
    void append(const char* bytes, std::size_t size) {
        std::char_traits<char>::copy(extend(size), bytes, size);
    }
    void clear() noexcept { end_ = begin_; }
    [[nodiscard]] std::string_view getBytes() const noexcept { return {begin_, end_}; }

private:
    void growStorage(std::size_t addedSize);

    char inlineStorage_[128];
    std::unique_ptr<char[]> heapStorage_;
    char* begin_ = inlineStorage_;
    char* end_ = inlineStorage_;
    char* limit_ = inlineStorage_ + sizeof inlineStorage_;
};

/// An output for cells that stores nothing, and compares them with the `expected` bytes.
class RowMatcher {
public:
    explicit RowMatcher(std::string_view expected) noexcept : remaining_(expected) {}

    void append(const char* bytes, std::size_t size) noexcept {
        if (size <= remaining_.size() && (size == 0 || std::memcmp(remaining_.data(), bytes, size) == 0))
            remaining_.remove_prefix(size);
        else
            hasDifference_ = true;
    }
    [[nodiscard]] bool isEqual() const noexcept { return !hasDifference_ && remaining_.empty(); }

private:
    std::string_view remaining_;
    bool hasDifference_ = false;
};

/// A sequence of rows in one buffer.
class RowList {
public:
    void append(std::string_view row) {
        bytes_ += row;
        endOffsets_.push_back(bytes_.size());
    }
    [[nodiscard]] std::size_t size() const noexcept { return endOffsets_.size(); }
    [[nodiscard]] bool empty() const noexcept { return endOffsets_.empty(); }
    [[nodiscard]] std::string_view operator[](std::size_t index) const noexcept {
        const std::size_t start = index == 0 ? 0 : endOffsets_[index - 1];
        return {bytes_.data() + start, endOffsets_[index] - start};
    }

private:
    std::string bytes_;
    std::vector<std::size_t> endOffsets_;
};

// In these functions, `Output` is std::string, RowBuffer or RowMatcher.

/// Appends the object representation of `value`.
template <class Output, class T> void appendRaw(Output& output, T value) {
    output.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <class Output, class T> void appendHeader(Output& row, CellType type, T value) {
    appendRaw(row, type);
    appendRaw(row, value);
}

template <class T> void appendHeader(RowBuffer& row, CellType type, T value) {
    char* bytes = row.extend(1 + sizeof value);
    bytes[0] = static_cast<char>(type);
    std::memcpy(bytes + 1, &value, sizeof value);
}

template <class Output> void appendNull(Output& row) {
    appendRaw(row, CellType::null);
}

template <class Output> void appendInteger(Output& row, std::int64_t value) {
    appendHeader(row, CellType::integer, value);
}

template <class Output> void appendReal(Output& row, double value) {
    appendHeader(row, CellType::real, value);
}

/// SQLite's limit on the size of text or a blob.
inline constexpr std::size_t maxCellSize = 1'000'000'000;

[[noreturn]] void throwCellSizeExceeded(std::size_t size);

/// Appends text or a blob. Errors: limitExceeded past `maxCellSize`.
template <class Output> void appendBytes(Output& row, CellType type, std::string_view bytes) {
    if (bytes.size() > maxCellSize)
        throwCellSizeExceeded(bytes.size());
    appendHeader(row, type, static_cast<std::uint32_t>(bytes.size()));
    row.append(bytes.data(), bytes.size());
}

/// Calls `visit` with each cell of `row`.
template <class F> void forEachCell(std::string_view row, F visit) {
    while (!row.empty()) {
        const Cell cell(row);
        row.remove_prefix(cell.getPacked().size());
        visit(cell);
    }
}

/// Replaces the contents of `rowValues` with the cells of `row`.
void splitRow(std::string_view row, std::vector<Cell>& rowValues);
[[nodiscard]] std::vector<Cell> splitRow(std::string_view row);

[[nodiscard]] Cell getCell(std::string_view row, std::size_t index) noexcept;

/// Orders two primary keys as SQLite does. Reals, which are not valid keys, are ordered by their bits.
[[nodiscard, gnu::always_inline]] inline std::strong_ordering compareKeys(Cell a, Cell b) noexcept {
    if (a.getType() != b.getType() || a.isNull())
        return a.getType() <=> b.getType();
    return a.getType() < CellType::text ? a.getInteger() <=> b.getInteger() : a.getBytes() <=> b.getBytes();
}

} // namespace carob::detail
