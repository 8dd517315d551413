#include "CompositeLayouts.h"

#include <carob/Archiving/ArchivedObject.h>
#include <carob/Foundation/Array.h>
#include <carob/Foundation/CharacterSet.h>
#include <carob/Foundation/DateInterval.h>
#include <carob/Foundation/Locale.h>
#include <carob/Foundation/Measurement.h>
#include <carob/Foundation/Number.h>
#include <carob/Runtime/Associations.h>

#include <algorithm>

namespace carob::detail::layout {
namespace {

/// The fields that a value was read from: an Array with a key, a value and an inline flag for each.
constinit const AssociationKey sourceFieldsKey;

/// The character set that a string or a bitmap was decoded to, and its inverse. They keep the cost linear
/// if many records share one large bitmap.
constinit const AssociationKey decodedSetKey;
constinit const AssociationKey decodedInverseKey;

constexpr std::string_view converterKey = "NS.converter";
constexpr std::string_view linearConverterName = "NSUnitConverterLinear";
constexpr std::string_view reciprocalConverterName = "NSUnitConverterReciprocal";

/// Whether the string or the data under `key` is stored in the record itself.
bool isFieldInline(Coder& coder, std::string_view key) {
    try {
        auto* reader = dynamic_cast<RecordReader*>(&coder);
        return reader && !reader->reference(key);
    } catch (const Error&) {
        return true;
    }
}

/// The known fields of one record, in their stored order.
class SourceFields {
public:
    SourceFields(Coder& coder, std::initializer_list<std::string_view> knownKeys) {
        for (const std::string& key : coder.keys()) {
            if (!std::ranges::contains(knownKeys, key))
                continue;
            // Requesting the converter's type admits it even if the caller allows no other classes.
            const Id value = key == converterKey ? decodeConverter(coder) : coder.decode<Id>(key);
            const bool mayBeInlineText = key == "NSString" || key == "NSBitmap";
            fields_.push_back(
                {key, value, value.is<Number>() || (mayBeInlineText && isFieldInline(coder, key))});
        }
    }

    /// Returns the value of `key`, or nil if it is absent.
    [[nodiscard]] Id find(std::string_view key) const {
        const auto field = std::ranges::find(fields_, key, &SourceField::key);
        return field == fields_.end() ? Id() : field->value;
    }

    /// Errors: typeMismatch; nilValue.
    template <class T> [[nodiscard]] T get(std::string_view key) const { return find(key).as<T>(); }

    /// Errors: typeMismatch.
    template <class T> [[nodiscard]] T get(std::string_view key, T fallback) const {
        const Id value = find(key);
        return value.isNil() ? fallback : value.as<T>();
    }

    /// Returns the result of `build`, which must be a new object or an immediate, with these fields attached.
    /// Returns nil if `build` rejects the fields, so that the record is read as an ArchivedObject.
    [[nodiscard]] Id buildValue(FunctionRef<Id()> build) const {
        const MutableArray triples;
        Id value;
        try {
            value = build();
        } catch (const Error&) {
            return {};
        }
        for (const SourceField& field : fields_) {
            // Any other object could lead back to the value, and the association would hide that cycle.
            if (!field.value.is<Number>() && !field.value.is<String>() && !field.value.is<Data>() &&
                !field.value.is<Date>() && !field.value.is<Unit>() &&
                (field.key != converterKey || field.value.isNil()))
                return {};
            for (const Id& member : {Id(String(field.key)), field.value, Id(field.isInline)})
                triples.append(member);
        }
        if (isImmediate(value.word()))
            value = valueSupport->materialize(value.word());
        setAssociatedObject(value, sourceFieldsKey, triples);
        return value;
    }

private:
    struct SourceField {
        std::string key;
        Id value;
        bool isInline;
    };

    static Id decodeConverter(Coder& coder) {
        try {
            return coder.decode<ArchivedObject>(converterKey);
        } catch (const Error& error) {
            if (error.code() != ErrorCode::typeMismatch)
                throw;
            return {};
        }
    }

    std::vector<SourceField> fields_;
};

/// Writes the fields that `value` was read from. Returns false if it was not read from an archive.
bool writeSourceFields(const Id& value, RecordWriter& coder) {
    const Id attached = isInstance(value.word()) ? associatedObject(value, sourceFieldsKey) : Id();
    if (attached.isNil())
        return false;
    const auto triples = attached.as<Array>();
    for (std::size_t index = 0; index < triples.size(); index += 3) {
        const auto key = triples[index].as<std::string>();
        if (triples[index + 2].as<bool>())
            coder.encodeInline(key, triples[index + 1]);
        else
            coder.encodeObject(key, triples[index + 1]);
    }
    return true;
}

/// Returns the set that `create` makes from `source`, which caches it under `key`.
CharacterSet getCachedSet(const Id& source, const AssociationKey& key, FunctionRef<CharacterSet()> create) {
    if (!isInstance(source.word()))
        return create();
    if (const Id cached = associatedObject(source, key); !cached.isNil())
        return cached.as<CharacterSet>();
    CharacterSet set = create();
    setAssociatedObject(source, key, set);
    return set;
}

CharacterSet decodeCharacterSet(const SourceFields& fields) {
    const bool isInverted = fields.get("NSIsInverted", false);
    const auto invertIfRequested = [&](const CharacterSet& set) { return isInverted ? set.inverted() : set; };
    if (const CharacterSet* predefined =
            findPredefinedCharacterSet(fields.get<std::int64_t>("NSBuiltinID", 0)))
        return invertIfRequested(*predefined);
    if (!fields.find("NSRange").isNil()) {
        const auto packedRange = fields.get<std::uint64_t>("NSRange");
        const std::uint64_t first = packedRange >> 32U;
        const std::uint64_t length = packedRange & UINT32_MAX;
        const auto last = static_cast<char32_t>(std::min<std::uint64_t>(first + length - 1, UINT32_MAX));
        return invertIfRequested(length == 0 ? CharacterSet()
                                             : CharacterSet::fromRange(static_cast<char32_t>(first), last));
    }
    // A record with NSBuiltinID2 also has a bitmap, to which NSIsInverted2 has already been applied.
    Id source;
    for (const std::string_view key : {"NSString", "NSStringObject", "NSBitmap", "NSBitmapObject"})
        if (source.isNil())
            source = fields.find(key);
    return getCachedSet(source, isInverted ? decodedInverseKey : decodedSetKey, [&] {
        return invertIfRequested(source.is<String>()
                                     ? CharacterSet(source.as<String>())
                                     : CharacterSet::fromBitmapRepresentation(source.as<Data>()));
    });
}

/// Errors: typeMismatch unless `object` is one of Cocoa's converters, with no other keys.
UnitConverter decodeUnitConverter(const Id& object) {
    if (object.is<ArchivedObject>()) {
        const auto converter = object.as<ArchivedObject>();
        const std::string& name = converter->archivedClass().name;
        if (name == linearConverterName && converter->fields().size() == 2)
            return {converter->get("NS.coefficient").as<double>(),
                    converter->get("NS.constant").as<double>()};
        if (name == reciprocalConverterName && converter->fields().size() == 1)
            return {.coefficient = converter->get("NS.reciprocal").as<double>(), .isReciprocal = true};
    }
    throw Error(ErrorCode::typeMismatch, "expected a linear or a reciprocal unit converter");
}

Id encodeUnitConverter(UnitConverter converter) {
    const std::string name(converter.isReciprocal ? reciprocalConverterName : linearConverterName);
    const auto object = make<ArchivedObject>(ArchivedClass{name, {name, "NSUnitConverter", "NSObject"}});
    object->set(converter.isReciprocal ? "NS.reciprocal" : "NS.coefficient", converter.coefficient);
    if (!converter.isReciprocal)
        object->set("NS.constant", converter.constant);
    return object;
}

} // namespace

Id readLocale(Coder& coder) {
    const SourceFields fields(coder, {"NS.identifier"});
    return fields.buildValue([&]() -> Id { return Locale(fields.get<String>("NS.identifier").str()); });
}

void writeLocale(const Id& value, RecordWriter& coder) {
    if (!writeSourceFields(value, coder))
        coder.encode("NS.identifier", value.as<Locale>().identifier());
}

Id readCharacterSet(Coder& coder) {
    const SourceFields fields(coder, {"NSBuiltinID", "NSBuiltinID2", "NSIsInverted", "NSIsInverted2",
                                      "NSRange", "NSString", "NSStringObject", "NSBitmap", "NSBitmapObject"});
    return fields.buildValue([&] { return duplicateCharacterSet(decodeCharacterSet(fields)); });
}

void writeCharacterSet(const Id& value, RecordWriter& coder) {
    if (writeSourceFields(value, coder))
        return;
    auto set = value.as<CharacterSet>();
    constexpr std::size_t halfCodePointCount = 0x110000 / 2;
    const int predefinedIdentifier = getPredefinedIdentifier(set);
    const bool isInverted =
        predefinedIdentifier != 0 ? predefinedIdentifier < 0 : set.size() > halfCodePointCount;
    if (isInverted)
        coder.encode("NSIsInverted", true);
    if (predefinedIdentifier != 0)
        return coder.encode("NSBuiltinID", std::abs(predefinedIdentifier));

    if (isInverted)
        set = set.inverted();
    const std::vector<CharacterSet::CodePointRange> ranges = set.ranges();
    if (ranges.size() <= 1)
        return coder.encode("NSRange",
                            static_cast<std::int64_t>(
                                (ranges.empty() ? 0 : std::uint64_t{ranges[0].first} << 32U) | set.size()));
    // Surrogates in a string could pair up, so only a bitmap holds them.
    constexpr std::size_t maxStringFormSize = 1024;
    if (set.size() > maxStringFormSize || !(set & CharacterSet::fromRange(0xD800, 0xDFFF)).empty())
        return coder.encodeObject("NSBitmapObject", set.bitmapRepresentation());
    std::u32string members;
    for (const auto [first, last] : ranges)
        for (char32_t codePoint = first; codePoint <= last; ++codePoint)
            members += codePoint;
    coder.encodeObject("NSStringObject", String(members));
}

Id readDateInterval(Coder& coder) {
    const SourceFields fields(coder, {"NS.startDate", "NS.endDate", "NS.duration"});
    return fields.buildValue([&]() -> Id {
        const auto start = fields.get<Date>("NS.startDate");
        if (fields.find("NS.endDate").isNil())
            return DateInterval(start, Date::Seconds(fields.get<double>("NS.duration")));
        const auto end = fields.get<Date>("NS.endDate");
        // A duration that agrees with the end date is more precise than the difference of the dates.
        if (fields.find("NS.duration").is<Number>())
            if (const auto seconds = fields.get<double>("NS.duration");
                seconds >= 0 && start.referenceSeconds() + seconds == end.referenceSeconds())
                return DateInterval(start, Date::Seconds(seconds));
        return DateInterval(start, end);
    });
}

void writeDateInterval(const Id& value, RecordWriter& coder) {
    if (writeSourceFields(value, coder))
        return;
    const auto interval = value.as<DateInterval>();
    coder.encode("NS.startDate", interval.start());
    coder.encode("NS.endDate", interval.end());
    coder.encode("NS.duration", interval.duration().count());
}

Id readUnit(Coder& coder, Dimension dimension) {
    const SourceFields fields = dimension == Dimension::none
                                    ? SourceFields(coder, {"NS.symbol"})
                                    : SourceFields(coder, {"NS.symbol", converterKey, "NS.specifier"});
    return fields.buildValue([&]() -> Id {
        return Unit(dimension, fields.get<String>("NS.symbol"),
                    dimension == Dimension::none ? UnitConverter()
                                                 : decodeUnitConverter(fields.find(converterKey)));
    });
}

void writeUnit(const Id& value, RecordWriter& coder) {
    if (writeSourceFields(value, coder))
        return;
    const auto unit = value.as<Unit>();
    coder.encode("NS.symbol", unit.symbol());
    if (unit.dimension() != Dimension::none)
        coder.encodeObject(converterKey, encodeUnitConverter(unit.converter()));
}

Id readMeasurement(Coder& coder) {
    const SourceFields fields(coder, {"NS.value", "NS.unit"});
    return fields.buildValue(
        [&]() -> Id { return Measurement(fields.get<double>("NS.value"), fields.get<Unit>("NS.unit")); });
}

void writeMeasurement(const Id& value, RecordWriter& coder) {
    if (writeSourceFields(value, coder))
        return;
    const auto measurement = value.as<Measurement>();
    coder.encode("NS.value", measurement.value());
    coder.encode("NS.unit", measurement.unit());
}

} // namespace carob::detail::layout
