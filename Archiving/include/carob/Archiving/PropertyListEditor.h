#pragma once

/// \file
/// Edits the values in a file and preserves the rest of its text.

#include <carob/Archiving/PropertyList.h>

#include <memory>
#include <optional>
#include <string_view>

namespace carob {

/// Edits a property list or a JSON file. In the text formats, only the bytes of the values that differ
/// change, so comments, order, indentation, line endings and encoding are preserved. A compressed file stays
/// compressed.
///
/// A key path is keys joined by dots. `list.0` and `list[0]` index an array, and the empty path is the root.
/// An existing key that contains dots needs no escapes; in a new key, write a dot as `\.`. If a path has
/// several matches, shorter keys take precedence. The tags of tagged JSON are ordinary keys.
///
/// Errors: a call that throws changes nothing. Threads: like a standard container.
class CAROB_EXPORT PropertyListEditor final {
public:
    /// Parses `file`. Errors: those of readPropertyList().
    explicit PropertyListEditor(const Data& file, const Limits& limits = {});
    PropertyListEditor(PropertyListEditor&&) noexcept;
    PropertyListEditor& operator=(PropertyListEditor&&) noexcept;
    ~PropertyListEditor();

    [[nodiscard]] PropertyListFormat format() const noexcept;

    /// Returns the value at `keyPath`, including the edits so far, or nil if there is none.
    [[nodiscard]] Id get(std::string_view keyPath = {}) const;

    /// Replaces a value, or adds a key to an existing dictionary. Setting the root to an edited copy of
    /// `get()` also changes only the values that differ. Errors: undefinedKey, outOfRange, typeMismatch.
    void set(std::string_view keyPath, const Id& value);

    /// Adds a key that does not exist, or inserts an element at an index from 0 to the count.
    void insert(std::string_view keyPath, const Id& value);

    /// Appends `value` to the array at `keyPath`.
    void append(std::string_view keyPath, const Id& value);

    /// Removes a key or an element. Errors: those of set().
    void remove(std::string_view keyPath);

    /// Sets each key of the dictionary `other` in the dictionary at `keyPath`. Where both have a dictionary
    /// for a key, those are merged recursively.
    void merge(std::string_view keyPath, const Id& other);

    /// Returns the edited file.
    /// Errors: unsupported, with the key path of a value that the format cannot represent.
    [[nodiscard]] Data data() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// The types of value in a property list.
enum class PropertyListType { null, boolean, integer, real, string, date, data, uid, array, set, dictionary };

/// Returns `null`, `bool`, `integer`, `real`, `string`, `date`, `data`, `uid`, `array`, `set` or
/// `dictionary`.
CAROB_EXPORT [[nodiscard]] std::string_view nameOf(PropertyListType type) noexcept;

/// Returns the type of `value`, or nothing if it is nil or cannot be stored in a property list.
CAROB_EXPORT [[nodiscard]] std::optional<PropertyListType> propertyListTypeOf(const Id& value);

/// Parses `text` as a value of `type`, such as `true`, `no`, `42`, `0x2A`, `1.5`, an ISO 8601 date, data in
/// base64, or a container in any text format. Errors: typeMismatch, with the type and the text.
CAROB_EXPORT [[nodiscard]] Id parsePropertyListValue(std::string_view text, PropertyListType type);

} // namespace carob
