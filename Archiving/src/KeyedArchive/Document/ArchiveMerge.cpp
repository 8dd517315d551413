#include "ArchiveTree.h"
#include "RecordReferences.h"

#include <carob/Archiving/Inspection.h>
#include <carob/Foundation/KeyValueCoding.h>

#include <deque>
#include <functional>
#include <ranges>
#include <set>

namespace carob::detail {

/// Merges a dictionary into an archive, and reverts every change if the merge fails.
class ArchiveTree::Merger {
public:
    explicit Merger(ArchiveTree& tree) : tree_(tree) {}

    void merge(ContainerPath path, const Dictionary& values) {
        try {
            const Id container = tree_.getContainer(path);
            if (container.is<Uid>())
                pendingMerges_.emplace_back(container, values);
            else
                mergeFields(tree_.beginEdit(path), values, tree_.isTop(path));
            for (; !pendingMerges_.empty(); pendingMerges_.pop_front())
                mergeIntoRecord(pendingMerges_.front().first, pendingMerges_.front().second);
        } catch (...) {
            for (const auto& undo : undoLog_ | std::views::reverse)
                undo();
            throw;
        }
    }

private:
    void mergeIntoRecord(const Id& reference, const Dictionary& values) {
        if (CollectionRecord* collection = tree_.findCollection(reference)) {
            undoLog_.emplace_back([collection, wasModified = collection->isModified()] {
                collection->setModified(wasModified);
            });
            for (const auto& [key, value] : values)
                mergeEntry(*collection, key, value);
            return;
        }
        const ObjectIndex index = reference.as<Uid>()->value();
        // The merge can turn a malformed record into a collection, which must not stay cached after an undo.
        undoLog_.emplace_back([this, index] { tree_.collections_.erase(index); });
        mergeFields(tree_.beginRecordEdit(index), values, false);
    }

    void mergeFields(const Id& mutableContainer, const Dictionary& values, bool isTopLevel) {
        const auto fields = MutableDictionary::from(mutableContainer);
        for (const auto& [key, value] : values) {
            checkIsNotClassKey(key);
            runForKey(key, [&] { mergeField(fields, key, value, isTopLevel); });
        }
    }

    void mergeField(const MutableDictionary& fields, const Id& key, const Id& value, bool isTopLevel) {
        const Id oldNode = fields[key];
        if (!canMerge(oldNode, value)) {
            fields.set(key.as<String>(), tree_.encodeField(value, oldNode, isTopLevel));
            undoLog_.emplace_back([fields, key, oldNode] {
                if (oldNode.isNil())
                    fields.remove(key);
                else
                    fields.set(key, oldNode);
            });
        } else if (oldNode.is<Uid>()) {
            enqueueMerge(oldNode, value);
        } else {
            const Id child = toMutableContainer(oldNode);
            fields.set(key, child);
            mergeFields(child, value.as<Dictionary>(), false);
        }
    }

    void mergeEntry(CollectionRecord& collection, const Id& key, const Id& value) {
        runForKey(key, [&] {
            const std::string keyText = plainText(key);
            const std::optional<std::size_t> position = collection.findKey(keyText);
            if (!position) {
                const ObjectIndex keyIndex = tree_.appendRecords(key, {});
                collection.addEntry(keyText, keyIndex, tree_.appendRecords(value, {}));
                undoLog_.emplace_back([&collection, keyText] { collection.removeEntry(keyText); });
                return;
            }
            const ObjectIndex oldMember = collection.getMember(*position);
            const Id oldNode = make<Uid>(oldMember);
            if (canMerge(oldNode, value))
                return enqueueMerge(oldNode, value);
            collection.setMember(*position, tree_.appendRecords(value, oldNode));
            undoLog_.emplace_back(
                [&collection, at = *position, oldMember] { collection.setMember(at, oldMember); });
        });
    }

    bool canMerge(const Id& oldNode, const Id& value) {
        return value.is<Dictionary>() && tree_.getShape(oldNode) == NodeShape::keyed;
    }

    /// Defers a merge into a record, so that a long chain of records does not cause deep recursion.
    void enqueueMerge(const Id& reference, const Id& values) {
        // The archive and the values can both be cyclic, so each pair is merged once.
        if (enqueuedPairs_.emplace(reference.as<Uid>()->value(), values.word()).second)
            pendingMerges_.emplace_back(reference, values.as<Dictionary>());
    }

    /// Runs `operation`, and prepends `key` to the location of its errors.
    static void runForKey(const Id& key, FunctionRef<void()> operation) {
        try {
            operation();
        } catch (Error& error) {
            error.prependKey(escapeKey(plainText(key)));
            throw;
        }
    }

    ArchiveTree& tree_;

    std::deque<std::pair<Id, Dictionary>> pendingMerges_;
    std::set<std::pair<ObjectIndex, Word>> enqueuedPairs_;
    std::vector<std::function<void()>> undoLog_;
};

void ArchiveTree::mergeValues(ContainerPath path, const Id& values) {
    runEdit([&] { Merger(*this).merge(path, roundNumberLiterals(values).as<Dictionary>()); });
}

} // namespace carob::detail
