#include "BinaryWriter.h"

#include "Streaming/ValueEmitter.h"

#include <carob/Foundation/Data.h>
#include <carob/Runtime/detail/Assert.h>

#include <utility>

namespace carob::detail {

/// Appends the scalar that `entry` describes to the open container, calling `add` to write it unless it is
/// cached. `entry.content` is the whole scalar, and `entry.tag` is not 0.
template <class Add>
[[gnu::always_inline]] inline void BinaryWriter::writeCached(ScalarCacheEntry entry, bool isKey, Add add) {
    ScalarCacheEntry& slot = (isKey ? caches_->keys : caches_->values).getSlot(entry.content, entry.tag);
    if (slot.matches(entry.content, entry.tag))
        return pushIndex(slot.index, isKey);
    // If `add` throws, the writer is abandoned with its cache.
    slot = entry;
    addToSlot(slot, isKey, add);
}

/// Not inlined, so that a cache hit saves no registers.
template <class Add>
[[gnu::noinline]] void BinaryWriter::addToSlot(ScalarCacheEntry& slot, bool isKey, Add add) {
    slot.index = add(builder_);
    pushIndex(slot.index, isKey);
}

template <class Add>
[[gnu::always_inline]] inline void BinaryWriter::writeScalar(unsigned kind, std::uint64_t bits, Add add) {
    writeCached({{bits, 0}, kind | 0x100}, false, add);
}

template <class Add>
[[gnu::always_inline]] inline void BinaryWriter::writeBytes(unsigned kind, std::string_view bytes, bool isKey,
                                                            Add add) {
    if (bytes.size() > shortTextSize)
        return writeLongBytes(kind, bytes, isKey);
    writeCached({ShortText::of(bytes), kind | static_cast<std::uint32_t>(bytes.size()) << 8U}, isKey, add);
}

/// The cache has only a hash of long bytes, so they are written, and then compared with the cached object.
[[gnu::noinline]] void BinaryWriter::writeLongBytes(unsigned kind, std::string_view bytes, bool isKey) {
    const ShortText hash{std::hash<std::string_view>()(bytes), 0};
    const auto tag = static_cast<std::uint32_t>(kind | (shortTextSize + 1) << 8U);
    ScalarCacheEntry& slot = (isKey ? caches_->keys : caches_->values).getSlot(hash, tag);
    const Index index = kind == marker::data ? builder_.addData(bytes) : builder_.addString(bytes);
    if (!slot.matches(hash, tag) || !builder_.dropLastIfSameAs(slot.index))
        slot = {hash, tag, index};
    pushIndex(slot.index, isKey);
}

[[gnu::always_inline]] inline void BinaryWriter::pushIndex(Index index, bool isKey) {
    if (isKey || nextIsKey_) {
        nextIsKey_ = false;
        return keys_.push(index);
    }
    values_.push(index);
}

void BinaryWriter::null() {
    writeScalar(marker::null, 0, [](BinaryBuilder& builder) { return builder.addNull(); });
}

void BinaryWriter::boolean(bool value) {
    writeScalar(marker::yes, value ? 1 : 0,
                [=](BinaryBuilder& builder) { return builder.addBoolean(value); });
}

void BinaryWriter::integer(std::int64_t value) {
    writeScalar(marker::integer, static_cast<std::uint64_t>(value),
                [=](BinaryBuilder& builder) { return builder.addInteger(value); });
}

void BinaryWriter::unsignedInteger(std::uint64_t value) {
    writeScalar(marker::integer | 4, value,
                [=](BinaryBuilder& builder) { return builder.addUnsignedInteger(value); });
}

void BinaryWriter::real(double value) {
    writeScalar(marker::real | 3, std::bit_cast<std::uint64_t>(value),
                [=](BinaryBuilder& builder) { return builder.addReal(value); });
}

void BinaryWriter::real32(float value) {
    writeScalar(marker::real | 2, std::bit_cast<std::uint32_t>(value),
                [=](BinaryBuilder& builder) { return builder.addReal32(value); });
}

void BinaryWriter::date(double seconds) {
    writeScalar(marker::date, std::bit_cast<std::uint64_t>(seconds),
                [=](BinaryBuilder& builder) { return builder.addDate(seconds); });
}

void BinaryWriter::uid(std::uint32_t value) {
    writeScalar(marker::uid, value, [=](BinaryBuilder& builder) { return builder.addUid(value); });
}

void BinaryWriter::data(std::string_view bytes) {
    writeBytes(marker::data, bytes, false, [=](BinaryBuilder& builder) { return builder.addData(bytes); });
}

void BinaryWriter::string(std::string_view text) {
    writeBytes(marker::latin1, text, false, [=](BinaryBuilder& builder) { return builder.addString(text); });
}

void BinaryWriter::key(std::string_view text) {
    writeBytes(marker::latin1, text, true, [=](BinaryBuilder& builder) { return builder.addString(text); });
}

void BinaryWriter::otherKey() {
    nextIsKey_ = true;
}

void BinaryWriter::begin(ContainerKind) {
    starts_.push(values_.size());
}

void BinaryWriter::end(ContainerKind kind) {
    const auto values = values_.from(starts_.top());
    Index index = 0;
    if (kind == ContainerKind::dictionary) {
        index = builder_.addDictionary(keys_.from(keys_.size() - values.size()), values);
        keys_.truncate(keys_.size() - values.size());
    } else {
        index = kind == ContainerKind::set ? builder_.addSet(values) : builder_.addArray(values);
    }
    values_.truncate(starts_.top());
    starts_.pop();
    values_.push(index);
}

Data BinaryWriter::finish() {
    CAROB_ASSERT(starts_.empty() && values_.size() == 1 && keys_.size() == 0);
    return builder_.finish(values_.back());
}

Data writeBinaryValue(const Id& value, const Limits& limits, bool sortKeys) {
    BinaryWriter writer;
    ValueEmitter(value, writer, limits, sortKeys).run();
    return writer.finish();
}

} // namespace carob::detail
