#include "RecordBuilder.h"

#include <carob/Foundation/Date.h>
#include <carob/Foundation/Number.h>
#include <carob/Foundation/String.h>
#include <carob/Runtime/detail/Assert.h>

namespace carob::detail {

RecordBuilder::RecordBuilder() {
    nil_ = addRecord(file_.addString(nilText));
}

RecordBuilder::Capacity RecordBuilder::getRequiredCapacity() const noexcept {
    Capacity capacity{file_.getRequiredCapacity(), records_.size()};
    capacity.file.byteCount += records_.size() * BinaryBuilder::wideReferenceSize; // The `$objects` array.
    return capacity;
}

void RecordBuilder::reserve(const Capacity& expected) {
    file_.reserve(expected.file);
    records_.reserveCapacity(addHeadroom(expected.recordCount));
}

ValueIndex RecordBuilder::addNewString(std::string_view text) {
    if (text == nilText) [[unlikely]]
        return addNilTextRecord("NSString");
    if (isAllAscii(text)) [[likely]] {
        Batch batch(file_, 2, text.size());
        return addRecord(batch, batch.addBytes(marker::latin1, text));
    }
    try {
        return addRecord(file_.addString(text));
    } catch (const Error& error) {
        if (error.code() != ErrorCode::invalidEncoding)
            throw;
        return addRecord(file_.addData(text));
    }
}

// A bare string with this text would be read as nil, so it needs a record with a class.
ValueIndex RecordBuilder::addNilTextRecord(std::string_view className) {
    const ValueIndex keys[]{addKey("NS.string"), addKey("$class")};
    const ValueIndex values[]{records_[0], addClassRecord(*findFoundationClassByName(className))};
    return addRecord(file_.addDictionary(keys, values));
}

ValueIndex RecordBuilder::addSwiftNil() {
    return swiftNil_ ? swiftNil_ : swiftNil_ = addNilTextRecord("NSMutableString");
}

ValueIndex RecordBuilder::internKey(std::string_view text) {
    if (const auto found = keys_.find(text); found != keys_.end())
        return found->second;
    return keys_.emplace(text, file_.addString(text)).first->second;
}

std::optional<ValueIndex> RecordBuilder::addScalar(const Id& value) {
    if (value.is<String>()) {
        const auto text = value.as<String>();
        return file_.addString(text.utf8());
    }
    if (value.is<Data>())
        return file_.addData(value.as<Data>().view());
    if (value.is<Date>())
        return file_.addDate(value.as<Date>().referenceSeconds());
    if (!value.is<Number>())
        return std::nullopt;
    const auto number = value.as<Number>();
    const Scalar scalar = number.scalar();
    switch (number.kind()) {
    case Number::Kind::boolean: return addBoolean(scalar.unsignedValue != 0);
    case Number::Kind::signedInteger: return addInteger(scalar.integer);
    case Number::Kind::unsignedInteger: return file_.addUnsignedInteger(scalar.unsignedValue);
    case Number::Kind::float32: return file_.addReal32(static_cast<float>(scalar.real));
    default: return file_.addReal(scalar.real);
    }
}

ValueIndex RecordBuilder::addClassRecord(ValueIndex name, std::span<const ValueIndex> chain,
                                         std::span<const ValueIndex> hints) {
    if (classKeys_[0] == 0)
        classKeys_ = {file_.addString("$classname"), file_.addString("$classes")};
    ValueIndex keys[3]{classKeys_[0]};
    ValueIndex values[3]{name};
    std::size_t count = 1;
    const auto addNames = [&](ValueIndex key, std::span<const ValueIndex> names) {
        keys[count] = key;
        values[count++] = file_.addArray(names);
    };
    if (!chain.empty())
        addNames(classKeys_[1], chain);
    if (!hints.empty())
        addNames(addKey("$classhints"), hints);
    return addRecord(file_.addDictionary({keys, count}, {values, count}));
}

ValueIndex RecordBuilder::addClassRecord(const ArchivedClass& cls) {
    std::vector<ValueIndex> identity;
    identity.reserve(2 + cls.chain.size() + cls.hints.size());
    identity.push_back(static_cast<ValueIndex>(cls.chain.size()));
    identity.push_back(addKey(cls.name));
    for (const std::vector<std::string>* names : {&cls.chain, &cls.hints})
        for (const std::string& name : *names)
            identity.push_back(addKey(name));
    auto& [key, uid] = *classes_.try_emplace(std::move(identity)).first;
    const std::span<const ValueIndex> names = std::span(key).subspan(2);
    if (uid == 0)
        uid = addClassRecord(key[1], names.first(cls.chain.size()), names.last(cls.hints.size()));
    return uid;
}

ValueIndex RecordBuilder::addClassRecord(const FoundationClass& cls) {
    for (const auto& [cached, uid] : foundationClasses_)
        if (cached == &cls)
            return uid;
    std::array<ValueIndex, 8> chain{};
    std::size_t count = 0;
    for (std::string_view remaining = cls.chain; !remaining.empty();) {
        CAROB_ASSERT(count + 1 < chain.size());
        const std::size_t length = remaining.find(' ');
        chain[count++] = file_.addString(remaining.substr(0, length));
        remaining.remove_prefix(length + 1);
    }
    chain[count++] = file_.addString("NSObject");
    const ValueIndex uid = addClassRecord(chain[0], {chain.data(), count}, {});
    return foundationClasses_.emplace_back(&cls, uid).second;
}

void RecordBuilder::addCollectionKeys(RecordKind kind) {
    if (kind == RecordKind::dictionary && collectionKeys_[0] == 0)
        collectionKeys_[0] = file_.addString("NS.keys");
    if (collectionKeys_[1] == 0)
        collectionKeys_ = {collectionKeys_[0], file_.addString("NS.objects"), file_.addString("$class")};
}

ValueIndex RecordBuilder::addCollectionClass(RecordKind kind) {
    addCollectionKeys(kind);
    return addClassRecord(getImmutableClass(kind));
}

ValueIndex RecordBuilder::addEmptyCollection(RecordKind kind) {
    return addCollection(getImmutableClass(kind), {});
}

ValueIndex RecordBuilder::addCollection(const FoundationClass& cls, std::span<const ValueIndex> objects,
                                        std::span<const ValueIndex> keys) {
    if (cls.kind == RecordKind::orderedSet || cls.kind == RecordKind::countedSet)
        return addNumberedCollection(cls, objects, keys);
    addCollectionKeys(cls.kind);
    const ValueIndex classRecord = addClassRecord(cls);
    const ValueIndex keyArray = cls.kind == RecordKind::dictionary ? file_.addArray(keys) : 0;
    Batch batch(file_, 2, (objects.size() + 6) * BinaryBuilder::wideReferenceSize);
    return writeCollection(batch, cls.kind, classRecord, objects, keyArray);
}

ValueIndex RecordBuilder::addNumberedCollection(const FoundationClass& cls,
                                                std::span<const ValueIndex> objects,
                                                std::span<const ValueIndex> counts) {
    // Only small sets share their numbered keys; interning those of a large set costs more than it saves.
    const bool isSmall = objects.size() <= 256;
    std::vector<ValueIndex> names;
    std::vector<ValueIndex> values;
    const auto addField = [&](std::string_view name, ValueIndex value) {
        names.push_back(isSmall ? addKey(name) : file_.addString(name));
        values.push_back(value);
    };
    if (cls.kind == RecordKind::countedSet)
        addField("NS.count", addInteger(static_cast<std::int64_t>(objects.size())));
    for (std::size_t i = 0; i < objects.size(); ++i) {
        addField(makeMemberKey(cls.kind, i), objects[i]);
        if (cls.kind == RecordKind::countedSet)
            addField(makeMemberCountKey(i), counts[i]);
    }
    addField("$class", addClassRecord(cls));
    return file_.addDictionary(names, values);
}

Data RecordBuilder::finish(ValueIndex top, std::string_view archiver) {
    const ValueIndex keys[]{file_.addString("$version"), file_.addString("$archiver"),
                            file_.addString("$top"), file_.addString("$objects")};
    const ValueIndex values[]{addInteger(archiveFormatVersion), file_.addString(archiver), top,
                              file_.addArray(records_.from(0))};
    return file_.finish(file_.addDictionary(keys, values));
}

} // namespace carob::detail
