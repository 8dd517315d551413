#include "Collections/Storage.h"
#include "KeyValueCoding/Keys.h"
#include "QueryNode.h"

#include <carob/Foundation/Data.h>
#include <carob/Foundation/Date.h>
#include <carob/Foundation/URL.h>
#include <carob/Foundation/UUID.h>
#include <carob/Foundation/detail/ASCII.h>
#include <carob/Runtime/Error.h>
#include <carob/Runtime/detail/Assert.h>
#include <carob/Runtime/detail/RealText.h>

#include <algorithm>
#include <cmath>
#include <format>

namespace carob::detail {

namespace {

class QueryWriter {
public:
    static constexpr std::size_t typicalTextSize = 96;

    explicit QueryWriter(bool rejectsInexactValues) : isEncoding(rejectsInexactValues) {
        text.reserve(typicalTextSize);
    }

    std::string text;
    bool isEncoding;            ///< Whether a value without an exact literal form is an error.
    int maxCollectionDepth = 0; ///< The maximum nesting depth of the constants written so far.

    void write(const QueryNode& node) {
        switch (node.kind) {
        case Kind::always: text += "TRUEPREDICATE"; return;
        case Kind::never: text += "FALSEPREDICATE"; return;
        case Kind::allOf: return writeOperands(node, " AND ");
        case Kind::anyOf: return writeOperands(node, " OR ");
        case Kind::negation: text += "NOT "; return writeOperand(node, 0);
        case Kind::comparison: return writeComparison(node);
        case Kind::callable:
            if (isEncoding)
                throw Error(ErrorCode::unsupported,
                            "cannot encode a predicate that was created from a lambda or "
                            "another function; write the condition as predicate text");
            text += "<function>";
            return;
        case Kind::function:
            text.append(node.function->name) += '(';
            writeOperands(node, ", ");
            text += ')';
            return;
        case Kind::constant: return writeConstant(node.value);
        case Kind::self: text += "SELF"; return;
        case Kind::variable: text += "$" + node.text; return;
        case Kind::keyPath: return writeKeyPath(node);
        case Kind::arithmetic:
            writeOperand(node, 0);
            text += ' ';
            text.append(getSyntax(node.operation).symbol) += ' ';
            return writeOperand(node, 1);
        case Kind::subscript:
            writeOperand(node, 0);
            text += '[';
            writeOperand(node, 1);
            text += ']';
            return;
        case Kind::list:
            text += '{';
            writeOperands(node, ", ");
            text += '}';
            return;
        case Kind::subquery:
            text += "SUBQUERY(";
            writeOperands(node, ", $" + node.text + ", ");
            text += ')';
            return;
        }
    }

private:
    using Kind = QueryNode::Kind;

    /// A higher value binds more tightly.
    static int getPrecedence(const QueryNode& node) {
        switch (node.kind) {
        case Kind::anyOf: return 1;
        case Kind::allOf: return 2;
        case Kind::negation: return 3;
        case Kind::comparison: return 4;
        case Kind::arithmetic: return 5 + getSyntax(node.operation).precedence;
        case Kind::constant: return isNumber(node.value.word()) ? 12 : 14;
        default: return 13;
        }
    }

    static bool needsParentheses(const QueryNode& node, std::size_t index) {
        const QueryNode& inner = *node.operands[index];
        if (node.kind == Kind::list || node.kind == Kind::function || node.kind == Kind::subquery ||
            (node.kind == Kind::subscript && index == 1))
            return false;
        if (node.kind == Kind::keyPath && inner.kind == Kind::keyPath)
            return true; // Otherwise a collection operator in the inner path would apply to the outer one.
        if (node.kind == Kind::arithmetic && node.operation == Operation::power &&
            inner.kind == Kind::constant && isNumber(inner.value.word()) &&
            describe(inner.value).starts_with('-'))
            return true; // `-2 ** 2` means `-(2 ** 2)`.
        const bool wrapsEqualPrecedence = node.kind == Kind::allOf || node.kind == Kind::anyOf || index != 0;
        return getPrecedence(inner) < getPrecedence(node) + (wrapsEqualPrecedence ? 1 : 0);
    }

    void writeOperand(const QueryNode& node, std::size_t index) {
        const bool isWrapped = needsParentheses(node, index);
        if (isWrapped)
            text += '(';
        if (node.relation == Relation::in && index == 1 && node.operands[index]->kind == Kind::constant)
            writeConstant(node.operands[index]->value, true);
        else
            write(*node.operands[index]);
        if (isWrapped)
            text += ')';
    }

    void writeOperands(const QueryNode& node, std::string_view separator) {
        for (std::size_t index = 0; index < node.operands.size(); ++index) {
            if (index != 0)
                text += separator;
            writeOperand(node, index);
        }
    }

    void writeComparison(const QueryNode& node) {
        static constexpr std::string_view quantifiers[]{"", "ANY ", "ALL ", "NONE "};
        const auto* name = std::ranges::find(relationNames, node.relation, &RelationName::relation);
        if (node.quantifier != Quantifier::direct)
            text += quantifiers[static_cast<std::size_t>(node.quantifier)];
        writeOperand(node, 0);
        text += ' ';
        text += name->text;
        if (node.foldsText())
            text += !node.options.ignoreCase ? "[d]" : node.options.ignoreDiacritics ? "[cd]" : "[c]";
        text += ' ';
        writeOperand(node, 1);
    }

    void writeKeyPath(const QueryNode& node) {
        bool isFirst = node.operands[0]->kind == Kind::self;
        if (!isFirst)
            writeOperand(node, 0);
        for (KeyPathReader reader(node.text); !reader.atEnd(); isFirst = false) {
            std::string_view key = reader.next();
            // A key that could be parsed as a number or a keyword, such as SIZE in a subscript, gets a `#`.
            const bool isAmbiguous = isASCIIDigit(key[0]) || isReservedInQueries(key) ||
                                     (text.ends_with('[') && getKeyCharacterSize(key) != 0);
            if (!isFirst || isAmbiguous)
                text += isFirst ? '#' : '.';
            if (reader.isOperator()) {
                text += '@';
                key.remove_prefix(1);
            }
            writeEscapedKey(key);
        }
    }

    void writeEscapedKey(std::string_view key) {
        std::size_t start = 0;
        for (std::size_t offset = 0; offset < key.size(); offset += sequenceSize(key[offset]))
            if (!isASCIILetter(key[offset]) && getKeyCharacterSize(key.substr(offset)) == 0) {
                text.append(key.substr(start, offset - start)) += '\\';
                start = offset;
            }
        text += key.substr(start);
    }

    /// With `ignoresCollectionKind`, a description shows a set as a list.
    void writeConstant(const Id& value, bool ignoresCollectionKind = false) {
        if (isNumber(value.word())) {
            writeNumber(Number::from(value));
        } else if (isString(value.word())) {
            writeString(stringBytes(value));
        } else if (isNilOrNull(value)) {
            text += "nil";
        } else if (tagOf(value.word()) == Tag::date || value.is<Date>()) {
            writeCast(Date::from(value).referenceSeconds(), "NSDate");
        } else if (const CollectionKind kind = getCollectionKind(value);
                   kind != CollectionKind::none && getElementWidth(kind) == 1) {
            writeCollection(value, kind,
                            (isEncoding || !ignoresCollectionKind) && kind != CollectionKind::array);
        } else if (value.is<Decimal>()) {
            writeCast(Decimal::from(value).description(), "NSDecimalNumber");
        } else if (value.is<UUID>()) {
            writeCast(UUID::from(value).description(), "NSUUID");
        } else if (value.is<URL>()) {
            if (isEncoding && !URL::from(value).baseURL().empty())
                throw Error(ErrorCode::unsupported,
                            "cannot encode a predicate with a URL argument that has a base, because its "
                            "literal form is inexact; pass absoluteURL()");
            writeCast(URL::from(value).absoluteString(), "NSURL");
        } else if (value.is<Data>()) {
            writeCast(Data::from(value).base64(), "NSData");
        } else if (isEncoding) {
            throw Error(
                ErrorCode::unsupported,
                std::format(
                    "cannot encode a predicate with an argument of class {}, which has no literal form",
                    classNameOf(value)));
        } else {
            text += std::format("<{}>", describe(value));
        }
    }

    void writeCollection(const Id& collection, CollectionKind kind, bool isCast) {
        const NestingGuard guard("describe");
        maxCollectionDepth = std::max(maxCollectionDepth, ++collectionDepth_);
        text += isCast ? "CAST({" : "{";
        bool isFirst = true;
        for (const Id& element : getCollectionElements(collection, {})) {
            if (!std::exchange(isFirst, false))
                text += ", ";
            writeConstant(element);
        }
        text += !isCast ? "}" : kind == CollectionKind::orderedSet ? "}, \"NSOrderedSet\")" : "}, \"NSSet\")";
        --collectionDepth_;
    }

    void writeNumber(const Number& number) {
        if (!number.isFloatingPoint()) {
            text += number.description();
            return;
        }
        const double real =
            number.doubleValue(); // The shortest text of a `float` would parse to another value.
        if (!std::isfinite(real))
            return writeCast(std::isnan(real) ? "nan" : real < 0 ? "-inf" : "inf", "NSNumber");
        const std::string digits = formatRealText(real);
        text += digits;
        if (std::ranges::none_of(digits, [](char c) { return c == '.' || c == 'e'; }))
            text += ".0";
    }

    void writeCast(const Id& value, std::string_view typeName) {
        text += "CAST(";
        writeConstant(value);
        text.append(", \"").append(typeName).append("\")");
    }

    void writeString(std::string_view string) {
        text += '"';
        std::size_t start = 0;
        for (std::size_t next = 0; next < string.size();) {
            const std::size_t offset = next;
            const char32_t character = nextCodePoint(string, next);
            if (character == '"' || character == '\\') {
                text.append(string.substr(start, offset - start)) += '\\';
                start = offset;
            } else if (character < 0x20 || isHighSurrogate(character) || isLowSurrogate(character)) {
                text += string.substr(start, offset - start);
                text += std::format("\\u{:04x}", static_cast<unsigned>(character));
                start = next;
            }
        }
        text.append(string.substr(start)) += '"';
    }

    int collectionDepth_ = 0;
};

} // namespace

std::string describeQuery(const QueryNode& node) {
    QueryWriter writer(false);
    writer.write(node);
    return std::move(writer.text);
}

std::string encodeQuery(const QueryNode& node) {
    QueryWriter writer(true);
    writer.write(node);
    // A node or a collection is written with at most two levels of nesting, and a constant with two more.
    // Near the limit, the parser decides whether the text can be read back, and throws otherwise.
    if (2 * (node.height + writer.maxCollectionDepth + 1) > queryHeightLimit)
        parseQuery(writer.text, {});
    CAROB_ASSERT(areEqualQueries(node, *parseQuery(writer.text, {})));
    return std::move(writer.text);
}

} // namespace carob::detail
