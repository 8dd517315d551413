#pragma once

/// \file
/// Classes as values: finding, inspecting and changing them.

#include <carob/Runtime/Member.h>
#include <carob/Runtime/Receiver.h>
#include <carob/Runtime/detail/ClassHead.h>

#include <vector>

namespace carob {

class Id;
class Implementation;
class MethodSignature;
class Protocol;
struct MethodInfo;

/// A one-word handle to a class or a metaclass, or nil. A class is an object, and messages sent to it run its
/// class methods.
///
/// Threads: every function is thread-safe.
/// Errors: on a nil Class, every function except the comparisons throws nilValue.
class CAROB_EXPORT Class {
public:
    constexpr Class() noexcept = default;
    explicit Class(detail::ClassHead* head) noexcept : head_(head) {}

    /// Returns the class that `T` declares.
    template <class T> [[nodiscard]] static Class of() {
        return Class(detail::ensureRealized(T::carobRecord_));
    }

    /// Returns the class with the given `name`. Errors: unknownClass; duplicateClass if two classes have it.
    [[nodiscard]] static Class named(std::string_view name);

    /// Returns the class with the given `name`, or nil if there is none. Errors: duplicateClass.
    [[nodiscard]] static Class find(std::string_view name);

    /// Returns every valid class in the process, sorted by name. Run-time subclasses are not included.
    [[nodiscard]] static std::vector<Class> all();

    [[nodiscard]] std::string_view name() const;
    [[nodiscard]] Class superclass() const; ///< Nil for a root class.
    [[nodiscard]] Class metaclass() const;
    [[nodiscard]] bool isMetaclass() const;
    [[nodiscard]] std::size_t instanceSize() const;

    /// Whether its C++ class is polymorphic, so that an instance holds a virtual table pointer.
    [[nodiscard]] bool hasVirtualFunctions() const;

    /// Whether this class is `other` or inherits from it.
    [[nodiscard]] bool isSubclassOf(Class other) const noexcept;

    /// Returns the attributes of this class, without those of its superclasses.
    [[nodiscard]] std::span<const Attribute> attributes() const;

    /// Returns the stored members in declaration order, with inherited members first.
    [[nodiscard]] std::span<const Member> ivars() const;

    /// Returns the properties in the order of ivars(), including computed and category properties.
    [[nodiscard]] std::vector<const Member*> properties() const;

    /// Returns the declared or inherited ivar or property with the given `name`, or null.
    [[nodiscard]] const Member* member(std::string_view name) const;

    /// Returns the methods that this class itself defines, sorted by name. For class methods, use the
    /// metaclass.
    [[nodiscard]] std::vector<MethodInfo> methods() const;

    /// Whether instances have a method for `selector`. Runs `resolveInstanceMethod:` if necessary, and never
    /// forwards.
    [[nodiscard]] bool instancesRespondTo(Selector selector) const;

    /// Returns the signature of the instance method for `selector`, or nil if there is none.
    [[nodiscard]] MethodSignature signatureOf(Selector selector) const;

    /// Returns the instance method for `selector`, without its hooks. Errors: unrecognizedSelector.
    [[nodiscard]] Implementation implementationOf(Selector selector) const;

    /// Adds a method, which may override an inherited one. Returns false if this class itself already defines
    /// it.
    /// Errors: invalidArgument if `implementation` is for another class, if its argument count differs from
    /// that of `selector`, or if it would override the getter of a property that is not Dynamic.
    bool addMethod(Selector selector, const Implementation& implementation) const;

    /// Adds or replaces a method of this class, and returns the previous implementation or nil. Superclasses
    /// are not changed. Errors: as addMethod().
    Implementation replaceMethod(Selector selector, const Implementation& implementation) const;

    /// Swaps two methods in this class only, even if it inherits them. Errors: unrecognizedSelector.
    void exchangeMethods(Selector first, Selector second) const;

    /// Adopts `protocol`. Errors: invalidArgument if instances lack a required method.
    void addProtocol(Protocol protocol) const;
    [[nodiscard]] std::vector<Protocol> protocols() const; ///< Without inherited protocols.
    [[nodiscard]] bool conformsTo(Protocol protocol) const;

    /// Whether instantiate() can work: the class has a default constructor and is not disposed of.
    [[nodiscard]] bool canInstantiate() const;

    /// Creates an instance. Errors: unsupported unless canInstantiate(); any exception from the constructor.
    [[nodiscard]] Id instantiate() const;

    [[nodiscard]] bool isNil() const noexcept { return head_ == nullptr; }
    explicit operator bool() const noexcept { return !isNil(); }
    operator Receiver() const noexcept { return head_; }
    [[nodiscard]] detail::ClassHead* head() const noexcept { return head_; }

    friend bool operator==(Class, Class) noexcept = default;

private:
    detail::ClassHead* head_ = nullptr;
};

namespace detail {
CAROB_EXPORT Class classOfImmediate(Word word);
}

/// Returns the object's real class, which is a run-time subclass while it is observed or hooked; nil for nil.
[[nodiscard]] inline Class classOf(Receiver object) {
    if (const Instance* instance = object.instance()) [[likely]]
        return Class(detail::Header::isa(*instance).load(std::memory_order_acquire));
    return object.isNil() ? Class() : detail::classOfImmediate(object.word());
}

/// Returns the object's class, ignoring any run-time subclass; nil for nil. Sends no message.
[[nodiscard]] inline Class originalClassOf(Receiver object) {
    const Class real = classOf(object);
    return real ? Class(real.head()->original) : real;
}

/// Changes an object's class. Its observers and hooks remain in effect.
/// Errors: invalidArgument unless both classes have the same members and the same virtual functions.
CAROB_EXPORT void setClass(Receiver object, Class newClass);

} // namespace carob

template <> struct std::hash<carob::Class> {
    std::size_t operator()(carob::Class cls) const noexcept {
        return carob::detail::toWord(cls.head()) >> 6U;
    }
};
