#pragma once

/// \file
/// Adding methods and properties to a class that already exists.

#include <carob/Runtime/detail/Accessors.h>

namespace carob {

class Category;

namespace detail {

/// A property added by a category. Its value is stored as an internal association.
struct AddedProperty;

CAROB_EXPORT AnyValue loadAddedProperty(const AddedProperty& property, const Id& object);
CAROB_EXPORT void storeAddedProperty(const AddedProperty& property, const Id& object, AnyValue value);

/// Runs every pending class `load`, and then the category's `body`.
CAROB_EXPORT bool loadCategory(Class (*cls)(), void (*body)(Category));

} // namespace detail

/// Adds methods and properties to an existing class, including Foundation's classes. Thread-safe.
class CAROB_EXPORT Category {
public:
    explicit Category(Class cls) noexcept : class_(cls) {}

    [[nodiscard]] Class target() const noexcept { return class_; }

    /// Adds a method, replacing the class's own method or an earlier category's. Errors: as
    /// Class::addMethod().
    void addMethod(Selector selector, const Implementation& implementation) const;
    void addClassMethod(Selector selector, const Implementation& implementation) const;

    /// Adds a property that is stored by association. It works with sends, key-value coding and observing;
    /// it is not an ivar, so it is not archived. Errors: invalidArgument if the class already has `name`.
    template <PropertyType T> void addProperty(std::string_view name, T initial = T()) const {
        const detail::AddedProperty& property =
            declareProperty(name, detail::AnyValue(typeOf<T>(), &initial));
        addMethod(name, [&property](const Id& self) -> T {
            return std::move(detail::getValueAt<T>(detail::loadAddedProperty(property, self).get()));
        });
        addMethod(Selector::setterFor(name), [&property](const Id& self, const T& value) {
            detail::storeAddedProperty(property, self, detail::AnyValue(typeOf<T>(), &value));
        });
    }

private:
    [[nodiscard]] const detail::AddedProperty& declareProperty(std::string_view name,
                                                               detail::AnyValue initial) const;

    Class class_;
};

namespace detail {

template <class T> Class classFor() {
    if constexpr (ValueHandle<T>)
        return T::classObject();
    else
        return Class::of<T>();
}

} // namespace detail
} // namespace carob

/// Defines a category on a declared class or a value such as String, at namespace scope. The body follows,
/// and runs once as the program or plugin starts, with a Category named `category`.
///
///     CAROB_CATEGORY(Person, Nicknames) { category.addProperty<std::string>("nickname"); }
#define CAROB_CATEGORY(Type, Name)                                                                           \
    inline void carobCategory##Name(::carob::Category);                                                      \
    inline const bool carobCategoryIsLoaded##Name =                                                          \
        ::carob::detail::loadCategory(::carob::detail::classFor<Type>, carobCategory##Name);                 \
    inline void carobCategory##Name([[maybe_unused]] ::carob::Category category)
