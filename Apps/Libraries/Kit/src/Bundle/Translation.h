#pragma once

/// \file
/// Localized text, independent of the format of its file.

#include <carob/Kit/Bundle.h>

#include <unicode/plurrule.h>

#include <map>

namespace carob::detail {

/// The forms of a `%#@name@` placeholder.
struct PluralVariable {
    std::map<std::string, std::string, std::less<>> formsByCategory;
    std::optional<std::size_t> argumentIndex = {}; ///< Overrides the position of the placeholder.
};

/// A file of translations into one language.
struct TranslationSource {
    std::string path;
    std::unique_ptr<const icu::PluralRules> pluralRules;
};

/// The text of one key.
struct Translation {
    std::string format;
    std::shared_ptr<const TranslationSource> source = {};
    std::map<std::string, PluralVariable, std::less<>> variables = {};

    /// If it has forms, the first numeric argument selects one of them instead of `format`.
    PluralVariable wholeText = {};
};

using TranslationTable = std::map<std::string, Translation, std::less<>>;

/// Returns the best translation of each key of the table `name`. `availableLanguages` are the names of
/// the `.lproj` subdirectories of `directory`.
/// Errors: io; those of readPropertyList(); typeMismatch or missingKey for an entry of the wrong structure.
[[nodiscard]] TranslationTable readTranslationTable(const std::filesystem::path& directory,
                                                    const std::string& name,
                                                    const std::vector<std::string>& availableLanguages,
                                                    const BundleOptions& options);

/// Replaces the placeholders of `translation` with `arguments`, formatting numbers for `locale`.
[[nodiscard]] std::string formatTranslation(const Translation& translation, std::span<const Id> arguments,
                                            const icu::Locale& locale);

} // namespace carob::detail
