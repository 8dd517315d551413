#include "ClassPlan.h"
#include "ValueLayouts.h"

#include <carob/Archiving/ArchivedObject.h>
#include <carob/Foundation/Null.h>
#include <carob/Foundation/Number.h>
#include <carob/Foundation/Value.h>
#include <carob/Runtime/detail/AnyValue.h>

#include <format>

namespace carob::detail {
namespace {

/// The values of `NS.special`.
enum SpecialValue : std::uint8_t {
    pointValue = 1,
    sizeValue = 2,
    rectValue = 3,
    rangeValue = 4,
    insetsValue = 12
};

/// A type that Objective-C encodes as one letter.
struct ScalarEncoding {
    char code;
    const Type* scalar;
    const Type* array;
};

template <class T> constexpr ScalarEncoding makeScalarEncoding(char code) {
    return {code, &typeOf<T>(), &typeOf<std::vector<T>>()};
}

constexpr ScalarEncoding scalarEncodings[]{
    makeScalarEncoding<std::int8_t>('c'),  makeScalarEncoding<std::uint8_t>('C'),
    makeScalarEncoding<std::int16_t>('s'), makeScalarEncoding<std::uint16_t>('S'),
    makeScalarEncoding<std::int32_t>('i'), makeScalarEncoding<std::uint32_t>('I'),
    makeScalarEncoding<std::int64_t>('q'), makeScalarEncoding<std::uint64_t>('Q'),
    makeScalarEncoding<float>('f'),        makeScalarEncoding<double>('d'),
    {'B', &typeOf<bool>(), nullptr},
};

/// Parses the text under `key`, such as `{{0, 0}, {3, 4}}`. Returns nothing unless it has `N` numbers.
template <std::size_t N>
std::optional<std::array<double, N>> parseBracedNumbers(Coder& coder, std::string_view key) {
    const auto text = coder.decode<std::string>(key);
    constexpr std::string_view punctuation = "{}, ";
    std::array<double, N> numbers{};
    std::size_t start = text.find_first_not_of(punctuation);
    for (double& number : numbers) {
        if (start == std::string::npos)
            return std::nullopt;
        const std::size_t end = text.find_first_of(punctuation, start);
        const std::string digits = text.substr(start, end - start);
        const bool isInteger = digits.find_first_not_of("+-0123456789") == std::string::npos;
        number = Number::parse(isInteger ? digits + ".0" : digits).doubleValue();
        start = text.find_first_not_of(punctuation, end);
    }
    return start == std::string::npos ? std::optional(numbers) : std::nullopt;
}

std::string formatBracedPair(double first, double second) {
    const auto text = [](double number) {
        const std::string digits = Number(number).description();
        return digits.ends_with(".0") ? digits.substr(0, digits.size() - 2) : digits;
    };
    return std::format("{{{}, {}}}", text(first), text(second));
}

Id readEncodedValue(Coder& coder) {
    const auto encoding = coder.decode<std::string>();
    for (const ScalarEncoding& candidate : scalarEncodings) {
        const bool isArray = candidate.array && encoding.starts_with('[') &&
                             encoding.ends_with(std::string{candidate.code, ']'});
        if (!isArray && encoding != std::string{candidate.code})
            continue;
        Id contents = coder.decode<Id>();
        if (isArray) {
            const std::optional<Array> elements = getCArrayElements(contents);
            if (!elements || encoding != std::format("[{}{}]", elements->size(), candidate.code))
                return {};
            contents = *elements;
        }
        const AnyValue typed(isArray ? *candidate.array : *candidate.scalar);
        unbox(contents, *typed.type(), typed.get());
        return Value::copyOf(*typed.type(), typed.get());
    }
    return {};
}

void writeEncodedValue(const Type& type, const void* contents, RecordWriter& coder) {
    for (const ScalarEncoding& candidate : scalarEncodings) {
        const auto matches = [&](const Type& other) {
            return other.kind == candidate.scalar->kind && other.size == candidate.scalar->size;
        };
        if (matches(type)) {
            coder.encode(std::string{candidate.code});
            return coder.encodeInline(std::nullopt, box(type, contents));
        }
        if (!candidate.array || type.kind != TypeKind::sequence || !matches(*type.element))
            continue;
        const auto elements = box(type, contents).as<Array>();
        std::vector<ArchivedField> fields{{"NS.count", elements.size(), true},
                                          {"NS.size", candidate.scalar->size, true},
                                          {"NS.type", int{candidate.code}, true}};
        for (std::size_t i = 0; i < elements.size(); ++i)
            fields.push_back({makePositionalKey(i), elements[i], true});
        const std::string name(cArrayClassName);
        coder.encode(std::format("[{}{}]", elements.size(), candidate.code));
        return coder.encode(make<ArchivedObject>(ArchivedClass{name, {name, "NSObject"}}, std::move(fields)));
    }
    throw Error(ErrorCode::unsupported,
                "an NSValue cannot hold a " + type.name() + "; declare the member with that type");
}

} // namespace

bool isSpecialValue(const Type& type) {
    return type == typeOf<Range>() || type == typeOf<geometry::Point>() || type == typeOf<geometry::Size>() ||
           type == typeOf<geometry::Rect>() || type == typeOf<geometry::EdgeInsets>();
}

std::optional<Array> getCArrayElements(const Id& object) {
    if (!object.is<ArchivedObject>() || object.as<ArchivedObject>()->archivedClass().name != cArrayClassName)
        return std::nullopt;
    const MutableDictionary fields;
    for (const ArchivedField& field : object.as<ArchivedObject>()->fields())
        fields.set(field.key, field.value.isNil() ? Id(Null()) : field.value);
    const MutableArray elements;
    while (fields.contains(makePositionalKey(elements.size())))
        elements.append(fields[makePositionalKey(elements.size())]);
    return fields["NS.count"] == elements.size() ? std::optional<Array>(elements) : std::nullopt;
}

Id layout::readValue(Coder& coder) {
    if (!coder.contains("NS.special"))
        return coder.contains("$0") ? readEncodedValue(coder) : Id(Value());
    switch (coder.decode<int>("NS.special")) {
    case pointValue:
        if (const auto n = parseBracedNumbers<2>(coder, "NS.pointval"))
            return Value(geometry::Point{(*n)[0], (*n)[1]});
        return {};
    case sizeValue:
        if (const auto n = parseBracedNumbers<2>(coder, "NS.sizeval"))
            return Value(geometry::Size{(*n)[0], (*n)[1]});
        return {};
    case rectValue:
        if (const auto n = parseBracedNumbers<4>(coder, "NS.rectval"))
            return Value(geometry::Rect{{(*n)[0], (*n)[1]}, {(*n)[2], (*n)[3]}});
        return {};
    case rangeValue:
        return Value(Range{decodeUnsigned(coder, "NS.rangeval.location"),
                           decodeUnsigned(coder, "NS.rangeval.length")});
    case insetsValue:
        return Value(geometry::EdgeInsets{
            coder.decode<double>("NS.edgeval.top"), coder.decode<double>("NS.edgeval.left"),
            coder.decode<double>("NS.edgeval.bottom"), coder.decode<double>("NS.edgeval.right")});
    default: return {};
    }
}

void layout::writeValue(const Id& object, RecordWriter& coder) {
    const auto value = object.as<Value>();
    const auto writeSpecial = [&](int special, std::string_view key, const auto& contents) {
        coder.encode("NS.special", special);
        coder.encode(key, contents);
    };
    if (value.holds<geometry::Point>()) {
        const auto [x, y] = value.get<geometry::Point>();
        writeSpecial(pointValue, "NS.pointval", formatBracedPair(x, y));
    } else if (value.holds<geometry::Size>()) {
        const auto [width, height] = value.get<geometry::Size>();
        writeSpecial(sizeValue, "NS.sizeval", formatBracedPair(width, height));
    } else if (value.holds<geometry::Rect>()) {
        const auto [origin, size] = value.get<geometry::Rect>();
        writeSpecial(rectValue, "NS.rectval",
                     std::format("{{{}, {}}}", formatBracedPair(origin.x, origin.y),
                                 formatBracedPair(size.width, size.height)));
    } else if (value.holds<Range>()) {
        writeSpecial(rangeValue, "NS.rangeval.location", Number(value.get<Range>().location));
        coder.encode("NS.rangeval.length", Number(value.get<Range>().length));
    } else if (value.holds<geometry::EdgeInsets>()) {
        const auto insets = value.get<geometry::EdgeInsets>();
        writeSpecial(insetsValue, "NS.edgeval.top", insets.top);
        coder.encode("NS.edgeval.left", insets.left);
        coder.encode("NS.edgeval.bottom", insets.bottom);
        coder.encode("NS.edgeval.right", insets.right);
    } else if (!value.empty()) {
        writeEncodedValue(*value.type(), value.contentsAs(*value.type()), coder);
    }
}

} // namespace carob::detail
