#pragma once

#include "DecimalConversion.h"

#include <carob/Foundation/detail/StoredValues.h>
#include <carob/Runtime/Error.h>

#include <ostream>

namespace carob::detail {

/// Returns the retained canonical word of `object`, which is either a `Storage` instance or, if
/// `isMatchingImmediate` is true, an immediate of that class. Errors: typeMismatch; nilValue.
template <class Storage> Word retainValue(const Id& object, bool isMatchingImmediate) {
    if (isMatchingImmediate)
        return object.word();
    if (!hasStorage<Storage>(object.word()))
        throwNotAValue(object, Storage::carobRecord_.name);
    const Word immediate = getValueStorage<Storage>(object.word()).immediate;
    return immediate != 0 ? immediate : Id(object).leakWord();
}

template <class Payload> const Payload& getEmptyPayload() noexcept {
    static const Payload empty{};
    return empty;
}

template <class Storage> [[gnu::always_inline]] inline const auto& getPayload(const Handle& value) noexcept {
    if (isImmediate(value.word())) [[unlikely]]
        return getEmptyPayload<typename Storage::Payload>();
    return getValueStorage<Storage>(value.word()).payload;
}

template <class V> bool isValueEqualToObject(const V& value, const Id& other) {
    return other.is<V>() && value == V::from(other);
}

template <class V> int compareValueToObject(const V& value, const Id& other) {
    if constexpr (std::is_same_v<V, Decimal>)
        if (isNumber(other.word()))
            return -compareNumberToDecimal(Number::from(other), value);
    if constexpr (std::three_way_comparable<V>) {
        const auto order = value <=> V::from(other);
        return order < 0 ? -1 : order > 0;
    } else {
        throw Error(ErrorCode::unsupported, std::string(V::classObject().name()) + " values have no order");
    }
}

/// Allocates an object for an immediate Date.
Id materializeDate(Word word);

[[nodiscard]] Id makeDateWithTicks(double referenceSeconds, TimeTicks ticks);

/// Returns the ticks of `date`. Their type is null unless makeDateWithTicks() created the date.
[[nodiscard]] TimeTicks getDateTicks(const Handle& date) noexcept;

} // namespace carob::detail

/// Defines, inside `namespace carob`, the class behind the immutable handle `V`: `detail::VObject`, which
/// holds a payload and implements its methods by calling the handle. A default instance stands for the empty
/// value.
#define CAROB_VALUE_CLASS(V, ...) CAROB_VALUE_CLASS_AS(V, #V, __VA_ARGS__)

/// As CAROB_VALUE_CLASS, with a run-time `name` that leaves `V` available to the classes of programs.
#define CAROB_VALUE_CLASS_AS(V, name, ...)                                                                   \
    namespace detail {                                                                                       \
    class V##Object : public Object {                                                                        \
        CAROB_LIBRARY_CLASS(V##Object, Object)                                                               \
    public:                                                                                                  \
        using Payload = __VA_ARGS__;                                                                         \
        V##Object() : immediate(V().word()) {}                                                               \
        explicit V##Object(Payload contents, Word word = 0)                                                  \
            : payload(std::move(contents)), immediate(word) {}                                               \
        CAROB_METHOD(std::string, description, () const) { return V::from(this).description(); }             \
        CAROB_METHOD(bool, isEqual, (const Id& other) const) {                                               \
            return isValueEqualToObject(V::from(this), other);                                               \
        }                                                                                                    \
        CAROB_METHOD(std::size_t, hash, () const) { return V::from(this).hash(); }                           \
        CAROB_METHOD(Id, copy, () const) { return V::from(this); }                                           \
        CAROB_METHOD(int, compare, (const Id& other) const) {                                                \
            return compareValueToObject(V::from(this), other);                                               \
        }                                                                                                    \
        const Payload payload{};                                                                             \
        const Word immediate;                                                                                \
    };                                                                                                       \
    CAROB_DEFINE_CLASS(V##Object, name);                                                                     \
    }                                                                                                        \
    Class V::classObject() {                                                                                 \
        return Class::of<detail::V##Object>();                                                               \
    }                                                                                                        \
    std::ostream& operator<<(std::ostream& stream, const V& value) {                                         \
        return stream << value.description();                                                                \
    }                                                                                                        \
    static_assert(sizeof(V) == sizeof(detail::Word))

/// Defines `V::from` for a handle whose only immediate is its empty value.
#define CAROB_VALUE_FROM(V)                                                                                  \
    V V::from(const Id& object) {                                                                            \
        return V(detail::Adopt{},                                                                            \
                 detail::retainValue<detail::V##Object>(object, object.word() == V().word()));               \
    }                                                                                                        \
    static_assert(detail::ValueHandle<V>)
