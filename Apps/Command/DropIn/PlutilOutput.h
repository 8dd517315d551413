#pragma once

/// \file
/// The text formats of plutil.

#include <carob/Runtime/Id.h>

#include <stdexcept>
#include <string>

namespace command {

/// A failure that plutil reports with exactly this message.
class PlutilError : public std::runtime_error {
public:
    using runtime_error::runtime_error;
};

/// Returns the output of `-type`.
[[nodiscard]] std::string_view getPlutilTypeName(const carob::Id& value);

/// Returns the output of `-extract KEYPATH raw`, without the final line break.
[[nodiscard]] std::string formatPlutilRaw(const carob::Id& value, std::string_view keyPath);

/// Returns JSON in the layout of Apple's JSONSerialization. Errors: PlutilError for a value that JSON lacks.
[[nodiscard]] std::string formatPlutilJSON(const carob::Id& value, bool isIndented);

/// Returns the output of `-p`.
[[nodiscard]] std::string formatPlutilTree(const carob::Id& value);

} // namespace command
