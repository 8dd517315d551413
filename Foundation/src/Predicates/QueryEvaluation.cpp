#include "Collections/Storage.h"
#include "KeyValueCoding/Keys.h"
#include "QueryNode.h"

#include <carob/Foundation/Null.h>
#include <carob/Runtime/Error.h>
#include <carob/Runtime/detail/Assert.h>

#include <algorithm>
#include <format>
#include <unordered_map>

namespace carob::detail {

namespace {

/// The object being evaluated, and the variables of the enclosing subqueries.
struct QueryScope {
    using Kind = QueryNode::Kind;

    const Id& self;
    const QueryScope* outer = nullptr;
    std::string_view variable = {};
    const Id* element = nullptr;
    const EnumTypeTracker* elementEnums = nullptr;

    [[nodiscard]] bool evaluateCondition(const QueryNode& node) const {
        const auto isSatisfied = [&](const QueryPointer& operand) { return evaluateCondition(*operand); };
        switch (node.kind) {
        case Kind::allOf: return std::ranges::all_of(node.operands, isSatisfied);
        case Kind::anyOf: return std::ranges::any_of(node.operands, isSatisfied);
        case Kind::negation: return !isSatisfied(node.operands[0]);
        case Kind::comparison: return evaluateComparison(node);
        case Kind::callable: return (*node.callable)(self);
        default: CAROB_ASSERT(node.isCondition()); return node.kind == Kind::always;
        }
    }

    /// Evaluates the expression `node`, and records the declared types that it reads in `enums`.
    [[nodiscard]] Id evaluateExpression(const QueryNode& node, EnumTypeTracker& enums) const {
        switch (node.kind) {
        case Kind::constant: return node.value;
        case Kind::self: return self;
        case Kind::variable: return lookUpVariable(node.text, enums);
        case Kind::keyPath: {
            const Id base = evaluateExpression(*node.operands[0], enums);
            if (enums.resultType.type)
                enums.resultType.applyRemainingKeys(KeyPathReader(node.text), 0);
            return getKeyPath(base, node.text, {.isDeclaredOnly = true, .enums = &enums});
        }
        case Kind::subscript: {
            const Id collection = evaluateExpression(*node.operands[0], enums);
            return applySubscript(collection, evaluateOperand(node, 1), enums);
        }
        case Kind::arithmetic:
        case Kind::function: return evaluateComputation(node);
        case Kind::subquery: return evaluateSubquery(node, enums);
        default: return evaluateList(node, enums);
        }
    }

private:
    /// The nested collections that had no match. They are retained to prevent the reuse of an address.
    using VisitedCollections = std::unordered_map<Word, Id>;

    [[nodiscard, gnu::always_inline]] Id evaluateOperand(const QueryNode& node, std::size_t index) const {
        const QueryNode& operand = *node.operands[index];
        if (operand.kind == Kind::constant || operand.kind == Kind::self)
            return operand.kind == Kind::constant ? operand.value : self;
        if (isComputation(operand))
            return evaluateComputation(operand);
        EnumTypeTracker unused;
        return evaluateExpression(operand, unused);
    }

    static bool isComputation(const QueryNode& node) noexcept {
        return node.kind == Kind::arithmetic || node.kind == Kind::function;
    }

    /// Whether the value of `node` can have a declared type, and so be an enum with named cases.
    static bool hasDeclaredType(const QueryNode& node) noexcept {
        return node.kind != Kind::constant && node.kind != Kind::self && !isComputation(node);
    }

    [[nodiscard, gnu::noinline]] Id evaluateComputation(const QueryNode& node) const {
        if (node.kind == Kind::arithmetic)
            return applyOperation(node.operation, evaluateOperand(node, 0), evaluateOperand(node, 1));
        return applyFunction(*node.function, node.operands.empty() ? Id() : evaluateOperand(node, 0),
                             node.operands.size() < 2 ? Id() : evaluateOperand(node, 1));
    }

    static Array toElementList(const Id& collection, std::string_view operation) {
        return isNilOrNull(collection) ? Array() : getCollectionElements(collection, operation);
    }

    [[nodiscard]] Id evaluateSubquery(const QueryNode& node, EnumTypeTracker& enums) const {
        const Array elements = toElementList(evaluateExpression(*node.operands[0], enums), "SUBQUERY");
        enums.resultType.enterElement();
        Id matches = elements.filtered([&](const Id& each) {
            return QueryScope{self, this, node.text, &each, &enums}.evaluateCondition(*node.operands[1]);
        });
        ++enums.resultType.listDepth;
        return matches;
    }

    [[nodiscard]] Id lookUpVariable(std::string_view name, EnumTypeTracker& enums) const {
        for (const QueryScope* scope = this; scope->outer; scope = scope->outer)
            if (scope->variable == name) {
                enums = *scope->elementEnums;
                return *scope->element;
            }
        throw Error(ErrorCode::missingKey, std::format("the variable ${} has no value", name));
    }

    [[nodiscard]] Id evaluateList(const QueryNode& node, EnumTypeTracker& enums) const {
        CollectionBuilder elements(CollectionKind::array, node.operands.size());
        for (const QueryPointer& each : node.operands) {
            EnumTypeTracker own;
            Id found = evaluateExpression(*each, own);
            if (const Type* type = own.result().type)
                enums.recordType(*type);
            elements.add(found.isNil() ? Null() : std::move(found));
        }
        return elements.finish();
    }

    static Id applySubscript(const Id& collection, const Id& index, EnumTypeTracker& enums) {
        if (DeclaredType& declared = enums.resultType;
            declared.type && declared.listDepth == 0 && isString(index.word()))
            declared.applyKey(String::from(index).utf8());
        else
            declared.enterElement();

        if (isNilOrNull(collection))
            return {};
        if (getCollectionKind(collection) == CollectionKind::dictionary)
            return Dictionary::from(collection)[convertCaseNames(index, enums.keys(), {})];
        return getCollectionElements(collection, "a subscript")[index.as<std::size_t>()];
    }

    [[nodiscard]] bool evaluateComparison(const QueryNode& node) const {
        if (hasDeclaredType(*node.operands[0]) || hasDeclaredType(*node.operands[1]))
            return evaluateTypedComparison(node);
        const Id left = evaluateOperand(node, 0);
        const Id right = evaluateOperand(node, 1);
        try {
            return evaluateQuantifier(node, left, right);
        } catch (const Error& error) {
            throwComparisonError(node, error);
        }
    }

    [[nodiscard, gnu::noinline]] bool evaluateTypedComparison(const QueryNode& node) const {
        EnumTypeTracker leftEnums;
        EnumTypeTracker rightEnums;
        const Id left = evaluateExpression(*node.operands[0], leftEnums);
        const Id right = evaluateExpression(*node.operands[1], rightEnums);
        try {
            if (node.relation > Relation::contains ||
                !(leftEnums.result().hasNames() || rightEnums.result().hasNames()))
                return evaluateQuantifier(node, left, right);
            // The prepared pattern and member set of `node` hold case names, so they cannot be used.
            const QueryNode unprepared{
                .kind = node.kind, .relation = node.relation, .quantifier = node.quantifier};
            return evaluateQuantifier(unprepared, convertCaseNames(left, rightEnums.result(), node.options),
                                      convertCaseNames(right, leftEnums.result(), node.options));
        } catch (const Error& error) {
            throwComparisonError(node, error);
        }
    }

    [[noreturn, gnu::noinline]] static void throwComparisonError(const QueryNode& node, const Error& cause) {
        throw Error(cause.code(), std::format("in {}: {}", describeQuery(node), cause.message()),
                    cause.location());
    }

    static bool evaluateQuantifier(const QueryNode& node, const Id& left, const Id& right) {
        return node.quantifier == Quantifier::direct ? evaluateRelation(node, left, right)
                                                     : evaluateForElements(node, left, right);
    }

    [[gnu::noinline]] static bool evaluateForElements(const QueryNode& node, const Id& left,
                                                      const Id& right) {
        const bool isAll = node.quantifier == Quantifier::all;
        VisitedCollections visited;
        return anyElementYields(!isAll, node, left, right, visited) == (node.quantifier == Quantifier::any);
    }

    /// Returns whether the comparison gives `expected` for any element. A path through several to-many keys
    /// yields nested lists, whose leaves are compared unless the relation applies to collections.
    static bool anyElementYields(bool expected, const QueryNode& node, const Id& collection, const Id& right,
                                 VisitedCollections& visited) {
        const NestingGuard guard("search");
        const bool comparesLeaves =
            node.relation != Relation::contains &&
            (node.relation > Relation::notEqual || getCollectionKind(right) == CollectionKind::none);
        const Array elements = toElementList(collection, "ANY, ALL or NONE");
        return std::ranges::any_of(elements, [&](const Id& each) {
            const CollectionKind kind = getCollectionKind(each);
            if (!comparesLeaves || kind == CollectionKind::none || kind == CollectionKind::dictionary)
                return evaluateRelation(node, each, right) == expected;
            if (visited.contains(each.word()))
                return false;
            const bool isFound = anyElementYields(expected, node, each, right, visited);
            visited.emplace(each.word(), each);
            return isFound;
        });
    }
};

} // namespace

[[gnu::noinline]] bool evaluateQuery(const QueryNode& condition, Receiver object) {
    return QueryScope{*Borrowed<Id>(object.word())}.evaluateCondition(condition);
}

} // namespace carob::detail
