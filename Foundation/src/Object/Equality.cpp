#include <carob/Foundation/Equality.h>

#include "Collections/Storage.h"

#include <carob/Foundation/Data.h>
#include <carob/Foundation/Number.h>
#include <carob/Foundation/detail/Hashing.h>
#include <carob/Runtime/Error.h>
#include <carob/Runtime/detail/TypeTraversal.h>

#include <algorithm>
#include <format>
#include <unordered_map>
#include <unordered_set>

namespace carob {
namespace detail {
namespace {

/// Returns whether `a` equals `b`, if that needs neither a message nor a traversal.
std::optional<bool> tryFastEquality(Word a, Word b) {
    if (a == b || a == 0 || b == 0)
        return a == b;
    if (isString(a) && isString(b))
        return areStringsEqual(*Borrowed<Id>(a), *Borrowed<Id>(b));
    if (isNumber(a) && isNumber(b))
        return areNumbersEqual(a, b);
    if (isString(a) || a == nullWord)
        return false;
    return std::nullopt;
}

/// Compares two object graphs iteratively, with a work list of pairs. A pair that recurs is assumed equal.
/// This terminates on cycles, and is sound because any difference fails the whole comparison.
class GraphComparison {
public:
    explicit GraphComparison(ModelSemantics semantics) : semantics_(semantics) {}

    bool compareRoots(const Id& a, const Id& b) {
        const bool isModel = semantics_ == ModelSemantics::byValue && getClassTraits(a).hasIvars;
        if (isModel)
            assumeEqual(a, b);
        return (isModel ? compareIvars(a, b) : compareContents(a, b)) && comparePending();
    }

    bool compareValues(const Type& type, const void* a, const void* b) {
        return compareTyped(type, a, b) && comparePending();
    }

private:
    struct PendingPair {
        Id a;
        Id b;
        bool mayRecur;
    };

    /// One member of a set, or one entry of a map.
    struct Item {
        const void* key;
        const void* value;
    };

    static constexpr std::size_t memoizationThreshold = 32;

    bool comparePending() {
        while (!pending_.empty()) {
            const auto [a, b, mayRecur] = std::move(pending_.back());
            pending_.pop_back();
            if ((!mayRecur || assumeEqual(a, b)) && !compareContents(a, b))
                return false;
        }
        return true;
    }

    /// Records the assumption that `a` equals `b`. Returns false if it is recorded already.
    bool assumeEqual(const Id& a, const Id& b) {
        if (semantics_ == ModelSemantics::byMessage && ++stepCount_ < memoizationThreshold)
            return true;
        if (!assumedPairs_.emplace(a.word(), b.word()).second)
            return false;
        assumptionLog_.emplace_back(a, b);
        return true;
    }

    bool compareObjects(const Id& a, const Id& b) {
        if (const std::optional<bool> result = tryFastEquality(a.word(), b.word()))
            return *result;
        if (getCollectionKind(a) == CollectionKind::none &&
            (semantics_ == ModelSemantics::byMessage || !getClassTraits(a).hasIvars))
            return compareContents(a, b);
        const bool mayRecur = mayBeReachedAgain(a) || mayBeReachedAgain(b);
        pending_.push_back({a, b, mayRecur});
        return true;
    }

    /// Every cycle, and every join of two paths, passes through an object that is shared or that may share
    /// its storage.
    static bool mayBeReachedAgain(const Id& object) {
        return isInstance(object.word()) &&
               (!Header::isUnique(*toInstance(object.word())) || getClassTraits(object).isMutableValue);
    }

    bool compareContents(const Id& a, const Id& b) {
        if (const CollectionKind kind = getCollectionKind(a); kind != CollectionKind::none)
            return kind == getCollectionKind(b) && compareCollections(kind, snapshotOf(a), snapshotOf(b));
        if (semantics_ == ModelSemantics::byMessage || !getClassTraits(a).isObject ||
            overridesIsEqual(classOf(a)))
            return isEqual(a, b);
        return compareIvars(a, b);
    }

    bool compareIvars(Receiver a, Receiver b) {
        const Class cls = originalClassOf(a);
        if (cls != originalClassOf(b))
            return false;
        return std::all_of(cls.ivars().begin(), cls.ivars().end(), [&](const Member& ivar) {
            return ivar.isTransient || compareTyped(*ivar.type, IvarReader(*a.instance(), ivar).get(),
                                                    IvarReader(*b.instance(), ivar).get());
        });
    }

    bool compareCollections(CollectionKind kind, const Id& first, const Id& second) {
        const CollectionStorage& a = getStorage(first.word());
        const CollectionStorage& b = getStorage(second.word());
        if (a.size != b.size || &a == &b)
            return a.size == b.size;
        if (kind == CollectionKind::array || kind == CollectionKind::orderedSet)
            return std::equal(a.indexedData(), a.indexedData() + a.size, b.indexedData(),
                              [&](const Id& x, const Id& y) { return compareObjects(x, y); });
        const bool hasValues = getElementWidth(kind) == 2;
        const auto isPrimitiveKey = [&](const Id& key) {
            return isString(key.word()) || isNumber(key.word());
        };
        std::vector<Item> objectKeys[2];
        for (std::size_t position = 0; position < a.used; ++position) {
            const Id* element = elementAt(a, position);
            if (element->isNil())
                continue;
            if (!isPrimitiveKey(*element)) {
                objectKeys[0].push_back({element, element + 1});
                continue;
            }
            const Location match = locate(b, *element);
            if (!match || (hasValues && !compareObjects(element[1], elementAt(b, match.position)[1])))
                return false;
        }
        if (objectKeys[0].empty())
            return true;
        forEachElement(b, [&](const Id* element) {
            if (!isPrimitiveKey(*element))
                objectKeys[1].push_back({element, element + 1});
        });
        return matchItems(typeOf<Id>(), hasValues ? &typeOf<Id>() : nullptr, objectKeys[0], objectKeys[1]);
    }

    bool compareKeyedContainers(const Type& type, const void* a, const void* b) {
        const bool isMap = type.kind == TypeKind::map;
        const Type& keyType = isMap ? *type.key : *type.element;
        std::vector<Item> items[2];
        type.container->forEach(
            a, [&](const void* key, const void* value) { items[0].push_back({key, value}); });
        if (isFlat(keyType)) {
            return std::all_of(items[0].begin(), items[0].end(), [&](Item item) {
                const void* match = type.container->find(b, item.key);
                return match && compareTyped(*type.element, item.value, match);
            });
        }
        type.container->forEach(
            b, [&](const void* key, const void* value) { items[1].push_back({key, value}); });
        return matchItems(keyType, isMap ? type.element : nullptr, items[0], items[1]);
    }

    /// Finds a one-to-one matching between equal items of `a` and `b`. A container lookup cannot do this,
    /// because it would compare by identity or recurse without bound.
    bool matchItems(const Type& keyType, const Type* valueType, const std::vector<Item>& a,
                    const std::vector<Item>& b) {
        const auto getBucket = [&](Item item) { return hashValue(keyType, item.key, semantics_); };
        std::unordered_map<std::size_t, std::vector<Item>> buckets;
        for (auto item = b.rbegin(); item != b.rend(); ++item)
            buckets[getBucket(*item)].push_back(*item);
        for (const Item item : a) {
            std::vector<Item>& candidates = buckets[getBucket(item)];
            const auto matches = [&](Item other) {
                return compareTyped(keyType, item.key, other.key) &&
                       (!valueType || compareTyped(*valueType, item.value, other.value));
            };
            const auto match = std::find_if(candidates.rbegin(), candidates.rend(), [&](Item other) {
                return candidates.size() == 1 ? matches(other)
                                              : tryComparison([&] { return matches(other); });
            });
            if (match == candidates.rend())
                return false;
            candidates.erase(std::next(match).base());
        }
        return true;
    }

    /// Runs `comparison` to completion, and rolls back its assumptions if it fails.
    bool tryComparison(FunctionRef<bool()> comparison) {
        const NestingGuard guard("compare");
        const std::size_t logSize = assumptionLog_.size();
        auto outer = std::exchange(pending_, {});
        const bool areEqual = comparison() && comparePending();
        pending_ = std::move(outer);
        for (; !areEqual && assumptionLog_.size() > logSize; assumptionLog_.pop_back())
            assumedPairs_.erase({assumptionLog_.back().first.word(), assumptionLog_.back().second.word()});
        return areEqual;
    }

    bool compareTyped(const Type& type, const void* a, const void* b) {
        using enum TypeKind;
        if (isScalar(type))
            return compareScalars(loadScalar(type, a), loadScalar(type, b)) == 0;
        switch (type.kind) {
        case none: return true;
        case string: return getValueAt<const std::string>(a) == getValueAt<const std::string>(b);
        case timePoint:
        case duration: return compareTyped(*type.element, a, b);
        case object:
            return compareObjects(*Borrowed<Id>(getValueAt<const Handle>(a).word()),
                                  *Borrowed<Id>(getValueAt<const Handle>(b).word()));
        case weak: return compareObjects(getObjectIn(type, a), getObjectIn(type, b));
        case represented:
            return compareTyped(*type.element, makeRepresentation(type, a).get(),
                                makeRepresentation(type, b).get());
        case record:
            return std::all_of(type.fields.begin(), type.fields.end(), [&](const RecordField& field) {
                return (field.isTransient && semantics_ == ModelSemantics::byValue) ||
                       compareTyped(*field.type, field.address(a), field.address(b));
            });
        case optional:
        case sequence:
        case set:
        case map: return compareContainers(type, a, b);
        case opaque: return a == b;
        default: return std::memcmp(a, b, type.size) == 0;
        }
    }

    bool compareContainers(const Type& type, const void* a, const void* b) {
        const NestingGuard guard("compare");
        const std::size_t size = type.container->size(a);
        if (size != type.container->size(b))
            return false;
        if (type.container->forEach)
            return compareKeyedContainers(type, a, b);
        if (type.form == TypeForm::bytes)
            return viewBytes(a) == viewBytes(b);
        ElementCursor elementsOfA(type, a);
        ElementCursor elementsOfB(type, b);
        for (std::size_t index = 0; index < size; ++index)
            if (!compareTyped(*type.element, elementsOfA[index], elementsOfB[index]))
                return false;
        return true;
    }

    ModelSemantics semantics_;
    std::size_t stepCount_ = 0;
    std::vector<PendingPair> pending_;
    std::unordered_set<WordPair, WordPairHash> assumedPairs_;
    /// `assumedPairs_` in insertion order. It retains the objects, so their addresses are not reused.
    std::vector<std::pair<Id, Id>> assumptionLog_;
};

} // namespace

bool areEqualValues(const Type& type, const void* a, const void* b) {
    return GraphComparison(ModelSemantics::byMessage).compareValues(type, a, b);
}

} // namespace detail

bool isEqual(Receiver a, Receiver b) {
    using namespace detail;
    if (const std::optional<bool> result = tryFastEquality(a.word(), b.word()))
        return *result;
    if (getClassTraits(a).isClass)
        return false;
    const NestingGuard guard("compare");
    if (getCollectionKind(a) != CollectionKind::none)
        return GraphComparison(ModelSemantics::byMessage).compareRoots(a, b);
    return send<"isEqual:", bool>(a, *Borrowed<Id>(b.word()));
}

bool isEqualByValue(Receiver a, Receiver b) {
    using namespace detail;
    if (const std::optional<bool> result = tryFastEquality(a.word(), b.word()))
        return *result;
    const NestingGuard guard("compare");
    return GraphComparison(ModelSemantics::byValue).compareRoots(a, b);
}

int compare(Receiver a, Receiver b) {
    using namespace detail;
    if (a.isNil() || b.isNil())
        throw Error(ErrorCode::nilValue,
                    std::format("cannot compare {} with {}", classNameOf(a), classNameOf(b)));
    if (isNumber(a.word()) && isNumber(b.word()))
        return compareNumbers(a.word(), b.word());
    if (isString(a.word()) && isString(b.word()))
        return compareText(Borrowed<String>(a.word())->utf8(), Borrowed<String>(b.word())->utf8());
    // Boxed `std::string` values are mutually ordered, whether or not they are valid UTF-8.
    const Borrowed<Id> left(a.word());
    const Borrowed<Id> right(b.word());
    if (isString(a.word()) && isNonUTF8Data(*right))
        return compareText(stringBytes(*left), Data::from(*right).view());
    if (isString(b.word()) && isNonUTF8Data(*left))
        return compareText(Data::from(*left).view(), stringBytes(*right));
    return send<"compare:", int>(a, *right);
}

} // namespace carob
