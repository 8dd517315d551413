/// \file
/// Getting and setting key paths. Inside the structs and standard containers of an ivar, a path is followed
/// without boxing. Only the final value is boxed, and setting one part leaves the other parts unchanged.

#include "AtomicUpdate.h"
#include "Collections/Storage.h"
#include "KeyPlan.h"
#include "Keys.h"
#include "VariantBoxing.h"

#include <carob/Runtime/Error.h>
#include <carob/Runtime/detail/TypeTraversal.h>

#include <algorithm>
#include <format>

namespace carob {
namespace detail {
namespace {

/// A value inside an ivar, or none.
struct IvarPart {
    const Type* type = nullptr;
    void* value = nullptr;

    explicit operator bool() const noexcept { return value != nullptr; }

    /// Returns the value inside any engaged optionals and bare variants.
    [[nodiscard]] IvarPart unwrapOptionals() const {
        if (isBareVariant(*type)) {
            const ActiveAlternative active = getActiveAlternative(*type, value);
            return IvarPart{&active.type, active.value}.unwrapOptionals();
        }
        const bool isWrapped = type->kind == TypeKind::optional && type->container->size(value) != 0;
        return isWrapped ? IvarPart{type->element, getElementAddress(*type, value, 0)}.unwrapOptionals()
                         : *this;
    }

    /// Whether this is a bare variant, and `key` is a field of a struct alternative that it does not hold.
    [[nodiscard]] bool isFieldOfInactiveAlternative(std::string_view key) const {
        const Type& inner = type->kind == TypeKind::optional ? *type->element : *type;
        const void* variant = &inner == type ? value : type->container->elements(value);
        const RecordField* alternative =
            variant && isBareVariant(inner) ? findDictionaryAlternative(inner) : nullptr;
        if (!alternative || alternative->type->container->size(variant) != 0)
            return false;
        const Type* record = alternative->type;
        while (record->kind == TypeKind::optional)
            record = record->element;
        return std::ranges::contains(record->fields, key, &RecordField::name);
    }

    /// Returns `key` converted to this map's key type, or an empty value if this is not a map or it does not
    /// convert.
    [[nodiscard]] AnyValue convertMapKey(std::string_view key) const {
        if (type->kind != TypeKind::map)
            return {};
        AnyValue typed(*type->key);
        if (type->key->kind == TypeKind::string) {
            getValueAt<std::string>(typed.get()) = key;
            return typed;
        }
        const std::optional<std::size_t> number = isScalar(*type->key) ? indexInKey(key) : std::nullopt;
        if (number && storeScalar({.kind = TypeKind::unsignedInteger, .unsignedValue = *number}, *type->key,
                                  typed.get()))
            return typed;
        return {};
    }

    /// The field, element or entry that the key names, if it exists.
    [[nodiscard]] IvarPart operator[](std::string_view key) const {
        for (const RecordField& field : type->fields)
            if (field.name == key)
                return {field.type, field.address(value)};
        if (type->form == TypeForm::pair && (key == "0" || key == "1"))
            return (*this)[key == "0" ? "first" : "second"];
        if (const AnyValue entry = convertMapKey(key); entry.type())
            return {type->element, type->container->find(value, entry.get())};
        const std::optional<std::size_t> index =
            type->kind == TypeKind::sequence ? indexInKey(key) : std::nullopt;
        if (index && *index < type->container->size(value))
            return {type->element, getElementAddress(*type, value, *index)};
        return {};
    }

    /// The element that the operator `name` selects from a sequence, if it selects one.
    [[nodiscard]] IvarPart selectElement(std::string_view name) const {
        const std::size_t size = type->kind == TypeKind::sequence ? type->container->size(value) : 0;
        if (size == 0 || (name != "@firstObject" && name != "@lastObject"))
            return {};
        return {type->element, getElementAddress(*type, value, name == "@firstObject" ? 0 : size - 1)};
    }
};

/// Returns the ivar of `key` if it is a container or a struct, and otherwise null.
const Member* findCompositeIvar(Receiver object, std::string_view key) {
    const Member* ivar = findIvarReadForKey(object, key);
    return ivar && (ivar->type->container || ivar->type->kind == TypeKind::record) ? ivar : nullptr;
}

/// Consumes the keys of `reader` that select a part of `ivar`, and boxes that part.
Id readInsideIvar(const Instance& object, const Member& ivar, KeyPathReader& reader,
                  const KeyLookupContext& context) {
    const IvarReader ivarValue(object, ivar);
    IvarPart declared{ivar.type, const_cast<void*>(ivarValue.get())};
    IvarPart part = declared.unwrapOptionals();
    for (KeyPathReader ahead = reader; !ahead.atEnd(); reader = ahead) {
        const std::string_view key = ahead.next();
        if (declared.isFieldOfInactiveAlternative(key)) {
            reader = ahead;
            return {};
        }
        if (ahead.isOperator() && key == "@count" && ahead.atEnd() && part.type->container &&
            part.type->kind != TypeKind::optional) {
            reader = ahead;
            return static_cast<std::int64_t>(part.type->container->size(part.value));
        }
        const IvarPart inner = ahead.isOperator() ? part.selectElement(key) : part[key];
        if (!inner)
            break;
        declared = inner;
        part = inner.unwrapOptionals();
    }
    context.recordType(part.type);
    return box(*part.type, part.value);
}

bool hasDottedKeys(Receiver object) {
    return object.instance() && acceptsDottedKeys(classOf(object));
}

/// Reads the longest key that has a value, among `firstKey` joined by dots with the keys that follow it, and
/// advances `reader` past the keys that were joined.
Id readDottedKey(Receiver object, std::string_view firstKey, KeyPathReader& reader,
                 const KeyLookupContext& context) {
    std::string key(firstKey);
    Id value = getKey(object, key, context);
    for (KeyPathReader ahead = reader; !ahead.atEnd();) {
        key.append(".").append(ahead.next());
        if (ahead.isOperator())
            break;
        if (Id candidate = getKey(object, key, context); !candidate.isNil()) {
            value = std::move(candidate);
            reader = ahead;
        }
    }
    return value;
}

/// Reads `key`, which is not an operator, and any following keys that `object` resolves with it.
Id readKeyPathStep(const Id& object, std::string_view key, KeyPathReader& reader, KeyLookupContext context) {
    KeyPathStep step{reader, reader.keyOffset()};
    if (!reader.atEnd() || context.enums)
        context.step = &step;
    if (reader.atEnd())
        return getKey(object, key, context);
    if (const Member* ivar = findCompositeIvar(object, key))
        return readInsideIvar(*toInstance(object.word()), *ivar, reader, context);
    return hasDottedKeys(object) ? readDottedKey(object, key, reader, context) : getKey(object, key, context);
}

struct PathKey {
    std::string text;
    std::string_view prefix; ///< The path before the key.
    std::size_t offset;      ///< In the path.
};

/// An object on a path, with its key and the following keys that select a part of that key's ivar.
struct PathLink {
    Id object;
    std::span<const PathKey> keys;
    const Member* ivar = nullptr;
};

std::vector<PathKey> parseKeysToSet(std::string_view path) {
    std::vector<PathKey> keys;
    for (KeyPathReader reader(path); !reader.atEnd();) {
        const std::string_view key = reader.next();
        if (reader.isOperator())
            throw Error(ErrorCode::readOnly, std::format("cannot set through the operator {}", key),
                        {.keyPath = std::string(path)});
        keys.push_back({std::string(key), reader.before(), reader.keyOffset()});
    }
    return keys;
}

/// Shortens `link.keys` to the keys that the link consumes. Returns their value, or nil if they end the path.
Id followLink(PathLink& link) {
    const std::span<const PathKey> keys = std::exchange(link.keys, link.keys.first(1));
    if (keys.size() == 1)
        return {};
    link.ivar = findCompositeIvar(link.object, keys[0].text);
    if (!link.ivar)
        return valueForKey(link.object, keys[0].text);
    const IvarReader ivarValue(*toInstance(link.object.word()), *link.ivar);
    IvarPart part = IvarPart{link.ivar->type, const_cast<void*>(ivarValue.get())}.unwrapOptionals();
    for (const PathKey& key : keys.subspan(1)) {
        const IvarPart inner = part[key.text];
        if (&key == &keys.back() && (inner || part.convertMapKey(key.text).type())) {
            link.keys = keys;
            return {};
        }
        if (!inner)
            break;
        part = inner.unwrapOptionals();
        link.keys = keys.first(link.keys.size() + 1);
    }
    return box(*part.type, part.value);
}

/// Joins `keys[index]` with the keys that follow it, into the longest key that has a value in `object`. If no
/// such key has a value, joins all of them.
void joinDottedKey(Receiver object, std::vector<PathKey>& keys, std::size_t index) {
    std::string joined;
    std::size_t last = keys.size() - 1;
    for (std::size_t end = index; end < keys.size(); ++end) {
        joined.append(end == index ? "" : ".").append(keys[end].text);
        if (!valueForKey(object, joined).isNil())
            last = end;
    }
    for (std::size_t end = index + 1; end <= last; ++end)
        keys[index].text.append(".").append(keys[end].text);
    keys.erase(keys.begin() + static_cast<std::ptrdiff_t>(index + 1),
               keys.begin() + static_cast<std::ptrdiff_t>(last + 1));
}

/// Throws undefinedKey if the keys after the first name a field that a struct in its value does not have.
void checkStructKeysToSet(Receiver object, std::span<const PathKey> keys) {
    if (keys.size() == 1 || !object.instance() || getCollectionKind(object) != CollectionKind::none)
        return;
    DeclaredType declared;
    if (const Type* type = getKeyPlan(classOf(object), keys[0].text).declaredType)
        declared.enter(*type);
    if (!declared.canReachStruct())
        return;
    for (const PathKey& key : keys.subspan(1)) {
        try {
            declared.applyKey(key.text);
        } catch (Error& error) {
            error.prependKey(escapeKey(key.text));
            error.prependKey(key.prefix);
            throw;
        }
        if (!declared.type)
            return;
    }
}

/// Returns the objects along a path, or none if one of them is nil. The links refer to `keys`.
std::vector<PathLink> resolvePathLinks(Id object, std::vector<PathKey>& keys) {
    std::vector<PathLink> links;
    for (std::size_t index = 0; index < keys.size(); index += links.back().keys.size()) {
        if (object.isNil())
            return {};
        if (isNilOrNull(object))
            withKeyPathPrefix(keys[index].prefix, [&] { throwUndefinedKey(object, keys[index].text); });
        if (hasDottedKeys(object))
            joinDottedKey(object, keys, index);
        links.push_back({object, std::span(keys).subspan(index)});
        checkStructKeysToSet(object, links.back().keys);
        object = withKeyPathPrefix(keys[index].prefix, [&] { return followLink(links.back()); });
    }
    return links;
}

/// Sets the part that the link's keys select in `ivarCopy`, which is a copy of the link's ivar.
void setPartOfIvarCopy(const PathLink& link, void* ivarCopy, const Id& value) {
    IvarPart part{link.ivar->type, ivarCopy};
    const PathKey& last = link.keys.back();
    for (const PathKey& key : link.keys.subspan(1)) {
        const IvarPart holder = part.unwrapOptionals();
        const AnyValue entry = &key == &last ? holder.convertMapKey(key.text) : AnyValue();
        if (!entry.type())
            part = holder[key.text];
        else if (!value.isNil())
            part = {holder.type->element, holder.type->container->insert(holder.value, entry.get())};
        else
            holder.type->container->erase(holder.value, entry.get());
        if (!part)
            throw Error(ErrorCode::invalidState, "the value changed while a key inside it was being set",
                        {.keyPath = std::string(key.prefix)});
        if (&key == &last && !(entry.type() && value.isNil()))
            withKeyPathPrefix(last.prefix, [&] {
                withKeyPathPrefix(escapeKey(last.text), [&] { unbox(value, *part.type, part.value); });
            });
    }
}

/// Sets the link's key to a copy of its ivar in which one part is `value`.
void setInsideIvar(const PathLink& link, const Id& value) {
    Instance& owner = *toInstance(link.object.word());
    const PathKey& key = link.keys[0];
    if (isWritableAtomicKey(owner, key.text))
        return updateAtomicKey(owner, key.text, [&](void* copy) { setPartOfIvarCopy(link, copy, value); });
    const AnyValue copy(*link.ivar->type, IvarReader(owner, *link.ivar).get());
    setPartOfIvarCopy(link, copy.get(), value);
    withKeyPathPrefix(key.prefix,
                      [&] { setTypedValueForKey(owner, key.text, *link.ivar->type, copy.get()); });
}

/// Sets a path that enters an immutable collection in the link's Atomic property.
void setInsideAtomicCollection(const PathLink& link, std::string_view path, const Id& value) {
    const PathKey& key = link.keys[0];
    withKeyPathPrefix(key.prefix, [&] {
        updateBoxedAtomicKey(*toInstance(link.object.word()), key.text, [&](const MutableDictionary& holder) {
            setValueForKeyPath(holder, path.substr(key.offset), value);
        });
    });
}

/// Whether the link's object is a collection and its key selects one element, instead of applying to each.
bool selectsOneElement(const PathLink& link) {
    const CollectionKind kind = getCollectionKind(link.object);
    const bool isIndexed = kind == CollectionKind::array || kind == CollectionKind::orderedSet;
    return kind == CollectionKind::dictionary || (isIndexed && indexInKey(link.keys[0].text));
}

/// Consumes keys while each one reads an ivar that refers to a model object, and returns the next key. This
/// runs no user code, so the intermediate objects are not retained.
std::string_view skipStoredReferences(Receiver& object, KeyPathReader& reader,
                                      const KeyLookupContext& context) {
    for (;;) {
        const std::string_view key = reader.next();
        const KeyPlan* plan =
            reader.atEnd() || reader.isOperator() ? nullptr : findCachedIvarPlan(object, key);
        if (!plan || plan->readIvar->isAtomic || plan->readIvar->type->kind != TypeKind::object)
            return key;
        const Receiver next = getValueAt<const Handle>(addressOf(*object.instance(), plan->readIvar->offset));
        if (!next.instance() || getClassTraits(next).collection != CollectionKind::none)
            return key;
        context.recordType(plan->declaredType);
        object = next;
    }
}

} // namespace

Id getKeyPath(Receiver root, std::string_view path, const KeyLookupContext& context) {
    KeyPathReader reader(path);
    for (Id value;; root = value) {
        const std::string_view key = skipStoredReferences(root, reader, context);
        const bool isOperator = reader.isOperator();
        value = withKeyPathPrefix(reader.before(), [&] {
            if (const KeyPlan* plan = reader.atEnd() && !isOperator ? findCachedIvarPlan(root, key) : nullptr)
                return readPlannedIvar(*root.instance(), *plan, context);
            const Id object = root;
            return isOperator ? applyOperator(object, key, reader.rest(), context)
                              : readKeyPathStep(object, key, reader, context);
        });
        if (reader.atEnd() || isOperator)
            return value;
    }
}

} // namespace detail

Id valueForKeyPath(Receiver object, std::string_view path) {
    return detail::getKeyPath(object, path, detail::KeyLookupContext::accessors);
}

void setValueForKeyPath(Receiver object, std::string_view path, const Id& value) {
    using namespace detail;
    Receiver holder = object;
    KeyPathReader reader(path);
    if (const std::string_view key = skipStoredReferences(holder, reader, KeyLookupContext::accessors);
        reader.atEnd() && !reader.isOperator())
        return withKeyPathPrefix(reader.before(),
                                 [&, retained = Id(holder)] { setValueForKey(retained, key, value); });

    std::vector<PathKey> keys = parseKeysToSet(path);
    const std::vector<PathLink> links = resolvePathLinks(object, keys);
    Id newValue = value;
    for (auto link = links.rbegin(); link != links.rend(); ++link) {
        if (link != links.rbegin() && isWritableAtomicKey(link->object, link->keys[0].text))
            return setInsideAtomicCollection(*link, path, value);
        if (link->keys.size() > 1)
            return setInsideIvar(*link, newValue);
        const PathKey& key = link->keys[0];
        if (link + 1 == links.rend() || !selectsOneElement(*link) ||
            getClassTraits(link->object).isMutableValue)
            return withKeyPathPrefix(key.prefix, [&] { setValueForKey(link->object, key.text, newValue); });
        // An immutable collection is replaced in its owner by an edited copy.
        if (getCollectionKind(link[1].object) != CollectionKind::none && !selectsOneElement(link[1]))
            throw Error(
                ErrorCode::readOnly,
                "cannot set an element of a list that was collected from the elements of another collection",
                {.keyPath = std::string(key.prefix)});
        const Id changed(Adopt{}, makeMutable(getCollectionKind(link->object), link->object));
        withKeyPathPrefix(key.prefix, [&] { setValueForKey(changed, key.text, newValue); });
        newValue = snapshotOf(changed);
    }
}

Id validateValueForKeyPath(Receiver object, std::string_view path, const Id& value) {
    const std::vector<detail::PathKey> keys = detail::parseKeysToSet(path);
    const detail::PathKey& last = keys.back();
    const Id holder = keys.size() == 1 ? Id(object) : valueForKeyPath(object, last.prefix);
    return detail::withKeyPathPrefix(last.prefix,
                                     [&] { return validateValueForKey(holder, last.text, value); });
}

} // namespace carob
