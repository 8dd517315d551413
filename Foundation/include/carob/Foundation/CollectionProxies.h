#pragma once

/// \file
/// Proxies that edit the collection of a key and notify its observers.

#include <carob/Foundation/IndexSet.h>
#include <carob/Foundation/Set.h>
#include <carob/Runtime/Observation.h>

namespace carob {

/// A change of a set by the elements of another. The values equal Cocoa's.
enum class SetMutation {
    unite = 1, ///< Adds the elements. Observers receive an insertion.
    subtract,  ///< Removes the elements. Observers receive a removal.
    intersect, ///< Removes all other elements. Observers receive a removal.
    assign,    ///< Replaces the contents by the elements. Observers receive a replacement.
};

/// Edits the ordered collection of a key, and notifies observers of each change. The proxy retains its
/// object, and every call reads the current collection.
///
/// An edit uses the first mechanism that the class provides:
/// 1. An inserter (`insertObject:in<Key>AtIndex:` or `insert<Key>:atIndexes:`) and a remover
///    (`removeObjectFrom<Key>AtIndex:` or `remove<Key>AtIndexes:`), with an optional replacer
///    (`replaceObjectIn<Key>AtIndex:withObject:` or `replace<Key>AtIndexes:with<Key>:`).
/// 2. A stored `std::vector`, array or ordered set without a custom setter. It is edited in place, and
///    observers receive the indexes.
/// 3. The getter, and the setter with an edited copy.
///
/// If the key has no getter, the proxy reads `countOf<Key>` and `getObjectIn<Key>AtIndex:` or
/// `<key>AtIndexes:`. Threads: the same rules as for the object. Errors, which change nothing: outOfRange;
/// those of setValueForKey(); unsupported for an Atomic property that has a custom setter.
class CAROB_EXPORT ArrayProxy {
public:
    ArrayProxy(Receiver object, std::string_view key) : object_(object), key_(key) {}

    /// Returns the current elements, or an empty array if the key's value is nil.
    [[nodiscard]] Array snapshot() const;
    [[nodiscard]] std::size_t size() const;
    [[nodiscard]] bool empty() const { return size() == 0; }
    [[nodiscard]] Id operator[](std::size_t index) const;

    void append(const Id& element) const { insert(size(), element); }
    void insert(std::size_t index, const Id& element) const { edit(ChangeKind::insertion, index, element); }
    void replace(std::size_t index, const Id& element) const {
        edit(ChangeKind::replacement, index, element);
    }
    void removeAt(std::size_t index) const { edit(ChangeKind::removal, index, {}); }

    /// Removes every element that equals `element`, and returns the number removed.
    std::size_t removeEqual(const Id& element) const;

    /// \name Bulk operations
    /// Observers receive each as one change, unless the class has accessors only for single elements.
    /// Errors: invalidArgument if the counts of `indexes` and `elements` differ.
    /// @{

    /// Appends `elements`.
    void appendAll(const AnyArray& elements) const {
        insert(IndexSet(Range{size(), elements.size()}), elements);
    }

    /// Inserts `elements` so that they have `indexes` afterwards.
    void insert(const IndexSet& indexes, const AnyArray& elements) const {
        editAtIndexes(ChangeKind::insertion, indexes, elements);
    }

    /// Replaces the elements at `indexes` by `elements`.
    void replace(const IndexSet& indexes, const AnyArray& elements) const {
        editAtIndexes(ChangeKind::replacement, indexes, elements);
    }

    /// Removes the elements at `indexes`.
    void removeAt(const IndexSet& indexes) const { editAtIndexes(ChangeKind::removal, indexes, {}); }

    /// Removes every element that `shouldRemove` accepts, and returns the number removed.
    std::size_t removeIf(ElementTest shouldRemove) const;

    /// Removes every element.
    void clear() const { removeAt(IndexSet(Range{0, size()})); }
    /// @}

private:
    void edit(ChangeKind kind, std::size_t index, const Id& element) const;
    void editAtIndexes(ChangeKind kind, const IndexSet& indexes, const Array& elements) const;

    Id object_;
    std::string key_;
};

/// Edits the unordered collection of a key, with the same ownership, thread rules and errors as ArrayProxy.
///
/// An edit uses `add<Key>Object:` or `add<Key>:` together with `remove<Key>Object:` or `remove<Key>:`.
/// Without those it edits a stored standard or Foundation set in place, or else calls the getter and the
/// setter. contains() uses `memberOf<Key>:` if the class implements it.
class CAROB_EXPORT SetProxy {
public:
    SetProxy(Receiver object, std::string_view key) : object_(object), key_(key) {}

    [[nodiscard]] Set snapshot() const;
    [[nodiscard]] std::size_t size() const;
    [[nodiscard]] bool empty() const { return size() == 0; }
    [[nodiscard]] bool contains(const Id& element) const;

    /// Each returns whether the set changed.
    bool add(const Id& element) const { return edit(ChangeKind::insertion, element); }
    bool remove(const Id& element) const { return edit(ChangeKind::removal, element); }

    /// \name Bulk operations
    /// Observers receive each as one change, with the elements that it adds or removes, unless the class has
    /// accessors only for single elements.
    /// @{

    /// Adds each of `elements`.
    void unite(const AnySet& elements) const { mutate(SetMutation::unite, elements); }

    /// Removes each of `elements`.
    void subtract(const AnySet& elements) const { mutate(SetMutation::subtract, elements); }

    /// Removes every element that is not in `elements`, through `intersect<Key>:` if the class implements it.
    void intersect(const AnySet& elements) const { mutate(SetMutation::intersect, elements); }

    /// Replaces the contents by `elements`. With accessors, this is a removal followed by an insertion.
    void assign(const AnySet& elements) const { mutate(SetMutation::assign, elements); }

    /// Removes every element that `shouldRemove` accepts, and returns the number removed.
    std::size_t removeIf(ElementTest shouldRemove) const;

    /// Removes every element.
    void clear() const { intersect(Set()); }
    /// @}

private:
    bool edit(ChangeKind kind, const Id& element) const;
    void mutate(SetMutation mutation, const AnySet& operand) const;

    Id object_;
    std::string key_;
};

/// Returns a proxy for the last key of `path`, on the object that the other keys lead to at this time. If
/// that object is nil, the proxy is empty and its edits throw nilValue. Errors: those of valueForKeyPath().
CAROB_EXPORT [[nodiscard]] ArrayProxy mutableArrayValueForKeyPath(Receiver object, std::string_view path);

/// Returns a proxy for the set at `path`, which is resolved as by mutableArrayValueForKeyPath().
CAROB_EXPORT [[nodiscard]] SetProxy mutableSetValueForKeyPath(Receiver object, std::string_view path);

namespace detail {

struct BulkEdit;

/// Returns the elements that `mutation` would add to, and remove from, the set of `key`.
CAROB_EXPORT BulkEdit computeSetEdit(Receiver object, std::string_view key, SetMutation mutation,
                                     const AnySet& operand);

} // namespace detail
} // namespace carob
