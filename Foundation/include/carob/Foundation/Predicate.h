#pragma once

/// \file
/// Boolean conditions on objects, parsed from text or given as a function.

#include <carob/Foundation/Dictionary.h>
#include <carob/Foundation/detail/Borrowed.h>
#include <carob/Runtime/TypeTraits.h>

#include <functional>
#include <memory>

namespace carob {

namespace detail {
struct PredicateTerm;
struct QueryNode;

template <class R, class P> P deduceParameter(std::function<R(P)>);

/// Returns `object`. Errors: nilValue.
CAROB_EXPORT const Id& requireTestedObject(const Id& object);

/// Calls `test` with `object`, converted to the type of its parameter.
template <class F> bool invokeObjectTest(const F& test, const Id& object) {
    if constexpr (requires { deduceParameter(std::function(test)); }) {
        using Parameter = std::remove_cvref_t<decltype(deduceParameter(std::function(test)))>;
        if constexpr (std::is_base_of_v<Instance, Parameter>)
            return test(*requireTestedObject(object).as<Ref<Parameter>>());
        else if constexpr (std::is_convertible_v<const Id&, Parameter>)
            return test(object);
        else
            return test(object.as<Parameter>());
    } else {
        return test(object);
    }
}
} // namespace detail

/// A condition on an object, written in Cocoa's predicate format:
///
///     Predicate adults("age >= %@ AND name BEGINSWITH[cd] 'z'", 18);
///
/// Each `%@` takes the next argument as a value, and each `%K` takes it as a key path. Arguments are never
/// parsed as predicate text. Keys reach properties, ivars and dictionary entries, but no other methods.
///
/// A predicate is a property type. Archives, JSON and the object store hold it as its text, which can name
/// only the built-in functions. Errors: unsupported when one is encoded that contains a function object, or
/// an argument that has no literal form. Threads: immutable, and safe to use from any thread.
class CAROB_EXPORT Predicate {
public:
    /// Creates a predicate that is always true.
    Predicate() noexcept = default;

    /// Parses `format` with `arguments` for its placeholders. Errors: those of parse().
    template <class... A>
    explicit Predicate(std::string_view format, const A&... arguments)
        : Predicate(parse(format, std::array<Id, sizeof...(A)>{Id(arguments)...})) {}

    /// Creates a predicate that calls `test`. Its parameter is an Id, a Ref, a reference to a model, or a
    /// value type such as `int`; evaluating an object of another type throws typeMismatch.
    ///
    ///     Predicate adults([](const Person& person) { return person.age() >= 18; });
    template <class F>
        requires(!std::is_same_v<F, Predicate> && !std::is_convertible_v<F, std::string_view> &&
                 (requires(F f) { std::function(f); } || std::is_invocable_r_v<bool, const F&, const Id&>))
    explicit Predicate(F test)
        : Predicate(fromFunction([test = std::move(test)](Receiver object) {
              return detail::invokeObjectTest(test, *detail::Borrowed<Id>(object.word()));
          })) {}

    /// Errors: syntax, with the line and column; invalidArgument unless each placeholder has one argument;
    /// limitExceeded past 64 levels of nesting.
    [[nodiscard]] static Predicate parse(std::string_view format, std::span<const Id> arguments = {});

    /// Returns a copy in which each `$name` that is a key of `variables` is replaced by its value.
    [[nodiscard]] Predicate withVariables(const Dictionary& variables) const;

    /// Returns whether `object` satisfies the predicate. Errors: undefinedKey; typeMismatch for operands that
    /// cannot be compared, such as a string and a number; missingKey for an unbound variable.
    [[nodiscard]] bool evaluate(Receiver object) const;
    [[nodiscard]] bool operator()(Receiver object) const { return evaluate(object); }

    /// Returns the matching elements, in order. A collection's `filtered` and `removeIf` also take a
    /// predicate.
    [[nodiscard]] Array filter(const AnyArray& elements) const { return elements.filtered(*this); }
    template <class H> [[nodiscard]] std::vector<H> filter(const std::vector<H>& elements) const {
        std::vector<H> passed;
        for (const H& element : elements)
            if (evaluate(element))
                passed.push_back(element);
        return passed;
    }

    /// Returns text that parses to an equivalent predicate, provided that it contains no function object and
    /// every argument has a literal form.
    [[nodiscard]] std::string description() const;

    [[nodiscard]] Predicate operator&&(const Predicate& other) const;
    [[nodiscard]] Predicate operator||(const Predicate& other) const;
    [[nodiscard]] Predicate operator!() const;

    /// Whether both have the same structure, operators, options and equal constants. The spelling of the text
    /// does not matter. A predicate that was created from a function equals only its copies.
    [[nodiscard]] bool operator==(const Predicate& other) const;

    /// Returns a hash that is the same for equal predicates.
    [[nodiscard]] std::size_t hash() const;

private:
    friend struct detail::PredicateTerm;
    friend struct TypeTraits<Predicate>;

    using Node = std::shared_ptr<const detail::QueryNode>;

    [[nodiscard]] static Predicate fromFunction(std::move_only_function<bool(Receiver) const> test);
    [[nodiscard]] static Predicate of(Node root) noexcept;
    [[nodiscard]] const Node& root() const;

    Node root_;
};

CAROB_EXPORT std::ostream& operator<<(std::ostream& stream, const Predicate& predicate);

/// \cond
template <> struct TypeTraits<Predicate> {
    CAROB_EXPORT static std::string encode(const Predicate& predicate);
    static Predicate decode(const std::string& text) { return Predicate::parse(text); }
};
/// \endcond

} // namespace carob

/// \cond
template <> struct std::hash<carob::Predicate> {
    std::size_t operator()(const carob::Predicate& predicate) const { return predicate.hash(); }
};
/// \endcond
