#pragma once

/// \file
/// A program's resources and localized text.

#include <carob/Foundation/Boxing.h>
#include <carob/Foundation/Data.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

namespace carob {

namespace detail {
class BundleContents;
}

/// Returns the user's languages in order of preference, such as `de-AT`, from `LANGUAGE`, `LC_ALL`,
/// `LC_MESSAGES` and `LANG`. It is empty in the C locale.
CAROB_EXPORT [[nodiscard]] std::vector<std::string> getPreferredLanguages();

/// Options for a Bundle.
struct BundleOptions {
    /// In order of preference. The first also formats numbers.
    std::vector<std::string> languages = getPreferredLanguages();

    /// The language of the keys, and of the text that is used where no preferred language has one.
    std::string developmentLanguage = "en";
};

/// A directory of resources, with a subdirectory such as `de.lproj` for each language.
///
/// A table of text consists of `<table>.strings` and `<table>.stringsdict` in those subdirectories, and of
/// `<table>.xcstrings` in the directory itself. It is read on first use. Each key is looked up in the
/// preferred languages, then in the development language, and otherwise is its own text.
///
/// Threads: safe from any thread. Copies share the tables that have been read.
class CAROB_EXPORT Bundle {
public:
    /// `directory` may be absent, and then has no resources.
    explicit Bundle(const std::filesystem::path& directory, BundleOptions options = {});

    /// The bundle of the running program. For `<prefix>/bin/name`, its directory is
    /// `<prefix>/bin/name.resources` if that exists, as in a build tree, and otherwise `<prefix>/share/name`.
    [[nodiscard]] static const Bundle& main();

    [[nodiscard]] const std::filesystem::path& directory() const noexcept;

    /// Returns the path of the resource `name` in the best language that has it, or else in the directory
    /// itself. Errors: invalidArgument if `name` is empty, absolute or contains `..`.
    [[nodiscard]] std::optional<std::filesystem::path> findResource(const std::filesystem::path& name) const;

    /// Returns the contents of the resource `name`. Errors: those of findResource(); io.
    [[nodiscard]] Data readResource(const std::filesystem::path& name) const;

    /// Returns this bundle with `name` as the table of localizedString(), instead of `Localizable`.
    [[nodiscard]] Bundle withTable(std::string name) const;

    /// Returns the text for `key`, in which `%` is an ordinary character.
    /// Errors: those of reading the table; invalidArgument if the text has plural forms.
    [[nodiscard]] std::string localizedString(std::string_view key) const;

    /// Returns the text for `key` with its placeholders, such as `%@`, `%d` and `%2$.1f`, replaced by
    /// `arguments`, in the plural form that they select.
    /// Errors, which name the file and the key: those of reading the table; syntax for an invalid
    /// placeholder; outOfRange if it has no argument; typeMismatch if its argument has another type.
    template <class... A>
        requires(sizeof...(A) > 0)
    [[nodiscard]] std::string localizedString(std::string_view key, const A&... arguments) const {
        const Id boxedArguments[]{Id(arguments)...};
        return formatText(key, boxedArguments);
    }

private:
    [[nodiscard]] std::string formatText(std::string_view key, std::span<const Id> arguments) const;

    std::shared_ptr<detail::BundleContents> contents_;
    std::string tableName_ = "Localizable";
};

} // namespace carob
