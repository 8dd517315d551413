#pragma once

/// \file
/// The interface through which a class implements its own archiving.

#include <carob/Foundation/Data.h>
#include <carob/Runtime/Error.h>
#include <carob/Runtime/TypeOf.h>
#include <carob/Runtime/Weak.h>

#include <string>
#include <vector>

namespace carob {

namespace detail {

/// The result of decoding a `T`: `Ref<T>` for a declared class, and otherwise `T`.
template <class T> using Decoded = std::conditional_t<DeclaredClass<T>, Ref<T>, T>;

/// Converts `value` to a property type: a literal to a string, and an object or a pointer to one to an Id.
template <class T> decltype(auto) toEncodable(const T& value) {
    if constexpr (std::is_base_of_v<Handle, T> || std::is_base_of_v<WeakHandle, T> ||
                  std::is_same_v<T, std::string>)
        return (value);
    else if constexpr (std::is_convertible_v<const T&, Receiver>)
        return Id(value);
    else if constexpr (std::is_convertible_v<const T&, std::string_view>)
        return std::string(std::string_view(value));
    else
        return (value);
}

} // namespace detail

/// Writes or reads the fields of one object, or the top-level keys of an archive.
///
/// A class needs no code to be archived. To customize that, it declares either or both of
///
///     CAROB_METHOD(void, encodeWithCoder, (Coder& coder) const);
///     CAROB_METHOD(void, initWithCoder, (Coder& coder));
///
/// and may call encodeProperties() and decodeProperties() there. `awakeAfterDecoding`, with no arguments,
/// is sent once the whole graph is decoded, to an object's children before the object.
/// Ownership: the coder that a method receives is valid only during that call.
/// Threads: one thread at a time.
/// Errors: invalidState for decoding while writing, and the reverse.
class CAROB_EXPORT Coder {
public:
    Coder(const Coder&) = delete;
    Coder& operator=(const Coder&) = delete;

    /// Writes a value of any property type: a number inline, and any other value as an object.
    /// Errors: invalidArgument for a key that is already written; unsupported for what cannot be archived.
    template <class T> void encode(std::string_view key, const T& value) {
        const auto& typed = detail::toEncodable(value);
        encodeValue(key, detail::getCheckedType<std::remove_cvref_t<decltype(typed)>>(), &typed);
    }

    /// Writes a value with no key. Such values are decoded in the same order.
    template <class T> void encode(const T& value) {
        const auto& typed = detail::toEncodable(value);
        encodeValue(std::nullopt, detail::getCheckedType<std::remove_cvref_t<decltype(typed)>>(), &typed);
    }

    /// Writes even a number as an object, as `encodeObject:forKey:` does.
    void encodeObject(std::string_view key, const Id& object) { encode(key, object); }

    /// Writes a reference that is nil unless the archive also has a strong reference to `object`.
    /// Decode it as a `Weak<T>`.
    void encodeConditional(std::string_view key, const Id& object) { encode(key, Weak<Id>(object)); }

    /// Writes bytes inline, as `encodeBytes:length:forKey:` does. Decode them as Data.
    virtual void encodeBytes(std::string_view key, const Data& bytes);

    /// Writes every stored member that is not Transient, inherited ones too. Later calls do nothing.
    virtual void encodeProperties();

    /// Returns the value of `key`, which may be stored inline or as an object. Outside a cycle, objects are
    /// complete. Errors: missingKey, unless a `T` can be nil or empty; typeMismatch; nilValue;
    /// forbiddenClass.
    template <class T> [[nodiscard]] detail::Decoded<T> decode(std::string_view key) {
        detail::Decoded<T> value{};
        decodeValue(key, detail::getCheckedType<detail::Decoded<T>>(), &value, true);
        return value;
    }

    /// Returns the value of `key`, or `fallback` if the key is absent.
    template <class T>
    [[nodiscard]] detail::Decoded<T> decode(std::string_view key, detail::Decoded<T> fallback) {
        decodeValue(key, detail::getCheckedType<detail::Decoded<T>>(), &fallback, false);
        return fallback;
    }

    /// Returns the next unkeyed value.
    template <class T> [[nodiscard]] detail::Decoded<T> decode() {
        detail::Decoded<T> value{};
        decodeValue(std::nullopt, detail::getCheckedType<detail::Decoded<T>>(), &value, true);
        return value;
    }

    /// Reads what encodeProperties() writes. A member whose key is absent keeps its default.
    virtual void decodeProperties();

    [[nodiscard]] virtual bool contains(std::string_view key) const;

    /// Returns the keys in the order stored. Unkeyed values are listed as `$0`, `$1` and so on.
    [[nodiscard]] virtual std::vector<std::string> keys() const;

    /// Marks `key` as read, so that it is not preserved as an unknown key and written back.
    virtual void discard(std::string_view key);

protected:
    Coder() = default;
    virtual ~Coder();

    using OptionalKey = std::optional<std::string_view>;

    /// \cond
    virtual void encodeValue(OptionalKey key, const Type& type, const void* value);
    virtual void decodeValue(OptionalKey key, const Type& type, void* value, bool isRequired);
    /// \endcond
};

} // namespace carob
