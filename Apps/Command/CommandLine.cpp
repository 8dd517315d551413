#include "CommandLine.h"
#include "Console.h"

#include <carob/Foundation/Predicate.h>
#include <carob/Runtime/detail/Suggestion.h>

#include <sstream>

namespace command {
namespace {

using carob::PropertyListFormat;
using carob::PropertyListType;

/// Rejects an empty argument, which is usually an unset shell variable.
std::string validateNonEmpty(const std::string& argument) {
    return argument.empty() ? "the argument is empty" : "";
}

CLI::Option* restrictToChoices(CLI::Option* option, const std::vector<std::string>& names) {
    CLI::Validator isMember = CLI::IsMember(names);
    option->type_name(isMember.get_description());
    return option->check(isMember.description(""));
}

/// Adds an option whose argument is the nameOf() one of `values`.
template <class Value, class Target>
CLI::Option* addChoice(CLI::App& subcommand, const std::string& name, Target& target,
                       const std::vector<Value>& values, const std::string& help) {
    std::vector<std::string> names;
    for (const Value value : values)
        names.emplace_back(nameOf(value));
    const auto choose = [&target, values](const std::string& chosen) {
        for (const Value value : values)
            if (nameOf(value) == chosen)
                target = value;
    };
    return restrictToChoices(subcommand.add_option_function<std::string>(name, choose, help), names);
}

} // namespace

CommandLine::CommandLine(std::string_view firstArgument)
    : app_("Opens, queries, edits and writes property lists, keyed archives and JSON.", "carob"),
      onlySubcommand_(firstArgument) {
    app_.set_version_flag("--version", "carob " CAROB_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer(R"(Every subcommand reads every format, compressed or not, and detects it from the
content. A FILE of - is standard input. 'carob SUBCOMMAND --help' describes one
subcommand.

The exit status is 0 for success; 1 for invalid input, a missing key or a
difference; and 2 for invalid usage.

Examples:
  carob print Settings.plist
  carob unarchive --plain state.archive | jq .windows
  carob set Info.plist CFBundleVersion 42)");

    addFileSubcommands();
    if (!optionAdders_.empty())
        return;
    onlySubcommand_.reset();
    addFileSubcommands();
    addExternalTools();
    addGenerators();
}

void CommandLine::addFileSubcommands() {
    addConversions();
    addViews();
    addEdits();
    addFind();
}

void CommandLine::addGenerators() {
    const auto makeGeneratorAction = [this](std::string (*generate)(const CLI::App&)) {
        return [this, generate](const Arguments& arguments) {
            for (const auto& addOptions : optionAdders_)
                addOptions();
            Output(arguments.output).write(generate(app_));
            return success;
        };
    };
    addSubcommand("manual", "Write the manual page", "Examples:\n  carob manual | man -l -",
                  makeGeneratorAction(generateManualPage));
    addSubcommand("completion", "Write the completion script for bash",
                  "Examples:\n  source <(carob completion)", makeGeneratorAction(generateCompletionScript));
}

void CommandLine::addSubcommand(std::string_view name, std::string_view summary, std::string_view notes,
                                std::function<ExitStatus(const Arguments&)> action, AddOptions addOptions) {
    if (onlySubcommand_.value_or(name) != name)
        return;
    CLI::App& subcommand = *app_.add_subcommand(std::string(name), std::string(summary))
                                ->group("Subcommands")
                                ->footer(std::string(notes));
    subcommand.callback([this, action = std::move(action)] { action_ = action; });
    optionAdders_.emplace_back([this, &subcommand, addOptions = std::move(addOptions)] {
        if (subcommand.get_option_no_throw("--output"))
            return;
        subcommand
            .add_option("-o,--output", arguments_.output, "Write to this file, replacing it atomically")
            ->type_name("FILE")
            ->check(validateNonEmpty);
        if (addOptions)
            addOptions(subcommand);
    });
    subcommand.preparse_callback(
        [this, index = optionAdders_.size() - 1](std::size_t) { optionAdders_[index](); });
}

void CommandLine::addFileSubcommand(std::string_view name, std::string_view summary, std::string_view notes,
                                    ExitStatus (*action)(const Arguments&), AddOptions addOptions) {
    addSubcommand(name, summary, notes, action,
                  [this, addOptions = std::move(addOptions)](CLI::App& subcommand) {
                      addLimits(subcommand);
                      addOptions(subcommand);
                  });
}

void CommandLine::addLimits(CLI::App& subcommand) {
    const auto setMaxSize = [this](std::size_t size) {
        arguments_.limits.maxDecompressedSize = arguments_.limits.maxExpandedSize = size;
    };
    // Constructing either validator is slow, so it happens only if the option is given.
    const auto checkDepth = [](std::string& text) { return CLI::Range(1, 1'000'000'000)(text); };
    const auto parseSize = [](std::string& text) { return CLI::AsSizeValue(false)(text); };
    subcommand
        .add_option("--max-depth", arguments_.limits.maxDepth, "The maximum nesting depth (default: 512)")
        ->check(CLI::Validator(checkDepth, ""))
        ->type_name("N")
        ->group("Limits");
    subcommand
        .add_option_function<std::size_t>("--max-size", setMaxSize,
                                          "The maximum expanded size of a small file (default: 256MB)")
        ->transform(CLI::Validator(parseSize, ""))
        ->type_name("SIZE")
        ->group("Limits");
}

void CommandLine::addFile(CLI::App& subcommand) {
    subcommand.add_option("FILE", arguments_.file, "A file, or - for standard input")
        ->type_name("")
        ->required();
}

void CommandLine::addFiles(CLI::App& subcommand) {
    subcommand.add_option("FILE", arguments_.files, "Files, or - for standard input")
        ->type_name("")
        ->required();
}

void CommandLine::addKeyPath(CLI::App& subcommand) {
    subcommand
        .add_option("KEYPATH", arguments_.keyPath,
                    "Keys and indexes joined by dots; * is every member, and . alone is the root")
        ->check(validateNonEmpty)
        ->type_name("")
        ->required();
    subcommand.add_flag("-k,--literal", arguments_.literal, "Treat KEYPATH as a single top-level key");
}

void CommandLine::addWhere(CLI::App& subcommand) {
    const auto parsePredicate = [this](const std::string& text) {
        try {
            arguments_.predicate = carob::Predicate::parse(text);
        } catch (const carob::Error& error) {
            throw CLI::ValidationError("--where", error.what());
        }
    };
    subcommand
        .add_option_function<std::string>("--where", parsePredicate,
                                          "Select only the matching members of an array or a dictionary")
        ->type_name("PREDICATE");
}

void CommandLine::addRaw(CLI::App& subcommand) {
    subcommand.add_flag("--raw", arguments_.raw,
                        "Show archives as they are stored, and do not open nested data");
}

void CommandLine::addColor(CLI::App& subcommand) {
    restrictToChoices(subcommand.add_option("--color", arguments_.color, "When to use colour"),
                      {"auto", "always", "never"});
}

void CommandLine::addConversions() {
    addFileSubcommand("unarchive", "Write a keyed archive as JSON",
                      R"(The JSON is lossless and can be edited; 'carob archive' converts it back.

Examples:
  carob unarchive state.archive -o state.json
  carob unarchive --plain state.archive | jq '.orders[].total')",
                      runUnarchive, [this](CLI::App& subcommand) {
                          addFile(subcommand);
                          subcommand.add_flag("--plain", arguments_.plain,
                                              "Write untagged values, for tools such as jq");
                          subcommand.add_flag("--raw", arguments_.raw,
                                              "With --plain, write all data as base64 instead of opening it");
                      });

    addFileSubcommand("archive", "Create a keyed archive",
                      R"(FILE is the output of 'carob unarchive', ordinary JSON or a property list.

Examples:
  carob archive state.json -o state.archive
  echo '{"name": "Ada"}' | carob archive - --to xml)",
                      runArchive, [this](CLI::App& subcommand) {
                          addFile(subcommand);
                          addChoice(subcommand, "--to", arguments_.format,
                                    std::vector{PropertyListFormat::binary, PropertyListFormat::xml},
                                    "The format (default: binary)");
                          subcommand.add_flag("--gzip", arguments_.gzip, "Compress the output");
                      });

    addFileSubcommand("convert", "Write a file in another format",
                      R"(Values that JSON cannot represent are tagged, so converting back restores them.
For the other formats, an unsupported value is an error.

Examples:
  carob convert Info.plist --to xml -o Info.plist
  carob convert project.pbxproj --to json | jq .rootObject)",
                      runConvert, [this](CLI::App& subcommand) {
                          addFile(subcommand);
                          using enum PropertyListFormat;
                          addChoice(subcommand, "--to", arguments_.format,
                                    std::vector{binary, xml, json, openStep, strings}, "The format")
                              ->required();
                          subcommand.add_flag("--lossy", arguments_.lossy,
                                              "Write the nearest value that the format supports");
                          subcommand.add_flag("--sort-keys", arguments_.sortKeys,
                                              "Sort the keys of dictionaries");
                          subcommand.add_flag("--compact", arguments_.compact, "Write JSON on one line");
                          subcommand.add_flag("--gzip", arguments_.gzip, "Compress the output");
                      });

    addFileSubcommand("model", "Write C++ model classes for the files' contents",
                      R"(A key that is absent from some of the files becomes optional.

Examples:
  carob model monday.json tuesday.json --name Orders -o Orders.h)",
                      runModel, [this](CLI::App& subcommand) {
                          addFiles(subcommand);
                          subcommand
                              .add_option("--name", arguments_.model.rootName,
                                          "The name of the root type (default: Model)")
                              ->type_name("NAME");
                          subcommand
                              .add_option("--namespace", arguments_.model.namespaceName,
                                          "The name of the namespace (default: models)")
                              ->type_name("NAME");
                      });
}

void CommandLine::addViews() {
    addFileSubcommand("print", "Show files as trees",
                      R"(Keys are sorted and nothing is truncated, so the text suits git's textconv.

Examples:
  carob print *.plist
  git config diff.plist.textconv 'carob print')",
                      runPrint, [this](CLI::App& subcommand) {
                          addFiles(subcommand);
                          addRaw(subcommand);
                          addColor(subcommand);
                      });

    addFileSubcommand(
        "get", "Write the value at a key path",
        R"(A scalar is written unquoted, and a container as JSON. Put -- before a key that
starts with a dash.

Examples:
  carob get shop.archive orders.1.by.city
  carob get profile.plist Entitlements --to xml
  carob get shop.archive orders.@avg.total --where 'by.city == "Oslo"')",
        runGet, [this](CLI::App& subcommand) {
            addFile(subcommand);
            addKeyPath(subcommand);
            addWhere(subcommand);
            using enum PropertyListFormat;
            const auto chooseFormat = [this](const std::string& name) {
                arguments_.writesBytes = name == "raw";
                for (const PropertyListFormat format : {binary, xml, json, openStep, strings})
                    if (nameOf(format) == name)
                        arguments_.explicitFormat = format;
            };
            restrictToChoices(
                subcommand.add_option_function<std::string>(
                    "--to", chooseFormat, "Write a file that preserves types, or the bytes of a scalar"),
                {"binary", "xml", "json", "openstep", "strings", "raw"});
            subcommand.add_flag("--lossy", arguments_.lossy,
                                "With --to, write the nearest value that the format supports");
            addRaw(subcommand);
        });

    addFileSubcommand("diff", "List the values that differ between two files",
                      R"(Types, classes, mutability and the sharing of objects are compared; formats and
key order are ignored. Archives that differ only in storage produce a note.

Examples:
  carob diff before.plist after.json)",
                      runDiff, [this](CLI::App& subcommand) {
                          addFile(subcommand);
                          subcommand.add_option("OTHER", arguments_.otherFile, "The file to compare it with")
                              ->type_name("")
                              ->required();
                          subcommand.add_flag("-q,--quiet", arguments_.quiet, "Only set the exit status");
                          addRaw(subcommand);
                          addColor(subcommand);
                      });

    addFileSubcommand(
        "lint", "Report the errors in files", "Examples:\n  carob lint -q */Localizable.strings", runLint,
        [this](CLI::App& subcommand) {
            addFiles(subcommand);
            subcommand.add_flag("-q,--quiet", arguments_.quiet, "Print nothing for valid files");
            using enum PropertyListFormat;
            addChoice(subcommand, "--format", arguments_.explicitFormat,
                      std::vector{binary, xml, json, openStep, strings}, "Report a file in any other format");
        });

    addFileSubcommand("graph", "Draw the object graph, for Graphviz or a browser", R"(Examples:
  carob graph state.archive | dot -Tsvg -o state.svg
  carob graph --html MainMenu.nib -o menu.html)",
                      runGraph, [this](CLI::App& subcommand) {
                          addFile(subcommand);
                          subcommand.add_flag("--html", arguments_.html,
                                              "Write one page with a searchable tree");
                          addRaw(subcommand);
                      });
}

void CommandLine::addEdits() {
    const std::string inPlace =
        "FILE is changed in place, unless it is - or -o is given. In a text format only\n"
        "the edited value's bytes change.\n\nExamples:\n";
    const auto addValue = [this](CLI::App& subcommand, const std::string& typeHelp) {
        addFile(subcommand);
        addKeyPath(subcommand);
        subcommand
            .add_option("VALUE", arguments_.value,
                        "Text; a date in ISO 8601; data in base64; a container in JSON")
            ->type_name("")
            ->required();
        using enum PropertyListType;
        addChoice(subcommand, "--type", arguments_.type,
                  std::vector{string, integer, real, boolean, date, data, array, dictionary, null, uid},
                  typeHelp);
    };
    addFileSubcommand(
        "set", "Change a value, or add a key", inPlace + R"(  carob set Info.plist CFBundleVersion 42
  carob set Info.plist UIFileSharingEnabled true --type bool
  carob set project.pbxproj 'objects.*.buildSettings.CURRENT_PROJECT_VERSION' 42)",
        runSet, [addValue, this](CLI::App& subcommand) {
            addValue(subcommand, "The type (default: the old value's, or string)");
            addWhere(subcommand);
            CLI::Option* parents = subcommand.add_flag("-p,--parents", arguments_.parents,
                                                       "Create missing containers, and the file");
            subcommand.add_flag("--existing", arguments_.existing, "Do not add a key")->excludes(parents);
        });

    addFileSubcommand("insert", "Add a new key, or an element before an index",
                      inPlace + R"(  carob insert Info.plist UIBackgroundModes.0 audio
  carob insert Info.plist UIBackgroundModes fetch --append)",
                      runInsert, [addValue, this](CLI::App& subcommand) {
                          addValue(subcommand, "The type (default: the first element's, or string)");
                          subcommand.add_flag("--append", arguments_.append,
                                              "Add to the end of the array at KEYPATH");
                      });

    addFileSubcommand("remove", "Remove a key or an element",
                      inPlace + "  carob remove Info.plist NSAppTransportSecurity", runRemove,
                      [this](CLI::App& subcommand) {
                          addFile(subcommand);
                          addKeyPath(subcommand);
                          addWhere(subcommand);
                      });

    addFileSubcommand(
        "merge", "Set every key of another file, merging nested dictionaries",
        inPlace + "  carob merge Info.plist release.json\n  carob merge Info.plist domains.json "
                  "NSAppTransportSecurity",
        runMerge, [this](CLI::App& subcommand) {
            addFile(subcommand);
            subcommand.add_option("OTHER", arguments_.otherFile, "The file whose values take precedence")
                ->type_name("")
                ->required();
            CLI::Option* keyPath = subcommand
                                       .add_option("KEYPATH", arguments_.keyPath,
                                                   "The dictionary to merge into (default: the root)")
                                       ->check(validateNonEmpty)
                                       ->type_name("");
            subcommand.add_option("--at", arguments_.keyPath, "The same as the argument KEYPATH")
                ->type_name("KEYPATH")
                ->excludes(keyPath);
            subcommand
                .add_option("--from", arguments_.otherKeyPath,
                            "The dictionary of OTHER to merge (default: the root)")
                ->type_name("KEYPATH");
        });
}

void CommandLine::addFind() {
    const auto addOptions = [this](CLI::App& subcommand) {
        FindArguments& find = findArguments_;
        addLimits(subcommand);
        subcommand.add_option("PATTERN", find.pattern, "The text that a key or a value contains")
            ->type_name("")
            ->required();
        subcommand.add_option("PATH", arguments_.files, "Directories, files, or - for standard input")
            ->type_name("")
            ->required();
        CLI::Option* regex =
            subcommand.add_flag("-E,--regex", find.isRegularExpression, "PATTERN is a regular expression");
        CLI::Option* keys = subcommand.add_flag("--keys", find.searchesOnlyKeys, "Search only keys");
        subcommand.add_flag("--values", find.searchesOnlyValues, "Search only values")->excludes(keys);
        subcommand.add_flag("--date", find.isDateRange, "PATTERN is a range of dates, FROM..TO")
            ->excludes(regex, keys);
        subcommand.add_flag("-i,--ignore-case", find.ignoresCase, "Ignore the case of letters");
        restrictToChoices(subcommand.add_option("--to", find.format, "The format (default: text)"),
                          {"text", "jsonl", "csv"});
        subcommand.add_flag("-s,--no-messages", arguments_.quiet,
                            "Count unreadable files without listing them");
    };
    addSubcommand(
        "find", "Search the keys and values of files under directories",
        R"(Nested data and SQLite databases are searched too. Each match is written as
file, key path and value. The exit status is 1 if there is no match, or if a
PATH cannot be read.

Examples:
  carob find -i example.com ~/Library
  carob find --regex '^com\.apple\.' --keys Preferences --to jsonl
  carob find --date 2024-03-01..2024-03-15 /mnt/image --to csv -o dates.csv)",
        [this](const Arguments& arguments) { return runFind(arguments, findArguments_); }, addOptions);
}

// main() runs these subcommands without parsing their arguments, so they are declared only for the
// documentation.
void CommandLine::addExternalTools() {
    const auto addTool = [this](const char* name, const char* summary, const char* notes) {
        app_.add_subcommand(name, summary)->group("Subcommands")->footer(notes);
    };
    addTool("plutil", "Run with the arguments of Apple's plutil",
            "'carob plutil -help' lists the arguments.\n\nExamples:\n"
            "  carob plutil -extract CFBundleVersion raw Info.plist");
    addTool("PlistBuddy", "Run with the arguments of Apple's PlistBuddy",
            "'carob PlistBuddy -h' lists the commands.\n\nExamples:\n"
            "  carob PlistBuddy -c 'Set :CFBundleVersion 42' Info.plist");
    addTool("call", "Send a message to an object in another process",
            "'carob call --help' lists the arguments.");
}

ExitStatus CommandLine::run(int argc, const char* const* argv) {
    // CLI11 expects the arguments in reverse order.
    std::vector<std::string> reversed(std::make_reverse_iterator(argv + argc),
                                      std::make_reverse_iterator(argv + std::min(argc, 1)));
    if (!reversed.empty() && reversed.back() == "help") {
        reversed.pop_back();
        reversed.insert(reversed.begin(), "--help");
    }
    try {
        app_.parse(std::move(reversed));
    } catch (const CLI::Success& request) {
        std::ostringstream text;
        app_.exit(request, text);
        Output("-").write(text.str());
        return success;
    } catch (const CLI::ParseError& error) {
        if (app_.get_subcommands().empty()) {
            carob::detail::Suggestion suggestion(argv[1]);
            for (const CLI::App* subcommand : app_.get_subcommands({}))
                suggestion.consider(subcommand->get_name());
            const std::string clause = suggestion.formatClause();
            throw UsageError("'" + std::string(argv[1]) + "' is not a subcommand" +
                             (clause.empty() ? "; see 'carob --help'" : clause));
        }
        const CLI::App& subcommand = *app_.get_subcommands().front();
        std::string message = error.what();
        if (const auto unknown = subcommand.remaining();
            !unknown.empty() && unknown[0].starts_with('-') && unknown[0] != "--")
            message = "there is no option " + unknown[0] +
                      "; put -- before a key or a value that starts with a dash";
        throw UsageError(message + "; see 'carob " + subcommand.get_name() + " --help'");
    }
    if (!action_) {
        std::fputs(app_.help().c_str(), stderr);
        return badUsage;
    }
    return action_(arguments_);
}

} // namespace command
