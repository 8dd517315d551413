#pragma once

#include "MappingPlan.h"

#include <array>
#include <atomic>
#include <bit>

namespace carob::detail {

/// A hash table of the `Plan` for each type and styles. An entry is immutable once it has been published at
/// the head of its bucket, and is never freed, so a lookup takes no lock.
template <class Plan> class PlanCache {
public:
    const Plan& getPlan(const Type& type, Styles styles) {
        Bucket& bucket = buckets_[reinterpret_cast<std::uintptr_t>(&type) / 128 % buckets_.size()];
        const Plan* plan = findPlan(bucket.load(std::memory_order_acquire), type, styles);
        return plan ? *plan : insertPlan(bucket, type, styles);
    }

private:
    struct Entry {
        const Type* type;
        Styles styles;
        const Entry* next;
        Plan plan;
    };
    using Bucket = std::atomic<const Entry*>;

    static const Plan* findPlan(const Entry* entry, const Type& type, Styles styles) noexcept {
        for (; entry; entry = entry->next)
            if (entry->type == &type &&
                std::bit_cast<std::uint32_t>(entry->styles) == std::bit_cast<std::uint32_t>(styles))
                return &entry->plan;
        return nullptr;
    }

    /// Threads that race each construct a plan, and all return the first one that is published.
    [[gnu::noinline]] static const Plan& insertPlan(Bucket& bucket, const Type& type, Styles styles) {
        std::unique_ptr<Entry> created(new Entry{&type, styles, nullptr, Plan(type, styles)});
        while (!bucket.compare_exchange_weak(created->next, created.get(), std::memory_order_acq_rel))
            if (const Plan* published = findPlan(created->next, type, styles))
                return *published;
        return created.release()->plan;
    }

    std::array<Bucket, 256> buckets_{};
};

/// Returns the `Plan` that is constructed from `type` and `styles` on first use, and never freed.
template <class Plan> const Plan& getCachedPlan(const Type& type, Styles styles) {
    static constinit PlanCache<Plan> cache;
    return cache.getPlan(type, styles);
}

} // namespace carob::detail
