#include "HashIndex.h"

#include "Support/WordScanning.h"

#include <carob/Foundation/detail/Hashing.h>
#include <carob/Runtime/Error.h>
#include <carob/Runtime/detail/Assert.h>

#include <algorithm>

namespace carob::detail {

namespace {

struct alignas(32) KeyExcerpt {
    static constexpr std::size_t capacity = 31;

    char text[capacity];
    std::uint8_t size; ///< 0 unless `text` is the whole key.
};

constexpr bool fitsExcerpt(std::size_t size) noexcept {
    return size >= 8 && size <= KeyExcerpt::capacity;
}

/// Compares two strings whose `size` fits an excerpt, without branching on the size. A search is bound by
/// memory latency, which the processor overlaps with the next search only while it predicts every branch.
bool areSameShortTexts(const char* a, const char* b, std::size_t size) noexcept {
    std::uint64_t difference = 0;
    for (const std::size_t at : computeCoveringWordOffsets(size))
        difference |= loadUnaligned<std::uint64_t>(a + at) ^ loadUnaligned<std::uint64_t>(b + at);
    return difference == 0;
}

std::uint8_t computeSlotBits(CollectionKind kind, std::size_t capacity) noexcept {
    const bool isScanned = kind == CollectionKind::array || capacity <= scanLimit;
    return isScanned ? 0 : static_cast<std::uint8_t>(std::bit_width(capacity + capacity / 2));
}

/// Whether storage of this `kind` and `capacity` includes excerpts. An ordered set's elements move, so it has
/// none.
bool storesExcerpts(CollectionKind kind, std::size_t capacity) noexcept {
    constexpr std::size_t mostCachedKeys = 16384;
    return capacity > mostCachedKeys && kind != CollectionKind::array && kind != CollectionKind::orderedSet;
}

std::uint32_t* getIndexSlots(const CollectionStorage& contents) noexcept {
    return getHashes(contents) + contents.capacity;
}

std::uint32_t getSlotMask(const CollectionStorage& contents) noexcept {
    return (std::uint32_t{1} << contents.slotBits) - 1;
}

/// Mixes again, because a class's own `hash` may be as simple as a counter.
std::uint32_t spreadHash(std::size_t hash) noexcept {
    return static_cast<std::uint32_t>(multiplyAndFold(hash ^ hashSecrets[1], hashSecrets[2]));
}

void addSlot(CollectionStorage& contents, std::uint32_t position, std::uint32_t hash) noexcept {
    std::uint32_t* slots = getIndexSlots(contents);
    const std::uint32_t mask = getSlotMask(contents);
    std::uint32_t at = hash & mask;
    while (slots[at] != 0)
        at = (at + 1) & mask;
    slots[at] = (hash & ~mask) | (position + 1);
}

KeyExcerpt* getKeyExcerpts(const CollectionStorage& contents) noexcept {
    auto* end = reinterpret_cast<std::byte*>(getIndexSlots(contents) + getSlotMask(contents) + 1);
    return reinterpret_cast<KeyExcerpt*>(end +
                                         (0 - reinterpret_cast<std::uintptr_t>(end)) % alignof(KeyExcerpt));
}

void writeExcerpt(CollectionStorage& contents, std::uint32_t position, Word key) noexcept {
    if (!isInstance(key))
        return;
    if (!hasStorage<StringObject>(key)) {
        contents.indexMode = IndexMode::exact;
        return;
    }
    const std::string_view text = getValueStorage<StringObject>(key).bytes();
    KeyExcerpt& excerpt = getKeyExcerpts(contents)[position];
    excerpt.size = fitsExcerpt(text.size()) ? static_cast<std::uint8_t>(text.size()) : 0;
    if (excerpt.size != 0)
        for (const std::size_t at : computeCoveringWordOffsets(text.size()))
            std::memcpy(excerpt.text + at, text.data() + at, 8);
}

void addToIndex(CollectionStorage& contents, std::uint32_t position) noexcept {
    if (contents.slotBits != 0)
        addSlot(contents, position, getHashes(contents)[position]);
    if (contents.indexMode == IndexMode::withExcerpts)
        writeExcerpt(contents, position, elementAt(contents, position)->word());
}

/// Returns the first position that has `hash` and that `isKey` accepts, or `absent`.
template <class F>
[[gnu::always_inline]] inline std::uint32_t probeIndex(const CollectionStorage& contents, std::uint32_t hash,
                                                       const F& isKey) {
    if (contents.slotBits == 0) {
        for (std::uint32_t position = 0; position < contents.used; ++position)
            if (getHashes(contents)[position] == hash && !elementAt(contents, position)->isNil() &&
                isKey(position))
                return position;
        return absent;
    }
    const std::uint32_t* slots = getIndexSlots(contents);
    const std::uint32_t mask = getSlotMask(contents);
    for (std::uint32_t at = hash & mask; slots[at] != 0; at = (at + 1) & mask) {
        const std::uint32_t position = (slots[at] & mask) - 1;
        if (((slots[at] ^ hash) & ~mask) == 0 && isKey(position))
            return position;
    }
    return absent;
}

[[gnu::noinline]] bool isStringOf(const Id& key, std::string_view text) noexcept {
    return isString(key.word()) && stringBytes(key) == text;
}

/// Searches for a string key. `word` is the word of a string that equals `text`, or 0.
[[gnu::always_inline]] inline Location probeForText(const CollectionStorage& contents, std::string_view text,
                                                    std::size_t textHash, Word word) noexcept {
    const auto isKey = [&](std::uint32_t position) {
        const Id& key = *elementAt(contents, position);
        if (key.word() == word)
            return true;
        if (!fitsExcerpt(text.size()) || isImmediate(key.word())) [[unlikely]]
            return isStringOf(key, text);
        if (contents.indexMode == IndexMode::withExcerpts) {
            const KeyExcerpt& excerpt = getKeyExcerpts(contents)[position];
            return excerpt.size == text.size() && areSameShortTexts(excerpt.text, text.data(), text.size());
        }
        if (!hasStorage<StringObject>(key.word())) [[unlikely]]
            return isStringOf(key, text);
        const std::string_view stored = getValueStorage<StringObject>(key.word()).bytes();
        return stored.size() == text.size() && areSameShortTexts(stored.data(), text.data(), text.size());
    };
    const std::uint32_t hash = spreadHash(textHash);
    return {probeIndex(contents, hash, isKey), hash};
}

[[gnu::always_inline]] inline Location locateString(const CollectionStorage& contents, Word word) noexcept {
    const Borrowed<String> text(word);
    return probeForText(contents, text->utf8(), hashString(*text), word);
}

/// How far the slots of an IndexMode::shifted index are from exact. It is stored after the slots.
struct IndexDrift {
    std::uint32_t staleSlotCount; ///< Slots of elements that have since been removed or given another slot.
    std::uint32_t shiftsDown;     ///< No element is more than this far below the position in its slot,
    std::uint32_t shiftsUp;       ///< or more than this far above it.
};

IndexDrift& getIndexDrift(const CollectionStorage& contents) noexcept {
    CAROB_ASSERT(contents.kind == CollectionKind::orderedSet && contents.slotBits != 0);
    return *reinterpret_cast<IndexDrift*>(getIndexSlots(contents) + getSlotMask(contents) + 1);
}

/// Counts one more stale slot and returns true if the index is shifted and may stay so. Otherwise the index
/// is exact on return, and the caller updates the slot.
bool tryLeaveStaleSlot(CollectionStorage& contents) noexcept {
    if (contents.indexMode != IndexMode::shifted) [[likely]]
        return false;
    // The limit keeps free slots in the table, and balances the cost of a rebuild against that of a search.
    constexpr std::uint32_t maxStaleSlotCount = 256;
    if (getIndexDrift(contents).staleSlotCount++ < std::min(maxStaleSlotCount, contents.capacity / 8))
        return true;
    rebuildIndex(contents);
    return false;
}

/// Searches the positions to which each candidate slot's element may have drifted.
[[gnu::noinline]] Location locateInShiftedIndex(const CollectionStorage& contents, Receiver key) {
    const bool isText = isString(key.word());
    const std::uint32_t hash = spreadHash(isText ? hashString(*Borrowed<String>(key.word())) : hashOf(key));
    const IndexDrift drift = getIndexDrift(contents);
    const std::uint32_t* hashes = getHashes(contents);
    const auto isKey = [&](const Id& element) {
        return key.word() == element.word() ||
               (isText ? isStringOf(element, Borrowed<String>(key.word())->utf8()) : isEqual(key, element));
    };
    std::uint32_t position = absent;
    probeIndex(contents, hash, [&](std::uint32_t recorded) {
        const std::uint32_t end = std::min(recorded + drift.shiftsUp + 1, contents.used);
        for (std::uint32_t at = recorded - std::min(recorded, drift.shiftsDown);
             at < end && position == absent; ++at)
            if (hashes[at] == hash && !contents.data()[at].isNil() && isKey(contents.data()[at]))
                position = at;
        return position != absent;
    });
    return {position, hash};
}

/// Returns the index in the slot array of the slot for `position`. The index must be exact.
std::uint32_t findSlot(const CollectionStorage& contents, std::uint32_t position) noexcept {
    const std::uint32_t* slots = getIndexSlots(contents);
    const std::uint32_t mask = getSlotMask(contents);
    std::uint32_t at = getHashes(contents)[position] & mask;
    for (; (slots[at] & mask) != position + 1; at = (at + 1) & mask)
        CAROB_ASSERT(slots[at] != 0);
    return at;
}

/// Updates the index for a move from `from` to `to`, before the elements move. It leaves the moving element
/// without a slot.
void shiftIndex(CollectionStorage& contents, std::uint32_t from, std::uint32_t to) noexcept {
    if (!tryLeaveStaleSlot(contents)) {
        const std::uint32_t distance = from < to ? to - from : from - to;
        if (distance <= std::max<std::uint32_t>(scanLimit, contents.capacity / 128)) {
            removeFromIndex(contents, from);
            for (std::uint32_t position = from + 1; position <= to; ++position)
                --getIndexSlots(contents)[findSlot(contents, position)];
            for (std::uint32_t position = from; position-- > to;)
                ++getIndexSlots(contents)[findSlot(contents, position)];
            return;
        }
        contents.indexMode = IndexMode::shifted;
        getIndexDrift(contents) = {.staleSlotCount = 1, .shiftsDown = 0, .shiftsUp = 0};
    }
    ++(from < to ? getIndexDrift(contents).shiftsDown : getIndexDrift(contents).shiftsUp);
}

/// Moves `items[from]` to `items[to]` bytewise, shifting the items between them.
template <class T> void moveItem(T* items, std::size_t from, std::size_t to) noexcept {
    std::byte moving[sizeof(T)];
    std::memcpy(moving, static_cast<void*>(items + from), sizeof(T));
    if (from < to)
        std::memmove(static_cast<void*>(items + from), static_cast<void*>(items + from + 1),
                     (to - from) * sizeof(T));
    else
        std::memmove(static_cast<void*>(items + to + 1), static_cast<void*>(items + to),
                     (from - to) * sizeof(T));
    std::memcpy(static_cast<void*>(items + to), moving, sizeof(T));
}

} // namespace

std::size_t computeIndexSize(CollectionKind kind, std::size_t capacity) noexcept {
    if (kind == CollectionKind::array)
        return 0;
    const std::uint8_t slotBits = computeSlotBits(kind, capacity);
    return (capacity + (slotBits != 0 ? std::size_t{1} << slotBits : 0)) * sizeof(std::uint32_t) +
           (storesExcerpts(kind, capacity) ? (capacity + 1) * sizeof(KeyExcerpt) : 0) +
           (kind == CollectionKind::orderedSet && slotBits != 0 ? sizeof(IndexDrift) : 0);
}

void rebuildIndex(CollectionStorage& contents) noexcept {
    contents.slotBits = computeSlotBits(contents.kind, contents.capacity);
    if (contents.slotBits == 0)
        return;
    contents.indexMode =
        storesExcerpts(contents.kind, contents.capacity) ? IndexMode::withExcerpts : IndexMode::exact;
    std::fill_n(getIndexSlots(contents), std::size_t{1} << contents.slotBits, 0);
    for (std::uint32_t position = 0; position < contents.used; ++position)
        if (!elementAt(contents, position)->isNil())
            addSlot(contents, position, getHashes(contents)[position]);
    for (std::uint32_t position = 0;
         contents.indexMode == IndexMode::withExcerpts && position < contents.used; ++position)
        writeExcerpt(contents, position, elementAt(contents, position)->word());
}

void removeFromIndex(CollectionStorage& contents, std::uint32_t position) noexcept {
    if (contents.slotBits == 0 || tryLeaveStaleSlot(contents))
        return;
    std::uint32_t* slots = getIndexSlots(contents);
    const std::uint32_t* hashes = getHashes(contents);
    const std::uint32_t mask = getSlotMask(contents);
    std::uint32_t gap = findSlot(contents, position);
    // Later slots close the gap, so that removals never lengthen a search.
    for (std::uint32_t at = (gap + 1) & mask; slots[at] != 0; at = (at + 1) & mask) {
        const std::uint32_t home = hashes[(slots[at] & mask) - 1];
        if (((at - home) & mask) >= ((at - gap) & mask))
            slots[std::exchange(gap, at)] = slots[at];
    }
    slots[gap] = 0;
}

Location locate(const CollectionStorage& contents, Receiver key) {
    if (contents.indexMode == IndexMode::shifted) [[unlikely]]
        return locateInShiftedIndex(contents, key);
    if (isString(key.word()))
        return locateString(contents, key.word());
    const std::uint32_t hash = spreadHash(hashOf(key));
    const auto isKey = [&](std::uint32_t position) {
        const Id& present = *elementAt(contents, position);
        return key.word() == present.word() || isEqual(key, present);
    };
    return {probeIndex(contents, hash, isKey), hash};
}

std::uint32_t locateText(const CollectionStorage& contents, std::string_view key) {
    CAROB_ASSERT(contents.indexMode != IndexMode::shifted);
    const Word word = key.size() <= shortStringCapacity ? encodeShortString(key) : 0;
    return probeForText(contents, key, hashText(key), word).position;
}

Location locate(const MutableState& state, Receiver key) {
    // A few elements are compared with an immediate key in less time than it takes to hash it.
    if (const CollectionStorage& contents = *state.contents;
        contents.slotBits == 0 && isImmediate(key.word()))
        for (std::uint32_t position = 0; position < contents.used; ++position)
            if (elementAt(contents, position)->word() == key.word())
                return {position, getHashes(contents)[position]};
    if (isImmediate(key.word()) || isString(key.word()))
        return locate(*state.contents, key);
    const Id retained = state.storage;
    const std::uint64_t mutations = state.mutations;
    const Location location = locate(getStorage(retained.word()), key);
    if (state.mutations != mutations)
        throw Error(ErrorCode::invalidState, "a key's hash or isEqual changed the collection being searched");
    return location;
}

[[gnu::noinline]] Location locateIn(Receiver collection, Receiver key) {
    const Word word = collection.word();
    if (isImmediate(word))
        return {absent, 0};
    return getCollectionStorage(word).isMutable ? locate(getMutableState(word), key)
                                                : locate(getCollectionStorage(word), key);
}

[[gnu::flatten]] const Id* findValue(Receiver dictionary, Receiver key) {
    if (!hasStorage<StringObject>(key.word())) [[unlikely]] {
        const std::uint32_t position = locateIn(dictionary, key).position;
        return getValueAtPosition(getStorage(dictionary.word()), position);
    }
    const CollectionStorage& contents = getStorage(dictionary.word());
    const auto& text = getValueStorage<StringObject>(key.word());
    return getValueAtPosition(contents,
                              probeForText(contents, text.bytes(), text.cachedHash(), key.word()).position);
}

void appendKey(CollectionStorage& contents, Id key, Id value, std::uint32_t hash) noexcept {
    CAROB_ASSERT(contents.used < contents.capacity);
    Id* element = elementAt(contents, contents.used);
    ::new (element) Id(std::move(key));
    if (!value.isNil())
        ::new (element + 1) Id(std::move(value));
    getHashes(contents)[contents.used] = hash;
    addToIndex(contents, contents.used);
    ++contents.used;
    ++contents.size;
}

void replaceKey(CollectionStorage& contents, std::uint32_t position, Id& key, std::uint32_t hash) noexcept {
    removeFromIndex(contents, position);
    getHashes(contents)[position] = hash;
    std::swap(*elementAt(contents, position), key);
    addToIndex(contents, position);
}

void moveKey(CollectionStorage& contents, std::size_t from, std::size_t to) noexcept {
    if (from == to)
        return;
    CAROB_ASSERT(contents.kind == CollectionKind::orderedSet && std::max(from, to) < contents.used);
    if (contents.slotBits != 0)
        shiftIndex(contents, static_cast<std::uint32_t>(from), static_cast<std::uint32_t>(to));
    moveItem(contents.data(), from, to);
    moveItem(getHashes(contents), from, to);
    addToIndex(contents, static_cast<std::uint32_t>(to));
}

} // namespace carob::detail
