/// \file
/// A recursive-descent parser for predicates. Conditions and expressions share one precedence hierarchy, so a
/// parenthesis needs no backtracking. Each operator checks the kind of its operands after parsing them.

#include "QueryNode.h"
#include "QueryScanner.h"
#include "Support/ClassTraits.h"

#include <carob/Foundation/detail/ASCII.h>
#include <carob/Foundation/detail/StoredValues.h>

#include <algorithm>
#include <format>

namespace carob::detail {

namespace {

class QueryParser {
public:
    QueryParser(std::string_view format, std::span<const Id> arguments)
        : scanner_(format), arguments_(arguments) {}

    QueryPointer parse() {
        QueryPointer root = requireCondition(parseDisjunction());
        if (!scanner_.atEnd())
            scanner_.failExpecting("AND, OR or the end of the predicate");
        if (argumentIndex_ != arguments_.size())
            throw Error(ErrorCode::invalidArgument,
                        std::format("the predicate has {} placeholders for {} arguments; a placeholder "
                                    "inside quotes is literal text",
                                    argumentIndex_, arguments_.size()));
        return root;
    }

private:
    using Kind = QueryNode::Kind;
    using Rule = QueryPointer (QueryParser::*)();

    QueryPointer requireCondition(QueryPointer node) const {
        if (!node->isCondition())
            scanner_.failExpecting("a comparison such as == or CONTAINS");
        return node;
    }

    QueryPointer requireExpression(QueryPointer node) const {
        if (node->isCondition())
            scanner_.fail("expected a value, found a condition", scanner_.offset());
        return node;
    }

    QueryPointer finishNode(QueryNode node, std::size_t offset) const {
        try {
            return finishQuery(std::move(node));
        } catch (const Error& error) {
            scanner_.fail(error.message(), offset, error.code());
        }
    }
    QueryPointer finishNode(QueryNode node) const { return finishNode(std::move(node), scanner_.offset()); }

    QueryPointer parseNested(Rule rule) {
        if (++depth_ > queryHeightLimit)
            scanner_.fail(formatQueryDepthError(), scanner_.offset(), ErrorCode::limitExceeded);
        QueryPointer node = (this->*rule)();
        --depth_;
        return node;
    }

    QueryPointer parseCompound(Kind kind, std::string_view word, std::string_view symbol, Rule operand) {
        QueryNode chain{kind, {(this->*operand)()}};
        while (chain.operands.back()->isCondition() && (scanner_.accept(word) || scanner_.accept(symbol)))
            chain.operands.push_back(requireCondition((this->*operand)()));
        return chain.operands.size() == 1 ? chain.operands[0] : finishNode(std::move(chain));
    }

    QueryPointer parseDisjunction() {
        return parseCompound(Kind::anyOf, "OR", "||", &QueryParser::parseConjunction);
    }
    QueryPointer parseConjunction() {
        return parseCompound(Kind::allOf, "AND", "&&", &QueryParser::parseNegation);
    }

    QueryPointer parseNegation() {
        if (scanner_.accept("NOT") || scanner_.accept("!"))
            return finishNode({Kind::negation, {requireCondition(parseNested(&QueryParser::parseNegation))}});
        return parseComparison();
    }

    QueryPointer parseComparison() {
        QueryNode node{Kind::comparison};
        node.quantifier = scanner_.accept("ANY") || scanner_.accept("SOME") ? Quantifier::any
                          : scanner_.accept("ALL")                          ? Quantifier::all
                          : scanner_.accept("NONE")                         ? Quantifier::none
                                                                            : Quantifier::direct;
        QueryPointer left = parseExpression();
        for (const RelationName& name : relationNames) {
            if (!scanner_.accept(name.text))
                continue;
            node.relation = name.relation;
            node.options = parseOptions();
            const std::size_t offset = scanner_.offset();
            node.operands = {requireExpression(std::move(left)), requireExpression(parseExpression())};
            return finishNode(std::move(node), offset);
        }
        if (node.quantifier != Quantifier::direct)
            scanner_.failExpecting("a comparison such as == or CONTAINS");
        return left;
    }

    CompareOptions parseOptions() {
        CompareOptions found;
        if (!scanner_.accept("["))
            return found;
        const std::size_t offset = scanner_.offset();
        for (const char letter : scanner_.readWord("c or d")) {
            if (toLowerASCII(letter) == 'c')
                found.ignoreCase = true;
            else if (toLowerASCII(letter) == 'd')
                found.ignoreDiacritics = true;
            else if (toLowerASCII(letter) != 'n')
                scanner_.fail("expected the options c (ignore case) or d (ignore diacritics)", offset);
        }
        scanner_.expect("]");
        return found;
    }

    QueryPointer makeArithmetic(Operation operation, QueryPointer left, QueryPointer right) const {
        return finishNode(
            {.kind = Kind::arithmetic,
             .operands = {requireExpression(std::move(left)), requireExpression(std::move(right))},
             .operation = operation});
    }

    QueryPointer parseExpression() { return parseBinaryOperations(0); }

    /// Parses operands that are joined by operators of at least `minPrecedence`.
    QueryPointer parseBinaryOperations(int minPrecedence) {
        QueryPointer left = parseUnaryOperation();
        while (true) {
            const auto* syntax =
                std::ranges::find(operationSyntaxes, scanner_.peekSymbol(), &OperationSyntax::symbol);
            if (syntax == std::end(operationSyntaxes) || syntax->precedence < minPrecedence)
                return left;
            scanner_.expect(syntax->symbol);
            left = makeArithmetic(static_cast<Operation>(syntax - operationSyntaxes), left,
                                  parseBinaryOperations(syntax->precedence + 1));
        }
    }

    bool atNumber() const { return isASCIIDigit(scanner_.peek(scanner_.peek() == '.' ? 1 : 0)); }

    /// A prefix operator binds less tightly than `**`. `-x` is stored as `0 - x`, and `~x` as `-1 ^ x`.
    QueryPointer parseUnaryOperation() {
        if (scanner_.accept("~"))
            return makeArithmetic(Operation::bitwiseXor, makeConstantQuery(-1),
                                  parseNested(&QueryParser::parseUnaryOperation));
        if (!scanner_.accept("-"))
            return parsePower();
        if (QueryScanner ahead = scanner_; atNumber()) {
            const Number negated = ahead.readNumber(true);
            if (ahead.peekSymbol() != "**") {
                scanner_ = ahead;
                return makeConstantQuery(negated);
            }
        }
        return makeArithmetic(Operation::subtract, makeConstantQuery(0),
                              parseNested(&QueryParser::parseUnaryOperation));
    }

    QueryPointer parsePower() {
        QueryPointer base = parsePostfixExpression();
        while (scanner_.accept("**")) {
            const bool hasPrefix = scanner_.peek() == '-' || scanner_.peek() == '~';
            base = makeArithmetic(Operation::power, base,
                                  hasPrefix ? parseNested(&QueryParser::parseUnaryOperation)
                                            : parsePostfixExpression());
        }
        return base;
    }

    /// Parses a primary expression and the keys and subscripts that follow it.
    QueryPointer parsePostfixExpression() {
        std::string path;
        QueryPointer base = parsePrimary(path);
        const auto endPath = [&] {
            if (!path.empty())
                base = finishNode({Kind::keyPath, {requireExpression(base)}, std::exchange(path, {})});
        };
        const auto addKeys = [&](const std::string& keys) { path += path.empty() ? keys : "." + keys; };
        while (true) {
            if (scanner_.accept(".")) {
                const std::size_t offset = scanner_.offset();
                addKeys(scanner_.peek() == '%' ? consumeKeyPathArgument(offset, scanner_.readPlaceholder())
                                               : scanner_.readKey());
            } else if (scanner_.accept("[")) {
                endPath();
                if (const char* key = scanner_.accept("FIRST")  ? "@firstObject"
                                      : scanner_.accept("LAST") ? "@lastObject"
                                      : scanner_.accept("SIZE") ? "@count"
                                                                : nullptr)
                    addKeys(key);
                else
                    base = finishNode({Kind::subscript,
                                       {requireExpression(base),
                                        requireExpression(parseNested(&QueryParser::parseExpression))}});
                scanner_.expect("]");
            } else if (scanner_.peek() == '(') {
                scanner_.fail("a predicate cannot call a method, or a function that is not built in",
                              scanner_.offset());
            } else {
                endPath();
                return base;
            }
        }
    }

    const Id& consumeArgument(std::size_t offset) {
        if (argumentIndex_ == arguments_.size())
            scanner_.fail("this placeholder has no argument", offset, ErrorCode::invalidArgument);
        return arguments_[argumentIndex_++];
    }

    std::string consumeKeyPathArgument(std::size_t offset, char letter) {
        const Id& argument = consumeArgument(offset);
        if (letter != 'K' || !isString(argument.word()))
            scanner_.fail(std::format("expected %K with a string for a key path, found %{} with {}", letter,
                                      classNameOf(argument)),
                          offset, ErrorCode::invalidArgument);
        static_cast<void>(splitKeyPath(stringBytes(argument)));
        return std::string(stringBytes(argument));
    }

    /// Parses a primary expression. For a key, returns SELF and stores the key in `path`.
    QueryPointer parsePrimary(std::string& path) {
        const std::size_t offset = scanner_.offset();
        if (scanner_.accept("(")) {
            QueryPointer inner = parseNested(&QueryParser::parseDisjunction);
            scanner_.expect(")");
            return inner;
        }
        if (scanner_.accept("{"))
            return parseList();
        if (scanner_.accept("$"))
            return finishNode({Kind::variable, {}, std::string(scanner_.readWord("a variable's name"))});
        if (scanner_.accept("SUBQUERY"))
            return parseSubquery();
        if (QueryPointer found = parseLiteral())
            return found;
        if (QueryPointer call = parseFunctionCall())
            return call;
        if (scanner_.peek() == '%') {
            const char letter = scanner_.readPlaceholder();
            if (letter != 'K')
                return makeConstantQuery(consumeArgument(offset));
            path = consumeKeyPathArgument(offset, letter);
        } else if (!scanner_.accept("SELF")) {
            if (!scanner_.atKey() || (isReservedInQueries(scanner_.peekWord()) &&
                                      scanner_.peek(scanner_.peekWord().size()) != '\\'))
                scanner_.failExpecting("a value or a key");
            path = scanner_.readKey();
        }
        return finishNode({Kind::self});
    }

    QueryPointer parseLiteral() {
        if (scanner_.peek() == '"' || scanner_.peek() == '\'')
            return makeConstantQuery(scanner_.readString());
        if (atNumber())
            return makeConstantQuery(scanner_.readNumber(false));
        if (scanner_.accept("TRUE") || scanner_.accept("YES"))
            return makeConstantQuery(true);
        if (scanner_.accept("FALSE") || scanner_.accept("NO"))
            return makeConstantQuery(false);
        if (scanner_.accept("NIL") || scanner_.accept("NULL"))
            return makeConstantQuery(nullptr);
        if (scanner_.accept("TRUEPREDICATE"))
            return finishNode({Kind::always});
        return scanner_.accept("FALSEPREDICATE") ? finishNode({Kind::never}) : nullptr;
    }

    /// Parses comma-separated expressions and the `terminator` that follows them.
    std::vector<QueryPointer> parseExpressionList(std::string_view terminator) {
        std::vector<QueryPointer> expressions;
        while (!scanner_.accept(terminator)) {
            if (!expressions.empty() && !scanner_.accept(","))
                scanner_.failExpecting(std::format("',' or '{}'", terminator));
            expressions.push_back(requireExpression(parseNested(&QueryParser::parseExpression)));
        }
        return expressions;
    }

    QueryPointer parseList() { return finishNode({Kind::list, parseExpressionList("}")}); }

    /// Parses `name(...)` or `name:part:(...)`. Returns null, and consumes nothing, if no such call is next.
    QueryPointer parseFunctionCall() {
        const std::size_t offset = scanner_.offset();
        QueryScanner ahead = scanner_;
        std::string name;
        while (!ahead.peekWord().empty()) {
            name += ahead.readWord({});
            if (!ahead.accept(":"))
                break;
            name += ':';
        }
        const QueryFunction* function = ahead.accept("(") ? findQueryFunction(name) : nullptr;
        if (!function && name.contains(':'))
            scanner_.fail(std::format("expected a call of a built-in function, found '{}'", name), offset);
        if (!function)
            return nullptr;
        scanner_ = ahead;
        std::vector<QueryPointer> operands = parseExpressionList(")");
        if (function->isAggregate && operands.size() > 1)
            operands = {finishNode({Kind::list, std::move(operands)})};
        if (operands.size() != function->parameterCount)
            scanner_.fail(std::format("the argument count of {}() is {}, but must be {}", function->name,
                                      operands.size(), function->parameterCount),
                          offset);
        return finishNode({.kind = Kind::function, .operands = std::move(operands), .function = function},
                          offset);
    }

    QueryPointer parseSubquery() {
        scanner_.expect("(");
        QueryNode node{Kind::subquery, {requireExpression(parseNested(&QueryParser::parseExpression))}};
        scanner_.expect(",");
        scanner_.expect("$");
        node.text = scanner_.readWord("a variable's name");
        scanner_.expect(",");
        node.operands.push_back(requireCondition(parseNested(&QueryParser::parseDisjunction)));
        scanner_.expect(")");
        return finishNode(std::move(node));
    }

    QueryScanner scanner_;
    std::span<const Id> arguments_;
    std::size_t argumentIndex_ = 0;
    int depth_ = 0;
};

} // namespace

QueryPointer parseQuery(std::string_view format, std::span<const Id> arguments) {
    return QueryParser(format, arguments).parse();
}

} // namespace carob::detail
