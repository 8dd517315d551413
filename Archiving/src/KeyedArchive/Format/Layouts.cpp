#include "Layouts.h"

#include "CompositeLayouts.h"
#include "ValueLayouts.h"

#include <carob/Foundation/AttributedString.h>
#include <carob/Foundation/CharacterSet.h>
#include <carob/Foundation/CountedSet.h>
#include <carob/Foundation/Date.h>
#include <carob/Foundation/DateInterval.h>
#include <carob/Foundation/Decimal.h>
#include <carob/Foundation/IndexPath.h>
#include <carob/Foundation/IndexSet.h>
#include <carob/Foundation/Locale.h>
#include <carob/Foundation/Measurement.h>
#include <carob/Foundation/Null.h>
#include <carob/Foundation/OrderedSet.h>
#include <carob/Foundation/URL.h>
#include <carob/Foundation/UUID.h>
#include <carob/Foundation/Value.h>
#include <carob/Runtime/Associations.h>

#include <algorithm>
#include <format>
#include <span>

namespace carob::detail {
namespace {

constinit const AssociationKey mutableVariantKey;

/// Reads a mutable variant that Carob has no class for, and marks the value so that it is written as one.
template <auto Read> Id readAsMutable(Coder& coder) {
    Id value = Read(coder);
    if (isImmediate(value.word()))
        value = valueSupport->materialize(value.word());
    if (!value.isNil())
        setAssociatedObject(value, mutableVariantKey, true);
    return value;
}

constexpr RecordKind valueKind = RecordKind::value;

template <Dimension UnitDimension> constexpr FoundationClass makeUnitClass(std::string_view chain) {
    return {chain, RecordKind::object, Unit::classObject, layout::readUnitOf<UnitDimension>,
            layout::writeUnit};
}

// The first entry for a Carob class is the one that is written. Its mutable variant, if any, comes next.
constexpr FoundationClass foundationClasses[]{
    {"NSArray ", RecordKind::array, Array::classObject},
    {"NSMutableArray NSArray ", RecordKind::array, MutableArray::classObject},
    {"NSDictionary ", RecordKind::dictionary, Dictionary::classObject},
    {"NSMutableDictionary NSDictionary ", RecordKind::dictionary, MutableDictionary::classObject},
    {"NSSet ", RecordKind::set, Set::classObject},
    {"NSMutableSet NSSet ", RecordKind::set, MutableSet::classObject},
    {"NSOrderedSet ", RecordKind::orderedSet, OrderedSet::classObject},
    {"NSMutableOrderedSet NSOrderedSet ", RecordKind::orderedSet, MutableOrderedSet::classObject},
    {"NSCountedSet NSMutableSet NSSet ", RecordKind::countedSet, CountedSet::classObject},
    {"NSString ", valueKind, String::classObject, layout::readString, layout::writeString},
    {"NSMutableString NSString ", valueKind, MutableString::classObject, layout::readMutableString,
     layout::writeString},
    {"NSData ", valueKind, Data::classObject, layout::readData, layout::writeData},
    {"NSMutableData NSData ", valueKind, Data::classObject, readAsMutable<layout::readData>,
     layout::writeData},
    {"NSNumber NSValue ", valueKind, Number::classObject, layout::readNumber},
    {"NSDecimalNumberPlaceholder NSDecimalNumber NSNumber NSValue ", valueKind, Decimal::classObject,
     layout::readDecimal, layout::writeDecimal},
    {"NSDecimalNumber NSNumber NSValue ", valueKind, Decimal::classObject, layout::readDecimal},
    {"NSDate ", valueKind, Date::classObject, layout::readDate, layout::writeDate},
    {"NSURL ", valueKind, URL::classObject, layout::readURL, layout::writeURL},
    {"NSUUID ", valueKind, UUID::classObject, layout::readUUID, layout::writeUUID},
    {"NSNull ", valueKind, Null::classObject, layout::readNull, [](const Id&, RecordWriter&) {}},
    {"NSValue ", valueKind, Value::classObject, layout::readValue, layout::writeValue},
    {"NSIndexPath ", valueKind, IndexPath::classObject, layout::readIndexPath, layout::writeIndexPath},
    {"NSIndexSet ", valueKind, IndexSet::classObject, layout::readIndexSet, layout::writeIndexSet},
    {"NSMutableIndexSet NSIndexSet ", valueKind, IndexSet::classObject, readAsMutable<layout::readIndexSet>,
     layout::writeIndexSet},
    {"NSAttributedString ", RecordKind::object, AttributedString::classObject, layout::readAttributedString,
     layout::writeAttributedString},
    {"NSMutableAttributedString NSAttributedString ", RecordKind::object, AttributedString::classObject,
     readAsMutable<layout::readAttributedString>, layout::writeAttributedString},
    {"NSLocale ", RecordKind::object, Locale::classObject, layout::readLocale, layout::writeLocale},
    {"NSCharacterSet ", RecordKind::object, CharacterSet::classObject, layout::readCharacterSet,
     layout::writeCharacterSet},
    {"NSMutableCharacterSet NSCharacterSet ", RecordKind::object, CharacterSet::classObject,
     readAsMutable<layout::readCharacterSet>, layout::writeCharacterSet},
    {"NSDateInterval ", RecordKind::object, DateInterval::classObject, layout::readDateInterval,
     layout::writeDateInterval},
    // The mark of a mutable variant also preserves this concrete subclass.
    {"_NSConcreteDateInterval NSDateInterval ", RecordKind::object, DateInterval::classObject,
     readAsMutable<layout::readDateInterval>, layout::writeDateInterval},
    {"NSMeasurement ", RecordKind::object, Measurement::classObject, layout::readMeasurement,
     layout::writeMeasurement},
    // The units are in the order of Dimension.
    makeUnitClass<Dimension::none>("NSUnit "),
    makeUnitClass<Dimension::acceleration>("NSUnitAcceleration NSDimension NSUnit "),
    makeUnitClass<Dimension::angle>("NSUnitAngle NSDimension NSUnit "),
    makeUnitClass<Dimension::area>("NSUnitArea NSDimension NSUnit "),
    makeUnitClass<Dimension::concentrationMass>("NSUnitConcentrationMass NSDimension NSUnit "),
    makeUnitClass<Dimension::dispersion>("NSUnitDispersion NSDimension NSUnit "),
    makeUnitClass<Dimension::duration>("NSUnitDuration NSDimension NSUnit "),
    makeUnitClass<Dimension::electricCharge>("NSUnitElectricCharge NSDimension NSUnit "),
    makeUnitClass<Dimension::electricCurrent>("NSUnitElectricCurrent NSDimension NSUnit "),
    makeUnitClass<Dimension::electricPotentialDifference>(
        "NSUnitElectricPotentialDifference NSDimension NSUnit "),
    makeUnitClass<Dimension::electricResistance>("NSUnitElectricResistance NSDimension NSUnit "),
    makeUnitClass<Dimension::energy>("NSUnitEnergy NSDimension NSUnit "),
    makeUnitClass<Dimension::frequency>("NSUnitFrequency NSDimension NSUnit "),
    makeUnitClass<Dimension::fuelEfficiency>("NSUnitFuelEfficiency NSDimension NSUnit "),
    makeUnitClass<Dimension::illuminance>("NSUnitIlluminance NSDimension NSUnit "),
    makeUnitClass<Dimension::informationStorage>("NSUnitInformationStorage NSDimension NSUnit "),
    makeUnitClass<Dimension::length>("NSUnitLength NSDimension NSUnit "),
    makeUnitClass<Dimension::mass>("NSUnitMass NSDimension NSUnit "),
    makeUnitClass<Dimension::power>("NSUnitPower NSDimension NSUnit "),
    makeUnitClass<Dimension::pressure>("NSUnitPressure NSDimension NSUnit "),
    makeUnitClass<Dimension::speed>("NSUnitSpeed NSDimension NSUnit "),
    makeUnitClass<Dimension::temperature>("NSUnitTemperature NSDimension NSUnit "),
    makeUnitClass<Dimension::volume>("NSUnitVolume NSDimension NSUnit "),
};

std::vector<ObjectIndex> readNumberedReferences(RecordReader& record, const std::string& prefix) {
    std::vector<ObjectIndex> indexes;
    for (std::string key = prefix;; key.resize(prefix.size())) {
        const auto index = record.reference(key.append(std::to_string(indexes.size())));
        if (!index)
            return indexes;
        indexes.push_back(*index);
    }
}

} // namespace

const FoundationClass* findFoundationClassByName(std::string_view name) {
    if (name.starts_with("NS") || name.starts_with("_NS"))
        for (const FoundationClass& cls : foundationClasses)
            if (cls.chain.size() > name.size() && cls.chain[name.size()] == ' ' && cls.name() == name)
                return &cls;
    return nullptr;
}

const FoundationClass& getImmutableClass(RecordKind kind) noexcept {
    return *std::ranges::find(foundationClasses, kind, &FoundationClass::kind);
}

const FoundationClass* findFoundationClass(Class cls) {
    // Only the first of the units is compared, because they have one Carob class.
    for (const FoundationClass& candidate :
         std::span(foundationClasses).first(std::size(foundationClasses) - (dimensionCount - 1)))
        if (candidate.carobClass() == cls)
            return &candidate;
    return nullptr;
}

bool isMarkedMutable(const Id& value) {
    return isInstance(value.word()) && !associatedObject(value, mutableVariantKey).isNil();
}

Id makeMutableVariant(const Data& bytes) {
    Id value = bytes.empty() ? valueSupport->materialize(Data().word()) : Id(Data(bytes.view()));
    setAssociatedObject(value, mutableVariantKey, true);
    return value;
}

const FoundationClass& selectVariant(const FoundationClass& cls, const Id& value) {
    if (cls.write == layout::writeUnit)
        return *(&cls + static_cast<std::size_t>(value.as<Unit>().dimension()));
    return isMarkedMutable(value) ? *(&cls + 1) : cls;
}

bool isStoredBare(const FoundationClass& cls, const Id& value) {
    const std::string_view name = cls.name();
    return name == "NSNumber" || name == "NSData" || (name == "NSString" && value.as<String>() != nilText);
}

void RecordReader::throwNotReferences(std::string_view key) {
    throw Error(ErrorCode::syntax, std::string(key) + " holds something other than UIDs");
}

RecordContents readContents(RecordKind kind, RecordReader& record) {
    RecordContents contents;
    if (kind == RecordKind::countedSet) {
        contents.objects = readNumberedReferences(record, "NS.object");
        for (std::size_t i = 0; i < contents.objects.size(); ++i)
            if (contents.counts.emplace_back(record.decode<std::uint64_t>(makeMemberCountKey(i))) == 0)
                throw Error(ErrorCode::syntax, makeMemberCountKey(i) + " is 0; expected a positive count");
        if (record.decode<std::uint64_t>("NS.count", contents.objects.size()) != contents.objects.size())
            throw Error(ErrorCode::syntax,
                        std::format("NS.count is {}, but {} objects were decoded",
                                    record.decode<std::uint64_t>("NS.count"), contents.objects.size()));
        return contents;
    }
    auto objects = record.references("NS.objects");
    contents.objects = objects ? std::move(*objects) : readNumberedReferences(record, "NS.object.");
    if (kind == RecordKind::dictionary) {
        auto keys = record.references("NS.keys");
        contents.keys = keys ? std::move(*keys) : readNumberedReferences(record, "NS.key.");
        if (contents.keys.size() != contents.objects.size())
            throw Error(ErrorCode::syntax, "a dictionary has " + std::to_string(contents.keys.size()) +
                                               " keys and " + std::to_string(contents.objects.size()) +
                                               " objects");
    }
    return contents;
}

std::string makeMemberKey(RecordKind kind, std::size_t index) {
    return (kind == RecordKind::countedSet ? "NS.object" : "NS.object.") + std::to_string(index);
}

std::string makeMemberCountKey(std::size_t index) {
    return "NS.count" + std::to_string(index);
}

Error makeMissingKeyError(std::string_view key) {
    return {ErrorCode::missingKey, "this key is missing", {.keyPath = std::string(key)}};
}

Error makeTypeNestingError() {
    return {ErrorCode::limitExceeded,
            "standard containers and structs nest more than " + std::to_string(maxTypeNesting) + " deep"};
}

} // namespace carob::detail
