#include "CommandLine.h"

#include <carob/Foundation/Format.h>

#include <format>
#include <sstream>

namespace command {
namespace {

std::vector<const CLI::App*> getSubcommands(const CLI::App& app) {
    return app.get_subcommands({});
}

std::vector<std::string> getOptionNames(const CLI::Option& option) {
    std::vector<std::string> names;
    for (const std::string& name : option.get_snames())
        names.push_back("-" + name);
    for (const std::string& name : option.get_lnames())
        names.push_back("--" + name);
    return names;
}

/// Returns `FILE`, or choices such as `{binary,xml}`, or an empty string for a flag.
std::string getValueName(const CLI::Option& option) {
    return option.get_expected_min() == 0 ? "" : option.get_type_name();
}

std::string escapeRoff(std::string_view text) {
    std::string escaped = "\\&";
    for (const char c : text)
        escaped += c == '\\' ? "\\e" : c == '-' ? "\\-" : c == '\'' ? "\\(aq" : std::string(1, c);
    return escaped;
}

/// Formats `notes` as paragraphs, in which indented lines are examples.
std::string formatRoffNotes(const std::string& notes) {
    std::string page = ".PP\n";
    std::istringstream lines(notes);
    for (std::string line; std::getline(lines, line);) {
        if (line.empty())
            page += ".PP\n";
        else
            page += line.starts_with(' ') ? ".EX\n" + escapeRoff(line) + "\n.EE\n" : escapeRoff(line) + '\n';
    }
    return page;
}

} // namespace

std::string generateManualPage(const CLI::App& app) {
    std::string page =
        std::format(".TH CAROB 1 \"\" \"Carob {}\" \"User Commands\"\n"
                    ".SH NAME\ncarob \\- open, query, edit and write Apple's data files\n"
                    ".SH SYNOPSIS\n.B carob\n.I SUBCOMMAND\n[\\fIOPTIONS\\fR]\n.IR FILE ...\n"
                    ".SH DESCRIPTION\n{}\n{}.SH SUBCOMMANDS\n",
                    CAROB_VERSION, escapeRoff(app.get_description()), formatRoffNotes(app.get_footer()));
    for (const CLI::App* subcommand : getSubcommands(app)) {
        std::string usage = "carob " + subcommand->get_name();
        std::string options;
        for (const CLI::Option* option : subcommand->get_options()) {
            if (option == subcommand->get_help_ptr())
                continue;
            std::string name = std::format("{} {}", carob::String::join(getOptionNames(*option), ", "),
                                           getValueName(*option));
            if (option->get_positional()) {
                name = option->get_name() + (option->get_expected_max() > 1 ? "..." : "");
                usage += ' ' + name;
            }
            options += std::format(".TP\n\\fB{}\\fR\n{}.\n", escapeRoff(name),
                                   escapeRoff(option->get_description()));
        }
        page += std::format(".SS {}\n{}.\n{}{}", usage, escapeRoff(subcommand->get_description()), options,
                            formatRoffNotes(subcommand->get_footer()));
    }
    return page + ".SH ENVIRONMENT\n.TP\n.B NO_COLOR\nIf set, turns off automatic colour.\n";
}

std::string generateCompletionScript(const CLI::App& app) {
    std::vector<std::string> subcommands;
    std::string choices;
    std::string options;
    for (const CLI::App* subcommand : getSubcommands(app)) {
        subcommands.push_back(subcommand->get_name());
        std::vector<std::string> optionNames;
        for (const CLI::Option* option : subcommand->get_options())
            for (const std::string& name : getOptionNames(*option)) {
                optionNames.push_back(name);
                if (const std::string values = getValueName(*option); values.starts_with('{'))
                    choices += std::format("        '{} {}') choices=$(echo {}) ;;\n", subcommand->get_name(),
                                           name, values);
            }
        options += std::format("        '{} '*) [[ $word == -* ]] && choices='{}' ;;\n",
                               subcommand->get_name(), carob::String::join(optionNames, " "));
    }
    return std::format(
        R"sh(# Completion for carob. In zsh, first run: autoload -U bashcompinit && bashcompinit
_carob() {{
    local word=${{COMP_WORDS[COMP_CWORD]}} choices=
    if ((COMP_CWORD == 1)); then
        choices='{} --help --version'
    else
        case "${{COMP_WORDS[1]}} ${{COMP_WORDS[COMP_CWORD - 1]}}" in
{}{}        esac
    fi
    COMPREPLY=($(compgen -W "$choices" -- "$word"))
}}
complete -o default -F _carob carob
)sh",
        carob::String::join(subcommands, " "), choices, options);
}

} // namespace command
