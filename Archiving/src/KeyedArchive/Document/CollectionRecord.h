#pragma once

#include "DocumentRecords.h"

#include <carob/Runtime/FunctionRef.h>

#include <unordered_map>

namespace carob::detail {

/// The decoded members of an archived collection. Repeated lookups and edits use it instead of the record,
/// which would have to be parsed and rebuilt each time.
///
/// A position is the index of an element, or the result of findKey() for a dictionary.
class CollectionRecord {
public:
    CollectionRecord(const DocumentRecords& table, ObjectIndex index, RecordKind kind);

    [[nodiscard]] RecordKind getKind() const noexcept { return kind_; }
    [[nodiscard]] std::size_t getElementCount() const noexcept { return contents_.objects.size(); }
    [[nodiscard]] ObjectIndex getMember(std::size_t position) const { return contents_.objects[position]; }

    /// Finds a string key or, if there is none, another scalar key whose plainText() is `key`.
    [[nodiscard]] std::optional<std::size_t> findKey(std::string_view key) const;
    [[nodiscard]] std::size_t getMaxKeyLength() const noexcept { return maxKeyLength_; }

    /// Calls `visit` with the text of each key that findKey() finds, in an unspecified order.
    void forEachKey(FunctionRef<void(std::string_view)> visit) const {
        for (const auto& entry : keyPositions_)
            visit(entry.first);
    }

    /// Whether findKey() cannot find every entry, because a key is an object or has the same text as another.
    [[nodiscard]] bool hasHiddenKeys() const noexcept { return hasHiddenKeys_; }

    void setMember(std::size_t position, ObjectIndex member);
    void insertElement(std::size_t index, ObjectIndex member);
    void removeElement(std::size_t index);

    /// Adds an entry for `keyText`, which findKey() must not find.
    void addEntry(std::string_view keyText, ObjectIndex key, ObjectIndex member);

    /// Removes the entry that findKey() finds. The positions of the other entries do not change.
    void removeEntry(std::string_view keyText);

    /// Whether storeChanges() rebuilds the record, which also converts an older layout to the current one.
    [[nodiscard]] bool isModified() const noexcept { return isModified_; }
    void setModified(bool isModified) noexcept { isModified_ = isModified; }

    /// Rebuilds the collection's record in `table`, if the members have changed since the last call.
    void storeChanges(DocumentRecords& table);

private:
    static constexpr ObjectIndex removedEntry = ~ObjectIndex{0};

    void indexKeys();

    const DocumentRecords& table_;
    ObjectIndex index_;
    RecordKind kind_;
    RecordContents contents_;
    std::unordered_map<std::string, std::size_t> keyPositions_;
    std::size_t maxKeyLength_ = 0; ///< An upper bound, because removing an entry does not lower it.
    bool hasHiddenKeys_ = false;
    bool isModified_ = false;
};

} // namespace carob::detail
