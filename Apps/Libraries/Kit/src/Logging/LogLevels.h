#pragma once

#include <carob/Kit/Logger.h>

namespace carob::detail {

/// Returns the category with the given `name`, creating it at its configured level if necessary.
[[nodiscard]] const LogCategory& internLogCategory(std::string_view name);

} // namespace carob::detail
