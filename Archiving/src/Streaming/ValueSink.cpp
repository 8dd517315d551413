#include "ValueSink.h"

#include "NumberText.h"
#include "TextScanner.h"

namespace carob::detail {

void ValueSink::numberLiteral(std::string_view text) {
    const auto nearest = parseNearest<double>(text);
    if (std::isinf(nearest) || (isIntegerText(text) && !preservesDigits(text, nearest)))
        throw Error(ErrorCode::unsupported, "the number " + quoteExcerpt(text) +
                                                " fits neither a 64-bit integer nor a double; only JSON can "
                                                "represent it");
    real(nearest);
}

} // namespace carob::detail
