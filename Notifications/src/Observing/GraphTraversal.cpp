#include "GraphTraversal.h"

#include "ObservedKey.h"
#include "Support/PooledVector.h"

#include <carob/Foundation/detail/Collection.h>
#include <carob/Runtime/detail/IvarAccess.h>
#include <carob/Runtime/detail/References.h>

#include <memory>
#include <unordered_map>

namespace carob::detail {
namespace {

class GraphTraversal {
public:
    explicit GraphTraversal(FunctionRef<bool(Instance&, GraphEdge)> enter) noexcept : enter_(enter) {}

    void traverse(const Id& start, GraphEdge first) {
        if (Instance* object = Receiver(start).instance())
            visit(*object, first);
        while (!pending_.empty()) {
            const auto [object, edge] = std::move(pending_.back());
            pending_.pop_back();
            visit(*toInstance(object.word()), edge);
        }
    }

private:
    void visit(Instance& object, GraphEdge edge) {
        const Class cls = originalClassOf(object);
        if (getCollectionKind(object) != CollectionKind::none)
            queueElements(object, edge);
        else if (!isValueClass(cls) && !cls.isMetaclass() && enter_(object, edge))
            queueMembers(object, AllKeys::of(cls));
    }

    [[gnu::noinline]] void queueElements(Instance& collection, GraphEdge edge) {
        if (!collectionVisits_)
            collectionVisits_ = std::make_unique<CollectionVisits>();
        // The second visit to a collection represents all its other holders.
        const int visitCount =
            ++collectionVisits_->try_emplace(toWord(&collection), collection, 0).first->second.second;
        if (visitCount <= 2)
            forEachReference(collection, [&](Instance& element, FunctionRef<std::string()>) {
                pending_.emplace_back(element, visitCount == 1 ? edge : GraphEdge());
            });
    }

    void queueMembers(Instance& object, const AllKeys& all) {
        for (const Member* ivar : all.referenceIvars)
            if (!isEmptyIvar(object, *ivar))
                queueReferences(*ivar->type, IvarReader(object, *ivar).get(), {&object, ivar->offset});
        for (const ObservedKey* key : all.withMutators)
            if (key->hasToManyAccessors && key->mayHoldObjects &&
                !(key->member && (key->member->isStored || key->member->isTransient))) {
                AnyValue value;
                queueReferences(*key->type, key->read(object, value), {});
            }
    }

    /// Returns true only if `ivar` is nil or an empty container.
    static bool isEmptyIvar(const Instance& object, const Member& ivar) {
        if (ivar.isAtomic)
            return false;
        const void* value = addressOf(object, ivar.offset);
        if (ivar.type->kind == TypeKind::object)
            return getValueAt<const Handle>(value).word() == 0;
        return ivar.type->container && ivar.type->container->size(value) == 0;
    }

    [[gnu::noinline]] void queueReferences(const Type& type, const void* value, GraphEdge edge) {
        forEachReference(type, value, [&](Instance& target, FunctionRef<std::string()>) {
            pending_.emplace_back(target, edge);
        });
    }

    /// Counts the visits to each collection, and retains those that getters return.
    using CollectionVisits = std::unordered_map<Word, std::pair<Id, int>>;

    FunctionRef<bool(Instance&, GraphEdge)> enter_;
    PooledVector<std::pair<Id, GraphEdge>> pending_;
    std::unique_ptr<CollectionVisits> collectionVisits_;
};

} // namespace

void traverseEdges(std::span<const Id> start, GraphEdge first,
                   FunctionRef<bool(Instance&, GraphEdge)> enter) {
    GraphTraversal traversal(enter);
    for (const Id& object : start)
        traversal.traverse(object, first);
}

} // namespace carob::detail
