#pragma once

/// \file
/// A reference whose object an ObjectStore loads on first use.

#include <carob/Runtime/Ref.h>
#include <carob/Runtime/TypeOf.h>

#include <memory>

namespace carob {

namespace detail {

/// Loads the objects of one table.
class LazySource {
public:
    [[nodiscard]] virtual Id loadObject(const std::string& key) = 0;

protected:
    ~LazySource() = default;
};

/// The storage of every `Lazy<T>`. It holds a target, or the key and source of one, or neither.
struct CAROB_EXPORT LazyReference {
    /// Errors: invalidState if the target is not loaded and its store is closed; those of
    /// ObjectStore::find().
    const Id& load() const;

    mutable Id target = {};
    mutable std::string key = {};
    std::weak_ptr<LazySource> source = {};
};

} // namespace detail

/// A strong reference to a stored object of class `T`, or nil. Unlike a Ref, it is not loaded with its owner.
/// Everywhere else, such as in key paths and JSON, it acts as a `Ref<T>`, and so loads the object.
///
/// Threads: until it is loaded, use it on the store's thread.
template <class T> class Lazy : public detail::LazyReference {
public:
    Lazy() noexcept = default;
    Lazy(std::nullptr_t) noexcept {}
    template <class U>
        requires std::is_convertible_v<Ref<U>, Ref<T>>
    Lazy(Ref<U> object) noexcept : LazyReference{.target = std::move(object)} {}

    /// Returns the object, and loads it if necessary. It is nil if the row has been removed.
    /// Errors: invalidState if it must be loaded and the store is closed; those of ObjectStore::find().
    [[nodiscard]] Ref<T> get() const { return load().template as<Ref<T>>(); }
    Ref<T> operator->() const { return get(); }

    /// False if get() would access the store.
    [[nodiscard]] bool isLoaded() const noexcept { return key.empty(); }
    [[nodiscard]] bool isNil() const noexcept { return isLoaded() && target.isNil(); }
};

/// \cond
template <class T> struct TypeTraits<Lazy<T>> {
    static Ref<T> encode(const Lazy<T>& reference) { return reference.get(); }
    static Lazy<T> decode(const Ref<T>& object) { return object; }
};
/// \endcond

} // namespace carob
