#include "CaseFoldIterator.h"
#include "Support/ICU.h"

#include <carob/Foundation/detail/ASCII.h>

#include <unicode/coll.h>

#include <algorithm>
#include <tuple>

namespace carob {
namespace {

using detail::CaseFoldIterator;
using detail::isFolding;

/// Runs of digits order by value; texts that differ only in leading zeros order literally.
int compareNumerically(std::string_view a, std::string_view b) {
    const auto consumeRun = [](std::string_view& text) {
        const bool isNumber = detail::isASCIIDigit(text[0]);
        const auto end = std::find_if(text.begin(), text.end(),
                                      [&](char c) { return detail::isASCIIDigit(c) != isNumber; });
        const std::string_view run(text.begin(), end);
        text.remove_prefix(run.size());
        return run;
    };
    const auto trimLeadingZeros = [](std::string_view run) {
        return run.substr(std::min(run.find_first_not_of('0'), run.size()));
    };
    std::string_view remainingA = a;
    std::string_view remainingB = b;
    while (!remainingA.empty() && !remainingB.empty()) {
        if (detail::isASCIIDigit(remainingA[0]) && detail::isASCIIDigit(remainingB[0])) {
            const std::string_view x = trimLeadingZeros(consumeRun(remainingA));
            const std::string_view y = trimLeadingZeros(consumeRun(remainingB));
            if (x != y)
                return std::pair(x.size(), x) < std::pair(y.size(), y) ? -1 : 1;
        } else {
            const std::string_view from[]{remainingA, remainingB};
            if (consumeRun(remainingA) != consumeRun(remainingB))
                return detail::compareText(from[0], from[1]);
        }
    }
    return remainingA.empty() && remainingB.empty() ? detail::compareText(a, b) : remainingA.empty() ? -1 : 1;
}

/// Returns a collator, cached per thread because creating one costs as much as many comparisons.
const icu::Collator& getCollator(std::string_view locale, CompareOptions options) {
    using Settings = std::tuple<std::string, bool, bool, bool>;
    thread_local Settings cachedSettings;
    thread_local std::unique_ptr<icu::Collator> cached;
    if (cached &&
        cachedSettings == std::tuple(locale, options.ignoreCase, options.ignoreDiacritics, options.numeric))
        return *cached;

    Settings settings(locale, options.ignoreCase, options.ignoreDiacritics, options.numeric);
    UErrorCode status = U_ZERO_ERROR;
    std::unique_ptr<icu::Collator> collator(icu::Collator::createInstance(
        detail::resolveLocale(locale, detail::LocaleCategory::collation), status));
    detail::requireSuccess(status, "load the locale's collation");
    collator->setAttribute(UCOL_NORMALIZATION_MODE, UCOL_ON, status);
    if (isFolding(options))
        collator->setAttribute(UCOL_STRENGTH, options.ignoreDiacritics ? UCOL_PRIMARY : UCOL_SECONDARY,
                               status);
    if (options.ignoreDiacritics && !options.ignoreCase)
        collator->setAttribute(UCOL_CASE_LEVEL, UCOL_ON, status);
    if (options.numeric)
        collator->setAttribute(UCOL_NUMERIC_COLLATION, UCOL_ON, status);
    detail::requireSuccess(status, "set up collation");
    cachedSettings = std::move(settings);
    cached = std::move(collator);
    return *cached;
}

} // namespace

String BasicString::folded(CompareOptions options) const {
    return isFolding(options) ? String::fromValidUTF8(CaseFoldIterator(utf8(), options).foldAll())
                              : String::from(*this);
}

int BasicString::compare(const String& other, CompareOptions options) const {
    const auto order = [&](std::string_view a, std::string_view b) {
        return options.numeric ? compareNumerically(a, b) : detail::compareText(a, b);
    };
    if (!isFolding(options))
        return order(utf8(), other.utf8());
    return order(CaseFoldIterator(utf8(), options).foldAll(),
                 CaseFoldIterator(other.utf8(), options).foldAll());
}

int BasicString::localizedCompare(const String& other, LocaleIdentifier locale,
                                  CompareOptions options) const {
    const icu::Collator& collator = getCollator(locale, options);
    UErrorCode status = U_ZERO_ERROR;
    const UCollationResult order =
        hasLoneSurrogates() || other.hasLoneSurrogates()
            ? collator.compare(detail::toICU(utf8()), detail::toICU(other.utf8()), status)
            : collator.compareUTF8(utf8(), other.utf8(), status);
    detail::requireSuccess(status, "compare text");
    return order;
}

} // namespace carob
