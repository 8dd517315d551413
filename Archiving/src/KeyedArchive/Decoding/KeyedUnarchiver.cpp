#include "Decoder.h"
#include "KeyedArchive/Format/StoredRecordReader.h"
#include "KeyedArchive/Format/StructFields.h"

#include <carob/Foundation/Dictionary.h>
#include <carob/Foundation/Null.h>

#include <algorithm>
#include <format>

namespace carob {
namespace detail {
namespace {

/// Names one of the unknown fields in `fields`, for an error message.
std::string describeUnknownField(StoredArchive& archive, const Type& type, const UnknownFields& fields) {
    if (type.kind == TypeKind::optional || type.kind == TypeKind::represented)
        return describeUnknownField(archive, *type.element, fields);
    if (const auto* record = std::get_if<ExtendedRecord>(&fields.content))
        return "the unknown keys of " + archive.describe(record->stored);
    if (const auto* sequence = std::get_if<SequenceSlots>(&fields.content))
        for (const SequenceSlots::Slot& slot : sequence->getSlots())
            if (slot.fields)
                return describeUnknownField(archive, *type.element, *slot.fields);
    if (const auto* slots = std::get_if<StructSlots>(&fields.content); slots && slots->hasUnknownFields) {
        const StoredMembers members = archive.getMembers(slots->stored);
        const std::vector<const RecordField*> matches = matchStoredFields(archive, type, members);
        for (std::size_t i = 0; i < members.count; ++i)
            if (!matches[i])
                return std::format("the field '{}'", readFieldName(archive, members, i));
    }
    return "unknown fields inside " + type.name();
}

} // namespace

/// Reads the keys of `$top`.
class TopLevelReader final : public StoredRecordReader {
public:
    TopLevelReader(Decoder& decoder, bool dropsUnknownFields)
        : StoredRecordReader(decoder.getArchive(), decoder.getArchive().top()), decoder_(decoder),
          dropsUnknownFields_(dropsUnknownFields) {}

    /// Calls `decode` and completes the graph. `graph` is null unless the result is a Graph.
    void run(GraphState* graph, FunctionRef<void()> decode) {
        graph_ = graph;
        decoder_.decodeTopLevel(graph ? &graph->cycles : nullptr, decode);
    }

    /// The key path of an error starts at the root value, without the root's key.
    void decodeRoot(const Type& type, void* value) {
        const std::span<const std::string_view> storedKeys = record_.shape->keys;
        if (storedKeys.size() == 1 || contains("root")) {
            const std::string_view key = storedKeys.size() == 1 ? storedKeys[0] : "root";
            const BinaryObject field = consumeField(key).value();
            readField(type, value, field);
            return preserveTopLevel(key, type, value, field);
        }
        if (type.kind != TypeKind::object ||
            !(admitsAnyObject(type.object->declaredClass()) ||
              type.object->declaredClass().isSubclassOf(Dictionary::classObject())))
            throw Error(ErrorCode::missingKey,
                        std::format("the archive has {} top-level keys and no root; read them with a "
                                    "KeyedUnarchiver",
                                    storedKeys.size()));
        type.object->assign(value, decodeAll());
    }

    MutableDictionary decodeAll() {
        MutableDictionary entries;
        for (const std::string& key : keys()) {
            const Id object = decode<Id>(key);
            entries.set(key, object.isNil() ? Id(Null()) : object);
        }
        return entries;
    }

private:
    void readField(const Type& type, void* value, const BinaryObject& field) override {
        std::optional<UnknownFields> fields = decoder_.readRequested(type, value, field);
        if (fields && graph_)
            getGraphData().values.push_back({{}, &type, nullptr, std::move(*fields)});
        else if (fields && !dropsUnknownFields_)
            throw Error(ErrorCode::unsupported,
                        describeUnknownField(archive_, type, *fields) +
                            " would be lost, because the requested type does not declare it and no object "
                            "owns the value; read it with unarchiveGraph and archive the Graph, or set "
                            "dropsUnknownFields");
    }

    PreservedData& getGraphData() {
        if (graph_->preservedRecord.isNil())
            graph_->preservedRecord =
                make<PreservedRecord>(decoder_.getUnknownFieldTracker().preserveRecord(record_));
        return graph_->preservedRecord.as<PreservedRecord>()->data;
    }

    /// Returns the positions of the other top-level keys. A damaged key does not prevent reading the root.
    std::vector<std::size_t> listOtherKeys(std::string_view rootKey) {
        std::vector<std::size_t> positions;
        for (std::size_t position = 0; position < record_.shape->keys.size(); ++position) {
            if (record_.shape->keys[position] == rootKey || record_.shape->isDuplicate(position))
                continue;
            try {
                decoder_.getUnknownFieldTracker().validateField(archive_.getField(record_, position));
                positions.push_back(position);
            } catch (const Error& error) {
                if (error.code() == ErrorCode::limitExceeded)
                    throw;
            }
        }
        return positions;
    }

    /// Returns the root object if it belongs to this archive alone, unlike a shared value such as Null.
    Instance* findRootInstance(const Type& type, const void* value, const BinaryObject& field) {
        Instance* root =
            type.kind == TypeKind::object ? Receiver(*static_cast<const Handle*>(value)).instance() : nullptr;
        if (root && findFoundationClass(originalClassOf(root)) &&
            archive_.getMembers(archive_.resolve(field)).count == 0)
            return nullptr;
        return root;
    }

    void preserveTopLevel(std::string_view rootKey, const Type& type, const void* value,
                          const BinaryObject& field) {
        const std::vector<std::size_t> positions = listOtherKeys(rootKey);
        if (graph_ && (!positions.empty() || rootKey != "root" || archive_.getArchiverName() != archiverName))
            getGraphData().topLevel = {std::string(rootKey), std::string(archive_.getArchiverName()),
                                       positions};
        Instance* root = positions.empty() ? nullptr : findRootInstance(type, value, field);
        if (!root)
            return;
        const Ref<PreservedRecord> existing = PreservedRecord::find(*root);
        PreservedData data =
            existing ? existing->data : decoder_.getUnknownFieldTracker().preserveRecord(record_);
        data.topLevel = {"root", std::string(archive_.getArchiverName()), positions};
        PreservedRecord::attach(*root, std::move(data));
    }

    Decoder& decoder_;
    bool dropsUnknownFields_;
    GraphState* graph_ = nullptr;
};

void unarchiveRoot(const Data& bytes, const UnarchiveOptions& options, const Type& type, void* value) {
    Decoder decoder(bytes, options);
    TopLevelReader reader(decoder, options.dropsUnknownFields);
    reader.run(nullptr, [&] { reader.decodeRoot(type, value); });
}

} // namespace detail

struct [[gnu::visibility("hidden")]] KeyedUnarchiver::State {
    State(const Data& bytes, const UnarchiveOptions& options)
        : decoder(bytes, options), reader(decoder, options.dropsUnknownFields) {}

    detail::Decoder decoder;
    detail::TopLevelReader reader;
};

KeyedUnarchiver::KeyedUnarchiver(const Data& bytes, const UnarchiveOptions& options)
    : state_(std::make_unique<State>(bytes, options)) {}

KeyedUnarchiver::~KeyedUnarchiver() = default;

bool KeyedUnarchiver::contains(std::string_view key) const {
    return state_->reader.contains(key);
}

std::vector<std::string> KeyedUnarchiver::keys() const {
    return state_->reader.keys();
}

Graph<Id> KeyedUnarchiver::decodeAll() {
    detail::GraphState graph;
    Id entries;
    state_->reader.run(&graph, [&] { entries = state_->reader.decodeAll(); });
    return {std::move(entries), std::move(graph)};
}

void KeyedUnarchiver::decodeValue(OptionalKey key, const Type& type, void* value, bool isRequired) {
    state_->reader.run(nullptr, [&] { state_->reader.decodeValue(key, type, value, isRequired); });
}

void KeyedUnarchiver::decodeTopLevel(OptionalKey key, const Type& type, void* value,
                                     detail::GraphState* graph) {
    state_->reader.run(graph, [&] {
        if (key)
            state_->reader.decodeValue(key, type, value, true);
        else
            state_->reader.decodeRoot(type, value);
    });
}

} // namespace carob
