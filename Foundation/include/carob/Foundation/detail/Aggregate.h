#pragma once

/// \file
/// The collection operators `@sum`, `@avg`, `@min` and `@max`. Shared with key-value observing.

#include <carob/Foundation/Decimal.h>

namespace carob::detail {

/// The running result of an operator. Nil and Null count as 0 in a sum or an average, and are skipped by a
/// minimum or a maximum.
class CAROB_EXPORT Aggregate {
public:
    enum class Kind : std::uint8_t { sum, average, minimum, maximum };

    /// Returns the kind of the operator `name`, which includes the `@`, or nothing for another operator.
    [[nodiscard]] static std::optional<Kind> findKind(std::string_view name) noexcept;

    explicit Aggregate(Kind kind) noexcept : kind_(kind) {}

    /// Errors: typeMismatch if `value` is not a number, or cannot be compared with the other values.
    void add(const Id& value);

    /// Removes a value that was added. Returns false if the result must be recomputed from all the values.
    [[nodiscard]] bool remove(const Id& value);

    [[nodiscard]] std::size_t valueCount() const noexcept { return valueCount_; }

    /// Whether rounding makes the result depend on the order in which the values were added.
    [[nodiscard]] bool dependsOnOrder() const noexcept { return hasReals_ || decimalSum_.has_value(); }

    /// A sum is exact unless it includes a floating-point value, and is a Decimal if it includes one.
    /// Errors: outOfRange if an integer result does not fit in 64 bits.
    [[nodiscard]] Id computeResult() const;

private:
    [[nodiscard]] bool isExtremum() const noexcept { return kind_ >= Kind::minimum; }
    [[nodiscard]] Id divideNumberSum(std::size_t divisor) const;

    Kind kind_;
    bool hasReals_ = false;
    std::size_t valueCount_ = 0;
    __int128_t integerSum_ = 0;
    long double realSum_ = 0;
    std::optional<Decimal> decimalSum_;
    Id extremum_;
    std::size_t extremumCount_ = 0; // The number of values that equal `extremum_`.
};

} // namespace carob::detail
