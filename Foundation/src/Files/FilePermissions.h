#pragma once

#include "OpenFile.h"

namespace carob::detail {

/// Gives `destination`, a new file of mode 0600, the owner, group, mode, access control list and extended
/// attributes of the file at `sourcePath`. Returns false, and leaves `destination` private, if the result
/// would not be accessible to exactly the same users.
[[nodiscard]] bool copyPermissions(const char* sourcePath, const OpenFile& destination);

} // namespace carob::detail
