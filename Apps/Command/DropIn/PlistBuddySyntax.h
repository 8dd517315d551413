#pragma once

/// \file
/// The text of PlistBuddy's commands and values. As in Apple's tool, these functions report invalid text on
/// standard output.

#include <carob/Archiving/PropertyListEditor.h>

#include <optional>
#include <string>

namespace command {

/// One parsed command of PlistBuddy.
struct PlistBuddyCommand {
    enum class Operation { help, exit, save, revert, clear, print, set, add, copy, remove, merge, import };

    Operation operation = Operation::help;
    std::string entry = {}; ///< Keys joined by colons.

    /// The value for `Set` and `Add`, the destination for `Copy`, or the file for `Merge` and `Import`. It is
    /// absent if the value of `Add` has an unclosed quote.
    std::optional<std::string> operand = {};

    carob::PropertyListType type = carob::PropertyListType::dictionary; ///< For `Add` and `Clear`.
    bool isRecursive = false;                                           ///< For `Merge -r`.
};

/// Returns nothing if `line` is invalid.
[[nodiscard]] std::optional<PlistBuddyCommand> parsePlistBuddyCommand(std::string_view line);

/// Returns nil if `text` is invalid for `type`. A container is mutable and empty.
[[nodiscard]] carob::Id parsePlistBuddyValue(const std::string& text, carob::PropertyListType type);

/// Returns the output of `Print`, without the final line break. `depth` is the level of indentation.
[[nodiscard]] std::string formatPlistBuddyValue(const carob::Id& value, std::size_t depth = 0);

/// Writes `text` and a line break to standard output.
void printOutputLine(const std::string& text);

} // namespace command
