#pragma once

/// \file
/// Removes unreachable records from an archive and renumbers the others.

#include "DocumentRecords.h"

namespace carob::detail {

using RecordProvider = FunctionRef<const Id&(ObjectIndex)>;

/// Returns an archive of the records that `top` and `envelope` reach, numbered breadth first, with equal
/// class records merged. The cost is proportional to the size of the result.
[[nodiscard]] DocumentRecords extractReachableRecords(const Dictionary& envelope, const Dictionary& top,
                                                      RecordProvider getRecord);

/// What compactRecords() needs to know about an archive before it is edited.
struct CompactionBaseline {
    std::size_t recordCount = 0;
    std::vector<ObjectIndex> detachedRecords; ///< The records that `$top` did not reach, which are preserved.
};

/// Validates every reference, so that compactRecords() cannot fail. Errors: outOfRange, syntax,
/// limitExceeded.
[[nodiscard]] CompactionBaseline captureCompactionBaseline(const DocumentRecords& table);

/// Removes the records that edits have made unreachable since `baseline`, and updates `baseline` to match.
///
/// Records from the end of the table move into the freed slots, and every other record keeps its index, which
/// minimizes the changes to an XML file.
void compactRecords(DocumentRecords& table, CompactionBaseline& baseline);

} // namespace carob::detail
