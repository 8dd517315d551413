/// \file
/// Reads `.strings`, `.stringsdict` and `.xcstrings` files.

#include "Languages.h"
#include "Translation.h"

#include <carob/Archiving/PropertyList.h>
#include <carob/Foundation.h>

#include <set>

namespace carob::detail {
namespace {

/// Returns nothing if there is no file at `path`.
std::optional<Dictionary> readTranslationFile(const std::filesystem::path& path) try {
    if (std::error_code ignored;
        std::filesystem::status(path, ignored).type() == std::filesystem::file_type::not_found)
        return std::nullopt;
    return readPropertyList(readPropertyListBytes(path)).as<Dictionary>();
} catch (Error& error) {
    error.setFile(path.native());
    throw;
}

std::shared_ptr<const TranslationSource> createTranslationSource(std::string path,
                                                                 std::string_view language) {
    UErrorCode status = U_ZERO_ERROR;
    std::unique_ptr<const icu::PluralRules> rules(
        icu::PluralRules::forLocale(parseLanguage(language), status));
    if (U_FAILURE(status))
        throw Error(ErrorCode::unsupported,
                    std::format("cannot load the plural rules of '{}': {}", language, u_errorName(status)));
    return std::make_shared<TranslationSource>(std::move(path), std::move(rules));
}

/// Adds the translation that `parseEntry` returns for each of `entries` whose key `table` lacks.
void addTranslations(TranslationTable& table, const Dictionary& entries, const std::filesystem::path& path,
                     std::string_view language,
                     FunctionRef<std::optional<Translation>(const Id&)> parseEntry) {
    const auto source = createTranslationSource(path, language);
    for (const auto& [key, entry] : entries) {
        try {
            if (std::optional<Translation> translation = parseEntry(entry)) {
                translation->source = source;
                table.try_emplace(key.as<std::string>(), std::move(*translation));
            }
        } catch (Error& error) {
            error.setLocation({.file = path, .keyPath = describe(key)});
            throw;
        }
    }
}

/// Selects the variant for an unknown device, or else for a desktop computer, or else the first.
Id selectDeviceVariant(const Dictionary& variants) {
    for (const std::string_view device : {"other", "mac"})
        if (variants.contains(device))
            return variants[device];
    return variants.values()[0];
}

Translation parseStringsdictEntry(const Id& value) {
    if (value.is<String>())
        return {value.as<std::string>()};
    const auto entry = value.as<Dictionary>();
    if (const Id variants = entry["NSStringDeviceSpecificRuleType"]; !variants.isNil())
        return parseStringsdictEntry(selectDeviceVariant(variants.as<Dictionary>()));
    if (const Id variants = entry["NSStringVariableWidthRuleType"]; !variants.isNil()) {
        std::map<Number, Id> variantsByWidth;
        for (const auto& [width, variant] : variants.as<Dictionary>())
            variantsByWidth.emplace(Number::parse(describe(width)), variant);
        return parseStringsdictEntry(variantsByWidth.empty() ? variants : variantsByWidth.rbegin()->second);
    }
    Translation translation{entry.at("NSStringLocalizedFormatKey").as<std::string>()};
    for (const auto& [name, variable] : entry)
        if (variable.is<Dictionary>())
            for (const auto& [category, form] : variable.as<Dictionary>())
                translation.variables[name.as<std::string>()].formsByCategory[category.as<std::string>()] =
                    form.as<std::string>();
    return translation;
}

/// Returns the variations of a catalog's `unit` along `axis`, which are empty if it has none.
Dictionary getCatalogVariations(const Dictionary& unit, std::string_view axis) {
    const Id variations = unit.contains("variations") ? unit["variations"].as<Dictionary>()[axis] : Id();
    return variations.isNil() ? Dictionary() : variations.as<Dictionary>();
}

/// Returns nothing for text that has not been translated yet.
std::optional<std::string> getCatalogText(const Dictionary& unit) {
    if (const Dictionary variants = getCatalogVariations(unit, "device"); !variants.empty())
        return getCatalogText(selectDeviceVariant(variants).as<Dictionary>());
    if (!unit.contains("stringUnit"))
        return std::nullopt;
    const auto stringUnit = unit["stringUnit"].as<Dictionary>();
    auto text = stringUnit.at("value").as<std::string>();
    return text.empty() && isEqual(stringUnit["state"], Id("new")) ? std::nullopt
                                                                   : std::optional(std::move(text));
}

PluralVariable parseCatalogPlurals(const Dictionary& unit) {
    PluralVariable variable;
    for (const auto& [category, form] : getCatalogVariations(unit, "plural"))
        if (std::optional<std::string> text = getCatalogText(form.as<Dictionary>()))
            variable.formsByCategory[category.as<std::string>()] = std::move(*text);
    return variable;
}

std::optional<Translation> parseCatalogLocalization(const Dictionary& localization) {
    const Dictionary variants = getCatalogVariations(localization, "device");
    const Dictionary unit = variants.empty() ? localization : selectDeviceVariant(variants).as<Dictionary>();
    const std::optional<std::string> text = getCatalogText(unit);
    Translation translation{.format = text.value_or(""), .wholeText = parseCatalogPlurals(unit)};
    if (!text && translation.wholeText.formsByCategory.empty())
        return std::nullopt;
    for (const Dictionary& owner : {localization, unit}) {
        for (const auto& [name, value] :
             owner.contains("substitutions") ? owner["substitutions"].as<Dictionary>() : Dictionary()) {
            const auto substitution = value.as<Dictionary>();
            PluralVariable& variable = translation.variables[name.as<std::string>()] =
                parseCatalogPlurals(substitution);
            if (substitution.contains("argNum"))
                variable.argumentIndex = substitution["argNum"].as<std::size_t>() - 1;
        }
    }
    return translation;
}

/// Returns the localizations of a catalog's `entry` by language.
Dictionary getCatalogLocalizations(const Id& entry) {
    const Id localizations = entry.as<Dictionary>()["localizations"];
    return localizations.isNil() ? Dictionary() : localizations.as<Dictionary>();
}

void addLanguageDirectory(TranslationTable& table, const std::filesystem::path& directory,
                          const std::string& name, std::string_view language) {
    for (const char* extension : {".stringsdict", ".strings"})
        if (const std::filesystem::path path = directory / (name + extension);
            const auto entries = readTranslationFile(path))
            addTranslations(table, *entries, path, language,
                            [](const Id& entry) { return std::optional(parseStringsdictEntry(entry)); });
}

} // namespace

TranslationTable readTranslationTable(const std::filesystem::path& directory, const std::string& name,
                                      const std::vector<std::string>& availableLanguages,
                                      const BundleOptions& options) {
    const std::filesystem::path catalogPath = directory / (name + ".xcstrings");
    std::set<std::string> languages(availableLanguages.begin(), availableLanguages.end());
    BundleOptions tableOptions = options;
    Dictionary catalogEntries;
    if (const std::optional<Dictionary> catalog = readTranslationFile(catalogPath)) {
        try {
            tableOptions.developmentLanguage = catalog->at("sourceLanguage").as<std::string>();
            catalogEntries = catalog->at("strings").as<Dictionary>();
            for (const auto& [key, entry] : catalogEntries)
                for (const auto& [language, localization] : getCatalogLocalizations(entry))
                    languages.insert(language.as<std::string>());
        } catch (Error& error) {
            error.setFile(catalogPath.native());
            throw;
        }
    }

    TranslationTable table;
    for (const std::string& language : rankLanguages({languages.begin(), languages.end()}, tableOptions)) {
        addTranslations(table, catalogEntries, catalogPath, language, [&](const Id& entry) {
            const Id localization = getCatalogLocalizations(entry)[language];
            return localization.isNil() ? std::nullopt
                                        : parseCatalogLocalization(localization.as<Dictionary>());
        });
        addLanguageDirectory(table, directory / (language + ".lproj"), name, language);
    }
    addLanguageDirectory(table, directory / "Base.lproj", name, options.developmentLanguage);
    addLanguageDirectory(table, directory, name, options.developmentLanguage);
    return table;
}

} // namespace carob::detail
