#pragma once

/// \file
/// Cocoa's to-many accessors, which change a key without calling its setter.

#include <carob/Foundation/IndexSet.h>
#include <carob/Runtime/Invocation.h>
#include <carob/Runtime/Observation.h>

namespace carob::detail {

/// A method that changes a key. NotifyingSetter does not support its signature, so it is hooked instead.
struct Mutator {
    Selector selector;
    ChangeKind kind = ChangeKind::setting;
    std::size_t indexArgument = 0;
    bool takesIndexSet = false;
    bool isUnordered = false;

    /// Returns the edit that `call` will make. Indexes that are not adjacent are stored in `scattered`.
    [[nodiscard]] Edit getEdit(const Invocation& call, IndexSet& scattered) const;
};

/// Returns the to-many accessors of `cls` that change `key`.
std::vector<Mutator> findToManyMutators(Class cls, std::string_view key);

/// Returns the readable keys of `cls` that have a method named like a to-many accessor.
std::vector<std::string> findToManyKeys(Class cls);

} // namespace carob::detail
