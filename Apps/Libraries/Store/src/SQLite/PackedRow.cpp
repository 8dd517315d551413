#include "PackedRow.h"

#include <carob/Runtime/Error.h>

#include <format>

namespace carob::detail {

std::string Cell::describe() const {
    switch (getType()) {
    case CellType::null: return "NULL";
    case CellType::integer: return std::to_string(getInteger());
    case CellType::real: return std::format("{}", getReal());
    case CellType::text: return std::format("{:?}", getBytes().substr(0, 80));
    default: return std::format("a blob of {} bytes", getBytes().size());
    }
}

void RowBuffer::growStorage(std::size_t addedSize) {
    const std::string_view bytes = getBytes();
    const std::size_t capacity = 2 * bytes.size() + addedSize + sizeof inlineStorage_;
    auto storage = std::make_unique_for_overwrite<char[]>(capacity);
    begin_ = storage.get();
    end_ = std::ranges::copy(bytes, begin_).out;
    limit_ = begin_ + capacity;
    heapStorage_ = std::move(storage);
}

void throwCellSizeExceeded(std::size_t size) {
    throw Error(ErrorCode::limitExceeded,
                std::format("the value has {} bytes, and the limit is {}", size, maxCellSize));
}

void splitRow(std::string_view row, std::vector<Cell>& rowValues) {
    rowValues.clear();
    forEachCell(row, [&](Cell cell) { rowValues.push_back(cell); });
}

std::vector<Cell> splitRow(std::string_view row) {
    std::vector<Cell> rowValues;
    splitRow(row, rowValues);
    return rowValues;
}

Cell getCell(std::string_view row, std::size_t index) noexcept {
    return RowCursor(row).seekCell(index);
}

} // namespace carob::detail
