#pragma once

/// \file
/// Ordered maps of objects: Dictionary and MutableDictionary.

#include <carob/Foundation/Array.h>

namespace carob {

class Dictionary;
class MutableDictionary;

/// One key of a dictionary, with its value.
struct DictionaryEntry {
    // As an aggregate, it would make GCC warn falsely of a dangling pointer in `a ? Dictionary{{k, v}} : b`.
    DictionaryEntry(Id entryKey, Id entryValue) noexcept
        : key(std::move(entryKey)), value(std::move(entryValue)) {}

    /// Boxes a pair or a tuple of a key and a value.
    template <class Pair>
        requires(std::tuple_size<Pair>::value == 2)
    DictionaryEntry(const Pair& pair) : key(get<0>(pair)), value(get<1>(pair)) {}

    Id key;
    Id value;
};

/// A predicate on dictionary entries.
using EntryTest = FunctionRef<bool(const Id& key, const Id& value)>;

/// The read-only interface of Dictionary and MutableDictionary, and the parameter type that accepts either.
/// Iteration yields a DictionaryEntry for each key, in insertion order.
///
/// Any object can be a key, compared by `isEqual` and `hash`. A mutable string, data or collection is copied
/// when it becomes a key; the hash of any other key must stay constant.
/// Errors: nilValue for a nil key or value; invalidState from an iterator whose dictionary has changed.
class CAROB_EXPORT AnyDictionary : public detail::CollectionOf<DictionaryEntry> {
public:
    /// Returns the value for `key`, or nil. To store a value, call MutableDictionary::set().
    template <std::convertible_to<Id> K> [[nodiscard]] Id operator[](const K& key) const {
        const Id* value = find(key);
        return value ? *value : Id();
    }

    /// Returns the value for `key`. Errors: missingKey.
    [[nodiscard]] Id at(const Id& key) const;

    template <std::convertible_to<Id> K> [[nodiscard]] bool contains(const K& key) const {
        return find(key) != nullptr;
    }

    [[nodiscard]] Array keys() const;
    [[nodiscard]] Array values() const;
    [[nodiscard]] Dictionary filtered(EntryTest keep) const;

    /// Returns a copy with the entries of `other` added. For a key in both, the value is from `other`.
    [[nodiscard]] Dictionary merged(const AnyDictionary& other) const;

protected:
    using CollectionOf::CollectionOf;

private:
    template <class K> [[nodiscard]] const Id* find(const K& key) const {
        if constexpr (std::is_convertible_v<const K&, Receiver>)
            return findObject(key);
        else if constexpr (std::is_convertible_v<const K&, std::string_view> && !std::is_pointer_v<K>)
            return findText(key);
        else
            return findObject(Id(key));
    }
    [[nodiscard]] const Id* findObject(Receiver key) const;
    [[nodiscard]] const Id* findText(std::string_view key) const;
};

/// An immutable, ordered map from objects to objects. It is one word and thread-safe.
class CAROB_EXPORT Dictionary
    : public detail::ImmutableCollection<Dictionary, AnyDictionary, detail::CollectionKind::dictionary> {
public:
    using ImmutableCollection::ImmutableCollection;
    Dictionary() = default;

    /// Of two equal keys, the first gives the position and the last the value.
    Dictionary(std::initializer_list<DictionaryEntry> entries);

    /// Creates a dictionary by boxing the key-value pairs of `range`.
    template <class R> [[nodiscard]] static Dictionary fromRange(R&& range) {
        return {detail::Adopt{},
                detail::collectElements<detail::CollectionKind::dictionary>(range).leakWord()};
    }

    [[nodiscard]] MutableDictionary mutableCopy() const;
};

/// A mutable dictionary. Copies of the handle refer to the same dictionary. Its string keys can be
/// observed. Threads: like `std::map`.
class CAROB_EXPORT MutableDictionary
    : public detail::MutableCollection<MutableDictionary, AnyDictionary, detail::CollectionKind::dictionary> {
public:
    using MutableCollection::MutableCollection;
    MutableDictionary() = default;
    MutableDictionary(std::initializer_list<DictionaryEntry> entries)
        : MutableDictionary(Dictionary(entries).mutableCopy()) {}
    explicit MutableDictionary(const Dictionary& entries) : MutableDictionary(entries.mutableCopy()) {}

    /// Appends a new `key` and returns true, or replaces the value of an existing key and returns false.
    bool set(Id key, Id value) const;

    /// Sets each entry of `other` in order. If one throws, the earlier entries remain set.
    void merge(const AnyDictionary& other) const;

    /// Removes `key` in amortized constant time. Returns its value, or nil if it was absent.
    Id remove(const Id& key) const;

    /// Removes every entry that `shouldRemove` accepts, and returns the number removed.
    std::size_t removeIf(EntryTest shouldRemove) const;

    /// Replaces the entries with those of `entries`, in constant time.
    void assign(const AnyDictionary& entries) const;

    /// Removes every entry.
    void clear() const { assign(Dictionary()); }
};

} // namespace carob
