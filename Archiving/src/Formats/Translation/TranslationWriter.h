#pragma once

/// \file
/// The reader of a read-only format translates its file to a binary property list, which all other code then
/// reads like a stored one.

#include "ByteReader.h"
#include "Formats/Binary/BinaryBuilder.h"
#include "Support/ExpansionLimit.h"

#include <carob/Foundation/Data.h>

#include <map>
#include <span>
#include <vector>

namespace carob::detail {

/// The limits of one translation. A nested file shares `expansionLimit` with its container.
struct TranslationLimits {
    const Limits& limits;
    ExpansionLimit& expansionLimit;
    std::size_t baseDepth = 0; ///< The number of containers that enclose a nested file.
};

/// The index of a value that has been written.
using ValueIndex = BinaryBuilder::Index;

/// The keys and values of a dictionary that has not been written yet.
struct FieldList {
    std::vector<ValueIndex> keys;
    std::vector<ValueIndex> values;
};

/// Writes the values of a translation and enforces its limits.
/// Errors: limitExceeded, at the current offset of the input.
class TranslationWriter {
public:
    TranslationWriter(const ByteReader& input, const TranslationLimits& limits)
        : input_(input), limits_(limits) {}

    /// Checks that containers may nest `depth` deep.
    void checkDepth(std::size_t depth) const;

    void addExpandedBytes(std::size_t size);
    [[nodiscard]] std::size_t getExpandedSize() const noexcept {
        return limits_.expansionLimit.expandedSize();
    }

    ValueIndex addBoolean(bool value) { return countValue().addBoolean(value); }
    ValueIndex addInteger(std::int64_t value) { return countValue().addInteger(value); }
    ValueIndex addUnsignedInteger(std::uint64_t value);
    ValueIndex addReal(double value) { return countValue().addReal(value); }
    ValueIndex addReal32(float value) { return countValue().addReal32(value); }
    ValueIndex addDate(double referenceSeconds) { return countValue().addDate(referenceSeconds); }
    ValueIndex addUid(std::uint32_t value) { return countValue().addUid(value); }
    ValueIndex addData(std::string_view bytes) { return countValue(bytes.size()).addData(bytes); }
    ValueIndex addArray(std::span<const ValueIndex> elements) { return countValue().addArray(elements); }

    /// Adds a string if `bytes` are UTF-8, and otherwise data.
    ValueIndex addText(std::string_view bytes);

    /// Appends an entry to `fields`. `key` must be UTF-8, and distinct from the other keys.
    void appendField(FieldList& fields, std::string_view key, ValueIndex value);
    ValueIndex addDictionary(const FieldList& fields) {
        return countValue().addDictionary(fields.keys, fields.values);
    }

    /// Returns the binary property list whose root is `root`.
    [[nodiscard]] Data finishFile(ValueIndex root) { return builder_.finish(root); }

private:
    /// Counts one value with `contentSize` bytes against the limit, and returns the builder to add it to.
    BinaryBuilder& countValue(std::size_t contentSize = 0);

    const ByteReader& input_;
    TranslationLimits limits_;
    BinaryBuilder builder_;
    std::map<std::string, ValueIndex, std::less<>> keyIndexes_;
};

/// The fields of a record whose names come from a file, and so may repeat.
class NamedRecord {
public:
    explicit NamedRecord(TranslationWriter& writer) : writer_(writer) {}

    /// Adds a field. A name that is in use gets a suffix such as `#2`.
    void addField(const std::string& name, ValueIndex value);
    [[nodiscard]] bool hasField(const std::string& name) const { return useCounts_.contains(name); }
    [[nodiscard]] const FieldList& getFields() const noexcept { return fields_; }

private:
    TranslationWriter& writer_;
    FieldList fields_;
    std::map<std::string, std::size_t> useCounts_;
};

} // namespace carob::detail
