#include "Collections/Storage.h"

#include <carob/Foundation/Number.h>
#include <carob/Foundation/detail/Hashing.h>
#include <carob/Runtime/detail/TypeTraversal.h>

#include <map>

namespace carob {
namespace detail {
namespace {

/// Hashes a graph down to a fixed depth, so that equal graphs have equal hashes even if their cycles have
/// different lengths. By value, it reads one model on each path and only leaf models below that. It therefore
/// never follows a cycle, or reads a model that a copy or a decoder has not completed.
class GraphHash {
public:
    explicit GraphHash(ModelSemantics semantics) : semantics_(semantics) {}

    struct DepthLimit {
        int depth = 32;
        bool isInModel = false;

        [[nodiscard]] DepthLimit descend() const noexcept { return {depth - 1, isInModel}; }
        auto operator<=>(const DepthLimit&) const = default;
    };

    std::size_t hashObject(Receiver source, DepthLimit limit) {
        if (getCollectionKind(source) != CollectionKind::none)
            return hashCollection(source, limit);
        if (semantics_ == ModelSemantics::byMessage || !source.instance() || !getClassTraits(source).isObject)
            return hashOf(source);
        const bool isInner = getClassTraits(source).hasIvars && limit.isInModel;
        if (isInner && !getClassTraits(source).isLeaf)
            return 0;
        if (overridesIsEqual(classOf(source)))
            return isInner ? 0 : hashOf(source);
        return hashIvars(*source.instance(), limit);
    }

    std::size_t hashIvars(const Instance& model, DepthLimit limit) {
        const Class cls = originalClassOf(model);
        std::size_t hash = hashWord(toWord(cls.head()));
        for (const Member& ivar : cls.ivars())
            if (!ivar.isTransient)
                hash = hashCombine(hash,
                                   hashTyped(*ivar.type, IvarReader(model, ivar).get(), {limit.depth, true}));
        return hash;
    }

    std::size_t hashTyped(const Type& type, const void* source, DepthLimit limit) {
        using enum TypeKind;
        if (isScalar(type))
            return hashScalar(loadScalar(type, source));
        if (limit.depth == 0)
            return 0;
        std::size_t hash = 0;
        switch (type.kind) {
        case string: return hashBytes(getValueAt<const std::string>(source));
        case timePoint:
        case duration: return hashTyped(*type.element, source, limit);
        case object: return hashObject(getValueAt<const Handle>(source), limit);
        case represented: return hashTyped(*type.element, makeRepresentation(type, source).get(), limit);
        case record:
            for (const RecordField& field : type.fields)
                if (!field.isTransient)
                    hash = hashCombine(hash, hashTyped(*field.type, field.address(source), limit));
            return hash;
        case optional:
        case sequence: {
            if (type.form == TypeForm::bytes)
                return hashBytes(viewBytes(source));
            ElementCursor elements(type, source);
            for (std::size_t index = 0; index < type.container->size(source); ++index)
                hash = hashCombine(hash, hashTyped(*type.element, elements[index], limit.descend()));
            return hash;
        }
        case set:
        case map:
            type.container->forEach(source, [&](const void* key, const void* element) {
                hash += hashCombine(type.key ? hashTyped(*type.key, key, limit.descend()) : 0,
                                    hashTyped(*type.element, element, limit.descend()));
            });
            return hash;
        default: return 0; // A weak reference may expire while its holder is a key.
        }
    }

private:
    static constexpr std::size_t memoizationThreshold = 32;

    std::size_t hashCollection(Receiver source, DepthLimit limit) {
        const CollectionKind kind = getCollectionKind(source);
        const Id snapshot = snapshotOf(source);
        const CollectionStorage& contents = getStorage(snapshot.word());
        std::size_t hash = hashCombine(static_cast<std::size_t>(kind), contents.size);
        if (limit.depth == 0)
            return hash;
        if (const auto cached = cachedHashes_.find({snapshot.word(), limit}); cached != cachedHashes_.end())
            return cached->second.first;
        forEachElement(contents, [&](const Id* element) {
            const std::size_t first = hashObject(element[0], limit.descend());
            if (kind == CollectionKind::array || kind == CollectionKind::orderedSet)
                hash = hashCombine(hash, first);
            else
                hash += hashCombine(first,
                                    getElementWidth(kind) == 2 ? hashObject(element[1], limit.descend()) : 0);
        });
        if (++stepCount_ > memoizationThreshold && isInstance(snapshot.word()))
            cachedHashes_.try_emplace({snapshot.word(), limit}, hash, snapshot);
        return hash;
    }

    ModelSemantics semantics_;
    std::size_t stepCount_ = 0;
    std::map<std::pair<Word, DepthLimit>, std::pair<std::size_t, Id>> cachedHashes_;
};

} // namespace

std::size_t hashValue(const Type& type, const void* value, ModelSemantics semantics) {
    return GraphHash(semantics).hashTyped(type, value, {});
}

} // namespace detail

std::size_t hashOf(Receiver object) {
    using namespace detail;
    const Word word = object.word();
    if (word == 0)
        return 0;
    if (isString(word))
        return hashString(*Borrowed<Id>(word));
    if (isNumber(word))
        return hashNumber(word);
    if (word == nullWord || getClassTraits(object).isClass)
        return hashWord(word);
    const NestingGuard guard("hash");
    if (getCollectionKind(object) != CollectionKind::none)
        return GraphHash(ModelSemantics::byMessage).hashObject(object, {});
    if (getClassTraits(object).hasIvars && getClassTraits(object).isObject &&
        !intercepts(classOf(object), hashSite))
        return static_cast<const Object*>(object.instance())->hashBody();
    return send<"hash", std::size_t>(object);
}

std::size_t hashByValue(Receiver object) {
    using namespace detail;
    const NestingGuard guard("hash");
    GraphHash hash(ModelSemantics::byValue);
    return object.instance() && getClassTraits(object).hasIvars ? hash.hashIvars(*object.instance(), {})
                                                                : hash.hashObject(object, {});
}

} // namespace carob
