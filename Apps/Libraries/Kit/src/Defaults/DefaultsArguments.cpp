#include "DefaultsArguments.h"

#include "DefaultsConversion.h"

#include <carob/Archiving/JSON.h>
#include <carob/Archiving/PropertyList.h>
#include <carob/Foundation/Array.h>
#include <carob/Foundation/Number.h>
#include <carob/Foundation/detail/ASCII.h>

namespace carob::detail {
namespace {

/// Returns nil if `text` is not a boolean, a JSON value, or an OpenStep array or dictionary.
Id parseArgumentValue(const std::string& text) {
    if (text == "YES" || text == "NO")
        return text == "YES";
    try {
        return text == "null" ? Id() : fromJSON<Id>(text);
    } catch (const Error&) {
        if (!text.starts_with('(') && !text.starts_with('{'))
            return {};
    }
    try {
        return readPropertyList(Data(text));
    } catch (const Error&) {
        return {};
    }
}

/// Negative numbers and `-` are values, not options.
bool isOption(std::string_view argument) noexcept {
    return argument.size() >= 2 && argument[0] == '-' && (argument[1] == '-' || isASCIILetter(argument[1]));
}

} // namespace

DefaultsArgument::DefaultsArgument(const std::string& text)
    : text_(text), parsedValue_(parseArgumentValue(text)) {}

Id DefaultsArgument::selectValue(const Id& overriddenValue) const {
    if (isBooleanValue(overriddenValue))
        if (const std::optional<bool> boolean = parseBooleanText(text_.as<std::string>()))
            return *boolean;
    if (parsedValue_.isNil() || overriddenValue.is<String>())
        return text_;
    if (parsedValue_.is<String>() || parsedValue_.is<Array>() || parsedValue_.is<Dictionary>())
        return parsedValue_;
    // A number such as 1.10 or 1e3 would lose its spelling, so it is parsed only for a numeric key.
    const bool isLossless = isBooleanValue(parsedValue_) ||
                            (parsedValue_.is<Number>() && toJSON(parsedValue_) == text_.as<std::string>());
    return isLossless || (parsedValue_.is<Number>() && overriddenValue.is<Number>()) ? parsedValue_ : text_;
}

ParsedArguments parseDefaultsArguments(const std::vector<std::string>& arguments,
                                       FunctionRef<bool(std::string_view key)> isBooleanKey) {
    ParsedArguments result;
    for (auto current = arguments.begin(); current != arguments.end(); ++current) {
        const std::string& argument = *current;
        const auto next = current + 1;
        if (argument == "--") {
            result.otherArguments.insert(result.otherArguments.end(), next, arguments.end());
            break;
        }
        const std::size_t keyStart = argument.starts_with("--") ? 2 : 1;
        const std::size_t equalsIndex = argument.find('=');
        const std::string key = isOption(argument) ? argument.substr(keyStart, equalsIndex - keyStart) : "";
        if (!key.empty() && equalsIndex != std::string::npos)
            result.overrides.emplace_back(key, argument.substr(equalsIndex + 1));
        else if (!key.empty() && next != arguments.end() && !isOption(*next) &&
                 (!isBooleanKey(key) || parseBooleanText(*next)))
            result.overrides.emplace_back(key, *++current);
        else
            result.otherArguments.push_back(argument);
    }
    return result;
}

} // namespace carob::detail
