#pragma once

/// \file
/// Compile errors for calling a member of a property's value on the property itself.

namespace carob::detail {

// GCC and clang accept C++26's `delete("message")` in C++23. A deleted function, unlike a static_assert, does
// not satisfy a requirement, so generic code such as `std::ranges::size` uses its next alternative.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wc++26-extensions"

/// A base of every property. All stored properties share the instantiation for `void`, so that it is compiled
/// once. A computed property passes its tag, because empty members share an address only if their bases
/// differ.
template <class Tag> struct PropertyDiagnostics {
    void size(auto&&...) const = delete ("carob: write property().size()");
    void length(auto&&...) const = delete ("carob: write property().length()");
    void empty(auto&&...) const = delete ("carob: write property().empty()");
    void front(auto&&...) const = delete ("carob: write property().front()");
    void back(auto&&...) const = delete ("carob: write property().back()");
    void first(auto&&...) const = delete ("carob: write property().first()");
    void last(auto&&...) const = delete ("carob: write property().last()");
    void at(auto&&...) const = delete ("carob: write property().at(...)");
    void data(auto&&...) const = delete ("carob: write property().data()");
    void find(auto&&...) const = delete ("carob: write property().find(...)");
    void contains(auto&&...) const = delete ("carob: write property().contains(...)");
    void count(auto&&...) const = delete ("carob: write property().count(...)");
    void c_str(auto&&...) const = delete ("carob: write property().c_str()");
    void substr(auto&&...) const = delete ("carob: write property().substr(...)");
    void starts_with(auto&&...) const = delete ("carob: write property().starts_with(...)");
    void ends_with(auto&&...) const = delete ("carob: write property().ends_with(...)");
    void utf8(auto&&...) const = delete ("carob: write property().utf8()");
    void has_value(auto&&...) const = delete ("carob: write property().has_value()");
    void value(auto&&...) const = delete ("carob: write property().value()");
    void value_or(auto&&...) const = delete ("carob: write property().value_or(...)");
    void get(auto&&...) const = delete ("carob: write property().get()");
    void lock(auto&&...) const = delete ("carob: write property().lock()");
    void isNil(auto&&...) const = delete ("carob: write property().isNil()");

    void operator[](auto&&...) const =
        delete ("carob: write property()[index] to read, or property.replace(index, value) to write");
    void push_back(auto&&...) const = delete ("carob: write property.append(element)");
    void emplace_back(auto&&...) const = delete ("carob: write property.append(element)");
    void push_front(auto&&...) const = delete ("carob: write property.insert(0, element)");
    void emplace_front(auto&&...) const = delete ("carob: write property.insert(0, element)");
    void emplace(auto&&...) const =
        delete ("carob: write property.insert(...), or property = value for an optional");
    void try_emplace(auto&&...) const = delete ("carob: write property.insert(key, value)");
    void insert_or_assign(auto&&...) const = delete ("carob: write property.replace(key, value)");
    void pop_back(auto&&...) const = delete ("carob: write property.remove(property().size() - 1)");
    void pop_front(auto&&...) const = delete ("carob: write property.remove(0)");
    void erase(auto&&...) const = delete ("carob: write property.remove(index) or property.remove(key)");
    void removeAt(auto&&...) const = delete ("carob: write property.remove(index)");
    void clear(auto&&...) const = delete ("carob: write property = {}");
    void reset(auto&&...) const = delete ("carob: write property = {}");
    void assign(auto&&...) const = delete ("carob: write property = value");
    void
    resize(auto&&...) const = delete ("carob: write property.modify([](auto& value) { value.resize(...); })");
    void reserve(auto&&...) const =
        delete ("carob: write property.modify([](auto& value) { value.reserve(...); })");
    void
    sort(auto&&...) const = delete ("carob: write property.modify([](auto& value) { value.sort(...); })");
};

#pragma GCC diagnostic pop

} // namespace carob::detail
