#include "TypedstreamRecords.h"

#include <carob/Foundation/Unicode.h>

#include <algorithm>
#include <cmath>
#include <format>

namespace carob::detail {
namespace {

using TypedKind = TypedstreamValue::Kind;

/// Returns the text of an NSString, which is UTF-8, or UTF-16 with a byte-order mark.
std::optional<std::string> findStringContents(TypedstreamRecords::Values values) {
    if (values.size() != 1 || values[0].kind != TypedKind::text)
        return std::nullopt;
    if (findInvalidUTF8(values[0].bytes, LoneSurrogates::allow))
        return decodeMarkedUTF16(values[0].bytes);
    return std::string(values[0].bytes);
}

/// Whether `values` start with a size and that many bytes.
bool startsWithSizedBytes(TypedstreamRecords::Values values) {
    return values.size() >= 2 && values[0].isInteger() && values[1].kind == TypedKind::bytes &&
           values[0].bits == values[1].bytes.size();
}

/// Appends `number` as unsigned LEB128.
void appendVariableLengthInteger(std::string& bytes, std::uint64_t number) {
    for (; number >= 0x80; number >>= 7U)
        bytes += static_cast<char>(number | 0x80U);
    bytes += static_cast<char>(number);
}

/// Returns `Point` for an `encoding` such as `{_NSPoint=ff}` or `{CGPoint=dd}`.
std::string_view findFoundationStructName(std::string_view encoding) {
    for (const std::string_view prefix : {"{_NS", "{NS", "{CG"})
        if (encoding.starts_with(prefix))
            return encoding.substr(0, encoding.find('=')).substr(prefix.size());
    return {};
}

std::string formatCoordinatePair(TypedstreamRecords::Values pair) {
    return std::format("{{{}, {}}}", pair[0].real, pair[1].real);
}

} // namespace

ValueIndex TypedstreamRecords::writeObject(TypedstreamClass& cls, Values values, Values structMembers) {
    if (const std::optional<ValueIndex> value = writeClasslessValue(cls.name, values))
        return *value;
    std::optional<FieldList> fields = cls.isAttributedString  ? writeAttributedStringFields(values)
                                      : cls.name == "NSValue" ? writeBoxedValueFields(values, structMembers)
                                      : isClassVariant(cls.name, "IndexSet")
                                          ? writeIndexSetFields(values)
                                          : writeScalarFields(cls.name, values);
    if (!fields)
        fields = writeCollectionFields(cls.name, values);
    if (fields)
        return archive_.writeObject(getClassRecord(cls, false), std::move(*fields));

    FieldList opaqueFields;
    appendPositionalFields(opaqueFields, values);
    if (cls.version != 0)
        writer_.appendField(opaqueFields, "$classVersion", writer_.addInteger(cls.version));
    if (cls.name == "NSFont")
        appendFontName(opaqueFields, values);
    return archive_.writeObject(getClassRecord(cls, true), std::move(opaqueFields));
}

ValueIndex TypedstreamRecords::writeValue(const TypedstreamValue& value) {
    switch (value.kind) {
    case TypedKind::integer: return writer_.addInteger(static_cast<std::int64_t>(value.bits));
    case TypedKind::unsignedInteger: return writer_.addUnsignedInteger(value.bits);
    case TypedKind::boolean: return writer_.addBoolean(value.bits != 0);
    case TypedKind::real32: return writer_.addReal32(static_cast<float>(value.real));
    case TypedKind::real: return writer_.addReal(value.real);
    case TypedKind::text: return writeReference(archive_.writeString(value.bytes));
    case TypedKind::bytes: return writer_.addData(value.bytes);
    case TypedKind::object: return writer_.addUid(static_cast<RecordIndex>(value.bits));
    case TypedKind::aggregate: break;
    }
    return static_cast<ValueIndex>(value.bits);
}

void TypedstreamRecords::appendPositionalFields(FieldList& fields, Values values) {
    for (std::size_t i = 0; i < values.size(); ++i)
        writer_.appendField(fields, '$' + std::to_string(i), writeValue(values[i]));
}

std::optional<ValueIndex> TypedstreamRecords::writeClasslessValue(std::string_view className, Values values) {
    if (className == "NSString")
        if (const std::optional<std::string> text = findStringContents(values))
            return archive_.writeString(*text);
    if (values.size() != 2)
        return std::nullopt;
    if (className == "NSData" && startsWithSizedBytes(values))
        return writeValue(values[1]);
    if (className == "NSNumber" && values[0].kind == TypedKind::text && values[1].isNumber())
        return writeValue(values[1]);
    return std::nullopt;
}

std::optional<FieldList> TypedstreamRecords::writeScalarFields(std::string_view className, Values values) {
    FieldList fields;
    if (className == "NSMutableString") {
        const std::optional<std::string> text = findStringContents(values);
        if (!text)
            return std::nullopt;
        writer_.appendField(fields, "NS.string", writer_.addText(*text));
    } else if (className == "NSMutableData" && values.size() == 2 && startsWithSizedBytes(values)) {
        writer_.appendField(fields, "NS.data", writeValue(values[1]));
    } else if (className == "NSDate" && values.size() == 1 && values[0].isReal()) {
        writer_.appendField(fields, "NS.time", writeValue(values[0]));
    } else if (className == "NSUUID" && values.size() == (startsWithSizedBytes(values) ? 2 : 1) &&
               values.back().kind == TypedKind::bytes && values.back().bytes.size() == 16) {
        writer_.appendField(fields, "NS.uuidbytes", writeValue(values.back()));
    } else if (className == "NSURL" && !values.empty() && values[0].isNumber() &&
               values.size() == (values[0].bits != 0 ? 3 : 2) &&
               std::ranges::all_of(values.subspan(1), &TypedstreamValue::isObject)) {
        // The first value indicates whether a base URL precedes the string.
        writer_.appendField(fields, "NS.base",
                            values.size() == 3 ? writeValue(values[1]) : writer_.addUid(0));
        writer_.appendField(fields, "NS.relative", writeValue(values.back()));
    } else if (!values.empty() || (className != "NSNull" && className != "NSObject")) {
        return std::nullopt;
    }
    return fields;
}

std::optional<FieldList> TypedstreamRecords::writeCollectionFields(std::string_view className,
                                                                   Values values) {
    if (values.empty() || !values[0].isInteger())
        return std::nullopt;
    const Values members = values.subspan(1);
    const bool isCountedSet = className == "NSCountedSet";
    const std::size_t stride = isCountedSet || isClassVariant(className, "Dictionary") ? 2 : 1;
    if (members.size() % stride != 0 || members.size() / stride != values[0].bits)
        return std::nullopt;
    std::vector<RecordIndex> indexes;
    for (std::size_t i = 0; i < members.size(); ++i) {
        if (isCountedSet && i % 2 == 1 ? !members[i].isInteger() : !members[i].isObject())
            return std::nullopt;
        indexes.push_back(static_cast<RecordIndex>(members[i].bits));
    }
    if (!isCountedSet)
        return archive_.writeCollectionFields(className, indexes);
    FieldList fields;
    writer_.appendField(fields, "NS.count", writeValue(values[0]));
    for (std::size_t i = 0; i < members.size(); ++i)
        writer_.appendField(fields, std::format("NS.{}{}", i % 2 == 0 ? "object" : "count", i / 2),
                            writeValue(members[i]));
    return fields;
}

std::optional<FieldList> TypedstreamRecords::writeIndexSetFields(Values values) {
    if (values.size() % 2 != 1 || !std::ranges::all_of(values, &TypedstreamValue::isInteger) ||
        values[0].bits != values.size() / 2)
        return std::nullopt;
    FieldList fields;
    writer_.appendField(fields, "NSRangeCount", writeValue(values[0]));
    if (values.size() == 3) {
        writer_.appendField(fields, "NSLocation", writeValue(values[1]));
        writer_.appendField(fields, "NSLength", writeValue(values[2]));
    } else if (values.size() > 3) {
        std::string ranges;
        for (const TypedstreamValue& value : values.subspan(1))
            appendVariableLengthInteger(ranges, value.bits);
        writer_.appendField(fields, "NSRangeData", writeReference(writer_.addData(ranges)));
    }
    return fields;
}

std::optional<FieldList> TypedstreamRecords::writeBoxedValueFields(Values values, Values structMembers) {
    if (values.size() != 2 || values[0].kind != TypedKind::text)
        return std::nullopt;
    FieldList fields;
    const auto appendSpecialValue = [&](int special, std::string_view key, ValueIndex record) {
        writer_.appendField(fields, "NS.special", writer_.addInteger(special));
        writer_.appendField(fields, key, writeReference(record));
    };
    const std::string_view name = findFoundationStructName(values[0].bytes);
    const bool areCoordinates = std::ranges::all_of(structMembers, [](const TypedstreamValue& member) {
        return member.isReal() && std::isfinite(member.real);
    });
    if (values[1].isNumber()) {
        appendPositionalFields(fields, values);
    } else if (name == "Point" && areCoordinates && structMembers.size() == 2) {
        appendSpecialValue(1, "NS.pointval", writer_.addText(formatCoordinatePair(structMembers)));
    } else if (name == "Size" && areCoordinates && structMembers.size() == 2) {
        appendSpecialValue(2, "NS.sizeval", writer_.addText(formatCoordinatePair(structMembers)));
    } else if (name == "Rect" && areCoordinates && structMembers.size() == 4) {
        appendSpecialValue(3, "NS.rectval",
                           writer_.addText(std::format("{{{}, {}}}", formatCoordinatePair(structMembers),
                                                       formatCoordinatePair(structMembers.subspan(2)))));
    } else if (name == "Range" && structMembers.size() == 2 &&
               std::ranges::all_of(structMembers, &TypedstreamValue::isInteger)) {
        appendSpecialValue(4, "NS.rangeval.location", writeValue(structMembers[0]));
        writer_.appendField(fields, "NS.rangeval.length", writeReference(writeValue(structMembers[1])));
    } else {
        return std::nullopt;
    }
    return fields;
}

// Each run is the number of its attribute dictionary, from 1, and its length. A dictionary follows the first
// run that uses it.
std::optional<FieldList> TypedstreamRecords::writeAttributedStringFields(Values values) {
    if (values.empty() || !values[0].isObject())
        return std::nullopt;
    std::vector<RecordIndex> dictionaries;
    std::string runs;
    Values remaining = values.subspan(1);
    while (remaining.size() >= 2 && remaining[0].isInteger() && remaining[1].isInteger()) {
        const std::uint64_t dictionaryIndex = remaining[0].bits - 1;
        const bool hasDictionary =
            dictionaryIndex == dictionaries.size() && remaining.size() > 2 && remaining[2].isObject();
        if (hasDictionary)
            dictionaries.push_back(static_cast<RecordIndex>(remaining[2].bits));
        if (dictionaryIndex >= dictionaries.size())
            break;
        appendVariableLengthInteger(runs, remaining[1].bits);
        appendVariableLengthInteger(runs, dictionaryIndex);
        remaining = remaining.subspan(hasDictionary ? 3 : 2);
    }
    FieldList fields;
    writer_.appendField(fields, "NSString", writeValue(values[0]));
    if (!dictionaries.empty()) {
        if (arrayClassIndex_ == 0)
            arrayClassIndex_ =
                archive_.addClass(std::array<std::string, 3>{"NSMutableArray", "NSArray", "NSObject"}, false);
        FieldList elements;
        writer_.appendField(elements, "NS.objects", archive_.writeReferences(dictionaries));
        writer_.appendField(fields, "NSAttributes",
                            writeReference(archive_.writeObject(arrayClassIndex_, std::move(elements))));
        writer_.appendField(fields, "NSAttributeInfo", writeReference(writer_.addData(runs)));
    }
    appendPositionalFields(fields, remaining); // The values of a subclass.
    return fields;
}

// The name is a serialized string: a type and a size, both of 32 bits and little-endian, and the characters.
void TypedstreamRecords::appendFontName(FieldList& fields, Values values) {
    constexpr std::size_t headerSize = 8;
    if (!startsWithSizedBytes(values) || values[1].bytes.size() < headerSize)
        return;
    ByteReader serialized(values[1].bytes, ReadOnlyFormat::typedstream, std::endian::little);
    const auto type = serialized.readInteger<std::uint32_t>();
    const auto size = serialized.readInteger<std::uint32_t>();
    if ((type != 5 && type != 6) || size > serialized.getRemainingSize())
        return;
    const std::string_view characters = serialized.readBytes(size);
    const std::string name = decodeMarkedUTF16(characters).value_or(std::string(characters));
    writer_.appendField(fields, "NSName", writeReference(archive_.writeString(name)));
}

TypedstreamRecords::RecordIndex TypedstreamRecords::getClassRecord(TypedstreamClass& cls, bool isOpaque) {
    RecordIndex& index = cls.recordIndexes[isOpaque ? 1 : 0];
    if (index != 0)
        return index;
    std::vector<std::string> chain;
    std::vector<ValueIndex> versions;
    for (const TypedstreamClass* ancestor = &cls; ancestor; ancestor = ancestor->superclass) {
        writer_.addExpandedBytes(ancestor->name.size());
        chain.push_back(decodeMacText(ancestor->name));
        versions.push_back(writer_.addInteger(ancestor->version));
    }
    FieldList fields;
    writer_.appendField(fields, classVersionsKey, writer_.addArray(versions));
    return index = archive_.addClass(chain, isOpaque, std::move(fields));
}

} // namespace carob::detail
