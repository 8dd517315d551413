#include "Languages.h"

#include "Support/Environment.h"

#include <unicode/localematcher.h>

#include <algorithm>
#include <ranges>

namespace carob {
namespace {

/// Returns the index of the candidate that best serves `requested`, or -1. ICU also offers a country's
/// official language for its minority languages, which must not precede the user's own second choice.
int findBestLanguage(const icu::Locale& requested, const std::vector<std::string>& candidates) {
    icu::LocaleMatcher::Builder builder;
    builder.setDirection(ULOCMATCH_DIRECTION_ONLY_TWO_WAY);
    for (const std::string& candidate : candidates)
        builder.addSupportedLocale(detail::parseLanguage(candidate));
    UErrorCode status = U_ZERO_ERROR;
    const icu::LocaleMatcher matcher = builder.build(status);
    return matcher.getBestMatchResult(requested, status).getSupportedIndex();
}

} // namespace

icu::Locale detail::parseLanguage(std::string_view identifier) {
    std::string tag(identifier.substr(0, identifier.find_first_of(".@")));
    std::ranges::replace(tag, '_', '-');
    if (identifier.ends_with("@latin") || identifier.ends_with("@cyrillic"))
        tag.insert(std::min(tag.find('-'), tag.size()), identifier.ends_with("@latin") ? "-Latn" : "-Cyrl");
    UErrorCode status = U_ZERO_ERROR;
    const icu::Locale locale = icu::Locale::forLanguageTag(tag, status);
    return U_SUCCESS(status) && std::string_view(locale.getLanguage()).size() <= 3 ? locale
                                                                                   : icu::Locale::getRoot();
}

std::vector<std::string> detail::rankLanguages(std::vector<std::string> availableLanguages,
                                               const BundleOptions& options) {
    std::erase_if(availableLanguages,
                  [](const std::string& name) { return *parseLanguage(name).getLanguage() == '\0'; });
    std::ranges::sort(availableLanguages);
    std::vector<std::string> requestedLanguages = options.languages;
    requestedLanguages.push_back(options.developmentLanguage);
    std::vector<std::string> rankedLanguages;
    for (const std::string& language : requestedLanguages) {
        const icu::Locale requested = parseLanguage(language);
        for (int index = 0; (index = findBestLanguage(requested, availableLanguages)) >= 0;) {
            rankedLanguages.push_back(availableLanguages.at(static_cast<std::size_t>(index)));
            availableLanguages.erase(availableLanguages.begin() + index);
        }
        // The keys are text in the development language, so that language never lacks a translation.
        if (findBestLanguage(requested, {options.developmentLanguage}) == 0)
            break;
    }
    return rankedLanguages;
}

std::vector<std::string> getPreferredLanguages() {
    std::string_view locale;
    for (const char* variable : {"LC_ALL", "LC_MESSAGES", "LANG"})
        if (locale.empty())
            locale = detail::getEnvironmentVariable(variable);
    std::vector<std::string> languages;
    if (locale == "C" || locale == "POSIX") // gettext also ignores LANGUAGE here.
        return languages;
    for (const std::string list =
             std::string(detail::getEnvironmentVariable("LANGUAGE")).append(":").append(locale);
         const auto item : std::views::split(list, ':')) {
        const icu::Locale language = detail::parseLanguage(std::string_view(item));
        UErrorCode status = U_ZERO_ERROR;
        const auto tag = language.toLanguageTag<std::string>(status);
        if (*language.getLanguage() != '\0' && !std::ranges::contains(languages, tag))
            languages.push_back(tag);
    }
    return languages;
}

} // namespace carob
