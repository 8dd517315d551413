#include "QueryNode.h"

#include <carob/Foundation/detail/PredicateTerm.h>

namespace carob::detail {
namespace {

bool isKeyPathOfSelf(const QueryNode& node) {
    return node.kind == QueryNode::Kind::keyPath && node.operands[0]->kind == QueryNode::Kind::self;
}

/// `isReversed` means that the constant is the left operand.
std::optional<PredicateTerm::Relation> toTermRelation(Relation relation, bool isReversed) {
    using enum PredicateTerm::Relation;
    switch (relation) {
    case Relation::equal:
    case Relation::notEqual: return equal;
    case Relation::less: return isReversed ? greater : less;
    case Relation::lessOrEqual: return isReversed ? greaterOrEqual : lessOrEqual;
    case Relation::greater: return isReversed ? less : greater;
    case Relation::greaterOrEqual: return isReversed ? lessOrEqual : greaterOrEqual;
    case Relation::between: return isReversed ? std::nullopt : std::optional(between);
    case Relation::in: return isReversed ? std::nullopt : std::optional(in);
    case Relation::beginsWith: return isReversed ? std::nullopt : std::optional(beginsWith);
    default: return std::nullopt;
    }
}

PredicateTerm negateTerm(PredicateTerm term) {
    return {.kind = PredicateTerm::Kind::negation, .operands = {std::move(term)}};
}

PredicateTerm toComparisonTerm(const QueryNode& node) {
    const bool isReversed = !isKeyPathOfSelf(*node.operands[0]);
    const QueryNode& path = *node.operands[isReversed ? 1 : 0];
    const QueryNode& constant = *node.operands[isReversed ? 0 : 1];
    const auto relation = toTermRelation(node.relation, isReversed);
    const bool isNegated = node.relation == Relation::notEqual;
    const bool isQuantified = node.quantifier != Quantifier::direct;
    if (!relation || !isKeyPathOfSelf(path) || constant.kind != QueryNode::Kind::constant ||
        node.foldsText() || node.options.numeric ||
        (isQuantified && (isReversed || isNegated || node.quantifier == Quantifier::all)))
        return {};
    const PredicateTerm term{.kind = PredicateTerm::Kind::comparison,
                             .keyPath = path.text,
                             .relation = *relation,
                             .constant = constant.value,
                             .isForAnyElement = isQuantified};
    return isNegated || node.quantifier == Quantifier::none ? negateTerm(term) : term;
}

PredicateTerm toTerm(const QueryNode& node) {
    using enum QueryNode::Kind;
    if (node.kind == comparison)
        return toComparisonTerm(node);
    if (node.kind == callable)
        return {};
    if (node.kind == negation)
        return negateTerm(toTerm(*node.operands[0]));
    PredicateTerm term{.kind = node.kind == always || node.kind == allOf ? PredicateTerm::Kind::allOf
                                                                         : PredicateTerm::Kind::anyOf};
    for (const QueryPointer& operand : node.operands)
        term.operands.push_back(toTerm(*operand));
    return term;
}

} // namespace

PredicateTerm PredicateTerm::from(const Predicate& predicate) {
    return toTerm(*predicate.root());
}

} // namespace carob::detail
