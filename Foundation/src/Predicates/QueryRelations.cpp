/// \file
/// The comparison operators of predicates.

#include "Collections/Storage.h"
#include "KeyValueCoding/Keys.h"
#include "QueryNode.h"
#include "TextOperand.h"

#include <carob/Foundation/Data.h>
#include <carob/Foundation/Date.h>
#include <carob/Foundation/Null.h>
#include <carob/Foundation/URL.h>
#include <carob/Foundation/UUID.h>
#include <carob/Runtime/Error.h>
#include <carob/Runtime/detail/Assert.h>

#include <algorithm>
#include <cmath>
#include <format>

namespace carob::detail {

namespace {

OperandCategory getOperandCategory(const Id& value) {
    using enum OperandCategory;
    if (isString(value.word()))
        return text;
    if (isNumber(value.word()) || value.is<Decimal>())
        return number;
    if (getCollectionKind(value) != CollectionKind::none)
        return collection;
    return value.is<Date>()   ? date
           : value.is<URL>()  ? url
           : value.is<UUID>() ? uuid
           : value.is<Data>() ? data
                              : other;
}

[[noreturn]] void throwIncomparableOperands(const Id& a, const Id& b) {
    throw Error(ErrorCode::typeMismatch,
                std::format("cannot compare {} with {}", classNameOf(a), classNameOf(b)));
}

/// If `value` is a string and `other` is a Date, a URL or a UUID, parses `value` as that type. Otherwise
/// returns `value`. Errors: typeMismatch if the string is malformed.
Id convertTextOperand(const Id& value, const Id& other) {
    if (!isString(value.word()))
        return value;
    const String text = String::from(value);
    try {
        switch (getOperandCategory(other)) {
        case OperandCategory::date: return Date::parseISO8601(text.utf8());
        case OperandCategory::url: return URL(text);
        case OperandCategory::uuid: return UUID::parse(text.utf8());
        default: return value;
        }
    } catch (const Error& error) {
        throw Error(ErrorCode::typeMismatch, std::format("cannot convert '{}' to {}: {}", text.utf8(),
                                                         classNameOf(other), error.message()));
    }
}

bool isNaNOperand(const Id& value) {
    if (isNumber(value.word())) {
        const Scalar scalar = scalarIn(value.word());
        return scalar.kind == TypeKind::floatingPoint && std::isnan(scalar.real);
    }
    return isDecimalObject(value) && Decimal::from(value).isNaN();
}

[[gnu::noinline]] std::partial_ordering orderOperandsSlowPath(const QueryNode& node, const Id& a,
                                                              const Id& b) {
    if (isNumber(a.word()) && isNumber(b.word()))
        return isNaNOperand(a) || isNaNOperand(b) ? std::partial_ordering::unordered : compare(a, b) <=> 0;
    if (areDecimalOperands(a, b))
        return isNaNOperand(a) || isNaNOperand(b) ? std::partial_ordering::unordered
                                                  : Decimal::from(a) <=> Decimal::from(b);
    const auto isText = [](const Id& value) { return isString(value.word()) || isNonUTF8Data(value); };
    if (node.foldsText() && isText(a) && isText(b))
        return toTextOperand(a).compare(toTextOperand(b), node.options) <=> 0;
    if (isString(a.word()) == isString(b.word()))
        return compare(a, b) <=> 0;
    return compare(convertTextOperand(a, b), convertTextOperand(b, a)) <=> 0;
}

/// Orders two operands that are not nil. The result is unordered if either is NaN.
inline std::partial_ordering orderOperands(const QueryNode& node, const Id& a, const Id& b) {
    if (const Tag tag = tagOf(a.word()); tag == tagOf(b.word())) {
        if (tag == Tag::integer)
            return decodeImmediateInteger(a.word()) <=> decodeImmediateInteger(b.word());
        if (tag == Tag::real || tag == Tag::date)
            return unpackDouble(a.word()) <=> unpackDouble(b.word());
    }
    return orderOperandsSlowPath(node, a, b);
}

/// Returns whether `a` equals `b`, or nothing if their types cannot be compared. Nil equals only nil and
/// Null.
std::optional<bool> testOperandEquality(const QueryNode& node, const Id& a, const Id& b) {
    using enum OperandCategory;
    if (isNilOrNull(a) || isNilOrNull(b))
        return isNilOrNull(a) && isNilOrNull(b);
    if (isString(a.word()) && isString(b.word()))
        return node.foldsText() ? orderOperands(node, a, b) == 0 : isEqual(a, b);
    if (areDecimalOperands(a, b))
        return Decimal::from(a) == Decimal::from(b);
    if (isEqual(a, b))
        return true;
    const OperandCategory first = getOperandCategory(a);
    const OperandCategory second = getOperandCategory(b);
    if (first == second)
        return first != collection || getCollectionKind(a) == getCollectionKind(b) ? std::optional(false)
                                                                                   : std::nullopt;
    if (first != text && second != text)
        return std::nullopt;
    if (const OperandCategory target = first == text ? second : first;
        target == date || target == url || target == uuid)
        return isEqual(convertTextOperand(a, b), convertTextOperand(b, a));
    return isNonUTF8Data(a) || isNonUTF8Data(b) ? std::optional(false) : std::nullopt;
}

bool areEqualElements(const QueryNode& node, const Id& a, const Id& b) {
    const std::optional<bool> isEqualValue = testOperandEquality(node, a, b);
    if (!isEqualValue)
        throwIncomparableOperands(a, b);
    return *isEqualValue;
}

/// Compares two arrays element by element, so that the elements are converted and checked like operands.
bool areEqualOperands(const QueryNode& node, const Id& a, const Id& b) {
    const auto isArray = [](const Id& value) {
        return isInstance(value.word()) && getCollectionKind(value) == CollectionKind::array;
    };
    if (!isArray(a) || !isArray(b))
        return areEqualElements(node, a, b);
    return isEqual(a, b) || std::ranges::equal(Array::from(a), Array::from(b), [&](const Id& x, const Id& y) {
               return areEqualElements(node, x, y);
           });
}

/// Errors: typeMismatch if `container` has elements other than Null, and none can be compared with `value`.
bool containsOperand(const QueryNode& node, const Id& container, const Id& value) {
    if (isNilOrNull(container))
        return false;
    if (isString(container.word()) || (!node.members && isNonUTF8Data(container)))
        return !isNilOrNull(value) && toTextOperand(container).contains(toTextOperand(value), node.options);
    if (node.members && !isDecimalObject(value) && !isNilOrNull(value) &&
        node.memberCategory == getOperandCategory(value))
        return node.members->contains(value);
    if (node.members && isNilOrNull(value))
        return node.members->contains(Null());

    const Array elements = getCollectionElements(container, "IN or CONTAINS");
    const Id* incomparable = nullptr;
    bool hasComparable = false;
    for (const Id& element : elements) {
        const std::optional<bool> isMatch = testOperandEquality(node, value, element);
        if (isMatch.value_or(false))
            return true;
        incomparable = isMatch ? incomparable : &element;
        hasComparable = hasComparable || (isMatch && !isNilOrNull(element));
    }
    if (incomparable && !hasComparable)
        throwIncomparableOperands(value, *incomparable);
    return false;
}

Array getBetweenBounds(const Id& bounds) {
    Array both = getCollectionElements(bounds, "BETWEEN");
    if (both.size() != 2)
        throw Error(ErrorCode::invalidArgument,
                    std::format("BETWEEN requires two bounds, found {}", both.size()));
    return both;
}

/// Backtracks only to the last `*`, so the cost is at most the product of the two lengths.
bool matchesWildcards(std::u32string_view text, std::u32string_view pattern) {
    std::size_t inText = 0;
    std::size_t inPattern = 0;
    std::optional<std::pair<std::size_t, std::size_t>> retry;
    while (inText < text.size()) {
        const bool hasMore = inPattern < pattern.size();
        const std::size_t escape =
            hasMore && pattern[inPattern] == '\\' && inPattern + 1 < pattern.size() ? 1 : 0;
        if (hasMore && pattern[inPattern] == '*') {
            retry = {inText, ++inPattern};
        } else if (hasMore && (pattern[inPattern] == '?' || pattern[inPattern + escape] == text[inText])) {
            ++inText;
            inPattern += 1 + escape;
        } else if (retry) {
            inText = ++retry->first;
            inPattern = retry->second;
        } else {
            return false;
        }
    }
    return pattern.find_first_not_of('*', inPattern) == std::u32string_view::npos;
}

String foldTextOperand(CompareOptions options, const Id& text) {
    return toTextOperand(text).folded(options);
}

/// Folding the case of a pattern would turn `\D` into `\d`, so the matcher ignores case itself.
String removeDiacritics(const QueryNode& node, const Id& text) {
    return foldTextOperand({.ignoreDiacritics = node.options.ignoreDiacritics}, text);
}

RegularExpression compileMatchesPattern(const QueryNode& node, const Id& pattern) {
    return RegularExpression(
        removeDiacritics(node, pattern),
        {.ignoreCase = node.options.ignoreCase, .anchorsMatchLines = true, .dotMatchesLineEnds = true});
}

} // namespace

void prepareComparison(QueryNode& comparison) {
    const Id& right = comparison.operands[1]->value;
    if (isNilOrNull(right))
        return;
    if (comparison.relation == Relation::matches)
        comparison.pattern = compileMatchesPattern(comparison, right);
    if (comparison.relation == Relation::between)
        getBetweenBounds(right);
    if (comparison.relation == Relation::in && !comparison.foldsText() && !isString(right.word())) {
        const Array elements = getCollectionElements(right, "IN");
        std::optional<OperandCategory> category;
        for (const Id& element : elements) {
            if (isNilOrNull(element))
                continue;
            if (isDecimalObject(element) || (category && category != getOperandCategory(element)))
                return;
            category = getOperandCategory(element);
        }
        comparison.members = Set::fromRange(elements);
        comparison.memberCategory = category.value_or(OperandCategory::other);
    }
}

bool evaluateRelation(const QueryNode& node, const Id& left, const Id& right) {
    using enum Relation;
    if (node.relation == equal || node.relation == notEqual)
        return areEqualOperands(node, left, right) == (node.relation == equal);
    if (node.relation == in || node.relation == contains)
        return node.relation == in ? containsOperand(node, right, left) : containsOperand(node, left, right);
    if (isNilOrNull(left) || isNilOrNull(right))
        return false;
    switch (node.relation) {
    case less: return orderOperands(node, left, right) < 0;
    case lessOrEqual: return orderOperands(node, left, right) <= 0;
    case greater: return orderOperands(node, left, right) > 0;
    case greaterOrEqual: return orderOperands(node, left, right) >= 0;
    case beginsWith: return toTextOperand(left).hasPrefix(toTextOperand(right), node.options);
    case endsWith: return toTextOperand(left).hasSuffix(toTextOperand(right), node.options);
    case like:
        return matchesWildcards(foldTextOperand(node.options, left).utf32(),
                                foldTextOperand(node.options, right).utf32());
    case matches:
        return (node.pattern ? *node.pattern : compileMatchesPattern(node, right))
            .matches(removeDiacritics(node, left));
    default:
        CAROB_ASSERT(node.relation == between);
        const Array bounds = getBetweenBounds(right);
        return !bounds.contains(Null()) && orderOperands(node, left, bounds[0]) >= 0 &&
               orderOperands(node, left, bounds[1]) <= 0;
    }
}

} // namespace carob::detail
