#include "BinaryValueReader.h"

#include "BinaryGraph.h"
#include "Streaming/ValueTypes.h"
#include "Support/ExpansionLimit.h"
#include "Support/LimitChecks.h"
#include "Support/Pages.h"
#include "Support/WalkStack.h"

#include <carob/Foundation/detail/CollectionAllocation.h>

#include <array>
#include <vector>

namespace carob::detail {

namespace {

/// Allocates each container at its final size, and reads its values directly into its slots.
///
/// Most objects are used once, so the first use moves the object into its container without reference
/// counting. The second use creates it again and caches it for later uses.
///
/// A shallow file that shares no container has no cycle and cannot expand, so the whole graph is checked only
/// when a container is used twice or the nesting is deep.
class BinaryValueReader {
public:
    BinaryValueReader(const BinaryView& view, std::size_t root, const Limits& limits)
        : view_(view), root_(root), limits_(limits), cacheIndexes_(view.objectCount()),
          useCounts_(view.objectCount()), expansionLimit_(view.fileSize(), limits) {}

    Id read() {
        Id value;
        createOrOpen(root_, value);
        while (!open_.empty())
            fillContainer(open_.top());
        return value;
    }

private:
    static constexpr std::uint8_t cachedMarker = 0xFF;

    struct Frame {
        BinaryObject object;
        std::size_t index;
        Id* target;           ///< The slot that owns the collection.
        Id* nextSlot;         ///< Receives the next value.
        std::size_t slotStep; ///< 2 if the collection is a dictionary, and 1 if it is an array.
        std::size_t nextReference;
    };

    /// A dictionary that was read, and the references to its keys in the file.
    struct Prototype {
        std::string_view keyReferences;
        Id dictionary;
    };

    /// Reads values until the container ends or a nested container opens.
    void fillContainer(Frame& frame) {
        const BinaryObject container = frame.object.copy();
        const std::size_t endReference = getReferenceCount(container);
        const std::size_t slotStep = frame.slotStep;
        Id* slot = frame.nextSlot;
        for (std::size_t position = frame.nextReference; position != endReference;) {
            const std::size_t index = view_.reference(container, position++);
            Id& target = *slot;
            slot += position == endReference ? 0 : slotStep;
            if (useCounts_[index] == cachedMarker) {
                ::new (&target) Id(cachedValues_[cacheIndexes_[index]]);
                continue;
            }
            frame.nextReference = position;
            frame.nextSlot = slot;
            if (createOrOpen(index, target))
                return;
        }
        if (slotStep == 1 && container.kind != BinaryKind::array) [[unlikely]]
            *frame.target = rebuildCollection(container, getFirstSlot(*frame.target));
        cacheIfShared(frame.index, *frame.target);
        open_.pop();
    }

    /// Stores the object `index` in `target`, which is nil. Returns whether it opened a container.
    [[gnu::always_inline]] bool createOrOpen(std::size_t index, Id& target) {
        const BinaryObject object = view_.object(index);
        ++useCounts_[index];
        if (object.isContainer())
            return openContainer(object.copy(), index, target);
        ::new (&target) Id(makeScalar(object, index));
        cacheIfShared(index, target);
        return false;
    }

    /// Returns false if the container is empty, and therefore complete.
    bool openContainer(BinaryObject container, std::size_t index, Id& target) {
        constexpr std::size_t maxUncheckedDepth = 32;
        if ((useCounts_[index] > 1 || open_.size() >= std::min(maxUncheckedDepth, limits_.maxDepth)) &&
            !std::exchange(isGraphChecked_, true))
            checkBinaryGraph(view_, root_, limits_);
        const std::size_t count = container.count();
        addExpandedBytes(expandedValueSize * count, index);
        if (count == 0) {
            target = Id(Adopt{}, getEmptyCollectionWord(selectCollectionKind(toContainerKind(container))));
            cacheIfShared(index, target);
            return false;
        }
        if (container.kind == BinaryKind::dictionary)
            ::new (&target) Id(allocateDictionary(container));
        const std::size_t slotStep = target.isNil() ? 1 : 2;
        if (target.isNil())
            ::new (&target) Id(allocateArray(count));
        open_.push(container.copy(), index, &target, getFirstSlot(target) + slotStep - 1, slotStep,
                   getReferenceCount(container) - count);
        return true;
    }

    /// Returns a dictionary with the keys of `container` and nil values, or nil if a key is repeated.
    Id allocateDictionary(const BinaryObject& container) {
        const std::size_t count = container.count();
        const std::string_view keyReferences(container.content, count * view_.referenceWidth());
        const std::size_t hash = view_.reference(container, 0) + 7 * view_.reference(container, count - 1);
        Prototype& prototype = prototypes_[(hash + count) % prototypes_.size()];
        if (prototype.keyReferences != keyReferences) {
            Id dictionary = readKeys(container);
            if (!dictionary.isNil() && count <= maxPrototypeSize)
                prototype = {keyReferences, dictionary};
            return dictionary;
        }
        Id dictionary = allocateDictionaryLike(prototype.dictionary);
        const Id* keys = getFirstSlot(prototype.dictionary);
        Id* slots = getFirstSlot(dictionary);
        for (std::size_t i = 0; i < 2 * count; i += 2)
            ::new (slots + i) Id(keys[i]);
        return dictionary;
    }

    /// Implements allocateDictionary() for keys that have no prototype.
    [[gnu::noinline]] Id readKeys(const BinaryObject& container) {
        CollectionBuilder builder(CollectionKind::dictionary, container.count());
        for (std::size_t position = 0; position < container.count(); ++position)
            if (!builder.add(readKey(container, position), Null()))
                return {};
        Id dictionary = builder.finish();
        for (std::size_t position = 0; position < container.count(); ++position)
            getFirstSlot(dictionary)[2 * position + 1] = Id();
        return dictionary;
    }

    Id readKey(const BinaryObject& dictionary, std::size_t position) {
        const std::size_t index = view_.reference(dictionary, position);
        if (view_.object(index).isContainer())
            throw makeContainerKeyError(view_, index);
        if (useCounts_[index] == cachedMarker)
            return cachedValues_[cacheIndexes_[index]];
        Id key;
        createOrOpen(index, key);
        return key;
    }

    /// Builds a set, or a dictionary in which the first of duplicate keys wins, from its `values`.
    [[gnu::noinline]] Id rebuildCollection(const BinaryObject& container, const Id* values) {
        CollectionBuilder members(CollectionKind::set, container.count());
        if (container.kind == BinaryKind::set) {
            for (std::size_t position = 0; position < container.count(); ++position)
                members.add(values[position]);
            return members.finish();
        }
        CollectionBuilder entries(CollectionKind::dictionary, container.count());
        for (std::size_t position = 0; position < container.count(); ++position)
            if (const Id key = readKey(container, position); members.add(key))
                entries.add(key, values[position]);
        return entries.finish();
    }

    void cacheIfShared(std::size_t index, const Id& value) {
        if (useCounts_[index] > 1) {
            cacheIndexes_[index] = static_cast<std::uint32_t>(cachedValues_.size());
            cachedValues_.push_back(value);
            useCounts_[index] = cachedMarker;
        }
    }

    [[gnu::always_inline]] Id makeScalar(const BinaryObject& object, std::size_t index) {
        addExpandedBytes(object.contentSize(), index);
        if (object.kind == BinaryKind::latin1 && isAllAscii(object.bytes()))
            return makeStringValue(object.bytes());
        if (object.kind == BinaryKind::uid)
            return make<Uid>(static_cast<std::uint32_t>(object.value));
        return object.kind == BinaryKind::null ? Id(Null()) : object.copy().toScalarValue(scratch_);
    }

    /// Objects may overlap in the file, so even unshared objects can expand beyond its size.
    void addExpandedBytes(std::size_t size, std::size_t index) {
        expansionLimit_.addExpandedBytes(useCounts_[index] == 1 ? size : 0,
                                         [&] { return ErrorLocation{.offset = view_.offsetOf(index)}; });
    }

    const BinaryView& view_;
    std::size_t root_;
    const Limits& limits_;
    std::vector<Id> cachedValues_;
    ZeroedTable<std::uint32_t> cacheIndexes_;
    ZeroedTable<std::uint8_t> useCounts_;  ///< 0, 1, 2 or `cachedMarker`.
    std::array<Prototype, 32> prototypes_; ///< A direct-mapped cache.
    WalkStack<Frame> open_;
    std::string scratch_;
    ExpansionLimit expansionLimit_;
    bool isGraphChecked_ = false;
};

} // namespace

Id readBinaryValue(const BinaryView& view, std::size_t index, const Limits& limits) {
    return BinaryValueReader(view, index, limits).read();
}

} // namespace carob::detail
