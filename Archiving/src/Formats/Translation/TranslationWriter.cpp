#include "TranslationWriter.h"

#include "Support/LimitChecks.h"

#include <carob/Foundation/Unicode.h>

#include <format>
#include <utility>

namespace carob::detail {

void TranslationWriter::checkDepth(std::size_t depth) const {
    if (limits_.baseDepth + depth > limits_.limits.maxDepth)
        throw makeDepthError(limits_.limits, {.offset = input_.getOffset()});
}

void TranslationWriter::addExpandedBytes(std::size_t size) {
    limits_.expansionLimit.addExpandedBytes(size,
                                            [&] { return ErrorLocation{.offset = input_.getOffset()}; });
}

BinaryBuilder& TranslationWriter::countValue(std::size_t contentSize) {
    addExpandedBytes(expandedValueSize + contentSize);
    return builder_;
}

ValueIndex TranslationWriter::addUnsignedInteger(std::uint64_t value) {
    return std::in_range<std::int64_t>(value) ? addInteger(static_cast<std::int64_t>(value))
                                              : countValue().addUnsignedInteger(value);
}

ValueIndex TranslationWriter::addText(std::string_view bytes) {
    BinaryBuilder& builder = countValue(bytes.size());
    return findInvalidUTF8(bytes, LoneSurrogates::allow) ? builder.addData(bytes) : builder.addString(bytes);
}

void TranslationWriter::appendField(FieldList& fields, std::string_view key, ValueIndex value) {
    BinaryBuilder& builder = countValue(key.size());
    auto entry = keyIndexes_.find(key);
    if (entry == keyIndexes_.end())
        entry = keyIndexes_.emplace(key, builder.addString(key)).first;
    fields.keys.push_back(entry->second);
    fields.values.push_back(value);
}

void NamedRecord::addField(const std::string& name, ValueIndex value) {
    std::size_t& useCount = useCounts_[name];
    std::string key = name;
    if (++useCount > 1)
        while (!useCounts_.try_emplace(key = std::format("{}#{}", name, useCount), 1).second)
            ++useCount;
    writer_.appendField(fields_, key, value);
}

} // namespace carob::detail
