#include "AssociationTable.h"
#include "Classes/Registry.h"

#include <carob/Runtime/Diagnostics.h>
#include <carob/Runtime/Make.h>
#include <carob/Runtime/Observation.h>
#include <carob/Runtime/detail/References.h>

#include <algorithm>

namespace carob {

constinit std::atomic<bool> detail::isCountingInstances{false};

void detail::countInstance(Instance& object) {
    ClassData& cls = getRealClass(object).originalClass();
    sideRecordOf(object).countedAs = &cls;
    cls.countedInstances.fetch_add(1, std::memory_order_relaxed);
}

void setInstanceCountingEnabled(bool enabled) noexcept {
    detail::isCountingInstances.store(enabled);
}

std::vector<InstanceCount> liveInstanceCounts() {
    std::vector<InstanceCount> counts;
    const detail::RuntimeGuard guard(detail::getRuntimeMutex());
    for (detail::ClassData* cls : detail::collectRealizedClasses())
        if (const std::size_t count = cls->countedInstances.load(std::memory_order_relaxed); count != 0)
            counts.push_back({Class(cls), count});
    std::ranges::sort(counts, [](const InstanceCount& a, const InstanceCount& b) {
        return a.count != b.count ? a.count > b.count : a.cls.name() < b.cls.name();
    });
    return counts;
}

namespace {

struct StrongEdge {
    Id target;
    std::string label;
};

/// One object on the search's path. The last of `edges` is the one being followed.
struct CycleStep {
    Id object;
    std::vector<StrongEdge> edges;
};

CycleStep makeCycleStep(Id object) {
    Instance& instance = *detail::toInstance(object.word());
    CycleStep step{std::move(object), {}};
    detail::forEachReference(instance, [&](Instance& target, FunctionRef<std::string()> path) {
        step.edges.push_back({&target, path()});
    });
    for (Id& value : detail::copyRetainedAssociations(instance))
        if (detail::isInstance(value.word()))
            step.edges.push_back({std::move(value), "(associated)"});
    std::ranges::reverse(step.edges);
    return step;
}

std::string describeCycle(std::span<const CycleStep> cycle) {
    const std::string name(originalClassOf(cycle.front().object).name());
    std::string text = name;
    for (const CycleStep& step : cycle) {
        const std::string& label = step.edges.back().label;
        text += label.empty() || label.front() == '[' || label.front() == '.' ? label : "." + label;
    }
    return text + " -> " + name;
}

} // namespace

std::optional<std::string> findRetainCycle(Receiver object) {
    if (!object.instance())
        return std::nullopt;
    constexpr auto finished = static_cast<std::size_t>(-1);
    std::unordered_map<detail::Word, std::size_t> positions{{object.word(), 0}};
    std::vector<Id> keep; // No address in `positions` may be reused.
    std::vector<CycleStep> path{makeCycleStep(object)};
    while (!path.empty()) {
        if (path.back().edges.empty()) {
            positions[path.back().object.word()] = finished;
            keep.push_back(std::move(path.back().object));
            path.pop_back();
            continue;
        }
        const Id next = path.back().edges.back().target;
        const auto [position, isNew] = positions.try_emplace(next.word(), path.size());
        if (isNew)
            path.push_back(makeCycleStep(next));
        else if (position->second == finished)
            path.back().edges.pop_back();
        else
            return describeCycle(std::span(path).subspan(position->second));
    }
    return std::nullopt;
}

} // namespace carob
