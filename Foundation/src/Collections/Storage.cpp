#include "Storage.h"

#include <carob/Foundation/Set.h>
#include <carob/Runtime/Error.h>

#include <algorithm>
#include <format>

namespace carob::detail {

const CollectionStorage emptyStorage;

std::size_t computeStorageBytes(CollectionKind kind, std::size_t capacity) {
    if (capacity > maximumElements)
        throw Error(ErrorCode::limitExceeded,
                    std::format("a collection holds at most {} elements, not {}", maximumElements, capacity));
    return capacity * getElementWidth(kind) * sizeof(Id) + computeIndexSize(kind, capacity);
}

namespace {

constexpr std::size_t firstCapacity = 4;
constexpr std::size_t extensionThreshold = 64; ///< Below it, a new block is as cheap.

bool isSoleOwner(const Id& storage) noexcept {
    if (!isInstance(storage.word()))
        return false;
    const Instance& object = *toInstance(storage.word());
    if (Header::count(object).load(std::memory_order_acquire) != 1)
        return false;
    // A weak reference can become a strong one and then be destroyed, so the count is checked again.
    const SideRecord* side = findSideRecord(object);
    return !side || (side->weakCount.load(std::memory_order_acquire) == 1 &&
                     Header::count(object).load(std::memory_order_acquire) == 1);
}

/// Enlarges storage that has no other owner. The allocator can often do so without copying it or touching
/// new pages.
CollectionStorage& extendStorage(Id& storage, std::size_t capacity) {
    const std::size_t bytes = computeStorageBytes(getCollectionStorage(storage.word()).kind, capacity);
    const auto* object = static_cast<Instance*>(
        reallocateBlock(toInstance(storage.word()), sizeof(Instance) + sizeof(CollectionStorage) + bytes));
    static_cast<void>(storage.leakWord());
    storage = Id(Adopt{}, toWord(object));
    CollectionStorage& contents = getCollectionStorage(storage.word());
    const std::uint32_t* hashes = getHashes(contents);
    contents.capacity = static_cast<std::uint32_t>(capacity);
    if (contents.kind != CollectionKind::array)
        std::memmove(getHashes(contents), hashes, contents.used * sizeof(std::uint32_t));
    rebuildIndex(contents);
    return contents;
}

enum class Gaps : bool { close, keep };

/// Replaces `storage` with unshared storage. The elements are moved if it had no other owner, and otherwise
/// retained.
CollectionStorage& reallocateStorage(Id& storage, CollectionKind kind, std::size_t capacity, Gaps gaps) {
    const CollectionStorage& from = getStorage(storage.word());
    if (from.capacity >= extensionThreshold && capacity > from.capacity && from.used == from.size &&
        Header::isUnique(*toInstance(storage.word())))
        return extendStorage(storage, capacity);
    Id newStorage = makeCollectionObject(kind, false, capacity);
    CollectionStorage& to = getCollectionStorage(newStorage.word());
    const auto copyRun = [&](std::size_t start, std::size_t count) {
        std::memcpy(static_cast<void*>(elementAt(to, to.used)), static_cast<void*>(elementAt(from, start)),
                    count * getElementWidth(kind) * sizeof(Id));
        if (kind != CollectionKind::array)
            std::copy_n(getHashes(from) + start, count, getHashes(to) + to.used);
        to.used += static_cast<std::uint32_t>(count);
    };
    if (gaps == Gaps::keep || from.used == from.size) {
        copyRun(0, from.used);
    } else {
        for (std::size_t position = 0; position < from.used; ++position)
            if (!elementAt(from, position)->isNil())
                copyRun(position, 1);
    }
    to.size = from.size;
    if (isSoleOwner(storage)) {
        getCollectionStorage(storage.word()).size = getCollectionStorage(storage.word()).used = 0;
    } else {
        for (const Id& cell : std::span(to.data(), to.used * getElementWidth(kind)))
            if (isInstance(cell.word()))
                Header::retain(*toInstance(cell.word()));
    }
    rebuildIndex(to);
    storage = std::move(newStorage);
    return to;
}

/// Returns twice `size`, or more if `extra` requires it, so that growth takes amortized constant time.
std::size_t computeGrownCapacity(std::size_t size, std::size_t extra) noexcept {
    return std::max(size + extra, std::clamp(2 * size, firstCapacity, maximumElements));
}

void resizeState(MutableState& state, std::size_t capacity) {
    state.contents = &reallocateStorage(state.storage, state.kind, capacity, Gaps::close);
    state.first = 0;
    ++state.mutations;
}

} // namespace

void throwNilElement() {
    throw Error(ErrorCode::nilValue, "a collection cannot hold nil; use Null");
}

void throwBadIndex(std::size_t index, std::size_t size) {
    throw Error(ErrorCode::outOfRange,
                std::format("index {} is out of range for a collection of size {}", index, size));
}

void throwMutatedWhileIterating() {
    throw Error(ErrorCode::invalidState,
                "the collection changed while it was being iterated; iterate a snapshot, or use removeIf");
}

void requireRange(std::size_t index, std::size_t count, std::size_t size) {
    if (index > size || (count == 1 && index == size))
        throwBadIndex(index, size);
    if (count > size - index)
        throw Error(ErrorCode::outOfRange,
                    std::format("{} elements from index {} are out of range for a collection of size {}",
                                count, index, size));
}

CollectionStorage& beginChange(MutableState& state, std::size_t extra) {
    const CollectionStorage& contents = *state.contents;
    if (extra > contents.capacity - contents.used)
        resizeState(state, computeGrownCapacity(contents.size, extra));
    else if (!isSoleOwner(state.storage))
        state.contents = &reallocateStorage(
            state.storage, state.kind,
            std::min<std::size_t>(contents.capacity, computeGrownCapacity(contents.used, extra)), Gaps::keep);
    ++state.mutations;
    return *state.contents;
}

void reserveElements(MutableState& state, std::size_t count) {
    if (count > state.contents->capacity)
        resizeState(state, count);
}

void replaceContents(MutableState& state, Receiver contents) {
    const Id previous =
        std::exchange(state.storage, contents.isNil() ? Id(Adopt{}, getEmptyCollectionWord(state.kind))
                                                      : snapshotOf(contents));
    state.contents = const_cast<CollectionStorage*>(&getStorage(state.storage.word()));
    state.first = 0;
    ++state.mutations;
}

Id removeKey(MutableState& state, std::uint32_t position) {
    CollectionStorage& contents = beginChange(state);
    if (state.kind == CollectionKind::orderedSet) {
        // The element moves to the nearer end, so that the others remain contiguous.
        const std::uint32_t first = contents.used - contents.size;
        const std::uint32_t end = position - first < contents.size / 2 ? first : contents.used - 1;
        moveKey(contents, std::exchange(position, end), end);
    }
    removeFromIndex(contents, position);
    Id* element = elementAt(contents, position);
    const Id key = std::move(element[0]);
    Id removed = getElementWidth(state.kind) == 2 ? std::move(element[1]) : Id(key);
    --contents.size;
    while (contents.used != 0 && elementAt(contents, contents.used - 1)->isNil())
        --contents.used;
    state.first = std::min(state.first, contents.used);
    while (state.first != contents.used && elementAt(contents, state.first)->isNil())
        ++state.first;
    if (contents.used > scanLimit && contents.size < contents.used / 4)
        resizeState(state, computeGrownCapacity(contents.size, 0));
    return removed;
}

Id copyKeyIfMutable(Id key) {
    const Word word = key.word();
    const bool canChange = isInstance(word) && !isImmutableString(word) && getClassTraits(key).isMutableValue;
    return canChange ? send<"copy", Id>(key) : std::move(key);
}

Id filterElements(Receiver collection, CollectionKind kind, FunctionRef<bool(const Id*)> keep) {
    Id snapshot = snapshotOf(collection);
    const CollectionStorage& from = getStorage(snapshot.word());
    std::vector<std::uint32_t> selectedPositions;
    for (std::uint32_t position = 0; position < from.used; ++position)
        if (const Id* element = elementAt(from, position); !element->isNil() && keep(element))
            selectedPositions.push_back(position);
    if (selectedPositions.size() == from.size)
        return snapshot;
    CollectionBuilder builder(kind, selectedPositions.size());
    CollectionStorage& to = getCollectionStorage(builder.object().word());
    for (const std::uint32_t position : selectedPositions) {
        const Id* element = elementAt(from, position);
        if (kind == CollectionKind::array)
            builder.add(*element);
        else
            appendKey(to, element[0], getElementWidth(kind) == 2 ? element[1] : Id(),
                      getHashes(from)[position]);
    }
    return builder.finish();
}

void replaceWithResult(MutableState& state, FunctionRef<Id()> derive) {
    const std::uint64_t mutations = state.mutations;
    const Id result = derive();
    if (state.mutations != mutations)
        throwMutatedWhileIterating();
    if (result.word() != state.storage.word())
        replaceContents(state, result);
}

std::size_t removeWhere(MutableState& state, FunctionRef<bool(const Id*)> shouldRemove) {
    std::size_t removed = 0;
    replaceWithResult(state, [&] {
        return filterElements(state.storage, state.kind, [&](const Id* element) {
            const bool isRemoved = shouldRemove(element);
            removed += isRemoved ? 1 : 0;
            return !isRemoved;
        });
    });
    return removed;
}

CollectionBuilder::CollectionBuilder(CollectionKind kind, std::size_t capacity)
    : object_(capacity == 0 ? Id(Adopt{}, getEmptyCollectionWord(kind))
                            : makeCollectionObject(kind, false, capacity)),
      kind_(kind) {
    if (capacity != 0)
        rebuildIndex(getCollectionStorage(object_.word()));
}

const Id& CollectionBuilder::object() {
    if (isImmediate(object_.word()))
        object_ = makeCollectionObject(kind_, false, 0);
    isPinned_ = true;
    return object_;
}

CollectionStorage& CollectionBuilder::ensureCapacity() {
    const CollectionStorage& contents = getStorage(object_.word());
    if (contents.used < contents.capacity) [[likely]]
        return getCollectionStorage(object_.word());
    if (isPinned_)
        throw Error(
            ErrorCode::invalidState,
            std::format(
                "a collection that is already referenced cannot exceed its reservation of {} elements",
                contents.capacity));
    return reallocateStorage(object_, kind_, computeGrownCapacity(contents.size, 1), Gaps::close);
}

bool CollectionBuilder::add(Id element) {
    requireElement(element);
    if (kind_ == CollectionKind::array) {
        CollectionStorage& contents = ensureCapacity();
        ::new (contents.data() + contents.size) Id(std::move(element));
        contents.used = ++contents.size;
        return true;
    }
    if (getElementWidth(kind_) != 1)
        throw Error(ErrorCode::invalidArgument, "this collection takes a value with each key");
    const Location location = locate(getStorage(object_.word()), element);
    if (!location)
        appendKey(ensureCapacity(), std::move(element), {}, location.hash);
    return !location;
}

bool CollectionBuilder::add(Id key, Id value) {
    requireElement(key);
    requireElement(value);
    if (getElementWidth(kind_) != 2)
        throw Error(ErrorCode::invalidArgument, "this collection takes no keys");
    const Location location = locate(getStorage(object_.word()), key);
    if (location) {
        elementAt(getCollectionStorage(object_.word()), location.position)[1] = std::move(value);
        return false;
    }
    if (kind_ == CollectionKind::dictionary)
        key = copyKeyIfMutable(std::move(key));
    appendKey(ensureCapacity(), std::move(key), std::move(value), location.hash);
    return true;
}

void clearCollection(Receiver object) {
    if (!object.instance() || getCollectionKind(object) == CollectionKind::none)
        return;
    const Id retained = object;
    CollectionStorage& contents = getCollectionStorage(object.word());
    if (contents.isMutable)
        return replaceContents(getMutableState(object.word()), nullptr);
    const std::vector<Id> elements(std::make_move_iterator(contents.data()),
                                   std::make_move_iterator(elementAt(contents, contents.used)));
    contents.size = contents.used = 0;
    rebuildIndex(contents);
}

} // namespace carob::detail
