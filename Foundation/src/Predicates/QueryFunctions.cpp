/// \file
/// The built-in functions of predicates. They operate on values, and send no message that a predicate
/// chooses.

#include "Collections/Storage.h"
#include "KeyValueCoding/Keys.h"
#include "QueryNode.h"
#include "QueryStatistics.h"
#include "Support/DecimalConversion.h"
#include "TextOperand.h"

#include <carob/Foundation/Data.h>
#include <carob/Foundation/Date.h>
#include <carob/Foundation/Null.h>
#include <carob/Foundation/OrderedSet.h>
#include <carob/Foundation/URL.h>
#include <carob/Foundation/UUID.h>
#include <carob/Foundation/detail/ASCII.h>
#include <carob/Runtime/Error.h>

#include <algorithm>
#include <cmath>
#include <format>
#include <limits>

namespace carob::detail {
namespace {

template <Aggregate::Kind Kind> Id aggregateElements(const Id& collection, const Id&) {
    return computeAggregate(Kind, collection);
}

template <Rounding Mode> Id roundToInteger(const Id& value, const Id&) {
    if (isDecimalObject(value))
        return Decimal::from(value).rounded(0, Mode);
    const Number number = Number::from(value);
    if (!number.isFloatingPoint())
        return number;
    const double real = number.doubleValue();
    return Mode == Rounding::floor     ? std::floor(real)
           : Mode == Rounding::ceiling ? std::ceil(real)
                                       : std::trunc(real);
}

Id computeAbsoluteValue(const Id& value, const Id&) {
    return toDoubleOperand(value) < 0 ? applyOperation(Operation::subtract, 0, value) : value;
}

template <Operation Selected> Id applyNamedOperation(const Id& left, const Id& right) {
    return applyOperation(Selected, left, right);
}

Id castToNumber(const Id& value) {
    if (value.is<Date>())
        return Date::from(value).referenceSeconds();
    if (isDecimalObject(value))
        return convertToNumber(Decimal::from(value)).value_or(Decimal::from(value).doubleValue());
    if (!isString(value.word()))
        return Number::from(value);
    if (value == "nan")
        return std::numeric_limits<double>::quiet_NaN();
    if (value == "inf" || value == "-inf")
        return (value == "inf" ? 1 : -1) * std::numeric_limits<double>::infinity();
    return Number::parse(stringBytes(value));
}

Id castToString(const Id& value) {
    if (value.is<Date>())
        return Date::from(value).iso8601();
    if (value.is<URL>())
        return URL::from(value).absoluteString();
    if (value.is<UUID>())
        return UUID::from(value).description();
    if (isDecimalObject(value))
        return Decimal::from(value).description();
    return isNumber(value.word()) ? Id(Number::from(value).description()) : Id(String::from(value));
}

struct CastTarget {
    std::string_view name;
    Id (*convert)(const Id& value);
};

constexpr CastTarget castTargets[]{
    {"NSNumber", castToNumber},
    {"NSString", castToString},
    {"NSDate",
     [](const Id& value) -> Id {
         if (isString(value.word()))
             return Date::parseISO8601(stringBytes(value));
         return value.is<Date>() ? Date::from(value) : Date::fromReferenceSeconds(toDoubleOperand(value));
     }},
    {"NSDecimalNumber",
     [](const Id& value) -> Id {
         return isString(value.word()) ? Decimal::parse(stringBytes(value)) : Decimal::from(value);
     }},
    {"NSUUID",
     [](const Id& value) -> Id {
         return isString(value.word()) ? UUID::parse(stringBytes(value)) : UUID::from(value);
     }},
    {"NSURL",
     [](const Id& value) -> Id {
         return isString(value.word()) ? URL(String::from(value)) : URL::from(value);
     }},
    {"NSData",
     [](const Id& value) -> Id {
         return isString(value.word()) ? Data::fromBase64(stringBytes(value)) : Data::from(value);
     }},
    {"NSSet", [](const Id& value) -> Id { return Set::fromRange(getCollectionElements(value, "CAST")); }},
    {"NSOrderedSet",
     [](const Id& value) -> Id { return OrderedSet::fromRange(getCollectionElements(value, "CAST")); }},
};

const CastTarget& getCastTarget(const Id& typeName) {
    const String name = String::from(typeName);
    const auto* target = std::ranges::find(castTargets, std::string_view(name.utf8()), &CastTarget::name);
    if (target != std::end(castTargets))
        return *target;
    std::string expected;
    for (const CastTarget& each : castTargets)
        expected.append(expected.empty() ? "" : ", ").append(each.name);
    throw Error(ErrorCode::unsupported,
                std::format("cannot CAST to '{}'; expected one of {}", name.utf8(), expected));
}

constexpr QueryFunction queryFunctions[]{
    {"CAST", 2, [](const Id& value, const Id& typeName) { return getCastTarget(typeName).convert(value); }},
    {"now", 0, [](const Id&, const Id&) -> Id { return Date::now(); }},

    {"count", 1,
     [](const Id& collection, const Id&) {
         return applyOperator(collection, "@count", {}, KeyLookupContext::declared);
     },
     true},
    {"sum", 1, aggregateElements<Aggregate::Kind::sum>, true},
    {"average", 1, aggregateElements<Aggregate::Kind::average>, true},
    {"avg", 1, aggregateElements<Aggregate::Kind::average>, true},
    {"min", 1, aggregateElements<Aggregate::Kind::minimum>, true},
    {"max", 1, aggregateElements<Aggregate::Kind::maximum>, true},
    {"median", 1, [](const Id& collection, const Id&) { return computeMedian(collection); }, true},
    {"mode", 1, [](const Id& collection, const Id&) { return computeModes(collection); }, true},
    {"stddev", 1, [](const Id& collection, const Id&) { return computeStandardDeviation(collection); }, true},

    {"abs", 1, computeAbsoluteValue},
    {"floor", 1, roundToInteger<Rounding::floor>},
    {"ceiling", 1, roundToInteger<Rounding::ceiling>},
    {"trunc", 1, roundToInteger<Rounding::towardZero>},
    {"sqrt", 1, [](const Id& value, const Id&) -> Id { return std::sqrt(toDoubleOperand(value)); }},
    {"exp", 1, [](const Id& value, const Id&) -> Id { return std::exp(toDoubleOperand(value)); }},
    {"ln", 1, [](const Id& value, const Id&) -> Id { return std::log(toDoubleOperand(value)); }},
    {"log", 1, [](const Id& value, const Id&) -> Id { return std::log10(toDoubleOperand(value)); }},
    {"onesComplement", 1,
     [](const Id& value, const Id&) { return applyOperation(Operation::bitwiseXor, -1, value); }},

    {"add:to:", 2, applyNamedOperation<Operation::add>},
    {"from:subtract:", 2, applyNamedOperation<Operation::subtract>},
    {"multiply:by:", 2, applyNamedOperation<Operation::multiply>},
    {"divide:by:", 2, applyNamedOperation<Operation::divide>},
    {"modulus:by:", 2, computeRemainder},
    {"raise:toPower:", 2, applyNamedOperation<Operation::power>},
    {"bitwiseAnd:with:", 2, applyNamedOperation<Operation::bitwiseAnd>},
    {"bitwiseOr:with:", 2, applyNamedOperation<Operation::bitwiseOr>},
    {"bitwiseXor:with:", 2, applyNamedOperation<Operation::bitwiseXor>},
    {"leftshift:by:", 2, applyNamedOperation<Operation::shiftLeft>},
    {"rightshift:by:", 2, applyNamedOperation<Operation::shiftRight>},

    {"length", 1, [](const Id& text, const Id&) -> Id { return toTextOperand(text).length(); }},
    {"lowercase", 1, [](const Id& text, const Id&) -> Id { return toTextOperand(text).lowercased(); }},
    {"uppercase", 1, [](const Id& text, const Id&) -> Id { return toTextOperand(text).uppercased(); }},
};

} // namespace

const QueryFunction* findQueryFunction(std::string_view name) noexcept {
    const auto isSameLetter = [](char a, char b) { return toLowerASCII(a) == toLowerASCII(b); };
    for (const QueryFunction& function : queryFunctions) {
        const bool hasOptionalColon = function.parameterCount == 1 && name.ends_with(':');
        if (std::ranges::equal(name.substr(0, name.size() - (hasOptionalColon ? 1 : 0)), function.name,
                               isSameLetter))
            return &function;
    }
    return nullptr;
}

Id applyFunction(const QueryFunction& function, const Id& first, const Id& second) {
    if ((function.parameterCount > 0 && isNilOrNull(first)) ||
        (function.parameterCount > 1 && isNilOrNull(second)))
        return {};
    try {
        return function.apply(first, second);
    } catch (const Error& error) {
        throw Error(error.code(), std::format("in {}(): {}", function.name, error.message()));
    }
}

void prepareFunctionCall(QueryNode& call) {
    if (call.function->name != "CAST")
        return;
    const QueryNode& value = *call.operands[0];
    const QueryNode& typeName = *call.operands[1];
    if (typeName.kind != QueryNode::Kind::constant || !isString(typeName.value.word()))
        throw Error(ErrorCode::syntax,
                    "expected a quoted type name, such as 'NSDate', as the second argument of CAST");
    getCastTarget(typeName.value);
    if (value.kind == QueryNode::Kind::constant)
        call = {.kind = QueryNode::Kind::constant,
                .value = applyFunction(*call.function, value.value, typeName.value),
                .height = call.height};
}

} // namespace carob::detail
