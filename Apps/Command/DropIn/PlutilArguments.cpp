#include "PlutilArguments.h"
#include "PlutilOutput.h"
#include "ValueTree.h"

#include <carob/Archiving/PropertyListEditor.h>
#include <carob/Foundation/Dictionary.h>
#include <carob/Runtime/Error.h>

#include <algorithm>
#include <cstdlib>

using namespace carob;

namespace command {
namespace {

class PlutilParser {
public:
    explicit PlutilParser(std::span<const std::string> arguments) : remaining_(arguments) {}

    PlutilArguments parseArguments() && {
        bool hasOperation = false;
        while (!remaining_.empty()) {
            const std::string& argument = takeArgument("");
            if (argument == "--")
                break;
            if (!argument.starts_with('-') || argument == "-")
                result_.files.push_back(argument);
            else if (!hasOperation && parseOperation(argument))
                hasOperation = true;
            else
                parseOption(argument);
        }
        result_.files.insert(result_.files.end(), remaining_.begin(), remaining_.end());
        if (result_.files.empty() && result_.operation != Operation::help)
            throw PlutilError("No files specified.");
        if ((result_.operation == Operation::lint || result_.operation == Operation::print) &&
            (result_.outputPath || result_.extension))
            throw PlutilError(std::string(result_.outputPath ? "-o" : "-e") + " is not used with " +
                              (result_.operation == Operation::lint ? "-lint." : "-p."));
        return std::move(result_);
    }

private:
    using Operation = PlutilArguments::Operation;
    using Format = PlutilArguments::Format;

    static constexpr const char* missingEditArgument =
        "'Insert' and 'Replace' require a key path, a type, and a value.";
    static constexpr const char* missingExtractArgument = "'Extract' requires a key path and a plist format.";

    const std::string& takeArgument(const char* messageIfMissing) {
        if (remaining_.empty())
            throw PlutilError(messageIfMissing);
        return std::exchange(remaining_, remaining_.subspan(1)).front();
    }

    /// Returns false if `name` is not an operation.
    bool parseOperation(std::string_view name) {
        if (name == "-help" || name == "--help" || name == "-h") {
            result_.operation = Operation::help;
        } else if (name == "-p") {
            result_.operation = Operation::print;
        } else if (name == "-convert") {
            result_.operation = Operation::convert;
            parseFormat(takeArgument("Missing format specifier for command."));
        } else if (name == "-create") {
            result_.operation = Operation::create;
            parseFormat(takeArgument("'Create' requires a plist format."));
        } else if (name == "-insert" || name == "-replace") {
            result_.operation = name == "-insert" ? Operation::insert : Operation::replace;
            result_.keyPath = takeArgument(missingEditArgument);
            result_.value = parseValue(takeArgument(missingEditArgument));
        } else if (name == "-remove") {
            result_.operation = Operation::remove;
            result_.keyPath = takeArgument("'Remove' requires a key path.");
        } else if (name == "-extract" || name == "-type") {
            result_.operation = Operation::extract;
            result_.keyPath = takeArgument(missingExtractArgument);
            parseFormat(name == "-type" ? "type" : takeArgument(missingExtractArgument));
        } else {
            return name == "-lint";
        }
        return true;
    }

    void parseOption(const std::string& name) {
        static constexpr std::string_view typeNames[] = {"bool", "integer", "float", "string",
                                                         "date", "data",    "array", "dictionary"};
        if (name == "-n") {
            result_.omitsNewline = true;
        } else if (name == "-r") {
            result_.isIndented = true;
        } else if (name == "-s") {
            result_.isSilent = true;
        } else if (name == "-o") {
            result_.outputPath = takeArgument("Missing argument for -o.");
        } else if (name == "-e") {
            result_.extension = takeArgument("Missing argument for -e.");
        } else if (name == "-append" && !result_.value.isNil()) {
            result_.appends = result_.operation == Operation::insert;
        } else if (name == "-expect" && result_.operation == Operation::extract) {
            result_.expectedType = takeArgument("-expect requires a type argument.");
            if (!std::ranges::contains(typeNames, *result_.expectedType))
                throw PlutilError("-expect type [" + *result_.expectedType + "] not valid.");
        } else {
            throw PlutilError("unrecognized option: " + name);
        }
    }

    void parseFormat(const std::string& name) {
        static constexpr std::pair<std::string_view, Format> formats[] = {{"xml1", Format::xml},
                                                                          {"binary1", Format::binary},
                                                                          {"json", Format::json},
                                                                          {"raw", Format::raw},
                                                                          {"type", Format::type},
                                                                          {"openStep", Format::openStep},
                                                                          {"NoConversion", Format::original}};
        for (const auto& [formatName, format] : formats)
            if (formatName == name) {
                result_.format = format;
                return;
            }
        throw PlutilError(name == "swift" || name == "objc" ? "The format " + name + " is not supported."
                                                            : "Unknown format specifier: " + name);
    }

    /// As in Apple's tool, a number is the longest numeric prefix of its text, or else 0.
    Id parseValue(const std::string& type) {
        static constexpr std::string_view typesWithText[] = {"-bool", "-integer", "-float", "-string",
                                                             "-date", "-data",    "-xml",   "-json"};
        if (type == "-array")
            return MutableArray();
        if (type == "-dictionary")
            return MutableDictionary();
        if (!std::ranges::contains(typesWithText, type))
            throw PlutilError("Unknown insert or replace type " + type);
        const std::string& text = takeArgument(missingEditArgument);
        if (type == "-bool")
            return toLowercaseASCII(text) == "true" || toLowercaseASCII(text) == "yes";
        if (type == "-integer")
            return static_cast<std::int64_t>(std::strtoll(text.c_str(), nullptr, 10));
        if (type == "-float")
            return std::strtod(text.c_str(), nullptr);
        try {
            if (type == "-string")
                return String(text);
            if (type == "-date")
                return parsePropertyListValue(text, PropertyListType::date);
            if (type == "-data")
                return Data::fromBase64(text);
            if (type == "-xml")
                return readPropertyList(Data(text));
            // Inside an array, the text cannot be detected as an OpenStep property list.
            const auto values = readPropertyList(Data::adopt('[' + text + ']')).as<Array>();
            if (values.size() != 1)
                throw Error(ErrorCode::syntax, "expected 1 value, found " + std::to_string(values.size()));
            return values.first();
        } catch (const Error& error) {
            if (type == "-data")
                throw PlutilError("Invalid base64 data in argument");
            throw PlutilError((type == "-xml"    ? "Unable to parse xml property list: "
                               : type == "-json" ? "Unable to parse JSON: "
                                                 : "Invalid " + type + " argument: ") +
                              error.message());
        }
    }

    std::span<const std::string> remaining_;
    PlutilArguments result_;
};

} // namespace

PlutilArguments parsePlutilArguments(std::span<const std::string> arguments) {
    return PlutilParser(arguments).parseArguments();
}

} // namespace command
