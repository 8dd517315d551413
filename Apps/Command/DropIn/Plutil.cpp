#include "Console.h"
#include "DropInTools.h"
#include "PlutilArguments.h"
#include "PlutilOutput.h"
#include "ValueTree.h"

#include <carob/Archiving/ReadOnlyFormat.h>
#include <carob/Foundation/Dictionary.h>

#include <filesystem>
#include <format>

using namespace carob;

namespace command {
namespace {

constexpr std::string_view plutilHelp = R"(plutil: [command_option] [other_options] file...
The file '-' is standard input.

Command options (the default is -lint):
 -help                         Show this text.
 -lint                         Check the syntax of the files.
 -p                            Print the files for people to read.
 -convert fmt                  Rewrite the files as xml1, binary1 or json.
 -create fmt                   Write an empty dictionary.
 -extract keypath fmt          Write the value as xml1, binary1, json or raw.
 -type keypath                 Print the type of the value.
 -insert keypath -type value   Add a key or an element. The type is one of bool,
                               integer, float, string, date, data, xml and json,
                               or array or dictionary, which take no value.
 -replace keypath -type value  Add a key, or replace its value.
 -remove keypath               Remove a key or an element.

Other options:
 -append                       With -insert, add to the end of the array at keypath.
 -expect type                  With -extract or -type, fail for any other type.
 -o path                       Write to this file, or to standard output for '-'.
 -e extension                  Write to a file with this extension.
 -r                            Indent JSON and sort its keys.
 -n                            Omit the line break after raw output or a type.
 -s                            Print nothing on success.
 --                            Treat the remaining arguments as files.
)";

/// Runs the operation on one file. Errors: PlutilError, Error.
class PlutilOperation {
public:
    PlutilOperation(const PlutilArguments& arguments, const std::string& path)
        : arguments_(arguments), path_(path), keys_(splitEscapedPath(arguments.keyPath, '.')),
          output_(getOutputPath()) {}

    void runOperation() {
        if (arguments_.operation == Operation::create)
            return writeValue(Dictionary(), arguments_.format);
        readFile();
        switch (arguments_.operation) {
        case Operation::lint:
            return output_.write(arguments_.isSilent ? "" : getDisplayName(path_) + ": OK\n");
        case Operation::print: return output_.write(formatPlutilTree(contents_.value));
        case Operation::convert: return writeValue(contents_.value, resolveFormat());
        case Operation::extract: return writeValue(extractValue(), resolveFormat());
        case Operation::remove: removeValue(); break;
        default: insertValue();
        }
        const Format format = resolveFormat();
        if (format == Format::binary || (format == Format::xml && !output_.isStandardOutput()))
            output_.write(replaceFileValue(bytes_, contents_.value).view());
        else
            writeValue(contents_.value, format);
    }

private:
    using Operation = PlutilArguments::Operation;
    using Format = PlutilArguments::Format;

    [[nodiscard]] std::string getOutputPath() const {
        if (arguments_.outputPath && arguments_.operation != Operation::create)
            return *arguments_.outputPath;
        if (arguments_.operation == Operation::lint || arguments_.operation == Operation::print ||
            arguments_.format == Format::raw || arguments_.format == Format::type || path_ == "-")
            return "-";
        return arguments_.extension
                   ? std::filesystem::path(path_).replace_extension(*arguments_.extension).string()
                   : path_;
    }

    void readFile() {
        if (path_.empty())
            throw PlutilError("Empty path specified");
        output_.lockIfSameFile(path_);
        const std::string name = std::filesystem::path(path_).filename();
        if (std::error_code error; path_ != "-" && !std::filesystem::exists(path_, error) && !error)
            throw PlutilError("(The file “" + name + "” couldn’t be opened because there is no such file.)");
        bytes_ = readInput(path_);
        if (!output_.isStandardOutput() && isSameFile(path_, getOutputPath()))
            requireWritableFormat(bytes_);
        // Scripts lint a file to check that Apple's frameworks can read it as a property list.
        if (arguments_.operation == Operation::lint) {
            if (compressionOf(bytes_) == Compression::gzip)
                throw PlutilError("(expected a property list, found a gzip stream)");
            if (const std::optional<ReadOnlyFormat> format = detectReadOnlyFormat(bytes_))
                throw PlutilError(
                    std::format("(expected a property list, found the format {})", nameOf(*format)));
        }
        try {
            contents_ = readValueTree(path_, bytes_, arguments_.operation != Operation::lint);
        } catch (const Error& error) {
            if (arguments_.operation == Operation::lint)
                throw;
            throw PlutilError(std::string("Property List error: ") + error.what());
        }
    }

    [[nodiscard]] Format resolveFormat() const {
        if (arguments_.format != Format::original)
            return arguments_.format;
        switch (contents_.format) {
        case PropertyListFormat::binary: return Format::binary;
        case PropertyListFormat::xml: return Format::xml;
        case PropertyListFormat::json: return Format::json;
        default: return Format::openStep;
        }
    }

    void writeValue(const Id& value, Format format) {
        const char* lineBreak = output_.isStandardOutput() && !arguments_.omitsNewline ? "\n" : "";
        if (format == Format::raw)
            return output_.write(formatPlutilRaw(value, arguments_.keyPath) + lineBreak);
        if (format == Format::type)
            return output_.write(std::string(getPlutilTypeName(value)) + lineBreak);
        if (format == Format::json)
            return output_.write(formatPlutilJSON(value, arguments_.isIndented));
        if (format == Format::openStep)
            throw PlutilError("Conversion to OpenStep format is not supported");
        Data file;
        try {
            file = format == Format::binary ? writePropertyList(value) : writeSortedXML(value);
        } catch (const Error& error) {
            if (error.code() != ErrorCode::unsupported)
                throw;
            throw PlutilError("Invalid object in plist for property list format");
        }
        output_.write(file.view());
    }

    /// Returns the value after the first `keyCount` keys, or nil.
    [[nodiscard]] Id findValue(std::size_t keyCount) const {
        Id value = contents_.value;
        for (std::size_t index = 0; index < keyCount; ++index)
            value = keys_[index].empty() ? Id() : findMember(value, keys_[index]);
        return value;
    }

    [[nodiscard]] Id extractValue() const {
        Id value = findValue(keys_.size());
        if (value.isNil())
            throw PlutilError(
                "Could not extract value, error: No value at that key path or invalid key path: " +
                arguments_.keyPath);
        if (arguments_.expectedType && *arguments_.expectedType != getPlutilTypeName(value)) {
            const auto describeType = [](std::string_view name) { return name == "bool" ? "boolean" : name; };
            throw PlutilError(std::format("Value at [{}] expected to be {} but is {}", arguments_.keyPath,
                                          describeType(*arguments_.expectedType),
                                          describeType(getPlutilTypeName(value))));
        }
        return value;
    }

    [[noreturn]] void throwAtKeyPath(const std::string& message) const {
        throw PlutilError(message + " key path " + arguments_.keyPath);
    }

    void removeValue() const {
        if (findValue(keys_.size()).isNil())
            throwAtKeyPath("No value to remove at");
        removeMember(findValue(keys_.size() - 1), keys_.back());
    }

    /// Checks that `key` can select a member of `container`, or with `isLast`, the position of a new one.
    void checkInsertionKey(const Id& container, const std::string& key, bool isLast) const {
        if (container.is<Dictionary>()) {
            if (!isLast && findMember(container, key).isNil())
                throw PlutilError("Key path not found " + arguments_.keyPath);
            return;
        }
        if (!container.is<Array>())
            throwAtKeyPath("Unable to insert value at");
        const std::optional<std::int64_t> index = parseElementIndex(key);
        if (!index)
            throwAtKeyPath("Unable to index into array with");
        if (*index < 0 || static_cast<std::size_t>(*index) >= countElements(container) + (isLast ? 1 : 0))
            throwAtKeyPath(std::format("Index {} out of bounds in array at", *index));
    }

    /// At an array index, Apple's `-replace` also inserts.
    void insertValue() const {
        Id container = contents_.value;
        for (const std::string& key : std::span(keys_).first(keys_.size() - 1)) {
            checkInsertionKey(container, key, false);
            container = findMember(container, key);
        }
        const std::string& key = keys_.back();
        checkInsertionKey(container, key, true);
        const Id oldValue = findMember(container, key);
        if (arguments_.appends && (!oldValue.isNil() || container.is<Array>())) {
            if (!oldValue.is<Array>())
                throwAtKeyPath(container.is<Array>() ? "Attempt to append value to non-array at"
                                                     : "Appending to a non-array at");
            MutableArray::from(oldValue).append(arguments_.value);
        } else if (container.is<Array>()) {
            MutableArray::from(container).insert(static_cast<std::size_t>(parseElementIndex(key).value_or(0)),
                                                 arguments_.value);
        } else if (oldValue.isNil() || arguments_.operation == Operation::replace) {
            MutableDictionary::from(container).set(String(key), arguments_.value);
        } else {
            throwAtKeyPath("Value already exists at");
        }
    }

    const PlutilArguments& arguments_;
    const std::string& path_;
    std::vector<std::string> keys_;
    Output output_;
    Data bytes_;
    PropertyListContents contents_;
};

} // namespace

ExitStatus runPlutil(std::span<const std::string> arguments) {
    PlutilArguments parsed;
    try {
        parsed = parsePlutilArguments(arguments);
    } catch (const PlutilError& error) {
        printError(error.what());
        return failure;
    }
    if (parsed.operation == PlutilArguments::Operation::help) {
        Output("-").write(plutilHelp);
        return success;
    }
    if (parsed.operation == PlutilArguments::Operation::print && parsed.isSilent)
        printError("-s doesn't make a lot of sense with -p.");
    ExitStatus status = success;
    for (const std::string& path : parsed.files) {
        try {
            PlutilOperation(parsed, path).runOperation();
            continue;
        } catch (const PlutilError& error) {
            printError(getDisplayName(path) + ": " + error.what());
        } catch (const Error& error) {
            printError(getDisplayName(path) + ": (" + error.what() + ')');
        }
        status = failure;
    }
    return status;
}

} // namespace command
