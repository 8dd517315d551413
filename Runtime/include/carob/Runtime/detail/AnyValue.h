#pragma once

/// \file
/// A value whose type is known only at run time.

#include <carob/Runtime/TypeOf.h>

namespace carob::detail {

CAROB_EXPORT void constructCopySlowPath(const Type& type, void* storage, const void* source);

/// Constructs a copy of `source` in `storage`. A property type without a copy constructor is copied field by
/// field, including the objects of its `std::unique_ptr` members.
/// Errors: unsupported if `type` cannot be copied; limitExceeded for deeply nested structs.
inline void constructCopy(const Type& type, void* storage, const void* source) {
    type.copy ? type.copy(storage, source) : constructCopySlowPath(type, storage, source);
}

/// Owns one value of a type known at run time, or nothing. Small values need no allocation.
class CAROB_EXPORT AnyValue {
public:
    AnyValue() noexcept = default;

    /// Holds a default-constructed `type`. Errors: unsupported if it has no default constructor.
    explicit AnyValue(const Type& type);

    /// Holds a copy of `source`. Errors: unsupported if `type` cannot be copied.
    AnyValue(const Type& type, const void* source);

    /// Returns a value of `type` that `construct` constructs in uninitialized storage.
    [[nodiscard]] static AnyValue build(const Type& type, FunctionRef<void(void* storage)> construct);

    AnyValue(const AnyValue& other);
    AnyValue(AnyValue&& other) noexcept;
    AnyValue& operator=(AnyValue other) noexcept;
    ~AnyValue() {
        if (type_ && (!type_->isTrivial || value_ != buffer_))
            reset();
    }

    [[nodiscard]] const Type* type() const noexcept { return type_; }
    [[nodiscard]] void* get() const noexcept { return value_; }
    /// Constructs a value as build() does. This AnyValue must be empty.
    void emplace(const Type& type, FunctionRef<void(void* storage)> construct);

    /// An emplace() for hot paths, which calls `construct` directly if the value needs no allocation.
    template <class F> [[gnu::always_inline]] void emplaceInline(const Type& type, const F& construct) {
        if (!fitsBuffer(type)) [[unlikely]]
            return emplace(type, construct);
        construct(buffer_);
        value_ = buffer_;
        type_ = &type;
    }

    void reset() noexcept;

private:
    static bool fitsBuffer(const Type& type) noexcept {
        return type.size <= sizeof buffer_ && type.alignment <= alignof(AnyValue) && type.move;
    }

    void take(AnyValue& other) noexcept;

    const Type* type_ = nullptr;
    void* value_ = nullptr;
    alignas(16) std::byte buffer_[48];
};

/// Returns a copy of a value of any property type, as constructCopy() makes it.
template <class T> [[gnu::always_inline]] inline T copyValue(const T& value) {
    if constexpr (isCopyable<T>())
        return value;
    else
        return std::move(getValueAt<T>(AnyValue(typeOf<T>(), &value).get()));
}

} // namespace carob::detail
