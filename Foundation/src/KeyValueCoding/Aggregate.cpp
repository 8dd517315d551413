#include <carob/Foundation/detail/Aggregate.h>

#include "Numbers/WideInteger.h"
#include "Support/ClassTraits.h"

#include <carob/Foundation/Equality.h>

namespace carob::detail {

std::optional<Aggregate::Kind> Aggregate::findKind(std::string_view name) noexcept {
    constexpr std::pair<std::string_view, Kind> kinds[]{
        {"@sum", Kind::sum}, {"@avg", Kind::average}, {"@min", Kind::minimum}, {"@max", Kind::maximum}};
    for (const auto& [kindName, kind] : kinds)
        if (kindName == name)
            return kind;
    return std::nullopt;
}

void Aggregate::add(const Id& value) {
    ++valueCount_;
    if (isNilOrNull(value))
        return;
    if (isExtremum()) {
        const int order = extremum_.isNil() ? 0 : compare(value, extremum_);
        if (extremum_.isNil() || (kind_ == Kind::maximum ? order > 0 : order < 0)) {
            extremum_ = value;
            extremumCount_ = 1;
        } else if (order == 0) {
            ++extremumCount_;
        }
    } else if (!isNumber(value.word()) && value.is<Decimal>()) {
        decimalSum_ = decimalSum_.value_or(Decimal()) + Decimal::from(value);
    } else if (const Scalar scalar = Number::from(value).scalar(); scalar.kind == TypeKind::floatingPoint) {
        realSum_ += scalar.real;
        hasReals_ = true;
    } else {
        integerSum_ += widenScalar(scalar);
    }
}

bool Aggregate::remove(const Id& value) {
    if (valueCount_ == 0)
        return false;
    --valueCount_;
    if (isNilOrNull(value))
        return true;
    if (isExtremum())
        return !extremum_.isNil() && (compare(value, extremum_) != 0 || --extremumCount_ != 0);
    if (dependsOnOrder() || !isNumber(value.word()) || Number::from(value).isFloatingPoint())
        return false;
    integerSum_ -= widenScalar(scalarIn(value.word()));
    return true;
}

Id Aggregate::computeResult() const {
    if (isExtremum())
        return extremum_;
    const std::size_t divisor = kind_ == Kind::sum ? 1 : valueCount_;
    if (divisor == 0)
        return {};
    return decimalSum_ ? Id((*decimalSum_ + Decimal::from(divideNumberSum(1))) / Decimal(divisor))
                       : divideNumberSum(divisor);
}

Id Aggregate::divideNumberSum(std::size_t divisor) const {
    if (hasReals_ || integerSum_ % divisor != 0)
        return static_cast<double>((static_cast<long double>(integerSum_) + realSum_) /
                                   static_cast<long double>(divisor));
    return narrowToNumber(integerSum_ / divisor);
}

} // namespace carob::detail
