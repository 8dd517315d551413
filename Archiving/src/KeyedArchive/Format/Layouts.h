#pragma once

/// \file
/// The archived layouts of Foundation's classes, which every reader and writer of archives shares.

#include <carob/Archiving/ArchiveDocument.h>
#include <carob/Archiving/Coder.h>

namespace carob::detail {

inline constexpr std::string_view nilText = "$null";

/// An extra key of NSDate that holds the rounding error of `NS.time`, in seconds.
inline constexpr std::string_view timeRemainderKey = "carob.remainder";

inline constexpr std::string_view archiverName = "NSKeyedArchiver";
inline constexpr int archiveFormatVersion = 100000;

/// The maximum nesting of standard containers and structs. Only a recursive type can reach it.
inline constexpr std::size_t maxTypeNesting = 100;

/// Writes the fields of one record.
class RecordWriter : public Coder {
public:
    /// Writes a String, a Number or a Data in the record itself.
    virtual void encodeInline(OptionalKey key, const Id& value) = 0;
};

/// A Foundation class that has a corresponding Carob type.
struct FoundationClass {
    std::string_view chain; ///< The names before NSObject, with a space after each.
    RecordKind kind;        ///< A collection, `value`, or `object` for a value that tools show by field.
    Class (*carobClass)();

    /// Null for collections. `read` returns nil for a record that the Carob type cannot represent.
    Id (*read)(Coder& coder) = nullptr;
    void (*write)(const Id& value, RecordWriter& coder) = nullptr;

    [[nodiscard]] std::string_view name() const noexcept { return chain.substr(0, chain.find(' ')); }
    [[nodiscard]] bool isCollection() const noexcept { return read == nullptr; }
};

/// Each returns null if there is no such class.
[[nodiscard]] const FoundationClass* findFoundationClassByName(std::string_view name);
[[nodiscard]] const FoundationClass* findFoundationClass(Class cls);

/// Returns NSArray, NSSet or NSDictionary, for one of these three kinds.
[[nodiscard]] const FoundationClass& getImmutableClass(RecordKind kind) noexcept;

/// Data, IndexSet, AttributedString and CharacterSet have no mutable class in Carob. A value that was read
/// from the mutable class is marked, and is written with that class again.
[[nodiscard]] bool isMarkedMutable(const Id& value);
[[nodiscard]] Id makeMutableVariant(const Data& bytes);

/// Returns the mutable variant of `cls` if `value` is marked as mutable, the class of its dimension if it is
/// a Unit, and otherwise `cls`.
[[nodiscard]] const FoundationClass& selectVariant(const FoundationClass& cls, const Id& value);

/// Whether `value` is stored as a scalar entry of `$objects`, without a class.
[[nodiscard]] bool isStoredBare(const FoundationClass& cls, const Id& value);

/// Whether `type` is a struct that NSValue has keys for, such as a range or a point.
[[nodiscard]] bool isSpecialValue(const Type& type);

/// The class that `encodeArrayOfObjCType:count:at:` writes.
inline constexpr std::string_view cArrayClassName = "_NSKeyedCoderOldStyleArray";
[[nodiscard]] std::optional<Array> getCArrayElements(const Id& object);

/// Reads the fields of one stored record, and tracks which keys have been read.
class RecordReader : public Coder {
public:
    /// Returns the UID under the stored `key`. Errors: syntax if the field is not a UID.
    virtual std::optional<ObjectIndex> reference(std::string_view key) = 0;

    /// Returns the inline array of UIDs under the stored `key`. Errors: syntax for any other value.
    virtual std::optional<std::vector<ObjectIndex>> references(std::string_view key) = 0;

    [[nodiscard]] virtual bool hasUnreadKeys() const = 0;

protected:
    [[noreturn]] static void throwNotReferences(std::string_view key);
};

/// Reads the members of a collection in its current layout or an older one. Errors: syntax.
[[nodiscard]] RecordContents readContents(RecordKind kind, RecordReader& record);

/// Return the keys of member `index` in the layouts that have one key per member.
[[nodiscard]] std::string makeMemberKey(RecordKind kind, std::size_t index);
[[nodiscard]] std::string makeMemberCountKey(std::size_t index);

[[nodiscard]] Error makeMissingKeyError(std::string_view key);
[[nodiscard]] Error makeTypeNestingError();

} // namespace carob::detail
