#pragma once

/// \file
/// The type-erased operations of a Type, for each kind of C++ type.

#include <carob/Runtime/PropertyType.h>

#include <cstring>
#include <new>

namespace carob::detail {

template <class T> struct TypeDescriptor {
    static const Type value;
};

template <class T> T& getValueAt(const void* address) noexcept {
    return *static_cast<T*>(const_cast<void*>(address));
}

template <class T> struct Lifetime {
    static void construct(void* storage) { ::new (storage) T(); }
    static void copy(void* storage, const void* source) { ::new (storage) T(getValueAt<const T>(source)); }
    static void move(void* storage, void* source) { ::new (storage) T(std::move(getValueAt<T>(source))); }
    static void moveAssign(void* value, void* source) {
        getValueAt<T>(value) = std::move(getValueAt<T>(source));
    }
    static void destroy(void* value) { getValueAt<T>(value).~T(); }
};

template <class T> constexpr ContainerOperations makeOptionalOperations() {
    return {
        .size = [](const void* c) -> std::size_t { return getValueAt<T>(c) ? 1 : 0; },
        .clear = [](void* c) { getValueAt<T>(c).reset(); },
        .elements = [](const void* c) -> void* { return getValueAt<T>(c) ? &*getValueAt<T>(c) : nullptr; },
        .append = [](void* c) -> void* {
            if constexpr (isOptional<T>)
                return &getValueAt<T>(c).emplace();
            else
                return (getValueAt<T>(c) = T(new ElementOf<T>())).get();
        },
    };
}

/// Returns the element at `index` of a deque or a list. In a list it starts from the nearest of the two ends
/// and `position`, which it updates.
template <class T> void* seekElement(const void* container, SequencePosition& position, std::size_t index) {
    T& sequence = getValueAt<T>(container);
    if constexpr (requires { sequence[index]; }) {
        return &sequence[index];
    } else {
        std::size_t current = index < sequence.size() / 2 ? 0 : sequence.size();
        auto iterator = current == 0 ? sequence.begin() : sequence.end();
        constexpr bool canSaveIterator =
            std::is_trivially_copyable_v<decltype(iterator)> && sizeof iterator == sizeof position.iterator;
        const auto getDistance = [&](std::size_t from) { return from < index ? index - from : from - index; };
        if (canSaveIterator && position.iterator && getDistance(position.index) < getDistance(current)) {
            std::memcpy(static_cast<void*>(&iterator), &position.iterator, sizeof position.iterator);
            current = position.index;
        }
        for (; current < index; ++current)
            ++iterator;
        for (; current > index; --current)
            --iterator;
        position.index = index;
        if constexpr (canSaveIterator)
            std::memcpy(&position.iterator, &iterator, sizeof position.iterator);
        return &*iterator;
    }
}

template <class T> constexpr ContainerOperations makeSequenceOperations() {
    ContainerOperations operations{.size = [](const void* c) { return getValueAt<T>(c).size(); }};
    if constexpr (NoncontiguousSequence<T>)
        operations.seek = seekElement<T>;
    else
        operations.elements = [](const void* c) -> void* { return getValueAt<T>(c).data(); };
    if constexpr (!isArray<T>) {
        operations.clear = [](void* c) { getValueAt<T>(c).clear(); };
        operations.append = [](void* c) -> void* { return &getValueAt<T>(c).emplace_back(); };
        operations.reserve = []([[maybe_unused]] void* c, [[maybe_unused]] std::size_t count) {
            if constexpr (isVector<T>)
                getValueAt<T>(c).reserve(count);
        };
        operations.truncate = [](void* c, std::size_t count) {
            while (getValueAt<T>(c).size() > count)
                getValueAt<T>(c).pop_back();
        };
    }
    return operations;
}

template <class T> struct KeyedOperations {
    using Key = typename T::key_type;

    // The iterator of a flat map yields a pair of references, and not its `value_type`.
    template <class Entry> static void* valueOf(const Entry& entry) {
        if constexpr (MapLike<T>)
            return const_cast<typename T::mapped_type*>(&entry.second);
        else
            return const_cast<Key*>(&entry);
    }
    static void forEach(const void* container, FunctionRef<void(const void*, const void*)> visit) {
        for (const auto& entry : getValueAt<T>(container)) {
            if constexpr (MapLike<T>)
                visit(&entry.first, &entry.second);
            else
                visit(&entry, &entry);
        }
    }
    static void* insert(void* container, void* key) {
        T& keyed = getValueAt<T>(container);
        if constexpr (MapLike<T>)
            return valueOf(*keyed.try_emplace(keyed.end(), std::move(getValueAt<Key>(key))));
        else
            return valueOf(*keyed.insert(keyed.end(), std::move(getValueAt<Key>(key))));
    }
    static void* find(const void* container, const void* key) {
        const auto found = getValueAt<T>(container).find(getValueAt<Key>(key));
        return found == getValueAt<T>(container).end() ? nullptr : valueOf(*found);
    }
    static bool isLess(const void* container, const void* a, const void* b) {
        return getValueAt<T>(container).key_comp()(getValueAt<const Key>(a), getValueAt<const Key>(b));
    }
    static constexpr ContainerOperations operations() {
        ContainerOperations result{
            .size = [](const void* c) { return getValueAt<T>(c).size(); },
            .clear = [](void* c) { getValueAt<T>(c).clear(); },
            .forEach = forEach,
            .insert = insert,
            .find = find,
            .erase = [](void* c, const void* key) { getValueAt<T>(c).erase(getValueAt<Key>(key)); },
            .isHashed = Hashed<T>};
        if constexpr (FlatKeyed<T>)
            result.isLess = isLess;
        return result;
    }
};

template <class T>
inline constexpr ContainerOperations containerOperations = [] {
    if constexpr (shapeOf<T>() == TypeKind::optional)
        return makeOptionalOperations<T>();
    else if constexpr (UniqueKeyed<T>)
        return KeyedOperations<T>::operations();
    else
        return makeSequenceOperations<T>();
}();

/// For Id, Ref and Weak. It finds the class through `Target*`, because `Target` may be incomplete.
template <class T, class Target> struct ReferenceOperations {
    static Class declaredClass() {
        if constexpr (std::is_same_v<Target, Id>) {
            return {};
        } else {
            static const Class found(findClassWithPointerType(typeid(Target*)));
            return found;
        }
    }
    static void assign(void* handle, const Id& object) {
        if constexpr (std::is_same_v<Target, Id>)
            getValueAt<T>(handle) = object;
        else
            getValueAt<T>(handle) = Ref<Target>(Adopt{}, retainAsKindOf(object, declaredClass()));
    }
    static constexpr ObjectOperations operations{declaredClass, assign, true};
};

template <class T>
inline constexpr ObjectOperations objectOperations = [] {
    if constexpr (std::is_same_v<T, Id>)
        return ReferenceOperations<Id, Id>::operations;
    else if constexpr (ValueHandle<T>)
        return ObjectOperations{
            T::classObject, [](void* handle, const Id& object) { getValueAt<T>(handle) = T::from(object); },
            false};
    else
        return ReferenceOperations<T, typename T::Target>::operations;
}();

template <class T>
inline constexpr RepresentationOperations representationOperations{
    [](const void* value, void* out) {
        getValueAt<RepresentationOf<T>>(out) = TraitsOf<T>::encode(getValueAt<const T>(value));
    },
    [](const void* in, void* value) {
        getValueAt<T>(value) = TraitsOf<T>::decode(getValueAt<const RepresentationOf<T>>(in));
    },
};

template <class T>
inline constexpr auto namedValues = [] {
    std::array<NamedValue, std::size(TraitsOf<T>::cases)> values{};
    for (std::size_t i = 0; i < values.size(); ++i)
        values[i] = {TraitsOf<T>::cases[i].name, static_cast<std::int64_t>(TraitsOf<T>::cases[i].value)};
    return values;
}();

} // namespace carob::detail
