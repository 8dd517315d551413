#include "Support/ValueClass.h"

#include <carob/Foundation/AttributedString.h>
#include <carob/Foundation/CharacterSet.h>
#include <carob/Foundation/Data.h>
#include <carob/Foundation/Date.h>
#include <carob/Foundation/DateInterval.h>
#include <carob/Foundation/Decimal.h>
#include <carob/Foundation/IndexPath.h>
#include <carob/Foundation/IndexSet.h>
#include <carob/Foundation/Locale.h>
#include <carob/Foundation/Measurement.h>
#include <carob/Foundation/Null.h>
#include <carob/Foundation/URL.h>
#include <carob/Foundation/UUID.h>
#include <carob/Foundation/Value.h>

#include <format>
#include <variant>

namespace carob {

CAROB_VALUE_CLASS(Null, std::monostate);
CAROB_VALUE_FROM(Null);

namespace detail {

Class getImmediateValueClass(Word word) {
    if (isImmediateNumber(word))
        return Number::classObject();
    if (tagOf(word) == Tag::string)
        return String::classObject();
    if (tagOf(word) == Tag::date)
        return Date::classObject();
    switch (word) {
    case nullWord: return Null::classObject();
    case emptyDataWord: return Data::classObject();
    case emptyURLWord: return URL::classObject();
    case emptyUUIDWord: return UUID::classObject();
    case emptyDecimalWord: return Decimal::classObject();
    case emptyValueWord: return Value::classObject();
    case emptyIndexSetWord: return IndexSet::classObject();
    case emptyIndexPathWord: return IndexPath::classObject();
    case emptyAttributedStringWord: return AttributedString::classObject();
    case rootLocaleWord: return Locale::classObject();
    case emptyCharacterSetWord: return CharacterSet::classObject();
    case emptyDateIntervalWord: return DateInterval::classObject();
    case emptyUnitWord: return Unit::classObject();
    case emptyMeasurementWord: return Measurement::classObject();
    default: throw Error(ErrorCode::invalidArgument, std::format("{:#x} is not a value", word));
    }
}

Id materializeImmediate(Word word) {
    if (isImmediateNumber(word))
        return make<NumberObject>(scalarIn(word), word);
    if (tagOf(word) == Tag::string) {
        const String text(Adopt{}, word);
        return makeWithExtraBytes<StringObject>(shortStringCapacity, text.utf8(), text.length());
    }
    if (tagOf(word) == Tag::date)
        return materializeDate(word);
    return getImmediateValueClass(word).instantiate();
}

void throwNotAValue(const Id& object, std::string_view expected) {
    if (object.isNil())
        throw Error(ErrorCode::nilValue, std::format("expected {}, found nil", expected));
    throw Error(ErrorCode::typeMismatch,
                std::format("expected {}, found {}", expected, originalClassOf(object).name()));
}

void throwRangePastEnd(Range range, std::size_t size) {
    throw Error(ErrorCode::outOfRange, std::format("range {{{}, {}}} is out of bounds for length {}",
                                                   range.location, range.length, size));
}

void throwIndexPastEnd(std::size_t index, std::size_t size) {
    throw Error(ErrorCode::outOfRange, std::format("index {} is out of bounds for length {}", index, size));
}

} // namespace detail
} // namespace carob
