#pragma once

/// \file
/// The templates behind CAROB_CLASS.

#include <carob/Runtime/detail/ClassDescription.h>

namespace carob::detail {

/// Members number themselves as they are declared: each adds overloads that take a higher Rank than those
/// before it, so the best overload for the highest Rank gives the count so far. The count has two digits in
/// base `rankLimit`, because the cost of overload resolution grows quadratically with the depth of a Rank.
inline constexpr int rankLimit = 20;
inline constexpr int memberLimit = rankLimit * rankLimit;
/// \cond
template <int N> struct Rank : Rank<N - 1> {};
template <> struct Rank<0> {};
/// \endcond
template <int N> using Index = std::integral_constant<int, N>;

template <class T, class...> using First = T;
template <class... Tags> struct TagList;
template <class... A> struct AttributeList {
    template <class Subject> static constexpr std::span<const Attribute> of() {
        return attributesOf<Subject, A...>();
    }
};

template <class T, class... Attributes>
void describeIvar(ClassDescription& description, std::string_view name, std::size_t offset) {
    static_assert(!hasAttribute<Atomic, Attributes...> && !hasAttribute<Copy, Attributes...> &&
                      !hasAttribute<Dynamic, Attributes...>,
                  "carob: Atomic, Copy and Dynamic need accessors; use CAROB_PROPERTY");
    if constexpr (PropertyType<T>)
        description.addStored(name, typeOf<T>(), offset, attributesOf<T, Attributes...>(), nullptr);
}

/// Moves an object that has a side record to a class, keeping it in a run-time subclass if it is in one.
CAROB_EXPORT void reclass(Instance& object, ClassHead* cls);

/// Runs the class's `load`, after its superclasses', unless it has run.
CAROB_EXPORT bool loadClass(ClassRecord& record);

/// The runtime's access to a declared class, of which it is a friend.
struct ClassAccess {
    template <class T> static void construct(void* memory) { ::new (memory) T(); }
    template <class T> static std::size_t destroy(Instance& object) {
        T& typed = static_cast<T&>(object);
        std::size_t size = sizeof(T);
        if constexpr (requires { typed.carobExtraBytes(); })
            size += typed.carobExtraBytes();
        typed.T::~T();
        return size;
    }

    template <class T> static std::ptrdiff_t headerOffset() noexcept {
        // Converting to a non-virtual base adds a constant and reads nothing, so any aligned address will do.
        constexpr std::uintptr_t anywhere = 1U << 16U;
        return static_cast<std::ptrdiff_t>(toWord(reinterpret_cast<T*>(anywhere)) -
                                           anywhere); // NOLINT(performance-no-int-to-ptr)
    }

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Winvalid-offsetof"
    template <class T> static constexpr std::size_t dataSize() noexcept {
        if constexpr (std::is_polymorphic_v<T>) {
            return 0;
        } else {
            struct Probe {
                [[no_unique_address]] T object;
                char after;
            };
            return offsetof(Probe, after);
        }
    }

    template <class T> static Instance& markedObject(void* marker) noexcept {
        return *reinterpret_cast<T*>(static_cast<std::byte*>(marker) - offsetof(T, carobMarker_));
    }
#pragma GCC diagnostic pop

    template <class T> static void checkSuperclass() {
        using Super = typename T::CarobSuper;
        static_assert(std::is_convertible_v<T*, Instance*>,
                      "carob: a class must derive publicly from Object");
        static_assert(std::is_same_v<typename Super::CarobSelf, Super>,
                      "carob: this class's base has no CAROB_CLASS");
        static_assert(
            std::is_same_v<decltype(carobNearestBase_(static_cast<T*>(nullptr), static_cast<T*>(nullptr))),
                           Super*>,
            "carob: the second argument of CAROB_CLASS must be the class's direct base");
    }

    template <class T> static consteval auto getMemberIndexes() {
        using Count = decltype(T::carobMemberCount_(T::carobHighDigit_(Rank<rankLimit>{}, Index<0>{}),
                                                    Rank<rankLimit>{}));
        return std::make_integer_sequence<int, Count::value>();
    }

    template <class T, int... I> static auto getMemberTags(std::integer_sequence<int, I...>) {
        return static_cast<TagList<std::remove_pointer_t<decltype(T::carobDescribe_(
            std::declval<ClassDescription&>(), Index<I + 1>{}))>...>*>(nullptr);
    }

    /// Its return type lists the tags of the members that `T` itself declares.
    template <class T> static auto getMemberTags() { return getMemberTags<T>(getMemberIndexes<T>()); }

    template <class T, int... I>
    static void describeMembers([[maybe_unused]] ClassDescription& description,
                                std::integer_sequence<int, I...>) {
        [[maybe_unused]] const bool inOrder[]{true,
                                              (T::carobDescribe_(description, Index<I + 1>{}), true)...};
    }

    template <class T> static void describe(ClassDescription& description) {
        ClassLayout layout{sizeof(T), dataSize<T>(), alignof(T), headerOffset<T>()};
        if constexpr (!std::is_abstract_v<T>)
            layout.destroy = destroy<T>;
        if constexpr (requires(void* memory) { ::new (memory) T(); })
            layout.construct = construct<T>;
        ClassRecord* superclass = nullptr;
        if constexpr (!std::is_same_v<typename T::CarobSuper, Instance>) {
            checkSuperclass<T>();
            superclass = &T::CarobSuper::carobRecord_;
        }
        description.begin(superclass, layout, T::CarobAttributes::template of<T>());
        describeMembers<T>(description, getMemberIndexes<T>());
    }
};

/// A class's first member, which takes no space. It does for `isa` what C++ does for the virtual table
/// pointer: while a constructor or destructor runs, the object is of that function's class.
template <class T, class Super> struct ClassMarker {
    explicit ClassMarker(Instance* object) {
        if (Header::side(*object).load(std::memory_order_relaxed) == 0) [[likely]]
            Header::isa(*object).store(ensureRealized(T::carobRecord_), std::memory_order_release);
        else
            reclass(*object, ensureRealized(T::carobRecord_));
    }
    ClassMarker(const ClassMarker&) = delete;
    ~ClassMarker() {
        if constexpr (!std::is_same_v<Super, Instance>)
            Header::isa(ClassAccess::markedObject<T>(this))
                .store(ensureRealized(Super::carobRecord_), std::memory_order_release);
    }
};

} // namespace carob::detail
