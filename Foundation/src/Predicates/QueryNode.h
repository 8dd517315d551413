#pragma once

#include "KeyValueCoding/EnumTypeTracker.h"
#include "Text/CaseFoldIterator.h"

#include <carob/Foundation/Decimal.h>
#include <carob/Foundation/Predicate.h>
#include <carob/Foundation/RegularExpression.h>
#include <carob/Foundation/Set.h>
#include <carob/Foundation/String.h>
#include <carob/Foundation/detail/StoredValues.h>

namespace carob::detail {

enum class Relation : std::uint8_t {
    equal,
    notEqual,
    less,
    lessOrEqual,
    greater,
    greaterOrEqual,
    between,
    in,
    contains,
    beginsWith,
    endsWith,
    like,
    matches,
};

struct RelationName {
    std::string_view text;
    Relation relation;
};

/// description() uses the first name of each relation.
inline constexpr RelationName relationNames[]{
    {"==", Relation::equal},
    {"=", Relation::equal},
    {"!=", Relation::notEqual},
    {"<>", Relation::notEqual},
    {"<", Relation::less},
    {"<=", Relation::lessOrEqual},
    {"=<", Relation::lessOrEqual},
    {">", Relation::greater},
    {">=", Relation::greaterOrEqual},
    {"=>", Relation::greaterOrEqual},
    {"BETWEEN", Relation::between},
    {"IN", Relation::in},
    {"CONTAINS", Relation::contains},
    {"BEGINSWITH", Relation::beginsWith},
    {"ENDSWITH", Relation::endsWith},
    {"LIKE", Relation::like},
    {"MATCHES", Relation::matches},
};

/// The bitwise operations precede `add`.
enum class Operation : std::uint8_t {
    bitwiseOr,
    bitwiseXor,
    bitwiseAnd,
    shiftLeft,
    shiftRight,
    add,
    subtract,
    multiply,
    divide,
    power
};

struct OperationSyntax {
    std::string_view symbol;
    int precedence; ///< A higher value binds more tightly. Every operation is left-associative.
};

/// Indexed by Operation.
inline constexpr OperationSyntax operationSyntaxes[]{{"|", 0}, {"^", 1}, {"&", 2}, {"<<", 3}, {">>", 3},
                                                     {"+", 4}, {"-", 4}, {"*", 5}, {"/", 5},  {"**", 6}};

constexpr const OperationSyntax& getSyntax(Operation operation) noexcept {
    return operationSyntaxes[static_cast<std::size_t>(operation)];
}

/// Operands of different categories cannot be compared, except that text converts to a date, URL or UUID.
enum class OperandCategory : std::uint8_t { number, text, date, url, uuid, data, collection, other };

enum class Quantifier : std::uint8_t { direct, any, all, none };

/// A built-in function of predicates.
struct QueryFunction {
    std::string_view name;
    std::size_t parameterCount;
    Id (*apply)(const Id& first, const Id& second); ///< Its arguments are not nil.
    bool isAggregate = false;                       ///< Several arguments stand for a list of them.
};

using QueryPointer = std::shared_ptr<const QueryNode>;

/// A node of a predicate's syntax tree. It is immutable after finishQuery().
struct QueryNode {
    enum class Kind : std::uint8_t {
        // Conditions.
        always,
        never,
        allOf,
        anyOf,
        negation,
        comparison,
        callable, ///< The result of `callable` for the evaluated object.
        // Expressions.
        constant,
        self,
        variable,   ///< The variable `text`.
        keyPath,    ///< The key path `text`, applied to the operand.
        subscript,  ///< The first operand, indexed by the second.
        list,       ///< An array of the operands.
        arithmetic, ///< `operation`, applied to its two operands.
        function,   ///< `function`, applied to the operands.
        subquery,   ///< The first operand's elements, bound to `text`, that satisfy the second.
    };

    Kind kind;
    std::vector<QueryPointer> operands = {};
    std::string text = {};
    Id value = {};

    Operation operation = Operation::add;
    Relation relation = Relation::equal;
    Quantifier quantifier = Quantifier::direct;
    CompareOptions options = {};
    const QueryFunction* function = nullptr;
    std::shared_ptr<const std::move_only_function<bool(Receiver) const>> callable = {};

    // Computed by finishQuery().
    int height = 1;
    std::optional<RegularExpression> pattern = {}; ///< For MATCHES with a constant.
    std::optional<Set> members = {};               ///< For IN with constants that all have `memberCategory`.
    OperandCategory memberCategory = OperandCategory::other;

    [[nodiscard]] bool isCondition() const noexcept { return kind < Kind::constant; }
    [[nodiscard]] bool foldsText() const noexcept { return isFolding(options); }
};

inline constexpr int queryHeightLimit = 64;

/// Returns the error message for a predicate that exceeds `queryHeightLimit`.
std::string formatQueryDepthError();

/// Computes the derived fields of `node`, whose operands are finished. Errors: limitExceeded; syntax for an
/// invalid pattern.
QueryPointer finishQuery(QueryNode node);

/// Returns a constant node. A mutable `value` is copied.
QueryPointer makeConstantQuery(const Id& value);

QueryPointer parseQuery(std::string_view format, std::span<const Id> arguments);
bool evaluateQuery(const QueryNode& condition, Receiver object);
std::string describeQuery(const QueryNode& node);

/// Returns text that parses to an equal tree. Errors: unsupported.
std::string encodeQuery(const QueryNode& node);

bool areEqualQueries(const QueryNode& a, const QueryNode& b);
std::size_t hashQuery(const QueryNode& node);

/// Returns the function `name`, ignoring case and the colon of a function with one parameter, or null.
const QueryFunction* findQueryFunction(std::string_view name) noexcept;

/// Returns the result of `function`, or nil if an argument is nil.
Id applyFunction(const QueryFunction& function, const Id& first, const Id& second);

/// Checks the type name of a CAST, and replaces the CAST of a constant by its result.
void prepareFunctionCall(QueryNode& call);

/// Returns the result of `comparison` for two values, ignoring its quantifier.
bool evaluateRelation(const QueryNode& comparison, const Id& left, const Id& right);
void prepareComparison(QueryNode& comparison);

/// Returns `value` with each string replaced by the number of the case with that name, if `leaves` is an enum
/// with named cases. Errors: typeMismatch for an unknown name, or for any name if `leaves` has mixed types.
Id convertCaseNames(const Id& value, EnumTypeTracker::LeafTypes leaves, CompareOptions options);

/// Applies `operation`. The result is exact if it is an integer, and decimal if an operand is a Decimal.
Id applyOperation(Operation operation, const Id& left, const Id& right);

/// Returns the remainder of a division that truncates toward zero. It has the sign of `dividend`.
Id computeRemainder(const Id& dividend, const Id& divisor);

/// Converts a Number or a Decimal. Errors: typeMismatch.
double toDoubleOperand(const Id& value);

inline bool isDecimalObject(const Id& object) {
    return !isNumber(object.word()) && !isString(object.word()) && object.is<Decimal>();
}

/// Whether one operand is a Decimal, and the other is a Decimal or a Number.
inline bool areDecimalOperands(const Id& a, const Id& b) {
    return isDecimalObject(a) ? isNumber(b.word()) || isDecimalObject(b)
                              : isNumber(a.word()) && isDecimalObject(b);
}

/// Whether `word` is a keyword, which cannot start a key path unless it is escaped.
bool isReservedInQueries(std::string_view word);

/// Returns the size in bytes of the first character of `text` if it is valid in a key unescaped, and
/// otherwise 0.
std::size_t getKeyCharacterSize(std::string_view text);

} // namespace carob::detail
