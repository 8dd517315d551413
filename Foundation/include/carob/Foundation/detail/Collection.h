#pragma once

/// \file
/// The implementation that arrays, dictionaries and sets share.
///
/// An immutable collection is one allocation: the object's header, a CollectionStorage, and the elements. A
/// mutable collection owns an immutable one, and changes it in place while nothing else refers to it. A
/// snapshot is therefore one more reference, and the next change copies the elements.

#include <carob/Foundation/Equality.h>
#include <carob/Foundation/detail/Immediate.h>

#include <initializer_list>
#include <iterator>
#include <vector>

namespace carob::detail {

enum class CollectionKind : std::uint8_t { none, array, set, orderedSet, dictionary, countedSet };

/// What a collection's hash index holds.
enum class IndexMode : std::uint8_t {
    exact,        ///< The position of each element.
    withExcerpts, ///< The position of each element, and the text of short string keys.
    shifted,      ///< The positions that an ordered set's elements had before a bounded number of shifts.
};

/// The header of a collection's elements. An element is one Id, or two in a dictionary or a counted set.
struct alignas(Id) CollectionStorage {
    std::uint32_t size = 0;
    std::uint32_t used = 0; ///< Includes removed elements, which are nil. An array has none.
    std::uint32_t capacity = 0;
    CollectionKind kind = CollectionKind::none;
    bool isMutable = false;    ///< A MutableState follows, in place of the elements.
    std::uint8_t slotBits = 0; ///< The size of the hash index, as a power of two; 0 if there is none.
    IndexMode indexMode = IndexMode::exact;

    [[nodiscard]] Id* data() const noexcept {
        return reinterpret_cast<Id*>(const_cast<CollectionStorage*>(this) + 1);
    }

    /// Returns the element at index 0 of an array or an ordered set. An ordered set's removed elements all
    /// precede it, so its `size` elements are contiguous.
    [[nodiscard]] Id* indexedData() const noexcept { return data() + (used - size); }
};
CAROB_EXPORT extern const CollectionStorage emptyStorage;

struct MutableState {
    Id storage;
    CollectionStorage* contents = nullptr; ///< The header of `storage`.
    std::uint64_t mutations = 0;
    std::uint32_t first = 0; ///< Every element before this one has been removed.
    CollectionKind kind = CollectionKind::none;
};

inline CollectionStorage& getCollectionStorage(Word collection) noexcept {
    return *reinterpret_cast<CollectionStorage*>(toInstance(collection) + 1);
}

inline MutableState& getMutableState(Word collection) noexcept {
    return *reinterpret_cast<MutableState*>(&getCollectionStorage(collection) + 1);
}

constexpr Word getEmptyCollectionWord(CollectionKind kind) noexcept {
    switch (kind) {
    case CollectionKind::array: return emptyArrayWord;
    case CollectionKind::set: return emptySetWord;
    case CollectionKind::orderedSet: return emptyOrderedSetWord;
    default: return emptyDictionaryWord;
    }
}

/// Returns the storage of a mutable or immutable collection.
inline const CollectionStorage& getStorage(Word collection) noexcept {
    if (isImmediate(collection))
        return emptyStorage;
    const CollectionStorage& head = getCollectionStorage(collection);
    return head.isMutable ? *getMutableState(collection).contents : head;
}

/// Returns the kind of collection, or `none` for nil and for any other object. Sends no message.
CAROB_EXPORT [[nodiscard]] CollectionKind getCollectionKind(Receiver object);

/// Removes every element, even of an immutable collection, to break a cycle. Ignores other objects.
CAROB_EXPORT void clearCollection(Receiver object);

CAROB_EXPORT [[nodiscard]] Class getCollectionClass(CollectionKind kind, bool isMutable);

/// Returns a retained snapshot of `object`, which must be of `kind`. Errors: typeMismatch, nilValue.
CAROB_EXPORT [[nodiscard]] Word retainSnapshot(Receiver object, CollectionKind kind);

/// Retains `object`, which must be mutable and of `kind`. Errors: typeMismatch, nilValue.
CAROB_EXPORT [[nodiscard]] Word retainMutable(Receiver object, CollectionKind kind);

/// Creates a mutable collection with the elements of `contents`, which is of the same `kind` or nil.
CAROB_EXPORT [[nodiscard]] Word makeMutable(CollectionKind kind, Receiver contents);

CAROB_EXPORT [[noreturn]] void throwBadIndex(std::size_t index, std::size_t size);
CAROB_EXPORT [[noreturn]] void throwMutatedWhileIterating();
CAROB_EXPORT [[noreturn]] void throwNilElement();

/// Iterates any collection. It returns elements by value, so that a mutation cannot leave a dangling
/// reference. It is random-access if the collection `IsIndexed`, and otherwise bidirectional.
/// Errors: invalidState, when it is used after its collection has changed.
template <class Element, bool IsIndexed = false> class CollectionIterator {
public:
    using value_type = Element;
    using difference_type = std::ptrdiff_t;
    using reference = const Element;
    using iterator_category =
        std::conditional_t<IsIndexed, std::random_access_iterator_tag, std::bidirectional_iterator_tag>;

    struct pointer {
        Element element;
        const Element* operator->() const noexcept { return &element; }
    };

    CollectionIterator() = default;
    CollectionIterator(Word collection, bool isEnd) noexcept {
        const CollectionStorage& contents = getStorage(collection);
        at_ = reinterpret_cast<const Element*>(contents.data());
        end_ = at_ + contents.used;
        if (isInstance(collection) && getCollectionStorage(collection).isMutable) {
            const MutableState& state = getMutableState(collection);
            mutations_ = &state.mutations;
            expected_ = state.mutations;
            at_ += state.first;
        }
        if (isEnd)
            at_ = end_;
        else if constexpr (IsIndexed)
            at_ = contents.indexedData();
        skipRemoved();
    }

    reference operator*() const {
        check();
        return *at_;
    }
    pointer operator->() const { return {**this}; }
    CollectionIterator& operator++() {
        check();
        ++at_;
        skipRemoved();
        return *this;
    }
    CollectionIterator operator++(int) {
        CollectionIterator previous = *this;
        ++*this;
        return previous;
    }
    bool operator==(const CollectionIterator& other) const noexcept { return at_ == other.at_; }

    CollectionIterator& operator--() {
        check();
        --at_;
        while (!IsIndexed && reinterpret_cast<const Id*>(at_)->isNil())
            --at_;
        return *this;
    }
    CollectionIterator operator--(int) {
        CollectionIterator previous = *this;
        --*this;
        return previous;
    }

    CollectionIterator& operator+=(difference_type offset)
        requires IsIndexed
    {
        check();
        at_ += offset;
        return *this;
    }
    CollectionIterator& operator-=(difference_type offset)
        requires IsIndexed
    {
        return *this += -offset;
    }
    reference operator[](difference_type offset) const
        requires IsIndexed
    {
        return *(*this + offset);
    }
    CollectionIterator operator+(difference_type offset) const
        requires IsIndexed
    {
        return CollectionIterator(*this) += offset;
    }
    CollectionIterator operator-(difference_type offset) const
        requires IsIndexed
    {
        return *this + -offset;
    }
    friend CollectionIterator operator+(difference_type offset, const CollectionIterator& iterator)
        requires IsIndexed
    {
        return iterator + offset;
    }
    difference_type operator-(const CollectionIterator& other) const noexcept
        requires IsIndexed
    {
        return at_ - other.at_;
    }
    std::strong_ordering operator<=>(const CollectionIterator& other) const noexcept
        requires IsIndexed
    {
        return at_ <=> other.at_;
    }

private:
    void check() const {
        if (mutations_ && *mutations_ != expected_) [[unlikely]]
            throwMutatedWhileIterating();
    }
    void skipRemoved() noexcept {
        while (!IsIndexed && at_ != end_ && reinterpret_cast<const Id*>(at_)->isNil())
            ++at_;
    }

    const Element* at_ = nullptr;
    const Element* end_ = nullptr;
    const std::uint64_t* mutations_ = nullptr;
    std::uint64_t expected_ = 0;
};

/// The base of every collection's handle.
class CAROB_EXPORT CollectionHandle : public Handle {
public:
    using size_type = std::size_t;

    [[nodiscard]] std::size_t size() const noexcept { return contents().size; }
    [[nodiscard]] bool empty() const noexcept { return size() == 0; }
    [[nodiscard]] std::string description() const { return describe(*this); }

    /// Whether both are of one kind and have equal elements. Order counts in arrays and ordered sets.
    friend bool operator==(const CollectionHandle& a, const CollectionHandle& b) { return isEqual(a, b); }
    friend std::ostream& operator<<(std::ostream& out, const CollectionHandle& collection) {
        return writeDescription(out, collection);
    }

protected:
    constexpr CollectionHandle(Adopt adopt, Word word) noexcept : Handle(adopt, word) {}
    [[nodiscard]] const CollectionStorage& contents() const noexcept { return getStorage(word()); }
};

/// A collection's handle, with iterators.
template <class Element, bool IsIndexed = false> class CollectionOf : public CollectionHandle {
public:
    using value_type = Element;
    using iterator = CollectionIterator<Element, IsIndexed>;
    using const_iterator = iterator;

    [[nodiscard]] iterator begin() const noexcept { return {word(), false}; }
    [[nodiscard]] iterator end() const noexcept { return {word(), true}; }

protected:
    using CollectionHandle::CollectionHandle;
};

/// The base of an immutable collection's handle.
template <class Self, class Interface, CollectionKind Kind>
class ImmutableCollection : public ImmutableHandle<getEmptyCollectionWord(Kind), Interface> {
    using Base = ImmutableHandle<getEmptyCollectionWord(Kind), Interface>;

public:
    ImmutableCollection() noexcept = default;
    ImmutableCollection(Adopt adopt, Word word) noexcept : Base(adopt, word) {}

    /// Takes a snapshot of `other` in constant time.
    ImmutableCollection(const Interface& other) : Base(Adopt{}, retainSnapshot(other, Kind)) {}

    /// Boxes the elements of `range`. `std::ranges::to` calls this.
    template <class R>
    ImmutableCollection(std::from_range_t, R&& range) : Base(Adopt{}, Self::fromRange(range).leakWord()) {}

    [[nodiscard]] static Class classObject() { return getCollectionClass(Kind, false); }

    /// Returns `object`, or a snapshot of it if it is mutable. Errors: typeMismatch, nilValue.
    [[nodiscard]] static Self from(const Id& object) { return Self(Adopt{}, retainSnapshot(object, Kind)); }
};

/// Returns an immutable collection of the boxed elements, or key-value pairs, of `range`.
template <CollectionKind Kind, class R> Id collectElements(R&& range);

CAROB_EXPORT void reserveElements(MutableState& state, std::size_t count);

/// Shares the elements of `contents`, which is of the same kind. Nil empties the collection.
CAROB_EXPORT void replaceContents(MutableState& state, Receiver contents);

/// The base of a mutable collection's handle. As with a pointer, `const` does not apply to the collection.
template <class Self, class Interface, CollectionKind Kind>
class MutableCollection : public MutableHandle<Interface> {
public:
    MutableCollection() : MutableCollection(Adopt{}, makeMutable(Kind, nullptr)) {}
    MutableCollection(Adopt adopt, Word word) noexcept : MutableHandle<Interface>(adopt, word) {}

    /// Boxes the elements of `range`. `std::ranges::to` calls this.
    template <class R>
        requires(Kind != CollectionKind::countedSet)
    MutableCollection(std::from_range_t, R&& range)
        : MutableCollection(Adopt{}, makeMutable(Kind, collectElements<Kind>(range))) {}

    [[nodiscard]] static Class classObject() { return getCollectionClass(Kind, true); }

    /// Returns a handle to `object` itself. Errors: typeMismatch, also if it is immutable; nilValue.
    [[nodiscard]] static Self from(const Id& object) { return Self(Adopt{}, retainMutable(object, Kind)); }

    /// Returns a new collection with the same elements, in constant time.
    [[nodiscard]] Self mutableCopy() const { return Self(Adopt{}, makeMutable(Kind, *this)); }

    /// Replaces the elements with those of `contents`, in constant time.
    void assign(const Interface& contents) const { replaceContents(state(), contents); }
    void clear() const { replaceContents(state(), nullptr); }
    void reserve(std::size_t count) const { reserveElements(state(), count); }

protected:
    [[nodiscard]] MutableState& state() const noexcept { return getMutableState(this->word()); }
};

/// Builds an immutable collection in place, for a decoder.
///
/// It grows past its reservation until object() is called. From then on the object may be referred to, even
/// by its own elements, and adding past the reservation throws invalidState.
class CAROB_EXPORT CollectionBuilder {
public:
    CollectionBuilder(CollectionKind kind, std::size_t capacity);
    CollectionBuilder(CollectionBuilder&&) noexcept = default;
    CollectionBuilder& operator=(CollectionBuilder&&) noexcept = default;

    /// Adds to an array, a set or an ordered set. Returns false for a duplicate. Errors: nilValue.
    bool add(Id element);

    /// Adds the first `count` elements to an array that has reserved them, by calling `makeElement(index)`.
    /// Errors: nilValue; those of `makeElement`.
    template <class F> void fillArray(std::size_t count, F makeElement) {
        if (count == 0)
            return;
        CollectionStorage& contents = getCollectionStorage(object_.word());
        for (std::uint32_t index = 0; index < count; ++index) {
            Id element = makeElement(index);
            if (element.isNil()) [[unlikely]]
                throwNilElement();
            ::new (contents.data() + index) Id(Adopt{}, element.leakWord());
            contents.used = contents.size = index + 1;
        }
    }

    /// Adds an entry to a dictionary, or an element and its count to a counted set. If `key` is present,
    /// replaces its value and returns false.
    bool add(Id key, Id value);

    [[nodiscard]] std::size_t size() const noexcept { return getStorage(object_.word()).size; }

    /// Returns the collection, which is an allocated object even if it is empty.
    [[nodiscard]] const Id& object();

    /// Returns the finished collection. For a counted set, the result is valid only as input to
    /// makeMutable().
    [[nodiscard]] Id finish() noexcept { return std::move(object_); }
    template <class T> [[nodiscard]] T finishAs() noexcept { return T(Adopt{}, object_.leakWord()); }

private:
    CollectionStorage& ensureCapacity();

    Id object_;
    CollectionKind kind_;
    bool isPinned_ = false;
};

template <class R> std::size_t getSizeHint(const R& range) {
    if constexpr (requires { std::ranges::size(range); })
        return static_cast<std::size_t>(std::ranges::size(range));
    else
        return 0;
}

template <class T, class R> T collect(CollectionKind kind, R&& range) {
    CollectionBuilder builder(kind, getSizeHint(range));
    if constexpr (std::ranges::contiguous_range<R> &&
                  std::ranges::sized_range<const std::remove_reference_t<R>>) {
        if (kind == CollectionKind::array) {
            builder.fillArray(getSizeHint(range), [elements = std::ranges::data(range)](std::size_t index) {
                return Id(elements[index]);
            });
            return builder.finishAs<T>();
        }
    }
    for (auto&& element : range)
        builder.add(Id(element));
    return builder.finishAs<T>();
}

template <CollectionKind Kind, class R> Id collectElements(R&& range) {
    if constexpr (Kind == CollectionKind::dictionary) {
        CollectionBuilder builder(Kind, getSizeHint(range));
        for (const auto& [key, value] : range)
            builder.add(key, value);
        return builder.finish();
    } else {
        return collect<Id>(Kind, range);
    }
}

} // namespace carob::detail

template <std::derived_from<carob::detail::CollectionHandle> C> struct std::hash<C> {
    std::size_t operator()(const C& collection) const { return carob::hashOf(collection); }
};
