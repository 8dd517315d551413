#pragma once

/// \file
/// Derives the Fields of a struct and the cases of an enum by static reflection. This header is empty unless
/// the compiler has reflection enabled, as `Carob::Reflection` does.

#ifdef __cpp_impl_reflection

#include <carob/Runtime/Attribute.h>
#include <carob/Runtime/TypeTraits.h>

#include <meta>

// clang-format off
namespace carob::detail::reflection {

namespace meta = std::meta;
using List = std::vector<meta::info>;

consteval meta::info getAnnotationType(meta::info annotation) {
    return meta::remove_cvref(meta::type_of(annotation));
}

consteval bool hasAnnotation(meta::info entity, meta::info type) {
    for (const meta::info annotation : meta::annotations_of(entity))
        if (getAnnotationType(annotation) == type)
            return true;
    return false;
}

/// Whether `type` belongs to the standard library or to Carob. The compiled libraries describe their own
/// types without reflection, and each type has one descriptor.
consteval bool isLibraryType(meta::info type) {
    meta::info scope = type;
    while (meta::has_parent(scope) && meta::parent_of(scope) != ^^::)
        scope = meta::parent_of(scope);
    return scope == ^^std || scope == ^^carob;
}

template <class T, class Marker>
concept MarkedWith = std::is_base_of_v<Marker, TypeTraits<T>> || hasAnnotation(meta::dealias(^^T), ^^Marker);

template <class T>
concept ReflectedClass = std::is_class_v<T> && std::is_same_v<T, std::remove_cv_t<T>> &&
                         ((std::is_aggregate_v<T> && !isLibraryType(meta::dealias(^^T))) || MarkedWith<T, Reflect>);

template <class A, class Subject>
concept AttributeType = std::is_same_v<decltype(A::attribute), const Attribute> ||
                        requires { A::template attributeFor<Subject>; };

/// Whether a derived struct inherits the attribute `A`, as a subclass would.
template <class A>
concept InheritedAttribute = A::attribute.name == "keyStyle" || A::attribute.name == "dateStyle" ||
                             A::attribute.name == "discriminator" || A::attribute.name == "keyFor";

consteval bool satisfies(meta::info conceptName, std::initializer_list<meta::info> arguments) {
    return meta::extract<bool>(meta::substitute(conceptName, arguments));
}

/// Appends the types of those annotations of `entity` that are attributes, and ignores any others.
consteval void appendAttributes(List& list, meta::info entity, meta::info subject) {
    for (const meta::info annotation : meta::annotations_of(entity))
        if (satisfies(^^AttributeType, {getAnnotationType(annotation), subject}))
            list.push_back(getAnnotationType(annotation));
}

template <class T> using ExplicitFields = typename TypeTraits<T>::Fields;
template <class T> using ExplicitAttributes = typename TypeTraits<T>::Attributes;

consteval List getListElements(meta::info alias, meta::info type) {
    return meta::template_arguments_of(meta::dealias(meta::substitute(alias, {type})));
}

consteval List listTypeAttributes(meta::info type) {
    List attributes;
    if (meta::can_substitute(^^ExplicitAttributes, {type}))
        attributes = getListElements(^^ExplicitAttributes, type);
    else
        appendAttributes(attributes, type, type);
    if (meta::is_class_type(type))
        for (const meta::info base : meta::bases_of(type, meta::access_context::unchecked()))
            for (const meta::info attribute : listTypeAttributes(meta::dealias(meta::type_of(base))))
                if (satisfies(^^InheritedAttribute, {attribute}))
                    attributes.push_back(attribute);
    return attributes;
}

template <std::size_t N> consteval meta::info reflectFixedString(std::string_view text) {
    FixedString<N> fixed;
    for (std::size_t i = 0; i + 1 < N; ++i)
        fixed.text[i] = text[i];
    return meta::reflect_constant(fixed);
}

/// Returns `text` as a template argument of type FixedString.
consteval meta::info reflectText(std::string_view text) {
    return meta::extract<meta::info (*)(std::string_view)>(
        meta::substitute(^^reflectFixedString, {meta::reflect_constant(text.size() + 1)}))(text);
}

template <meta::info Member> inline constexpr auto memberPointer = &[:Member:];

/// Collects the Field types of a class, starting with those of its bases.
struct FieldCollector {
    List fields;
    List names; ///< Those of the bases' fields.

    consteval void addUnsupported(std::string_view name, std::string_view reason) {
        fields.push_back(meta::substitute(^^UnsupportedField, {reflectText(name), reflectText(reason)}));
    }

    consteval void addField(meta::info field, bool isInherited) {
        if (!isInherited && names.empty()) // Evaluating the search would slow the compiler.
            return fields.push_back(field);
        const meta::info name = meta::template_arguments_of(field)[0];
        for (const meta::info other : names)
            if (other == name)
                field = meta::substitute(^^UnsupportedField,
                                         {name, reflectText("has the same name as a member of a base class")});
        names.push_back(name);
        fields.push_back(field);
    }

    consteval void addMember(meta::info member, bool isInherited) {
        if (!meta::has_identifier(member))
            return addUnsupported("(anonymous)", "is an anonymous union; use a std::variant");
        const std::string_view name = meta::identifier_of(member);
        if (meta::is_bit_field(member) || meta::is_reference_type(meta::type_of(member))) {
            if (!hasAnnotation(member, ^^Transient))
                addUnsupported(name, "is a bit-field or a reference; change its type, or mark it Transient");
            return;
        }
        const meta::info pointer = meta::substitute(^^memberPointer, {meta::reflect_constant(member)});
        if (meta::annotations_of(member).empty())
            return addField(meta::substitute(^^Field, {reflectText(name), pointer}), isInherited);
        List arguments{reflectText(name), pointer};
        appendAttributes(arguments, member, meta::type_of(member));
        addField(meta::substitute(^^Field, arguments), isInherited);
    }

    consteval void addBase(meta::info base, bool isOptedIn) {
        const meta::info type = meta::dealias(meta::type_of(base));
        if (meta::is_empty_type(type))
            return;
        const std::string_view name =
            meta::identifier_of(meta::has_template_arguments(type) ? meta::template_of(type) : type);
        if (!meta::is_public(base))
            addUnsupported(name, "is a base class that is not public");
        else if (satisfies(^^HasExplicitFields, {type}))
            for (const meta::info field : getListElements(^^ExplicitFields, type))
                addField(field, true);
        else if (satisfies(^^ReflectedClass, {type}) || (isOptedIn && !isLibraryType(type)))
            addClass(type, isOptedIn || !meta::is_aggregate_type(type), true);
        else
            addUnsupported(name, "is a base class that is not an aggregate; mark it with carob::Reflect");
    }

    consteval void addClass(meta::info type, bool isOptedIn, bool isInherited) {
        for (const meta::info base : meta::bases_of(type, meta::access_context::unchecked()))
            addBase(base, isOptedIn);
        for (const meta::info member : meta::nonstatic_data_members_of(type, meta::access_context::unchecked()))
            addMember(member, isInherited);
    }
};

consteval meta::info reflectFields(meta::info type) {
    FieldCollector collector;
    collector.addClass(type, !meta::is_aggregate_type(type), false);
    return meta::substitute(^^Fields, collector.fields);
}

template <class A>
concept KeyAttribute = A::attribute.name == "key";

template <class A> inline constexpr const char* attributeValue = A::attribute.value.data();

/// Returns the enumerator's Key, or else its identifier.
consteval std::string_view getCaseName(meta::info enumerator) {
    for (const meta::info annotation : meta::annotations_of(enumerator))
        if (const meta::info type = getAnnotationType(annotation); satisfies(^^KeyAttribute, {type}))
            return meta::extract<const char*>(meta::substitute(^^attributeValue, {type}));
    return std::define_static_string(meta::identifier_of(enumerator));
}

template <class E> consteval auto reflectCases() {
    std::array<EnumCase<E>, meta::enumerators_of(meta::dealias(^^E)).size()> cases{};
    for (std::size_t index = 0; const meta::info enumerator : meta::enumerators_of(meta::dealias(^^E)))
        cases[index++] = {getCaseName(enumerator), meta::extract<E>(meta::constant_of(enumerator))};
    return cases;
}

template <class T> struct ReflectedAttributes {
    using Attributes = [:meta::substitute(^^carob::Attributes, listTypeAttributes(meta::dealias(^^T))):];
};

} // namespace carob::detail::reflection

namespace carob::detail {

template <reflection::ReflectedClass T> struct DefaultTraits<T> : reflection::ReflectedAttributes<T> {
    using Fields = [:reflection::reflectFields(std::meta::dealias(^^T)):];
};

template <class E>
    requires std::is_enum_v<E> && reflection::MarkedWith<E, NamedCases>
struct DefaultTraits<E> : reflection::ReflectedAttributes<E> {
    static constexpr auto cases = reflection::reflectCases<E>();
};

} // namespace carob::detail
// clang-format on

#endif
