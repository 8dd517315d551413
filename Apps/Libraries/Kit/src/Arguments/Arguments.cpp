/// \file
/// Layers the command line over the environment and the configuration file.

#include <carob/Kit/Arguments.h>

#include "OptionParser.h"
#include "OptionValues.h"
#include "Support/Files.h"

#include <carob/Archiving/JSON.h>
#include <carob/Archiving/PropertyList.h>
#include <carob/Foundation.h>
#include <carob/Foundation/detail/ASCII.h>
#include <carob/Runtime/detail/Suggestion.h>

#include <cstdlib>
#include <map>
#include <print>

namespace carob::detail {
namespace {

/// Returns `text`, or an Array if `type` is a list: the JSON in `text` if it is an array, and else one
/// element.
Id parseListText(const std::string& text, const Type& type) {
    if (!isRepeatableOptionType(type))
        return text;
    const bool isJSON = unwrapOptionType(type).kind == TypeKind::map
                            ? text.starts_with('{')
                            : text.starts_with('[') && text.ends_with(']');
    return isJSON ? Id(text) : Id(Array{text});
}

void readEnvironment(const std::string& prefix, std::span<ProgramOption> options) {
    for (ProgramOption& option : options) {
        const std::string variable = prefix + option.getUppercaseName();
        const char* text = std::getenv(variable.c_str()); // NOLINT(concurrency-mt-unsafe)
        if (text && *text != '\0' && option.value.isNil()) {
            option.value = parseListText(text, *option.type);
            option.source = {.keyPath = '$' + variable};
        }
    }
}

/// `socketPath`, `socket-path` and `socket_path` have the same result.
std::string normalizeOptionKey(std::string key) {
    std::erase_if(key, [](char character) { return character == '-' || character == '_'; });
    std::ranges::transform(key, key.begin(), toLowerASCII);
    return key;
}

ProgramOption& findConfiguredOption(const std::string& key, std::span<ProgramOption> options) {
    Suggestion suggestion(key);
    for (ProgramOption& option : options) {
        if (normalizeOptionKey(key) == normalizeOptionKey(option.name) ||
            (!key.empty() && key == option.getAttributeText("key")))
            return option;
        suggestion.consider(option.name);
    }
    throw Error(ErrorCode::undefinedKey, std::format("unknown key {:?}{}", key, suggestion.formatClause()));
}

void readConfigurationFile(const std::string& path, std::span<ProgramOption> options) try {
    const Data contents = Data::readFile(path);
    if (std::ranges::all_of(contents.view(), isASCIISpace))
        return;
    const Id root = readPropertyList(contents, {.exactNumbers = true});
    if (!root.is<Dictionary>())
        throw Error(ErrorCode::typeMismatch,
                    std::format("the root is {}; expected a dictionary", originalClassOf(root).name()));
    std::map<const ProgramOption*, std::string> keysByOption;
    for (const auto& [boxedKey, value] : root.as<Dictionary>()) {
        const auto key = boxedKey.as<std::string>();
        ProgramOption& option = findConfiguredOption(key, options);
        if (const auto [entry, isNew] = keysByOption.try_emplace(&option, key); !isNew)
            throw Error(ErrorCode::invalidArgument,
                        std::format("the keys {:?} and {:?} set the same option", entry->second, key));
        if (option.value.isNil()) {
            option.value = value.is<String>() ? parseListText(value.as<std::string>(), *option.type) : value;
            option.source = {.file = path, .keyPath = key};
        }
    }
} catch (Error& error) {
    error.setFile(path);
    throw;
}

/// Returns the path of the file to read, or an empty string. Only a path that the user gave must exist.
std::string selectConfigurationFile(std::span<const ProgramOption> options, std::string defaultPath) {
    for (const ProgramOption& option : options) {
        if (!option.hasAttribute(ConfigurationFile::attribute))
            continue;
        if (!option.value.isNil())
            return option.value.as<std::string>();
        if (std::string path = formatOptionValue(option.defaultValue, *option.type); !path.empty())
            defaultPath = std::move(path);
    }
    std::error_code ignored; // Reading the file reports any failure other than its absence.
    return std::filesystem::status(defaultPath, ignored).type() == std::filesystem::file_type::not_found
               ? ""
               : defaultPath;
}

void assignOptionValue(const ProgramOption& option) {
    if (option.value.isNil()) {
        if (option.hasAttribute(Required::attribute))
            throw Error(ErrorCode::missingKey, option.getDisplayName() + " is required");
        return;
    }
    try {
        option.assign(convertOptionValue(option.value, *option.type).get());
    } catch (Error& error) {
        error.setLocation(option.source);
        throw;
    } catch (const std::exception& failure) {
        throw Error(ErrorCode::validation, failure.what(), option.source);
    }
}

std::string findProgramSummary(const Type& type) {
    const Attribute* help =
        findAttribute(type.object ? type.object->declaredClass().attributes() : type.attributes, "help");
    return std::string(help ? help->value : "");
}

} // namespace

void applyArguments(const Type& type, void* model, std::span<const char* const> arguments,
                    const ArgumentOptions& settings, OnUsageError onUsageError) {
    const ProgramDescription program{
        arguments.empty() ? "" : std::filesystem::path(arguments[0]).filename().string(),
        findProgramSummary(type), settings};
    std::vector<ProgramOption> options = listProgramOptions(type, model);
    bool isDeclarationValid = false;
    try {
        readCommandLine(arguments.subspan(arguments.empty() ? 0 : 1), program, options);
        isDeclarationValid = true;
        if (!settings.environmentPrefix.empty())
            readEnvironment(settings.environmentPrefix, options);
        if (const std::string path = selectConfigurationFile(options, settings.configurationFile);
            !path.empty())
            readConfigurationFile(path, options);
        std::ranges::for_each(options, assignOptionValue);
    } catch (const Error& error) {
        if (onUsageError == OnUsageError::throwError ||
            (!isDeclarationValid && error.code() == ErrorCode::invalidArgument))
            throw;
        std::println(stderr, "{0}: {1}\nRun '{0} --help' for usage.", program.name, error.what());
        std::exit(2); // NOLINT(concurrency-mt-unsafe)
    }
}

} // namespace carob::detail
