#include "FieldWriter.h"

#include "UnknownFieldWriter.h"

#include <carob/Foundation/Number.h>
#include <carob/Foundation/String.h>
#include <carob/Runtime/detail/IvarAccess.h>

#include <algorithm>
#include <format>

namespace carob::detail {

std::string FieldWriter::getStoredKey(OptionalKey key) {
    return key ? toStoredKey(*key) : makePositionalKey(nextPositionalIndex_++);
}

ValueIndex FieldWriter::writeValue(std::string_view key, const Type& type, const void* value, bool asObject) {
    if (preserved_) {
        const PreservedValue* match = nullptr;
        for (const PreservedValue& candidate : preserved_->values) {
            const bool isSameIvar = candidate.ivar && addressOf(*object_, candidate.ivar->offset) == value;
            if (*candidate.type == type && (isSameIvar || (!match && candidate.key == key)))
                match = &candidate;
        }
        if (match)
            return UnknownFieldWriter(encoder_, *preserved_, toUserKey(key))
                .write(type, value, asObject, match->fields);
    }
    return encoder_.getValueEncoder().write(type, value, asObject);
}

void FieldWriter::encodeValue(OptionalKey key, const Type& type, const void* value) {
    const std::string stored = getStoredKey(key);
    addField(stored, [&] { return writeValue(stored, type, value, false); });
}

void FieldWriter::encodeInline(OptionalKey key, const Id& value) {
    addField(getStoredKey(key), [&] { return encoder_.getRecords().addScalar(value).value(); });
}

void FieldWriter::encodeProperties() {
    const ArchivePlan* plan = std::exchange(plan_, nullptr);
    if (!plan)
        return;
    for (const ArchivePlan::Field& field : plan->fields) {
        const IvarReader value(*object_, *field.member);
        if (field.isInline)
            encodeInlineProperty(field, value.get());
        else
            addField(field.key,
                     [&] { return writeValue(field.key, *field.member->type, value.get(), field.asObject); });
    }
}

void FieldWriter::encodeInlineProperty(const ArchivePlan::Field& field, const void* value) {
    const Type& type = *field.member->type;
    if (type.kind == TypeKind::optional && type.container->size(value) == 0)
        return;
    addField(field.key, [&] {
        const Id boxed = box(type, value);
        if (!boxed.is<Number>() && !boxed.is<String>() && !boxed.is<Data>())
            throw Error(ErrorCode::unsupported,
                        std::format("ArchiveInline requires a number, a string or Data, but the type is {}",
                                    type.name()));
        return encoder_.getRecords().addScalar(boxed).value();
    });
}

void FieldWriter::copyFields(RecordCopier::Source& source, const StoredRecord& record,
                             std::span<const std::size_t> positions) {
    for (const std::size_t position : positions)
        if (const std::string_view key = record.shape->keys[position]; !hasField(key))
            addField(key, [&] {
                return encoder_.getCopier().copyValue(source, source.archive.getField(record, position));
            });
}

bool FieldWriter::hasKey(ValueIndex key) const {
    return std::ranges::contains(std::span(keys_).first(std::min(keys_.size(), linearSearchLimit)), key) ||
           overflowKeys_.contains(key);
}

void FieldWriter::addField(std::string_view key, FunctionRef<ValueIndex()> write) {
    try {
        const ValueIndex keyIndex = encoder_.getRecords().addKey(key);
        if (hasKey(keyIndex))
            throw Error(ErrorCode::invalidArgument, "this key is encoded twice");
        constexpr std::size_t initialCapacity = 8;
        keys_.reserve(initialCapacity);
        values_.reserve(initialCapacity);
        values_.push_back(write());
        keys_.push_back(keyIndex);
    } catch (Error& error) {
        encoder_.markFailed();
        error.prependKey(toUserKey(key));
        throw;
    } catch (...) {
        encoder_.markFailed();
        throw;
    }
    if (keys_.size() > linearSearchLimit)
        overflowKeys_.insert(keys_.back());
}

ValueIndex FieldWriter::finish(std::optional<ValueIndex> classRecord) {
    if (classRecord)
        addField("$class", [&] { return *classRecord; });
    return encoder_.getRecords().file().addDictionary(keys_, values_);
}

} // namespace carob::detail
