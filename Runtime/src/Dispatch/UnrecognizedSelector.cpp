// The error for an unrecognized selector, with a suggestion of a similar one.
#include "Classes/MethodCache.h"

#include <carob/Runtime/Error.h>

#include <carob/Runtime/detail/Suggestion.h>

#include <format>

namespace carob::detail {

void throwUnrecognizedSelector(const ClassData& cls, Selector selector) {
    Suggestion suggestion(selector.name());
    for (const ClassData* level = &cls; level; level = getNextSearchedClass(*level)) {
        level->methods.forEach([&](const MethodRecord& record) {
            if (record.hasBody.load())
                suggestion.consider(record.selector.name());
        });
    }
    throw Error(ErrorCode::unrecognizedSelector,
                std::format("{}: unrecognized selector{}", describeMessage(cls, selector.name()),
                            suggestion.formatClause()));
}

} // namespace carob::detail
