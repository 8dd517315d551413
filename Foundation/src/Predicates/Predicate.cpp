#include <carob/Foundation/Predicate.h>

#include "Collections/Storage.h"
#include "QueryNode.h"

#include <carob/Foundation/Null.h>
#include <carob/Runtime/Error.h>

#include <algorithm>
#include <format>
#include <ostream>

namespace carob {
namespace detail {
namespace {

QueryPointer bindVariables(const QueryPointer& node, const Dictionary& variables) {
    if (node->kind == QueryNode::Kind::variable)
        return variables.contains(node->text) ? makeConstantQuery(variables[node->text]) : node;
    QueryNode bound = *node;
    for (QueryPointer& operand : bound.operands) {
        const bool isShadowed = node->kind == QueryNode::Kind::subquery && operand->isCondition();
        operand = bindVariables(operand, isShadowed ? variables.filtered([&](const Id& name, const Id&) {
            return name != node->text;
        })
                                                    : variables);
    }
    return bound.operands == node->operands ? node : finishQuery(std::move(bound));
}

/// Joins `a` and `b` with AND or OR. A chain of one kind stays flat, so that building it in a loop does not
/// reach the depth limit.
QueryPointer connectQueries(QueryNode::Kind kind, const QueryPointer& a, const QueryPointer& b) {
    QueryNode both{kind};
    for (const QueryPointer& part : {a, b}) {
        if (part->kind == kind)
            both.operands.insert(both.operands.end(), part->operands.begin(), part->operands.end());
        else
            both.operands.push_back(part);
    }
    return finishQuery(std::move(both));
}

[[gnu::noinline]] const QueryPointer& getAlwaysQuery() {
    static const QueryPointer always = finishQuery({QueryNode::Kind::always});
    return always;
}

} // namespace

std::string formatQueryDepthError() {
    return std::format("the predicate is nested more than {} deep", queryHeightLimit);
}

QueryPointer makeConstantQuery(const Id& value) {
    return finishQuery({.kind = QueryNode::Kind::constant, .value = copyKeyIfMutable(value)});
}

QueryPointer finishQuery(QueryNode node) {
    const auto isConstant = [](const QueryPointer& operand) {
        return operand->kind == QueryNode::Kind::constant;
    };
    for (const QueryPointer& operand : node.operands)
        node.height = std::max(node.height, operand->height + 1);
    if (node.height > queryHeightLimit)
        throw Error(ErrorCode::limitExceeded, formatQueryDepthError());
    if (node.kind == QueryNode::Kind::list && std::ranges::all_of(node.operands, isConstant)) {
        CollectionBuilder elements(CollectionKind::array, node.operands.size());
        for (const QueryPointer& operand : node.operands)
            elements.add(operand->value.isNil() ? Null() : operand->value);
        node = {.kind = QueryNode::Kind::constant, .value = elements.finish(), .height = node.height};
    }
    if (node.kind == QueryNode::Kind::function)
        prepareFunctionCall(node);
    if (node.kind == QueryNode::Kind::comparison && isConstant(node.operands[1]))
        prepareComparison(node);
    return std::make_shared<const QueryNode>(std::move(node));
}

const Id& requireTestedObject(const Id& object) {
    if (object.isNil())
        throw Error(ErrorCode::nilValue,
                    "the predicate's function takes a reference, but the evaluated object is nil");
    return object;
}

} // namespace detail

Predicate Predicate::fromFunction(std::move_only_function<bool(Receiver) const> test) {
    return of(detail::finishQuery({.kind = detail::QueryNode::Kind::callable,
                                   .callable = std::make_shared<const decltype(test)>(std::move(test))}));
}

Predicate Predicate::of(Node root) noexcept {
    Predicate predicate;
    predicate.root_ = std::move(root);
    return predicate;
}

const Predicate::Node& Predicate::root() const {
    return root_ ? root_ : detail::getAlwaysQuery();
}

Predicate Predicate::parse(std::string_view format, std::span<const Id> arguments) {
    return of(detail::parseQuery(format, arguments));
}

Predicate Predicate::withVariables(const Dictionary& variables) const {
    return of(detail::bindVariables(root(), variables));
}

bool Predicate::evaluate(Receiver object) const {
    if (!root_)
        return true;
    // A function needs no scope, so both of these are tail calls.
    return root_->callable ? (*root_->callable)(object) : detail::evaluateQuery(*root_, object);
}

std::string Predicate::description() const {
    return detail::describeQuery(*root());
}

Predicate Predicate::operator&&(const Predicate& other) const {
    return of(detail::connectQueries(detail::QueryNode::Kind::allOf, root(), other.root()));
}

Predicate Predicate::operator||(const Predicate& other) const {
    return of(detail::connectQueries(detail::QueryNode::Kind::anyOf, root(), other.root()));
}

Predicate Predicate::operator!() const {
    return of(detail::finishQuery({detail::QueryNode::Kind::negation, {root()}}));
}

bool Predicate::operator==(const Predicate& other) const {
    return detail::areEqualQueries(*root(), *other.root());
}

std::size_t Predicate::hash() const {
    return detail::hashQuery(*root());
}

std::string TypeTraits<Predicate>::encode(const Predicate& predicate) {
    return detail::encodeQuery(*predicate.root());
}

std::ostream& operator<<(std::ostream& stream, const Predicate& predicate) {
    return stream << predicate.description();
}

} // namespace carob
