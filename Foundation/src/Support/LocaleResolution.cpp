#include <carob/Foundation/Locale.h>

#include "ICU.h"

#include <carob/Runtime/Error.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <format>

namespace carob {
namespace {

/// A POSIX locale category, and the keyword with which a locale identifier overrides it.
struct CategoryNames {
    const char* variable;
    const char* keyword;
};

/// In the order of LocaleCategory.
constexpr std::array<CategoryNames, 4> localeCategories{{{"LC_TIME", "lctime"},
                                                         {"LC_NUMERIC", "lcnumeric"},
                                                         {"LC_MONETARY", "lcmonetary"},
                                                         {"LC_COLLATE", "lccollate"}}};

bool isKnownLanguage(const icu::Locale& locale) {
    return !locale.isBogus() && std::strlen(locale.getISO3Language()) != 0;
}

/// Returns the identifier of the locale that the environment selects for the category `variable`.
std::string readLocaleSetting(const char* variable) {
    for (const char* name : {"LC_ALL", variable, "LANG"}) {
        const char* value = std::getenv(name); // NOLINT(concurrency-mt-unsafe)
        if (!value || *value == '\0')
            continue;
        const std::string_view setting = value;
        std::string identifier(setting.substr(0, setting.find_first_of(".@")));
        if (identifier == "C" || identifier == "POSIX")
            break;
        if (setting.ends_with("@latin") || setting.ends_with("@cyrillic"))
            identifier.insert(std::min(identifier.find('_'), identifier.size()),
                              setting.ends_with("@latin") ? "_Latn" : "_Cyrl");
        return identifier;
    }
    return "en_US_POSIX";
}

} // namespace

std::string currentLocale() {
    // ICU's default locale follows LC_MESSAGES.
    icu::Locale locale = icu::Locale::getDefault();
    const std::string messageLocale = readLocaleSetting("LC_MESSAGES");
    for (const auto& [variable, keyword] : localeCategories) {
        const std::string identifier = readLocaleSetting(variable);
        UErrorCode status = U_ZERO_ERROR;
        if (identifier != messageLocale && isKnownLanguage(icu::Locale(identifier.c_str())))
            locale.setKeywordValue(keyword, identifier.c_str(), status);
    }
    return locale.getName();
}

icu::Locale detail::removeCategoryKeywords(icu::Locale locale) {
    UErrorCode status = U_ZERO_ERROR;
    if (std::strchr(locale.getName(), '@'))
        for (const CategoryNames& category : localeCategories)
            locale.setKeywordValue(category.keyword, "", status);
    return locale;
}

icu::Locale detail::resolveLocale(std::string_view identifier, LocaleCategory category) {
    if (identifier.empty() || identifier == "root")
        return icu::Locale::getRoot();
    icu::Locale locale = icu::Locale::createCanonical(std::string(identifier).c_str());
    if (category != LocaleCategory::text && identifier.contains('@')) {
        UErrorCode status = U_ZERO_ERROR;
        const auto categoryLocale = locale.getKeywordValue<std::string>(
            localeCategories.at(static_cast<std::size_t>(category)).keyword, status);
        if (const char* keywords = std::strchr(locale.getName(), '@'); keywords && !categoryLocale.empty())
            locale = icu::Locale::createCanonical((categoryLocale + keywords).c_str());
    }
    if (!isKnownLanguage(locale))
        throw Error(ErrorCode::invalidArgument, std::format("unknown locale \"{}\"", identifier));
    return locale;
}

} // namespace carob
