#include "Inference.h"

#include "SourceText.h"

#include <carob/Foundation.h>

#include <algorithm>
#include <cmath>
#include <unordered_set>

namespace carob::detail {

namespace {

template <class T> bool areAll(const SampleValues& values) {
    return std::ranges::all_of(values, [](const Id& value) { return value.is<T>(); });
}

template <class T> bool doAllFit(const SampleValues& numbers) {
    return std::ranges::all_of(numbers, [](const Id& number) {
        T value{};
        return storeScalar(Number::from(number).scalar(), typeOf<T>(), &value);
    });
}

std::string inferNumberType(const SampleValues& numbers) {
    const auto count = [&](auto test) {
        return static_cast<std::size_t>(
            std::ranges::count_if(numbers, [&](const Id& each) { return test(Number::from(each)); }));
    };
    if (const std::size_t booleans = count([](const Number& number) { return number.isBoolean(); }))
        return booleans == numbers.size() ? "bool" : "carob::Number";
    if (count([](const Number& number) { return number.isFloatingPoint(); }) == 0)
        return doAllFit<std::int64_t>(numbers)    ? "std::int64_t"
               : doAllFit<std::uint64_t>(numbers) ? "std::uint64_t"
                                                  : "carob::Number";
    if (count([](const Number& number) { return number.kind() == Number::Kind::float32; }) == numbers.size())
        return "float";
    // Such a value may have been an integer in JSON, for which Number checks that no digit is lost.
    const bool mayBeLargeInteger =
        count([](const Number& number) { return std::abs(number.doubleValue()) >= 0x1p63; }) != 0;
    return doAllFit<double>(numbers) && !mayBeLargeInteger ? "double" : "carob::Number";
}

bool isNullableType(std::string_view type) {
    return type == "carob::Id" || type.starts_with("carob::Ref<");
}

} // namespace

bool Inference::isAbsent(const Id& value) {
    return value.isNil() || value.is<Null>();
}

bool Inference::isUTF8String(const Id& value) {
    return value.is<String>() && !value.as<String>().hasLoneSurrogates();
}

std::string Inference::inferType(SampleValues values, const std::string& nameHint, std::size_t depth) {
    const bool mayBeAbsent = std::erase_if(values, isAbsent) != 0;
    std::unordered_set<Word> observed; // A shared collection is inspected once.
    std::erase_if(values, [&](const Id& value) { return !observed.insert(value.word()).second; });
    const std::string type = inferPresentType(values, nameHint, depth);
    return mayBeAbsent && !isNullableType(type) ? "std::optional<" + type + ">" : type;
}

std::string Inference::inferElementType(SampleValues values, const std::string& nameHint, std::size_t depth) {
    const bool mayBeAbsent = std::ranges::any_of(values, isAbsent);
    const std::string type = inferType(std::move(values), singularize(nameHint), depth + 1);
    return mayBeAbsent && type.starts_with("carob::Ref<") ? "std::optional<" + type + ">" : type;
}

std::string Inference::inferPresentType(const SampleValues& values, const std::string& nameHint,
                                        std::size_t depth) {
    if (values.empty())
        return "carob::Id";
    if (areAll<String>(values))
        return inferStringType(values);
    if (areAll<Decimal>(values))
        return "carob::Decimal";
    if (areAll<Number>(values))
        return inferNumberType(values);
    if (areAll<Dictionary>(values))
        return depth < maxTypeDepth ? inferDictionaryType(values, nameHint, depth) : "carob::Dictionary";
    if (areAll<Array>(values)) {
        if (depth >= maxTypeDepth)
            return "carob::Array";
        SampleValues elements;
        for (const Id& array : values)
            for (const Id& element : Array::from(array))
                elements.push_back(element);
        return "std::vector<" + inferElementType(std::move(elements), nameHint, depth) + ">";
    }
    const std::pair<bool (*)(const SampleValues&), const char*> others[]{
        {areAll<Data>, "carob::Data"},
        {areAll<Date>, "carob::Date"},
        {areAll<URL>, "carob::URL"},
        {areAll<UUID>, "carob::UUID"},
        {areAll<CountedSet>, "carob::CountedSet"},
        {areAll<OrderedSet>, "carob::OrderedSet"},
        {areAll<Set>, "carob::Set"},
        {areAll<IndexSet>, "carob::IndexSet"},
        {areAll<IndexPath>, "carob::IndexPath"},
        {areAll<AttributedString>, "carob::AttributedString"},
        {areAll<Value>, "carob::Value"},
    };
    for (const auto& [matches, type] : others)
        if (matches(values))
            return type;
    return inferObjectType(values);
}

std::string Inference::inferStringType(const SampleValues& values) {
    return std::ranges::all_of(values, isUTF8String) ? "std::string" : "carob::String";
}

std::string Inference::inferObjectType(const SampleValues&) {
    return "carob::Id";
}

std::string Inference::inferMapType(const SampleValues& dictionaries, const std::string& nameHint,
                                    std::size_t depth) {
    SampleValues values;
    for (const Id& dictionary : dictionaries) {
        for (const auto& [key, value] : Dictionary::from(dictionary)) {
            if (!isUTF8String(key))
                return "carob::Dictionary";
            values.push_back(value);
        }
    }
    const std::string type = inferElementType(std::move(values), nameHint, depth);
    return type == "carob::Id" ? "carob::Dictionary" : "std::map<std::string, " + type + ">";
}

} // namespace carob::detail
