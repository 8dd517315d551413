#include "UnknownFields.h"

#include <carob/Runtime/detail/Assert.h>

#include <algorithm>
#include <ranges>
#include <unordered_set>

namespace carob::detail {
namespace {

/// The elements that share one fingerprint, before and after an assignment.
struct EqualElementGroup {
    std::vector<std::size_t> oldIndexes;
    std::size_t newCount = 0;
    std::size_t matchedCount = 0;
    bool hasFields = false;
};

bool isSubsequenceOf(const auto& shorter, const auto& longer) {
    auto next = shorter.begin();
    for (const Fingerprint fingerprint : longer)
        if (next != shorter.end() && *next == fingerprint)
            ++next;
    return next == shorter.end();
}

auto viewFingerprints(const std::vector<SequenceSlots::Slot>& slots) {
    return slots | std::views::transform(&SequenceSlots::Slot::fingerprint);
}

} // namespace

void SequenceSlots::recordRemoval(std::size_t index) {
    const Slot& slot = slots_[index];
    if (slot.fields || removedSlots_.contains(slot.fingerprint))
        removedSlots_[slot.fingerprint].push_back({index, slot.fields});
}

UnknownFieldsPtr SequenceSlots::takeRemovedFields(std::size_t index, Fingerprint fingerprint,
                                                  FunctionRef<bool()> isUnique) {
    const auto entry = removedSlots_.find(fingerprint);
    if (entry == removedSlots_.end())
        return nullptr;
    std::vector<RemovedSlot>& removed = entry->second;
    CAROB_ASSERT(!removed.empty() && removed.front().fields);
    // Entries without fields at other indexes are left by undone insertions.
    while (!removed.back().fields && removed.back().index != index)
        removed.pop_back();
    if (removed.back().index != index && !(removed.size() == 1 && isUnique()))
        return nullptr;
    UnknownFieldsPtr fields = std::move(removed.back().fields);
    removed.pop_back();
    if (removed.empty())
        removedSlots_.erase(entry);
    return fields;
}

void SequenceSlots::insert(std::size_t index, Fingerprint fingerprint) {
    CAROB_ASSERT(index <= slots_.size());
    UnknownFieldsPtr fields = takeRemovedFields(
        index, fingerprint, [&] { return !std::ranges::contains(viewFingerprints(slots_), fingerprint); });
    slots_.insert(slots_.begin() + static_cast<std::ptrdiff_t>(index), {fingerprint, std::move(fields)});
}

void SequenceSlots::remove(std::size_t index, std::size_t count) {
    CAROB_ASSERT(index + count <= slots_.size());
    // Last to first, because undo reinserts the elements first to last.
    for (std::size_t i = index + count; i-- > index;)
        recordRemoval(i);
    const auto first = slots_.begin() + static_cast<std::ptrdiff_t>(index);
    slots_.erase(first, first + static_cast<std::ptrdiff_t>(count));
}

void SequenceSlots::assign(std::span<const Fingerprint> elements) {
    if (lastUnambiguousSlots_ && std::ranges::equal(viewFingerprints(*lastUnambiguousSlots_), elements)) {
        slots_ = std::move(*lastUnambiguousSlots_);
        lastUnambiguousSlots_.reset();
    }
    const auto oldElements = viewFingerprints(slots_);
    if (std::ranges::equal(oldElements, elements))
        return;

    std::unordered_map<Fingerprint, EqualElementGroup> groups;
    for (std::size_t i = 0; i < slots_.size(); ++i) {
        EqualElementGroup& group = groups[slots_[i].fingerprint];
        group.oldIndexes.push_back(i);
        group.hasFields |= slots_[i].fields != nullptr;
    }
    bool hasNewElements = false;
    for (const Fingerprint element : elements) {
        EqualElementGroup& group = groups[element];
        hasNewElements |= ++group.newCount > group.oldIndexes.size();
    }
    const bool keepsOrder = isSubsequenceOf(oldElements, elements) || isSubsequenceOf(elements, oldElements);
    const bool isCertain = std::ranges::all_of(groups | std::views::values, [&](const auto& group) {
        if (!group.hasFields)
            return true;
        if (group.newCount == 0)
            return !hasNewElements; // A new element could be an edited version of the missing one.
        return group.newCount == group.oldIndexes.size() && (group.newCount == 1 || keepsOrder);
    });

    std::vector<Slot> matched;
    matched.reserve(elements.size());
    for (const Fingerprint element : elements) {
        EqualElementGroup& group = groups[element];
        UnknownFieldsPtr fields;
        if (isCertain && group.hasFields)
            fields = slots_[group.oldIndexes[group.matchedCount++]].fields;
        else if (isCertain && group.oldIndexes.empty())
            fields = takeRemovedFields(matched.size(), element, [&] { return group.newCount == 1; });
        matched.push_back({element, std::move(fields)});
    }
    for (std::size_t i = slots_.size(); isCertain && i-- > 0;)
        if (groups[slots_[i].fingerprint].newCount == 0)
            recordRemoval(i);
    if (!isCertain && !lastUnambiguousSlots_)
        lastUnambiguousSlots_ = std::move(slots_);
    slots_ = std::move(matched);
}

void SequenceSlots::assignFixed(std::span<const Fingerprint> elements) {
    CAROB_ASSERT(elements.size() == slots_.size());
    std::unordered_set<Fingerprint> overwritten;
    for (std::size_t i = 0; i < elements.size(); ++i)
        if (elements[i] != slots_[i].fingerprint)
            overwritten.insert(slots_[i].fingerprint);
    for (std::size_t i = 0; i < elements.size(); ++i)
        if (elements[i] != slots_[i].fingerprint && overwritten.contains(elements[i]))
            return assign(elements);
}

void KeyedSlots::add(Fingerprint key, Slot slot) {
    Slot& existing = slots_[key];
    hasMergedKeys_ |= existing.keyFields != nullptr;
    existing = std::move(slot);
}

void KeyedSlots::set(Fingerprint key, Fingerprint value) {
    if (Slot& slot = slots_[key]; slot.removedValue == value)
        slot.removedValue.reset();
}

void KeyedSlots::remove(Fingerprint key, Fingerprint value) {
    const auto entry = slots_.find(key);
    if (entry == slots_.end())
        return;
    if (!entry->second.keyFields && !entry->second.valueFields)
        slots_.erase(entry);
    else if (!entry->second.removedValue)
        entry->second.removedValue = value;
}

const KeyedSlots::Slot* KeyedSlots::find(Fingerprint key, FunctionRef<Fingerprint()> hashValue) const {
    const auto entry = slots_.find(key);
    if (entry == slots_.end() || (entry->second.removedValue && entry->second.removedValue != hashValue()))
        return nullptr;
    return &entry->second;
}

bool KeyedSlots::isAmbiguous(std::span<const Fingerprint> keys) const {
    if (hasMergedKeys_)
        return true;
    if (std::ranges::all_of(keys, [&](Fingerprint key) { return slots_.contains(key); }))
        return false;
    const std::unordered_set<Fingerprint> present(keys.begin(), keys.end());
    return std::ranges::any_of(slots_, [&](const auto& entry) {
        return entry.second.keyFields && !entry.second.removedValue && !present.contains(entry.first);
    });
}

} // namespace carob::detail
