#pragma once

/// \file
/// What the model writer precomputes for a type, so that its inner loops make no indirect call or jump. Plans
/// are immutable apart from their atomic caches, and are safe to use from any thread.

#include "Formats/JSON/JSONWriter.h"
#include "MappingPlan.h"

#include <atomic>
#include <memory>

namespace carob::detail {

/// Selects how a value is written. These are bits, because a compiler turns a series of comparisons into an
/// indirect jump, which some processors and virtual machines do not predict.
struct WriteFlags {
    enum : std::uint16_t {
        int64 = 1U << 0U,
        int32 = 1U << 1U,
        otherInteger = 1U << 2U,
        string = 1U << 3U,
        real = 1U << 4U,
        real32 = 1U << 5U,
        boolean = 1U << 6U,
        vector = 1U << 7U, ///< A std::vector that starts with the pointers to its first element and its end.
        fixedArray = 1U << 8U, ///< A std::array, or a std::pair of one type.
        record = 1U << 9U,     ///< A struct.
        reference = 1U << 10U, ///< A Ref.
        handle = 1U << 11U,    ///< An Id or a Foundation value.
        general = 1U << 12U,   ///< It is written through its Type.

        optional =
            1U << 13U,   ///< A std::optional. Another flag describes its contents, which have its address.
        end = 1U << 14U, ///< It terminates the members of a group.

        integer = int64 | int32 | otherInteger,
        scalar = integer | string | real | real32 | boolean,
    };
};

/// How to write the values of one type with given styles.
struct ValueWritePlan {
    ValueWritePlan() = default;
    ValueWritePlan(const Type& valueType, Styles valueStyles) { describe(valueType, valueStyles, false); }

    /// Fills this plan. If `keepsDates` is false, `valueStyles.dates` is ignored in favour of the
    /// container's.
    void describe(const Type& valueType, Styles valueStyles, bool keepsDates);

    [[nodiscard]] bool hasAny(unsigned mask) const noexcept { return (flags & mask) != 0; }

    [[nodiscard]] Styles getStyles(DateEncoding containerDates) const noexcept {
        return {styles.keys, overridesDates ? styles.dates : containerDates, styles.discriminatorId};
    }

    /// Whether the std::optional at `value` has contents.
    [[nodiscard]] bool isEngaged(const char* value) const noexcept {
        CAROB_ASSERT(type->container->elements(value) == (value[contentSize] != 0 ? value : nullptr));
        return value[contentSize] != 0;
    }

    /// Returns the number of values in `byteCount` bytes, which is a multiple of `size`. An exact division is
    /// a shift and a multiplication.
    [[nodiscard]] std::size_t countValues(std::size_t byteCount) const noexcept {
        return (byteCount >> sizeShift) * inverseOddSize;
    }

    /// Returns the plan of a struct. It is resolved on first use, because a struct may contain itself.
    [[nodiscard]] const MappingPlan& getRecordPlan() const {
        const MappingPlan* cached = recordPlan.load(std::memory_order_acquire);
        return cached ? *cached : resolveRecordPlan();
    }

    std::uint16_t flags = WriteFlags::general;
    NullPolicy nullPolicy = NullPolicy::preserved;
    bool overridesDates = false;
    Styles styles;
    std::size_t size = 0;           ///< The size of `type`.
    std::size_t inverseOddSize = 0; ///< The inverse of `size >> sizeShift` modulo 2^64.
    int sizeShift = 0;              ///< The number of trailing zero bits in `size`.
    std::size_t contentSize = 0;    ///< The size of `contentType`.
    std::size_t elementCount = 0;   ///< For `fixedArray`.
    const Type* type = nullptr;
    const Type* contentType = nullptr; ///< For `optional`, the type of the contents; otherwise `type`.
    std::unique_ptr<ValueWritePlan>
        element; ///< For `vector`, `fixedArray` and any other contiguous sequence.
    mutable std::atomic<const MappingPlan*> recordPlan{nullptr};

private:
    std::uint16_t describeContents();
    void describeElement(const Type& elementType, NullPolicy elementNullPolicy);
    const MappingPlan& resolveRecordPlan() const;
};

/// How to write one KeyEntry. The flag is `general` unless the entry is a field that is read in place.
struct MemberWritePlan {
    /// Returns `plan.writesNil()` for the field, which belongs to `plan`.
    [[nodiscard]] bool writesNil(const MappingPlan& plan) const {
        if (isNilOmitted.load(std::memory_order_relaxed))
            return false;
        if (plan.writesNil(*entry->field))
            return true;
        isNilOmitted.store(true, std::memory_order_relaxed);
        return false;
    }

    std::ptrdiff_t offset = 0;
    JSONKey key;
    ValueWritePlan value;
    const KeyEntry* entry = nullptr;
    mutable std::atomic<bool> isNilOmitted{false}; ///< A cache for writesNil().
};

} // namespace carob::detail
