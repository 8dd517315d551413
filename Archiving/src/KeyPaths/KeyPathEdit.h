#pragma once

/// \file
/// Validates an edit by key path and applies it to a property list or an archive.

#include "KeyPathMatch.h"

#include <carob/Archiving/FileEdit.h>
#include <carob/Foundation/Dictionary.h>

namespace carob::detail {

using EditAction = FileEdit::Action;

/// The steps from the root to a container.
using ContainerPath = std::span<const KeyPathEdge>;

/// A tree with the operations that edits consist of. applyKeyPathEdit() has validated their arguments, and
/// the `key` of an element is a valid index in decimal. An operation that throws changes nothing.
class EditableTree : public KeyPathTree {
public:
    /// Returns a value of the node's type: a scalar's own value, or a container whose contents are
    /// unspecified.
    [[nodiscard]] virtual Id getPrototype(const Id& node) = 0;

    /// Calls `visit` with each key of a keyed node that is a string.
    virtual void forEachKey(const Id& node, FunctionRef<void(std::string_view)> visit) = 0;

    virtual void setRoot(const Id& value) = 0;

    /// Replaces an element, or replaces or adds the value of a key.
    virtual void setChild(ContainerPath path, std::string_view key, const Id& value) = 0;
    virtual void insertElement(ContainerPath path, std::size_t index, const Id& value) = 0;
    virtual void removeChild(ContainerPath path, std::string_view key) = 0;

    /// Sets each key of `values`, and merges a dictionary into an existing keyed container recursively.
    virtual void mergeValues(ContainerPath path, const Id& values) = 0;
};

/// Returns the value to store. `prototype` is that of the value being replaced or, for a new element, of the
/// array's first element. It is nil if there is neither.
using EditValueProvider = FunctionRef<Id(const Id& prototype)>;

/// Applies `action` at the position that `match` found from the root of `tree`.
/// Errors, each with the key path: undefinedKey, outOfRange, typeMismatch, invalidArgument, syntax.
void applyKeyPathEdit(EditableTree& tree, const KeyPathMatch& match, EditAction action,
                      EditValueProvider getValue,
                      FileEdit::MissingKeys missingKeys = FileEdit::MissingKeys::addLast);

/// Matches `keyPath` from the root of `tree` and applies `action` there.
void applyKeyPathEdit(EditableTree& tree, std::string_view keyPath, EditAction action, const Id& value);

[[nodiscard]] bool isMutableContainer(const Id& value);

/// Returns a shallow mutable copy of an immutable array or dictionary, and any other value unchanged.
[[nodiscard]] Id toMutableContainer(const Id& value);

/// Implements KeyPathTree::getMaxKeyLength() for a dictionary.
[[nodiscard]] std::size_t findMaxKeyLength(const AnyDictionary& dictionary);

/// Implements EditableTree::forEachKey() for a dictionary.
void forEachStringKey(const AnyDictionary& dictionary, FunctionRef<void(std::string_view)> visit);

/// Returns a phrase for error messages, such as `a value of type string` or `an object of class Order`.
[[nodiscard]] std::string describePrototype(const Id& prototype);

} // namespace carob::detail
