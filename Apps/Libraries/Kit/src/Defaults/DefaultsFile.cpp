#include "DefaultsFile.h"

#include "DefaultsConversion.h"
#include "Support/Files.h"

#include <carob/Archiving/FileLock.h>
#include <carob/Archiving/PropertyListEditor.h>
#include <carob/Archiving/ReadOnlyFormat.h>
#include <carob/Foundation/KeyValueCoding.h>
#include <carob/Foundation/String.h>
#include <carob/Kit/StandardDirectories.h>
#include <carob/Runtime/Error.h>

#include <filesystem>
#include <format>

namespace carob::detail {
namespace {

DefaultsFileContents parseDefaultsFile(const std::optional<Data>& bytes) {
    if (!bytes)
        return {};
    requireWritableFormat(*bytes);
    const PropertyListContents contents = readPropertyListContents(*bytes);
    const auto values = contents.value.as<Dictionary>();
    for (const DictionaryEntry& entry : values)
        static_cast<void>(entry.key.as<String>());
    return {values, contents.format};
}

} // namespace

std::string resolveDefaultsPath(std::string_view domain, std::string directory) {
    if (domain.empty() || domain.contains('/'))
        throw Error(
            ErrorCode::invalidArgument,
            std::format("invalid defaults domain '{}'; expected a name such as 'org.example.app'", domain));
    if (directory.empty())
        directory = getStandardDirectory(StandardDirectory::configuration);
    return makeAbsolutePath(std::filesystem::path(directory) / (std::string(domain) + ".plist"));
}

DefaultsFileContents readDefaultsFile(const std::string& path) {
    try {
        return parseDefaultsFile(readFileIfAny(path));
    } catch (Error& error) {
        error.setFile(path);
        throw;
    }
}

DefaultsFileContents editDefaultsFile(const std::string& path, const DefaultsChanges& changes) {
    std::error_code ignored; // Writing the file reports the cause.
    const std::filesystem::path directory = std::filesystem::path(path).parent_path();
    if (std::filesystem::create_directories(directory, ignored))
        std::filesystem::permissions(directory, std::filesystem::perms::owner_all, ignored);
    try {
        const FileLock lock(path);
        const std::optional<Data> bytes = readFileIfAny(path);
        DefaultsFileContents contents = parseDefaultsFile(bytes);
        contents.values = applyDefaultsChanges(contents.values, changes, contents.format);
        if (bytes) {
            PropertyListEditor editor(*bytes);
            editor.set("", contents.values);
            editor.data().writeFile(path);
        } else {
            writePropertyList(contents.values, contents.format).writeFile(path);
        }
        return contents;
    } catch (Error& error) {
        error.setFile(path);
        throw;
    }
}

Dictionary applyDefaultsChanges(const Dictionary& values, const DefaultsChanges& changes,
                                PropertyListFormat format) {
    const MutableDictionary result = values.mutableCopy();
    for (const auto& [key, value] : changes) {
        try {
            if (value.isNil())
                result.remove(key);
            else
                result.set(key, convertToStorableValue(value, format));
        } catch (Error& error) {
            error.prependKey(escapeKey(key));
            throw;
        }
    }
    return result;
}

} // namespace carob::detail
