#pragma once

/// \file
/// The members that the property macros declare.

#include <carob/Runtime/Observation.h>
#include <carob/Runtime/detail/ClassDescription.h>
#include <carob/Runtime/detail/CollectionEditor.h>
#include <carob/Runtime/detail/PropertyAdapters.h>
#include <carob/Runtime/detail/PropertyDiagnostics.h>
#include <carob/Runtime/detail/SnapshotIterator.h>

#include <initializer_list>

namespace carob {

/// The operators that stored and computed properties share. Every write sends the setter.
///
/// A property computes its object's address from its own, so it exists only as a member of that object:
/// copying or moving one is a compile error. Compound assignment, `++` and `--` are a read followed by a
/// write, and are compile errors on an Atomic property.
///
/// A property formats, tests as a condition and is a read-only range if its value does. Call the value's
/// other members on the result of a read: `s->name().size()`.
template <class Self, class Tag, class T, class... Attributes>
class PropertyOperations
    : public detail::PropertyDiagnostics<std::conditional_t<detail::isComputedProperty<Self>, Tag, void>> {
public:
    using Value = T;
    using Owner = typename Tag::Owner;

    /// Returns the property's name.
    static constexpr std::string_view key() noexcept { return Tag::label.view(); }

    /// Tests a value such as a Ref or an optional: `if (s->school)`. An optional `bool` is excluded, because
    /// `std::optional<bool>(s->flag)` would use this conversion instead of copying the value.
    explicit operator bool() const
        requires(std::is_class_v<T> && std::is_constructible_v<bool, const T&> &&
                 !std::is_same_v<T, std::optional<bool>>)
    {
        return static_cast<bool>(self()());
    }

    /// \cond
    // Converts a string to a `std::filesystem::path`, which would otherwise need two conversions.
    template <class Path>
        requires std::is_same_v<T, std::string> && requires { Path::preferred_separator; }
    operator Path() const {
        return Path(self()());
    }
    /// \endcond

    /// Accesses the target of a Ref, an optional or a smart pointer: `s->school->name()`.
    decltype(auto) operator->() const
        requires requires(const T& value) { value.operator->(); }
    {
        return self()();
    }

    /// Returns the value's constant iterator. If the property is Atomic, Dynamic or computed, returns a
    /// single-pass iterator that owns the result of one read.
    [[nodiscard]] auto begin() const
        requires detail::IterableValue<T>
    {
        if constexpr (Self::isReadInPlace)
            return self()().begin();
        else
            return detail::SnapshotIterator<T>(self()());
    }

    /// Returns the end of the range that begin() starts.
    [[nodiscard]] auto end() const
        requires detail::IterableValue<T>
    {
        if constexpr (Self::isReadInPlace)
            return self()().end();
        else
            return std::default_sentinel;
    }

    /// \cond
    // Not deleted, so that the compiler's message can name the property and the correction.
    PropertyOperations(const PropertyOperations&) { Tag::template checkCopy<false>(); }

    // Assignment returns void because an observer of the write may have released the last reference to the
    // object. NOLINTBEGIN(misc-unconventional-assign-operator)
    void operator=(T value) { write(std::move(value)); }

    template <detail::AnyProperty P>
        requires std::is_convertible_v<const typename P::Value&, T>
    void operator=(const P& other) {
        write(other());
    }
    // NOLINTEND(misc-unconventional-assign-operator)

    PropertyOperations& operator=(const PropertyOperations&)
        requires false;

    template <class U> void operator+=(const U& other) {
        update([&](T& value) { value += other; });
    }
    template <class U> void operator-=(const U& other) {
        update([&](T& value) { value -= other; });
    }
    template <class U> void operator*=(const U& other) {
        update([&](T& value) { value *= other; });
    }
    template <class U> void operator/=(const U& other) {
        update([&](T& value) { value /= other; });
    }
    template <class U> void operator%=(const U& other) {
        update([&](T& value) { value %= other; });
    }
    template <class U> void operator|=(const U& other) {
        update([&](T& value) { value |= other; });
    }
    template <class U> void operator&=(const U& other) {
        update([&](T& value) { value &= other; });
    }
    template <class U> void operator^=(const U& other) {
        update([&](T& value) { value ^= other; });
    }
    void operator++() {
        update([](T& value) { ++value; });
    }
    void operator--() {
        update([](T& value) { --value; });
    }
    T operator++(int) {
        T oldValue = self()();
        ++*this;
        return oldValue;
    }
    T operator--(int) {
        T oldValue = self()();
        --*this;
        return oldValue;
    }

    // Numbers and enums compare through the conversion to `T`, with the language's own rules.
    template <class U>
        requires(!std::is_scalar_v<T> && !detail::AnyProperty<U>) &&
                requires(const T& value, const U& other) { value == other; }
    bool operator==(const U& other) const {
        return self()() == other;
    }
    template <class OtherSelf, class OtherTag, class U, class... OtherAttributes>
    bool operator==(const PropertyOperations<OtherSelf, OtherTag, U, OtherAttributes...>& other) const {
        return self()() == static_cast<const OtherSelf&>(other)();
    }
    template <class U>
        requires(!std::is_scalar_v<T> && !detail::AnyProperty<U>) &&
                requires(const T& value, const U& other) { value <=> other; }
    auto operator<=>(const U& other) const {
        return self()() <=> other;
    }
    /// \endcond

protected:
    PropertyOperations() = default;

    [[nodiscard]] Instance* owner() const noexcept { return detail::getMemberOwner<Tag>(&self()); }

    [[nodiscard]] T readByMessage() const {
        return detail::dispatch<T>(detail::site<Tag::label, T>, owner());
    }

private:
    [[nodiscard]] const Self& self() const noexcept { return static_cast<const Self&>(*this); }

    [[gnu::always_inline]] void write(T value) {
        static_assert(!detail::hasAttribute<ReadOnly, Attributes...>,
                      "carob: this property is ReadOnly; its class changes it with store()");
        detail::dispatch<void>(detail::site<detail::setterName(Tag::label), void, T>, owner(),
                               detail::toAbiArgument(std::move(value)));
    }

    template <class F> void update(F change) {
        // The setter runs hooks and observers, so no lock can be held from the read until the write.
        if constexpr (detail::hasAttribute<Atomic, Attributes...>)
            Tag::template checkUpdate<false>();
        T value = self()();
        change(value);
        write(std::move(value));
    }
};

/// The member that CAROB_PROPERTY declares. It has the size of `T`.
///
/// `s->age()` reads the ivar directly, and `s->age = 1` sends `setAge:`. The collection functions change the
/// ivar in place and notify observers of the changed elements; they do not send the setter. Errors:
/// outOfRange for an index or a range outside the collection.
template <class Tag, class T, class... Attributes>
class Property : public PropertyOperations<Property<Tag, T, Attributes...>, Tag, T, Attributes...> {
    static constexpr bool isAtomic = detail::hasAttribute<Atomic, Attributes...>;
    static constexpr bool isDynamic = detail::hasAttribute<Dynamic, Attributes...>;
    using Operations = PropertyOperations<Property, Tag, T, Attributes...>;

public:
    /// Whether a read returns a reference to the ivar instead of a copy.
    static constexpr bool isReadInPlace = !isAtomic && !isDynamic;
    using Read = std::conditional_t<isReadInPlace, const T&, T>;

    /// \cond
    static constexpr bool hasGeneratedSetter = !detail::hasAttribute<ReadOnly, Attributes...>;

    // Both constructors are compile errors when used. The second is selected by `auto copy{object->items}`.
    Property(const Property&) = default;
    template <std::same_as<Property> P> Property(std::initializer_list<P>) {
        Tag::template checkCopy<false>();
    }
    /// \endcond

    using Operations::operator=;
    Property& operator=(const Property&)
        requires false;

    /// Returns the value. An Atomic property's copy is const, because a change to the copy would be lost.
    std::conditional_t<isAtomic && std::is_class_v<T>, const T, Read> operator()() const {
        if constexpr (isDynamic)
            return this->readByMessage();
        else
            return stored();
    }
    operator Read() const { return (*this)(); }

    /// Returns the target of a Ref, an optional or a smart pointer: `*s->nickname`.
    decltype(auto) operator*() const
        requires isReadInPlace && requires(const T& value) { *value; }
    {
        return *value_;
    }

    /// Returns the ivar without sending the getter. The getter of a Dynamic property uses this.
    [[nodiscard]] std::conditional_t<isAtomic, T, const T&> stored() const {
        if constexpr (isAtomic)
            return detail::loadAtomically(value_);
        else
            return value_;
    }

    /// Sets the ivar without sending the setter or notifying observers. Use it in a custom setter, or between
    /// willChangeValueForKey() and didChangeValueForKey().
    void store(T value) {
        if constexpr (isAtomic)
            detail::exchangeAtomically(value_, value);
        else
            std::swap(value_, value);
    }

    /// Calls `change` with a mutable reference to the value. Observers receive a ChangeKind::setting.
    template <std::invocable<T&> F> void modify(F change) {
        edit({}, [&] { change(value_); });
    }

    /// Appends `element` to a sequence.
    template <detail::EditableSequence U = T>
    void append(typename detail::SequenceEditor<U>::Element element) {
        insert<U>(value_.size(), std::move(element));
    }

    /// \cond
    template <class U>
        requires(!detail::EditableSequence<T>)
    void append(const U&) {
        static_assert(false, "carob: append() is for sequences; write property += text "
                             "for a string, or property.insert(element) for a set");
    }
    /// \endcond

    /// Inserts `element` into a sequence at `index`.
    template <detail::EditableSequence U = T>
    void insert(std::size_t index, typename detail::SequenceEditor<U>::Element element) {
        editRange({ChangeKind::insertion, index, 1}, 0,
                  [&] { detail::SequenceEditor<U>::insert(value_, index, std::move(element)); });
    }

    /// Inserts `elements` into a sequence at `index`, as one change.
    template <detail::EditableSequence U = T>
    void insertAll(std::size_t index, std::vector<typename detail::SequenceEditor<U>::Element> elements) {
        editRange({ChangeKind::insertion, index, elements.size()}, 0,
                  [&] { detail::SequenceEditor<U>::insertAll(value_, index, std::move(elements)); });
    }

    /// Removes `count` elements from a sequence, starting at `index`.
    template <detail::EditableSequence U = T> void remove(std::size_t index, std::size_t count = 1) {
        editRange({ChangeKind::removal, index, count}, count,
                  [&] { detail::SequenceEditor<U>::remove(value_, index, count); });
    }

    /// Replaces the element at `index` of a sequence.
    template <detail::EditableSequence U = T>
    void replace(std::size_t index, typename detail::SequenceEditor<U>::Element element) {
        editRange({ChangeKind::replacement, index, 1}, 1,
                  [&] { detail::SequenceEditor<U>::replace(value_, index, std::move(element)); });
    }

    /// Calls `change` with a mutable reference to the element at `index` of a vector, a deque or a list.
    template <class F>
        requires detail::StandardSequence<T>
    void modify(std::size_t index, F change) {
        editRange({ChangeKind::replacement, index, 1}, 1,
                  [&] { change(*detail::SequenceEditor<T>::getIterator(value_, index)); });
    }

    /// Inserts `element` into a set. Returns false if the set already contains it.
    template <detail::UniqueKeyed U = T>
        requires(!detail::MapLike<U>)
    bool insert(typename U::key_type element) {
        if (value_.contains(element))
            return false;
        edit({.kind = ChangeKind::insertion, .key = &element}, [&] { value_.insert(element); });
        return true;
    }

    /// Inserts the key `entry` into a map. Returns false, and changes nothing, if the map already contains
    /// it.
    template <detail::MapLike U = T> bool insert(typename U::key_type entry, typename U::mapped_type value) {
        if (value_.contains(entry))
            return false;
        replace<U>(std::move(entry), std::move(value));
        return true;
    }

    /// Sets the value for the key `entry` of a map, inserting the key if it is absent.
    template <detail::MapLike U = T> void replace(typename U::key_type entry, typename U::mapped_type value) {
        edit(
            {.kind = value_.contains(entry) ? ChangeKind::replacement : ChangeKind::insertion, .key = &entry},
            [&] { value_.insert_or_assign(entry, std::move(value)); });
    }

    /// Removes an element from a set, or a key from a map. Returns false if it is absent.
    template <detail::UniqueKeyed U = T> bool remove(typename U::key_type entry) {
        if (!value_.contains(entry))
            return false;
        edit({.kind = ChangeKind::removal, .key = &entry}, [&] { value_.erase(entry); });
        return true;
    }

    /// \cond
    static void describe(detail::ClassDescription& description) {
        if constexpr (PropertyType<T>) {
            const detail::Accessors accessors = detail::makeAccessors<T, Attributes...>();
            description.addStored(Operations::key(), typeOf<T>(), Tag::offset(),
                                  detail::attributesOf<T, Attributes...>(), &accessors);
        }
    }
    /// \endcond

private:
    /// \cond
    friend typename Tag::Owner;
    /// \endcond

    Property() = default;

    /// Sets the initial value without sending the setter.
    template <class U = T>
        requires(!std::is_same_v<std::remove_cvref_t<U>, Property>) && std::is_constructible_v<T, U>
    Property(U&& initial) : value_(std::forward<U>(initial)) {}
    template <class U = T>
    Property(std::initializer_list<typename U::value_type> initial) : value_(initial) {}

    template <class F> void edit(const detail::Edit& change, const F& perform) {
        static_assert(!detail::hasAttribute<ReadOnly, Attributes...>,
                      "carob: this property is ReadOnly; its class changes it with store()");
        static_assert(!isAtomic, "carob: an Atomic property cannot be edited in place; assign a new value");
        Instance& object = *this->owner();
        if (detail::mayHaveEditObservers(object)) [[unlikely]]
            detail::editIvar(object,
                             reinterpret_cast<std::byte*>(&value_) - reinterpret_cast<std::byte*>(&object),
                             change, perform);
        else
            perform();
    }

    template <class F>
    void editRange(const detail::Edit& change, std::size_t existingCount, const F& perform) {
        const auto checkRange = [&] {
            if (change.index > value_.size() || existingCount > value_.size() - change.index)
                detail::throwBadPropertyIndex(Operations::key(), change.index, value_.size());
        };
        checkRange();
        edit(change, [&] {
            checkRange(); // An observer with the `prior` option may have changed the collection.
            perform();
        });
    }

    T value_{};
};

/// The member that CAROB_COMPUTED declares. It has no storage: a read sends the getter, and a write sends the
/// setter, which the class may declare as a method.
template <class Tag, class T, class... Attributes>
class ComputedProperty
    : public PropertyOperations<ComputedProperty<Tag, T, Attributes...>, Tag, T, Attributes...> {
    using Operations = PropertyOperations<ComputedProperty, Tag, T, Attributes...>;

public:
    static constexpr bool isReadInPlace = false;

    /// \cond
    static constexpr bool hasGeneratedSetter = false;
    /// \endcond

    ComputedProperty(const ComputedProperty&) = default; ///< A compile error when used.

    using Operations::operator=;
    ComputedProperty& operator=(const ComputedProperty&)
        requires false;

    T operator()() const { return this->readByMessage(); }
    operator T() const { return (*this)(); }

    /// \cond
    template <auto Body> static void describe(detail::ClassDescription& description) {
        T (*getter)(const detail::Imp*, Instance*) = [](const detail::Imp*, Instance* self) -> T {
            return (static_cast<typename Tag::Owner*>(self)->*Body)();
        };
        description.addComputed(Operations::key(), typeOf<T>(), detail::attributesOf<T, Attributes...>());
        description.addMethod(Operations::key(), detail::signature<T>,
                              reinterpret_cast<detail::Function>(getter), false);
    }
    /// \endcond

private:
    /// \cond
    friend typename Tag::Owner;
    /// \endcond

    ComputedProperty() = default;
};

} // namespace carob
