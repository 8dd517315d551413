#include <carob/Runtime/detail/AnyValue.h>

#include <carob/Runtime/Error.h>

#include <cstring>
#include <format>

namespace carob::detail {

AnyValue::AnyValue(const Type& type) {
    if (!type.construct)
        throw Error(ErrorCode::unsupported, std::format("{} has no default value", type.name()));
    emplace(type, [&](void* storage) { type.construct(storage); });
}

AnyValue::AnyValue(const Type& type, const void* source) {
    emplace(type, [&](void* storage) { constructCopy(type, storage, source); });
}

AnyValue AnyValue::build(const Type& type, FunctionRef<void(void*)> construct) {
    AnyValue value;
    value.emplace(type, construct);
    return value;
}

AnyValue::AnyValue(const AnyValue& other) {
    if (other.type_)
        *this = AnyValue(*other.type_, other.value_);
}

AnyValue::AnyValue(AnyValue&& other) noexcept {
    take(other);
}

AnyValue& AnyValue::operator=(AnyValue other) noexcept {
    reset();
    take(other);
    return *this;
}

void AnyValue::emplace(const Type& type, FunctionRef<void(void*)> construct) {
    if (fitsBuffer(type)) {
        construct(buffer_);
        value_ = buffer_;
    } else {
        void* storage = ::operator new(type.size, std::align_val_t(type.alignment));
        try {
            construct(storage);
        } catch (...) {
            ::operator delete(storage, std::align_val_t(type.alignment));
            throw;
        }
        value_ = storage;
    }
    type_ = &type;
}

void AnyValue::take(AnyValue& other) noexcept {
    if (other.value_ == other.buffer_ && other.type_->isTrivial) {
        std::memcpy(buffer_, other.buffer_, sizeof buffer_);
        value_ = buffer_;
        type_ = std::exchange(other.type_, nullptr);
        other.value_ = nullptr;
    } else if (other.value_ == other.buffer_) {
        other.type_->move(buffer_, other.value_);
        value_ = buffer_;
        type_ = other.type_;
        other.reset();
    } else {
        value_ = std::exchange(other.value_, nullptr);
        type_ = std::exchange(other.type_, nullptr);
    }
}

void AnyValue::reset() noexcept {
    const Type* type = std::exchange(type_, nullptr);
    void* value = std::exchange(value_, nullptr);
    if (!type)
        return;
    if (!type->isTrivial)
        type->destroy(value);
    if (value != buffer_)
        ::operator delete(value, std::align_val_t(type->alignment));
}

} // namespace carob::detail
