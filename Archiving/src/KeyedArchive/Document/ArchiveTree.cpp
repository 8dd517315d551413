#include "ArchiveTree.h"
#include "RecordReferences.h"

#include <carob/Archiving/ArchivedObject.h>
#include <carob/Foundation/Date.h>
#include <carob/Foundation/IndexPath.h>
#include <carob/Foundation/IndexSet.h>
#include <carob/Foundation/KeyValueCoding.h>
#include <carob/Foundation/Null.h>
#include <carob/Foundation/Number.h>
#include <carob/Foundation/OrderedSet.h>
#include <carob/Foundation/Set.h>
#include <carob/Foundation/String.h>

namespace carob::detail {
namespace {

bool canStoreInline(const Id& value) {
    return value.is<Number>() || value.is<String>() || value.is<Data>() || value.is<Date>();
}

std::size_t parseElementIndex(std::string_view key) {
    return indexInKey(key).value_or(0);
}

void storeInlineChild(const Id& mutableContainer, std::string_view key, const Id& child) {
    if (mutableContainer.is<Array>())
        MutableArray::from(mutableContainer).replace(parseElementIndex(key), child);
    else
        MutableDictionary::from(mutableContainer).set(String(key), child);
}

/// Reverses toMutableContainer(), also for the nested containers that an edit has made mutable.
Id toImmutableContainer(const Id& value) {
    if (!isMutableContainer(value))
        return value;
    if (value.is<Array>())
        return value.as<Array>().mapped([](const Id& element) { return toImmutableContainer(element); });
    const MutableDictionary fields;
    for (const auto& [key, field] : value.as<Dictionary>())
        fields.set(key, toImmutableContainer(field));
    return Dictionary(fields);
}

void checkCollectionMember(const Id& value) {
    if (value.isNil())
        throw Error(ErrorCode::nilValue, "a collection cannot contain nil; use Null");
}

} // namespace

void ArchiveTree::commitRecord(ObjectIndex index) {
    if (editedRecords_.erase(index) != 0)
        table_.records[index] = toImmutableContainer(table_.records[index]);
    if (const auto cached = collections_.find(index); cached != collections_.end())
        cached->second.storeChanges(table_);
}

void ArchiveTree::commitTop() {
    if (editedTop_) // Otherwise other threads may be reading the table.
        table_.top = toImmutableContainer(*editedTop_).as<Dictionary>();
    editedTop_.reset();
}

void ArchiveTree::commitEdits() {
    commitTop();
    while (!editedRecords_.empty())
        commitRecord(*editedRecords_.begin());
    for (auto& [index, collection] : collections_)
        collection.storeChanges(table_);
    if (!needsCompaction_ || !baseline_)
        return;
    collections_.clear();
    compactRecords(table_, *baseline_);
    needsCompaction_ = false;
}

DocumentRecords ArchiveTree::extractSubtree(const Id& node) {
    const bool isTopNode = node.word() == getTop().word();
    if (isTopNode)
        commitTop();
    const Dictionary top = isTopNode ? table_.top : Dictionary{{"root", node}};
    return extractReachableRecords(DocumentRecords::makeEmpty().envelope, top,
                                   [&](ObjectIndex index) -> const Id& {
                                       commitRecord(index);
                                       return table_.getRecord(index);
                                   });
}

CollectionRecord* ArchiveTree::findCollection(const Id& node) {
    const std::optional<ObjectIndex> index = getUidIndex(node);
    if (!index)
        return nullptr;
    if (const auto cached = collections_.find(*index); cached != collections_.end())
        return &cached->second;
    const RecordKind kind = table_.getKind(*index);
    return isCollectionRecord(kind) ? &collections_.try_emplace(*index, table_, *index, kind).first->second
                                    : nullptr;
}

bool ArchiveTree::isDerived(const Id& node) {
    if (const CollectionRecord* collection = findCollection(node))
        return collection->getKind() == RecordKind::countedSet || collection->hasHiddenKeys();
    const Id prototype = getPrototype(node);
    return prototype.is<IndexPath>() || prototype.is<IndexSet>() || prototype.is<Uid>();
}

Id ArchiveTree::getStoredValue(const Id& node) const {
    const std::optional<ObjectIndex> index = getUidIndex(node);
    return index ? table_.getRecord(*index) : node;
}

bool ArchiveTree::isRootedAtTop() const {
    return startsAtTop_ || !isSingleRoot(getTop().as<Dictionary>());
}

Id ArchiveTree::getRoot() {
    return isRootedAtTop() ? getTop() : getTop().as<Dictionary>()["root"];
}

NodeShape ArchiveTree::getShape(const Id& node) {
    if (const CollectionRecord* collection = findCollection(node))
        return collection->getKind() == RecordKind::dictionary ? NodeShape::keyed : NodeShape::indexed;
    if (const auto index = getUidIndex(node); index && table_.getKind(*index) == RecordKind::value)
        return NodeShape::scalar;
    const Id stored = getStoredValue(node);
    return stored.is<Dictionary>() ? NodeShape::keyed
           : stored.is<Array>()    ? NodeShape::indexed
                                   : NodeShape::scalar;
}

Word ArchiveTree::getIdentity(const Id& node) {
    // The word of an inline container is an aligned address, so it is never odd.
    const std::optional<ObjectIndex> index = getUidIndex(node);
    return index ? (2 * Word{*index}) + 1 : node.word();
}

Id ArchiveTree::findChild(const Id& node, std::string_view key) {
    if (const CollectionRecord* collection = findCollection(node)) {
        const std::optional<std::size_t> position = collection->findKey(key);
        return position ? Id(make<Uid>(collection->getMember(*position))) : Id();
    }
    return key == "$class" && node.is<Uid>() ? Id() : getStoredValue(node).as<Dictionary>()[key];
}

std::size_t ArchiveTree::getMaxKeyLength(const Id& node) {
    const CollectionRecord* collection = findCollection(node);
    return collection ? collection->getMaxKeyLength()
                      : findMaxKeyLength(getStoredValue(node).as<Dictionary>());
}

void ArchiveTree::forEachKey(const Id& node, FunctionRef<void(std::string_view)> visit) {
    if (const CollectionRecord* collection = findCollection(node))
        collection->forEachKey(visit);
    else
        forEachStringKey(getStoredValue(node).as<Dictionary>(), visit);
}

std::size_t ArchiveTree::getElementCount(const Id& node) {
    const CollectionRecord* collection = findCollection(node);
    return collection ? collection->getElementCount() : getStoredValue(node).as<Array>().size();
}

Id ArchiveTree::getElement(const Id& node, std::size_t index) {
    if (const CollectionRecord* collection = findCollection(node))
        return make<Uid>(collection->getMember(index));
    return getStoredValue(node).as<Array>()[index];
}

Id ArchiveTree::getPrototype(const Id& node) {
    const std::optional<ObjectIndex> index = getUidIndex(node);
    if (!index)
        return node;
    const CollectionRecord* collection = findCollection(node);
    switch (collection ? collection->getKind() : table_.getKind(*index)) {
    case RecordKind::nil: return Null();
    case RecordKind::array: return Array();
    case RecordKind::set:
    case RecordKind::countedSet: return Set();
    case RecordKind::orderedSet: return OrderedSet();
    case RecordKind::dictionary: return Dictionary();
    case RecordKind::object: return make<ArchivedObject>(ArchivedClass{table_.getClassName(*index)});
    default: return table_.getValue(*index);
    }
}

void ArchiveTree::runEdit(FunctionRef<void()> edit) {
    if (!baseline_)
        baseline_ = captureCompactionBaseline(table_);
    const std::size_t recordCount = table_.records.size();
    try {
        edit();
    } catch (...) {
        table_.records.resize(recordCount);
        std::erase_if(collections_, [&](const auto& entry) { return entry.first >= recordCount; });
        std::erase_if(editedRecords_, [&](ObjectIndex index) { return index >= recordCount; });
        throw;
    }

    // Compacting each time the table has doubled bounds the unreachable records, at a constant amortized
    // cost.
    constexpr std::size_t minGrowth = 256;
    if (table_.records.size() > (2 * baseline_->recordCount) + minGrowth)
        commitEdits();
}

Id ArchiveTree::beginRecordEdit(ObjectIndex index) {
    editedRecords_.insert(index);
    return table_.records[index] = toMutableContainer(table_.records[index]);
}

MutableDictionary ArchiveTree::beginTopEdit() {
    return editedTop_ ? *editedTop_ : editedTop_.emplace(table_.top);
}

Id ArchiveTree::beginEdit(ContainerPath path) {
    const Id node = getContainer(path);
    if (const std::optional<ObjectIndex> index = getUidIndex(node))
        return beginRecordEdit(*index);
    if (isTop(path))
        return beginTopEdit();
    // The recursion ends at the enclosing record, so maxInlineDepth bounds it.
    const Id parent = path.empty() ? Id(beginTopEdit()) : beginEdit(path.first(path.size() - 1));
    Id container = toMutableContainer(node);
    storeInlineChild(parent, path.empty() ? "root" : std::string_view(path.back().key), container);
    return container;
}

ObjectIndex ArchiveTree::appendRecords(const Id& value, const Id& oldNode) {
    needsCompaction_ = true;
    const std::optional<ObjectIndex> oldIndex = getUidIndex(oldNode);
    const std::string oldClass = oldIndex ? table_.getClassName(*oldIndex) : "";
    const CollectionKind kind = getCollectionKind(value);
    if (oldClass == "NSMutableString" && value.is<String>())
        return table_.appendValue(MutableString(value.as<String>()));
    if (oldClass == "NSMutableData" && value.is<Data>())
        return table_.appendValue(makeMutableVariant(value.as<Data>()));
    if (oldClass.starts_with("NSMutable") && kind != CollectionKind::none)
        return table_.appendValue(Id(Adopt{}, makeMutable(kind, value)));
    return table_.appendValue(value);
}

Id ArchiveTree::encodeField(const Id& value, const Id& oldNode, bool isTopLevel) {
    // An inline container that is replaced may have contained references.
    needsCompaction_ = needsCompaction_ || getCollectionKind(oldNode) != CollectionKind::none;
    if (oldNode.isNil() ? value.is<Number>() && !isTopLevel : !oldNode.is<Uid>() && canStoreInline(value))
        return value;
    if (!oldNode.is<Array>() || !value.is<Array>())
        return make<Uid>(appendRecords(value, oldNode));
    const bool hasInlineElements = canStoreInline(oldNode.as<Array>().first());
    return value.as<Array>().mapped([&](const Id& element) {
        return hasInlineElements && canStoreInline(element) ? element
                                                            : Id(make<Uid>(appendRecords(element, {})));
    });
}

void ArchiveTree::checkIsNotClassKey(const Id& key) {
    if (key == "$class")
        throw Error(ErrorCode::readOnly,
                    "the class of an object can be changed only by replacing the object");
}

void ArchiveTree::setRoot(const Id& value) {
    runEdit([&] {
        const Id oldRoot = getTop().as<Dictionary>()["root"];
        const Id newRoot = encodeField(roundNumberLiterals(value), oldRoot, true);
        beginTopEdit().set("root", newRoot);
    });
}

void ArchiveTree::setChild(ContainerPath path, std::string_view key, const Id& value) {
    runEdit([&] {
        const Id container = getContainer(path);
        const Id newValue = roundNumberLiterals(value);
        const bool isKeyed = getShape(container) == NodeShape::keyed;
        const Id oldNode =
            isKeyed ? findChild(container, key) : getElement(container, parseElementIndex(key));
        CollectionRecord* collection = findCollection(container);
        if (!collection) {
            checkIsNotClassKey(String(key));
            const Id field = encodeField(newValue, oldNode, isTop(path));
            return storeInlineChild(beginEdit(path), key, field);
        }
        checkCollectionMember(value);
        const ObjectIndex member = appendRecords(newValue, oldNode);
        if (const auto position = isKeyed ? collection->findKey(key) : indexInKey(key))
            collection->setMember(*position, member);
        else
            collection->addEntry(key, appendRecords(String(key), {}), member);
    });
}

void ArchiveTree::insertElement(ContainerPath path, std::size_t index, const Id& value) {
    runEdit([&] {
        const Id container = getContainer(path);
        const Id newValue = roundNumberLiterals(value);
        if (CollectionRecord* collection = findCollection(container)) {
            checkCollectionMember(value);
            return collection->insertElement(index, appendRecords(newValue, {}));
        }
        const Id sibling = getElementCount(container) == 0 ? Id(make<Uid>(0U)) : getElement(container, 0);
        const Id element = encodeField(newValue, sibling, false);
        MutableArray::from(beginEdit(path)).insert(index, element);
    });
}

void ArchiveTree::removeChild(ContainerPath path, std::string_view key) {
    runEdit([&] {
        needsCompaction_ = true;
        const Id container = getContainer(path);
        if (CollectionRecord* collection = findCollection(container))
            return collection->getKind() == RecordKind::dictionary
                       ? collection->removeEntry(key)
                       : collection->removeElement(parseElementIndex(key));
        if (const Id stored = beginEdit(path); stored.is<Array>())
            MutableArray::from(stored).removeAt(parseElementIndex(key));
        else
            MutableDictionary::from(stored).remove(String(key));
    });
}

} // namespace carob::detail
