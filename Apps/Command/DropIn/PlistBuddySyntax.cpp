#include "PlistBuddySyntax.h"
#include "Console.h"
#include "ValueTree.h"

#include <carob/Archiving/Inspection.h>
#include <carob/Foundation/Date.h>
#include <carob/Foundation/Dictionary.h>
#include <carob/Foundation/Number.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <ctime>
#include <format>

using namespace carob;

namespace command {
namespace {

/// Removes the next argument from `text` and returns it without quotes and escapes, except for `\:`. It ends
/// at an unquoted blank unless `takesRemainder` is true. Each kind of quote must be balanced, even inside the
/// other kind.
std::optional<std::string> takeCommandArgument(std::string_view& text, bool takesRemainder = false) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
    std::string argument;
    bool isInSingleQuotes = false;
    bool isInDoubleQuotes = false;
    for (; !text.empty(); text.remove_prefix(1)) {
        const char character = text.front();
        if (character == '\\') {
            if (text.size() == 1)
                continue;
            text.remove_prefix(1);
            argument += text.front() == ':' ? "\\" : "";
            argument += text.front() == 'n' ? '\n' : text.front() == 't' ? '\t' : text.front();
        } else if (character == '\'') {
            isInSingleQuotes = !isInSingleQuotes;
        } else if (character == '"') {
            isInDoubleQuotes = !isInDoubleQuotes;
        } else if ((character == ' ' || character == '\t') && !takesRemainder && !isInSingleQuotes &&
                   !isInDoubleQuotes) {
            break;
        } else {
            argument += character;
        }
    }
    if (!isInSingleQuotes && !isInDoubleQuotes)
        return argument;
    printOutputLine("Parse Error: Unclosed Quotes");
    return std::nullopt;
}

std::optional<PropertyListType> takeTypeName(std::string_view& text) {
    using enum PropertyListType;
    const std::string name = takeCommandArgument(text).value_or("");
    for (const PropertyListType type : {string, array, dictionary, boolean, real, integer, date, data})
        if (toLowercaseASCII(name) == (type == dictionary ? "dict" : nameOf(type)))
            return type;
    printOutputLine("Unrecognized Type: " + name);
    return std::nullopt;
}

/// Parses the arguments in `text` for `parsed.operation`, and returns whether they are valid.
bool parseCommandArguments(std::string_view text, PlistBuddyCommand& parsed) {
    using enum PlistBuddyCommand::Operation;
    const PlistBuddyCommand::Operation operation = parsed.operation;
    if (operation == help || operation == exit || operation == save || operation == revert)
        return true;
    if (operation == clear) {
        parsed.type = takeTypeName(text).value_or(PropertyListType::dictionary);
        return true;
    }
    if (operation == merge) {
        parsed.operand = takeCommandArgument(text);
        parsed.isRecursive = parsed.operand == "-r";
        if (parsed.isRecursive)
            parsed.operand = takeCommandArgument(text);
    }
    const std::optional<std::string> entry = takeCommandArgument(text);
    if (!entry)
        return false;
    parsed.entry = *entry;
    if (operation == add) {
        const std::optional<PropertyListType> type = takeTypeName(text);
        if (!type)
            return false;
        parsed.type = *type;
    }
    if (operation == set || operation == add || operation == copy || operation == import)
        parsed.operand = takeCommandArgument(text, operation == set || operation == add);
    if (operation == set && !parsed.operand)
        printOutputLine("Value Required for Set Command");
    return parsed.operand || operation == add || operation == print || operation == remove;
}

constexpr const char* localDateFormat = "%a %b %d %H:%M:%S %Z %Y";

/// Parses the output of `date`, or `01/31/24`, in the local time zone unless the text names UTC.
Id parseLocalDate(const std::string& text) {
    for (const char* format : {localDateFormat, "%c", "%D"}) {
        std::tm fields{};
        if (const char* end = ::strptime(text.c_str(), format, &fields); !end || *end != '\0')
            continue;
        fields.tm_isdst = -1;
        const bool isUTC = text.contains(" UTC ") || text.contains(" GMT ");
        return Date::fromUnixSeconds(static_cast<double>(isUTC ? ::timegm(&fields) : std::mktime(&fields)));
    }
    printOutputLine("Unrecognized Date Format");
    return {};
}

std::string formatLocalDate(const Date& date) {
    constexpr double maxSeconds = 1e15;
    if (!(std::abs(date.unixSeconds()) < maxSeconds))
        return date.description();
    const auto seconds = static_cast<std::time_t>(std::floor(date.unixSeconds()));
    std::tm fields{};
    ::localtime_r(&seconds, &fields);
    std::array<char, 128> text{};
    return {text.data(), std::strftime(text.data(), text.size(), localDateFormat, &fields)};
}

} // namespace

void printOutputLine(const std::string& text) {
    Output("-").write(text + '\n');
}

std::optional<PlistBuddyCommand> parsePlistBuddyCommand(std::string_view line) {
    using enum PlistBuddyCommand::Operation;
    static constexpr std::pair<std::string_view, PlistBuddyCommand::Operation> names[] = {
        {"help", help},   {"exit", exit},    {"quit", exit},     {"save", save},     {"revert", revert},
        {"clear", clear}, {"print", print},  {"ls", print},      {"set", set},       {"add", add},
        {"copy", copy},   {"cp", copy},      {"delete", remove}, {"remove", remove}, {"rm", remove},
        {"merge", merge}, {"import", import}};
    // No blank need follow the name, as in `Print:CFBundleVersion`.
    const std::string lowercase = toLowercaseASCII(line);
    for (const auto& [name, operation] : names)
        if (lowercase.starts_with(name)) {
            PlistBuddyCommand parsed{operation};
            return parseCommandArguments(line.substr(name.size()), parsed) ? std::optional(parsed)
                                                                           : std::nullopt;
        }
    printOutputLine("Unrecognized Command");
    return std::nullopt;
}

Id parsePlistBuddyValue(const std::string& text, PropertyListType type) {
    using enum PropertyListType;
    switch (type) {
    case array: return MutableArray();
    case dictionary: return MutableDictionary();
    case boolean: return toLowercaseASCII(text) == "true" || toLowercaseASCII(text) == "yes" || text == "1";
    case data: return Data(text);
    case date: return parseLocalDate(text);
    case integer:
    case real: break;
    default: return String(text);
    }
    // A number is the longest numeric prefix of its text, and empty text is 0.
    char* end = nullptr;
    Id number = type == real ? Id(std::strtod(text.c_str(), &end))
                             : Id(static_cast<std::int64_t>(std::strtoll(text.c_str(), &end, 10)));
    if (text.empty() || end != text.c_str())
        return number;
    printOutputLine(type == real ? "Unrecognized Real Format" : "Unrecognized Integer Format");
    return {};
}

std::string formatPlistBuddyValue(const Id& value, std::size_t depth) {
    const std::string indent(4 * depth, ' ');
    if (value.is<Array>()) {
        std::string text = "Array {\n";
        for (const Id& element : value.as<Array>())
            text += indent + "    " + formatPlistBuddyValue(element, depth + 1) + '\n';
        return text + indent + '}';
    }
    if (value.is<Dictionary>()) {
        std::string text = "Dict {\n";
        for (const auto& [key, member] : value.as<Dictionary>())
            text +=
                indent + "    " + plainText(key) + " = " + formatPlistBuddyValue(member, depth + 1) + '\n';
        return text + indent + '}';
    }
    if (value.is<Data>())
        return std::string(value.as<Data>().view());
    if (value.is<Date>())
        return formatLocalDate(value.as<Date>());
    if (value.is<Number>() && value.as<Number>().isFloatingPoint())
        return std::format("{:f}", value.as<Number>().doubleValue());
    return value.is<Number>() || value.is<String>() ? plainText(value) : "Unprintable Data";
}

} // namespace command
