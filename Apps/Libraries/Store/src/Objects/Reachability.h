#pragma once

/// \file
/// Finds the loaded objects that the program can no longer reach.

#include "ObjectRecord.h"

#include <deque>

namespace carob::detail {

/// Sets `isUnused` of each record. An object is in use if its reference count exceeds the references from its
/// record and from the objects of `records`, if it is one of `roots`, if `isRoot` is true for its record, or
/// if an object in use refers to it.
void markUnusedRecords(std::span<const RecordPointer> records, std::span<const Word> roots,
                       FunctionRef<bool(ObjectRecord&)> isRoot);

/// True if the references among `tables` allow a cycle of objects.
[[nodiscard]] bool canFormCycles(const std::deque<Table>& tables);

} // namespace carob::detail
