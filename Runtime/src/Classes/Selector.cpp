#include <carob/Runtime/Selector.h>

#include "InsertOnlyTable.h"

#include <carob/Runtime/Send.h>
#include <carob/Runtime/detail/ShortStringKey.h>

#include <mutex>

namespace carob {

namespace {

struct SelectorKey {
    [[gnu::always_inline]] explicit SelectorKey(std::string_view text) noexcept
        : name(text), ends(text), hash(mix(mix(text.size(), ends.head), ends.tail)) {
        for (std::size_t at = 8; at + 8 < text.size(); at += 8)
            hash = mix(hash, detail::ShortStringKey::load<std::uint64_t>(text.data() + at));
    }

    static std::uint64_t mix(std::uint64_t state, std::uint64_t word) noexcept {
        state = (state ^ word) * 0x9E3779B97F4A7C15U;
        return state ^ state >> 32U;
    }

    bool operator==(const SelectorKey& other) const noexcept {
        return ends == other.ends && name.size() == other.name.size() &&
               (name.size() <= detail::ShortStringKey::coveredSize || name == other.name);
    }

    std::string_view name;
    detail::ShortStringKey ends;
    std::uint64_t hash;
};

struct OwnedSelector {
    explicit OwnedSelector(std::string_view name) : text(name), key(text), data{text, key.hash} {}

    std::string text;
    SelectorKey key;
    detail::SelectorData data;
};

constinit detail::InsertOnlyTable<const OwnedSelector> selectorTable;
constinit std::mutex selectorMutex;

[[gnu::always_inline]] inline const OwnedSelector* findSelector(std::string_view name) noexcept {
    const SelectorKey key(name);
    return selectorTable.find(key.hash, [&](const OwnedSelector& existing) { return existing.key == key; });
}

[[gnu::noinline]] const OwnedSelector* addSelector(std::string_view name) {
    const std::lock_guard guard(selectorMutex);
    if (const OwnedSelector* existing = findSelector(name))
        return existing;
    const auto* added = new OwnedSelector(name);
    selectorTable.insert(added, [](const OwnedSelector& existing) { return existing.key.hash; });
    return added;
}

} // namespace

Selector::Selector(std::string_view name) {
    const OwnedSelector* existing = findSelector(name);
    data_ = &(existing ? existing : addSelector(name))->data;
}

std::optional<Selector> Selector::find(std::string_view name) noexcept {
    const OwnedSelector* existing = findSelector(name);
    return existing ? std::optional(Selector(existing->data)) : std::nullopt;
}

Selector Selector::setterFor(std::string_view key) {
    std::string name(key.size() + 4, ':');
    detail::writeSetterName(key, name.data());
    return name;
}

std::size_t Selector::argumentCount() const noexcept {
    return detail::countColons(name());
}

const detail::Site& detail::addSite(Selector selector, const Signature& signature) {
    const std::lock_guard guard(selectorMutex);
    const DynamicSite* first = selector.data().sites.load(std::memory_order_relaxed);
    std::size_t count = 0;
    for (const DynamicSite* existing = first; existing; existing = existing->next, ++count)
        if (existing->signature == &signature)
            return *existing;
    // The selector's own bucket is reserved for compile-time sites.
    const auto bucket =
        static_cast<std::uint32_t>((hashName(selector.name()) + 17 * (count + 1)) % bucketCount);
    const auto* added = new DynamicSite{{selector.name(), &signature, bucket}, first};
    selector.data().sites.store(added, std::memory_order_release);
    return *added;
}

} // namespace carob
