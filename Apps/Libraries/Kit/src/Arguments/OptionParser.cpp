#include "OptionParser.h"

#include "OptionValues.h"

#include <carob/Foundation/Array.h>
#include <carob/Runtime/detail/Suggestion.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <cstdlib>
#include <format>

namespace carob::detail {
namespace {

/// CLI11 treats `--name=` as an option without its value, and splits a positional of the form `[a,b]`. This
/// byte, which no argument can contain, is inserted to prevent both.
constexpr char argumentGuard = '\0';

/// Returns `arguments` with their guards, in the reverse order that CLI11 requires.
std::vector<std::string> guardArguments(std::span<const char* const> arguments) {
    std::vector<std::string> guarded(arguments.rbegin(), arguments.rend());
    for (std::string& argument : guarded)
        if (argument.empty() || argument.ends_with('=') || argument.ends_with(']'))
            argument += argumentGuard;
    return guarded;
}

std::string removeArgumentGuard(std::string argument) {
    std::erase(argument, argumentGuard);
    return argument;
}

/// Declares options to CLI11, and copies its results to them.
class OptionParser {
public:
    OptionParser(const ProgramDescription& program, std::span<ProgramOption> options)
        : program_(program), application_(program.summary, program.name) {
        application_.allow_extras();
        application_.get_formatter()->column_width(32);
        const bool isShortHelpTaken = std::ranges::any_of(options, [](const ProgramOption& option) {
            return option.getAttributeText("shortOption") == "h";
        });
        try {
            application_.set_help_flag(isShortHelpTaken ? "--help" : "-h,--help", "Print this help and exit");
            if (!program.options.version.empty())
                application_.set_version_flag("--version", program.options.version,
                                              "Print the version and exit");
            for (ProgramOption& option : options)
                declareOption(option);
            for (ProgramOption& option : options)
                if (isFlag(option) && !application_.get_option_no_throw("--no-" + option.name))
                    bindings_
                        [application_.add_flag("--no-" + option.name)->disable_flag_override()->group("")] = {
                            &option, true};
        } catch (const CLI::ConstructionError& failure) {
            throw Error(ErrorCode::invalidArgument,
                        std::format("invalid declaration of an option: {}", failure.what()));
        }
    }

    void parse(std::span<const char* const> arguments) {
        try {
            application_.parse(guardArguments(arguments));
        } catch (const CLI::Success& request) {
            application_.exit(request);
            std::exit(0); // NOLINT(concurrency-mt-unsafe)
        } catch (const CLI::ParseError& failure) {
            throw Error(ErrorCode::syntax, removeArgumentGuard(failure.what()));
        }
        for (const std::string& argument : application_.remaining())
            if (argument != "--")
                throwUnexpectedArgument(removeArgumentGuard(argument));
        for (const CLI::Option* parsed : application_.parse_order())
            if (const auto binding = bindings_.find(parsed); binding != bindings_.end())
                storeResult(*parsed, binding->second);
    }

private:
    struct Binding {
        ProgramOption* option = nullptr;
        bool isNegation = false;
        bool isStored = false;
    };

    static bool isFlag(const ProgramOption& option) {
        return unwrapOptionType(*option.type).kind == TypeKind::boolean &&
               !option.hasAttribute(Positional::attribute);
    }

    void declareOption(ProgramOption& option) {
        const bool isPositional = option.hasAttribute(Positional::attribute);
        const bool isRepeatable = isRepeatableOptionType(*option.type);
        if (isPositional && std::exchange(hasPositionalList_, isRepeatable))
            throw Error(ErrorCode::invalidArgument,
                        std::format("the positional argument {} follows a list, which takes all arguments",
                                    option.getDisplayName()));
        const std::string letter = option.getAttributeText("shortOption");
        const std::string names = (letter.empty() ? "" : "-" + letter + ",") + option.getDisplayName();
        CLI::Option* declared =
            isFlag(option) ? application_.add_flag(names) : application_.add_option(names);
        declared->description(formatHelp(option));
        if (!isFlag(option))
            declared->type_name(formatOptionType(*option.type));
        if (isPositional && isRepeatable)
            declared->expected(1, -1)->allow_extra_args();
        declared->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
        bindings_[declared] = {&option};
    }

    [[nodiscard]] std::string formatHelp(const ProgramOption& option) const {
        std::string notes;
        const auto addNote = [&](const std::string& note) { notes += (notes.empty() ? "" : "; ") + note; };
        const std::string defaultText = formatOptionValue(option.defaultValue, *option.type);
        if (option.hasAttribute(Required::attribute))
            addNote("required");
        else if (isFlag(option) && defaultText == "true")
            addNote("on unless --no-" + option.name);
        else if (!isFlag(option) && !defaultText.empty())
            addNote("default: " + defaultText);
        if (isRepeatableOptionType(*option.type) && !option.hasAttribute(Positional::attribute))
            addNote("repeatable");
        if (!program_.options.environmentPrefix.empty())
            addNote("$" + program_.options.environmentPrefix + option.getUppercaseName());
        const std::string help = option.getAttributeText("help");
        return notes.empty() ? help : std::format("{}{}({})", help, help.empty() ? "" : " ", notes);
    }

    static void storeResult(const CLI::Option& parsed, Binding& binding) {
        ProgramOption& option = *binding.option;
        option.source = {.keyPath = option.getDisplayName()};
        if (!isRepeatableOptionType(*option.type)) {
            option.value = binding.isNegation ? "false" : removeArgumentGuard(parsed.results().back());
        } else if (!std::exchange(binding.isStored, true)) {
            const MutableArray elements;
            for (const std::string& result : parsed.results())
                elements.append(removeArgumentGuard(result));
            option.value = elements;
        }
    }

    [[noreturn]] void throwUnexpectedArgument(const std::string& argument) const {
        if (argument.size() < 2 || argument[0] != '-')
            throw Error(ErrorCode::syntax, std::format("unexpected argument {:?}", argument));
        const std::string name = argument.substr(0, argument.find('='));
        Suggestion suggestion(name);
        for (const CLI::Option* option : application_.get_options())
            for (const std::string& longName : option->get_lnames())
                suggestion.consider("--" + longName);
        throw Error(ErrorCode::syntax, std::format("unknown option {:?}{}", name, suggestion.formatClause()));
    }

    const ProgramDescription& program_;
    CLI::App application_;
    std::map<const CLI::Option*, Binding> bindings_;
    bool hasPositionalList_ = false;
};

} // namespace

void readCommandLine(std::span<const char* const> arguments, const ProgramDescription& program,
                     std::span<ProgramOption> options) {
    OptionParser(program, options).parse(arguments);
}

} // namespace carob::detail
