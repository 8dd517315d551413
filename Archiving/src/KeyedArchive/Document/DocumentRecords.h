#pragma once

#include <carob/Archiving/ArchiveDocument.h>

namespace carob::detail {

[[nodiscard]] constexpr bool isCollectionRecord(RecordKind kind) noexcept {
    return kind >= RecordKind::array && kind <= RecordKind::dictionary;
}

/// Whether `root` is the only key of `top`, so that key paths start at its value.
[[nodiscard]] inline bool isSingleRoot(const Dictionary& top) {
    return top.size() == 1 && top.contains("root");
}

/// The contents of an ArchiveDocument, whose members document the corresponding functions.
struct DocumentRecords {
    Dictionary envelope;
    Dictionary top;
    std::vector<Id> records; ///< Record 0 is always nil.

    [[nodiscard]] static DocumentRecords makeEmpty();
    [[nodiscard]] static DocumentRecords fromPropertyList(const Id& propertyList);
    [[nodiscard]] Dictionary toPropertyList() const;

    [[nodiscard]] const Id& getRecord(ObjectIndex index) const;
    [[nodiscard]] RecordKind getKind(ObjectIndex index) const;
    [[nodiscard]] std::string getClassName(ObjectIndex index) const;
    [[nodiscard]] RecordContents getContents(ObjectIndex index) const;
    [[nodiscard]] Id getValue(ObjectIndex index) const;

    /// Appends the records that archive `value`, and returns the index of its own record.
    ObjectIndex appendValue(const Id& value);
};

/// Returns `value` with each NumberLiteral replaced by the nearest double, which an archive can store.
/// Errors: unsupported if that overflows, or changes the digits of an integer.
[[nodiscard]] Id roundNumberLiterals(const Id& value);

} // namespace carob::detail
