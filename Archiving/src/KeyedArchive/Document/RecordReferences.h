#pragma once

/// \file
/// Finds and renumbers the UIDs in a stored value.

#include "KeyedArchive/Format/StoredArchive.h"

#include <carob/Archiving/ArchiveDocument.h>
#include <carob/Archiving/Uid.h>

namespace carob::detail {

using ObjectIndexMap = FunctionRef<ObjectIndex(ObjectIndex)>;

/// Returns the index that `value` refers to, if it is a UID.
[[nodiscard]] inline std::optional<ObjectIndex> getUidIndex(const Id& value) {
    if (!value.is<Uid>())
        return std::nullopt;
    return value.as<Uid>()->value();
}

/// Returns the index in a `CF$UID` dictionary. XML represents a UID that way, and some tools leave the
/// dictionary in place when they convert XML to binary.
[[nodiscard]] std::optional<ObjectIndex> getUidDictionaryIndex(const Id& value);

/// Options of forEachUid().
struct ReferenceScanOptions {
    std::size_t maxDepth = maxInlineDepth;
    bool includesUidDictionaries = true;
};

/// Calls `visit` for each UID in `value` and its inline containers.
/// Errors: limitExceeded; syntax for a UID that is a dictionary key, as renumbering could make two keys
/// equal.
void forEachUid(const Id& value, FunctionRef<void(ObjectIndex)> visit,
                const ReferenceScanOptions& options = {});

/// Returns a copy of `value` in which each reference is a Uid of its new index. Errors: as
/// forEachUid().
[[nodiscard]] Id renumberReferences(const Id& value, ObjectIndexMap getNewIndex);

} // namespace carob::detail
