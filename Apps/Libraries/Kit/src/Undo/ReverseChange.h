#pragma once

#include <carob/Foundation/Set.h>
#include <carob/Notifications/Change.h>
#include <carob/Runtime/Weak.h>

#include <optional>

namespace carob::detail {

/// The inverse of one observed change. It retains the value to restore, but not the changed object.
///
/// It restores the previous state exactly. A property's collection calls bypass its setter, so their inverses
/// do too. An assignment is reversed through the setter, whose result is corrected if it alters the value.
class ReverseChange {
public:
    /// Returns nothing if the change's key cannot be set.
    [[nodiscard]] static std::optional<ReverseChange> create(const Change& change);

    /// Does nothing if the object has been deallocated.
    /// Errors: outOfRange if an unrecorded edit has shortened the collection; whatever a setter throws.
    void apply() const;

    /// The value or the elements that apply() restores. Nil if it needs none.
    [[nodiscard]] const Id& getValue() const noexcept { return value_; }

private:
    ReverseChange(const Change& change, const Member* member);

    void restoreValue(Instance& object) const;
    void spliceStoredSequence(Instance& object) const;
    void editThroughArrayProxy(Instance& object) const;
    void editSet(Instance& object) const;
    void editSetMembers(Instance& object, const Set& members, bool removes) const;
    void editStoredMap(Instance& object) const;

    Weak<Id> object_;
    std::string key_;
    const Member* member_; ///< Null for a key that is no property or ivar.
    CollectionChange elements_;
    Id value_;
    Id addedMembers_;           ///< The Set that a replacement in a set added.
    IndexSet scatteredIndexes_; ///< The indexes, if there are gaps between them.
    Weak<Id> insertedElement_;  ///< For a MutableArray, in which an unobserved edit can move it.
};

} // namespace carob::detail
