#include <carob/Kit/Bundle.h>

#include "Languages.h"
#include "Support/Files.h"
#include "Translation.h"

#include <carob/Runtime/Error.h>
#include <carob/Runtime/detail/Mutex.h>

namespace carob {
namespace detail {

/// The state that the copies of a Bundle share.
class BundleContents {
public:
    BundleContents(const std::filesystem::path& path, BundleOptions bundleOptions)
        : directory(makeAbsolutePath(path)), options(std::move(bundleOptions)),
          languages(listLanguages(directory)), rankedLanguages(rankLanguages(languages, options)),
          numberLocale(options.languages.empty() ? icu::Locale("en_US_POSIX")
                                                 : parseLanguage(options.languages[0])) {}

    /// Returns null if no language has `key`. The result lives as long as this object.
    const Translation* findTranslation(const std::string& tableName, std::string_view key) {
        const MutexLock lock(mutex_);
        auto table = tables_.find(tableName);
        if (table == tables_.end())
            table = tables_.emplace(tableName, readTranslationTable(directory, tableName, languages, options))
                        .first;
        const auto entry = table->second.find(key);
        return entry == table->second.end() ? nullptr : &entry->second;
    }

    const std::filesystem::path directory;
    const BundleOptions options;
    const std::vector<std::string> languages;
    const std::vector<std::string> rankedLanguages;
    const icu::Locale numberLocale;

private:
    static std::vector<std::string> listLanguages(const std::filesystem::path& directory) {
        std::vector<std::string> names;
        std::error_code error;
        for (const auto& entry : std::filesystem::directory_iterator(directory, error))
            if (entry.path().extension() == ".lproj")
                names.push_back(entry.path().stem());
        if (error && error != std::errc::no_such_file_or_directory)
            throw Error(ErrorCode::io, "cannot list the bundle: " + error.message(), {.file = directory});
        return names;
    }

    Mutex mutex_;
    std::map<std::string, TranslationTable> tables_ CAROB_GUARDED_BY(mutex_);
};

} // namespace detail

Bundle::Bundle(const std::filesystem::path& directory, BundleOptions options)
    : contents_(std::make_shared<detail::BundleContents>(directory, std::move(options))) {}

const Bundle& Bundle::main() {
    static const Bundle* const bundle = [] { // It is never destroyed, so that exit handlers can use it.
        std::error_code error;
        std::string path = std::filesystem::read_symlink("/proc/self/exe", error);
        if (error)
            throw Error(ErrorCode::io, "cannot find the running program: " + error.message(),
                        {.file = "/proc/self/exe"});
        if (constexpr std::string_view suffix = " (deleted)";
            path.ends_with(suffix)) // An upgrade replaced the file.
            path.resize(path.size() - suffix.size());
        if (std::filesystem::is_directory(path + ".resources", error))
            return new Bundle(path + ".resources");
        const std::filesystem::path program = path;
        return new Bundle(program.parent_path().parent_path() / "share" / program.filename());
    }();
    return *bundle;
}

const std::filesystem::path& Bundle::directory() const noexcept {
    return contents_->directory;
}

std::optional<std::filesystem::path> Bundle::findResource(const std::filesystem::path& name) const {
    detail::requireContainedPath(name);
    std::vector<std::filesystem::path> candidates;
    for (const std::string& language : contents_->rankedLanguages)
        candidates.push_back(directory() / (language + ".lproj") / name);
    candidates.append_range(std::array{directory() / "Base.lproj" / name, directory() / name});
    for (std::error_code ignored; const std::filesystem::path& candidate : candidates)
        if (std::filesystem::exists(candidate, ignored))
            return candidate;
    return std::nullopt;
}

Data Bundle::readResource(const std::filesystem::path& name) const {
    return Data::readFile(findResource(name).value_or(directory() / name));
}

Bundle Bundle::withTable(std::string name) const {
    detail::requireContainedPath(name);
    Bundle bundle = *this;
    bundle.tableName_ = std::move(name);
    return bundle;
}

std::string Bundle::localizedString(std::string_view key) const {
    const detail::Translation* translation = contents_->findTranslation(tableName_, key);
    if (translation && (!translation->variables.empty() || !translation->wholeText.formsByCategory.empty()))
        throw Error(ErrorCode::invalidArgument, "the text has plural forms; expected a number as an argument",
                    {.file = translation->source->path, .keyPath = std::string(key)});
    return translation ? translation->format : std::string(key);
}

std::string Bundle::formatText(std::string_view key, std::span<const Id> arguments) const {
    const detail::Translation* translation = contents_->findTranslation(tableName_, key);
    try {
        if (translation)
            return detail::formatTranslation(*translation, arguments, contents_->numberLocale);
        return detail::formatTranslation({std::string(key)}, arguments, contents_->numberLocale);
    } catch (Error& error) {
        error.setLocation(
            {.file = translation ? translation->source->path : "", .keyPath = std::string(key)});
        throw;
    }
}

} // namespace carob
