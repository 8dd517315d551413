#pragma once

#include "Formats/Binary/BinaryBuilder.h"
#include "Formats/Binary/ScalarCache.h"
#include "KeyedArchive/Format/Layouts.h"
#include "Support/LazyCache.h"

#include <carob/Archiving/ArchivedObject.h>

#include <array>
#include <bit>
#include <map>
#include <unordered_map>

namespace carob::detail {

/// Identifies a value in the binary property list that is being written.
using ValueIndex = BinaryBuilder::Index;

/// An inline container that many records reference. Apple's XML writer rejects a container that is referenced
/// more than about 1,500 times, so it is written again after `maxUseCount` uses.
class SharedContainer {
public:
    /// Returns the container, and calls `add` to write it if necessary.
    [[nodiscard, gnu::always_inline]] ValueIndex findOrAdd(auto add) {
        if (remainingUseCount_ == 0) [[unlikely]] {
            index_ = add();
            remainingUseCount_ = maxUseCount;
        }
        --remainingUseCount_;
        return index_;
    }

private:
    static constexpr std::uint32_t maxUseCount = 1000;

    ValueIndex index_ = 0;
    std::uint32_t remainingUseCount_ = 0;
};

/// Builds the `$objects` array of an archive and the property list around it.
class RecordBuilder {
public:
    RecordBuilder();

    [[nodiscard]] BinaryBuilder& file() noexcept { return file_; }

    /// The sizes of an archive's buffers, in a form that can be kept as an estimate for a later archive.
    struct Capacity {
        BinaryBuilder::Capacity file;
        std::size_t recordCount = 0;
    };
    [[nodiscard]] Capacity getRequiredCapacity() const noexcept;
    void reserve(const Capacity& expected);

    /// Adds a record that is nil until setRecord() replaces it.
    [[nodiscard]] ObjectIndex reserveRecord() {
        records_.push(records_[0]);
        return getLastIndex();
    }
    void setRecord(ObjectIndex index, ValueIndex value) noexcept { records_[index] = value; }

    // Each of these functions returns a UID.

    [[nodiscard]] ValueIndex getNil() const noexcept { return nil_; }

    [[nodiscard, gnu::always_inline, gnu::flatten]] ValueIndex addRecord(ValueIndex value) {
        records_.push(value);
        return file_.addUid(getLastIndex());
    }

    [[nodiscard, gnu::always_inline]] ValueIndex addIntegerRecord(std::int64_t value) {
        if (static_cast<std::uint64_t>(value) < smallIntegerCount)
            return addRecord(addInteger(value));
        Batch batch(file_, 2);
        return addRecord(batch, batch.addInteger(value));
    }

    /// Adds a record for each of `values`, and pushes their UIDs onto `uids`.
    [[gnu::always_inline]] void addRealRecords(std::span<const double> values,
                                               TrivialVector<ValueIndex>& uids) {
        ValueIndex* nextUid = uids.reserveElements(values.size());
        ValueIndex* nextRecord = records_.reserveElements(values.size());
        auto index = static_cast<ObjectIndex>(records_.size());
        Batch batch(file_, 2 * values.size());
        for (const double value : values) {
            *nextRecord++ = batch.addReal(value);
            *nextUid++ = batch.addUid(index++);
        }
        records_.advanceTo(nextRecord);
        uids.advanceTo(nextUid);
    }

    /// Adds an NSArray, an NSSet or an NSDictionary. `keyArray` is the inline array of a dictionary's keys.
    template <RecordKind Kind>
    [[nodiscard, gnu::always_inline]] ValueIndex addCollectionRecord(std::span<const ValueIndex> objects,
                                                                     ValueIndex keyArray = 0) {
        ValueIndex& classRecord = getCollectionState(Kind).classRecord;
        if (classRecord == 0) [[unlikely]]
            classRecord = addCollectionClass(Kind);
        Batch batch(file_, 3, (objects.size() + 6) * BinaryBuilder::wideReferenceSize);
        return addRecord(batch, writeCollection(batch, Kind, classRecord, objects, keyArray));
    }

    /// Adds an empty NSArray, NSSet or NSDictionary. Each has its own UID, so that it can be edited alone.
    [[nodiscard, gnu::always_inline]] ValueIndex addEmptyCollectionRecord(RecordKind kind) {
        return addRecord(getCollectionState(kind).empty.findOrAdd([&] { return addEmptyCollection(kind); }));
    }

    /// Reuses the record of a recently written string. Bytes that are not UTF-8 become an NSData.
    [[nodiscard, gnu::always_inline]] ValueIndex addString(std::string_view text) {
        return findCachedOrAdd(stringCache_, text, [&] { return addNewString(text); });
    }

    /// Adds the string `$null`, which Swift's Codable decodes as nil. It is an NSMutableString, which
    /// distinguishes it from a `std::string` with that text.
    [[nodiscard]] ValueIndex addSwiftNil();

    [[nodiscard]] ValueIndex addClassRecord(const ArchivedClass& cls);
    [[nodiscard]] ValueIndex addClassRecord(const FoundationClass& cls);

    // Each of these functions returns an inline value.

    [[nodiscard]] ValueIndex addKey(std::string_view text) {
        return findCachedOrAdd(keyCache_, text, [&] { return internKey(text); });
    }
    [[nodiscard, gnu::always_inline]] ValueIndex addInteger(std::int64_t value) {
        if (static_cast<std::uint64_t>(value) >= smallIntegerCount)
            return file_.addInteger(value);
        ValueIndex& cached = smallIntegers_.getSlot(static_cast<std::size_t>(value));
        return cached ? cached : cached = file_.addInteger(value);
    }
    [[nodiscard]] ValueIndex addBoolean(bool value) {
        ValueIndex& cached = booleans_[value ? 1 : 0];
        return cached ? cached : cached = file_.addBoolean(value);
    }

    /// Returns nothing unless `value` is a String, a Number, a Data or a Date.
    [[nodiscard]] std::optional<ValueIndex> addScalar(const Id& value);

    /// `keys` holds a dictionary's keys or a counted set's counts.
    [[nodiscard]] ValueIndex addCollection(const FoundationClass& cls, std::span<const ValueIndex> objects,
                                           std::span<const ValueIndex> keys = {});

    /// Returns the file, with `top` as its `$top` and `archiver` as its `$archiver`.
    [[nodiscard]] Data finish(ValueIndex top, std::string_view archiver);

private:
    using Batch = BinaryBuilder::Batch;

    static constexpr std::size_t smallIntegerCount = 256;

    /// What the standard containers of one kind share.
    struct CollectionState {
        ValueIndex classRecord = 0;
        SharedContainer empty;
    };

    struct KeyHash : std::hash<std::string_view> {
        using is_transparent = void;
    };

    /// Returns the result of `add`. For a short `text`, the result is cached until another text evicts it.
    template <std::size_t SlotCount>
    [[gnu::always_inline]] static ValueIndex findCachedOrAdd(LazyCache<ScalarCacheEntry, SlotCount>& cache,
                                                             std::string_view text, auto add) {
        if (text.size() > shortTextSize)
            return add();
        const ShortText content = ShortText::of(text);
        const auto size = static_cast<std::uint32_t>(text.size());
        ScalarCacheEntry& slot = cache.getSlot(content.hash(size) >> (64 - std::countr_zero(SlotCount)));
        if (!slot.matches(content, size) || slot.index == 0)
            slot = {content, size, add()};
        return slot.index;
    }

    [[nodiscard, gnu::always_inline]] ValueIndex addRecord(Batch& batch, ValueIndex value) {
        const auto index = static_cast<ObjectIndex>(records_.size());
        records_.push(value);
        return batch.addUid(index);
    }

    /// Writes two objects, with six references besides `objects`. Requires addCollectionKeys().
    [[gnu::always_inline]] ValueIndex writeCollection(Batch& batch, RecordKind kind, ValueIndex classRecord,
                                                      std::span<const ValueIndex> objects,
                                                      ValueIndex keyArray) const noexcept {
        const ValueIndex values[]{keyArray, batch.addContainer(marker::array, objects), classRecord};
        if (kind == RecordKind::dictionary)
            return batch.addContainer(marker::dictionary, collectionKeys_, values);
        return batch.addContainer(marker::dictionary, std::span(collectionKeys_).subspan<1>(),
                                  std::span(values).subspan<1>());
    }

    [[nodiscard, gnu::always_inline]] CollectionState& getCollectionState(RecordKind kind) noexcept {
        return collections_[kind == RecordKind::array ? 0 : kind == RecordKind::set ? 1 : 2];
    }

    [[nodiscard]] ObjectIndex getLastIndex() const noexcept {
        return static_cast<ObjectIndex>(records_.size() - 1);
    }
    void addCollectionKeys(RecordKind kind);
    ValueIndex addCollectionClass(RecordKind kind);
    ValueIndex addEmptyCollection(RecordKind kind);
    ValueIndex addNumberedCollection(const FoundationClass& cls, std::span<const ValueIndex> objects,
                                     std::span<const ValueIndex> counts);
    ValueIndex addClassRecord(ValueIndex name, std::span<const ValueIndex> chain,
                              std::span<const ValueIndex> hints);
    ValueIndex internKey(std::string_view text);
    ValueIndex addNewString(std::string_view text);
    ValueIndex addNilTextRecord(std::string_view className);

    // The file's first value is `$null`, so a cached ValueIndex of 0 means that nothing is cached.
    BinaryBuilder file_;
    TrivialVector<ValueIndex> records_;
    ValueIndex nil_ = 0;
    ValueIndex swiftNil_ = 0;
    LazyCache<ValueIndex, smallIntegerCount> smallIntegers_;
    std::array<ValueIndex, 2> booleans_{};
    LazyCache<ScalarCacheEntry, 1024> stringCache_;
    LazyCache<ScalarCacheEntry, 64> keyCache_;
    std::unordered_map<std::string, ValueIndex, KeyHash, std::equal_to<>> keys_;
    std::map<std::vector<ValueIndex>, ValueIndex> classes_; ///< By the names in the class record.
    std::vector<std::pair<const FoundationClass*, ValueIndex>> foundationClasses_;
    std::array<CollectionState, 3> collections_{};
    std::array<ValueIndex, 2> classKeys_{};      ///< `$classname` and `$classes`.
    std::array<ValueIndex, 3> collectionKeys_{}; ///< `NS.keys`, `NS.objects` and `$class`.
};

} // namespace carob::detail
