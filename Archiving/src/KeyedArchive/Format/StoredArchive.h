#pragma once

#include "Formats/Binary/BinaryView.h"
#include "Layouts.h"
#include "RecordPattern.h"
#include "RecordShape.h"
#include "Support/ExpansionLimit.h"
#include "Support/LazyCache.h"

#include <carob/Archiving/ArchivedObject.h>

#include <array>
#include <forward_list>
#include <map>
#include <memory>
#include <memory_resource>
#include <unordered_map>

namespace carob::detail {

/// The maximum nesting of arrays and dictionaries inside one record. Apple's archiver uses one level.
inline constexpr std::size_t maxInlineDepth = 32;

/// A class record. Its names belong to the StoredArchive; ArchivedClass describes them.
struct StoredClass {
    std::string_view name;
    std::span<const std::string_view> chain;
    std::span<const std::string_view> hints;
    std::size_t index; ///< Dense, in the order first read, for indexing side tables.
    const FoundationClass* foundation;
    bool isOpaque; ///< Whether its objects lack the keyed layout of the Foundation class with this name.
    mutable std::shared_ptr<const ArchivedClass> sharedCopy = {};

    /// Returns a copy that may outlive the StoredArchive. Every call returns the same one.
    [[nodiscard]] const std::shared_ptr<const ArchivedClass>& share() const;
};

/// A dictionary in `$objects`, with its keys and its class.
struct StoredRecord {
    BinaryObject fields;
    const RecordShape* shape;
    const StoredClass* cls; ///< Null for a dictionary with no `$class`.
};

/// The members of a collection's record, or of an inline array or dictionary.
struct StoredMembers {
    RecordKind kind = RecordKind::object; ///< `object` if the value is not a collection.
    bool hasUnknownKeys = false;
    std::size_t count = 0;
    BinaryObject keys{}, objects{}; ///< Inline containers, unless `numbered` is set.
    std::size_t firstObject = 0;
    std::unique_ptr<RecordContents> numbered;
};

/// How the most recently read collection of one kind is stored.
struct CollectionLayout {
    RecordPattern pattern;
    std::size_t objectsPosition = 0; ///< The position of the value of `NS.objects` among the references.
    std::size_t keysPosition = 0;    ///< The position of the value of `NS.keys`, for a dictionary.
};

/// Bounds-checked access to the records of a keyed archive. It instantiates no model class.
///
/// A file can refer to one value many times, so readers report what they copy to addExpandedBytes().
class StoredArchive {
public:
    /// Errors: syntax if `file` is not a keyed archive.
    StoredArchive(const Data& file, const Limits& limits);

    [[nodiscard]] const Data& bytes() const noexcept { return bytes_; }
    [[nodiscard]] const Limits& limits() const noexcept { return limits_; }
    [[nodiscard]] const BinaryView& view() const noexcept { return view_; }
    [[nodiscard]] std::size_t size() const noexcept { return objects_.count(); }
    [[nodiscard]] const BinaryObject& objects() const noexcept { return objects_; }
    [[nodiscard]] const StoredRecord& top() const noexcept { return top_; }

    /// Returns the value of `$archiver`, or the standard name if that is not a string.
    [[nodiscard]] std::string_view getArchiverName() const noexcept { return archiverName_; }

    [[nodiscard, gnu::always_inline]] BinaryObject getElement(const BinaryObject& container,
                                                              std::size_t position) const {
        return view_.object(view_.reference(container, position));
    }
    [[nodiscard, gnu::always_inline]] BinaryObject getField(const StoredRecord& record,
                                                            std::size_t position) const {
        return getElement(record.fields, record.fields.count() + position);
    }

    /// Returns the index in `uid`. Errors: syntax if it is out of range.
    [[nodiscard]] ObjectIndex getObjectIndex(const BinaryObject& uid) const {
        if (uid.value >= size()) [[unlikely]]
            throwIndexOutOfRange(uid.value);
        return static_cast<ObjectIndex>(uid.value);
    }

    /// Returns the entry that `field` refers to if it is a UID, and otherwise `field`. Nil has the kind
    /// `null`.
    [[nodiscard, gnu::always_inline]] BinaryObject resolve(const BinaryObject& field) const {
        if (field.kind != BinaryKind::uid)
            return field.copy();
        const BinaryObject found = getElement(objects_, getObjectIndex(field));
        // The bytes are compared first because they rarely match. The trailer keeps the read in bounds.
        const bool isNil = std::memcmp(found.content, nilText.data(), nilText.size()) == 0 &&
                           found.kind == BinaryKind::latin1 && found.count() == nilText.size();
        return {isNil ? BinaryKind::null : found.kind, found.value, found.content};
    }

    /// Returns the marker of object `reference` of the property list or, if that is a UID, of its entry. It
    /// does not recognize nil or a UID of an unusual width, so a caller that finds an unexpected marker uses
    /// resolve().
    [[nodiscard, gnu::always_inline]] const char* locateValue(std::size_t reference) const {
        const char* start = view_.locateObject(reference);
        const unsigned byte = static_cast<unsigned char>(*start);
        std::uint64_t index = 0;
        if (byte == (marker::uid | 3)) [[likely]]
            index = view_.readScalar(BinaryKind::uid, start, 4).value;
        else if (byte == (marker::uid | 1))
            index = view_.readScalar(BinaryKind::uid, start, 2).value;
        else if (byte == marker::uid)
            index = view_.readScalar(BinaryKind::uid, start, 1).value;
        else
            return start;
        return view_.locateObject(
            view_.reference(objects_, getObjectIndex({BinaryKind::uid, index, nullptr})));
    }

    /// Returns the resolved entry `index` of `$objects`.
    [[nodiscard, gnu::always_inline]] BinaryObject getEntry(ObjectIndex index) const {
        return resolve({BinaryKind::uid, index, nullptr});
    }

    [[nodiscard]] StoredRecord getRecord(const BinaryObject& dictionary);

    /// Like getRecord(), but an array or a set gives a record with neither shape nor class.
    [[nodiscard]] StoredRecord getContainerRecord(const BinaryObject& container) {
        return container.kind == BinaryKind::dictionary ? getRecord(container)
                                                        : StoredRecord{container, nullptr, nullptr};
    }

    /// Returns the class of the resolved `value`, or null if it is not a record with a class.
    [[nodiscard]] const StoredClass* findClassOf(const BinaryObject& value) {
        return value.kind == BinaryKind::dictionary ? getRecord(value).cls : nullptr;
    }

    /// Like getRecord(), but `$class` is an ordinary key, as it is in `$top`.
    [[nodiscard]] StoredRecord getClasslessRecord(const BinaryObject& dictionary);

    /// Returns the members of the resolved `value`, which may be of any kind.
    [[nodiscard]] StoredMembers getMembers(const BinaryObject& value) {
        return value.isContainer() ? getMembers(getContainerRecord(value)) : StoredMembers();
    }

    /// Returns the members of a result of getContainerRecord().
    [[nodiscard]] StoredMembers getMembers(const StoredRecord& stored);

    /// Lets findObjects() recognize the records that are stored like `record`, whose members are `members`.
    void cacheCollectionLayout(const BinaryObject& record, const StoredMembers& members);

    /// The fast path of getMembers(). Returns the `NS.objects` of the object whose marker is at `start`, if
    /// that has the cached layout of `kind`. Otherwise the result's kind is not `array`.
    [[nodiscard, gnu::always_inline]] BinaryObject findObjects(const char* start, RecordKind kind) {
        const CollectionLayout& layout = getCollectionLayout(kind);
        if (!layout.pattern.matches(start)) [[unlikely]]
            return {BinaryKind::null, 0, nullptr};
        view_.requireSize(start, layout.pattern.getRecordSize());
        const char* array = view_.locateObject(view_.readReference(start + 1, layout.objectsPosition));
        const unsigned low = static_cast<unsigned char>(*array) ^ marker::array;
        if (low > marker::longCount) [[unlikely]]
            return {BinaryKind::null, 0, nullptr};
        const BinaryObject objects =
            view_.readCountedObject(BinaryKind::array, array, low, view_.referenceWidth());
        addExpandedBytes((objects.count() + 1) * sizeof(Id));
        return objects.copy();
    }

    /// Returns the reference to the `NS.keys` of a dictionary for which findObjects() has succeeded.
    [[nodiscard, gnu::always_inline]] std::size_t getKeysReference(const char* start) {
        return view_.readReference(start + 1, getCollectionLayout(RecordKind::dictionary).keysPosition);
    }

    [[nodiscard, gnu::always_inline]] BinaryObject getObjectAt(const StoredMembers& members,
                                                               std::size_t index) const {
        return members.numbered ? BinaryObject{BinaryKind::uid, members.numbered->objects[index], nullptr}
                                : getElement(members.objects, members.firstObject + index);
    }
    [[nodiscard]] BinaryObject getKeyAt(const StoredMembers& members, std::size_t index) const {
        return members.numbered ? BinaryObject{BinaryKind::uid, members.numbered->keys[index], nullptr}
                                : getElement(members.keys, index);
    }

    /// Visits the UIDs in `field` and in its inline containers, and validates those containers.
    void forEachReference(const BinaryObject& field, FunctionRef<void(ObjectIndex)> visit,
                          std::size_t depth = 0);

    /// Returns `string` as UTF-8. The result is valid until the next call.
    [[nodiscard, gnu::always_inline]] std::string_view getText(const BinaryObject& string) {
        addExpandedBytes(string.count());
        return string.text(scratch_);
    }

    /// Like getText(), for object `reference` of the property list. Returns a null view unless that resolves
    /// to a string.
    [[nodiscard, gnu::always_inline]] std::string_view findText(std::size_t reference) {
        // Strings repeat often, and the cache saves resolving a UID and an entry of `$objects`.
        TextCacheEntry& cached = textCache_.getSlot(reference);
        if (cached.referencePlusOne != reference + 1)
            return findTextSlowPath(reference, cached);
        addExpandedBytes(cached.size);
        return {cached.bytes, cached.size};
    }

    /// Returns the object for `value`. Errors: syntax for a container or a UID.
    [[nodiscard]] Id decodeScalar(const BinaryObject& value);

    /// Describes the resolved `value` for an error message, such as "a string".
    [[nodiscard]] std::string describe(const BinaryObject& value);

    /// Errors: limitExceeded once the total exceeds Limits::maxExpandedSize.
    void addExpandedBytes(std::size_t size) { expansionLimit_.addExpandedBytes(size); }
    void resetExpandedSize() noexcept { expansionLimit_.resetExpandedSize(); }

private:
    struct ShapeCacheEntry {
        const char* references = nullptr;
        std::size_t size = 0;
        RecordShape* shape = nullptr;
    };

    /// Text that needs no conversion, and so points into the file.
    struct TextCacheEntry {
        const char* bytes = nullptr;
        std::uint32_t size = 0;
        std::uint32_t referencePlusOne = 0;
    };

    struct KeyListLess {
        bool operator()(std::span<const std::string_view> a,
                        std::span<const std::string_view> b) const noexcept;
    };

    [[nodiscard, gnu::always_inline]] CollectionLayout& getCollectionLayout(RecordKind kind) noexcept {
        return collectionLayouts_[kind == RecordKind::dictionary ? 1 : 0];
    }

    void readEnvelope();
    std::string_view findTextSlowPath(std::size_t reference, TextCacheEntry& cached);
    RecordShape& getShape(const BinaryObject& dictionary);
    RecordShape& getShapeSlowPath(const BinaryObject& dictionary, std::string_view references);
    RecordShape& internShape(const BinaryObject& dictionary);
    const StoredClass& getClass(const BinaryObject& uid);
    StoredMembers getNumberedMembers(const StoredRecord& record);
    std::string_view readName(const BinaryObject& string);
    std::span<const std::string_view> readNames(const std::optional<BinaryObject>& field,
                                                std::string_view key);
    BinaryObject getStringKey(const BinaryObject& dictionary, std::size_t position) const;
    template <std::size_t Count>
    std::array<std::optional<BinaryObject>, Count>
    findFields(const BinaryObject& dictionary, const std::array<std::string_view, Count>& keys);
    [[noreturn]] void throwIndexOutOfRange(std::uint64_t index) const;

    Limits limits_;
    Data bytes_;
    BinaryView view_;
    ExpansionLimit expansionLimit_;
    BinaryObject objects_{};
    StoredRecord top_{};
    std::string archiverName_;
    std::string scratch_;
    std::array<CollectionLayout, 2> collectionLayouts_; ///< For arrays and sets, and for dictionaries.
    LazyCache<ShapeCacheEntry, 64> shapeCache_;
    LazyCache<TextCacheEntry, 1024> textCache_;
    std::unordered_map<std::string_view, RecordShape*> shapesByReferences_; ///< The second-level cache.

    // Shapes and classes are never removed, and those of a small archive fit in `arenaBuffer_`.
    std::array<std::byte, 2048> arenaBuffer_;
    std::pmr::monotonic_buffer_resource arena_{arenaBuffer_.data(), arenaBuffer_.size()};
    std::pmr::map<std::span<const std::string_view>, RecordShape*, KeyListLess> shapes_{&arena_};
    std::pmr::map<ObjectIndex, StoredClass> classes_{&arena_};
    std::span<std::string_view> unusedKeys_;        ///< Arena memory that the next shape's keys may use.
    std::forward_list<std::string> convertedNames_; ///< Keys and class names that are not ASCII in the file.
};

[[nodiscard]] Error makeNotAnArchiveError(std::string_view reason);
[[nodiscard]] Error makeInlineDepthError();

} // namespace carob::detail
