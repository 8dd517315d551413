#include "CellCoding.h"

#include <carob/Foundation/Boxing.h>
#include <carob/Foundation/Date.h>
#include <carob/Foundation/String.h>
#include <carob/Foundation/UUID.h>
#include <carob/Runtime/detail/IvarAccess.h>
#include <carob/Runtime/detail/Scalar.h>
#include <carob/Store/Lazy.h>

#include <bit>
#include <cmath>
#include <format>

namespace carob::detail {
namespace {

/// SQLite would turn NaN into NULL.
constexpr std::string_view nanText = "NaN";

const Type& getArithmeticType(const Type& type) noexcept {
    return type.kind == TypeKind::timePoint || type.kind == TypeKind::duration ? *type.element : type;
}

/// An integer from 2^63 up is a big-endian blob, which sorts correctly after every other integer.
template <class Output> void encodeScalar(Output& row, Scalar scalar) {
    if (scalar.kind == TypeKind::floatingPoint)
        return std::isnan(scalar.real) ? appendBytes(row, CellType::text, nanText)
                                       : appendReal(row, scalar.real);
    if (scalar.kind == TypeKind::signedInteger)
        return appendInteger(row, scalar.integer);
    if (std::in_range<std::int64_t>(scalar.unsignedValue))
        return appendInteger(row, static_cast<std::int64_t>(scalar.unsignedValue));
    char bytes[8];
    for (std::size_t index = 0; index < sizeof bytes; ++index)
        bytes[index] = static_cast<char>(scalar.unsignedValue >> (56 - 8 * index));
    appendBytes(row, CellType::blob, {bytes, sizeof bytes});
}

std::optional<Scalar> decodeScalar(Cell cell) {
    if (cell.getType() == CellType::integer)
        return Scalar{.kind = TypeKind::signedInteger, .integer = cell.getInteger()};
    if (cell.getType() == CellType::real)
        return Scalar{.kind = TypeKind::floatingPoint, .real = cell.getReal()};
    if (cell.getType() == CellType::text && cell.getBytes() == nanText)
        return Scalar{.kind = TypeKind::floatingPoint, .real = std::nan("")};
    if (cell.getType() != CellType::blob || cell.getBytes().size() != 8)
        return std::nullopt;
    std::uint64_t value = 0;
    for (const unsigned char byte : cell.getBytes())
        value = value << 8U | byte;
    return std::in_range<std::int64_t>(value)
               ? std::nullopt
               : std::optional(Scalar{.kind = TypeKind::unsignedInteger, .unsignedValue = value});
}

template <class Output>
void appendCell(Output& row, const Column& column, const void* value, const ValueArchiver* archiver);

template <class Output> void appendKey(Output& row, const Table& table, Receiver object) {
    appendCell(row, table.columns.front(), IvarReader(*object.instance(), *table.getKeyField().member).get(),
               nullptr);
}

template <class Output> void encodeReferences(Output& row, const ReferenceSlots& slots) {
    for (std::size_t index = 0; index < slots.count; ++index) {
        if (const Id target = slots.getTarget(index); !target.isNil())
            appendKey(row, *slots.column.target, target);
        else if (const auto* lazy = static_cast<const LazyReference*>(slots.getSlot(index));
                 slots.column.referenceKind == ReferenceKind::lazy && !lazy->key.empty())
            row.append(lazy->key.data(), lazy->key.size());
        else
            appendNull(row);
    }
}

template <class Output>
void appendCell(Output& row, const Column& column, const void* value, const ValueArchiver* archiver) {
    if (column.isOptional()) {
        if (column.type->container->size(value) == 0)
            return appendNull(row);
        value = column.type->container->elements(value);
    }
    switch (column.kind) {
    case ColumnKind::integer:
    case ColumnKind::real: return encodeScalar(row, loadScalar(getArithmeticType(*column.valueType), value));
    case ColumnKind::text:
        if (column.valueType->kind == TypeKind::represented) {
            std::string text;
            column.valueType->representation->encode(value, &text);
            return appendBytes(row, CellType::text, text);
        }
        return appendBytes(row, CellType::text,
                           column.valueType->kind == TypeKind::string
                               ? std::string_view(*static_cast<const std::string*>(value))
                               : static_cast<const String*>(value)->utf8());
    case ColumnKind::data: return appendBytes(row, CellType::blob, static_cast<const Data*>(value)->view());
    case ColumnKind::date: return appendReal(row, static_cast<const Date*>(value)->referenceSeconds());
    case ColumnKind::uuid:
        return appendBytes(row, CellType::text, static_cast<const UUID*>(value)->description());
    case ColumnKind::archive:
        return appendBytes(
            row, CellType::blob,
            (archiver ? archiver->archive(*column.type, value) : ValueArchiver().archive(*column.type, value))
                .view());
    case ColumnKind::toOne: return encodeReferences(row, ReferenceSlots(column, value));
    case ColumnKind::toMany:
        std::string keys;
        encodeReferences(keys, ReferenceSlots(column, value));
        return appendBytes(row, CellType::blob, keys);
    }
}

/// Returns false if `type` cannot hold the cell.
bool decodeScalarCell(Cell cell, ColumnKind kind, const Type& type, void* value) {
    if (type.kind == TypeKind::represented) {
        std::string text;
        if (!decodeScalarCell(cell, kind, *type.element, &text))
            return false;
        type.representation->decode(&text, value);
        return true;
    }
    if (kind == ColumnKind::integer || kind == ColumnKind::real) {
        const auto scalar = decodeScalar(cell);
        return scalar && storeScalar(*scalar, getArithmeticType(type), value);
    }
    if (kind == ColumnKind::date) {
        double seconds = 0;
        if (!decodeScalarCell(cell, ColumnKind::real, typeOf<double>(), &seconds))
            return false;
        *static_cast<Date*>(value) = Date::fromReferenceSeconds(seconds);
        return true;
    }
    if (cell.getType() != (kind == ColumnKind::data ? CellType::blob : CellType::text))
        return false;
    if (kind == ColumnKind::data)
        *static_cast<Data*>(value) = Data(cell.getBytes());
    else if (kind == ColumnKind::uuid)
        *static_cast<UUID*>(value) = UUID::parse(cell.getBytes());
    else if (type.kind == TypeKind::string)
        static_cast<std::string*>(value)->assign(cell.getBytes());
    else
        *static_cast<String*>(value) = String(cell.getBytes());
    return true;
}

} // namespace

void encodeCell(std::string& row, const Column& column, const void* value, const ValueArchiver* archiver) {
    appendCell(row, column, value, archiver);
}

bool matchesCell(Cell cell, const Column& column, const void* value) try {
    RowMatcher matcher(cell.getPacked());
    appendCell(matcher, column, value, nullptr);
    return matcher.isEqual();
} catch (const Error&) {
    return false;
}

void decodeCell(Cell cell, const Column& column, void* value, const UnarchiveOptions& options,
                ValueArchiver* archiver) {
    if (column.kind == ColumnKind::archive && cell.getType() == CellType::blob)
        return archiver->unarchive(Data(cell.getBytes()), options, *column.type, value);
    if (column.isOptional()) {
        column.type->container->clear(value);
        if (cell.isNull())
            return;
        value = column.type->container->append(value);
    }
    if (column.kind == ColumnKind::archive || !decodeScalarCell(cell, column.kind, *column.valueType, value))
        throw Error(ErrorCode::typeMismatch,
                    std::format("{} cannot hold {}", column.type->name(), cell.describe()));
}

std::string encodeKey(const Table& table, Receiver object) {
    std::string key;
    appendKey(key, table, object);
    return key;
}

std::string encodeBoxedValue(const Column& column, const Id& value) {
    const AnyValue typed(*column.type);
    unbox(value, *column.type, typed.get());
    std::string cell;
    encodeCell(cell, column, typed.get());
    return cell;
}

ReferenceSlots::ReferenceSlots(const Column& referenceColumn, const void* value)
    : column(referenceColumn), first(const_cast<void*>(value)) {
    if (column.kind == ColumnKind::toMany) {
        elements.emplace(*column.type, value);
        count = column.type->container->size(value);
    }
}

Id ReferenceSlots::getTarget(std::size_t index) const {
    if (column.referenceKind == ReferenceKind::lazy)
        return static_cast<const LazyReference*>(getSlot(index))->target;
    return box(*column.valueType, getSlot(index));
}

void ReferenceSlots::setTarget(std::size_t index, const Id& target) const {
    if (column.referenceKind == ReferenceKind::lazy)
        *static_cast<LazyReference*>(getSlot(index)) = {.target = target};
    else
        unbox(target, *column.valueType, getSlot(index));
}

} // namespace carob::detail
