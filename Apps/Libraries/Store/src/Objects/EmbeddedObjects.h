#pragma once

/// \file
/// The objects inside an archive column, which are stored by value with their owner.

#include "Schema/TableModel.h"

namespace carob::detail {

/// True if something other than `owner` retains a mutable object in one of its archive columns, and so could
/// still edit `owner`.
[[nodiscard]] bool hasSharedEmbeddedObject(const Entity& entity, const Instance& owner);

/// Errors: unsupported if the archive column `field` of `owner` contains an object that has a primary key,
/// because it would be read back as a copy.
void validateEmbeddedObjects(const EntityField& field, const Instance& owner);

} // namespace carob::detail
