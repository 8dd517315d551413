#pragma once

#include "BigEndianArrays.h"
#include "BinaryFormat.h"
#include "ScalarCache.h"
#include "Support/TrivialVector.h"

#include <span>
#include <string>

namespace carob::detail {

/// Writes a binary property list in one pass, with children before their containers. Each `add` function
/// writes one object and returns its index, which any number of containers may reference. Equal objects are
/// not merged.
class BinaryBuilder {
public:
    using Index = std::uint32_t;

    /// References have four bytes until finish(), which narrows them if the object count allows.
    static constexpr std::size_t wideReferenceSize = 4;

    /// Adds several objects with one capacity check. It holds the builder's positions in registers, so the
    /// builder must not be used while a batch exists.
    class Batch {
    public:
        /// Reserves `objectCount` objects. `contentSize` is the total size of their bytes and references.
        [[gnu::always_inline]] Batch(BinaryBuilder& builder, std::size_t objectCount,
                                     std::size_t contentSize = 0)
            : builder_(builder),
              cursor_(builder.out_.reserveBytes(objectCount * maxHeaderSize + contentSize)),
              nextOffset_(builder.offsets_.reserveElements(objectCount)), file_(builder.out_.data()),
              nextIndex_(static_cast<Index>(builder.offsets_.size())) {}
        Batch(const Batch&) = delete;
        Batch& operator=(const Batch&) = delete;
        [[gnu::always_inline]] ~Batch() {
            builder_.out_.advanceTo(cursor_);
            builder_.offsets_.advanceTo(nextOffset_);
        }

        /// Adds the marker `byte`, followed by the low `width` bytes of `bits`, from 1 to 8.
        [[gnu::always_inline]] Index addScalar(unsigned byte, std::uint64_t bits, unsigned width) noexcept {
            *cursor_ = static_cast<char>(byte);
            return commitObject(storeBigEndian(cursor_ + 1, bits, width));
        }
        [[gnu::always_inline]] Index addInteger(std::int64_t value) noexcept {
            const unsigned size = getWidthLog2(static_cast<std::uint64_t>(value));
            return addScalar(marker::integer | size, static_cast<std::uint64_t>(value), 1U << size);
        }
        [[gnu::always_inline]] Index addReal(double value) noexcept {
            return addScalar(marker::real | 3, std::bit_cast<std::uint64_t>(value), 8);
        }
        /// Consecutive UIDs have the same width, so predicted branches are faster than computing it.
        [[gnu::always_inline]] Index addUid(std::uint32_t value) noexcept {
            if (value > 0xFFFF)
                return addScalar(marker::uid | 3, value, 4);
            return value > 0xFF ? addScalar(marker::uid | 1, value, 2) : addScalar(marker::uid, value, 1);
        }

        /// `kind` is marker::data or marker::latin1.
        [[gnu::always_inline]] Index addBytes(unsigned kind, std::string_view bytes) noexcept {
            char* content = writeHeader(cursor_, kind, bytes.size());
            copyBytes(content, bytes);
            return commitObject(content + bytes.size());
        }

        /// For a dictionary, `first` holds the keys and `second` the values. Otherwise `second` is empty.
        [[gnu::always_inline]] Index addContainer(unsigned kind, std::span<const Index> first,
                                                  std::span<const Index> second = {}) noexcept {
            return commitObject(
                writeReferences(writeReferences(writeHeader(cursor_, kind, first.size()), first), second));
        }

    private:
        friend BinaryBuilder;

        /// Records the object that was written up to `end`, and returns its index.
        [[gnu::always_inline]] Index commitObject(char* end) noexcept {
            *nextOffset_++ = static_cast<std::uint32_t>(cursor_ - file_);
            cursor_ = end;
            return nextIndex_++;
        }

        BinaryBuilder& builder_;
        char* cursor_;
        std::uint32_t* nextOffset_;
        const char* file_;
        Index nextIndex_;
    };

    BinaryBuilder() { out_.append(binaryMagic); }

    /// The numbers of bytes and objects that a file needs before finish() narrows its references.
    struct Capacity {
        std::size_t byteCount = 0;
        std::size_t objectCount = 0;
    };
    [[nodiscard]] Capacity getRequiredCapacity() const noexcept {
        return {out_.size() + offsets_.size() * sizeof(std::uint32_t), offsets_.size()};
    }

    /// Allocates for a file of about the size `expected`, so that writing it copies nothing.
    void reserve(const Capacity& expected);

    Index addNull() { return addMarker(marker::null); }
    Index addBoolean(bool value) { return addMarker(value ? marker::yes : marker::no); }
    Index addInteger(std::int64_t value) { return Batch(*this, 1).addInteger(value); }
    Index addUnsignedInteger(std::uint64_t value);
    Index addReal(double value) { return Batch(*this, 1).addReal(value); }
    Index addReal32(float value) {
        return Batch(*this, 1).addScalar(marker::real | 2, std::bit_cast<std::uint32_t>(value), 4);
    }
    Index addDate(double seconds) {
        return Batch(*this, 1).addScalar(marker::date, std::bit_cast<std::uint64_t>(seconds), 8);
    }
    Index addUid(std::uint32_t value) { return Batch(*this, 1).addUid(value); }
    Index addData(std::string_view bytes) { return addBytes(marker::data, bytes); }

    /// `text` is UTF-8, and may hold lone surrogates. Errors: invalidEncoding.
    Index addString(std::string_view text) {
        return isAllAscii(text) ? addBytes(marker::latin1, text) : addUtf16(text);
    }

    Index addArray(std::span<const Index> elements) { return addContainer(marker::array, elements, {}); }
    Index addSet(std::span<const Index> elements) { return addContainer(marker::set, elements, {}); }
    Index addDictionary(std::span<const Index> keys, std::span<const Index> values) {
        return addContainer(marker::dictionary, keys, values);
    }

    /// Removes the last object if it has the same bytes as the object `earlier`. Returns whether it did.
    bool dropLastIfSameAs(Index earlier) noexcept;

    /// Returns the file, whose root is `top`. The builder must not be used afterwards.
    /// Errors: limitExceeded for 4 GiB or more.
    [[nodiscard]] Data finish(Index top);

private:
    /// The maximum size of a marker with a count, which also bounds the size of a scalar.
    static constexpr std::size_t maxHeaderSize = 10;

    /// It may overwrite `maxHeaderSize` bytes.
    [[gnu::always_inline]] static char* writeHeader(char* cursor, unsigned kind, std::size_t count) noexcept {
        if (count < marker::longCount) [[likely]] {
            *cursor = static_cast<char>(kind | count);
            return cursor + 1;
        }
        const unsigned size = getWidthLog2(count);
        cursor[0] = static_cast<char>(kind | marker::longCount);
        cursor[1] = static_cast<char>(marker::integer | size);
        return storeBigEndian(cursor + 2, count, 1U << size);
    }

    [[gnu::always_inline]] static char* writeReferences(char* cursor,
                                                        std::span<const Index> indexes) noexcept {
        if (indexes.size() > 16) [[unlikely]]
            return storeBigEndianArray(cursor, indexes);
        for (Index index : indexes) {
            index = std::byteswap(index);
            std::memcpy(cursor, &index, wideReferenceSize);
            cursor += wideReferenceSize;
        }
        return cursor;
    }

    Index addMarker(unsigned byte) {
        Batch batch(*this, 1);
        *batch.cursor_ = static_cast<char>(byte);
        return batch.commitObject(batch.cursor_ + 1);
    }

    Index addBytes(unsigned kind, std::string_view bytes) {
        return Batch(*this, 1, bytes.size()).addBytes(kind, bytes);
    }

    Index addContainer(unsigned kind, std::span<const Index> first, std::span<const Index> second) {
        return Batch(*this, 1, (first.size() + second.size()) * wideReferenceSize)
            .addContainer(kind, first, second);
    }

    Index addUtf16(std::string_view text);
    template <std::size_t Width> void narrowReferences();

    OutputBuffer out_;
    TrivialVector<std::uint32_t> offsets_;
};

} // namespace carob::detail
