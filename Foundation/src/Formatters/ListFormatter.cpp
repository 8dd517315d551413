#include <carob/Foundation/ListFormatter.h>

#include "Support/ICU.h"

#include <unicode/listformatter.h>

#include <array>

namespace carob {

struct [[gnu::visibility("hidden")]] ListFormatter::State {
    std::unique_ptr<icu::ListFormatter> formatter;
};

ListFormatter::ListFormatter(LocaleIdentifier locale, ListFormat format) {
    constexpr std::array types{ULISTFMT_TYPE_AND, ULISTFMT_TYPE_OR, ULISTFMT_TYPE_UNITS};
    constexpr std::array widths{ULISTFMT_WIDTH_WIDE, ULISTFMT_WIDTH_SHORT, ULISTFMT_WIDTH_NARROW};
    UErrorCode status = U_ZERO_ERROR;
    std::unique_ptr<icu::ListFormatter> formatter(
        icu::ListFormatter::createInstance(detail::resolveWordingLocale(locale, detail::LocaleCategory::text),
                                           types.at(static_cast<std::size_t>(format.type)),
                                           widths.at(static_cast<std::size_t>(format.width)), status));
    detail::requireSuccess(status, "load the locale's list patterns");
    state_ = std::make_shared<const State>(std::move(formatter));
}

String ListFormatter::formatStrings(std::span<const String> items) const {
    std::vector<icu::UnicodeString> texts;
    texts.reserve(items.size());
    for (const String& item : items)
        texts.push_back(detail::toICU(item.utf8()));
    UErrorCode status = U_ZERO_ERROR;
    icu::UnicodeString text;
    state_->formatter->format(texts.data(), static_cast<std::int32_t>(texts.size()), text, status);
    detail::requireSuccess(status, "format the list");
    return detail::fromICU(text);
}

} // namespace carob
