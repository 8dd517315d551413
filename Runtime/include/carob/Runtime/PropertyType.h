#pragma once

/// \file
/// Decides which C++ types are property types, and which can be copied.

#include <carob/Runtime/detail/AlternativeName.h>

namespace carob::detail {

/// Identifies `T` at compile time. With its sanitizers, GCC cannot compare addresses there.
template <class T> inline constexpr std::uint32_t typeTag = hashName(getQualifiedName<T>());

/// The structs that a check has entered. A struct may contain itself, so each is checked once.
class VisitedStructs {
public:
    constexpr VisitedStructs() noexcept {} // NOLINT: initializing `tags_` would slow the compiler.

    /// Returns false if `T` has been visited, or if the table is full.
    template <class T> constexpr bool insert() noexcept {
        for (std::size_t i = 0; i < count_; ++i)
            if (tags_[i] == typeTag<T>)
                return false;
        if (count_ == capacity)
            return false;
        tags_[count_++] = typeTag<T>;
        return true;
    }

private:
    static constexpr std::size_t capacity = 1024;

    std::uint32_t tags_[capacity];
    std::size_t count_ = 0;
};

/// The result of checking a type and everything that it contains.
struct SupportReport {
    bool isSupported = false;
    bool hasDuplicateAlternatives = false;

    // The innermost reflected member that is not supported, if any.
    std::string_view owner = {};
    std::string_view member = {};
    std::string_view reason = {};
};

struct SupportCheck {
    VisitedStructs visited;
    SupportReport report;

    template <class T> constexpr bool checkType() {
        constexpr TypeKind shape = shapeOf<T>();
        if constexpr (std::is_const_v<T> || std::is_volatile_v<T> || std::is_reference_v<T> ||
                      shape == TypeKind::none || shape >= TypeKind::selector) {
            return false;
        } else if constexpr (HasExplicitTraits<T>) {
            return true; // Its descriptor checks its fields.
        } else if constexpr (StructType<T>) {
            return !visited.insert<T>() || checkFields<T>(typename DefaultTraits<T>::Fields());
        } else if constexpr (VariantLike<T>) {
            if (!checkTypes(listElementTypes<T>()))
                return false;
            report.hasDuplicateAlternatives = !haveDistinctNames(listElementTypes<T>());
            return !report.hasDuplicateAlternatives;
        } else {
            return checkTypes(listElementTypes<T>());
        }
    }

    template <class... T> constexpr bool checkTypes(TypeList<T...>) { return (checkType<T>() && ...); }

    template <class T, class... F> constexpr bool checkFields(Fields<F...>) {
        return (checkField<T>(F()) && ...);
    }

    template <class T, FixedString Name, auto Pointer, class... A>
    constexpr bool checkField(Field<Name, Pointer, A...>) {
        if constexpr ((std::is_same_v<A, Transient> || ...))
            return true;
        else
            return checkType<FieldType<T, Pointer>>() ||
                   rejectMember(
                       getIdentifier<T>(), Name.view(),
                       std::is_const_v<FieldType<T, Pointer>>
                           ? "is const; remove const, or mark it Transient"
                           : "has an unsupported type; specialise carob::TypeTraits for the type, or "
                             "mark the member Transient");
    }

    template <class T, FixedString Name, FixedString Reason>
    constexpr bool checkField(UnsupportedField<Name, Reason>) {
        return rejectMember(getIdentifier<T>(), Name.view(), Reason.view());
    }

    constexpr bool rejectMember(std::string_view owner, std::string_view member, std::string_view reason) {
        if (report.member.empty())
            report = {false, report.hasDuplicateAlternatives, owner, member, reason};
        return false;
    }
};

template <class T> consteval SupportReport checkSupport() {
    SupportCheck check;
    check.report.isSupported = check.checkType<T>();
    return check.report;
}

template <class T> inline constexpr bool isPropertyType = checkSupport<T>().isSupported;

/// Instantiating this is a compile error that gives the reason why `T` is not a property type.
template <class T> struct UnsupportedType {
    static constexpr SupportReport report = checkSupport<T>();
#if __cpp_static_assert >= 202306L && __cplusplus > 202302L
    static consteval ConstantText<1024> describeMember() {
        ConstantText<1024> text;
        for (const std::string_view part :
             {std::string_view("carob: the member '"), report.owner, std::string_view("::"), report.member,
              std::string_view("' "),
              report.hasDuplicateAlternatives
                  ? "has a variant with two alternatives of the same name; give one an ArchiveName"
                  : report.reason})
            text += part;
        return text;
    }
    static_assert(report.member.empty(), describeMember());
#endif
    static_assert(!report.member.empty(), "carob: two alternatives of this variant have the same name; give "
                                          "one an ArchiveName, or wrap it in a struct");
};

/// Returns whether `T` is a property type, for a `static_assert`. If the cause is known to be a member or an
/// alternative, it reports that cause as a compile error instead.
template <class T> consteval bool checkPropertyType() {
    if constexpr (isPropertyType<T>)
        return true;
    else if constexpr (checkSupport<T>().member.empty() && !checkSupport<T>().hasDuplicateAlternatives)
        return false;
    else
        return sizeof(UnsupportedType<T>) != 0;
}

/// `std::is_copy_constructible` is true for every standard container and for any struct of them, so this
/// checks elements and fields too.
struct CopyCheck {
    VisitedStructs visited;

    template <class T> constexpr bool checkType() {
        if constexpr (!std::is_copy_constructible_v<T>)
            return false;
        else if constexpr (std::is_trivially_copy_constructible_v<T> || !requires { sizeof(T); })
            return true;
        else if constexpr (StructType<T>)
            return !visited.insert<T>() || checkFields<T>(typename TraitsOf<T>::Fields());
        else if constexpr (!MapLike<T> && requires {
                               typename TypeList<typename T::allocator_type, typename T::value_type>;
                           })
            return checkType<typename T::value_type>();
        else
            return checkTypes(listElementTypes<T>());
    }

    template <class... T> constexpr bool checkTypes(TypeList<T...>) { return (checkType<T>() && ...); }

    template <class T, class... F> constexpr bool checkFields(Fields<F...>) {
        return (checkField<T>(F()) && ...);
    }

    // A struct that is copy-constructible although a field is not has a user-provided copy constructor.
    template <class T, FixedString Name, auto Pointer, class... A>
    constexpr bool checkField(Field<Name, Pointer, A...>) {
        return !std::is_copy_constructible_v<FieldType<T, Pointer>> || checkType<FieldType<T, Pointer>>();
    }

    template <class T, FixedString Name, FixedString Reason>
    constexpr bool checkField(UnsupportedField<Name, Reason>) {
        return true;
    }
};

/// Whether the copy constructor of `T` compiles.
template <class T> consteval bool isCopyable() {
    CopyCheck check;
    return check.checkType<T>();
}

} // namespace carob::detail

namespace carob {

/// A type that a property or an ivar may have.
template <class T>
concept PropertyType = detail::isPropertyType<T>;

} // namespace carob
