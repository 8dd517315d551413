#include "PlutilOutput.h"

#include <carob/Archiving/Inspection.h>
#include <carob/Archiving/NumberLiteral.h>
#include <carob/Archiving/PropertyListEditor.h>
#include <carob/Archiving/Uid.h>
#include <carob/Foundation/Data.h>
#include <carob/Foundation/Date.h>
#include <carob/Foundation/Dictionary.h>
#include <carob/Foundation/Null.h>
#include <carob/Foundation/Number.h>
#include <carob/Foundation/Set.h>

#include <algorithm>
#include <cmath>
#include <format>

using namespace carob;

// The recursion in this file is bounded by the depth limit of the readers.

namespace command {
namespace {

struct PlutilMember {
    String key; ///< Empty in an array.
    Id value;
};

/// With `sortsKeys`, a dictionary's keys are ordered without regard to case, and runs of digits by value.
std::vector<PlutilMember> listMembers(const Id& container, bool sortsKeys) {
    std::vector<PlutilMember> members;
    if (!container.is<Dictionary>()) {
        for (const Id& element : container.is<Set>() ? container.as<Set>().toArray() : container.as<Array>())
            members.push_back({{}, element});
        return members;
    }
    for (const auto& [key, value] : container.as<Dictionary>())
        members.push_back({String::fromValidUTF8(plainText(key)), value});
    if (sortsKeys)
        std::ranges::sort(members, [](const PlutilMember& a, const PlutilMember& b) {
            const int order = a.key.compare(b.key, {.ignoreCase = true, .numeric = true});
            return order != 0 ? order < 0 : a.key < b.key;
        });
    return members;
}

std::string formatWholeSeconds(const Date& date) {
    return Date::fromReferenceSeconds(std::floor(date.referenceSeconds())).iso8601();
}

void appendJSONString(std::string& text, const String& string) {
    const Data quoted = writePropertyList(string, PropertyListFormat::json);
    for (const char character : quoted.view().substr(0, quoted.size() - 1)) {
        if (character == '/')
            text += '\\';
        text += character;
    }
}

[[noreturn]] void throwInvalidJSONObject() {
    throw PlutilError("Invalid object in plist for JSON format");
}

/// `indent` is the number of spaces before the value's line, or nothing for compact output.
void appendJSONValue(std::string& text, const Id& value, std::optional<std::size_t> indent) {
    const bool isDictionary = value.is<Dictionary>();
    if (value.is<String>())
        return appendJSONString(text, value.as<String>());
    if (value.is<Number>() && value.as<Number>().isFloatingPoint()) {
        const double real = value.as<Number>().doubleValue();
        if (!std::isfinite(real))
            throwInvalidJSONObject();
        text += std::format("{:.17g}", real);
    } else if (value.is<Number>() || value.is<NumberLiteral>() || value.is<Null>()) {
        text += plainText(value);
    } else if (isDictionary || value.is<Array>()) {
        text.append(isDictionary ? "{" : "[").append(indent ? "\n" : "");
        const char* separator = "";
        for (const PlutilMember& member : listMembers(value, indent.has_value())) {
            text.append(std::exchange(separator, indent ? ",\n" : ",")).append(indent ? *indent + 2 : 0, ' ');
            if (isDictionary) {
                appendJSONString(text, member.key);
                text += indent ? " : " : ":";
            }
            appendJSONValue(text, member.value, indent ? std::optional(*indent + 2) : std::nullopt);
        }
        text.append(indent ? "\n" : "").append(indent.value_or(0), ' ').append(isDictionary ? "}" : "]");
    } else {
        throwInvalidJSONObject();
    }
}

/// Formats `data` as Foundation describes it.
std::string describeDataBytes(const Data& data) {
    constexpr std::size_t maxFullSize = 24;
    const auto formatWord = [&](std::size_t offset) { return data.slice({offset, 4}).hex() + ' '; };
    return std::format("{{length = {}, bytes = 0x{}}}", data.size(),
                       data.size() <= maxFullSize
                           ? data.hex()
                           : formatWord(0) + formatWord(4) + formatWord(8) + formatWord(12) + "... " +
                                 formatWord(data.size() - 8) + formatWord(data.size() - 4));
}

std::string describePlutilScalar(const Id& value) {
    if (value.is<String>())
        return '"' + value.as<String>().str() + '"';
    if (value.is<Data>())
        return describeDataBytes(value.as<Data>());
    if (value.is<Uid>())
        return std::format("<CFKeyedArchiverUID>{{value = {}}}", value.as<Uid>()->value());
    if (value.is<Date>()) {
        std::string text = formatWholeSeconds(value.as<Date>());
        std::ranges::replace(text, 'T', ' ');
        return text.substr(0, text.size() - 1) + " +0000";
    }
    if (value.is<Number>() && value.as<Number>().isFloatingPoint())
        return std::format("{:.16g}", value.as<Number>().doubleValue());
    return value.is<Null>() ? "<null>" : plainText(value);
}

void appendTreeValue(std::string& text, const Id& value, std::size_t indent) {
    const bool isDictionary = value.is<Dictionary>();
    if (!isDictionary && !value.is<Array>() && !value.is<Set>()) {
        text += describePlutilScalar(value) + '\n';
        return;
    }
    text += isDictionary ? "{\n" : "[\n";
    std::size_t index = 0;
    for (const PlutilMember& member : listMembers(value, true)) {
        text.append(indent + 2, ' ') +=
            (isDictionary ? '"' + member.key.str() + '"' : std::to_string(index++)) + " => ";
        appendTreeValue(text, member.value, indent + 2);
    }
    text.append(indent, ' ') += isDictionary ? "}\n" : "]\n";
}

} // namespace

std::string_view getPlutilTypeName(const Id& value) {
    using enum PropertyListType;
    const PropertyListType type = propertyListTypeOf(value).value_or(null);
    return type == real ? "float" : type == null || type == uid || type == set ? "(any)" : nameOf(type);
}

std::string formatPlutilRaw(const Id& value, std::string_view keyPath) {
    const std::string_view type = getPlutilTypeName(value);
    if (type == "(any)")
        throw PlutilError(
            std::format("Value at {} is a any type and cannot be extracted in raw format", keyPath));
    if (value.is<Array>())
        return std::to_string(value.as<Array>().size());
    if (value.is<Dictionary>()) {
        std::vector<String> keys;
        for (const PlutilMember& member : listMembers(value, true))
            keys.push_back(member.key);
        return String::join(keys, "\n").str();
    }
    if (value.is<Number>() && type == "float")
        return std::format("{:f}", value.as<Number>().doubleValue());
    return value.is<Date>() ? formatWholeSeconds(value.as<Date>()) : plainText(value);
}

std::string formatPlutilJSON(const Id& value, bool isIndented) {
    if (!value.is<Dictionary>() && !value.is<Array>())
        throwInvalidJSONObject();
    std::string text;
    appendJSONValue(text, value, isIndented ? std::optional<std::size_t>(0) : std::nullopt);
    return text;
}

std::string formatPlutilTree(const Id& value) {
    std::string text;
    appendTreeValue(text, value, 0);
    return text;
}

} // namespace command
