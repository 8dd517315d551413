#include "ValueEmitter.h"

#include <unordered_map>

namespace carob::detail {

Error makeContainerCycleError() {
    return {ErrorCode::cycle, "a container holds itself, directly or through other containers"};
}

void checkValueExpansion(const Id& root, const Limits& limits) {
    struct Frame {
        Word word;
        std::span<const Id> remaining;
        double initialTotal;
    };
    std::unordered_map<Word, double>
        sizes; // The expanded size of each object that may be shared; -1 while it is open.
    std::vector<Frame> open{{0, {&root, 1}, 0}};
    double total = 0; // A double, because the size may overflow any integer type.
    std::size_t storedSize = 0;
    while (!open.empty()) {
        Frame& frame = open.back();
        if (frame.remaining.empty()) {
            if (frame.word != 0)
                sizes[frame.word] = total - frame.initialTotal;
            open.pop_back();
            continue;
        }
        const Id& value = frame.remaining.front();
        frame.remaining = frame.remaining.subspan(1);
        total += expandedValueSize;
        storedSize += sizeof(Id);
        if (!isInstance(value.word()))
            continue;
        const CollectionKind kind = getCollectionKind(value);
        // Mutable collections may share their elements' storage.
        const bool mayBeShared =
            !Header::isUnique(*toInstance(value.word())) ||
            (kind != CollectionKind::none && getCollectionStorage(value.word()).isMutable);
        const Word identity =
            kind == CollectionKind::none ? value.word() : reinterpret_cast<Word>(&getStorage(value.word()));
        if (mayBeShared) {
            const auto [cached, isNew] = sizes.try_emplace(identity, -1);
            if (!isNew && cached->second < 0)
                throw makeContainerCycleError();
            if (!isNew) {
                total += cached->second;
                continue;
            }
        }
        open.push_back({mayBeShared ? identity : 0, {}, total});
        if (kind != CollectionKind::none) {
            open.back().remaining = getSlots(value, kind == CollectionKind::dictionary);
            continue;
        }
        const std::size_t size = isString(value.word()) ? stringBytes(value).size()
                                 : value.is<Data>()     ? Data::from(value).size()
                                                        : 0;
        total += static_cast<double>(size);
        storedSize += size;
    }
    const ExpansionLimit limit(storedSize, limits);
    if (!(total <= static_cast<double>(limit.maxSize())))
        limit.throwLimitExceeded();
}

void emitValue(const Id& value, ValueSink& sink, const Limits& limits, bool sortKeys) {
    ValueEmitter(value, sink, limits, sortKeys).run();
}

} // namespace carob::detail
