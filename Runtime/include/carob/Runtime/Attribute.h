#pragma once

/// \file
/// Attributes of properties and classes, such as Transient and Atomic.

#include <span>
#include <string_view>

namespace carob {

/// An attribute of a property or a class, as introspection returns it.
///
/// A declaration lists attribute types. Each has `static constexpr Attribute attribute`, or, if it depends
/// on the property's type or the class, `template <class T> static constexpr Attribute attributeFor`.
struct Attribute {
    std::string_view name;
    std::string_view value = {};
    const void* details = nullptr; ///< Static data that only the attribute's own layer reads.
};

/// Returns the first of `attributes` with the given `name`, or null.
constexpr const Attribute* findAttribute(std::span<const Attribute> attributes,
                                         std::string_view name) noexcept {
    for (const Attribute& attribute : attributes)
        if (attribute.name == name)
            return &attribute;
    return nullptr;
}

/// The property is omitted from archives, JSON and dictionaries.
struct Transient {
    static constexpr Attribute attribute{"transient"};
};

/// The property has no setter. Its class changes it with `store()`.
struct ReadOnly {
    static constexpr Attribute attribute{"readOnly"};
};

/// The setter sends `copy` to the new value and stores the result.
struct Copy {
    static constexpr Attribute attribute{"copy"};
};

/// Each read and each assignment of the property is atomic, and a read returns a copy. Operations that both
/// read and write, such as `++`, `+=` and `append`, do not compile.
struct Atomic {
    static constexpr Attribute attribute{"atomic"};
};

/// Reading the property sends its getter, which may therefore be overridden or hooked.
struct Dynamic {
    static constexpr Attribute attribute{"dynamic"};
};

namespace detail {

template <class A, class Subject> constexpr Attribute attributeOf() {
    if constexpr (requires { A::attribute; })
        return A::attribute;
    else if constexpr (requires { A::template attributeFor<Subject>; })
        return A::template attributeFor<Subject>;
    else
        static_assert(sizeof(A*) == 0, "carob: this is not an attribute, such as Transient or Key<\"name\">");
}

template <class Subject, class... A>
inline constexpr Attribute attributeArray[]{attributeOf<A, Subject>()...};

template <class Subject, class... A> constexpr std::span<const Attribute> attributesOf() {
    if constexpr (sizeof...(A) == 0)
        return {};
    else
        return attributeArray<Subject, A...>;
}

} // namespace detail
} // namespace carob
