#include "ValueLayouts.h"

#include <carob/Foundation/AttributedString.h>
#include <carob/Foundation/Date.h>
#include <carob/Foundation/Decimal.h>
#include <carob/Foundation/IndexPath.h>
#include <carob/Foundation/IndexSet.h>
#include <carob/Foundation/Null.h>
#include <carob/Foundation/URL.h>
#include <carob/Foundation/UUID.h>
#include <carob/Foundation/Value.h>

#include <algorithm>
#include <format>
#include <unordered_map>

namespace carob::detail::layout {
namespace {

Error makeFieldError(std::string_view key, const std::string& message) {
    return {ErrorCode::syntax, message, {.keyPath = std::string(key)}};
}

Data decodeSixteenBytes(Coder& coder, std::string_view key) {
    Data bytes = coder.decode<Data>(key);
    if (bytes.size() != 16)
        throw makeFieldError(key, "expected 16 bytes, and found " + std::to_string(bytes.size()));
    return bytes;
}

/// Unsigned LEB128.
std::vector<std::size_t> decodeVarints(Coder& coder, std::string_view key) {
    std::vector<std::size_t> numbers;
    std::size_t number = 0;
    unsigned shift = 0;
    for (const Data bytes = coder.decode<Data>(key); const std::uint8_t byte : bytes) {
        const std::size_t bits = byte & 0x7FU;
        if (shift >= 64 || (bits << shift) >> shift != bits)
            throw makeFieldError(key, "a variable-length integer has more than 64 bits");
        number |= bits << shift;
        shift += 7;
        if (byte < 0x80) {
            numbers.push_back(std::exchange(number, 0));
            shift = 0;
        }
    }
    if (shift != 0)
        throw makeFieldError(key, "the last variable-length integer is truncated");
    return numbers;
}

void encodeVarints(Coder& coder, std::string_view key, std::span<const std::size_t> numbers) {
    std::string bytes;
    for (std::size_t number : numbers) {
        for (; number >= 0x80; number >>= 7U)
            bytes += static_cast<char>(number | 0x80U);
        bytes += static_cast<char>(number);
    }
    coder.encode(key, makeMutableVariant(Data::adopt(std::move(bytes))));
}

void encodeUnsigned(Coder& coder, std::string_view key, std::size_t number) {
    coder.encode(key, static_cast<std::int64_t>(number));
}

} // namespace

std::size_t decodeUnsigned(Coder& coder, std::string_view key) {
    const auto number = coder.decode<Number>(key);
    return number < Number(0) ? static_cast<std::size_t>(number.as<std::int64_t>())
                              : number.as<std::size_t>();
}

Id readNull(Coder& coder) {
    if (!coder.contains(emptyValueKey))
        return Null();
    coder.discard(emptyValueKey);
    return Value();
}

Id readString(Coder& coder) {
    if (coder.contains("NS.string") || !coder.contains("NS.bytes"))
        return coder.decode<String>("NS.string");
    return String(coder.decode<Data>("NS.bytes").view());
}

Id readMutableString(Coder& coder) {
    return MutableString(readString(coder).as<String>());
}

void writeString(const Id& value, RecordWriter& coder) {
    coder.encodeInline("NS.string", value);
}

// Returns a copy, because the caller may mark it as mutable while another field shares the original.
Id readData(Coder& coder) {
    const Data bytes = coder.decode<Data>(coder.contains("NS.bytes") ? "NS.bytes" : "NS.data");
    return bytes.empty() ? Data() : Data(bytes.view());
}

void writeData(const Id& value, RecordWriter& coder) {
    coder.encodeInline("NS.data", value);
}

Id readNumber(Coder& coder) {
    for (const std::string_view key : {"NS.number", "NS.intval", "NS.dblval", "NS.boolval"})
        if (coder.contains(key))
            return coder.decode<Number>(key);
    return {};
}

Id readDecimal(Coder& coder) {
    Decimal::Parts parts;
    const Data bytes = decodeSixteenBytes(coder, "NS.mantissa");
    const std::size_t low = coder.decode<int>("NS.mantissa.bo", 1) == 2 ? 1 : 0;
    const auto length = coder.decode<std::size_t>("NS.length");
    if (length > parts.mantissa.size())
        throw makeFieldError("NS.length",
                             std::format("the mantissa has {} words; expected at most 8", length));
    for (std::size_t i = 0; i < length; ++i)
        parts.mantissa[i] = static_cast<std::uint16_t>(bytes[2 * i + low] | bytes[2 * i + 1 - low] << 8U);
    parts.exponent = coder.decode<int>("NS.exponent");
    parts.isNegative = coder.decode<bool>("NS.negative", false);
    parts.isNaN = parts.isNegative && length == 0;
    coder.discard("NS.compact");
    return Decimal::fromParts(parts);
}

void writeDecimal(const Id& value, RecordWriter& coder) {
    const Decimal::Parts parts = value.as<Decimal>().parts();
    std::string bytes;
    std::size_t length = 0;
    for (const std::uint16_t word : parts.mantissa) {
        bytes += {static_cast<char>(word), static_cast<char>(word >> 8U)};
        if (word != 0 && !parts.isNaN)
            length = bytes.size() / 2;
    }
    coder.encode("NS.exponent", parts.exponent);
    coder.encode("NS.length", length);
    coder.encode("NS.negative", parts.isNaN || (parts.isNegative && length != 0));
    coder.encode("NS.compact", length != 0);
    coder.encode("NS.mantissa.bo", 1);
    coder.encodeBytes("NS.mantissa", Data::adopt(std::move(bytes)));
}

Id readDate(Coder& coder) {
    coder.discard(timeRemainderKey);
    return Date::fromReferenceSeconds(coder.decode<double>("NS.time"));
}

void writeDate(const Id& value, RecordWriter& coder) {
    coder.encode("NS.time", value.as<Date>().referenceSeconds());
}

Id readURL(Coder& coder) {
    const Id base = coder.decode<Id>("NS.base");
    const Id text = coder.decode<Id>("NS.relative");
    if (!text.is<String>() || !(base.isNil() || base.is<URL>()))
        return {};
    try {
        return URL(text.as<String>(), base.isNil() ? URL() : base.as<URL>());
    } catch (const Error&) {
        return {}; // Cocoa accepts some invalid URLs. The record becomes an ArchivedObject.
    }
}

void writeURL(const Id& value, RecordWriter& coder) {
    const auto url = value.as<URL>();
    coder.encode("NS.base", url.baseURL().empty() ? Id() : Id(url.baseURL()));
    coder.encode("NS.relative", url.relativeString());
}

Id readUUID(Coder& coder) {
    UUID::Bytes bytes;
    const std::string_view key = coder.contains("uuid") ? "uuid" : "NS.uuidbytes"; // GNUstep writes `uuid`.
    std::copy_n(decodeSixteenBytes(coder, key).data(), bytes.size(), bytes.begin());
    return UUID(bytes);
}

void writeUUID(const Id& value, RecordWriter& coder) {
    const UUID::Bytes bytes = value.as<UUID>().bytes();
    coder.encodeBytes("NS.uuidbytes", Data(std::span<const std::uint8_t>(bytes)));
}

Id readIndexPath(Coder& coder) {
    const auto length = coder.decode<std::size_t>("NSIndexPathLength", 0);
    std::vector<std::size_t> indexes;
    if (coder.contains("NSIndexPathData"))
        indexes = decodeVarints(coder, "NSIndexPathData");
    else if (length == 1)
        indexes = {decodeUnsigned(coder, "NSIndexPathValue")};
    if (indexes.size() != length)
        throw makeFieldError(
            "NSIndexPathLength",
            std::format("NSIndexPathLength is {}, but {} indexes were decoded", length, indexes.size()));
    return IndexPath(std::move(indexes));
}

void writeIndexPath(const Id& value, RecordWriter& coder) {
    const auto path = value.as<IndexPath>();
    coder.encode("NSIndexPathLength", path.size());
    if (path.size() == 1)
        encodeUnsigned(coder, "NSIndexPathValue", path.indexes()[0]);
    else if (path.size() > 1)
        encodeVarints(coder, "NSIndexPathData", path.indexes());
}

Id readIndexSet(Coder& coder) {
    const auto count = coder.decode<std::size_t>("NSRangeCount", 0);
    std::vector<std::size_t> numbers;
    if (coder.contains("NSRangeData"))
        numbers = decodeVarints(coder, "NSRangeData");
    else if (count == 1)
        numbers = {decodeUnsigned(coder, "NSLocation"), decodeUnsigned(coder, "NSLength")};
    if (numbers.size() % 2 != 0 || numbers.size() / 2 != count)
        throw makeFieldError(
            "NSRangeCount",
            std::format("NSRangeCount is {}, but {} numbers were decoded; expected 2 for each range", count,
                        numbers.size()));
    std::vector<Range> ranges;
    for (std::size_t i = 0; i < numbers.size(); i += 2)
        ranges.push_back({numbers[i], numbers[i + 1]});
    return IndexSet::fromRanges(std::move(ranges));
}

void writeIndexSet(const Id& value, RecordWriter& coder) {
    const auto set = value.as<IndexSet>();
    std::vector<std::size_t> numbers;
    for (const Range range : set.ranges())
        numbers.insert(numbers.end(), {range.location, range.length});
    coder.encode("NSRangeCount", set.ranges().size());
    if (numbers.size() == 2) {
        encodeUnsigned(coder, "NSLocation", numbers[0]);
        encodeUnsigned(coder, "NSLength", numbers[1]);
    } else if (!numbers.empty()) {
        encodeVarints(coder, "NSRangeData", numbers);
    }
}

Id readAttributedString(Coder& coder) {
    const String text = coder.decode<std::optional<String>>("NSString").value_or(String());
    if (!coder.contains("NSAttributeInfo"))
        return AttributedString(
            text, coder.decode<std::optional<Dictionary>>("NSAttributes").value_or(Dictionary()));
    const auto dictionaries = coder.decode<std::vector<Dictionary>>("NSAttributes");
    const std::vector<std::size_t> numbers = decodeVarints(coder, "NSAttributeInfo");
    std::vector<AttributedString::Run> runs;
    std::size_t location = 0;
    for (std::size_t i = 0; i < numbers.size(); i += 2) {
        if (i + 1 == numbers.size() || numbers[i] > text.length() - location ||
            numbers[i + 1] >= dictionaries.size())
            throw makeFieldError(
                "NSAttributeInfo",
                std::format("run {} is incomplete or out of range (text length {}, attribute count {})",
                            i / 2, text.length(), dictionaries.size()));
        runs.push_back({{location, numbers[i]}, dictionaries[numbers[i + 1]]});
        location += numbers[i];
    }
    if (location != text.length())
        throw makeFieldError("NSAttributeInfo",
                             std::format("the runs have a total length of {}, but the text has length {}",
                                         location, text.length()));
    return AttributedString::fromRuns(text, std::move(runs));
}

void writeAttributedString(const Id& value, RecordWriter& coder) {
    const auto text = value.as<AttributedString>();
    coder.encode("NSString", isMarkedMutable(value) ? Id(MutableString(text.string())) : Id(text.string()));
    if (text.runs().size() == 1)
        coder.encode("NSAttributes", text.runs()[0].attributes);
    if (text.runs().size() <= 1)
        return;
    const MutableArray dictionaries;
    std::unordered_map<Word, std::size_t> indexes;
    std::vector<std::size_t> numbers;
    for (const AttributedString::Run& run : text.runs()) {
        const auto [entry, isNew] = indexes.try_emplace(run.attributes.word(), dictionaries.size());
        if (isNew)
            dictionaries.append(run.attributes);
        numbers.insert(numbers.end(), {run.range.length, entry->second});
    }
    coder.encode("NSAttributes", dictionaries);
    encodeVarints(coder, "NSAttributeInfo", numbers);
}

} // namespace carob::detail::layout
