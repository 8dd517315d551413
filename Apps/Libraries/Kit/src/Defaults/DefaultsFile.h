#pragma once

/// \file
/// Reading and editing the property list of a UserDefaults. Every function is safe from any thread.

#include <carob/Archiving/PropertyList.h>
#include <carob/Foundation/Dictionary.h>

#include <map>

namespace carob::detail {

/// New values by key. Nil removes the key.
using DefaultsChanges = std::map<std::string, Id, std::less<>>;

struct DefaultsFileContents {
    Dictionary values;
    PropertyListFormat format = PropertyListFormat::xml;
};

/// The absolute path `<directory>/<domain>.plist`. An empty `directory` selects the user's configuration
/// directory. Errors: invalidArgument for an invalid `domain`; io if there is no such directory.
[[nodiscard]] std::string resolveDefaultsPath(std::string_view domain, std::string directory);

/// A missing file has no values. Errors, which name the file: io; typeMismatch; those of readPropertyList().
[[nodiscard]] DefaultsFileContents readDefaultsFile(const std::string& path);

/// Locks and rereads the file, applies `changes` while keeping its format and layout, and returns its new
/// contents. Errors: those of readDefaultsFile(); timedOut; unsupported if the format cannot store a value.
[[nodiscard]] DefaultsFileContents editDefaultsFile(const std::string& path, const DefaultsChanges& changes);

/// `values` with `changes` applied, each converted to a value that `format` can store.
[[nodiscard]] Dictionary applyDefaultsChanges(const Dictionary& values, const DefaultsChanges& changes,
                                              PropertyListFormat format);

} // namespace carob::detail
