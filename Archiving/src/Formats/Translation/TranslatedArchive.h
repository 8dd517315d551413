#pragma once

#include "TranslationWriter.h"

namespace carob::detail {

/// A key of a class record: the version of each class in `$classes`. Only typedstreams have versions.
inline constexpr std::string_view classVersionsKey = "$classversions";

/// A key of a class record: its objects lack the keyed layout of the Foundation class with the same name.
inline constexpr std::string_view opaqueClassKey = "$opaque";

/// Assembles the records of a keyed archive from the objects of another format.
class TranslatedArchive {
public:
    /// An index into `$objects`. 0 is nil.
    using RecordIndex = std::uint32_t;

    explicit TranslatedArchive(TranslationWriter& writer);

    /// Returns the index of a record that is nil until setRecord() is called.
    RecordIndex reserveRecord() { return addRecord(records_.front()); }
    void setRecord(RecordIndex index, ValueIndex value) { records_[index] = value; }
    RecordIndex addRecord(ValueIndex value);

    /// Adds a class record. `chain` starts with the class's own name, and `fields` holds any further keys.
    RecordIndex addClass(std::span<const std::string> chain, bool isOpaque, FieldList fields = {});

    /// Writes the dictionary of an object.
    ValueIndex writeObject(RecordIndex classIndex, FieldList fields);

    /// Writes an NSString, or data if `bytes` are not UTF-8.
    ValueIndex writeString(std::string_view bytes);

    /// Writes an array of UIDs.
    ValueIndex writeReferences(std::span<const RecordIndex> indexes);

    /// Returns the fields of a collection with `members`, which for a dictionary alternate between keys and
    /// values. Returns nothing if `className` is not a collection class, or a key has no value.
    std::optional<FieldList> writeCollectionFields(std::string_view className,
                                                   std::span<const RecordIndex> members);

    /// Returns the archive whose `$top` has the entries `top`.
    [[nodiscard]] Data finishFile(const FieldList& top);

private:
    ValueIndex writeNames(std::span<const std::string> names);

    TranslationWriter& writer_;
    std::vector<ValueIndex> records_;
};

/// Whether `className` is `NS` or `NSMutable`, followed by `baseName`.
[[nodiscard]] bool isClassVariant(std::string_view className, std::string_view baseName) noexcept;

} // namespace carob::detail
