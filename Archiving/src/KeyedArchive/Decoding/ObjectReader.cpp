#include "ObjectReader.h"

#include <algorithm>

namespace carob::detail {

void ObjectReader::decodeModel(Decoder& decoder, Instance& object, const StoredRecord& record,
                               const FieldBinding& binding, const DecodingTarget& target) {
    ObjectReader reader(decoder, record);
    reader.object_ = &object;
    reader.binding_ = &binding;
    if (target.hasInit)
        send<"initWithCoder:">(&object, static_cast<Coder&>(reader));
    else
        reader.decodeProperties();
    for (const ArchivePlan::Version& version : target.plan->versions)
        reader.migrate(version);

    std::vector<std::size_t> unreadPositions = reader.listUnreadPositions();
    if (unreadPositions.empty() && reader.values_.empty() && !target.isSubstitute)
        return;
    reader.assignValuesToIvars();
    PreservedData preserved =
        decoder.getUnknownFieldTracker().preserveRecord(record, std::move(unreadPositions));
    preserved.values = std::move(reader.values_);
    if (target.isSubstitute)
        preserved.storedClass = record.cls->share();
    PreservedRecord::attach(object, std::move(preserved));
}

void ObjectReader::decodeProperties() {
    const FieldBinding* binding = std::exchange(binding_, nullptr);
    if (!binding)
        return;
    decoder_.readProperties(*object_, record_, *binding, values_);
    for (const auto& [position, field] : binding->fields)
        isRead_[position] = true;
}

void ObjectReader::readField(const Type& type, void* value, const BinaryObject& field) {
    if (auto fields = decoder_.readRequested(type, value, field)) {
        manualValues_.emplace_back(values_.size(), Fingerprinter().hashValue(type, value));
        values_.push_back({std::string(lastConsumedKey_), &type, nullptr, std::move(*fields)});
    }
}

// A newer version number stays unread, so that it is written back with the keys that belong to it.
void ObjectReader::migrate(const ArchivePlan::Version& version) {
    const auto key =
        std::ranges::find_if(version.keys, [&](const std::string& name) { return contains(name); });
    const int storedVersion = key == version.keys.end() ? 0 : decode<int>(*key);
    if (storedVersion > version.details->version)
        isRead_[record_.shape->find(*key)] = false;
    else if (storedVersion < version.details->version)
        version.details->migrate(*object_, *this, storedVersion);
}

// If exactly one ivar holds a manually decoded value, the value's unknown fields follow that ivar's edits.
void ObjectReader::assignValuesToIvars() {
    for (const auto& [index, fingerprint] : manualValues_) {
        const Type& type = *values_[index].type;
        std::vector<const Member*> candidates;
        for (const Member& ivar : originalClassOf(object_).ivars())
            if (*ivar.type == type &&
                Fingerprinter().hashValue(type, addressOf(*object_, ivar.offset)) == fingerprint)
                candidates.push_back(&ivar);
        if (candidates.size() == 1 && !std::ranges::contains(values_, candidates[0], &PreservedValue::ivar))
            values_[index].ivar = candidates[0];
    }
}

} // namespace carob::detail
