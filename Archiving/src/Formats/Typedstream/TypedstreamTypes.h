#pragma once

#include "Formats/Translation/ByteReader.h"

#include <vector>

namespace carob::detail {

/// One type of an Objective-C type encoding. The members of an array or a struct directly follow it.
struct TypedstreamType {
    char code;               ///< `[` for an array and `{` for a struct.
    std::size_t repeatCount; ///< The length of an array, and otherwise 1.
    std::size_t endIndex;    ///< The index after this type and its members.
};

/// Parses a sequence of types such as `i[4{Point=ff}]@`, which `input` has at `offset`.
/// Errors: syntax, also for a type that cannot be archived, such as a pointer.
[[nodiscard]] std::vector<TypedstreamType> parseTypedstreamTypes(std::string_view encoding,
                                                                 const ByteReader& input, std::size_t offset);

} // namespace carob::detail
