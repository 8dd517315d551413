#pragma once

/// \file
/// A simplified view of a Predicate, for libraries that translate it to another query language.

#include <carob/Foundation/Predicate.h>

namespace carob::detail {

struct CAROB_EXPORT PredicateTerm {
    /// Every test that is not a Boolean combination or `keyPath relation constant` is `opaque`.
    /// TRUEPREDICATE is an empty `allOf`, and FALSEPREDICATE an empty `anyOf`.
    enum class Kind { opaque, allOf, anyOf, negation, comparison };
    enum class Relation { equal, less, lessOrEqual, greater, greaterOrEqual, between, in, beginsWith };

    [[nodiscard]] static PredicateTerm from(const Predicate& predicate);

    Kind kind = Kind::opaque;
    std::vector<PredicateTerm> operands = {};

    // For a comparison, which has no case or diacritic options.
    std::string keyPath = {};
    Relation relation = Relation::equal;
    Id constant = {};
    bool isForAnyElement = false; ///< The comparison has the quantifier ANY.
};

} // namespace carob::detail
