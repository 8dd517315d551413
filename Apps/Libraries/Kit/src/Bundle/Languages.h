#pragma once

#include <carob/Kit/Bundle.h>

#include <unicode/locid.h>

namespace carob::detail {

/// Accepts `pt-BR`, `pt_BR` and `sr_RS.UTF-8@latin`. Other text gives the root locale.
[[nodiscard]] icu::Locale parseLanguage(std::string_view identifier);

/// Returns those of `availableLanguages` that serve the languages of `options`, best first.
[[nodiscard]] std::vector<std::string> rankLanguages(std::vector<std::string> availableLanguages,
                                                     const BundleOptions& options);

} // namespace carob::detail
