#pragma once

/// \file
/// How Foundation reports changes of several elements, and of dictionary entries, to key-value observing.

#include <carob/Foundation/Dictionary.h>
#include <carob/Foundation/IndexSet.h>
#include <carob/Runtime/Observation.h>

namespace carob::detail {

/// A change of several elements of one collection.
struct BulkEdit {
    ChangeKind kind = ChangeKind::setting;
    IndexSet indexes = {};
    bool isUnordered = false; ///< The collection is a set, and the members below replace `indexes`.
    Id removed = {};          ///< A Set, or nil for an insertion.
    Id inserted = {};         ///< A Set, or nil for a removal.
};

/// The Observation that the Notifications layer creates. Each function calls `perform` exactly once.
class CAROB_EXPORT CollectionObservation : public Observation {
public:
    /// Reports `edit` of `ivar` as one change, which covers the edits that `perform` reports.
    virtual void editElements(Instance& object, const Member& ivar, const BulkEdit& edit,
                              FunctionRef<void()> perform) = 0;

    /// Reports that the entry `key` of a mutable dictionary becomes `newValue`, which is nil for a removal.
    /// `perform` runs no user code, and returns the entry's old value, as this function does.
    virtual Id changeEntry(Instance& dictionary, std::string_view key, const Id& newValue,
                           FunctionRef<Id()> perform) = 0;

    /// Reports each observed entry of a mutable dictionary whose value differs in `newEntries`.
    virtual void replaceEntries(Instance& dictionary, const Dictionary& newEntries,
                                FunctionRef<void()> perform) = 0;

    /// Returns the observation of `object`, or null.
    static CollectionObservation* find(const Instance& object) noexcept {
        return static_cast<CollectionObservation*>(observationOf(object));
    }

protected:
    ~CollectionObservation() = default;
};

} // namespace carob::detail
