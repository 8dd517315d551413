#pragma once

#include "VariantBoxing.h"

#include <carob/Foundation/detail/KeyResolution.h>

namespace carob::detail {

/// Records the declared types of the values that a key path reads. An enum is boxed as a number, so the names
/// of its cases are available only from these types.
class EnumTypeTracker {
public:
    struct LeafTypes {
        const Type* type = nullptr; ///< An enum with named cases, if one was recorded.
        bool isMixed = false;

        [[nodiscard]] bool hasNames() const noexcept { return type && !type->cases.empty(); }

        void recordType(const Type& leaf) noexcept {
            isMixed = isMixed || (type && *type != leaf);
            if (!hasNames())
                type = &leaf;
        }
    };

    /// Records the innermost element type of `declared`, unless that is an object or a struct.
    void recordType(const Type& declared) {
        const Type* type = &declared;
        for (; type->container; type = type->element)
            if (type->kind == TypeKind::map)
                keys_.recordType(*type->key);
        if (isBareVariant(*type)) {
            const Type* record = nullptr;
            for (const RecordField& alternative : type->fields) {
                recordType(*alternative.type);
                record = record_ && !record_->fields.empty() ? record_ : record;
            }
            record_ = record;
            return;
        }
        record_ = type->kind == TypeKind::record ? type : nullptr;
        if (type->kind != TypeKind::object && type->kind != TypeKind::weak && type->kind != TypeKind::record)
            values_.recordType(*type);
    }

    /// Records the type of the field `key` of the last recorded struct, which was boxed as a dictionary.
    void recordField(std::string_view key) {
        for (const RecordField& field : record_ ? record_->fields : std::span<const RecordField>())
            if (field.name == key)
                return recordType(*field.type);
    }

    void recordOperator(std::string_view name) noexcept {
        isCounted_ = isCounted_ || name == "@count";
        selectsKeys_ = selectsKeys_ || name == "@allKeys";
    }

    [[nodiscard]] LeafTypes result() const noexcept {
        return isCounted_ ? LeafTypes() : selectsKeys_ ? keys_ : values_;
    }
    [[nodiscard]] LeafTypes keys() const noexcept { return keys_; }

    /// The declared type of the value that was read, if a struct can be reached from it.
    DeclaredType resultType;

private:
    LeafTypes values_;
    LeafTypes keys_;
    const Type* record_ = nullptr;
    bool isCounted_ = false;
    bool selectsKeys_ = false;
};

} // namespace carob::detail
