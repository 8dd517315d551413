#include "AttributeRuns.h"
#include "Formats/Translation/TranslatedArchive.h"
#include "KeyPathText.h"
#include "KeyedArchive/Format/Layouts.h"
#include "NestedArchive.h"
#include "Support/LimitChecks.h"
#include "ValueGraphStorage.h"

#include <carob/Archiving/Inspection.h>
#include <carob/Archiving/ReadOnlyFormat.h>
#include <carob/Archiving/Uid.h>
#include <carob/Foundation/IndexPath.h>
#include <carob/Foundation/IndexSet.h>
#include <carob/Foundation/Null.h>
#include <carob/Foundation/Number.h>
#include <carob/Foundation/Set.h>
#include <carob/Foundation/detail/StoredValues.h>

#include <algorithm>
#include <deque>
#include <unordered_map>
#include <utility>

namespace carob {

/// Builds a graph breadth first. A container's node is added with the edge to it, and its own edges are
/// added when it reaches the front of a queue.
class [[gnu::visibility("hidden")]] ValueGraph::Builder {
public:
    Builder(ValueGraph& graph, const ValueGraphOptions& options)
        : graph_(graph), storage_(*graph.storage_), options_(options),
          nestedFiles_(options.file, options.limits) {
        options_.archiveDepth = std::min<unsigned>(options.archiveDepth, UINT8_MAX);
    }

    void build(const Id& root) {
        resolveNode(makeValueSource(root, nullptr));
        for (; !pendingContainers_.empty(); pendingContainers_.pop_front())
            expandContainer(pendingContainers_.front());
        storage_.updateViews(graph_);
        if (detectReadOnlyFormat(options_.file) == ReadOnlyFormat::signedProfile)
            markAsSigned(0);
    }

private:
    static constexpr Index noNode = ~Index{0};

    struct ArchivedClass {
        String name;
        bool isFoundation = false;
        bool isFromTypedstream = false;
    };

    /// What encloses a value. The members are narrow because every pending container has a copy.
    struct Nesting {
        std::uint16_t containerDepth = 0; ///< As stored, through all files. It saturates.
        std::uint8_t fileLevel = 0;       ///< The number of opened archives and data values.

        [[nodiscard]] Nesting addContainers(unsigned count) const noexcept {
            return {static_cast<std::uint16_t>(std::min<unsigned>(containerDepth + count, UINT16_MAX)),
                    fileLevel};
        }
    };

    /// The archive in which UIDs are looked up.
    struct Scope {
        ArchiveDocument archive;
        Nesting recordNesting;
        std::vector<Index> nodes = std::vector<Index>(archive.size(), noNode);
        std::unordered_map<ObjectIndex, ArchivedClass> classes = {};
    };

    /// A stored value or, if `value` is nil, a record of the scope's archive.
    struct ValueSource {
        Id value;
        Scope* scope;
        ObjectIndex index = 0;
        bool mayBeShared = false;
    };

    enum class Layout : std::uint8_t { list, dictionary, objectRecord, collectionRecord };

    /// A container whose edges have not been added yet.
    struct PendingContainer {
        Id members; ///< Nil for a collection record.
        Scope* scope;
        Index node;
        ObjectIndex record;
        Nesting nesting;
        Layout layout;
    };

    struct Entry {
        String key;
        bool keyIsText;
        ValueSource source;
    };

    /// Whether `value` is a number or a short string, for which another node costs less than a lookup of the
    /// existing one.
    [[gnu::always_inline]] static bool isSmallScalar(const Id& value) noexcept {
        constexpr std::size_t maxLength = 64;
        const detail::Word word = value.word();
        if (detail::isImmediate(word))
            return detail::tagOf(word) != detail::Tag::constant || detail::isBooleanWord(word);
        return detail::isImmutableString(word) ? detail::stringHeadOf(word).units <= maxLength
                                               : detail::isNumber(word);
    }

    static ValueSource makeValueSource(const Id& value, Scope* scope) {
        if (scope && value.is<Uid>())
            return makeRecordSource(value.as<Uid>()->value(), scope);
        const bool mayBeShared = detail::isInstance(value.word()) &&
                                 !detail::Header::isUnique(*detail::toInstance(value.word())) &&
                                 !isSmallScalar(value);
        return {value.isNil() ? Id(Null()) : value, scope, 0, mayBeShared};
    }
    static ValueSource makeRecordSource(ObjectIndex index, Scope* scope) { return {Id(), scope, index}; }

    [[nodiscard]] Node& getNode(Index node) const noexcept { return storage_.getNodes()[node]; }

    Index addScalar(const Id& value) { return storage_.addNode(Kind::scalar, value, parent_, position_); }

    Index addContainer(Kind kind, Layout layout, Id members, Scope* scope, ObjectIndex record = 0) {
        const Index node = storage_.addNode(kind, {}, parent_, position_);
        pendingContainers_.emplace_back(std::move(members), scope, node, record, nesting_, layout);
        return node;
    }

    Index addDerivedArray(const Array& members, Scope* scope) {
        const Index node = addContainer(Kind::array, Layout::list, members, scope);
        getNode(node).isDerived = true;
        return node;
    }

    /// Adds the edges of `container`, and the nodes of their targets.
    void expandContainer(const PendingContainer& container) {
        parent_ = container.node;
        position_ = 0;
        memberNesting_ = container.nesting.addContainers(1);
        getNode(parent_).firstEdge = storage_.getEdgeCount();
        switch (container.layout) {
        case Layout::list: addElements(container.members, container.scope); break;
        case Layout::dictionary: addDictionaryEntries(container.members, container.scope); break;
        case Layout::objectRecord: addFields(container.members.as<Dictionary>(), *container.scope); break;
        case Layout::collectionRecord: addRecordMembers(container.record, *container.scope); break;
        }
        getNode(parent_).edgeCount = position_;
    }

    /// Adds the next edge of `parent_`. The edge precedes its target, so that an error can name its key.
    void addEdge(ValueSource member, String key = {}, bool keyIsText = true) {
        storage_.addEdge(std::move(key), 0, keyIsText);
        nesting_ = memberNesting_;
        const Index target = resolveNode(std::move(member));
        storage_.getEdges().back().target = target;
        ++position_;
    }

    [[gnu::always_inline]] void addEdgeToValue(const Id& value, Scope* scope, String key) {
        if (!isSmallScalar(value))
            return addEdge(makeValueSource(value, scope), std::move(key));
        storage_.addEdge(std::move(key), storage_.addNode(Kind::scalar, value, parent_, position_++));
    }

    /// An iterator would retain each member, which would make every member appear to be shared.
    static std::span<const Id> getSlots(const Id& collection, std::size_t slotsPerElement) noexcept {
        const detail::CollectionStorage& contents = detail::getStorage(collection.word());
        return {contents.data(), contents.used * slotsPerElement};
    }

    void addElements(const Id& list, Scope* scope) {
        for (const Id& element : getSlots(list, 1))
            if (!element.isNil())
                addEdgeToValue(element, scope, {});
    }

    Index resolveNode(ValueSource source) {
        if (source.value.isNil())
            return resolveRecordNode(source.index, *source.scope);
        return source.mayBeShared ? resolveSharedNode(source)
                                  : addValueNode(std::move(source.value), source.scope);
    }

    Index resolveSharedNode(const ValueSource& source) {
        if (const auto cached = sharedNodes_.find(source.value.word()); cached != sharedNodes_.end())
            return cached->second.first;
        const Index node = addValueNode(source.value, source.scope);
        sharedNodes_.try_emplace(source.value.word(), node, source.value);
        return node;
    }

    Index addValueNode(Id value, Scope* scope) {
        if (storage_.getNodeCount() == 0 && nesting_.fileLevel == 0 && options_.archiveDepth != 0 &&
            ArchiveDocument::isArchive(value)) {
            outermostLevel_ = ++nesting_.fileLevel;
            return addArchive(ArchiveDocument(value));
        }
        switch (detail::getCollectionKind(value)) {
        case detail::CollectionKind::dictionary:
            return addContainer(Kind::dictionary, Layout::dictionary, std::move(value), scope);
        case detail::CollectionKind::array:
            return addContainer(Kind::array, Layout::list, std::move(value), scope);
        case detail::CollectionKind::set:
            return addContainer(Kind::set, Layout::list, std::move(value), scope);
        default: return addNonCollection(value, scope);
        }
    }

    Index addNonCollection(const Id& value, Scope* scope) {
        if (detail::isString(value.word()) || detail::isNumber(value.word()))
            return addScalar(value);
        if (nesting_.fileLevel < options_.archiveDepth && value.is<Data>())
            if (const std::optional<Index> node = addNestedFile(value.as<Data>()))
                return *node;
        if (value.is<IndexPath>())
            return addDerivedArray(Array::fromRange(value.as<IndexPath>().indexes()), scope);
        if (value.is<IndexSet>()) {
            const MutableArray ranges;
            for (const Range& range : value.as<IndexSet>().ranges())
                ranges.append(Dictionary{{"location", range.location}, {"length", range.length}});
            return addDerivedArray(ranges, scope);
        }
        return addScalar(value.isNil() ? Id(Null()) : value);
    }

    Index addArchive(ArchiveDocument archive) {
        graph_.holdsArchive_ = true;
        Scope& scope = scopes_.emplace_back(Scope{std::move(archive), nesting_.addContainers(2)});
        const Dictionary& top = scope.archive.top();
        return resolveNode(
            makeValueSource(top.size() == 1 && top.contains("root") ? top["root"] : Id(top), &scope));
    }

    /// Returns the root of the file in `bytes`, or nothing if they are not a valid file.
    std::optional<Index> addNestedFile(const Data& bytes) {
        if (options_.file.empty() && nesting_.fileLevel == outermostLevel_)
            nestedFiles_.addStoredBytes(bytes.size());
        std::optional<detail::NestedFile> file;
        try {
            file = nestedFiles_.readFile(bytes, nesting_.containerDepth);
        } catch (Error& error) {
            storage_.updateViews(graph_);
            if (graph_.size() != 0) {
                getNode(parent_).edgeCount = position_ + 1;
                error.prependKey(detail::formatEdgeKey(graph_, parent_, position_));
            }
            if (parent_ != 0)
                error.prependKey(graph_.pathTo(parent_));
            throw;
        }
        if (!file)
            return std::nullopt;
        graph_.holdsArchive_ = true;
        graph_.sourceData_.emplace_back(storage_.getNodeCount(), bytes);
        ++nesting_.fileLevel;
        std::optional<ArchiveDocument> archive = detail::findValidArchive(*file);
        const Index node = archive ? addArchive(std::move(*archive)) : addValueNode(file->value, nullptr);
        if (file->isSigned)
            markAsSigned(node);
        return node;
    }

    void markAsSigned(Index node) { getNode(node).isSigned = graph_.holdsSignedProfile_ = true; }

    Index resolveRecordNode(ObjectIndex index, Scope& scope) {
        const Id& stored = scope.archive.record(index);
        if (scope.nodes[index] != noNode)
            return scope.nodes[index];
        nesting_ = scope.recordNesting;
        const std::size_t nestedFileCount = graph_.sourceData_.size();
        const ArchivedClass& cls = getRecordClass(index, scope);
        const RecordKind kind =
            cls.name.empty() || cls.isFoundation ? scope.archive.kindOf(index) : RecordKind::object;
        Index node = 0;
        if (kind == RecordKind::object)
            node = addContainer(
                Kind::object, Layout::objectRecord,
                cls.isFromTypedstream ? Id(deriveAttributeRuns(stored.as<Dictionary>(), scope)) : stored,
                &scope);
        else if (std::optional<Id> value = decodeRecord(index, kind, scope); !value)
            node = addContainer(Kind::array, Layout::collectionRecord, {}, &scope, index);
        else if (value->is<Uid>())
            node = addDerivedArray(Array{*value}, &scope);
        else
            node = addValueNode(std::move(*value), &scope);
        // The root of a file in this record's data does not have the record's class.
        if (graph_.sourceData_.size() == nestedFileCount) {
            getNode(node).isArchived = true;
            getNode(node).className = cls.name;
        }
        return scope.nodes[index] = node;
    }

    const ArchivedClass& getRecordClass(ObjectIndex index, Scope& scope) const {
        const Id& stored = scope.archive.record(index);
        const Id uid = stored.is<Dictionary>() ? stored.as<Dictionary>()[classKey_] : Id();
        if (!uid.is<Uid>())
            return noClass_;
        ArchivedClass& cls = scope.classes[uid.as<Uid>()->value()];
        if (cls.name.empty()) {
            cls.name = String::fromValidUTF8(scope.archive.classNameOf(index));
            cls.isFoundation = detail::findFoundationClassByName(cls.name.utf8()) != nullptr;
            cls.isFromTypedstream = scope.archive.record(uid.as<Uid>()->value())
                                        .as<Dictionary>()
                                        .contains(detail::classVersionsKey);
        }
        return cls;
    }

    /// Returns nothing for an object or a collection.
    static std::optional<Id> decodeRecord(ObjectIndex index, RecordKind kind, const Scope& scope) {
        switch (kind) {
        case RecordKind::nil: return Id();
        case RecordKind::bare:
        case RecordKind::classRecord: return scope.archive.record(index);
        case RecordKind::value: return scope.archive.valueOf(index);
        default: return std::nullopt;
        }
    }

    void addRecordMembers(ObjectIndex record, Scope& scope) {
        const RecordKind kind = scope.archive.kindOf(record);
        const RecordContents contents = scope.archive.contentsOf(record);
        const auto makeUids = [](const std::vector<ObjectIndex>& indexes) {
            const MutableArray result;
            for (const ObjectIndex member : indexes)
                result.append(make<Uid>(member));
            return Array(result);
        };
        if (kind == RecordKind::countedSet)
            return addPairs("object", makeUids(contents.objects), "count", Array::fromRange(contents.counts),
                            &scope);
        if (kind == RecordKind::dictionary) {
            entries_.clear();
            for (std::size_t i = 0; i < contents.keys.size(); ++i)
                addEntry(makeRecordSource(contents.keys[i], &scope),
                         makeRecordSource(contents.objects[i], &scope));
            return entries_.size() == contents.keys.size() && sortEntries()
                       ? addEntries(Kind::dictionary)
                       : addPairs("key", makeUids(contents.keys), "value", makeUids(contents.objects),
                                  &scope);
        }
        getNode(parent_).kind = kind == RecordKind::set ? Kind::set : Kind::array;
        for (const ObjectIndex member : contents.objects)
            addEdge(makeRecordSource(member, &scope));
    }

    Dictionary deriveAttributeRuns(const Dictionary& record, const Scope& scope) {
        return detail::replaceAttributeInfo(record, scope.archive, [&](std::size_t byteCount) {
            nestedFiles_.addExpandedBytes(byteCount * detail::expandedValueSize);
        });
    }

    void addFields(const Dictionary& record, Scope& scope) {
        entries_.clear();
        for (const auto& [key, value] : record) {
            const bool isText = key.is<String>();
            if (String text = isText ? key.as<String>() : String::fromValidUTF8(plainText(key));
                text != classKey_)
                entries_.push_back({std::move(text), isText, makeValueSource(value, &scope)});
        }
        sortEntries();
        if (record.contains("$10"))
            sortPositionalEntries();
        addEntries(Kind::object);
    }

    /// Moves the keys `$0`, `$1` and so on of the sorted `entries_` to the start, in numeric order.
    void sortPositionalEntries() {
        std::ranges::stable_sort(entries_, {}, [](const Entry& entry) {
            const std::string_view key = entry.key.utf8();
            const bool isPositional =
                key.starts_with('$') && key.find_first_not_of("0123456789", 1) == std::string_view::npos;
            return isPositional ? key.size() : SIZE_MAX;
        });
    }

    /// Whether `key` is the word that a String with its text would have.
    static bool isCanonicalString(const Id& key) noexcept {
        return detail::tagOf(key.word()) == detail::Tag::string ||
               (detail::isImmutableString(key.word()) &&
                detail::stringBytes(key).size() > detail::shortStringCapacity);
    }

    void addDictionaryEntries(const Id& members, Scope* scope) {
        const std::span<const Id> slots = getSlots(members, 2);
        const bool keepsOrder = !options_.sortKeys && !scope;
        bool isFastPath = keepsOrder;
        for (std::size_t i = 0; i < slots.size() && isFastPath; i += 2)
            isFastPath = isCanonicalString(slots[i]);
        if (!isFastPath)
            return addDictionaryEntriesSlowPath(members.as<Dictionary>(), scope, keepsOrder);
        for (std::size_t i = 0; i < slots.size(); i += 2)
            addEdgeToValue(slots[i + 1], scope, String(detail::Adopt{}, Id(slots[i]).leakWord()));
    }

    /// Converts keys to text and sorts them, as required.
    void addDictionaryEntriesSlowPath(const Dictionary& dictionary, Scope* scope, bool keepsOrder) {
        entries_.clear();
        const std::span<const Id> slots = getSlots(dictionary, 2);
        for (std::size_t i = 0; i < slots.size(); i += 2)
            if (!slots[i].isNil())
                addEntry(makeValueSource(slots[i], scope), makeValueSource(slots[i + 1], scope));
        if (entries_.size() != dictionary.size() || !(keepsOrder ? hasDistinctKeys() : sortEntries()))
            return addPairs("key", dictionary.keys(), "value", dictionary.values(), scope);
        if (scope && dictionary.contains("$10"))
            sortPositionalEntries();
        addEntries(Kind::dictionary);
    }

    /// Adds no entry if `key` has no text representation.
    void addEntry(ValueSource key, ValueSource value) {
        if (key.value.isNil())
            key.value =
                decodeRecord(key.index, key.scope->archive.kindOf(key.index), *key.scope).value_or(Id());
        if (key.value.is<String>())
            entries_.push_back({key.value.as<String>(), true, std::move(value)});
        else if (!key.value.isNil() && !(key.scope && key.value.is<Uid>()) &&
                 detail::getCollectionKind(key.value) == detail::CollectionKind::none)
            entries_.push_back({String::fromValidUTF8(plainText(key.value)), false, std::move(value)});
    }

    /// Requires that `entries_` come from one Dictionary, so that their string keys are distinct.
    [[nodiscard]] bool hasDistinctKeys() const {
        if (std::all_of(entries_.begin(), entries_.end(), [](const Entry& entry) { return entry.keyIsText; }))
            return true;
        const MutableSet keys;
        return std::all_of(entries_.begin(), entries_.end(),
                           [&](const Entry& entry) { return keys.add(entry.key); });
    }

    /// Returns whether the keys are distinct.
    bool sortEntries() {
        std::sort(entries_.begin(), entries_.end(), [](const Entry& a, const Entry& b) {
            const auto order = a.key <=> b.key;
            return order != 0 ? order < 0 : a.keyIsText && !b.keyIsText;
        });
        return std::adjacent_find(entries_.begin(), entries_.end(), [](const Entry& a, const Entry& b) {
                   return a.key == b.key;
               }) == entries_.end();
    }

    void addEntries(Kind kind) {
        getNode(parent_).kind = kind;
        for (Entry& entry : entries_)
            addEdge(std::move(entry.source), std::move(entry.key), entry.keyIsText);
    }

    void addPairs(const char* firstKey, const Array& firsts, const char* secondKey, const Array& seconds,
                  Scope* scope) {
        const MutableArray pairs;
        for (std::size_t i = 0; i < firsts.size(); ++i)
            pairs.append(Dictionary{{firstKey, firsts[i]}, {secondKey, seconds[i]}});
        getNode(parent_).kind = Kind::set;
        getNode(parent_).isDerived = true;
        addElements(pairs, scope);
    }

    ValueGraph& graph_;
    Storage& storage_;
    ValueGraphOptions options_;
    detail::NestedFileReader nestedFiles_;
    Nesting nesting_;             ///< Of the node that is being built.
    Nesting memberNesting_;       ///< Of the members of `parent_`.
    unsigned outermostLevel_ = 0; ///< The file level of the data values that the root value stores.
    const String classKey_ = "$class";
    const ArchivedClass noClass_;
    std::deque<Scope> scopes_;
    std::deque<PendingContainer> pendingContainers_;
    std::vector<Entry> entries_; ///< The entries of the node that is being built.

    /// Retains each value, so that its address cannot be reused as a key.
    std::unordered_map<detail::Word, std::pair<Index, Id>> sharedNodes_;
    Index parent_ = 0;
    std::uint32_t position_ = 0;
};

ValueGraph::ValueGraph(const Id& value, const ValueGraphOptions& options)
    : storage_(std::make_shared<Storage>()) {
    Builder(*this, options).build(value);
}

} // namespace carob
