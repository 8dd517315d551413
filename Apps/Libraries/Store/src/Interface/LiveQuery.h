#pragma once

#include "StoreCore.h"

namespace carob::detail {

/// Repeats a query, and compares its results with the previous ones.
class LiveQuery {
public:
    LiveQuery(StoreCore& core, Class modelClass, FetchRequest request);

    /// Returns nothing if the results and their saved values are unchanged.
    [[nodiscard]] std::optional<AnyQueryChange> update();

private:
    struct Result {
        Id object;
        std::string row;
    };

    [[nodiscard]] std::vector<Result> fetchResults() const;

    StoreCore& core_;
    Class modelClass_;
    FetchRequest request_;
    std::vector<Result> results_;
};

} // namespace carob::detail
