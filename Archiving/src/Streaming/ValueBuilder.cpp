#include "Support/PendingMembers.h"
#include "Support/WalkStack.h"
#include "ValueStream.h"
#include "ValueTypes.h"

#include <array>

namespace carob::detail {

namespace {

class ValueBuilder final : public ObjectSink<ValueBuilder> {
public:
    explicit ValueBuilder(bool mutableContainers) : mutable_(mutableContainers) {}

    [[gnu::always_inline]] void add(Id value) { pending_.push(std::move(value)); }

    void key(std::string_view text) override {
        if (text.size() <= shortStringCapacity)
            return add(Id(Adopt{}, encodeShortString(text)));
        // Records repeat their keys, so reusing recent key objects saves most of their memory.
        String& recent = recentKeys_[hashBytes(text) % recentKeys_.size()];
        if (recent.utf8() != text)
            recent = String::fromValidUTF8(text);
        add(recent);
    }

    void otherKey() override {}
    void begin(ContainerKind) override { starts_.push(pending_.size()); }

    void end(ContainerKind kind) override {
        Id collection = takeCollection(kind, starts_.top());
        starts_.pop();
        add(mutable_ ? Id(Adopt{}, makeMutable(selectCollectionKind(kind), collection))
                     : std::move(collection));
    }

    Id finish() { return pending_.pop(); }

private:
    Id takeCollection(ContainerKind kind, std::size_t first) {
        const std::span<const Word> members = pending_.getWords(first);
        if (members.empty() || members.size() > 2 * maxPrototypeSize || kind == ContainerKind::set)
            return pending_.takeCollection(selectCollectionKind(kind), first);
        Id collection;
        if (kind == ContainerKind::array) {
            collection = allocateArray(members.size());
        } else {
            const Word hash =
                (members.front() + 3 * members[members.size() - 2] + members.size()) * 0x9E37'79B9'7F4A'7C15;
            Id& prototype = prototypes_[hash >> (64 - prototypeIndexBits)];
            if (!hasIdenticalKeys(prototype, members))
                return prototype = pending_.takeCollection(CollectionKind::dictionary, first);
            collection = allocateDictionaryLike(prototype);
        }
        pending_.moveInto(collection, first);
        return collection;
    }

    /// Whether `prototype`, which may be nil, has the keys among `members`, as the same objects in the same
    /// order.
    static bool hasIdenticalKeys(const Id& prototype, std::span<const Word> members) noexcept {
        if (prototype.isNil() ||
            2 * std::size_t{getCollectionStorage(prototype.word()).size} != members.size())
            return false;
        const Id* slots = getFirstSlot(prototype);
        for (std::size_t i = 0; i < members.size(); i += 2)
            if (slots[i].word() != members[i])
                return false;
        return true;
    }

    static constexpr unsigned prototypeIndexBits = 5;

    bool mutable_;
    PendingMembers pending_;
    WalkStack<std::size_t> starts_;
    std::array<Id, 1U << prototypeIndexBits>
        prototypes_; ///< Recent dictionaries, whose hash indexes are reused.
    std::array<String, 256> recentKeys_;
};

} // namespace

Id buildValue(FunctionRef<void(ValueSink&)> source, bool mutableContainers) {
    ValueBuilder builder(mutableContainers);
    source(builder);
    return builder.finish();
}

} // namespace carob::detail
