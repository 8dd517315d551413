#include "Support/ClassTraits.h"
#include "Support/ValueClass.h"

#include <carob/Foundation/Value.h>
#include <carob/Runtime/detail/AnyValue.h>

#include <format>

namespace carob {

CAROB_VALUE_CLASS(Value, AnyValue);
CAROB_VALUE_FROM(Value);

Value Value::copyOf(const Type& type, const void* contents) {
    return from(make<detail::ValueObject>(detail::AnyValue(type, contents)));
}

const Type* Value::type() const noexcept {
    return detail::getPayload<detail::ValueObject>(*this).type();
}

const void* Value::contentsAs(const Type& expected) const {
    if (empty() || *type() != expected)
        throw Error(ErrorCode::typeMismatch,
                    std::format("expected a Value that holds {}, found one that holds {}", expected.name(),
                                empty() ? "nothing" : type()->name()));
    return detail::getPayload<detail::ValueObject>(*this).get();
}

std::string Value::description() const {
    return empty() ? "Value()" : detail::describeValue(*type(), contentsAs(*type()));
}

std::size_t Value::hash() const {
    return empty() ? 0 : detail::hashValue(*type(), contentsAs(*type()), detail::ModelSemantics::byMessage);
}

bool Value::operator==(const Value& other) const {
    if (empty() || other.empty())
        return empty() == other.empty();
    return *type() == *other.type() &&
           detail::areEqualValues(*type(), contentsAs(*type()), other.contentsAs(*type()));
}

} // namespace carob
