#include "MatchFormat.h"

#include <carob/Archiving/Inspection.h>
#include <carob/Archiving/NumberLiteral.h>
#include <carob/Archiving/PropertyList.h>
#include <carob/Foundation/Dictionary.h>
#include <carob/Foundation/Null.h>
#include <carob/Foundation/Number.h>

#include <cmath>

namespace command {
namespace {

/// A file name or a string need not be valid UTF-8, whereas the exported formats must be.
std::string makeValidUTF8(std::string_view text) {
    return carob::detail::findInvalidUTF8(text) ? carob::escapeControls(text) : std::string(text);
}

/// Quotes `text`, and prepends an apostrophe if a spreadsheet would otherwise evaluate it as a formula.
std::string formatCSVCell(std::string_view text) {
    if (text.empty())
        return {};
    const std::size_t start = text.find_first_not_of(" \n");
    const bool isFormula =
        start != std::string_view::npos && std::string_view("=+-@\t\r").contains(text[start]);
    std::string cell = isFormula ? "\"'" : "\"";
    for (const char character : makeValidUTF8(text))
        cell.append(character == '"' ? 2 : 1, character);
    return cell + '"';
}

std::string formatJSONLine(std::string_view file, const DatabaseCell* cell, const carob::SearchMatch& match) {
    using namespace carob;
    const auto toJSONValue = [](const Id& value) {
        const bool isNumber = value.is<NumberLiteral>() ||
                              (value.is<Number>() && std::isfinite(value.as<Number>().doubleValue()));
        return isNumber || value.is<Null>() ? value : Id(String(makeValidUTF8(plainText(value))));
    };
    const MutableDictionary record;
    record.set("file", String(makeValidUTF8(file)));
    if (cell) {
        record.set("table", String(makeValidUTF8(cell->table)));
        record.set("column", String(makeValidUTF8(cell->column)));
        record.set("row", toJSONValue(cell->row));
    }
    record.set("keyPath", String(makeValidUTF8(match.keyPath)));
    record.set("value", toJSONValue(match.value));
    return std::string(writePropertyList(record, PropertyListFormat::json, {.pretty = false}).view());
}

} // namespace

std::string_view getMatchHeader(MatchFormat format) {
    return format == MatchFormat::csv ? "file,table,column,row,keyPath,value\r\n" : "";
}

std::string describeCell(const DatabaseCell& cell) {
    return std::string(cell.table)
        .append(".")
        .append(cell.column)
        .append(", row ")
        .append(carob::plainText(cell.row));
}

std::string formatMatch(MatchFormat format, std::string_view file, const DatabaseCell* cell,
                        const carob::SearchMatch& match) {
    if (format == MatchFormat::jsonLines)
        return formatJSONLine(file, cell, match);
    if (format == MatchFormat::csv)
        return formatCSVCell(file) + ',' +
               (cell ? formatCSVCell(cell->table) + ',' + formatCSVCell(cell->column) + ',' +
                           formatCSVCell(carob::plainText(cell->row))
                     : ",,") +
               ',' + formatCSVCell(match.keyPath) + ',' + formatCSVCell(carob::plainText(match.value)) +
               "\r\n";
    std::string line = std::string(file) + ": ";
    if (cell)
        line += describeCell(*cell) + ": ";
    if (!cell || !match.keyPath.empty())
        line += (match.keyPath.empty() ? "(root)" : match.keyPath) + ": ";
    return carob::escapeControls(line + carob::plainText(match.value)) + '\n';
}

} // namespace command
