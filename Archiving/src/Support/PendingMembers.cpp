#include "PendingMembers.h"

#include "Pages.h"

#include <algorithm>

namespace carob::detail {

std::vector<Id> PendingMembers::copyFrom(std::size_t first) const {
    std::vector<Id> members;
    members.reserve(size() - first);
    for (const Word word : words_.from(first))
        members.push_back(isInstance(word) ? Id(toInstance(word)) : Id(Adopt{}, word));
    return members;
}

Id PendingMembers::pop() noexcept {
    Id member(Adopt{}, words_.back());
    words_.pop();
    return member;
}

void PendingMembers::dropFrom(std::size_t first) noexcept {
    while (size() > first)
        (void)pop();
}

Id PendingMembers::takeCollection(CollectionKind kind, std::size_t first) {
    const auto takeMember = [](Word& word) { return Id(Adopt{}, std::exchange(word, 0)); };
    const std::size_t step = getMembersPerElement(kind);
    std::span<Word> remaining = words_.from(first);
    CollectionBuilder builder(kind, remaining.size() / step);
    // A large collection is moved in chunks whose pages are then released, so that its members are not in
    // memory twice.
    constexpr std::size_t chunkSize = std::size_t{1} << 16U;
    while (!remaining.empty()) {
        const std::span<Word> chunk = remaining.first(std::min(remaining.size(), chunkSize));
        for (std::size_t i = 0; i < chunk.size(); i += step) {
            if (step == 2)
                builder.add(takeMember(chunk[i]), takeMember(chunk[i + 1]));
            else
                builder.add(takeMember(chunk[i]));
        }
        remaining = remaining.subspan(chunk.size());
        if (!remaining.empty())
            releasePages(chunk.data(), chunk.size_bytes());
    }
    words_.truncate(first);
    return builder.finish();
}

} // namespace carob::detail
