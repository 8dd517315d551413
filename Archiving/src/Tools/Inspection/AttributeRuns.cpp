#include "AttributeRuns.h"

#include <carob/Archiving/Uid.h>

namespace carob::detail {
namespace {

/// Removes an unsigned LEB128 integer from the start of `bytes`. Returns nothing if it is malformed.
std::optional<std::uint64_t> consumeRunInteger(std::string_view& bytes) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 63 && !bytes.empty(); shift += 7) {
        const std::uint64_t byte = static_cast<unsigned char>(bytes.front());
        bytes.remove_prefix(1);
        value |= (byte & 0x7FU) << shift;
        if (byte < 0x80)
            return value;
    }
    return std::nullopt;
}

} // namespace

Dictionary replaceAttributeInfo(const Dictionary& record, const ArchiveDocument& archive,
                                FunctionRef<void(std::size_t)> checkSize) {
    const Id infoReference = record["NSAttributeInfo"];
    const Id tableReference = record["NSAttributes"];
    if (!infoReference.is<Uid>() || !tableReference.is<Uid>() || record.contains("runs"))
        return record;
    const Id info = archive.record(infoReference.as<Uid>()->value());
    const ObjectIndex tableIndex = tableReference.as<Uid>()->value();
    if (!info.is<Data>() || archive.kindOf(tableIndex) != RecordKind::array)
        return record;
    const std::vector<ObjectIndex> dictionaries = archive.contentsOf(tableIndex).objects;
    const auto encodedRuns = info.as<Data>();
    checkSize(encodedRuns.size() + dictionaries.size());

    const MutableArray runs;
    std::uint64_t location = 0;
    for (std::string_view remaining = encodedRuns.view(); !remaining.empty();) {
        const std::optional<std::uint64_t> length = consumeRunInteger(remaining);
        const std::optional<std::uint64_t> index = consumeRunInteger(remaining);
        if (!length || !index || *index >= dictionaries.size())
            return record;
        runs.append(Dictionary{
            {"location", location}, {"length", *length}, {"attributes", make<Uid>(dictionaries[*index])}});
        location += *length;
    }
    const MutableDictionary fields(record);
    fields.remove("NSAttributeInfo");
    fields.remove("NSAttributes");
    fields.set("runs", Array(runs));
    return fields;
}

} // namespace carob::detail
