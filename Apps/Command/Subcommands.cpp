#include "Subcommands.h"
#include "Console.h"
#include "InputGraph.h"

#include <carob/Archiving/ArchiveJSON.h>
#include <carob/Archiving/GraphExport.h>
#include <carob/Archiving/Inspection.h>
#include <carob/Archiving/PropertyListLint.h>
#include <carob/Archiving/ReadOnlyFormat.h>
#include <carob/Archiving/Uid.h>
#include <carob/Foundation/KeyValueCoding.h>
#include <carob/Foundation/ProgressBar.h>

#include <cstdlib>
#include <filesystem>
#include <format>

using namespace carob;

namespace command {
namespace {

/// With `exactNumbers`, JSON numbers keep all of their digits, except in an archive, which stores doubles.
PropertyListContents parseInput(const Data& bytes, const Arguments& arguments, bool exactNumbers = true) {
    PropertyListReadOptions options{
        .limits = arguments.limits, .taggedJSON = true, .exactNumbers = exactNumbers};
    PropertyListContents contents = readPropertyListContents(bytes, options);
    if (exactNumbers && contents.format == PropertyListFormat::json &&
        ArchiveDocument::isArchive(contents.value)) {
        options.exactNumbers = false;
        return readPropertyListContents(bytes, options);
    }
    return contents;
}

ValueGraph parseGraph(const Data& bytes, const Arguments& arguments, bool sortKeys = false) {
    return buildGraph({bytes, parseInput(bytes, arguments).value}, arguments, sortKeys);
}

PropertyListWriteOptions getWriteOptions(const Arguments& arguments) {
    return {.limits = arguments.limits,
            .compression = arguments.gzip ? Compression::gzip : Compression::none,
            .sortKeys = arguments.sortKeys,
            .taggedJSON = !arguments.lossy,
            .pretty = !arguments.compact,
            .lossy = arguments.lossy};
}

using Transform = FunctionRef<Data(const Data&)>;

/// Whether a result is text, or a whole file that may be binary.
enum class ResultKind { text, file };

/// Writes the result of `transform` for the input at `inputPath`. If `transform` throws, nothing is written.
ExitStatus transformInput(const std::string& inputPath, Output& output, ResultKind kind,
                          Transform transform) {
    Data result;
    processInput(inputPath, output, [&](const Data& bytes) { result = transform(bytes); });
    if (kind == ResultKind::file && output.isTerminal() &&
        (result.view().starts_with("bplist") || compressionOf(result) != Compression::none))
        throw UsageError("the output is binary and cannot be written to a terminal; use -o FILE or a pipe");
    output.write(result.view());
    return success;
}

ExitStatus transformInput(const Arguments& arguments, ResultKind kind, Transform transform) {
    Output output(arguments.output);
    return transformInput(arguments.file, output, kind, transform);
}

bool shouldUseColor(const Arguments& arguments, const Output& output) {
    const auto getVariable = [](const char* name) {
        return std::string_view(std::getenv(name) ? std::getenv(name) : "");
    };
    if (arguments.color != "auto")
        return arguments.color == "always";
    return output.isTerminal() && getVariable("NO_COLOR").empty() && getVariable("TERM") != "dumb";
}

std::string getKeyPath(const Arguments& arguments) {
    if (arguments.literal)
        return (arguments.keyPath.starts_with('*') ? "\\" : "") + escapeKey(arguments.keyPath);
    return arguments.keyPath == "." ? "" : arguments.keyPath;
}

/// An edit is written in place unless `-o` is given.
Output makeEditOutput(const Arguments& arguments) {
    return Output(arguments.output.empty() ? arguments.file : arguments.output);
}

/// Returns an empty dictionary in the format that the extension of `path` implies, or else in XML.
Data makeEmptyFile(const std::string& path) {
    if (path.ends_with(".json") || path.ends_with(".xcstrings"))
        return Data("{}\n");
    return path.ends_with(".strings") ? Data("\n") : writePropertyList(Dictionary(), PropertyListFormat::xml);
}

ExitStatus editFile(const Arguments& arguments, Output& output, FileEdit edit) {
    edit.keyPath = getKeyPath(arguments);
    edit.rejectsForeignSyntax = !arguments.literal;
    edit.filter = arguments.predicate;
    edit.onWildcardKeyAdded = [] {
        printError(
            "carob: adding the key '*'; to set every value of the dictionary instead, pass --existing");
    };
    if (arguments.existing)
        edit.missingKeys = FileEdit::MissingKeys::reject;
    if (arguments.parents) {
        edit.missingKeys = FileEdit::MissingKeys::addAll;
        output.lockIfSameFile(arguments.file);
        if (std::error_code error;
            arguments.file != "-" && !std::filesystem::exists(arguments.file, error) && !error) {
            output.write(applyEdit(makeEmptyFile(arguments.file), edit, arguments.limits).view());
            return success;
        }
    }
    return transformInput(arguments.file, output, ResultKind::file,
                          [&](const Data& bytes) { return applyEdit(bytes, edit, arguments.limits); });
}

ExitStatus editFileWithText(const Arguments& arguments, FileEdit::Action action) {
    Output output = makeEditOutput(arguments);
    return editFile(arguments, output,
                    {.action = action,
                     .keyPath = {},
                     .value = parsePropertyListValue(arguments.value, PropertyListType::string),
                     .keepsType = true,
                     .type = arguments.type});
}

/// Implements `get --to`.
Data formatTypedResult(const ValueGraph& result, const Arguments& arguments) {
    if (arguments.explicitFormat)
        return writePropertyList(buildPropertyList(result), *arguments.explicitFormat,
                                 getWriteOptions(arguments));
    if (result[0].kind != ValueGraph::Kind::scalar)
        throw Error(ErrorCode::typeMismatch,
                    "expected data or another scalar for --to raw, found a container",
                    {.keyPath = getKeyPath(arguments)});
    return result[0].value.is<Data>() ? result[0].value.as<Data>() : Data::adopt(plainText(result[0].value));
}

/// Implements `lint --format`.
void checkFormat(const Data& bytes, PropertyListFormat expected, const Arguments& arguments) {
    const PropertyListFormat actual =
        readPropertyListContents(bytes, {.limits = arguments.limits, .exactNumbers = true}).format;
    const std::optional<ReadOnlyFormat> readOnlyFormat = detectReadOnlyFormat(bytes);
    if (actual != expected || readOnlyFormat)
        throw Error(ErrorCode::typeMismatch,
                    std::format("expected the format {}, found {}", nameOf(expected),
                                readOnlyFormat ? nameOf(*readOnlyFormat) : nameOf(actual)));
}

void requireOneStandardInput(const Arguments& arguments) {
    if (arguments.file == "-" && arguments.otherFile == "-")
        throw UsageError("only one of the files can be standard input");
}

std::string formatDifferences(const std::vector<Difference>& differenceList, bool colored) {
    std::string text;
    for (const Difference& difference : differenceList) {
        const std::string path = difference.keyPath.empty() ? "(root)" : escapeControls(difference.keyPath);
        for (const auto& [side, sign, color] :
             {std::tuple{&difference.before, '-', 31}, {&difference.after, '+', 32}})
            if (*side) {
                const std::string line = std::format("{} {}: {}", sign, path, **side);
                text += colored ? std::format("\x1b[{}m{}\x1b[0m\n", color, line) : line + '\n';
            }
    }
    return text;
}

} // namespace

ExitStatus runUnarchive(const Arguments& arguments) {
    return transformInput(arguments, ResultKind::text, [&](const Data& bytes) {
        const Id value = parseInput(bytes, arguments).value;
        if (arguments.plain)
            return Data::adopt(plainJSON(arguments.raw ? buildUnopenedGraph({bytes, value}, arguments)
                                                       : buildGraph({bytes, value}, arguments)));
        return writePropertyList(ArchiveDocument::isArchive(value) ? Id(losslessForm(ArchiveDocument(value)))
                                                                   : value,
                                 PropertyListFormat::json, getWriteOptions(arguments));
    });
}

ExitStatus runArchive(const Arguments& arguments) {
    return transformInput(arguments, ResultKind::file, [&](const Data& bytes) {
        const Id value = parseInput(bytes, arguments, false).value;
        ArchiveDocument document;
        if (isLosslessForm(value))
            document = archiveFromLosslessForm(value);
        else if (ArchiveDocument::isArchive(value))
            document = ArchiveDocument(value);
        else
            document.setTop({{"root", make<Uid>(document.addValue(value))}});
        return writePropertyList(document.propertyList(), arguments.format, getWriteOptions(arguments));
    });
}

ExitStatus runConvert(const Arguments& arguments) {
    return transformInput(arguments, ResultKind::file, [&](const Data& bytes) {
        return convertPropertyList(bytes, arguments.format,
                                   {.writing = getWriteOptions(arguments), .readsTaggedJSON = true});
    });
}

ExitStatus runPrint(const Arguments& arguments) {
    Output output(arguments.output);
    ExitStatus status = success;
    const TreeTextOptions options{.colored = shouldUseColor(arguments, output),
                                  .showsDataAsText = !arguments.raw,
                                  .shortensData = output.isTerminal() && !arguments.raw};
    std::string text;
    for (const std::string& path : arguments.files) {
        try {
            processInput(path, output, [&](const Data& bytes) {
                const std::string tree = treeText(parseGraph(bytes, arguments, true), options);
                if (arguments.files.size() > 1)
                    text += std::format("==> {} <==\n", escapeControls(getDisplayName(path)));
                text += tree;
            });
        } catch (const Error& error) {
            printError(error);
            status = failure;
        }
        if (output.isStandardOutput())
            output.write(std::exchange(text, {}));
    }
    if (status == success)
        output.write(text);
    return status;
}

ExitStatus runGet(const Arguments& arguments) {
    if (arguments.explicitFormat || arguments.writesBytes)
        return transformInput(arguments, ResultKind::file, [&](const Data& bytes) {
            return formatTypedResult(queryStoredValue({bytes, parseInput(bytes, arguments).value}, arguments,
                                                      getKeyPath(arguments), arguments.predicate),
                                     arguments);
        });
    return transformInput(arguments, ResultKind::text, [&](const Data& bytes) {
        const ValueGraph result =
            arguments.raw ? queryStoredValue({bytes, parseInput(bytes, arguments).value}, arguments,
                                             getKeyPath(arguments), arguments.predicate)
                          : parseGraph(bytes, arguments).query(getKeyPath(arguments), arguments.predicate);
        if (result[0].kind != ValueGraph::Kind::scalar)
            return Data::adopt(plainJSON(result));
        return Data::adopt(plainText(result[0].value) + '\n');
    });
}

ExitStatus runSet(const Arguments& arguments) {
    return editFileWithText(arguments, FileEdit::Action::set);
}

ExitStatus runInsert(const Arguments& arguments) {
    return editFileWithText(arguments,
                            arguments.append ? FileEdit::Action::append : FileEdit::Action::insert);
}

ExitStatus runRemove(const Arguments& arguments) {
    Output output = makeEditOutput(arguments);
    return editFile(arguments, output, {.action = FileEdit::Action::remove, .keyPath = {}});
}

ExitStatus runMerge(const Arguments& arguments) {
    requireOneStandardInput(arguments);
    Output output = makeEditOutput(arguments);
    std::optional<Graph<Id>> cycleOwner;
    Id values;
    processInput(arguments.otherFile, output, [&](const Data& bytes) {
        values = parseInput(bytes, arguments).value;
        const std::string keyPath = arguments.otherKeyPath == "." ? "" : arguments.otherKeyPath;
        if (ArchiveDocument::isArchive(values))
            values = cycleOwner.emplace(ArchiveDocument(values).valueForKeyPath(keyPath)).root();
        else if (!keyPath.empty())
            values = buildPropertyList(queryStoredValue({bytes, values}, arguments, keyPath, {}));
        if (!values.is<Dictionary>())
            throw Error(ErrorCode::typeMismatch,
                        std::format("expected a dictionary to merge, found {}",
                                    values.isNil() ? "nil" : classOf(values).name()));
    });
    return editFile(arguments, output, {.action = FileEdit::Action::merge, .keyPath = {}, .value = values});
}

ExitStatus runDiff(const Arguments& arguments) {
    requireOneStandardInput(arguments);
    Output output(arguments.output);
    Data firstJSON;
    Id firstValue;
    std::optional<ValueGraph> firstGraph;
    processInput(arguments.file, output, [&](const Data& bytes) {
        const PropertyListContents contents = parseInput(bytes, arguments);
        firstJSON = contents.format == PropertyListFormat::json ? bytes : Data();
        firstGraph = buildGraph({bytes, firstValue = contents.value}, arguments);
    });
    std::vector<Difference> differenceList;
    bool differsOnlyInStorage = false;
    processInput(arguments.otherFile, output, [&](const Data& bytes) {
        // The other formats store doubles, so digits are compared only between two JSON files.
        const PropertyListContents second = parseInput(bytes, arguments, !firstJSON.empty());
        if (!firstJSON.empty() && second.format != PropertyListFormat::json)
            firstGraph = buildGraph({firstJSON, firstValue = parseInput(firstJSON, arguments, false).value},
                                    arguments);
        const ValueGraph secondGraph = buildGraph({bytes, second.value}, arguments);
        differenceList = differences(*firstGraph, secondGraph);
        differsOnlyInStorage = differenceList.empty() &&
                               (firstGraph->holdsArchive() || secondGraph.holdsArchive()) &&
                               second.value != firstValue;
    });
    if (!arguments.quiet) {
        if (differsOnlyInStorage)
            printError(
                "carob: the files contain the same values, but store them differently; --raw shows how");
        output.write(formatDifferences(differenceList, shouldUseColor(arguments, output)));
    }
    return differenceList.empty() ? success : failure;
}

ExitStatus runLint(const Arguments& arguments) {
    Output output(arguments.output);
    ExitStatus status = success;
    std::string report;
    for (const std::string& path : arguments.files) {
        std::vector<Error> errors;
        try {
            processInput(path, output, [&](const Data& bytes) {
                errors = lintPropertyList(bytes, arguments.limits);
                if (errors.empty() && arguments.explicitFormat)
                    checkFormat(bytes, *arguments.explicitFormat, arguments);
            });
        } catch (const Error& error) {
            errors.push_back(error);
        }
        for (Error& error : errors) {
            error.setFile(getDisplayName(path));
            printError(error);
            status = failure;
        }
        if (errors.empty() && !arguments.quiet)
            report += escapeControls(getDisplayName(path)) + ": OK\n";
    }
    output.write(report);
    return status;
}

ExitStatus runGraph(const Arguments& arguments) {
    return transformInput(arguments, ResultKind::text, [&](const Data& bytes) {
        const ValueGraph graph = parseGraph(bytes, arguments);
        const std::string name = getDisplayName(arguments.file);
        return Data::adopt(arguments.html ? htmlPage(graph, name.substr(name.rfind('/') + 1))
                                          : graphvizText(graph));
    });
}

ExitStatus runModel(const Arguments& arguments) {
    Output output(arguments.output);
    std::vector<ModelSample> samples;
    for (const std::string& path : arguments.files)
        processInput(path, output,
                     [&](const Data& bytes) { samples.push_back({getDisplayName(path), bytes}); });
    std::string header;
    try {
        const ProgressBar progress("Inferring models");
        ModelGeneratorOptions options = arguments.model;
        options.limits = arguments.limits;
        header = generateModels(samples, options);
    } catch (const Error& error) {
        if (error.code() == ErrorCode::invalidArgument && error.location().file.empty())
            throw UsageError(error.what());
        throw;
    }
    output.write(header);
    return success;
}

} // namespace command
