#include <carob/Foundation/Dictionary.h>

#include "Storage.h"

#include <carob/Foundation/detail/ObservedElements.h>
#include <carob/Foundation/detail/StoredValues.h>
#include <carob/Runtime/Error.h>

#include <format>

namespace carob {

using detail::CollectionKind;

namespace {

Array copyDictionaryColumn(const detail::CollectionStorage& contents, std::size_t column) {
    detail::CollectionBuilder builder(CollectionKind::array, contents.size);
    detail::forEachElement(contents, [&](const Id* entry) { builder.add(entry[column]); });
    return builder.finishAs<Array>();
}

/// Returns the value that was replaced, or nil if `key` is new.
[[gnu::always_inline]] inline Id storeDictionaryEntry(detail::MutableState& state, Id&& key, Id&& value) {
    const detail::Location location = detail::locate(state, key);
    if (location)
        return std::exchange(detail::elementAt(detail::beginChange(state), location.position)[1],
                             std::move(value));
    detail::appendKey(detail::beginChange(state, 1), std::move(key), std::move(value), location.hash);
    return {};
}

[[gnu::always_inline]] inline Id removeDictionaryEntry(detail::MutableState& state, const Id& key) {
    const detail::Location location = detail::locate(state, key);
    return location ? detail::removeKey(state, location.position) : Id();
}

/// Returns the observation of `dictionary`, or null. Without a side record, this tests one field of the
/// header.
detail::CollectionObservation* findDictionaryObservation(const MutableDictionary& dictionary) noexcept {
    return detail::CollectionObservation::find(*detail::toInstance(dictionary.word()));
}

/// Sets the string `key` to `value`, or removes it if `value` is nil, and notifies its observers. Returns the
/// old value. It takes no reference to a handle, because an observer may assign or destroy the caller's.
[[gnu::noinline]] Id changeObservedEntry(Instance& dictionary, Id key, Id value) {
    detail::MutableState& state = detail::getMutableState(detail::toWord(&dictionary));
    const auto perform = [&] {
        return value.isNil() ? removeDictionaryEntry(state, key)
                             : storeDictionaryEntry(state, Id(key), Id(value));
    };
    return detail::CollectionObservation::find(dictionary)
        ->changeEntry(dictionary, detail::stringBytes(key), value, perform);
}

} // namespace

const Id* AnyDictionary::findObject(Receiver key) const {
    return detail::findValue(*this, key);
}

const Id* AnyDictionary::findText(std::string_view key) const {
    return detail::getValueAtPosition(contents(), detail::locateText(contents(), key));
}

Id AnyDictionary::at(const Id& key) const {
    if (const Id* value = findObject(key))
        return *value;
    throw Error(ErrorCode::missingKey,
                std::format("the dictionary has no key {}", detail::describeValue(typeOf<Id>(), &key)));
}

Array AnyDictionary::keys() const {
    return copyDictionaryColumn(contents(), 0);
}

Array AnyDictionary::values() const {
    return copyDictionaryColumn(contents(), 1);
}

Dictionary AnyDictionary::filtered(EntryTest keep) const {
    return Dictionary::from(detail::filterElements(
        *this, CollectionKind::dictionary, [&](const Id* entry) { return keep(entry[0], entry[1]); }));
}

Dictionary AnyDictionary::merged(const AnyDictionary& other) const {
    const MutableDictionary both(*this);
    both.merge(other);
    return both;
}

Dictionary::Dictionary(std::initializer_list<DictionaryEntry> entries) : Dictionary(fromRange(entries)) {}

MutableDictionary Dictionary::mutableCopy() const {
    return MutableDictionary(detail::Adopt{}, detail::makeMutable(CollectionKind::dictionary, *this));
}

bool MutableDictionary::set(Id key, Id value) const {
    detail::requireElement(key);
    detail::requireElement(value);
    if (detail::isInstance(key.word()))
        key = detail::copyKeyIfMutable(std::move(key));
    if (findDictionaryObservation(*this) && detail::isString(key.word())) [[unlikely]]
        return changeObservedEntry(*detail::toInstance(word()), std::move(key), std::move(value)).isNil();
    return storeDictionaryEntry(state(), std::move(key), std::move(value)).isNil();
}

void MutableDictionary::merge(const AnyDictionary& other) const {
    for (const auto& [key, value] : Dictionary(other))
        set(key, value);
}

Id MutableDictionary::remove(const Id& key) const {
    if (findDictionaryObservation(*this) && detail::isString(key.word())) [[unlikely]]
        return contains(key) ? changeObservedEntry(*detail::toInstance(word()), key, {}) : Id();
    return removeDictionaryEntry(state(), key);
}

std::size_t MutableDictionary::removeIf(EntryTest shouldRemove) const {
    if (!findDictionaryObservation(*this))
        return detail::removeWhere(state(),
                                   [&](const Id* entry) { return shouldRemove(entry[0], entry[1]); });
    const std::uint64_t mutationCount = state().mutations;
    const Dictionary remaining =
        filtered([&](const Id& key, const Id& value) { return !shouldRemove(key, value); });
    if (state().mutations != mutationCount)
        detail::throwMutatedWhileIterating();
    const std::size_t removedCount = size() - remaining.size();
    assign(remaining);
    return removedCount;
}

void MutableDictionary::assign(const AnyDictionary& entries) const {
    detail::CollectionObservation* observation = findDictionaryObservation(*this);
    if (!observation)
        return detail::replaceContents(state(), entries);
    const Dictionary snapshot = entries;
    detail::MutableState& target = state();
    observation->replaceEntries(*detail::toInstance(word()), snapshot,
                                [&] { detail::replaceContents(target, snapshot); });
}

} // namespace carob
