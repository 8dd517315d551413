#include <carob/Foundation/Boxing.h>

#include "BoxedRecords.h"
#include "BoxedTimes.h"
#include "Collections/Storage.h"
#include "Support/DecimalConversion.h"

#include <carob/Foundation/Data.h>
#include <carob/Foundation/Date.h>
#include <carob/Foundation/Dictionary.h>
#include <carob/Foundation/Null.h>
#include <carob/Foundation/Number.h>
#include <carob/Foundation/Value.h>
#include <carob/Runtime/Error.h>
#include <carob/Runtime/detail/TypeTraversal.h>

#include <algorithm>
#include <format>

namespace carob::detail {

namespace {

/// If `type` is a vector of one of the common number types, calls `use` with `value` as that vector, so that
/// the loop over its elements is compiled for their type. Returns false for any other `type`.
template <class F> bool visitNumberVector(const Type& type, const void* value, const F& use) {
    const auto tryElementType = [&]<class T>(T) {
        if (type.element->kind != shapeOf<T>() || type.element->size != sizeof(T) ||
            *type.info != typeid(std::vector<T>))
            return false;
        use(getValueAt<std::vector<T>>(value));
        return true;
    };
    return tryElementType(std::int32_t{}) || tryElementType(std::int64_t{}) ||
           tryElementType(std::uint32_t{}) || tryElementType(std::uint64_t{}) || tryElementType(double{});
}

Id boxContainer(const Type& type, const void* value) {
    if (type.form == TypeForm::bytes)
        return Data(viewBytes(value));
    const NestingGuard guard("box");
    if (Array array; visitNumberVector(type, value, [&](const auto& all) { array = Array::fromRange(all); }))
        return {Adopt{}, array.leakWord()};
    const std::size_t size = type.container->size(value);
    CollectionBuilder builder(type.kind == TypeKind::sequence ? CollectionKind::array
                              : type.kind == TypeKind::set    ? CollectionKind::set
                                                              : CollectionKind::dictionary,
                              size);
    if (type.kind == TypeKind::sequence) {
        ElementCursor elements(type, value);
        for (std::size_t index = 0; index < size; ++index)
            builder.add(boxCollectionElement(*type.element, elements[index]));
    } else {
        type.container->forEach(value, [&](const void* key, const void* element) {
            if (type.kind == TypeKind::set)
                builder.add(boxCollectionElement(*type.element, element));
            else
                builder.add(boxCollectionElement(*type.key, key),
                            boxCollectionElement(*type.element, element));
        });
    }
    if (builder.size() != size)
        throw Error(
            ErrorCode::typeMismatch,
            std::format("two keys of this {} are equal as objects, so one would be lost", type.name()));
    return builder.finish();
}

Id boxOptional(const Type& type, const void* value) {
    const void* contents = type.container->elements(value);
    if (!contents || (type.form == TypeForm::standard && type.element->kind != TypeKind::record))
        return contents ? box(*type.element, contents) : Id();
    const NestingGuard guard("box");
    Id boxed = box(*type.element, contents);
    // Null would be unboxed as an empty optional. The field of a variant is not a value that can be copied.
    return isNilOrNull(boxed) && type.construct ? Value::copyOf(type, value) : std::move(boxed);
}

/// The Number remembers the type of an enumerator that has a name, so that describe() can print that name.
[[gnu::noinline]] Id boxNamedCase(const Type& type, const void* value) {
    const Scalar scalar = loadScalar(type, value);
    const Id number(Adopt{}, numberWord(scalar));
    TimeTicks source{&type};
    std::memcpy(&source.value, value, type.size);
    return make<NumberObject>(scalar, isImmediate(number.word()) ? number.word() : Word{0}, source);
}

[[noreturn]] void throwCannotHold(const Id& object, const Type& type) {
    throw Error(ErrorCode::typeMismatch, std::format("{} cannot hold {}", type.name(), describe(object)));
}

/// Whether `object` is a Value to unbox as `type`. For a struct any Value counts, so that an error names the
/// type that the Value holds.
bool isValueFor(const Id& object, const Type& type) {
    if (!object.is<Value>())
        return false;
    const Type* heldType = Value::from(object).type();
    return (type.kind == TypeKind::record && type.form != TypeForm::variant) ||
           type.kind == TypeKind::represented || (heldType && *heldType == type);
}

/// Unboxes the name of an enumerator. Throws for any other object.
void unboxNamedCase(const Id& object, const Type& type, void* value) {
    if (type.cases.empty() || !isString(object.word()))
        throwCannotUnbox(object, type);
    const String name = String::from(object);
    for (const NamedValue& named : type.cases) {
        if (name == named.name) {
            std::memcpy(value, &named.value, type.size);
            return;
        }
    }
    throw Error(ErrorCode::typeMismatch, std::format("{} has no case '{}'", type.name(), name.utf8()));
}

void unboxElements(const Id& object, const Type& type, void* value) {
    if (type.form == TypeForm::bytes && object.is<Data>())
        return assignBytes(value, Data::from(object).view());
    const CollectionKind kind = getCollectionKind(object);
    if (kind == CollectionKind::none || getElementWidth(kind) != 1)
        throwCannotUnbox(object, type);
    const NestingGuard guard("unbox");
    const Id snapshot = snapshotOf(object);
    const CollectionStorage& contents = getStorage(snapshot.word());
    const ContainerOperations& container = *type.container;
    if (container.clear)
        container.clear(value);
    else if (container.size(value) != contents.size)
        throw Error(ErrorCode::typeMismatch,
                    std::format("expected {} elements, found {}", container.size(value), contents.size));
    if (container.reserve)
        container.reserve(value, contents.size);
    KeyedBuilder builder(type, value);
    std::size_t index = 0;
    const auto unboxNumbers = [&]<class T>(std::vector<T>& numbers) {
        numbers.resize(contents.size);
        const Id* elements = contents.data();
        for (T& number : numbers) {
            index = static_cast<std::size_t>(elements - contents.data());
            number = Boxing<T>::unbox(*elements++);
        }
    };
    try {
        if (kind == CollectionKind::array && visitNumberVector(type, value, unboxNumbers))
            return;
        forEachElement(contents, [&](const Id* element) {
            if (type.kind == TypeKind::set) {
                const AnyValue member(*type.element);
                unbox(*element, *type.element, member.get());
                builder.insert(member.get());
            } else {
                unbox(*element, *type.element,
                      container.append ? container.append(value) : getElementAddress(type, value, index));
            }
            ++index;
        });
    } catch (Error& error) {
        error.prependIndex(index);
        throw;
    }
    builder.finish();
}

void unboxEntries(const Id& object, const Type& type, void* value) {
    if (getCollectionKind(object) != CollectionKind::dictionary)
        throwCannotUnbox(object, type);
    const NestingGuard guard("unbox");
    const Dictionary entries = Dictionary::from(object);
    type.container->clear(value);
    KeyedBuilder builder(type, value);
    for (const auto& [key, element] : entries) {
        try {
            const AnyValue typedKey(*type.key);
            unbox(key, *type.key, typedKey.get());
            unbox(element, *type.element, builder.insert(typedKey.get()));
        } catch (Error& error) {
            error.prependKey(escapeKey(describe(key)));
            throw;
        }
    }
    builder.finish();
}

Class getAnyImmediateClass(Word word) {
    return isEmptyCollectionWord(word) ? getCollectionClass(getCollectionKind(Id(Adopt{}, word)), false)
                                       : getImmediateValueClass(word);
}

Id materializeAnyImmediate(Word word) {
    return isEmptyCollectionWord(word) ? makeCollectionObject(getCollectionKind(Id(Adopt{}, word)), false, 0)
                                       : materializeImmediate(word);
}

constexpr ValueSupport foundationValues{getAnyImmediateClass, materializeAnyImmediate, box, unbox,
                                        describeValue};

/// Runs before any ordinary static initializer and any class's `load`.
[[gnu::constructor(101)]] void installValueSupport() noexcept {
    valueSupport = &foundationValues;
}

} // namespace

bool linkValueSupport() noexcept {
    return valueSupport == &foundationValues;
}

Id boxCollectionElement(const Type& type, const void* value) {
    Id object = box(type, value);
    return object.isNil() ? Null() : std::move(object);
}

void throwCannotUnbox(const Id& object, const Type& type) {
    if (isNilOrNull(object))
        throw Error(ErrorCode::nilValue,
                    std::format("expected {}, found {}", type.name(), object.isNil() ? "nil" : "null"));
    if (isScalar(type) && (isNumber(object.word()) || object.is<Decimal>()))
        throwCannotHold(object, type);
    throw Error(ErrorCode::typeMismatch,
                std::format("expected {}, found {}", type.name(), classNameOf(object)));
}

Id boxText(std::string_view text) {
    return {Adopt{}, String(text).leakWord()};
}

bool isNonUTF8Data(const Id& object) {
    return isInstance(object.word()) && object.is<Data>() && findInvalidUTF8(Data::from(object).view());
}

bool canBeNil(const Type& type) noexcept {
    switch (type.kind) {
    case TypeKind::optional:
    case TypeKind::weak:
    case TypeKind::classObject: return true;
    case TypeKind::object: return type.object->canBeNil;
    case TypeKind::represented: return canBeNil(*type.element);
    case TypeKind::record:
        return type.form == TypeForm::monostate ||
               (type.form == TypeForm::variant &&
                std::ranges::any_of(type.fields, [](const RecordField& field) {
                    return canBeNil(getAlternativeType(field));
                }));
    default: return false;
    }
}

// These two functions are not inlined, so that the fast paths for numbers and objects need no large stack
// frame.

[[gnu::noinline]] static Id boxOther(const Type& type, const void* value) {
    using enum TypeKind;
    switch (type.kind) {
    case none: return {};
    case string: return boxStdString(getValueAt<const std::string>(value));
    case optional: return boxOptional(type, value);
    case sequence:
    case set:
    case map: return boxContainer(type, value);
    case weak: return getObjectIn(type, value);
    case timePoint:
    case duration: return boxTime(type, value);
    case record: return boxRecord(type, value);
    case represented: return box(*type.element, makeRepresentation(type, value).get());
    case selector: return boxText(getValueAt<const Selector>(value).name());
    case classObject: return getValueAt<const Class>(value);
    default: throw Error(ErrorCode::unsupported, std::format("{} cannot become an object", type.name()));
    }
}

[[gnu::noinline]] static void unboxOther(const Id& from, const Type& type, void* value) {
    using enum TypeKind;
    if (type.kind >= optional && type.kind != object && type.kind != weak && isValueFor(from, type)) {
        const Value holder = Value::from(from);
        return type.moveAssign(value, AnyValue(type, holder.contentsAs(type)).get());
    }
    switch (type.kind) {
    case none: return;
    case boolean:
    case signedInteger:
    case unsignedInteger:
    case floatingPoint:
    case enumeration:
        if (!from.is<Decimal>() || !storeDecimal(Decimal::from(from), type, value))
            unboxNamedCase(from, type, value);
        return;
    case string:
        if (isString(from.word()))
            getValueAt<std::string>(value) = stringBytes(from);
        else if (isNonUTF8Data(from))
            getValueAt<std::string>(value) = Data::from(from).view();
        else
            throwCannotUnbox(from, type);
        return;
    case selector:
        if (!isString(from.word()))
            throwCannotUnbox(from, type);
        getValueAt<Selector>(value) = stringBytes(from);
        return;
    case optional:
        return isNilOrNull(from) ? type.container->clear(value)
                                 : unbox(from, *type.element, type.container->append(value));
    case sequence:
    case set: return unboxElements(from, type, value);
    case map: return unboxEntries(from, type, value);
    case record: return unboxRecord(from, type, value);
    case object:
    case weak:
        if (from.word() == nullWord && type.object->canBeNil && type.object->declaredClass())
            return type.object->assign(value, Id());
        return type.object->assign(value, from);
    case timePoint:
    case duration:
        if (type.kind == duration && from.is<Decimal>())
            return unboxOther(Number::from(from), type, value);
        if (!(type.kind == timePoint ? from.is<Date>() : isNumber(from.word())))
            throwCannotUnbox(from, type);
        if (!unboxTime(from, type, value))
            throwCannotHold(from, type);
        return;
    case represented: {
        const AnyValue representation(*type.element);
        unbox(from, *type.element, representation.get());
        return type.representation->decode(representation.get(), value);
    }
    case classObject: getValueAt<Class>(value) = asClass(from); return;
    default: throw Error(ErrorCode::typeMismatch, std::format("no object converts to {}", type.name()));
    }
}

Id box(const Type& type, const void* value) {
    if (type.kind == TypeKind::floatingPoint && type.size == sizeof(float))
        return {Adopt{}, numberWord(getValueAt<const float>(value))};
    if (isScalar(type))
        return type.cases.empty() ? Id(Adopt{}, numberWord(loadScalar(type, value)))
                                  : boxNamedCase(type, value);
    return type.kind == TypeKind::object ? Id(getValueAt<const Handle>(value)) : boxOther(type, value);
}

void unbox(const Id& from, const Type& type, void* value) {
    if (!isScalar(type) || !isNumber(from.word()) || !storeScalar(scalarIn(from.word()), type, value))
        unboxOther(from, type, value);
}

} // namespace carob::detail
