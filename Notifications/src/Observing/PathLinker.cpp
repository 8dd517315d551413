#include "PathLinker.h"

#include <carob/Foundation/Dictionary.h>
#include <carob/Runtime/detail/TypeTraversal.h>

namespace carob::detail {
namespace {

/// Returns the index of the first step from `index` that is not an operator, or the number of steps.
std::size_t skipOperatorSteps(const PathSteps& steps, std::size_t index) noexcept {
    while (index < steps.size() && steps[index].isOperator)
        ++index;
    return index;
}

} // namespace

void PathWatcher::Linker::traverse(const Id& value, Position position) {
    std::exception_ptr firstError;
    pending_.push_back({value, position});
    while (!pending_.empty()) {
        const Visit visit = std::move(pending_.back());
        pending_.pop_back();
        try {
            visitValue(visit);
        } catch (...) {
            firstError = firstError ? firstError : std::current_exception();
            watcher_.isIncremental_ = false;
        }
    }
    if (firstError)
        std::rethrow_exception(firstError);
}

void PathWatcher::Linker::visitValue(const Visit& visit) {
    const PathSteps& steps = *visit.position.steps;
    const std::size_t index = skipOperatorSteps(steps, visit.position.index);
    Instance* object = Receiver(visit.value).instance();
    if (!object || index == steps.size())
        return;
    if (const CollectionKind kind = getCollectionKind(visit.value); kind != CollectionKind::none)
        return visitCollection(visit, kind, index);
    ObjectObservation* observation =
        isValueClass(originalClassOf(object)) ? nullptr : ObjectObservation::of(*object);
    if (!observation)
        return;
    const Position position{&steps, index, visit.position.lastRole};
    ObserverList& list = observation->getKeyList(*object, steps[index].key);
    if (list.key.load(std::memory_order_acquire)->classAcceptsDottedKeys) [[unlikely]]
        visitDottedKeys(visit, *observation, position);
    else
        visitKey(visit, *observation, list, position, true);
}

bool PathWatcher::Linker::markVisited(const Id& value, const void* item, Role role) {
    if (!visited_.emplace(value.word(), item, role).second) {
        watcher_.isIncremental_ = false; // The visits that are skipped are not counted.
        return false;
    }
    retained_.push_back(value);
    return true;
}

void PathWatcher::Linker::visitCollection(const Visit& visit, CollectionKind kind, std::size_t index) {
    const auto& [steps, startIndex, lastRole] = visit.position;
    if (!markVisited(visit.value, &(*steps)[index], lastRole))
        return;
    // A direct change of a mutable collection is not reported. Only the outermost one has its size checked.
    if (lastRole != Role::end && getCollectionStorage(visit.value.word()).isMutable)
        watcher_.isIncremental_ = false;

    const Role role = std::max(lastRole, Role::source);
    const std::string& key = (*steps)[index].key;
    const CollectionStorage& contents = getStorage(visit.value.word());
    const bool followsOperator = index != startIndex;
    const bool isIndexed = kind == CollectionKind::array || kind == CollectionKind::orderedSet;
    if (kind == CollectionKind::dictionary && !followsOperator &&
        getCollectionStorage(visit.value.word()).isMutable) {
        Instance& dictionary = *toInstance(visit.value.word());
        ObjectObservation& observation = ObjectObservation::getOrCreate(dictionary);
        visitKey(visit, observation, observation.getKeyList(dictionary, key), {steps, index, role}, true);
    } else if (kind == CollectionKind::dictionary && !followsOperator) {
        pending_.push_back({valueForKey(visit.value, key), {steps, index + 1, role}});
    } else if (const auto elementIndex = indexInKey(key); elementIndex && isIndexed && !followsOperator) {
        if (*elementIndex < contents.size)
            pending_.push_back({contents.indexedData()[*elementIndex], {steps, index + 1, role}});
    } else {
        const bool isPaired = kind == CollectionKind::dictionary || kind == CollectionKind::countedSet;
        for (std::size_t i = 0; i < std::size_t{contents.used} * (isPaired ? 2 : 1); ++i)
            if (!isPaired || (i % 2 == 1) == (kind == CollectionKind::dictionary))
                pending_.push_back({contents.data()[i], {steps, index, role}});
    }
}

// Every run of keys, joined by dots, is linked, because any of them can become the longest that has a value.
void PathWatcher::Linker::visitDottedKeys(const Visit& visit, ObjectObservation& observation,
                                          Position position) {
    const PathSteps& steps = *position.steps;
    std::vector<std::string> keys{steps[position.index].key};
    for (std::size_t next = position.index + 1; next < steps.size() && !steps[next].isOperator; ++next)
        keys.push_back(keys.back() + "." + steps[next].key);
    bool hasLongerValue = false;
    for (; !keys.empty(); keys.pop_back()) {
        const bool hasValue = !valueForKey(visit.value, keys.back()).isNil();
        // A longer key that is set replaces the objects behind a shorter one, so it is a branch too.
        const Role lastRole = steps.size() - position.index > 1 ? Role::branch : position.lastRole;
        visitKey(visit, observation, observation.getKeyList(*toInstance(visit.value.word()), keys.back()),
                 {&steps, position.index + keys.size() - 1, lastRole}, hasValue && !hasLongerValue);
        hasLongerValue = hasLongerValue || hasValue;
    }
}

void PathWatcher::Linker::visitKey(const Visit& visit, ObjectObservation& observation, ObserverList& list,
                                   Position position, bool followsValue) {
    const auto& [steps, index, lastRole] = position;
    Instance& object = *toInstance(visit.value.word());
    const ObservedKey& key = *list.key.load(std::memory_order_acquire);
    const bool isAggregated =
        watcher_.aggregate_ && lastRole == Role::end && index == watcher_.aggregate_->collectionIndex();
    const bool isBranch = isAggregated || skipOperatorSteps(*steps, index + 1) != steps->size();
    const Role role =
        isBranch ? Role::branch : std::max(lastRole, index + 1 == steps->size() ? Role::end : Role::source);
    watcher_.isIncremental_ = watcher_.isIncremental_ && key.supportsIncrementalUpdates;
    if (isAggregated)
        watcher_.aggregatedList_ = &list;

    Attachment* attachment = nullptr;
    if (mode_ != Mode::unlink)
        attachment = &attachLink(observation, object, list, role, position);
    else
        releaseLink(list);

    const Role dependencyRole = std::max(role, Role::source);
    if (!key.dependencies.empty() && markVisited(visit.value, &key, dependencyRole))
        for (const PathSteps& dependency : key.dependencies)
            pending_.push_back({visit.value, {&dependency, 0, dependencyRole}});
    if (!isBranch || !followsValue || queueIndexedElement(object, key, position))
        return;
    Id value = valueForKey(object, key.name.name());
    if (attachment && key.isStoredCollection)
        attachment->elementCount = countElements(value);
    pending_.push_back({std::move(value), {steps, index + 1, visit.position.lastRole}});
}

bool PathWatcher::Linker::queueIndexedElement(Instance& object, const ObservedKey& key, Position position) {
    const Type& type = *key.type;
    if (type.kind != TypeKind::sequence || !key.isReadInPlace || !key.supportsIncrementalUpdates)
        return false;
    const std::optional<std::size_t> index = indexInKey((*position.steps)[position.index + 1].key);
    if (!index)
        return false;
    if (const void* sequence = addressOf(object, key.member->offset);
        *index < type.container->size(sequence)) {
        pending_.push_back({box(*type.element, getElementAddress(type, sequence, *index)),
                            {position.steps, position.index + 2, std::max(position.lastRole, Role::source)}});
    }
    return true;
}

PathWatcher::Attachment& PathWatcher::Linker::attachLink(ObjectObservation& observation, Instance& object,
                                                         ObserverList& list, Role role, Position position) {
    Attachment& attachment = watcher_.links_[&list];
    if (!attachment.link) {
        // Incremental updates use the elements of an edited branch, and the old value of an operand.
        const unsigned updateFlags = role == Role::branch  ? unsigned{needsElements}
                                     : watcher_.aggregate_ ? unsigned{needsOldValue}
                                                           : 0U;
        auto* link =
            new Link(watcher_, needsPrior | (watcher_.observer_.flags() & needsElements) | updateFlags);
        attachment.subscription = observation.add(object, list, NewObserver(link));
        attachment.link = link;
    }
    if (std::exchange(attachment.round, watcher_.round_) != watcher_.round_) {
        attachment.role = role;
        attachment.position = position;
        attachment.hasOnePosition = true;
        attachment.visitCount = 1;
    } else {
        attachment.role = std::max(attachment.role, role);
        attachment.hasOnePosition = attachment.hasOnePosition && attachment.position == position;
        ++attachment.visitCount;
    }
    // A full relink publishes the roles when they are final, because other threads may be reading them.
    if (mode_ == Mode::link)
        attachment.link->role.store(attachment.role, std::memory_order_relaxed);
    return attachment;
}

void PathWatcher::Linker::releaseLink(const ObserverList& list) {
    const auto entry = watcher_.links_.find(&list);
    if (entry == watcher_.links_.end())
        watcher_.isIncremental_ = false;
    else if (--entry->second.visitCount == 0)
        watcher_.detachLink(entry);
}

} // namespace carob::detail
