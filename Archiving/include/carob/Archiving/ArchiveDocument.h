#pragma once

/// \file
/// Reads and edits the records of a keyed archive without instantiating its classes.

#include <carob/Archiving/KeyedUnarchiver.h>
#include <carob/Foundation/Data.h>
#include <carob/Foundation/Dictionary.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace carob {

/// An index into an archive's `$objects` array, which is the value of a UID. Index 0 represents nil.
using ObjectIndex = std::uint32_t;

/// The kind of an entry of `$objects`.
enum class RecordKind : std::uint8_t {
    nil,         ///< The string `$null`.
    bare,        ///< A string, a number, data or any other property-list value without `$class`.
    classRecord, ///< A dictionary with `$classname`.
    value,       ///< A Foundation value that contains no collection, such as a URL, a date or mutable data.
    array,
    set,
    orderedSet,
    countedSet,
    dictionary,
    object, ///< Any other record, including a malformed record of a Foundation class.
};

/// The members of an archived collection, independent of the layout that stores them.
struct RecordContents {
    std::vector<ObjectIndex> objects;
    std::vector<ObjectIndex> keys;     ///< For a dictionary, the key of each object.
    std::vector<std::uint64_t> counts; ///< For a counted set, the count of each object.
};

/// The records of a keyed archive, exactly as stored. No class that the archive names is instantiated.
///
/// Record 0 is always nil. If a file starts with another record, every index is one more than in the file.
///
/// Ownership: a copy is independent of the original. A moved-from document may only be assigned or destroyed.
/// Threads: like a standard container.
/// Errors: outOfRange for an ObjectIndex that is not less than size(); syntax for an invalid `$class`.
class CAROB_EXPORT ArchiveDocument {
public:
    /// Creates an archive with an empty `$top`.
    ArchiveDocument();

    /// Creates a document from a parsed property list. Errors: syntax if `propertyList` is not an archive.
    explicit ArchiveDocument(const Id& propertyList);

    ArchiveDocument(const ArchiveDocument& other);
    ArchiveDocument(ArchiveDocument&& other) noexcept;
    ArchiveDocument& operator=(const ArchiveDocument& other);
    ArchiveDocument& operator=(ArchiveDocument&& other) noexcept;
    ~ArchiveDocument();

    /// Parses `bytes`, which may be in any property-list format and may be compressed.
    [[nodiscard]] static ArchiveDocument read(const Data& bytes, const Limits& limits = {});

    /// Returns whether `propertyList` is a dictionary with `$archiver`, `$top` and `$objects`.
    [[nodiscard]] static bool isArchive(const Id& propertyList);

    [[nodiscard]] Dictionary propertyList() const;
    [[nodiscard]] Data write(PropertyListFormat format = PropertyListFormat::binary) const;

    // Stored records, which are property-list values in which a UID refers to another record.

    /// Returns the archive's keys other than `$top` and `$objects`, such as `$archiver` and `$version`.
    [[nodiscard]] const Dictionary& envelope() const;
    void setEnvelope(Dictionary envelope);

    [[nodiscard]] const Dictionary& top() const;
    void setTop(Dictionary top);

    /// Returns the number of records, including record 0.
    [[nodiscard]] std::size_t size() const;
    [[nodiscard]] const Id& record(ObjectIndex index) const;
    void setRecord(ObjectIndex index, Id record); ///< Errors: invalidArgument for record 0.
    ObjectIndex addRecord(Id record);

    /// Appends the records that archive `value`, and returns the index of its own record.
    ObjectIndex addValue(const Id& value);

    /// Removes the records that neither `$top` nor the envelope reaches, and renumbers the others.
    void removeUnreachable();

    // Interpretation of records.

    [[nodiscard]] RecordKind kindOf(ObjectIndex index) const;

    /// Returns the `$classname` of the record's class, or an empty string if the record has no `$class`.
    [[nodiscard]] std::string classNameOf(ObjectIndex index) const;

    /// Returns the members of a collection record. Errors: typeMismatch for any other record.
    [[nodiscard]] RecordContents contentsOf(ObjectIndex index) const;

    /// Decodes a record of kind `nil`, `bare` or `value`, for example as a String, Date, URL or IndexSet.
    /// Errors: typeMismatch for any other record.
    [[nodiscard]] Id valueOf(ObjectIndex index) const;

    // Queries and edits by key path. A path starts at the root object or, if `$top` has a key other than
    // `root`, with a key of `$top`. It has the syntax of PropertyListEditor's key paths, and an index also
    // selects a member of a set.
    //
    // The cost of a sequence of these calls depends on their paths and values, not on the archive's size,
    // apart from one pass over the archive at the first edit and one when the records are next accessed.

    /// Returns a copy of the value that key-value coding finds at `keyPath`. An object of a class that is not
    /// Foundation's is an ArchivedObject. Errors: undefinedKey, outOfRange.
    [[nodiscard]] Graph<Id> valueForKeyPath(std::string_view keyPath) const;

    /// Replaces a field, an element or an entry, or adds a field or an entry. An inline field stays inline
    /// and a mutable string stays mutable. Other references to the old value are unchanged, and records that
    /// become unreachable are removed. If this or any other edit throws, the document is unchanged.
    void setValueForKeyPath(std::string_view keyPath, const Id& value);

    /// Adds a field or an entry that does not exist, or inserts an element at an index from 0 to the count.
    void insertValueForKeyPath(std::string_view keyPath, const Id& value);

    /// Sets each key of `values` in the object or dictionary at `keyPath`. A dictionary in `values` is merged
    /// recursively into an existing object or dictionary.
    void mergeValuesForKeyPath(std::string_view keyPath, const Dictionary& values);

    /// Removes a field, an element or an entry.
    void removeValueForKeyPath(std::string_view keyPath);

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace carob
