#include "PlainSignals.h"

#include <carob/Foundation.h>

#include <algorithm>
#include <any>
#include <chrono>
#include <cmath>
#include <format>
#include <numeric>

namespace survey {
namespace {

using carob::Predicate;

double makePredicateSample(Sum index) {
    return static_cast<double>(index * 7919 % 1000);
}

const Pair lambdaPredicate(
    "predicate_lambda",
    [](Sum items, Sum& sum) {
        const Predicate isEven([](Sum value) { return value % 2 == 0; });
        repeat(items, [&](Sum i) { sum += isEven(carob::Id(i)) ? 1 : 0; });
    },
    [](Sum items, Sum& sum) {
        static std::function<bool(const std::any&)> isEven = [](const std::any& value) {
            return std::any_cast<Sum>(value) % 2 == 0;
        };
        repeat(items, [&](Sum i) { sum += isEven(i) ? 1 : 0; });
    });

const Pair aggregateFunctions(
    "predicate_aggregates",
    [](Sum items, Sum& sum) {
        const auto samples = carob::Array::fromRange(collect(items, makePredicateSample));
        sum += Predicate("sum(SELF) > 0 AND median(SELF) > 0 AND stddev(SELF) < 1000")(samples) ? 1 : 0;
    },
    [](Sum items, Sum& sum) {
        std::vector<double> samples = collect(items, makePredicateSample);
        const double total = std::reduce(samples.begin(), samples.end());
        double squareSum = 0;
        for (const double sample : samples)
            squareSum += std::pow(sample - total / static_cast<double>(items), 2);
        const auto middle = samples.begin() + std::ssize(samples) / 2;
        std::ranges::nth_element(samples, middle);
        sum += total > 0 && *middle > 0 && std::sqrt(squareSum / static_cast<double>(items)) < 1000 ? 1 : 0;
    });

/// The peers' run-time expressions: a tree of closures over dynamically typed values.
using Expression = std::function<std::any(const std::any&)>;

std::any getSelf(const std::any& self) {
    return self;
}

Expression makeConstant(std::any value) {
    return [value](const std::any&) { return value; };
}

/// Returns an expression that applies `function` to `operands`, whose values must have the type `T`.
template <class T, class Function, class... Operands>
Expression makeCall(Function function, Operands... operands) {
    return [function, ... operands = Expression(operands)](const std::any& self) -> std::any {
        return function(std::any_cast<T>(operands(self))...);
    };
}

const Pair dateLiterals(
    "predicate_dates",
    [](Sum items, Sum& sum) {
        const Predicate isRecent("SELF > CAST(500, 'NSDate')");
        repeat(items, [&](Sum i) {
            sum += isRecent(carob::Date::fromReferenceSeconds(makePredicateSample(i))) ? 1 : 0;
        });
    },
    [](Sum items, Sum& sum) {
        using Seconds = std::chrono::duration<double>;
        using Time = std::chrono::sys_time<Seconds>;
        const Expression isRecent = makeCall<Time>(std::greater(), getSelf, makeConstant(Time(Seconds(500))));
        repeat(items, [&](Sum i) {
            sum += std::any_cast<bool>(isRecent(Time(Seconds(makePredicateSample(i))))) ? 1 : 0;
        });
    });

const Pair arithmeticFunctions(
    "predicate_arithmetic",
    [](Sum items, Sum& sum) {
        const Predicate isDistant("abs(SELF - 500) > sqrt(SELF) * 2");
        repeat(items, [&](Sum i) { sum += isDistant(carob::Id(makePredicateSample(i))) ? 1 : 0; });
    },
    [](Sum items, Sum& sum) {
        const Expression distance =
            makeCall<double>([](double x) { return std::abs(x); },
                             makeCall<double>(std::minus(), getSelf, makeConstant(500.0)));
        const Expression limit = makeCall<double>(
            std::multiplies(), makeCall<double>([](double x) { return std::sqrt(x); }, getSelf),
            makeConstant(2.0));
        const Expression isDistant = makeCall<double>(std::greater(), distance, limit);
        repeat(items, [&](Sum i) { sum += std::any_cast<bool>(isDistant(makePredicateSample(i))) ? 1 : 0; });
    });

const Pair predicateEquality(
    "predicate_equality",
    [](Sum items, Sum& sum) {
        const Predicate first("age > 18 AND name == 'Ada'");
        const Predicate second("age > 18 && name = 'Ada'");
        repeat(items, [&](Sum) { sum += first == second ? 1 : 0; });
    },
    [](Sum items, Sum& sum) {
        static std::vector<std::string> first{"AND", ">", "age", "SELF", "18", "==", "name", "SELF", "Ada"};
        static std::vector<std::string> second = first;
        repeat(items, [&](Sum) { sum += first == second ? 1 : 0; });
    });

const Pair predicateEncoding(
    "predicate_encoding",
    [](Sum items, Sum& sum) {
        const Predicate recent("modified > CAST(1.5, 'NSDate') AND size > 2");
        repeat(items, [&](Sum) { sum += carob::TypeTraits<Predicate>::encode(recent).size(); });
    },
    [](Sum items, Sum& sum) {
        repeat(items, [&](Sum) {
            sum += std::format("{} > CAST({}, \"NSDate\") AND {} > {}", "modified", 1.5, "size", 2).size();
        });
    },
    100'000);

} // namespace
} // namespace survey
