#pragma once

#include <carob/Foundation/String.h>

namespace carob::detail {

/// Returns the text before, between and after `matches`, which are sorted and do not overlap.
std::vector<String> splitAroundRanges(const BasicString& string, const std::vector<Range>& matches);

} // namespace carob::detail
