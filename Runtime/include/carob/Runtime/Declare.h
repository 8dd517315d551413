#pragma once

/// \file
/// The macros that declare a class.
///
///     class Person : public Object {
///         CAROB_CLASS(Person, Object)
///     public:
///         CAROB_PROPERTY(name, std::string);
///         CAROB_PROPERTY(age, int) = 18;
///         CAROB_METHOD(std::string, greet, (const std::string& other)) { return "Hi, " + other; }
///     };

#include <carob/Runtime/Method.h>
#include <carob/Runtime/Property.h>
#include <carob/Runtime/detail/ClassAccess.h>
#include <carob/Runtime/detail/OverrideCheck.h>

#include <cstddef>

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and declarators.

/// Declares a class to the runtime. It must come first in the class body, and sets the access to private.
/// Class attributes may follow `Base`.
#define CAROB_CLASS(Type, Base, ...) CAROB_CLASS_AS(Type, Base, #Type, __VA_ARGS__)

/// Declares a class as CAROB_CLASS does, with an explicit name for the runtime and for archives. `name` is
/// any constant string.
#define CAROB_CLASS_AS(Type, Base, name, ...)                                                                \
public:                                                                                                      \
    static inline constinit ::carob::detail::ClassRecord carobRecord_{                                       \
        name, &typeid(Type*), &::carob::detail::ClassAccess::describe<Type>};                                \
    [[gnu::constructor(101), gnu::used]] static void carobRegister_() noexcept {                             \
        ::carob::detail::registerClass(carobRecord_);                                                        \
    }                                                                                                        \
    CAROB_DETAIL_CLASS(Type, Base, __VA_ARGS__)

/// Declares a class as CAROB_CLASS does, but compiles its description only in the source file that has
/// CAROB_DEFINE_CLASS. Use it for a class that many source files include.
#define CAROB_LIBRARY_CLASS(Type, Base, ...)                                                                 \
public:                                                                                                      \
    static ::carob::detail::ClassRecord carobRecord_;                                                        \
    CAROB_DETAIL_CLASS(Type, Base, __VA_ARGS__)

/// Defines a CAROB_LIBRARY_CLASS and names it. Use it in the class's namespace.
#define CAROB_DEFINE_CLASS(Type, name)                                                                       \
    [[gnu::constructor(101)]] static void carobRegister##Type() noexcept {                                   \
        ::carob::detail::registerClass(Type::carobRecord_);                                                  \
    }                                                                                                        \
    constinit ::carob::detail::ClassRecord Type::carobRecord_ {                                              \
        name, &typeid(Type*), &::carob::detail::ClassAccess::describe<Type>                                  \
    }

/// Declares a property: its name, its type, then any attributes. `= value` may follow.
#define CAROB_PROPERTY(member, ...)                                                                          \
    CAROB_DETAIL_CHECK_TYPE(member, __VA_ARGS__)                                                             \
    CAROB_DETAIL_PROPERTY_TAG(member)                                                                        \
    CAROB_DETAIL_MEMBER(member, decltype(CarobS::member)::describe(carobDescription))                        \
    ::carob::Property<CarobTag_##member, __VA_ARGS__> member

/// Declares a property with no storage. The getter's body follows, and is a const member function.
#define CAROB_COMPUTED(member, ...)                                                                          \
    CAROB_DETAIL_CHECK_TYPE(member, __VA_ARGS__)                                                             \
    CAROB_DETAIL_PROPERTY_TAG(member)                                                                        \
    CAROB_DETAIL_MEMBER(                                                                                     \
        member, decltype(CarobS::member)::template describe<&CarobS::member##Body>(carobDescription))        \
    [[no_unique_address]] ::carob::ComputedProperty<CarobTag_##member, __VA_ARGS__> member;                  \
    ::carob::detail::First<__VA_ARGS__> member##Body() const

/// Declares a data member, with no accessors, that is enumerated and archived like a property.
#define CAROB_IVAR(member, ...)                                                                              \
    CAROB_DETAIL_CHECK_TYPE(member, __VA_ARGS__)                                                             \
    CAROB_DETAIL_TAG(member, #member, false)                                                                 \
    CAROB_DETAIL_MEMBER(member, ::carob::detail::describeIvar<__VA_ARGS__>(carobDescription, #member,        \
                                                                           CarobTag_##member::offset()))     \
    ::carob::detail::First<__VA_ARGS__> member

/// Declares a method, whose selector is its name with a colon for each parameter. `const` may follow the
/// parameters' parenthesis. The body follows the macro, or is defined elsewhere as `Class::nameBody`.
/// Inside it, `name.super(...)` runs the superclass's method.
///
/// With `override` as the last argument of any method macro, it is a compile error unless a base class
/// declares a method, or a property's accessor, with the same selector and the same types after decay.
#define CAROB_METHOD(Result, member, parameters, ...)                                                        \
    CAROB_DETAIL_METHOD(Result, member, #member, false, parameters, __VA_ARGS__)

/// Declares a method with an explicit selector, such as `"setValue:forUndefinedKey:"`.
#define CAROB_METHOD_AS(Result, member, selector, parameters, ...)                                           \
    CAROB_DETAIL_METHOD(Result, member, selector, true, parameters, __VA_ARGS__)

/// Declares a class method. In its body, `self` is the Class that received the message, and
/// `name.super(self, ...)` runs the superclass's method.
#define CAROB_CLASS_METHOD(Result, member, parameters, ...)                                                  \
    CAROB_DETAIL_CLASS_METHOD(Result, member, #member, false, parameters, __VA_ARGS__)

/// Declares a class method with an explicit selector.
#define CAROB_CLASS_METHOD_AS(Result, member, selector, parameters, ...)                                     \
    CAROB_DETAIL_CLASS_METHOD(Result, member, selector, true, parameters, __VA_ARGS__)

/// Declares the class's `load`, whose body follows. It runs once, as the program or plugin starts: after its
/// superclasses' and before any category's. It is not a message and is not inherited.
#define CAROB_LOAD()                                                                                         \
    [[gnu::constructor(101), gnu::used]] static void carobRegisterLoad_() noexcept {                         \
        carobRecord_.load = &carobLoad_;                                                                     \
    }                                                                                                        \
    [[gnu::used]] static inline const bool carobIsLoaded_ = ::carob::detail::loadClass(carobRecord_);        \
    static void carobLoad_()

/// \cond
#define CAROB_DETAIL_CLASS(Type, Base, ...)                                                                  \
    using CarobSelf = Type;                                                                                  \
    using CarobSuper = Base;                                                                                 \
    using CarobAttributes = ::carob::detail::AttributeList<__VA_ARGS__>;                                     \
    CAROB_DETAIL_SET_COUNT(0)                                                                                \
                                                                                                             \
private:                                                                                                     \
    friend struct ::carob::detail::ClassAccess;                                                              \
    template <class CarobS>                                                                                  \
    friend auto carobNearestBase_(Type*, CarobS*)                                                            \
        -> ::std::enable_if_t<!::std::is_same_v<CarobS, Type>, Type*> {                                      \
        return nullptr;                                                                                      \
    }                                                                                                        \
    [[no_unique_address]] ::carob::detail::ClassMarker<Type, Base> carobMarker_{this};

#define CAROB_DETAIL_SET_COUNT(count)                                                                        \
    [[maybe_unused]] static constexpr ::carob::detail::Index<count / ::carob::detail::rankLimit>             \
    carobHighDigit_(::carob::detail::Rank<count / ::carob::detail::rankLimit>,                               \
                    ::carob::detail::Index<count % ::carob::detail::rankLimit>) {                            \
        return {};                                                                                           \
    }                                                                                                        \
    [[maybe_unused]] static constexpr ::carob::detail::Index<count> carobMemberCount_(                       \
        ::carob::detail::Index<count / ::carob::detail::rankLimit>,                                          \
        ::carob::detail::Rank<count % ::carob::detail::rankLimit>) {                                         \
        return {};                                                                                           \
    }

#define CAROB_DETAIL_CHECK_TYPE(member, ...)                                                                 \
    static_assert(::carob::detail::checkPropertyType<::carob::detail::First<__VA_ARGS__>>(),                 \
                  "carob: the type of '" #member                                                             \
                  "' cannot be a property's; specialise carob::TypeTraits for it");

#define CAROB_DETAIL_TAG(member, text, isComplete, ...)                                                      \
    [[maybe_unused]] void carobCheck_##member() const {                                                      \
        static_assert(::std::is_same_v<decltype(this), const CarobSelf*>,                                    \
                      "carob: the class that declares '" #member "' needs CAROB_CLASS");                     \
    }                                                                                                        \
    struct CarobTag_##member {                                                                               \
        using Owner = CarobSelf;                                                                             \
        [[maybe_unused]] static constexpr ::carob::FixedString<sizeof(text)> label{text};                    \
        [[maybe_unused]] static constexpr bool isCompleteSelector = isComplete;                              \
        template <class CarobS = Owner> static constexpr ::std::size_t offset() noexcept {                   \
            _Pragma("GCC diagnostic push")                                                                   \
                _Pragma("GCC diagnostic ignored \"-Winvalid-offsetof\"") return offsetof(CarobS, member);    \
            _Pragma("GCC diagnostic pop")                                                                    \
        }                                                                                                    \
        template <class CarobS = Owner> static auto getMemberType() -> decltype(CarobS::member)*;            \
        __VA_ARGS__                                                                                          \
    };

// The assertions are in the tag because only a macro can put the property's name into their messages.
#define CAROB_DETAIL_PROPERTY_TAG(member)                                                                    \
    CAROB_DETAIL_TAG(                                                                                        \
        member, #member, false,                                                                              \
        template <bool CarobIsValid> static void checkCopy() {                                               \
            static_assert(CarobIsValid, "carob: a property cannot be copied or moved out of its object; "    \
                                        "write " #member "() to get its value");                             \
        } template <bool CarobIsValid>                                                                       \
        static void checkUpdate() {                                                                          \
            static_assert(CarobIsValid, "carob: '" #member "' is Atomic, but this operator is a separate "   \
                                        "read and write; lock a mutex and assign the new value");            \
        })

#define CAROB_DETAIL_MEMBER(member, ...)                                                                     \
    static constexpr int carobIndex_##member =                                                               \
        decltype(carobMemberCount_(carobHighDigit_(::carob::detail::Rank<::carob::detail::rankLimit>{},      \
                                                   ::carob::detail::Index<0>{}),                             \
                                   ::carob::detail::Rank<::carob::detail::rankLimit>{}))::value +            \
        1;                                                                                                   \
    static_assert(carobIndex_##member <= ::carob::detail::memberLimit,                                       \
                  "carob: a class declares at most 400 members; move some to a base class");                 \
    CAROB_DETAIL_SET_COUNT(carobIndex_##member)                                                              \
    template <class CarobS = CarobSelf>                                                                      \
    static CarobTag_##member* carobDescribe_(::carob::detail::ClassDescription& carobDescription,            \
                                             ::carob::detail::Index<carobIndex_##member>) {                  \
        __VA_ARGS__;                                                                                         \
        return nullptr;                                                                                      \
    }

#define CAROB_DETAIL_CHECK_OVERRIDE(member, specifier)                                                       \
    static_assert(::std::string_view(#specifier) == "override",                                              \
                  "carob: the argument after the parameters of '" #member "' can only be override");         \
    static_assert(::carob::detail::isSelectorInherited<decltype(member), CarobSuper>,                        \
                  "carob: '" #member "' is marked override, but no base class declares its selector; "       \
                  "check its name and its number of parameters");                                            \
    static_assert(!::carob::detail::hasMismatchedTypes<decltype(member), CarobSuper>,                        \
                  "carob: '" #member "' is marked override, but its result or parameter types differ "       \
                  "from those of the inherited method");

#define CAROB_DETAIL_METHOD(Result, member, text, isComplete, parameters, ...)                               \
    CAROB_DETAIL_TAG(member, text, isComplete)                                                               \
    CAROB_DETAIL_MEMBER(                                                                                     \
        member, decltype(CarobS::member)::Core::template describe<&CarobS::member##Body>(carobDescription))  \
    [[no_unique_address]] ::carob::Method<CarobTag_##member, Result parameters> member;                      \
    __VA_OPT__(CAROB_DETAIL_CHECK_OVERRIDE(member, __VA_ARGS__))                                             \
    Result member##Body parameters

#define CAROB_DETAIL_WITH_SELF(...) ([[maybe_unused]] ::carob::Class self __VA_OPT__(, ) __VA_ARGS__)

#define CAROB_DETAIL_CLASS_METHOD(Result, member, text, isComplete, parameters, ...)                         \
    CAROB_DETAIL_TAG(member, text, isComplete)                                                               \
    CAROB_DETAIL_MEMBER(                                                                                     \
        member, decltype(CarobS::member)::Core::template describe<&CarobS::member##Body>(carobDescription))  \
    [[maybe_unused]] static constexpr ::carob::ClassMethod<CarobTag_##member, Result parameters> member{};   \
    __VA_OPT__(CAROB_DETAIL_CHECK_OVERRIDE(member, __VA_ARGS__))                                             \
    static Result member##Body CAROB_DETAIL_WITH_SELF parameters
/// \endcond

// NOLINTEND(bugprone-macro-parentheses)
