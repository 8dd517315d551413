#include "EmbeddedObjects.h"

#include <carob/Foundation/Array.h>
#include <carob/Runtime/Error.h>
#include <carob/Runtime/detail/IvarAccess.h>
#include <carob/Runtime/detail/TypeTraversal.h>

#include <format>
#include <unordered_map>

namespace carob::detail {
namespace {

/// Finds the models and collections that values reach, and counts the strong references among them.
class EmbeddedObjectWalker {
public:
    void walkMember(const Instance& owner, const Member& member) {
        visitValue(*member.type, IvarReader(owner, member).get());
        while (!pending_.empty()) {
            const Id object = std::move(pending_.back());
            pending_.pop_back();
            visitContents(object);
        }
    }

    struct Entry {
        Id object; ///< The walker's own reference.
        std::uint32_t referenceCount = 0;
    };
    std::unordered_map<Word, Entry> entries;
    Class storedClass; ///< The class of an object with a primary key, if one was found.

private:
    void visitValue(const Type& type, const void* value) {
        const StructDepthGuard guard(type);
        switch (type.kind) {
        case TypeKind::object:
        case TypeKind::weak: return visitObject(box(type, value), type.kind == TypeKind::object);
        case TypeKind::optional:
        case TypeKind::sequence: {
            ElementCursor elements(type, value);
            for (std::size_t index = 0; !type.element->isTrivial && index < type.container->size(value);
                 ++index)
                visitValue(*type.element, elements[index]);
            return;
        }
        case TypeKind::set:
        case TypeKind::map:
            return type.container->forEach(value, [&](const void* key, const void* element) {
                if (type.key)
                    visitValue(*type.key, key);
                visitValue(*type.element, element);
            });
        case TypeKind::record:
            for (const RecordField& field : type.fields)
                visitValue(*field.type, field.address(value));
            return;
        case TypeKind::represented: {
            const AnyValue representation(*type.element);
            type.representation->encode(value, representation.get());
            return visitValue(*type.element, representation.get());
        }
        default: return;
        }
    }

    void visitObject(const Id& object, bool isStrong) {
        if (!Receiver(object).instance())
            return;
        if (getCollectionKind(object) == CollectionKind::none) {
            const Class objectClass = originalClassOf(object);
            if (objectClass.ivars().empty())
                return;
            if (findRootClass(objectClass)) {
                storedClass = objectClass;
                return;
            }
        }
        if (isStrong && entries.try_emplace(object.word(), object).first->second.referenceCount++ == 0)
            pending_.push_back(object);
    }

    void visitContents(const Id& object) {
        const CollectionKind kind = getCollectionKind(object);
        if (kind == CollectionKind::none) {
            for (const Member& member : originalClassOf(object).ivars())
                if (!member.isTransient)
                    visitValue(*member.type, IvarReader(*Receiver(object).instance(), member).get());
            return;
        }
        const CollectionStorage& storage = getStorage(object.word());
        const std::size_t stride =
            kind == CollectionKind::dictionary || kind == CollectionKind::countedSet ? 2 : 1;
        for (const Id& element : std::span(storage.data(), storage.used * stride))
            visitObject(element, true);
    }

    std::vector<Id> pending_;
};

} // namespace

bool hasSharedEmbeddedObject(const Entity& entity, const Instance& owner) {
    if (entity.table->archiveCount == 0)
        return false;
    EmbeddedObjectWalker walker;
    for (const EntityField& field : entity.fields)
        if (field.column->kind == ColumnKind::archive && !field.column->isSelfContained)
            walker.walkMember(owner, *field.member);
    return std::ranges::any_of(walker.entries, [](const auto& pair) {
        return Header::count(*toInstance(pair.first)).load() > pair.second.referenceCount + 1;
    });
}

void validateEmbeddedObjects(const EntityField& field, const Instance& owner) {
    if (field.column->isSelfContained)
        return;
    EmbeddedObjectWalker walker;
    walker.walkMember(owner, *field.member);
    if (walker.storedClass)
        throw Error(ErrorCode::unsupported,
                    std::format("a {} has a primary key, so only a Ref, a Weak, a Lazy or a std::vector of "
                                "those can refer to it, and not a {}",
                                walker.storedClass.name(), field.member->type->name()),
                    {.keyPath = std::string(field.member->name)});
}

} // namespace carob::detail
