#pragma once

#include "KeyedArchive/Format/ClassPlan.h"
#include "ObjectIdTable.h"

#include <carob/Runtime/Error.h>
#include <carob/Runtime/detail/TypeTraversal.h>

namespace carob::detail {

class Encoder;

/// Calls `visit(field, fieldType, fieldValue)` for each field of the record `value` that is archived: the
/// active alternative of a variant, and otherwise every field that is not Transient. It adds the field to the
/// key path of an error.
template <class F>
[[gnu::always_inline]] inline void forEachStoredField(const Type& type, const void* value, const F& visit) {
    const RecordField* field = type.fields.data();
    const RecordField* const end = field + type.fields.size();
    try {
        if (type.form == TypeForm::variant) [[unlikely]] {
            const ActiveAlternative active = getActiveAlternative(type, value);
            field += active.index;
            return visit(*field, active.type, active.value);
        }
        for (; field != end; ++field)
            if (!field->isTransient)
                visit(*field, *field->type, field->address(value));
    } catch (Error& error) {
        if (isPositional(type))
            error.prependIndex(static_cast<std::size_t>(field - type.fields.data()));
        else
            error.prependKey(field->storedName);
        throw;
    }
}

/// Encodes C++ values, guided by their Type: numbers, strings, optionals, standard containers, structs and
/// times. It passes references to objects back to the Encoder.
class ValueEncoder {
public:
    /// A key and its value. For a set, both are the element.
    using Entry = std::pair<const void*, const void*>;

    ValueEncoder(Encoder& encoder, RecordBuilder& records, ObjectIdTable& objectIds) noexcept
        : records_(records), encoder_(encoder), objectIds_(objectIds) {}

    /// Returns a UID, or an inline value for a number unless `asObject` is set.
    ValueIndex write(const Type& type, const void* value, bool asObject);

    /// Like write(), for an element of a container or a field of a struct. It always returns a UID.
    ValueIndex writeElement(const Type& type, const void* value);

    /// The fast path for a model. `keys` holds the keys of `plan`, followed by `$class`.
    ValueIndex writeModel(const Instance& object, const ArchivePlan& plan, std::span<const ValueIndex> keys,
                          ValueIndex classRecord);

    /// Returns the entries of a set or a map in an order that does not depend on how they were inserted.
    [[nodiscard]] static std::vector<Entry> listEntries(const Type& type, const void* container);

    /// Adds the key of `entry`, or else `index`, to the key path of `error`.
    static void prependEntryKey(Error& error, const Type& type, const Entry& entry, std::size_t index);

    /// Adds the record of a container or a struct, and returns its UID.
    ValueIndex addContainer(const Type& type, std::span<const ValueIndex> objects,
                            std::span<const ValueIndex> keys = {});

    /// Counts one container or struct that is being written. Errors: limitExceeded past `maxTypeNesting`.
    class NestingScope {
    public:
        NestingScope(ValueEncoder& values, const Type& type);
        NestingScope(const NestingScope&) = delete;
        NestingScope& operator=(const NestingScope&) = delete;
        ~NestingScope() {
            --values_.depth_;
            values_.structOwnerDepth_ = outerStructOwnerDepth_;
        }

    private:
        ValueEncoder& values_;
        std::size_t outerStructOwnerDepth_;
    };

private:
    /// How one struct, tuple or variant type is written in this archive.
    struct StructEncoding {
        const Type* type;
        bool isSpecialValue;
        SharedContainer keyArray = {}; ///< Only for a struct, whose instances all have the same keys.
    };

    static constexpr std::size_t noStruct = ~std::size_t{0};

    [[gnu::always_inline, gnu::flatten]] void push(ValueIndex value) { stack_.push(value); }

    ValueIndex writeInline(const Type& type, const void* value, bool asObject);
    ValueIndex writeElementInline(const Type& type, const void* value);
    ValueIndex writeScalar(const Type& type, const void* value);
    ValueIndex writeComposite(const Type& type, const void* value, bool asObject);
    ValueIndex substituteNil(const Type& type, const void* value, ValueIndex uid);
    void pushElements(const Type& type, const void* value, std::size_t count);
    StructEncoding& getStructEncoding(const Type& type);
    ValueIndex writeKeyArray(const Type& type, const void* value);
    ValueIndex writeSequence(const Type& type, const void* value);
    ValueIndex writeNonemptySequence(const Type& type, const void* value, std::size_t count);
    ValueIndex writeKeyed(const Type& type, const void* value);
    ValueIndex writeStruct(const Type& type, const void* value);
    ValueIndex writeTime(const Type& type, const void* value, bool asObject);

    RecordBuilder& records_;
    Encoder& encoder_;
    ObjectIdTable& objectIds_;
    TrivialVector<ValueIndex> stack_; ///< The elements of the containers that are being written.
    std::size_t depth_ = 0;
    std::size_t structOwnerDepth_ = noStruct; ///< Encoder::getDepth() at the innermost open struct.

    // Entries are never evicted, so that the output does not depend on the addresses of descriptors.
    TrivialVector<StructEncoding> structEncodings_;
    std::array<std::uint16_t, 64>
        structEncodingHints_{}; ///< A probable index, by the hash of a Type's address.
};

} // namespace carob::detail
