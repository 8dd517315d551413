#include "ArchiveTree.h"
#include "RecordReferences.h"

#include <carob/Archiving/ArchivedObject.h>
#include <carob/Foundation/KeyValueCoding.h>
#include <carob/Foundation/Null.h>
#include <carob/Foundation/String.h>
#include <carob/Runtime/detail/Mutex.h>

#include <atomic>

namespace carob {

/// Edits by key path are committed to the table when it is next accessed. That can happen in a const member,
/// which several threads may call at once, so a mutex guards the tree.
struct [[gnu::visibility("hidden")]] ArchiveDocument::State {
    explicit State(detail::DocumentRecords contents) : table(std::move(contents)) {}

    const detail::DocumentRecords& getTable() {
        if (hasPendingEdits.load(std::memory_order_acquire)) [[unlikely]] {
            const detail::MutexLock lock(mutex);
            if (hasPendingEdits.load(std::memory_order_relaxed)) {
                getTree().commitEdits();
                hasPendingEdits.store(false, std::memory_order_release);
            }
        }
        return table;
    }

    /// Discards the tree, whose caches a direct modification of the table would invalidate.
    detail::DocumentRecords& getMutableTable() {
        getTable();
        const detail::MutexLock lock(mutex);
        tree.reset();
        return table;
    }

    detail::ArchiveTree& getTree() CAROB_REQUIRES(mutex) { return tree ? *tree : tree.emplace(table); }

    void applyEdit(detail::EditAction action, std::string_view keyPath, const Id& value) {
        if (keyPath.empty() &&
            (action == detail::EditAction::insert || action == detail::EditAction::remove)) {
            detail::ArchiveTree topLevel(getMutableTable(), true);
            detail::applyKeyPathEdit(topLevel, "root", action, value);
            return topLevel.commitEdits();
        }
        const detail::MutexLock lock(mutex);
        hasPendingEdits.store(true, std::memory_order_relaxed);
        detail::applyKeyPathEdit(getTree(), keyPath, action, value);
    }

    detail::DocumentRecords table;
    std::atomic<bool> hasPendingEdits = false;
    detail::Mutex mutex;
    std::optional<detail::ArchiveTree> tree CAROB_GUARDED_BY(mutex);
};

ArchiveDocument::ArchiveDocument() : state_(std::make_unique<State>(detail::DocumentRecords::makeEmpty())) {}

ArchiveDocument::ArchiveDocument(const Id& propertyList)
    : state_(std::make_unique<State>(detail::DocumentRecords::fromPropertyList(propertyList))) {}

ArchiveDocument::ArchiveDocument(const ArchiveDocument& other)
    : state_(std::make_unique<State>(other.state_->getTable())) {}

ArchiveDocument& ArchiveDocument::operator=(const ArchiveDocument& other) {
    if (this != &other)
        *this = ArchiveDocument(other);
    return *this;
}

ArchiveDocument::ArchiveDocument(ArchiveDocument&&) noexcept = default;
ArchiveDocument& ArchiveDocument::operator=(ArchiveDocument&&) noexcept = default;
ArchiveDocument::~ArchiveDocument() = default;

ArchiveDocument ArchiveDocument::read(const Data& bytes, const Limits& limits) {
    return ArchiveDocument(readPropertyList(bytes, {.limits = limits}));
}

bool ArchiveDocument::isArchive(const Id& propertyList) {
    if (!propertyList.is<Dictionary>())
        return false;
    const auto keys = propertyList.as<Dictionary>();
    return keys.contains("$archiver") && keys["$top"].is<Dictionary>() && keys["$objects"].is<Array>();
}

Dictionary ArchiveDocument::propertyList() const {
    return state_->getTable().toPropertyList();
}

Data ArchiveDocument::write(PropertyListFormat format) const {
    return writePropertyList(propertyList(), format);
}

const Dictionary& ArchiveDocument::envelope() const {
    return state_->getTable().envelope;
}

void ArchiveDocument::setEnvelope(Dictionary envelope) {
    state_->getMutableTable().envelope = std::move(envelope);
}

const Dictionary& ArchiveDocument::top() const {
    return state_->getTable().top;
}

void ArchiveDocument::setTop(Dictionary top) {
    state_->getMutableTable().top = std::move(top);
}

std::size_t ArchiveDocument::size() const {
    return state_->getTable().records.size();
}

const Id& ArchiveDocument::record(ObjectIndex index) const {
    return state_->getTable().getRecord(index);
}

void ArchiveDocument::setRecord(ObjectIndex index, Id newRecord) {
    (void)record(index);
    if (index == 0 && !newRecord.isNil() && newRecord != detail::nilText)
        throw Error(ErrorCode::invalidArgument, "object 0 represents nil and cannot be changed");
    state_->getMutableTable().records[index] = newRecord.isNil() ? Id(detail::nilText) : std::move(newRecord);
}

ObjectIndex ArchiveDocument::addRecord(Id newRecord) {
    std::vector<Id>& records = state_->getMutableTable().records;
    records.push_back(newRecord.isNil() ? Id(detail::nilText) : std::move(newRecord));
    return static_cast<ObjectIndex>(records.size() - 1);
}

ObjectIndex ArchiveDocument::addValue(const Id& value) {
    return state_->getMutableTable().appendValue(detail::roundNumberLiterals(value));
}

void ArchiveDocument::removeUnreachable() {
    detail::DocumentRecords& table = state_->getMutableTable();
    table = detail::extractReachableRecords(
        table.envelope, table.top, [&](ObjectIndex index) -> const Id& { return table.getRecord(index); });
}

RecordKind ArchiveDocument::kindOf(ObjectIndex index) const {
    return state_->getTable().getKind(index);
}

std::string ArchiveDocument::classNameOf(ObjectIndex index) const {
    return state_->getTable().getClassName(index);
}

RecordContents ArchiveDocument::contentsOf(ObjectIndex index) const {
    return state_->getTable().getContents(index);
}

Id ArchiveDocument::valueOf(ObjectIndex index) const {
    return state_->getTable().getValue(index);
}

// Only the records that the matched prefix reaches are decoded. Key-value coding evaluates the remainder.
Graph<Id> ArchiveDocument::valueForKeyPath(std::string_view keyPath) const {
    detail::MutexLock lock(state_->mutex);
    detail::ArchiveTree& tree = state_->getTree();
    const detail::KeyPathMatch match = detail::matchKeyPath(tree, tree.getRoot(), keyPath);
    const std::string_view remainder = match.getRemainder();
    if (!match.isComplete()) {
        const detail::UnmatchedKey unmatched = detail::parseUnmatchedKey(match);
        if (const detail::CollectionRecord* collection = tree.findCollection(match.getNode())) {
            const bool isDictionary = collection->getKind() == RecordKind::dictionary;
            if (isDictionary && !remainder.starts_with('@') && !unmatched.isSubscript)
                return {Id(), {}};
            if (remainder == "@count" && collection->getKind() == RecordKind::array)
                return {Id(collection->getElementCount()), {}};
        }
    }
    const detail::DocumentRecords subtree = tree.extractSubtree(match.getNode());
    const bool isContainerMember =
        !match.steps.empty() &&
        !tree.getPrototype(match.getNode(match.steps.size() - 1)).is<ArchivedObject>();
    lock.unlock();

    KeyedUnarchiver unarchiver(writePropertyList(subtree.toPropertyList()));
    Graph<Id> graph =
        detail::isSingleRoot(subtree.top) ? unarchiver.decodeRootGraph<Id>() : unarchiver.decodeAll();
    if (graph.root().isNil() && isContainerMember)
        graph.root() = Null();
    try {
        if (!match.isComplete())
            graph.root() = carob::valueForKeyPath(graph.root(), remainder);
    } catch (Error& error) {
        if (!match.steps.empty())
            error.prependKey(match.getPrefix());
        throw;
    }
    return graph;
}

void ArchiveDocument::setValueForKeyPath(std::string_view keyPath, const Id& value) {
    state_->applyEdit(detail::EditAction::set, keyPath, value);
}

void ArchiveDocument::insertValueForKeyPath(std::string_view keyPath, const Id& value) {
    state_->applyEdit(detail::EditAction::insert, keyPath, value);
}

void ArchiveDocument::mergeValuesForKeyPath(std::string_view keyPath, const Dictionary& values) {
    state_->applyEdit(detail::EditAction::merge, keyPath, values);
}

void ArchiveDocument::removeValueForKeyPath(std::string_view keyPath) {
    state_->applyEdit(detail::EditAction::remove, keyPath, {});
}

} // namespace carob
