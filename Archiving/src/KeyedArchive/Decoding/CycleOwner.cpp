#include <carob/Archiving/Graph.h>

#include "KeyedArchive/Format/Layouts.h"

#include <carob/Archiving/ArchivedObject.h>
#include <carob/Foundation/detail/Collection.h>
#include <carob/Runtime/detail/IvarAccess.h>
#include <carob/Runtime/detail/Mutex.h>

#include <unordered_map>

namespace carob::detail {
namespace {

/// The objects that are reachable from some roots, and the strong references among them.
class ReferenceGraph {
public:
    struct Node {
        Id object; ///< The graph's only reference to the object.
        std::size_t incomingCount = 0;
        std::size_t firstEdge = 0;
        std::size_t endEdge = 0;
    };

    /// Returns the index of the object's node.
    std::size_t addObject(Instance& object) {
        const auto [entry, isNew] = indexes_.try_emplace(&object, nodes_.size());
        if (isNew)
            nodes_.push_back({&object});
        return entry->second;
    }

    void addReachableObjects() {
        // NOLINTNEXTLINE(modernize-loop-convert): the vector grows during the loop.
        for (std::size_t i = 0; i < nodes_.size(); ++i) {
            const auto addEdge = [&](Instance& target, FunctionRef<std::string()>) {
                edges_.push_back(addObject(target));
                ++nodes_[edges_.back()].incomingCount;
            };
            nodes_[i].firstEdge = edges_.size();
            const Word word = nodes_[i].object.word();
            // A mutable collection retains one storage object, which it may share with snapshots.
            if (getCollectionKind(nodes_[i].object) == CollectionKind::none ||
                !getCollectionStorage(word).isMutable)
                forEachReference(*toInstance(word), addEdge);
            else if (const Word storage = getMutableState(word).storage.word(); isInstance(storage))
                addEdge(*toInstance(storage), [] { return std::string(); });
            nodes_[i].endEdge = edges_.size();
        }
    }

    /// Returns, for each node, whether a reference from outside the graph reaches it.
    [[nodiscard]] std::vector<bool> markExternallyRetained() const {
        std::vector<bool> isRetained(nodes_.size());
        std::vector<std::size_t> pending;
        for (std::size_t i = 0; i < nodes_.size(); ++i)
            if (Header::count(*toInstance(nodes_[i].object.word())).load(std::memory_order_acquire) >
                nodes_[i].incomingCount + 1)
                pending.push_back(i);
        while (!pending.empty()) {
            const std::size_t index = pending.back();
            pending.pop_back();
            if (isRetained[index])
                continue;
            isRetained[index] = true;
            for (std::size_t edge = nodes_[index].firstEdge; edge < nodes_[index].endEdge; ++edge)
                pending.push_back(edges_[edge]);
        }
        return isRetained;
    }

    [[nodiscard]] const std::vector<Node>& getNodes() const noexcept { return nodes_; }

private:
    std::vector<Node> nodes_;
    std::vector<std::size_t> edges_;
    std::unordered_map<const Instance*, std::size_t> indexes_;
};

/// The anchors that were still retained when their owner was destroyed. Another owner may adopt them.
class OrphanedAnchors {
public:
    static OrphanedAnchors& getShared() {
        static auto* const shared = new OrphanedAnchors; // Never destroyed, so it is usable during exit.
        return *shared;
    }

    void add(const Id& anchor) {
        const MutexLock lock(mutex_);
        anchors_.try_emplace(anchor.word(), anchor);
    }

    bool remove(const Id& object) {
        const MutexLock lock(mutex_);
        return anchors_.erase(object.word()) != 0;
    }

    /// Also removes expired anchors, at an amortized constant cost.
    bool isEmpty() {
        const MutexLock lock(mutex_);
        if (++callsSincePruning_ >= anchors_.size()) {
            std::erase_if(anchors_, [](const auto& entry) { return entry.second.isExpired(); });
            callsSincePruning_ = 0;
        }
        return anchors_.empty();
    }

private:
    Mutex mutex_;
    std::unordered_map<Word, Weak<Id>> anchors_ CAROB_GUARDED_BY(mutex_);
    std::size_t callsSincePruning_ CAROB_GUARDED_BY(mutex_) = 0;
};

/// Resets each ivar that could lead back to `object`. Strings, dates and other Foundation values stay.
void clearObjectMembers(Instance& object) {
    for (const Member& ivar : originalClassOf(&object).ivars()) {
        bool mayFormCycle = false;
        forEachReference(
            *ivar.type, IvarReader(object, ivar).get(), [&](Instance& target, FunctionRef<std::string()>) {
                const FoundationClass* foundation = findFoundationClass(originalClassOf(&target));
                mayFormCycle |= !foundation || foundation->kind != RecordKind::value;
            });
        if (mayFormCycle)
            storeIvar(object, ivar, AnyValue(*ivar.type).get());
    }
}

void breakCyclesAt(const Id& anchor) {
    if (getCollectionKind(anchor) != CollectionKind::none)
        clearCollection(anchor);
    else if (anchor.is<ArchivedObject>())
        anchor.as<ArchivedObject>()->fields().clear();
    else
        clearObjectMembers(*toInstance(anchor.word()));
}

} // namespace

void CycleOwner::adoptOrphanedCycles(const Type& type, const void* value) noexcept {
    try {
        OrphanedAnchors& orphans = OrphanedAnchors::getShared();
        if (orphans.isEmpty())
            return;
        ReferenceGraph graph;
        forEachReference(type, value,
                         [&](Instance& object, FunctionRef<std::string()>) { graph.addObject(object); });
        graph.addReachableObjects();
        for (const ReferenceGraph::Node& node : graph.getNodes())
            if (orphans.remove(node.object))
                addAnchor(node.object);
    } catch (...) { // NOLINT(bugprone-empty-catch): a TypeTraits::encode threw, so the cycles stay allocated.
    }
}

// This is trial deletion: an object is garbage if all of its references come from other garbage.
CycleOwner::~CycleOwner() {
    if (anchors_.empty())
        return;
    try {
        ReferenceGraph graph;
        for (const Id& anchor : std::exchange(anchors_, {}))
            graph.addObject(*toInstance(anchor.word()));
        const std::size_t anchorCount = graph.getNodes().size();
        graph.addReachableObjects();
        const std::vector<bool> isRetained = graph.markExternallyRetained();
        for (std::size_t i = 0; i < anchorCount; ++i) {
            if (isRetained[i])
                OrphanedAnchors::getShared().add(graph.getNodes()[i].object);
            else
                breakCyclesAt(graph.getNodes()[i].object);
        }
    } catch (...) { // NOLINT(bugprone-empty-catch): a TypeTraits::encode threw, so the cycles stay allocated.
    }
}

} // namespace carob::detail
