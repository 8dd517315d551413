#include "ICU.h"

#include <carob/Runtime/Error.h>

#include <unicode/ures.h>

#include <array>
#include <format>
#include <map>

namespace carob::detail {
namespace {

/// Returns whether `text` has a long run of combining marks. Such a run covers a multiple of the stride, so
/// only those indexes are checked.
bool hasLongRunOfMarks(const icu::UnicodeString& text, const icu::Normalizer2& decomposer) {
    constexpr std::int32_t stride = 16;
    for (std::int32_t start = 0; text.length() - start > stride; start += stride) {
        std::int32_t end = start;
        while (end - start < stride && !decomposer.hasBoundaryBefore(text.char32At(end)))
            ++end;
        if (end - start == stride)
            return true;
    }
    return false;
}

icu::UnicodeString decomposeAndSortMarks(const icu::UnicodeString& text, const icu::Normalizer2& decomposer) {
    icu::UnicodeString sorted;
    std::map<std::uint8_t, icu::UnicodeString> marksByClass;
    const auto flushMarks = [&] {
        for (const auto& [combiningClass, marks] : std::exchange(marksByClass, {}))
            sorted += marks;
    };
    for (std::int32_t i = 0; i < text.length(); i = text.moveIndex32(i, 1)) {
        icu::UnicodeString parts;
        if (!decomposer.getDecomposition(text.char32At(i), parts))
            parts = text.char32At(i);
        for (std::int32_t j = 0; j < parts.length(); j = parts.moveIndex32(j, 1)) {
            const std::uint8_t combiningClass = decomposer.getCombiningClass(parts.char32At(j));
            if (combiningClass == 0)
                flushMarks();
            (combiningClass == 0 ? sorted : marksByClass[combiningClass]) += parts.char32At(j);
        }
    }
    flushMarks();
    return sorted;
}

} // namespace

const icu::Normalizer2& getNormalizer(Normalization form) {
    using icu::Normalizer2;
    constexpr std::array instances{Normalizer2::getNFCInstance, Normalizer2::getNFDInstance,
                                   Normalizer2::getNFKCInstance, Normalizer2::getNFKDInstance};
    UErrorCode status = U_ZERO_ERROR;
    const Normalizer2* normalizer = instances.at(static_cast<std::size_t>(form))(status);
    requireSuccess(status, "load normalization data");
    return *normalizer;
}

icu::UnicodeString normalize(const icu::UnicodeString& text, Normalization form) {
    using enum Normalization;
    // ICU orders marks by insertion, which is quadratic unless they come in order.
    const icu::Normalizer2& decomposer = getNormalizer(form == nfc || form == nfd ? nfd : nfkd);
    UErrorCode status = U_ZERO_ERROR;
    icu::UnicodeString result = getNormalizer(form).normalize(
        hasLongRunOfMarks(text, decomposer) ? decomposeAndSortMarks(text, decomposer) : text, status);
    requireSuccess(status, "normalize text");
    return result;
}

icu::UnicodeString toICU(std::string_view text) {
    if (isASCII(text)) // This avoids a temporary buffer.
        return icu::UnicodeString::fromUTF8(text);
    const std::u16string units = toUTF16(text);
    return {units.data(), static_cast<std::int32_t>(units.size())};
}

String fromICU(const icu::UnicodeString& text) {
    if (text.isBogus())
        throw Error(ErrorCode::limitExceeded, "the text exceeds ICU's limit of 2^31 - 1 UTF-16 units");
    return String(getUnits(text));
}

icu::Locale resolveFormattingLocale(std::string_view identifier, LocaleCategory category) {
    icu::Locale locale = resolveLocale(identifier, category);
    if (!hasDataFor(locale))
        throw Error(ErrorCode::invalidArgument,
                    std::format("there are no formats for the locale \"{}\"", identifier));
    return locale;
}

bool hasDataFor(const icu::Locale& locale, const char* package) {
    UErrorCode status = U_ZERO_ERROR;
    const icu::LocalUResourceBundlePointer bundle(ures_open(package, locale.getName(), &status));
    return U_SUCCESS(status) && status != U_USING_DEFAULT_WARNING;
}

void requireSuccess(UErrorCode status, std::string_view action) {
    if (status == U_MEMORY_ALLOCATION_ERROR)
        throw std::bad_alloc();
    if (U_FAILURE(status))
        throw Error(ErrorCode::invalidArgument, std::format("cannot {}: {}", action, u_errorName(status)));
}

} // namespace carob::detail
