#pragma once

#include <carob/Foundation/Data.h>

namespace carob::detail {

/// Archives as much as possible of a model for which archive() throws. An object whose `encodeWithCoder`
/// fails is stored by its members, and a value that cannot be archived is stored as nil. Unknown keys are
/// omitted; they remain in the document's own file.
[[nodiscard]] Data createRecoveryArchive(const Id& model);

} // namespace carob::detail
