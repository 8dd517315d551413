#pragma once

/// \file
/// Structs as objects, and Cocoa's geometry.

#include <carob/Foundation/Range.h>
#include <carob/Foundation/detail/Immediate.h>
#include <carob/Runtime/TypeOf.h>

#include <iosfwd>
#include <string>

/// Cocoa's geometry, in its own namespace so that `using namespace carob` does not import these common names.
namespace carob::geometry {

/// A point in two dimensions.
struct Point {
    double x = 0;
    double y = 0;
    friend bool operator==(const Point&, const Point&) = default;
};

/// A width and a height.
struct Size {
    double width = 0;
    double height = 0;
    friend bool operator==(const Size&, const Size&) = default;
};

/// A rectangle, by one corner and its size.
struct Rect {
    Point origin;
    Size size;
    friend bool operator==(const Rect&, const Rect&) = default;
};

/// How far each of a rectangle's edges moves inward.
struct EdgeInsets {
    double top = 0;
    double left = 0;
    double bottom = 0;
    double right = 0;
    friend bool operator==(const EdgeInsets&, const EdgeInsets&) = default;
};

} // namespace carob::geometry

namespace carob {

/// \cond
template <> struct TypeTraits<geometry::Point> {
    using Fields = carob::Fields<Field<"x", &geometry::Point::x>, Field<"y", &geometry::Point::y>>;
};
template <> struct TypeTraits<geometry::Size> {
    using Fields =
        carob::Fields<Field<"width", &geometry::Size::width>, Field<"height", &geometry::Size::height>>;
};
template <> struct TypeTraits<geometry::Rect> {
    using Fields =
        carob::Fields<Field<"origin", &geometry::Rect::origin>, Field<"size", &geometry::Rect::size>>;
};
template <> struct TypeTraits<geometry::EdgeInsets> {
    using Fields =
        carob::Fields<Field<"top", &geometry::EdgeInsets::top>, Field<"left", &geometry::EdgeInsets::left>,
                      Field<"bottom", &geometry::EdgeInsets::bottom>,
                      Field<"right", &geometry::EdgeInsets::right>>;
};
/// \endcond

/// An object that holds a copy of a Range, a geometry struct, or any other type with TypeTraits, together
/// with its type. A default Value is empty. Values are equal when their types and contents are. Threads: safe
/// from any.
class CAROB_EXPORT Value : public detail::ImmutableHandle<detail::emptyValueWord> {
public:
    using ImmutableHandle::ImmutableHandle;
    Value() noexcept = default;

    template <class T>
        requires(!std::is_base_of_v<Handle, T> && PropertyType<T>)
    explicit Value(const T& contents) : Value(copyOf(typeOf<T>(), &contents)) {}

    [[nodiscard]] bool empty() const noexcept { return type() == nullptr; }

    /// Null when empty.
    [[nodiscard]] const Type* type() const noexcept;

    template <class T> [[nodiscard]] bool holds() const noexcept {
        return !empty() && *type() == typeOf<T>();
    }

    /// Errors: typeMismatch unless it holds a `T`.
    template <class T> [[nodiscard]] T get() const { return *static_cast<const T*>(contentsAs(typeOf<T>())); }

    [[nodiscard]] std::string description() const;
    [[nodiscard]] std::size_t hash() const;
    [[nodiscard]] bool operator==(const Value& other) const;

    [[nodiscard]] static Class classObject();
    [[nodiscard]] static Value from(const Id& object);

    /// \cond
    // For code that knows the type only at run time.
    [[nodiscard]] static Value copyOf(const Type& type, const void* contents);
    [[nodiscard]] const void* contentsAs(const Type& expected) const;
    /// \endcond
};

CAROB_EXPORT std::ostream& operator<<(std::ostream& stream, const Value& value);

} // namespace carob

template <> struct std::hash<carob::Value> {
    std::size_t operator()(const carob::Value& value) const { return value.hash(); }
};
