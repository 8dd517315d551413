#pragma once

/// \file
/// Creating a class at run time.

#include <carob/Runtime/Protocol.h>
#include <carob/Runtime/detail/Accessors.h>

namespace carob {

/// Creates a class at run time, which supports key-value coding, observing and archiving as a declared class
/// does. The class exists only after registerClass(). A builder is not thread-safe.
///
///     Class point = ClassBuilder("Point", Class::of<Object>()).addProperty<double>("x").registerClass();
class CAROB_EXPORT ClassBuilder {
public:
    ClassBuilder(std::string_view name, Class superclass);

    /// Adds an ivar with no accessors.
    template <PropertyType T, class... Attributes>
    ClassBuilder& addIvar(std::string_view name, const T& initial = T()) {
        members_.push_back(
            {std::string(name), {typeOf<T>(), &initial}, detail::attributesOf<T, Attributes...>(), {}});
        return *this;
    }

    /// Adds an ivar with a getter and, unless it is ReadOnly, a setter.
    template <PropertyType T, class... Attributes>
    ClassBuilder& addProperty(std::string_view name, const T& initial = T()) {
        addIvar<T, Attributes...>(name, initial);
        members_.back().accessors = detail::makeAccessors<T, Attributes...>();
        return *this;
    }

    ClassBuilder& addMethod(Selector selector, Implementation implementation);
    ClassBuilder& addClassMethod(Selector selector, Implementation implementation);
    ClassBuilder& addProtocol(Protocol protocol);

    /// Creates and registers the class.
    /// Errors: duplicateClass; invalidArgument for a duplicate member, a method that Class::addMethod() would
    /// reject, a missing required method, or a superclass that cannot be extended.
    Class registerClass() const;

private:
    struct PendingMember {
        std::string name;
        detail::AnyValue initial;
        std::span<const Attribute> attributes;
        std::optional<detail::Accessors> accessors;
    };
    struct PendingMethod {
        Selector selector;
        Implementation implementation;
        bool isClassMethod;
    };

    std::string name_;
    Class superclass_;
    std::vector<PendingMember> members_;
    std::vector<PendingMethod> methods_;
    std::vector<Protocol> protocols_;
};

/// Unregisters a class that a ClassBuilder created, and destroys its closures. A Class that still refers to
/// it remains valid, but has no methods and cannot be instantiated.
/// Errors: invalidArgument for a declared class; invalidState while it has instances or subclasses.
CAROB_EXPORT void disposeClass(Class cls);

} // namespace carob
