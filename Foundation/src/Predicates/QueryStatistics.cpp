#include "QueryStatistics.h"

#include "KeyValueCoding/Keys.h"
#include "QueryNode.h"
#include "Support/ClassTraits.h"

#include <carob/Foundation/CountedSet.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace carob::detail {
namespace {

Array getAggregatedElements(const Id& collection) {
    return getCollectionElements(collection, "an aggregate function");
}

/// Returns the elements other than Null. Errors: typeMismatch for one that is not a number.
std::vector<Id> collectNumbers(const Array& elements) {
    std::vector<Id> numbers;
    numbers.reserve(elements.size());
    for (const Id& element : elements)
        if (!isNilOrNull(element))
            numbers.push_back(
                isNumber(element.word()) || isDecimalObject(element) ? element : Id(Number::from(element)));
    return numbers;
}

/// Returns the unboxed `elements` if each is an immediate with the tag `Expected`, and otherwise an empty
/// vector. An immediate double is never NaN.
template <Tag Expected, auto Unbox> auto unboxImmediates(const Array& elements) {
    std::vector<decltype(Unbox(Word{}))> values;
    const auto hasExpectedTag = [](const Id& element) { return tagOf(element.word()) == Expected; };
    if (std::ranges::all_of(elements, hasExpectedTag)) {
        values.resize(elements.size());
        std::ranges::transform(elements, values.begin(),
                               [](const Id& element) { return Unbox(element.word()); });
    }
    return values;
}

/// Reorders `values`, which is not empty, and returns their median.
template <class T, class Less = std::less<>> Id selectMedian(std::vector<T>& values, Less isLess = {}) {
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::nth_element(values.begin(), middle, values.end(), isLess);
    if (values.size() % 2 != 0)
        return *middle;
    Aggregate mean(Aggregate::Kind::average);
    mean.add(*std::max_element(values.begin(), middle, isLess));
    mean.add(*middle);
    return mean.computeResult();
}

/// Calls `visit` with each element other than Null, converted to a double.
template <class Visit> void visitDoubles(const Array& elements, const Visit& visit) {
    for (const Id& element : elements) {
        if (tagOf(element.word()) == Tag::real) [[likely]]
            visit(unpackDouble(element.word()));
        else if (tagOf(element.word()) == Tag::integer)
            visit(static_cast<double>(decodeImmediateInteger(element.word())));
        else if (!isNilOrNull(element))
            visit(toDoubleOperand(element));
    }
}

} // namespace

Id computeAggregate(Aggregate::Kind kind, const Id& collection) {
    Aggregate aggregate(kind);
    for (const Id& element : getAggregatedElements(collection))
        aggregate.add(element);
    return aggregate.computeResult();
}

Id computeMedian(const Id& collection) {
    const Array elements = getAggregatedElements(collection);
    if (auto reals = unboxImmediates<Tag::real, unpackDouble>(elements); !reals.empty())
        return selectMedian(reals);
    if (auto integers = unboxImmediates<Tag::integer, decodeImmediateInteger>(elements); !integers.empty())
        return selectMedian(integers);
    std::vector<Id> numbers = collectNumbers(elements);
    if (numbers.empty())
        return {};
    if (std::ranges::any_of(numbers, isDecimalObject))
        for (Id& number : numbers)
            number = Decimal::from(number);
    return selectMedian(numbers, [](const Id& a, const Id& b) { return compare(a, b) < 0; });
}

Id computeModes(const Id& collection) {
    const CountedSet counts;
    std::size_t maxCount = 0;
    for (const Id& number : collectNumbers(getAggregatedElements(collection))) {
        counts.add(number);
        maxCount = std::max(maxCount, counts.countOf(number));
    }
    return getCollectionElements(counts, {}).filtered([&](const Id& number) {
        return counts.countOf(number) == maxCount;
    });
}

Id computeStandardDeviation(const Id& collection) {
    const Array elements = getAggregatedElements(collection);
    std::size_t count = 0;
    double sum = 0;
    visitDoubles(elements, [&](double value) {
        sum += value;
        ++count;
    });
    if (count == 0)
        return {};
    const double mean = sum / static_cast<double>(count);
    double squareSum = 0;
    visitDoubles(elements, [&](double value) { squareSum += (value - mean) * (value - mean); });
    return std::sqrt(squareSum / static_cast<double>(count));
}

} // namespace carob::detail
