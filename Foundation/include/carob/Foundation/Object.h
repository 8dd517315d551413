#pragma once

/// \file
/// The base class of models.

#include <carob/Foundation/Boxing.h>
#include <carob/Foundation/Equality.h>
#include <carob/Foundation/KeyValueCoding.h>
#include <carob/Runtime/Root.h>

namespace carob {

/// A class attribute: `isEqual` and `hash` look at the ivars, as isEqualByValue() does, and not at identity.
/// Subclasses inherit it.
///
///     CAROB_CLASS(Money, Object, EqualByValue)
struct EqualByValue {
    static constexpr Attribute attribute{"equalByValue"};
};

/// The base of every model and value class. It adds no data to the 16-byte header.
///
/// Override a method by declaring it again with CAROB_METHOD. An override of `isEqual` needs one of `hash`.
/// Threads: an object is like a standard container, unless a property is Atomic.
class CAROB_EXPORT Object : public Root {
    CAROB_LIBRARY_CLASS(Object, Root)
public:
    /// By default, the class's name and its ivars: `Person(name: "Li", age: 23)`. It terminates on cycles.
    CAROB_METHOD(std::string, description, () const);

    /// Whether this object equals `other`. By default it compares identity; see EqualByValue.
    CAROB_METHOD(bool, isEqual, (const Id& other) const);

    /// Returns a hash, which must be the same for any two equal objects.
    CAROB_METHOD(std::size_t, hash, () const);

    /// By default, a new instance with the same ivars, which shares the objects that they refer to.
    /// Errors: unsupported if the class has no default constructor.
    CAROB_METHOD(Id, copy, () const);

    /// Returns a negative value, zero or a positive value as this object precedes, equals or follows `other`.
    /// Errors: by default, unsupported.
    CAROB_METHOD(int, compare, (const Id& other) const);

    /// Sends a message with boxed arguments, and boxes its result. Errors: as send().
    template <class... A> Id performSelector(Selector selector, const A&... arguments) {
        const Id boxed[]{Id(arguments)..., Id()};
        return sendBoxed(this, selector, {boxed, sizeof...(A)});
    }

    /// \name Key-value coding
    /// Each is the function of the same name in KeyValueCoding.h, applied to this object.
    /// @{
    [[nodiscard]] Id valueForKey(std::string_view key) const { return carob::valueForKey(this, key); }
    [[nodiscard]] Id valueForKeyPath(std::string_view path) const {
        return carob::valueForKeyPath(this, path);
    }
    void setValueForKey(std::string_view key, const Id& value) { carob::setValueForKey(this, key, value); }
    void setValueForKeyPath(std::string_view path, const Id& value) {
        carob::setValueForKeyPath(this, path, value);
    }
    Id validateValueForKey(std::string_view key, const Id& value) {
        return carob::validateValueForKey(this, key, value);
    }
    Id validateValueForKeyPath(std::string_view path, const Id& value) {
        return carob::validateValueForKeyPath(this, path, value);
    }
    [[nodiscard]] Dictionary dictionaryWithValuesForKeys(const std::vector<std::string>& keys) const;
    void setValuesForKeys(const Dictionary& values);
    [[nodiscard]] ArrayProxy mutableArrayValueForKey(std::string_view key);
    [[nodiscard]] SetProxy mutableSetValueForKey(std::string_view key);
    /// @}

    /// Answers `valueForKey:`. To see every key, override that selector, and call `super` for the rest.
    CAROB_METHOD_AS(Id, getKeyedValue, "valueForKey:", (const std::string& key) const);

    /// Answers `setValue:forKey:`, which may be overridden likewise.
    CAROB_METHOD_AS(void, setKeyedValue, "setValue:forKey:", (const Id& value, const std::string& key));

    /// Sent when a key has no accessor and no ivar. By default, throws undefinedKey.
    CAROB_METHOD(Id, valueForUndefinedKey, (const std::string& key) const);
    CAROB_METHOD_AS(void, setValueForUndefinedKey,
                    "setValue:forUndefinedKey:", (const Id& value, const std::string& key));

    /// Sent instead of setting nil on a key whose type cannot be nil. By default, throws nilValue.
    CAROB_METHOD(void, setNilValueForKey, (const std::string& key));

    /// Whether keys reach ivars that have no accessors. True by default. Asked once for each key.
    CAROB_CLASS_METHOD(bool, accessInstanceVariablesDirectly, ());

    /// Call these in pairs around a change that goes through no setter, to notify observers.
    void willChangeValueForKey(std::string_view key) {
        if (detail::Observation* observation = detail::observationOf(*this))
            observation->willChange(*this, key);
    }
    void didChangeValueForKey(std::string_view key) {
        if (detail::Observation* observation = detail::observationOf(*this))
            observation->didChange(*this, key);
    }
};

} // namespace carob
