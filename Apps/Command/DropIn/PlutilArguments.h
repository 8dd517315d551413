#pragma once

#include <carob/Runtime/Id.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace command {

/// A parsed command line of plutil.
struct PlutilArguments {
    enum class Operation { lint, help, convert, print, insert, replace, remove, extract, create };

    /// `original` is the format of the input. `raw` and `type` describe a value.
    enum class Format { original, xml, binary, json, openStep, raw, type };

    Operation operation = Operation::lint;
    Format format = Format::original;
    std::string keyPath;
    carob::Id value;
    std::optional<std::string> expectedType;
    std::optional<std::string> outputPath;
    std::optional<std::string> extension;
    std::vector<std::string> files;
    bool appends = false;
    bool isIndented = false;
    bool isSilent = false;
    bool omitsNewline = false;
};

/// Errors: PlutilError.
[[nodiscard]] PlutilArguments parsePlutilArguments(std::span<const std::string> arguments);

} // namespace command
