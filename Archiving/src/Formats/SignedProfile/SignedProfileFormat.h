#pragma once

#include "Formats/Translation/TranslationWriter.h"

namespace carob::detail {

/// Whether `file` starts as a CMS ContentInfo of the type SignedData.
[[nodiscard]] bool hasSignedProfileHeader(std::string_view file) noexcept;

/// Returns the content that the DER or BER `file` encloses, without verifying the signature.
/// Errors: syntax, limitExceeded, with a byte offset.
[[nodiscard]] Data extractSignedContent(std::string_view file, const TranslationLimits& limits);

} // namespace carob::detail
