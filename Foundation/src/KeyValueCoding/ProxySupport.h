#pragma once

/// \file
/// What the single-element and the bulk operations of collection proxies share.

#include "KeyPlan.h"

#include <carob/Foundation/IndexSet.h>
#include <carob/Foundation/Set.h>
#include <carob/Runtime/Observation.h>
#include <carob/Runtime/detail/AnyValue.h>

namespace carob::detail {

/// Calls a mutator, converting the arguments to the form that the class implements.
struct ElementMutator : ToManyMutator {
    [[nodiscard]] Id at(std::size_t index) const {
        return forOne ? Id(index) : Id(IndexSet(Range{index, 1}));
    }
    template <class Several> [[nodiscard]] Id with(const Id& element) const {
        return forOne ? element : Id(Several::fromRange(std::span(&element, 1)));
    }

    void call(const Id& object, std::initializer_list<Id> arguments) const;

    /// Passes `elements` to an unordered mutator, in one call if the class has the form for several.
    void callWithEach(const Id& object, const Set& elements) const;
};

struct IndexedMutators {
    ElementMutator inserter;
    ElementMutator remover;
    ElementMutator replacer; ///< May be absent.

    [[nodiscard]] const ElementMutator& select(ChangeKind kind) const noexcept {
        return kind == ChangeKind::insertion ? inserter : kind == ChangeKind::removal ? remover : replacer;
    }
};

struct UnorderedMutators {
    ElementMutator adder;
    ElementMutator remover;
};

/// Returns the indexed accessors for an edit of `kind`, if `cls` has both an inserter and a remover.
std::optional<IndexedMutators> findIndexedMutators(Class cls, std::string_view key, ChangeKind kind);

/// Returns the unordered accessors of `key`, if `cls` has both an adder and a remover.
std::optional<UnorderedMutators> findUnorderedMutators(Class cls, std::string_view key);

AnyValue unboxProxied(const Id& element, const Type& type);

/// Whether the standard set `ivar` of `owner` contains `element`. Errors: those of unbox().
bool containsInStandardSet(const Instance& owner, const Member& ivar, const Id& element);

/// Inserts `element`, which has the element type of the standard set `ivar`, or removes it, and notifies
/// observers.
void editStandardSet(Instance& owner, const Member& ivar, ChangeKind kind, const AnyValue& element);

/// Sets `key` to the elements of `changed`, as a mutable collection if `old` is mutable.
void setProxiedCopy(const Id& object, std::string_view key, const Id& old, const Id& changed);

template <class... Types> bool isIvarOf(const Member* ivar) {
    return ivar && ((*ivar->type == typeOf<Types>()) || ...);
}

} // namespace carob::detail
