#include "CaseFoldIterator.h"

#include "Support/ICU.h"

#include <unicode/uchar.h>

#include <array>
#include <cstdlib>

namespace carob::detail {
namespace {

/// A folded form of up to 15 bytes. The second word, which ends in the size plus one, is zero until the form
/// is known. It is stored last, with release. Threads that race store the same words.
struct FoldedForm {
    std::uint64_t words[2];

    /// Appends the form to `text`. Returns false if it is not cached yet.
    bool appendTo(std::string& text) {
        const std::uint64_t last = std::atomic_ref(words[1]).load(std::memory_order_acquire);
        const auto bytes = std::bit_cast<std::array<char, 16>>(
            std::array{std::atomic_ref(words[0]).load(std::memory_order_relaxed), last});
        for (std::uint64_t at = 1; at < last >> 56U; ++at)
            text += bytes[at - 1];
        return last != 0;
    }

    void store(std::string_view form) noexcept {
        char bytes[16]{};
        if (form.size() >= sizeof bytes)
            return;
        bytes[15] = static_cast<char>(form.copy(bytes, form.size()) + 1);
        std::atomic_ref(words[0]).store(loadUnaligned<std::uint64_t>(bytes), std::memory_order_relaxed);
        std::atomic_ref(words[1]).store(loadUnaligned<std::uint64_t>(bytes + 8), std::memory_order_release);
    }
};

/// The cache of folded forms has an entry for each combination of folding options and each code point below
/// this limit. Only the pages that are used occupy memory.
constexpr char32_t cachedCodePointCount = 0x10000;

FoldedForm& getCachedForm(char32_t codePoint, CompareOptions options) {
    static FoldedForm* const forms = [] {
        void* memory = std::calloc(std::size_t{3} * cachedCodePointCount, sizeof(FoldedForm));
        return memory ? static_cast<FoldedForm*>(memory) : throw std::bad_alloc();
    }();
    const std::size_t combination = options.ignoreCase ? std::size_t{options.ignoreDiacritics} : 2;
    return forms[combination * cachedCodePointCount + codePoint];
}

bool continuesCharacter(std::string_view text, std::size_t offset) {
    static const icu::Normalizer2& decomposer = getNormalizer(Normalization::nfd);
    const auto c = static_cast<UChar32>(nextCodePoint(text, offset));
    return c >= 0x300 && !decomposer.hasBoundaryBefore(c);
}

bool isDiacritic(UChar32 c) {
    return u_charType(c) == U_NON_SPACING_MARK && u_hasBinaryProperty(c, UCHAR_DIACRITIC);
}

std::string foldCharacter(std::string_view character, CompareOptions options) {
    icu::UnicodeString units = normalize(toICU(character), Normalization::nfd);
    if (options.ignoreCase)
        units = normalize(units.foldCase(), Normalization::nfd);
    std::string folded;
    for (std::int32_t i = 0; i < units.length(); i = units.moveIndex32(i, 1))
        if (!options.ignoreDiacritics || !isDiacritic(units.char32At(i)))
            appendCodePoint(folded, static_cast<char32_t>(units.char32At(i)));
    return folded;
}

} // namespace

std::size_t CaseFoldIterator::appendCharacter(std::string& folded) {
    std::size_t firstSize = 0;
    const char32_t first = nextCodePoint(remaining_, firstSize);
    std::size_t size = firstSize;
    while (isFolding(options_) && size < remaining_.size() && continuesCharacter(remaining_, size))
        size += sequenceSize(remaining_[size]);
    const std::string_view character = remaining_.substr(0, size);
    remaining_.remove_prefix(size);

    if (!isFolding(options_)) {
        folded += character;
    } else if (size != firstSize || first >= cachedCodePointCount) {
        folded += foldCharacter(character, options_);
    } else if (FoldedForm& cached = getCachedForm(first, options_); !cached.appendTo(folded)) {
        const std::string form = foldCharacter(character, options_);
        cached.store(form);
        folded += form;
    }
    return size == firstSize ? (size == 4 ? 2 : 1) : utf16Length(character);
}

std::string CaseFoldIterator::foldAll() && {
    std::string folded;
    folded.reserve(remaining_.size());
    while (!isDone())
        appendNext(folded);
    return folded;
}

} // namespace carob::detail
