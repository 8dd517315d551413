#pragma once

/// \file
/// Named sets of methods.

#include <carob/Runtime/FixedString.h>
#include <carob/Runtime/MethodSignature.h>

namespace carob {

namespace detail {
struct ProtocolData;
}

/// One method that a protocol names.
struct ProtocolMethod {
    Selector selector;
    MethodSignature signature;
    bool isRequired = true;
};

/// A one-word handle to a named set of methods, which is never freed. Thread-safe.
class CAROB_EXPORT Protocol {
public:
    /// Returns the protocol that the DeclareProtocol type `P` describes.
    template <class P> [[nodiscard]] static Protocol of() { return P::protocol(); }

    /// Creates a protocol, or returns the existing one with that `name`.
    /// Errors: invalidArgument if the existing protocol has different methods or inherits different
    /// protocols.
    [[nodiscard]] static Protocol define(std::string_view name, std::vector<ProtocolMethod> methods,
                                         std::vector<Protocol> inherited = {});

    /// Returns the protocol with the given `name`, if it has been defined or used.
    [[nodiscard]] static std::optional<Protocol> find(std::string_view name);

    [[nodiscard]] std::string_view name() const noexcept;
    [[nodiscard]] std::span<const ProtocolMethod> methods() const noexcept; ///< Inherited methods first.
    [[nodiscard]] std::span<const Protocol> inherited() const noexcept;

    /// Whether this protocol is `other` or inherits from it.
    [[nodiscard]] bool conformsTo(Protocol other) const noexcept;

    friend bool operator==(Protocol, Protocol) noexcept = default;

private:
    explicit Protocol(const detail::ProtocolData* data) noexcept : data_(data) {}

    const detail::ProtocolData* data_;
};

namespace detail {

template <FixedString Name> struct SelectorTag {};

template <FixedString Name, class F, bool IsRequired> struct ProtocolEntry {
    static F* typeOf(SelectorTag<Name>);
    static void addTo(std::vector<ProtocolMethod>& methods, std::vector<Protocol>&) {
        methods.push_back({Name.view(), MethodSignature::of<F>(), IsRequired});
    }
};

} // namespace detail

/// A method that every adopting class must have: `RequiredMethod<"draw:", void(int)>`.
template <FixedString Name, class F> using RequiredMethod = detail::ProtocolEntry<Name, F, true>;

/// A method that an adopting class may have.
template <FixedString Name, class F> using OptionalMethod = detail::ProtocolEntry<Name, F, false>;

/// Describes a protocol. Each entry is a RequiredMethod, an OptionalMethod or a protocol to inherit.
///
///     using Shape = DeclareProtocol<"Shape", RequiredMethod<"area", double()>,
///                                   OptionalMethod<"draw", void()>>;
template <FixedString Name, class... Entries> struct DeclareProtocol : Entries... {
    /// \cond
    using Entries::typeOf...;
    static void typeOf(detail::SelectorTag<Name>, int);
    static void addTo(std::vector<ProtocolMethod>&, std::vector<Protocol>& inherited) {
        inherited.push_back(protocol());
    }
    /// \endcond

    static Protocol protocol() {
        static const Protocol defined = [] {
            std::vector<ProtocolMethod> methods;
            std::vector<Protocol> inherited;
            (Entries::addTo(methods, inherited), ...);
            return Protocol::define(Name.view(), std::move(methods), std::move(inherited));
        }();
        return defined;
    }
};

/// Whether protocol `P` names the selector.
template <class P, FixedString Name>
concept ProtocolHas = requires { P::typeOf(detail::SelectorTag<Name>{}); };

/// The function type that protocol `P` gives the selector.
template <class P, FixedString Name>
using ProtocolMethodType = std::remove_pointer_t<decltype(P::typeOf(detail::SelectorTag<Name>{}))>;

/// A class attribute: `CAROB_CLASS(Circle, Object, Adopts<Shape>)`.
/// Errors: the class's first use throws invalidArgument if it lacks a required method.
template <class P> struct Adopts {
    /// \cond
    static constexpr Protocol (*getter)() = &P::protocol;
    static constexpr Attribute attribute{"adopts", {}, &getter};
    /// \endcond
};

} // namespace carob
