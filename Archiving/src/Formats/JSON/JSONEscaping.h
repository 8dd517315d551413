#pragma once

/// \file
/// Writes text as a JSON string.

#include "JSONOutput.h"

#include <cstring>
#include <string>
#include <string_view>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace carob::detail {

/// Writes `text` in quotes at `cursor`, which is ready for a token. Returns the end, where one more byte
/// fits. Errors: invalidEncoding; unsupported for a lone surrogate.
[[nodiscard]] char* writeQuoted(JSONOutput& output, char* cursor, std::string_view text);

/// Copies `text` to `out`, which has 16 bytes. Returns false unless it is short ASCII that needs no escapes.
[[gnu::always_inline]] inline bool tryCopyShortString([[maybe_unused]] const std::string& text,
                                                      [[maybe_unused]] char* out) noexcept {
#if defined(__SSE2__) && defined(__GLIBCXX__) && _GLIBCXX_USE_CXX11_ABI
    // The storage of a libstdc++ string, inline or not, has at least 16 bytes.
    const std::size_t size = text.size();
    if (size > 16)
        return false;
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(text.data()));
    std::memcpy(out, &bytes, sizeof bytes);
    // As signed values, the bytes that are not ASCII are also below the space.
    const __m128i found = _mm_or_si128(
        _mm_cmplt_epi8(bytes, _mm_set1_epi8(' ')),
        _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')), _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\'))));
    return (static_cast<unsigned>(_mm_movemask_epi8(found)) & ((1U << size) - 1)) == 0;
#else
    return false;
#endif
}

} // namespace carob::detail
