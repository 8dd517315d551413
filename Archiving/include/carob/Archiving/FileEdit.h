#pragma once

/// \file
/// Applies one edit by key path to a file in any supported format.

#include <carob/Archiving/PropertyListEditor.h>
#include <carob/Foundation/Data.h>

#include <functional>
#include <string>

namespace carob {

/// One edit of a property list, a JSON file or a keyed archive.
struct FileEdit {
    /// Each action corresponds to the PropertyListEditor function of the same name.
    enum class Action { set, insert, append, remove, merge };

    /// What `set` and `insert` do about the keys of the path that do not exist.
    enum class MissingKeys {
        addLast, ///< Adds the last key. Any other missing key is an error.
        addAll,  ///< Also adds a dictionary for each missing key, or an array if the next key is `0`.
        reject,  ///< Any missing key is an error.
    };

    Action action = Action::set;

    /// Has the syntax of PropertyListEditor's key paths, and may lead into an archive that is nested in data.
    ///
    /// The key `*` selects every member of a container that has no such key, and members that lack the
    /// remaining path are skipped. If the only `*` ends the path at a dictionary, `set` and `insert` add that
    /// key instead, unless there is a `filter` or `missingKeys` is `reject`.
    std::string keyPath;

    Id value = {};

    /// If true, `value` is a String, which is parsed as the type of the value that it replaces. A new element
    /// takes the type of the array's first element, and a new key stores the string.
    bool keepsType = false;

    /// If set, `value` is a String, which is parsed as this type, and `keepsType` is ignored.
    std::optional<PropertyListType> type = {};

    /// If true, a new key that looks like a path for another tool, such as `:a:b` or `/a/b`, is an error.
    /// Set it for key paths that a user has typed.
    bool rejectsForeignSyntax = false;

    MissingKeys missingKeys = MissingKeys::addLast; ///< Applies to `set` and `insert`.

    /// If set, the edit applies to the members that pass this test, such as a Predicate. They are the members
    /// that the first `*` selects or, without one, those of the container at which the path stops matching.
    std::function<bool(const Id&)> filter = {};

    /// If set, it is called when the edit adds the key `*`, which the user may have intended as a wildcard.
    std::function<void()> onWildcardKeyAdded = {};
};

/// Returns `file` with `edit` applied, in the same format, encoding and layout. JSON numbers keep their
/// digits. Errors: those of PropertyListEditor; typeMismatch if the text of `value` does not parse as the
/// required type; undefinedKey if a wildcard or `filter` selects nothing.
CAROB_EXPORT [[nodiscard]] Data applyEdit(const Data& file, const FileEdit& edit, const Limits& limits = {});

} // namespace carob
