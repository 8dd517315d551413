#pragma once

#include "ClassPlan.h"
#include "Layouts.h"

namespace carob::detail {

/// Implements RecordReader for any representation of a record's fields.
///
/// `Derived` gives this class access to the following members, where `Field` is its type for a stored value:
///
///     std::optional<Field> consumeField(std::string_view storedKey); // Marks the field as read.
///     std::optional<ObjectIndex> getReference(const Field&);         // Empty unless the field is a UID.
///     std::optional<std::size_t> getArraySize(const Field&);         // Empty unless it is an inline array.
///     Field getElement(const Field& array, std::size_t index);
///     void readField(const Type& type, void* value, const Field&);
template <class Derived> class BasicRecordReader : public RecordReader {
public:
    void discard(std::string_view key) override {
        if (!getDerived().consumeField(toStoredKey(key)))
            getDerived().consumeField(key);
    }

    std::optional<ObjectIndex> reference(std::string_view key) override {
        const auto field = getDerived().consumeField(key);
        return field ? std::optional(requireReference(*field, key)) : std::nullopt;
    }

    std::optional<std::vector<ObjectIndex>> references(std::string_view key) override {
        const auto array = getDerived().consumeField(key);
        if (!array)
            return std::nullopt;
        const std::optional<std::size_t> size = getDerived().getArraySize(*array);
        if (!size)
            throwNotReferences(key);
        std::vector<ObjectIndex> indexes(*size);
        for (std::size_t i = 0; i < indexes.size(); ++i)
            indexes[i] = requireReference(getDerived().getElement(*array, i), key);
        return indexes;
    }

    void decodeValue(OptionalKey key, const Type& type, void* value, bool isRequired) override {
        const std::string stored = key ? toStoredKey(*key) : makePositionalKey(nextPositionalIndex_++);
        auto field = getDerived().consumeField(stored);
        if (!field && key && key->starts_with('$') && *key != "$class")
            field = getDerived().consumeField(*key);
        if (!field) {
            if (isRequired && !canBeNil(type))
                throw makeMissingKeyError(toUserKey(stored));
            return;
        }
        try {
            getDerived().readField(type, value, *field);
        } catch (Error& error) {
            error.prependKey(toUserKey(stored));
            throw;
        }
    }

private:
    friend Derived;
    BasicRecordReader() = default;

    Derived& getDerived() noexcept { return static_cast<Derived&>(*this); }

    template <class Field> ObjectIndex requireReference(const Field& field, std::string_view key) {
        const std::optional<ObjectIndex> index = getDerived().getReference(field);
        if (!index)
            throwNotReferences(key);
        return *index;
    }

    std::size_t nextPositionalIndex_ = 0;
};

} // namespace carob::detail
