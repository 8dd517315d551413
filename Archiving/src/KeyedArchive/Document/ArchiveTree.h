#pragma once

#include "CollectionRecord.h"
#include "KeyPaths/KeyPathEdit.h"
#include "RecordCompaction.h"

#include <unordered_set>

namespace carob::detail {

/// An archive as a tree for key paths. A node is a stored value: a UID, or an inline value.
///
/// The cost of an edit depends on its path, not on the archive's size. To achieve that, the tree caches the
/// collections that paths traverse, edits other containers in place as mutable copies, and defers removing
/// unreachable records. The table is therefore consistent only after commitEdits(), and other code must not
/// modify it.
class ArchiveTree final : public EditableTree {
public:
    /// With `startsAtTop`, the root is `$top` even if its only key is `root`.
    explicit ArchiveTree(DocumentRecords& table, bool startsAtTop = false)
        : table_(table), startsAtTop_(startsAtTop) {}

    void commitEdits();

    /// Returns an archive whose root object is `node`, or whose `$top` is the original if `node` is `$top`.
    [[nodiscard]] DocumentRecords extractSubtree(const Id& node);

    /// Returns the collection that `node` refers to, or null if it is not a collection record.
    [[nodiscard]] CollectionRecord* findCollection(const Id& node);

    /// Whether ValueGraph shows `node` in a shape that differs from the stored one.
    [[nodiscard]] bool isDerived(const Id& node);

    Id getRoot() override;
    NodeShape getShape(const Id& node) override;
    Word getIdentity(const Id& node) override;
    Id findChild(const Id& node, std::string_view key) override;
    std::size_t getMaxKeyLength(const Id& node) override;
    std::size_t getElementCount(const Id& node) override;
    Id getElement(const Id& node, std::size_t index) override;
    Id getPrototype(const Id& node) override;
    void forEachKey(const Id& node, FunctionRef<void(std::string_view)> visit) override;

    void setRoot(const Id& value) override;
    void setChild(ContainerPath path, std::string_view key, const Id& value) override;
    void insertElement(ContainerPath path, std::size_t index, const Id& value) override;
    void removeChild(ContainerPath path, std::string_view key) override;
    void mergeValues(ContainerPath path, const Id& values) override;

private:
    class Merger;

    [[nodiscard]] Id getTop() const { return editedTop_ ? Id(*editedTop_) : Id(table_.top); }
    [[nodiscard]] bool isRootedAtTop() const;
    [[nodiscard]] bool isTop(ContainerPath path) const { return path.empty() && isRootedAtTop(); }
    [[nodiscard]] Id getContainer(ContainerPath path) { return path.empty() ? getRoot() : path.back().node; }

    /// Returns the record that `node` refers to, or `node` itself if it is inline.
    [[nodiscard]] Id getStoredValue(const Id& node) const;

    /// Runs `edit`, and discards the records that it has appended if it throws.
    void runEdit(FunctionRef<void()> edit);

    // Each of these makes a container mutable, along with those that contain it inline, and returns it.

    Id beginEdit(ContainerPath path);
    Id beginRecordEdit(ObjectIndex index);
    MutableDictionary beginTopEdit();

    /// Makes the record at `index` immutable, and stores the changes to its collection.
    void commitRecord(ObjectIndex index);
    void commitTop();

    /// Appends the records for `value`, as a mutable class if `oldNode` refers to one.
    ObjectIndex appendRecords(const Id& value, const Id& oldNode);

    /// Returns `value` as a field or inline element that has the same representation as `oldNode`, which is
    /// the replaced value, a sibling or nil.
    Id encodeField(const Id& value, const Id& oldNode, bool isTopLevel);

    static void checkIsNotClassKey(const Id& key);

    DocumentRecords& table_;
    bool startsAtTop_;
    std::unordered_map<ObjectIndex, CollectionRecord> collections_;
    std::unordered_set<ObjectIndex> editedRecords_; ///< The records that are mutable containers.
    std::optional<MutableDictionary> editedTop_;    ///< Supersedes `table_.top`.
    std::optional<CompactionBaseline> baseline_;    ///< Captured by the first edit.
    bool needsCompaction_ = false;
};

} // namespace carob::detail
