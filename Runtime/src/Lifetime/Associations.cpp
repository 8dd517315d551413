#include <carob/Runtime/Associations.h>

#include "AssociationTable.h"

#include <carob/Runtime/Error.h>
#include <carob/Runtime/Observation.h>
#include <carob/Runtime/Send.h>

#include <format>
#include <memory>

namespace carob {

namespace {

using detail::Association;

/// Returns the link to the node for `key`, which is null if there is no such node.
detail::Associations*& linkTo(detail::SideRecord& side, const AssociationKey& key) noexcept {
    detail::Associations** link = &side.associations;
    for (auto path = reinterpret_cast<std::uintptr_t>(&key) * 0x9E3779B97F4A7C15U;
         *link && (*link)->key != &key; path <<= 1U)
        link = &(*link)->children[path >> 63U];
    return *link;
}

void collectRetained(const detail::Associations* node, std::vector<Id>& values) {
    if (!node)
        return;
    values.push_back(node->association.strong);
    for (const detail::Associations* child : node->children)
        collectRetained(child, values);
}

/// Moves the internal associations of the detached tree at `node` back into `side`.
void restoreInternalAssociations(detail::SideRecord& side, detail::Associations* node) {
    if (!node)
        return;
    if (node->isInternal) {
        auto* restored = new detail::Associations(*node->key);
        std::swap(restored->association, node->association);
        linkTo(side, *node->key) = restored;
    }
    for (detail::Associations* child : node->children)
        restoreInternalAssociations(side, child);
}

bool isEmpty(const Association& association) noexcept {
    return association.strong.isNil() && association.weak.word() == 0;
}

/// Stores or removes an association, unless `keepsPresent` and there is one. Returns the one that is not
/// stored, so that it is released under no lock.
Association exchangeAssociation(Instance& object, const AssociationKey& key, Association given,
                                bool keepsPresent) {
    detail::SideRecord& side = detail::sideRecordOf(object);
    const detail::SpinGuard guard(side.lock);
    detail::Associations*& node = linkTo(side, key);
    if (!node)
        node = new detail::Associations(key);
    if (!keepsPresent || isEmpty(node->association))
        std::swap(node->association, given);
    return given;
}

} // namespace

void setAssociatedObject(Receiver object, const AssociationKey& key, const Id& value,
                         AssociationPolicy policy) {
    Instance& instance = detail::requireInstance(object, "associate a value with");
    Association association;
    association.mustOutliveOwner = policy == AssociationPolicy::assign;
    if (policy == AssociationPolicy::assign || policy == AssociationPolicy::weak)
        association.weak = value;
    else if (policy == AssociationPolicy::copy || policy == AssociationPolicy::copyNonatomic)
        association.strong = send<"copy", Id>(value);
    else
        association.strong = value;
    exchangeAssociation(instance, key, std::move(association), false);
}

Id associatedObject(Receiver object, const AssociationKey& key) {
    detail::SideRecord* side = object.instance() ? detail::findSideRecord(*object.instance()) : nullptr;
    if (!side)
        return {};
    {
        const detail::SpinGuard guard(side->lock);
        const detail::Associations* node = linkTo(*side, key);
        if (!node || isEmpty(node->association))
            return {};
        const Association& association = node->association;
        Id value = association.strong.isNil() ? association.weak.lock() : association.strong;
        if (!value.isNil() || !association.mustOutliveOwner)
            return value;
    }
    throw Error(ErrorCode::deallocatedInstance,
                std::format("an object that was associated with this {} by `assign` has been deallocated",
                            originalClassOf(object).name()));
}

Id associatedObject(Receiver object, const AssociationKey& key, FunctionRef<Id()> make) {
    if (Id present = associatedObject(object, key); !present.isNil())
        return present;
    exchangeAssociation(detail::requireInstance(object, "associate a value with"), key, {.strong = make()},
                        true);
    return associatedObject(object, key);
}

void removeAssociatedObjects(Receiver object) {
    detail::SideRecord* side = object.instance() ? detail::findSideRecord(*object.instance()) : nullptr;
    if (!side)
        return;
    std::unique_ptr<detail::Associations> removed;
    const detail::SpinGuard guard(side->lock);
    removed.reset(std::exchange(side->associations, nullptr));
    restoreInternalAssociations(*side, removed.get());
}

void detail::destroyAssociations(SideRecord& side) noexcept {
    while (side.associations) {
        std::unique_ptr<Associations> removed;
        const SpinGuard guard(side.lock);
        removed.reset(std::exchange(side.associations, nullptr));
    }
}

std::vector<Id> detail::copyRetainedAssociations(const Instance& object) {
    std::vector<Id> values;
    if (SideRecord* side = findSideRecord(object)) {
        const SpinGuard guard(side->lock);
        collectRetained(side->associations, values);
    }
    return values;
}

} // namespace carob
