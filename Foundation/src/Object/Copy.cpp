#include "Collections/Storage.h"

#include <carob/Foundation/CountedSet.h>
#include <carob/Foundation/Dictionary.h>
#include <carob/Foundation/detail/CopyListener.h>
#include <carob/Runtime/detail/References.h>
#include <carob/Runtime/detail/TypeTraversal.h>

#include <memory_resource>
#include <unordered_map>

namespace carob::detail {

namespace {

std::atomic<CopyListener> copyListener{nullptr};

/// Returns the listener, or null if `model` has no side record and so nothing that the listener could copy.
CopyListener findCopyListener(const Instance& model) noexcept {
    return findSideRecord(model) ? copyListener.load(std::memory_order_acquire) : nullptr;
}

/// Creates an empty copy of every reachable object, and then fills the copies in post-order. A key is
/// therefore complete when it is hashed, unless it is part of a cycle.
class GraphCopy {
public:
    Id copy(const Id& root) {
        if (!needsCopy(root))
            return root;
        std::vector<CopyRecord*> order;
        std::vector<std::pair<Id, CopyRecord*>> pending{{root, nullptr}};
        while (!pending.empty()) {
            const auto [original, finished] = std::move(pending.back());
            pending.pop_back();
            if (finished) {
                order.push_back(finished);
            } else if (CopyRecord* entry = addCopy(original, original.word() == root.word())) {
                pending.emplace_back(Id(), entry);
                forEachReference(*toInstance(original.word()),
                                 [&](Instance& referenced, FunctionRef<std::string()>) {
                                     if (needsCopy(referenced))
                                         pending.emplace_back(referenced, nullptr);
                                 });
            }
        }
        try {
            for (CopyRecord* entry : order)
                entry->builder ? fillCollection(*entry) : fillModel(*entry);
            notifyListener();
        } catch (...) {
            for (const CopyRecord* entry : order)
                clearReferences(*entry);
            throw;
        }
        return findCopy(root);
    }

private:
    struct CopyRecord {
        Id original;
        Id copy = {};
        std::optional<CollectionBuilder> builder = {};
    };

    static bool needsCopy(Receiver object) {
        const Word word = object.word();
        return isInstance(word) && !isImmutableString(word) && !isNumber(word) &&
               getClassTraits(object).isObject;
    }

    /// Creates the copy of `original`. Returns null if it exists already or is complete.
    CopyRecord* addCopy(const Id& original, bool isRoot) {
        const ClassTraits& traits = getClassTraits(original);
        const auto [iterator, isNew] = copies_.try_emplace(original.word(), CopyRecord{original});
        CopyRecord& entry = iterator->second;
        if (!isNew)
            return nullptr;
        if (traits.collection != CollectionKind::none) {
            entry.builder.emplace(traits.collection, getStorage(original.word()).size);
            entry.copy = getCollectionStorage(original.word()).isMutable
                             ? Id(Adopt{}, makeMutable(traits.collection, nullptr))
                             : entry.builder->object();
            return &entry;
        }
        if (!(isRoot && traits.hasIvars) && overridesCopy(classOf(original))) {
            const NestingGuard guard("copy");
            entry.copy =
                traits.isMutableValue ? send<"mutableCopy", Id>(original) : send<"copy", Id>(original);
            return nullptr;
        }
        entry.copy = originalClassOf(original).instantiate();
        if (!listener_)
            listener_ = findCopyListener(*toInstance(original.word()));
        return &entry;
    }

    [[nodiscard]] Id findCopy(const Id& original) const {
        const auto found = needsCopy(original) ? copies_.find(original.word()) : copies_.end();
        return found == copies_.end() ? original : found->second.copy;
    }

    void fillCollection(CopyRecord& entry) {
        const Id snapshot = snapshotOf(entry.original);
        const CollectionStorage& contents = getStorage(snapshot.word());
        forEachElement(contents, [&](const Id* element) {
            if (getElementWidth(contents.kind) == 2)
                entry.builder->add(findCopy(element[0]), findCopy(element[1]));
            else
                entry.builder->add(findCopy(element[0]));
        });
        if (getCollectionStorage(entry.copy.word()).isMutable)
            replaceContents(getMutableState(entry.copy.word()), entry.builder->finish());
    }

    void fillModel(const CopyRecord& entry) {
        for (const Member& ivar : originalClassOf(entry.original).ivars()) {
            const AnyValue value(*ivar.type, IvarReader(*toInstance(entry.original.word()), ivar).get());
            remapReferences(*ivar.type, value.get());
            storeIvar(*toInstance(entry.copy.word()), ivar, value.get());
        }
    }

    void notifyListener() const {
        if (!listener_)
            return;
        std::vector<CopiedObject> objects;
        objects.reserve(copies_.size());
        for (const auto& [word, entry] : copies_)
            objects.push_back({entry.original, entry.copy});
        listener_(objects);
    }

    /// Clears the references of an abandoned copy, whose retain cycles would otherwise leak.
    static void clearReferences(const CopyRecord& entry) {
        if (entry.builder)
            return clearCollection(entry.copy);
        for (const Member& ivar : originalClassOf(entry.copy).ivars())
            storeIvar(*toInstance(entry.copy.word()), ivar, AnyValue(*ivar.type).get());
    }

    /// Replaces every reference in `value` with a reference to the object's copy.
    void remapReferences(const Type& type, void* value) {
        using enum TypeKind;
        const StructDepthGuard depthGuard(type);
        if (type.kind == object || type.kind == weak) {
            if (type.kind == weak || needsCopy(getValueAt<const Handle>(value)))
                if (const Id original = getObjectIn(type, value); isInstance(original.word()))
                    type.object->assign(value, findCopy(original));
        } else if (type.kind == record) {
            for (const RecordField& field : type.fields)
                remapReferences(*field.type, field.address(value));
        } else if (type.kind == represented && !isFlat(*type.element)) {
            const AnyValue representation = makeRepresentation(type, value);
            remapReferences(*type.element, representation.get());
            type.representation->decode(representation.get(), value);
        } else if (type.container && !(isFlat(*type.element) && (!type.key || isFlat(*type.key)))) {
            const NestingGuard guard("copy");
            if (type.container->forEach)
                return remapKeyedReferences(type, value);
            ElementCursor elements(type, value);
            for (std::size_t index = 0; index < type.container->size(value); ++index)
                remapReferences(*type.element, elements[index]);
        }
    }

    void remapKeyedReferences(const Type& type, void* value) {
        const Type& keyType = type.key ? *type.key : *type.element;
        const AnyValue rebuilt(type);
        KeyedBuilder builder(type, rebuilt.get());
        type.container->forEach(value, [&](const void* key, const void* element) {
            const AnyValue newKey(keyType, key);
            remapReferences(keyType, newKey.get());
            void* newElement = builder.insert(newKey.get());
            if (type.key) {
                type.element->moveAssign(newElement, const_cast<void*>(element));
                remapReferences(*type.element, newElement);
            }
        });
        builder.finish();
        type.moveAssign(value, rebuilt.get());
    }

    std::pmr::monotonic_buffer_resource memory_;
    std::pmr::unordered_map<Word, CopyRecord> copies_{&memory_};
    CopyListener listener_ = nullptr;
};

} // namespace

Id copyIvars(const Instance& object) {
    const Class cls = originalClassOf(object);
    Id copy = cls.instantiate();
    for (const Member& ivar : cls.ivars())
        storeIvar(*toInstance(copy.word()), ivar, AnyValue(*ivar.type, IvarReader(object, ivar).get()).get());
    if (const CopyListener listener = findCopyListener(object)) {
        const CopiedObject pair{Id(Receiver(object)), copy};
        listener({&pair, 1});
    }
    return copy;
}

CopyListener setCopyListener(CopyListener listener) noexcept {
    return copyListener.exchange(listener, std::memory_order_acq_rel);
}

Id deepCopy(Receiver object) {
    return GraphCopy().copy(object);
}

} // namespace carob::detail
