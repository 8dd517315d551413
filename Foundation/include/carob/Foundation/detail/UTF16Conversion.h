#pragma once

/// \file
/// Conversion between UTF-8 and UTF-16, into memory that the caller provides. UTF-16 is given as bytes, which
/// need no alignment. Lone surrogates are preserved, as Unicode.h describes.

#include <carob/Runtime/Export.h>

#include <bit>
#include <string_view>

namespace carob::detail {

/// Validates `text`, writes it at `output` as UTF-16 and returns the end of the result. It may overwrite
/// `2 * text.size()` bytes. Errors: invalidEncoding, with the offset.
CAROB_EXPORT char* convertToUTF16(std::string_view text, std::endian order, char* output);

/// Writes `bytes`, whose size is even, at `output` as UTF-8 and returns the end of the result. It may
/// overwrite `bytes.size() / 2 * 3` bytes.
CAROB_EXPORT char* convertFromUTF16(std::string_view bytes, std::endian order, char* output) noexcept;

} // namespace carob::detail
