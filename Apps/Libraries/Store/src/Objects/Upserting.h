#pragma once

#include "ObjectCache.h"

namespace carob::detail {

/// Returns the object that has the packed `key`, including an unsaved insertion, or nil.
/// A loaded object gets the file's current values.
[[nodiscard]] Id findObjectByKey(ObjectCache& cache, const Table& table, const std::string& key);

/// Implements ObjectStore::upsert(). Errors, which change nothing: typeMismatch if a key belongs to an object
/// of another class.
Id upsertObjectGraph(ObjectCache& cache, const Id& root);

} // namespace carob::detail
