#include "ValueTypes.h"

#include "Support/Pages.h"

#include <carob/Foundation/detail/StoredValues.h>

#include <array>

namespace carob {

String detail::takeStringFromBuffer(std::string& text) {
    constexpr std::size_t chunkSize = std::size_t{1} << 20U;
    if (text.size() <= 4 * chunkSize)
        return String::fromValidUTF8(text);
    const std::string source = std::exchange(text, {});
    return copyInChunks(source, chunkSize, [](std::string_view chunk) {
        releasePages(const_cast<char*>(chunk.data()), chunk.size());
    });
}

std::string_view nameOf(PropertyListType type) noexcept {
    constexpr std::array<std::string_view, 11> names = {
        "null", "bool", "integer", "real", "string", "date", "data", "uid", "array", "set", "dictionary"};
    return names[static_cast<std::size_t>(type)];
}

std::optional<PropertyListType> propertyListTypeOf(const Id& value) {
    if (value.isNil())
        return {};
    switch (detail::getCollectionKind(value)) {
    case detail::CollectionKind::array: return PropertyListType::array;
    case detail::CollectionKind::set: return PropertyListType::set;
    case detail::CollectionKind::dictionary: return PropertyListType::dictionary;
    default: break;
    }
    if (value.is<String>())
        return PropertyListType::string;
    if (value.is<Number>()) {
        const Number number = Number::from(value);
        return number.isBoolean()   ? PropertyListType::boolean
               : number.isInteger() ? PropertyListType::integer
                                    : PropertyListType::real;
    }
    if (value.is<Data>())
        return PropertyListType::data;
    if (value.is<Date>())
        return PropertyListType::date;
    if (value.is<Uid>())
        return PropertyListType::uid;
    if (value.is<Null>())
        return PropertyListType::null;
    if (value.is<NumberLiteral>())
        return value.as<NumberLiteral>()->isInteger() ? PropertyListType::integer : PropertyListType::real;
    return {};
}

} // namespace carob
