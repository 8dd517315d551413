/// \file
/// Getting, setting and validating one key.

#include "Keys.h"

#include "Collections/Storage.h"
#include "KeyPlan.h"

#include <carob/Foundation/Dictionary.h>
#include <carob/Foundation/Equality.h>
#include <carob/Foundation/IndexSet.h>
#include <carob/Foundation/Null.h>
#include <carob/Foundation/Number.h>
#include <carob/Foundation/OrderedSet.h>
#include <carob/Foundation/Value.h>
#include <carob/Runtime/Error.h>

#include <format>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace carob {
namespace detail {
namespace {

[[gnu::noinline]] Id readAtomicIvarBoxed(const Instance& object, const Member& ivar) {
    return box(*ivar.type, IvarReader(object, ivar).get());
}

Id readIvarBoxed(const Instance& object, const Member& ivar) {
    return ivar.isAtomic ? readAtomicIvarBoxed(object, ivar)
                         : box(*ivar.type, addressOf(object, ivar.offset));
}

Id getDictionaryEntry(Receiver dictionary, std::string_view key) {
    const Borrowed<Dictionary> entries(dictionary.word());
    Id value = (*entries)[key];
    const std::optional<std::size_t> number = value.isNil() ? indexInKey(key) : std::nullopt;
    return number ? (*entries)[*number] : std::move(value);
}

/// Maps an element to itself and to the collection that its key returned. Retaining the element prevents the
/// reuse of its address.
using CollectedKeys = std::unordered_map<Word, std::pair<Id, Id>>;

/// Collects `key` from each element. A repeated element yields the same collection each time, so that the
/// next key of the path reads a shared collection once.
Id collectKey(Receiver collection, std::string_view key, const KeyLookupContext& context,
              CollectedKeys& results) {
    const NestingGuard guard("collect a key from");
    const CollectionKind kind = getCollectionKind(collection);
    const bool isArray = kind == CollectionKind::array;
    const Array elements = getCollectionElements(collection, key);
    CollectionBuilder builder(kind == CollectionKind::countedSet ? CollectionKind::set : kind,
                              elements.size());
    if (context.step) {
        ++context.step->collected.listDepth;
        context.step->collected.hasSet |= !isArray && kind != CollectionKind::orderedSet;
    }
    for (const Id& element : elements) {
        try {
            const CollectionKind inner = getCollectionKind(element);
            Id value;
            if (const auto cached = results.find(element.word()); cached != results.end()) {
                value = cached->second.second;
            } else {
                value = inner == CollectionKind::none || inner == CollectionKind::dictionary
                            ? getKey(element, key, context)
                            : collectKey(element, key, context, results);
                if (getCollectionKind(value) != CollectionKind::none)
                    results.try_emplace(element.word(), element, value);
            }
            if (isArray || !value.isNil())
                builder.add(value.isNil() ? Null() : std::move(value));
        } catch (Error& error) {
            error.prependIndex(static_cast<std::size_t>(&element - elements.begin()));
            throw;
        }
    }
    if (context.step)
        --context.step->collected.listDepth;
    return builder.finish();
}

bool isIndexedKind(CollectionKind kind) noexcept {
    return kind == CollectionKind::array || kind == CollectionKind::orderedSet;
}

Id getFromCollection(Receiver collection, CollectionKind kind, std::string_view key,
                     const KeyLookupContext& context) {
    if (kind == CollectionKind::dictionary) {
        if (context.enums)
            context.enums->recordField(key);
        return getDictionaryEntry(collection, key);
    }
    const CollectionStorage& contents = getStorage(collection.word());
    if (key == "@count")
        return static_cast<std::int64_t>(contents.size);
    if (const std::optional<std::size_t> index = isIndexedKind(kind) ? indexInKey(key) : std::nullopt) {
        requireRange(*index, 1, contents.size);
        return contents.indexedData()[*index];
    }
    CollectedKeys results;
    return collectKey(collection, key, context, results);
}

Array getElementsAtIndexes(Receiver object, Selector getter, Range range) {
    const Id indexes = IndexSet(range);
    Array elements = getCollectionElements(sendBoxed(object, getter, {&indexes, 1}), getter.name());
    if (elements.size() != range.length)
        throw Error(ErrorCode::invalidState,
                    std::format("{} of {} returned {} elements for {} indexes", getter.name(),
                                classNameOf(object), elements.size(), range.length));
    return elements;
}

Id getByAccessors(Receiver object, const KeyPlan& plan) {
    if (plan.get == KeyPlan::Get::unorderedAccessors)
        return Set::fromRange(getCollectionElements(sendBoxed(object, *plan.getter), plan.getter->name()));
    const auto count = sendBoxed(object, *plan.counter).as<std::size_t>();
    CollectionBuilder builder(plan.isOrderedSet ? CollectionKind::orderedSet : CollectionKind::array, count);
    if (plan.getterTakesIndexes && count != 0) {
        for (const Id& element : getElementsAtIndexes(object, *plan.getter, {0, count}))
            builder.add(element);
    } else {
        for (std::size_t index = 0; index < count; ++index)
            builder.add(getElementByAccessors(object, plan, index));
    }
    return builder.finish();
}

Id getByPlan(Receiver object, std::string_view key, const KeyPlan& plan, const KeyLookupContext& context) {
    if (const CollectionKind kind = getCollectionKind(object); kind != CollectionKind::none)
        return getFromCollection(object, kind, key, context);
    if (key == "length" && isString(object.word()))
        return static_cast<std::int64_t>(Borrowed<String>(object.word())->length());
    if (!plan.isDeclared && classOf(object).isSubclassOf(Value::classObject())) {
        const Value holder = Value::from(object);
        for (const RecordField& field :
             holder.empty() ? std::span<const RecordField>() : holder.type()->fields)
            if (field.name == key) {
                context.recordType(field.type);
                return box(*field.type, field.address(holder.contentsAs(*holder.type())));
            }
    }
    if (plan.get == KeyPlan::Get::undefined) {
        if (key == "self")
            return object;
        if (!getClassTraits(object).isObject)
            throwUndefinedKey(object, key);
        return send<"valueForUndefinedKey:", Id>(object, key);
    }
    if (context.isDeclaredOnly && !plan.isDeclared)
        throw Error(ErrorCode::undefinedKey,
                    std::format("'{}' is a method of {}, and a predicate reads only properties", key,
                                classNameOf(object)),
                    {.keyPath = escapeKey(key)});
    if (plan.get == KeyPlan::Get::ivar)
        return readIvarBoxed(*object.instance(), *plan.readIvar);
    return plan.get == KeyPlan::Get::method ? sendBoxed(object, *plan.getter) : getByAccessors(object, plan);
}

void setKeyOfEachElement(Receiver collection, std::string_view key, const Id& value) {
    std::vector<Id> pending{collection};
    std::unordered_set<Word> visited;
    for (std::size_t next = 0; next < pending.size(); ++next) {
        for (const Id& element : getCollectionElements(pending[next], key)) {
            if (isNilOrNull(element)) // A nil element of a standard container is boxed as Null.
                continue;
            const CollectionKind inner = getCollectionKind(element);
            if (inner == CollectionKind::none || inner == CollectionKind::dictionary)
                setValueForKey(element, key, value);
            else if (visited.insert(element.word()).second)
                pending.push_back(element);
        }
    }
}

void setInCollection(Receiver collection, CollectionKind kind, std::string_view key, const Id& value) {
    const std::optional<std::size_t> index = indexInKey(key);
    if (kind != CollectionKind::dictionary && !(index && isIndexedKind(kind)))
        return setKeyOfEachElement(collection, key, value);
    if (!getClassTraits(collection).isMutableValue)
        throw Error(ErrorCode::readOnly,
                    std::format("cannot set a key of an immutable {}", classNameOf(collection)),
                    {.keyPath = escapeKey(key)});
    if (kind == CollectionKind::array)
        return MutableArray::from(collection).replace(*index, value.isNil() ? Null() : value);
    if (kind == CollectionKind::orderedSet) {
        if (!MutableOrderedSet::from(collection).replace(*index, value))
            throw Error(
                ErrorCode::invalidArgument,
                std::format("cannot set index {} of the ordered set to {}, which is already at another index",
                            *index, describe(value)),
                {.keyPath = escapeKey(key)});
        return;
    }
    const MutableDictionary entries = MutableDictionary::from(collection);
    const Id entry = index && !entries.contains(key) && entries.contains(*index) ? Id(*index) : Id(key);
    if (value.isNil())
        entries.remove(entry);
    else
        entries.set(entry, value);
}

AnyValue unboxForKey(const Id& value, const Type& type, std::string_view key) {
    try {
        AnyValue typed(type);
        unbox(value, type, typed.get());
        return typed;
    } catch (Error& error) {
        error.prependKey(escapeKey(key));
        throw;
    }
}

void writeIvar(Instance& object, const Member& ivar, void* value) {
    editIvar(object, ivar.offset, {}, [&] { storeIvar(object, ivar, value); });
}

void setByPlan(Receiver object, std::string_view key, const KeyPlan& plan, const Id& value) {
    if (const CollectionKind kind = getCollectionKind(object); kind != CollectionKind::none)
        return setInCollection(object, kind, key, value);
    if (plan.set == KeyPlan::Set::undefined) {
        if (!getClassTraits(object).isObject)
            throwUndefinedKey(object, key);
        return send<"setValue:forUndefinedKey:">(object, value, key);
    }
    if (plan.set == KeyPlan::Set::readOnly)
        throw Error(ErrorCode::readOnly,
                    std::format("the key '{}' of {} is read-only", key, classNameOf(object)),
                    {.keyPath = escapeKey(key)});
    const Type& type = *plan.setType;
    if (isNilOrNull(value) && !canBeNil(type) && getClassTraits(object).isObject)
        return send<"setNilValueForKey:">(object, key);
    if (plan.set == KeyPlan::Set::ivar) {
        writeIvar(*object.instance(), *plan.writtenIvar, unboxForKey(value, type, key).get());
    } else if (plan.setterSite && object.instance()) {
        callSetter(*object.instance(), *plan.setterSite, unboxForKey(value, type, key).get());
    } else {
        sendBoxed(object, *plan.setter, {&value, 1});
    }
}

[[gnu::noinline]] void setKey(Receiver object, std::string_view key, const Id& value) {
    if (isNilOrNull(object))
        return object.isNil() ? void() : throwUndefinedKey(object, key);
    if (const CollectionKind kind = getCollectionKind(object); kind != CollectionKind::none)
        return setInCollection(object, kind, key, value);
    const KeyPlan& plan = getKeyPlan(classOf(object), key);
    if (plan.interceptsSet)
        send<"setValue:forKey:">(object, value, key);
    else
        setByPlan(object, key, plan, value);
}

/// Converts the immediate `number` to `type` in `scalar`. Returns false if that is not a lossless scalar
/// conversion.
bool storeImmediate(Word number, const Type& type, std::uint64_t& scalar) noexcept {
    if (tagOf(number) == Tag::integer && isIntegerType(type)) [[likely]] // Skips the other kinds' tests.
        return storeScalar({.kind = TypeKind::signedInteger, .integer = decodeImmediateInteger(number)}, type,
                           &scalar);
    return isScalar(type) && storeScalar(scalarIn(number), type, &scalar);
}

[[gnu::noinline]] Id getKeySlowPath(Receiver object, std::string_view key, const KeyLookupContext& context) {
    if (isNilOrNull(object))
        return object;
    if (const CollectionKind kind = getCollectionKind(object); kind != CollectionKind::none)
        return getFromCollection(object, kind, key, context);
    const KeyPlan& plan = getKeyPlan(classOf(object), key);
    context.recordType(plan.declaredType);
    if (plan.interceptsGet &&
        (!context.isDeclaredOnly || plan.isDeclared || plan.get == KeyPlan::Get::undefined))
        return send<"valueForKey:", Id>(object, key);
    return getByPlan(object, key, plan, context);
}

} // namespace

void throwUndefinedKey(Receiver object, std::string_view key) {
    throw Error(ErrorCode::undefinedKey, std::format("{} has no key '{}'", classNameOf(object), key),
                {.keyPath = escapeKey(key)});
}

[[gnu::noinline]] void KeyLookupContext::checkStructKeys(const Type& type) const {
    DeclaredType valueType = step ? step->collected : DeclaredType();
    valueType.enter(type);
    if (!valueType.canReachStruct())
        return;
    if (step)
        valueType.applyRemainingKeys(step->reader, step->offset);
    if (enums)
        enums->resultType = valueType;
}

Id getKey(Receiver object, std::string_view key, const KeyLookupContext& context) {
    const KeyPlan* plan = findCachedIvarPlan(object, key);
    return plan ? readPlannedIvar(*object.instance(), *plan, context) : getKeySlowPath(object, key, context);
}

Id readPlannedIvar(const Instance& object, const KeyPlan& plan, const KeyLookupContext& context) {
    context.recordType(plan.declaredType);
    return readIvarBoxed(object, *plan.readIvar);
}

Id getElementByAccessors(Receiver object, const KeyPlan& plan, std::size_t index) {
    if (plan.getterTakesIndexes)
        return getElementsAtIndexes(object, *plan.getter, {index, 1})[0];
    const Id argument = index;
    Id element = sendBoxed(object, *plan.getter, {&argument, 1});
    return element.isNil() ? Null() : std::move(element);
}

const Member* findIvarReadForKey(Receiver object, std::string_view key) {
    return object.instance() ? findIvarReadForKey(classOf(object), key) : nullptr;
}

void setTypedValueForKey(Instance& object, std::string_view key, const Type& type, void* value) {
    const KeyPlan& plan = getKeyPlan(classOf(object), key);
    if (plan.interceptsSet || !(plan.setterSite || plan.writtenIvar) || *plan.setType != type)
        setValueForKey(object, key, box(type, value));
    else if (plan.setterSite)
        callSetter(object, *plan.setterSite, value);
    else
        writeIvar(object, *plan.writtenIvar, value);
}

Id getValueForKeyByDefault(Receiver object, std::string_view key) {
    return getByPlan(object, key, getKeyPlan(classOf(object), key), KeyLookupContext::accessors);
}

void setValueForKeyByDefault(Receiver object, std::string_view key, const Id& value) {
    setByPlan(object, key, getKeyPlan(classOf(object), key), value);
}

} // namespace detail

[[gnu::flatten]] Id valueForKey(Receiver object, std::string_view key) {
    return detail::getKey(object, key, detail::KeyLookupContext::accessors);
}

[[gnu::flatten]] void setValueForKey(Receiver object, std::string_view key, const Id& value) {
    using namespace detail;
    if (isInstance(object.word()) && isImmediateNumber(value.word())) {
        const KeyPlan* plan = keyPlans[classOf(object)].find(key);
        std::uint64_t scalar = 0;
        if (plan && plan->setterSite && !plan->interceptsSet &&
            storeImmediate(value.word(), *plan->setType, scalar)) [[likely]]
            return callSetter(*object.instance(), *plan->setterSite, &scalar);
    }
    setKey(object, key, value);
}

Id validateValueForKey(Receiver object, std::string_view key, const Id& value) {
    using namespace detail;
    const std::optional<Selector> validator =
        object.isNil() ? std::nullopt : findAccessor(classOf(object), "validate", key, ":");
    if (!validator)
        return value;
    try {
        const TypeKind result = classOf(object).signatureOf(*validator).resultType().kind;
        Id returned = sendBoxed(object, *validator, {&value, 1});
        if (result == TypeKind::boolean && !returned.as<bool>())
            throw Error(ErrorCode::validation, std::format("{} rejects the value {}", classNameOf(object),
                                                           describeValue(typeOf<Id>(), &value)));
        return result == TypeKind::none || result == TypeKind::boolean ? value : std::move(returned);
    } catch (Error& error) {
        error.prependKey(escapeKey(key));
        throw;
    }
}

Dictionary dictionaryWithValuesForKeys(Receiver object, const std::vector<std::string>& keys) {
    detail::CollectionBuilder builder(detail::CollectionKind::dictionary, keys.size());
    for (const std::string& key : keys) {
        Id value = valueForKey(object, key);
        builder.add(key, value.isNil() ? Null() : std::move(value));
    }
    return builder.finishAs<Dictionary>();
}

void setValuesForKeys(Receiver object, const Dictionary& values) {
    for (const auto& [key, value] : values)
        setValueForKey(object, String::from(key).utf8(), detail::isNilOrNull(value) ? Id() : value);
}

} // namespace carob
