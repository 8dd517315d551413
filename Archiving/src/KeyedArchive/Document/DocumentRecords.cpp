#include "DocumentRecords.h"
#include "KeyedArchive/Format/BasicRecordReader.h"
#include "RecordReferences.h"

#include <carob/Archiving/KeyedArchiver.h>
#include <carob/Archiving/NumberLiteral.h>
#include <carob/Foundation/Set.h>
#include <carob/Foundation/String.h>

#include <algorithm>
#include <format>
#include <limits>
#include <unordered_set>

namespace carob::detail {
namespace {

/// Reads a record of a DocumentRecords for the layouts of Foundation's classes.
class DocumentRecordReader final : public BasicRecordReader<DocumentRecordReader> {
public:
    DocumentRecordReader(const DocumentRecords& table, ObjectIndex index, std::size_t depth = 0)
        : table_(table), fields_(table.getRecord(index).as<Dictionary>()), depth_(depth) {}

    /// Returns nil if no Carob value represents all of the record's fields.
    Id readValue(const FoundationClass& cls) {
        Id value = cls.read(*this);
        return hasUnreadKeys() ? Id() : value;
    }

    [[nodiscard]] bool contains(std::string_view key) const override { return fields_.contains(key); }
    [[nodiscard]] bool hasUnreadKeys() const override { return readKeys_.size() + 1 < fields_.size(); }

private:
    friend BasicRecordReader;

    static constexpr std::size_t maxDepth = 32; // Only the base URLs of a URL nest.

    std::optional<Id> consumeField(std::string_view key) {
        Id field = fields_[key];
        if (field.isNil())
            return std::nullopt;
        readKeys_.emplace(key);
        return field;
    }

    [[nodiscard]] std::optional<ObjectIndex> getReference(const Id& field) const {
        const std::optional<ObjectIndex> index = getUidIndex(field);
        if (index)
            (void)table_.getRecord(*index);
        return index;
    }

    static std::optional<std::size_t> getArraySize(const Id& field) {
        return field.is<Array>() ? std::optional(field.as<Array>().size()) : std::nullopt;
    }

    static Id getElement(const Id& array, std::size_t index) { return array.as<Array>()[index]; }

    void readField(const Type& type, void* value, const Id& field) const {
        const std::optional<ObjectIndex> index = getUidIndex(field);
        unbox(index ? readReferencedValue(*index) : field, type, value);
    }

    [[nodiscard]] Id readReferencedValue(ObjectIndex index) const {
        const std::string className = table_.getClassName(index);
        if (className.empty())
            return table_.getValue(index);
        const FoundationClass* cls = findFoundationClassByName(className);
        Id value;
        if (cls && cls->kind == RecordKind::value && depth_ < maxDepth)
            value = DocumentRecordReader(table_, index, depth_ + 1).readValue(*cls);
        if (value.isNil())
            throw Error(ErrorCode::typeMismatch,
                        "expected a scalar value, found an object of class " + className);
        return value;
    }

    const DocumentRecords& table_;
    Dictionary fields_;
    std::size_t depth_;
    std::unordered_set<std::string> readKeys_;
};

Error makeRecordKindError(ObjectIndex index, std::string_view expected, const std::string& className) {
    return {ErrorCode::typeMismatch,
            std::format("expected object {} to be {}, found {}", index, expected,
                        className.empty() ? "a record with no class" : "an object of class " + className)};
}

/// Converts `CF$UID` dictionaries to UIDs, and inserts the nil record if the file does not start with one.
void normalizeReferences(DocumentRecords& table) {
    const bool hasUidDictionaries = std::ranges::any_of(
        table.top.values(), [](const Id& root) { return getUidDictionaryIndex(root).has_value(); });
    const bool lacksNil = table.records.empty() || table.records.front() != nilText;
    if (!hasUidDictionaries && !lacksNil)
        return;
    const auto getNewIndex = [&](ObjectIndex index) {
        return lacksNil && index != std::numeric_limits<ObjectIndex>::max() ? index + 1 : index;
    };
    table.envelope = renumberReferences(table.envelope, getNewIndex).as<Dictionary>();
    table.top = renumberReferences(table.top, getNewIndex).as<Dictionary>();
    for (Id& record : table.records)
        record = renumberReferences(record, getNewIndex);
    if (lacksNil)
        table.records.insert(table.records.begin(), Id(nilText));
}

bool containsNumberLiteral(const Id& root) {
    std::unordered_set<Word> visited;
    for (std::vector<Id> pending{root}; !pending.empty();) {
        const Id value = std::move(pending.back());
        pending.pop_back();
        if (value.is<NumberLiteral>())
            return true;
        if (getCollectionKind(value) == CollectionKind::none || !visited.insert(value.word()).second)
            continue;
        const Array members = value.is<Dictionary>() ? value.as<Dictionary>().values()
                              : value.is<Set>()      ? value.as<Set>().toArray()
                              : value.is<Array>()    ? value.as<Array>()
                                                     : Array();
        pending.insert(pending.end(), members.begin(), members.end());
    }
    return false;
}

} // namespace

DocumentRecords DocumentRecords::makeEmpty() {
    return {{{"$version", archiveFormatVersion}, {"$archiver", archiverName}}, {}, {Id(nilText)}};
}

DocumentRecords DocumentRecords::fromPropertyList(const Id& propertyList) {
    if (!propertyList.is<Dictionary>())
        throw makeNotAnArchiveError("it is not a dictionary");
    const MutableDictionary envelope(propertyList.as<Dictionary>());
    for (const std::string key : {"$archiver", "$objects", "$top"})
        if (!envelope.contains(key))
            throw makeNotAnArchiveError("it has no " + key);
    const Id objects = envelope.remove("$objects");
    const Id top = envelope.remove("$top");
    if (!objects.is<Array>())
        throw makeNotAnArchiveError("$objects is not an array");
    if (!top.is<Dictionary>())
        throw makeNotAnArchiveError("$top is not a dictionary");
    const auto records = objects.as<Array>();
    DocumentRecords table{envelope, top.as<Dictionary>(), std::vector<Id>(records.begin(), records.end())};
    normalizeReferences(table);
    return table;
}

Dictionary DocumentRecords::toPropertyList() const {
    const MutableDictionary propertyList(envelope);
    propertyList.set("$top", top);
    propertyList.set("$objects", Array::fromRange(records));
    return propertyList;
}

const Id& DocumentRecords::getRecord(ObjectIndex index) const {
    if (index >= records.size())
        throw Error(
            ErrorCode::outOfRange,
            std::format("object reference {} is out of range (object count {})", index, records.size()));
    return records[index];
}

ObjectIndex DocumentRecords::appendValue(const Id& value) {
    const DocumentRecords source = fromPropertyList(readPropertyList(archive(value)));
    const auto offset = static_cast<ObjectIndex>(records.size() - 1);
    const auto getNewIndex = [&](ObjectIndex index) { return index == 0 ? 0 : index + offset; };
    for (const Id& record : std::span(source.records).subspan(1))
        records.push_back(offset == 0 ? record : renumberReferences(record, getNewIndex));
    return getNewIndex(getUidIndex(source.top["root"]).value_or(0));
}

std::string DocumentRecords::getClassName(ObjectIndex index) const {
    const Id& record = getRecord(index);
    const Id classReference = record.is<Dictionary>() ? record.as<Dictionary>()["$class"] : Id();
    if (classReference.isNil())
        return {};
    const std::optional<ObjectIndex> classIndex = getUidIndex(classReference);
    const Id cls = classIndex ? getRecord(*classIndex) : Id();
    const Id name = cls.is<Dictionary>() ? cls.as<Dictionary>()["$classname"] : Id();
    if (!name.is<String>() || name.as<String>().empty())
        throw Error(ErrorCode::syntax, std::format("the $class of object {} has no $classname", index));
    return name.as<String>().str();
}

RecordKind DocumentRecords::getKind(ObjectIndex index) const {
    const Id& record = getRecord(index);
    if (!record.is<Dictionary>())
        return record == nilText ? RecordKind::nil : RecordKind::bare;
    const auto fields = record.as<Dictionary>();
    if (!fields.contains("$class"))
        return fields.contains("$classname") ? RecordKind::classRecord : RecordKind::bare;
    const FoundationClass* cls = findFoundationClassByName(getClassName(index));
    if (!cls || cls->kind == RecordKind::object)
        return RecordKind::object;
    try {
        DocumentRecordReader reader(*this, index);
        if (!cls->isCollection())
            return reader.readValue(*cls).isNil() ? RecordKind::object : RecordKind::value;
        (void)readContents(cls->kind, reader);
        return reader.hasUnreadKeys() ? RecordKind::object : cls->kind;
    } catch (const Error&) {
        return RecordKind::object; // The fields of a malformed record can still be inspected and repaired.
    }
}

RecordContents DocumentRecords::getContents(ObjectIndex index) const {
    const std::string className = getClassName(index);
    const FoundationClass* cls = findFoundationClassByName(className);
    if (!cls || !cls->isCollection())
        throw makeRecordKindError(index, "a collection", className);
    DocumentRecordReader reader(*this, index);
    return readContents(cls->kind, reader);
}

Id DocumentRecords::getValue(ObjectIndex index) const {
    const std::string className = getClassName(index);
    if (className.empty())
        return records[index] == nilText ? Id() : records[index];
    const FoundationClass* cls = findFoundationClassByName(className);
    Id value;
    if (cls && cls->kind == RecordKind::value)
        value = DocumentRecordReader(*this, index).readValue(*cls);
    if (value.isNil())
        throw makeRecordKindError(index, "a scalar value", className);
    return value;
}

Id roundNumberLiterals(const Id& value) {
    return containsNumberLiteral(value) ? readPropertyList(writePropertyList(value)) : value;
}

} // namespace carob::detail
