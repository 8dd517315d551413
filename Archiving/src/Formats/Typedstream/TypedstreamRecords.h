#pragma once

#include "Formats/Translation/TranslatedArchive.h"

#include <array>

namespace carob::detail {

/// One value of an object in a typedstream. It is written only when the object's layout is determined.
struct TypedstreamValue {
    enum class Kind : std::uint8_t {
        integer,         ///< `bits` is in two's complement.
        unsignedInteger, ///< `bits` is the value.
        boolean,         ///< `bits` is 0 or 1.
        real32,
        real,
        text,      ///< A C string, a selector, a class name or the bytes of a string.
        bytes,     ///< An array of characters.
        object,    ///< `bits` is the index of a record, and 0 for nil.
        aggregate, ///< A struct or an array. `bits` is its ValueIndex.
    };

    Kind kind;
    std::uint64_t bits = 0;
    double real = 0;
    std::string_view bytes = {};

    [[nodiscard]] bool isInteger() const noexcept { return kind <= Kind::unsignedInteger; }
    [[nodiscard]] bool isReal() const noexcept { return kind == Kind::real32 || kind == Kind::real; }
    [[nodiscard]] bool isNumber() const noexcept { return kind <= Kind::real; }
    [[nodiscard]] bool isObject() const noexcept { return kind == Kind::object; }
};

/// A class in a typedstream.
struct TypedstreamClass {
    std::string_view name;
    std::int64_t version = 0;
    TypedstreamClass* superclass = nullptr;
    bool isAttributedString = false;                                  ///< Also true for a subclass.
    std::array<TranslatedArchive::RecordIndex, 2> recordIndexes = {}; ///< Keyed and opaque, or 0 until used.
};

/// Writes the objects of a typedstream as records of a keyed archive. A Foundation object gets the keyed
/// layout of its class. Any other object is opaque, and has its values under the keys `$0`, `$1` and so on.
class TypedstreamRecords {
public:
    using Values = std::span<const TypedstreamValue>;

    TypedstreamRecords(TranslationWriter& writer, TranslatedArchive& archive)
        : writer_(writer), archive_(archive) {}

    /// Writes the record of an object. `structMembers` are the first scalars in its structs and arrays.
    ValueIndex writeObject(TypedstreamClass& cls, Values values, Values structMembers);

    /// Writes `value` as a field or as an element of an inline array.
    ValueIndex writeValue(const TypedstreamValue& value);

    /// Appends `values` to `fields` under positional keys.
    void appendPositionalFields(FieldList& fields, Values values);

private:
    using RecordIndex = TranslatedArchive::RecordIndex;

    // Each returns nothing unless the class and the values match its layout.
    std::optional<ValueIndex> writeClasslessValue(std::string_view className, Values values);
    std::optional<FieldList> writeScalarFields(std::string_view className, Values values);
    std::optional<FieldList> writeCollectionFields(std::string_view className, Values values);
    std::optional<FieldList> writeIndexSetFields(Values values);
    std::optional<FieldList> writeBoxedValueFields(Values values, Values structMembers);
    std::optional<FieldList> writeAttributedStringFields(Values values);

    void appendFontName(FieldList& fields, Values values);
    ValueIndex writeReference(ValueIndex record) { return writer_.addUid(archive_.addRecord(record)); }
    RecordIndex getClassRecord(TypedstreamClass& cls, bool isOpaque);

    TranslationWriter& writer_;
    TranslatedArchive& archive_;
    RecordIndex arrayClassIndex_ = 0;
};

} // namespace carob::detail
