#pragma once

/// \file
/// Converts property values to cells and back.

#include "TableModel.h"

#include <carob/Archiving/detail/ValueArchiving.h>
#include <carob/Runtime/detail/TypeTraversal.h>

#include <utility>

namespace carob::detail {

/// Appends the cell for `value`, which has the column's type. `archiver` is used only by an archive column,
/// and may be null. A reference becomes the key of its target, and a to-many reference a blob of packed keys.
void encodeCell(std::string& row, const Column& column, const void* value,
                const ValueArchiver* archiver = nullptr);

/// True if encodeCell() would append `cell`. It is false for a value that cannot be encoded.
[[nodiscard]] bool matchesCell(Cell cell, const Column& column, const void* value);

/// Decodes a cell of a column that is not a reference into the existing `value`. An archive column needs
/// `archiver`. Errors: typeMismatch if the type cannot hold the cell exactly; those of unarchiveGraph().
void decodeCell(Cell cell, const Column& column, void* value, const UnarchiveOptions& options,
                ValueArchiver* archiver);

// The following two functions are shortcuts for the loops over every cell of every object. On success they
// return the packed size of `cell`, which is a constant in most branches. After a result of 0, the caller
// uses the general function.

/// Succeeds only if matchesCell() would return true.
[[nodiscard, gnu::always_inline]] inline std::size_t matchNativeCell(Cell cell, NativeType type,
                                                                     const void* value) noexcept {
    const auto matchBits = [cell](CellType cellType, std::int64_t bits) {
        return cell.getType() == cellType && cell.getInteger() == bits ? cell.getPacked().size() : 0;
    };
    switch (type) {
    case NativeType::boolean: return matchBits(CellType::integer, loadUnaligned<std::uint8_t>(value));
    case NativeType::int32: return matchBits(CellType::integer, loadUnaligned<std::int32_t>(value));
    case NativeType::int64: return matchBits(CellType::integer, loadUnaligned<std::int64_t>(value));
    case NativeType::real: return matchBits(CellType::real, loadUnaligned<std::int64_t>(value));
    case NativeType::string:
        return cell.getType() == CellType::text && cell.getBytes() == *static_cast<const std::string*>(value)
                   ? cell.getPacked().size()
                   : 0;
    default: return 0;
    }
}

/// On success, it has had the effect of decodeCell().
[[nodiscard, gnu::always_inline]] inline std::size_t decodeNativeCell(Cell cell, NativeType type,
                                                                      void* value) {
    const auto storeNumber = [cell, value](auto number) {
        const std::size_t size = cell.getPacked().size();
        std::memcpy(value, &number, sizeof number);
        return size;
    };
    const bool isInteger = cell.getType() == CellType::integer;
    switch (type) {
    case NativeType::boolean:
        return isInteger && (cell.getInteger() & ~1) == 0 ? storeNumber(cell.getInteger() != 0) : 0;
    case NativeType::int32:
        return isInteger && std::in_range<std::int32_t>(cell.getInteger())
                   ? storeNumber(static_cast<std::int32_t>(cell.getInteger()))
                   : 0;
    case NativeType::int64: return isInteger ? storeNumber(cell.getInteger()) : 0;
    case NativeType::real: return cell.getType() == CellType::real ? storeNumber(cell.getReal()) : 0;
    case NativeType::string:
        if (cell.getType() != CellType::text)
            return 0;
        *static_cast<std::string*>(value) = cell.getBytes();
        return cell.getPacked().size();
    default: return 0;
    }
}

/// Returns the packed primary key of `object`, which belongs in `table`.
[[nodiscard]] std::string encodeKey(const Table& table, Receiver object);

/// Returns the cell for `value` converted to the column's type. Errors: typeMismatch; nilValue.
[[nodiscard]] std::string encodeBoxedValue(const Column& column, const Id& value);

/// The Ref, Weak or Lazy values of a reference property.
struct ReferenceSlots {
    ReferenceSlots(const Column& column, const void* value);

    /// Returns the target at `index`, or nil if there is none or it is not loaded.
    [[nodiscard]] Id getTarget(std::size_t index) const;

    /// Errors: typeMismatch if `target` has another class than the property declares.
    void setTarget(std::size_t index, const Id& target) const;
    [[nodiscard]] void* getSlot(std::size_t index) const { return elements ? (*elements)[index] : first; }

    const Column& column;
    void* first;
    mutable std::optional<ElementCursor> elements; ///< For a to-many reference.
    std::size_t count = 1;
};

/// Returns the keys in the cell of a reference column, as a row. A nil reference has a NULL key.
[[nodiscard]] inline std::string_view getTargetKeys(const Column& column, Cell cell) noexcept {
    return column.kind == ColumnKind::toMany ? cell.getBytes() : cell.getPacked();
}

} // namespace carob::detail
