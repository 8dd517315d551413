#include "CycleResolver.h"

#include "KeyedArchive/Format/ClassPlan.h"

#include <format>

namespace carob::detail {
namespace {

bool declaresObjectMembers(Class cls) {
    bool found = false;
    for (const Member& ivar : cls.ivars())
        forEachObjectType(*ivar.type, [&](const Type& type) { found |= type.kind == TypeKind::object; });
    return found;
}

void addMembers(CollectionBuilder& builder, CollectionKind kind, const std::vector<Id>& members) {
    for (std::size_t i = 0; i < members.size(); i += getMembersPerElement(kind)) {
        if (getMembersPerElement(kind) == 2)
            builder.add(members[i], members[i + 1]);
        else
            builder.add(members[i]);
    }
}

std::size_t hashMemberKeys(CollectionKind kind, const std::vector<Id>& members) {
    std::size_t hash = 0;
    for (std::size_t i = 0; i < members.size(); i += getMembersPerElement(kind))
        hash = hash * 31 + hashOf(members[i]);
    return hash;
}

} // namespace

CollectionKind toCollectionKind(RecordKind kind) noexcept {
    switch (kind) {
    case RecordKind::array: return CollectionKind::array;
    case RecordKind::set: return CollectionKind::set;
    case RecordKind::orderedSet: return CollectionKind::orderedSet;
    case RecordKind::countedSet: return CollectionKind::countedSet;
    case RecordKind::dictionary: return CollectionKind::dictionary;
    default: return CollectionKind::none;
    }
}

const Id& CycleResolver::closeCycle(DecodedObjectTable::Entry& entry, Class declared) {
    CAROB_ASSERT(entry.state == DecodingState::open);
    if (!owner_)
        throw Error(ErrorCode::cycle, "strong references form a cycle here; read it with unarchiveGraph, "
                                      "or make one of them Weak");
    if (entry.object.isNil() || getCollectionKind(entry.object) != CollectionKind::none) {
        const Id& placeholder = getPlaceholder(entry.index, declared);
        owner_->addAnchor(placeholder);
        return placeholder;
    }
    if (!entry.isAnchor) {
        const Class cls = originalClassOf(entry.object);
        if (cls != Class::of<ArchivedObject>() && !declaresObjectMembers(cls))
            throw Error(ErrorCode::cycle, std::format("a cycle closes at a {}, which declares no object "
                                                      "member that could be cleared to break it",
                                                      cls.name()));
        entry.isAnchor = true;
        owner_->addAnchor(entry.object);
    }
    return entry.object;
}

// A member that declares the other mutability cannot copy a collection that is still empty, so it gets a
// placeholder of its own.
const Id& CycleResolver::getPlaceholder(ObjectIndex index, Class declared) {
    const BinaryObject value = archive_.getEntry(index);
    const StoredClass* stored = archive_.findClassOf(value);
    const StoredMembers members = archive_.getMembers(value);
    const CollectionKind kind = toCollectionKind(members.kind);
    if (kind == CollectionKind::none)
        return objects_.get(index).object = make<ArchivedObject>(stored->share());

    const Class mutableClass = getCollectionClass(kind, true);
    const Class storedClass = stored ? stored->foundation->carobClass() : getCollectionClass(kind, false);
    const Class requestedClass =
        declared == mutableClass || declared == getCollectionClass(kind, false) ? declared : storedClass;
    std::vector<Placeholder>& placeholders = placeholders_[index];
    for (const Placeholder& placeholder : placeholders)
        if (classOf(placeholder.object) == requestedClass)
            return placeholder.object;

    Placeholder& placeholder = placeholders.emplace_back();
    if (requestedClass == mutableClass)
        placeholder.object = Id(Adopt{}, makeMutable(kind, nullptr));
    else
        placeholder.object = placeholder.builder.emplace(kind, members.count).object();
    if (requestedClass == storedClass)
        objects_.get(index).object = placeholder.object;
    return placeholder.object;
}

void CycleResolver::setMembers(Placeholder& collection, CollectionKind kind, const std::vector<Id>& members) {
    if (collection.builder)
        return addMembers(*collection.builder, kind, members);
    CollectionBuilder builder(kind, members.size() / getMembersPerElement(kind));
    addMembers(builder, kind, members);
    replaceContents(getMutableState(collection.object.word()), builder.finish());
}

void CycleResolver::fillPlaceholders(ObjectIndex index, CollectionKind kind, Class cls,
                                     const PendingMembers& members, std::size_t firstMember) {
    const bool mayNeedRehash = kind != CollectionKind::array && hasCycles();
    if (mayNeedRehash)
        getPlaceholder(index, cls);
    const auto node = placeholders_.extract(index);
    if (!node)
        return;
    const std::vector<Id> elements = members.copyFrom(firstMember);
    for (Placeholder& placeholder : node.mapped()) {
        setMembers(placeholder, kind, elements);
        if (mayNeedRehash)
            rehashCandidates_.push_back(
                {std::move(placeholder), kind, elements, hashMemberKeys(kind, elements)});
    }
}

void CycleResolver::rehashCollections() {
    for (auto& [collection, kind, members, keyHash] : std::exchange(rehashCandidates_, {})) {
        if (hashMemberKeys(kind, members) == keyHash)
            continue;
        if (collection.builder)
            clearCollection(collection.object);
        setMembers(collection, kind, members);
    }
}

void CycleResolver::reset() noexcept {
    placeholders_.clear();
    rehashCandidates_.clear();
}

} // namespace carob::detail
