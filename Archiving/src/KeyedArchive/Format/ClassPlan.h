#pragma once

#include <carob/Archiving/ArchiveAttributes.h>
#include <carob/Runtime/Class.h>
#include <carob/Runtime/Type.h>

#include <map>
#include <string>
#include <vector>

namespace carob::detail {

/// The keys and the versions with which a declared class is archived. It is computed once for each class.
struct ArchivePlan {
    struct Field {
        const Member* member;
        std::string key; ///< As stored.
        bool asObject;
        bool isInline;
        bool isRequired;
    };

    /// The field that a stored key decodes into. If a record has several such keys, the lowest rank wins.
    struct Source {
        std::size_t field;
        std::size_t rank;
    };

    struct Version {
        std::vector<std::string> keys; ///< The keys that may hold the version number, the current key first.
        const VersionDetails* details;
    };

    explicit ArchivePlan(Class plannedClass);
    [[nodiscard]] static const ArchivePlan& of(Class cls);

    Class cls;
    std::vector<Field> fields;
    bool hasInlineFields = false;
    std::map<std::string, Source, std::less<>> sources;
    std::vector<Version> versions; ///< From the base class to the most derived one.
};

/// Returns the name of `cls` in archives.
[[nodiscard]] std::string_view getArchiveName(Class cls);

/// Escapes and unescapes a key: a leading `$` is doubled in the archive.
[[nodiscard]] std::string toStoredKey(std::string_view key);
[[nodiscard]] std::string_view toUserKey(std::string_view stored) noexcept;

/// Returns the stored key of unkeyed value `index`, such as `$0`.
[[nodiscard]] std::string makePositionalKey(std::size_t index);

/// Returns the field of `type` that is stored as `name`, or null. The field at `hintIndex` is checked first.
[[nodiscard]] const RecordField* findField(const Type& type, std::string_view name,
                                           std::size_t hintIndex) noexcept;

/// Calls `visit` with each object type and weak type that `type` contains, at any depth.
void forEachObjectType(const Type& type, FunctionRef<void(const Type&)> visit);

} // namespace carob::detail
