#include "Console.h"
#include "DropInTools.h"
#include "PlistBuddySyntax.h"
#include "ValueTree.h"

#include <carob/Archiving/Inspection.h>
#include <carob/Archiving/ReadOnlyFormat.h>
#include <carob/Foundation/Date.h>
#include <carob/Foundation/Dictionary.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <format>

using namespace carob;

namespace command {
namespace {

constexpr const char* plistBuddyUsage = R"(Usage: PlistBuddy [-cxlh] <file.plist>
    -c "<command>"  Run the command. Without -c, commands are read from standard input.
    -x              Print values as XML property lists.
    -l              Fail if the path of the file contains a symbolic link.
    -h              List the commands.
)";

constexpr const char* plistBuddyHelp = R"(Command Format:
    Print [<Entry>]               Print a value, or the whole file.
    Set <Entry> <Value>           Replace a scalar, keeping its type.
    Add <Entry> <Type> [<Value>]  Add a key or an element, and any missing dictionaries.
    Delete <Entry>                Remove a key or an element.
    Copy <Entry> <NewEntry>       Add a copy of a value.
    Merge <File> [<Entry>]        Add the new keys, or the elements, of another file.
    Import <Entry> <File>         Store the bytes of a file.
    Clear [<Type>]                Replace the root with an empty value.
    Save, Revert                  Write the file, or read it again.
    Help, Exit                    Show this text, or stop reading commands.

An entry is keys and indexes joined by colons, such as :CFBundleURLTypes:0:CFBundleURLName.
A final colon appends to an array.

The types are string, array, dict, bool, real, integer, date and data.
)";

/// The value of one file, and the commands that operate on it.
class PlistBuddySession {
public:
    PlistBuddySession(std::string path, bool printsXML) : path_(std::move(path)), printsXML_(printsXML) {}

    /// Runs `commands`, and then saves any changes.
    ExitStatus runCommands(const std::vector<PlistBuddyCommand>& commands) {
        Output output(path_);
        if (std::error_code ignored;
            std::ranges::any_of(commands, isEdit) && !std::filesystem::is_other(path_, ignored))
            output.lockIfSameFile(path_);
        if (!loadFile())
            return failure;
        for (const PlistBuddyCommand& next : commands)
            runCommand(next, output);
        if (isModified_)
            saveFile(output);
        return status_;
    }

    /// Runs the lines of standard input. Only the command `Save` writes the file.
    ExitStatus runInteractively() {
        if (!loadFile())
            return failure;
        while (true) {
            Output("-").write("Command: ");
            std::string line;
            int character = 0;
            while ((character = std::getchar()) != EOF && character != '\n')
                line += static_cast<char>(character);
            const auto parsed = line.empty() ? std::nullopt : parsePlistBuddyCommand(line);
            if (parsed ? parsed->operation == Operation::exit : character == EOF)
                return status_;
            if (Output output(path_); parsed)
                runCommand(*parsed, output);
        }
    }

private:
    using Operation = PlistBuddyCommand::Operation;

    /// The position that an entry denotes.
    struct EntryLocation {
        Id container; ///< Nil if a key before the last one does not exist.
        std::string key;

        /// An empty key denotes the container itself.
        [[nodiscard]] Id findValue() const { return key.empty() ? container : findMember(container, key); }
    };

    static bool isEdit(const PlistBuddyCommand& parsed) { return parsed.operation != Operation::print; }
    static bool isContainer(const Id& value) { return value.is<Array>() || value.is<Dictionary>(); }

    void reportFailure(const std::string& message) {
        printError(message);
        status_ = failure;
    }

    /// Returns false, after reporting the error, if the file cannot be parsed.
    bool loadFile() {
        isModified_ = false;
        bytes_ = {};
        if (std::error_code error; !std::filesystem::exists(path_, error) && !error) {
            printOutputLine("File Doesn't Exist, Will Create: " + path_);
            contents_ = {MutableDictionary()};
            return true;
        }
        try {
            bytes_ = readPropertyListBytes(path_);
            contents_ = readValueTree(path_, bytes_, false);
            return true;
        } catch (const Error& error) {
            reportFailure(error.what());
            printOutputLine("Error Reading File: " + path_);
            return false;
        }
    }

    /// As Apple's tool does, this writes XML whatever the file's format was.
    void saveFile(Output& output) {
        requireWritableFormat(bytes_);
        const bool wasXML = contents_.format == PropertyListFormat::xml;
        output.write(
            (wasXML ? replaceFileValue(bytes_, contents_.value) : writeSortedXML(contents_.value)).view());
        isModified_ = false;
    }

    void runCommand(const PlistBuddyCommand& parsed, Output& output) {
        switch (parsed.operation) {
        case Operation::help: return printOutputLine(plistBuddyHelp);
        case Operation::exit: return;
        case Operation::save: printOutputLine("Saving..."); return saveFile(output);
        case Operation::revert:
            printOutputLine("Reverting to last saved state...");
            loadFile();
            return;
        case Operation::clear:
            printOutputLine("Initializing Plist...");
            contents_.value =
                parsed.type == PropertyListType::date ? Id(Date()) : parsePlistBuddyValue("", parsed.type);
            isModified_ = true;
            return;
        case Operation::print: return printEntry(parsed.entry);
        case Operation::set: return setEntry(parsed.entry, parsed.operand.value_or(""));
        case Operation::add:
            if (parsed.operand)
                addEntry("Add", parsed.entry, parsePlistBuddyValue(*parsed.operand, parsed.type));
            return;
        case Operation::copy: return copyEntry(parsed.entry, parsed.operand.value_or(""));
        case Operation::remove: return removeEntry(parsed.entry);
        case Operation::merge: return mergeFile(parsed);
        case Operation::import: return importFile(parsed.entry, parsed.operand.value_or(""));
        }
    }

    /// Adds `value` to a container. In an array, an empty key or an index past the end appends.
    static void insertMember(const Id& container, const std::string& key, const Id& value) {
        if (container.is<Dictionary>()) {
            MutableDictionary::from(container).set(String(key), value);
            return;
        }
        const std::size_t count = countElements(container);
        const auto index = key.empty() ? count : static_cast<std::size_t>(parseElementIndex(key).value_or(0));
        MutableArray::from(container).insert(std::min(index, count), value);
    }

    EntryLocation locateEntry(std::string_view entry, bool addsDictionaries = false) const {
        const std::vector<std::string> keys = splitEscapedPath(entry, ':');
        if (keys.size() > Limits().maxDepth)
            throw Error(ErrorCode::limitExceeded,
                        std::format("the entry has more than {} keys", Limits().maxDepth));
        EntryLocation location{contents_.value, keys.front()};
        for (const std::string& key : std::span(keys).subspan(1)) {
            Id member = location.findValue();
            if (member.isNil() && addsDictionaries && isContainer(location.container))
                insertMember(location.container, location.key, member = MutableDictionary());
            location = {std::move(member), key};
        }
        return location;
    }

    /// Returns nil, after reporting the error, if `entry` does not exist.
    Id requireEntry(std::string_view commandName, const std::string& entry) {
        Id value = locateEntry(entry).findValue();
        if (value.isNil())
            reportFailure(std::format("{}: Entry, \"{}\", Does Not Exist", commandName, entry));
        return value;
    }

    void printEntry(const std::string& entry) {
        const Id value = requireEntry("Print", entry);
        if (value.isNil())
            return;
        if (printsXML_)
            Output("-").write(writeSortedXML(value).view());
        else
            printOutputLine(formatPlistBuddyValue(value));
    }

    void setEntry(std::string entry, const std::string& text) {
        const Id oldValue = requireEntry("Set", entry);
        if (oldValue.isNil())
            return;
        if (isContainer(oldValue))
            return reportFailure("Set: Cannot Perform Set On Containers");
        const Id value =
            parsePlistBuddyValue(text, propertyListTypeOf(oldValue).value_or(PropertyListType::string));
        if (value.isNil())
            return;
        while (entry.ends_with(':') && !entry.ends_with("\\:"))
            entry.pop_back();
        const EntryLocation location = locateEntry(entry);
        if (location.key.empty()) {
            contents_.value = value;
        } else {
            if (location.container.is<Array>())
                removeMember(location.container, location.key);
            insertMember(location.container, location.key, value);
        }
        isModified_ = true;
    }

    /// Does nothing if `value` is nil.
    void addEntry(std::string_view commandName, const std::string& entry, const Id& value) {
        if (value.isNil())
            return;
        const auto [container, key] = locateEntry(entry, true);
        if (container.isNil())
            return reportFailure(std::format("{}: Entry, \"{}\", Incorrectly Specified", commandName, entry));
        if (!isContainer(container))
            return reportFailure(std::format("{}: Can't Add Entry, \"{}\", to Parent", commandName, entry));
        if (container.is<Dictionary>() && !findMember(container, key).isNil())
            return reportFailure(std::format("{}: \"{}\" Entry Already Exists", commandName, entry));
        insertMember(container, key, value);
        isModified_ = true;
    }

    void copyEntry(const std::string& source, const std::string& destination) {
        // The copy is deep, so that a later command changes only one of the two values.
        if (const Id value = requireEntry("Copy", source); !value.isNil())
            addEntry("Copy", destination,
                     readPropertyList(writePropertyList(value), {.mutableContainers = true}));
    }

    void removeEntry(const std::string& entry) {
        if (requireEntry("Delete", entry).isNil())
            return;
        const auto [container, key] = locateEntry(entry);
        // After a final colon, Apple's tool removes the first element of an array.
        const std::string memberKey = key.empty() && container.is<Array>() ? "0" : key;
        if (findMember(container, memberKey).isNil())
            return;
        removeMember(container, memberKey);
        isModified_ = true;
    }

    static void mergeMembers(const Id& target, const Id& source, bool isRecursive) {
        if (source.is<Array>()) {
            for (const Id& element : source.as<Array>())
                MutableArray::from(target).append(element);
            return;
        }
        for (const auto& [key, value] :
             source.is<Dictionary>() ? source.as<Dictionary>() : Dictionary{{"", source}}) {
            const Id oldValue = target.is<Dictionary>() ? MutableDictionary::from(target)[key] : Id();
            if (oldValue.isNil())
                insertMember(target, plainText(key), value);
            else if (isRecursive && isContainer(value) &&
                     propertyListTypeOf(value) == propertyListTypeOf(oldValue))
                mergeMembers(oldValue, value, true);
            else
                printOutputLine("Duplicate Entry Was Skipped: " + plainText(key));
        }
    }

    void mergeFile(const PlistBuddyCommand& parsed) {
        const std::string path = parsed.operand.value_or("");
        const Id target = locateEntry(parsed.entry).findValue();
        if (target.isNil())
            return reportFailure(std::format("Merge: \"{}\" Entry Does Not Exist", parsed.entry));
        if (!isContainer(target))
            return reportFailure("Merge: Specified Entry Must Be a Container");
        Id source;
        try {
            source = readValueTree(path, readPropertyListBytes(path), false).value;
        } catch (const Error& error) {
            printError(error);
            return reportFailure("Merge: Error Reading File: " + path);
        }
        if (isContainer(source) && source.is<Array>() != target.is<Array>())
            return reportFailure(source.is<Array>() ? "Merge: Can't Add array Entries to dict"
                                                    : "Merge: Can't Add dict Entries to array");
        mergeMembers(target, source, parsed.isRecursive);
        isModified_ = true;
    }

    void importFile(const std::string& entry, const std::string& path) {
        const Id oldValue = locateEntry(entry).findValue();
        if (isContainer(oldValue))
            return reportFailure("Import: Specified Entry Must Not Be a Container");
        Data bytes;
        try {
            bytes = Data::readFile(path);
        } catch (const Error& error) {
            printError(error);
            return reportFailure("Import: Error Reading File: " + path);
        }
        if (oldValue.isNil())
            addEntry("Add", entry, bytes);
        else
            setEntry(entry, std::string(bytes.view()));
    }

    std::string path_;
    bool printsXML_;
    Data bytes_; ///< The file as it was loaded.
    PropertyListContents contents_;
    bool isModified_ = false;
    ExitStatus status_ = success;
};

bool containsSymbolicLink(const std::filesystem::path& path) {
    std::filesystem::path prefix;
    std::error_code ignored;
    return std::ranges::any_of(path, [&](const std::filesystem::path& component) {
        return std::filesystem::is_symlink(prefix /= component, ignored);
    });
}

} // namespace

ExitStatus runPlistBuddy(std::span<const std::string> arguments) {
    const auto rejectArguments = [](const std::string& text) {
        printOutputLine(text);
        return failure;
    };
    std::vector<PlistBuddyCommand> commands;
    std::optional<std::string> path;
    bool printsXML = false;
    bool rejectsLinks = false;
    for (std::size_t index = 0; index < arguments.size(); ++index) {
        const std::string& argument = arguments[index];
        if (argument == "-h" || argument == "-help" || argument == "--help")
            return rejectArguments(plistBuddyHelp);
        if (argument == "-x") {
            printsXML = true;
        } else if (argument == "-l") {
            rejectsLinks = true;
        } else if (argument != "-c") {
            if (std::exchange(path, argument))
                return rejectArguments("Invalid Arguments\n");
        } else if (++index == arguments.size()) {
            return rejectArguments(plistBuddyUsage);
        } else if (std::optional<PlistBuddyCommand> parsed = parsePlistBuddyCommand(arguments[index])) {
            commands.push_back(std::move(*parsed));
        } else {
            return failure;
        }
    }
    if (!path || path->empty())
        return rejectArguments(plistBuddyUsage);
    if (rejectsLinks && containsSymbolicLink(*path)) {
        printError("Error Opening File: " + *path + " [Too many levels of symbolic links]");
        return rejectArguments("Error Reading File: " + *path);
    }
    // To this tool, `-` is an ordinary file name.
    PlistBuddySession session(*path == "-" ? "./-" : *path, printsXML);
    try {
        return commands.empty() ? session.runInteractively() : session.runCommands(commands);
    } catch (Error& error) {
        error.setFile(*path);
        throw;
    }
}

} // namespace command
