#include "Roster.h"

#include <carob/Kit.h>

#include <csignal>
#include <iostream>
#include <sstream>
#include <thread>

#include <unistd.h>

using namespace carob;

namespace {

constexpr const char* helpText = R"(list                    every student, numbered
find PREDICATE          those that match, as in: find age > 20 AND school.name BEGINSWITH 'T'
show N                  one student as JSON
add NAME
edit N JSON             as in: edit 2 {"age": 21, "tags": ["chess"]}
remove N
import FILE             add the students in JSON or in another archive
export FILE             write them all as JSON
undo, redo
save, revert, overwrite the last two settle a conflict with someone else's save
quit
)";

/// Removes the first word from `text` and returns it.
std::string consumeWord(std::string& text) {
    std::istringstream words(text);
    std::string word;
    text.clear();
    std::getline(words >> word >> std::ws, text);
    text.erase(text.find_last_not_of(" \t\r") + 1);
    return word;
}

class Prompt {
public:
    explicit Prompt(const std::string& path) : document_(Document<Roster>::openOrCreate(path)) {}

    /// Returns false to quit.
    bool executeCommand(std::string arguments) {
        const std::string command = consumeWord(arguments);
        UndoManager& undoManager = document_.undoManager();
        if (arguments.empty() && (command == "import" || command == "export"))
            throw Error(ErrorCode::invalidArgument, command + " needs a file");
        if (command == "list" || command == "find")
            printStudents(command == "find" ? Predicate(arguments) : Predicate());
        else if (command == "show")
            std::cout << toJSON(getStudents()[consumeIndex(arguments)], {.indent = 2}) << '\n';
        else if (command == "add" || command == "edit" || command == "remove" || command == "import")
            undoManager.group(command + " " + arguments, [&] { applyEdit(command, arguments); });
        else if (command == "export")
            Data(toJSON(getStudents(), {.indent = 2}) + '\n').writeFile(arguments);
        else if (const std::string name = undoManager.undoActionName(); command == "undo")
            std::cout << (undoManager.undo() ? "undid " + name : "nothing to undo") << '\n';
        else if (const std::string next = undoManager.redoActionName(); command == "redo")
            std::cout << (undoManager.redo() ? "redid " + next : "nothing to redo") << '\n';
        else if (command == "save")
            document_.save();
        else if (command == "revert")
            document_.revert();
        else if (command == "overwrite")
            document_.overwrite();
        else if (command == "help")
            std::cout << helpText;
        else if (!command.empty() && command != "quit")
            throw Error(ErrorCode::invalidArgument, "there is no command '" + command + "'; try help");
        return command != "quit";
    }

private:
    [[nodiscard]] const Students& getStudents() const { return document_->students(); }

    std::size_t consumeIndex(std::string& text) const {
        const std::string word = consumeWord(text);
        const std::size_t number =
            word.find_first_not_of("0123456789") == word.npos ? std::strtoul(word.c_str(), nullptr, 10) : 0;
        if (number == 0 || number > getStudents().size())
            throw Error(ErrorCode::outOfRange, "there is no student numbered '" + word + "'");
        return number - 1;
    }

    void printStudents(const Predicate& matches) const {
        for (std::size_t i = 0; i < getStudents().size(); ++i)
            if (matches(getStudents()[i]))
                std::cout << i + 1 << ". " << formatSummary(*getStudents()[i]) << '\n';
    }

    // The document records these edits for undo and saves them automatically.
    void applyEdit(const std::string& command, std::string arguments) const {
        if (command == "add") {
            if (arguments.empty())
                throw Error(ErrorCode::invalidArgument, "a student needs a name");
            document_->students.append(fromDictionary<Student>({{"name", arguments}}));
        } else if (command == "edit") {
            const Ref<Student> student = getStudents()[consumeIndex(arguments)];
            updateFromJSON(student, arguments);
        } else if (command == "remove") {
            document_->students.remove(consumeIndex(arguments));
        } else {
            const Ref<Roster> imported = readRoster(arguments);
            for (const Ref<Student>& student : imported->students())
                document_->students.append(student);
        }
    }

    Document<Roster> document_;
};

} // namespace

int runPrompt(const std::string& path) {
    std::ios::sync_with_stdio(false);
    std::cin.tie(nullptr);
    std::signal(SIGPIPE, SIG_IGN); // A closed output pipe must not end the process before it saves.
    Application application;
    // A failed save is retried repeatedly, so each distinct error is printed only once.
    RunLoop::current().setErrorHandler(
        [lastMessage = std::make_shared<std::string>()](const std::exception_ptr& failure) {
            try {
                std::rethrow_exception(failure);
            } catch (const std::exception& error) {
                if (std::exchange(*lastMessage, error.what()) != error.what())
                    std::cerr << "carob-roster: " << error.what() << '\n';
            }
        });
    Prompt prompt(path);
    const char* const promptText = ::isatty(STDIN_FILENO) ? "roster> " : "";
    int status = 0;
    const auto handleLine = [&](const std::optional<std::string>& line) {
        try {
            if (!line || !prompt.executeCommand(*line)) {
                application.terminate(status);
                return false;
            }
        } catch (const Error& error) {
            std::cerr << "carob-roster: " << error.what() << '\n';
            status = *promptText == '\0' ? 1 : 0;
        }
        if (std::cout << promptText << std::flush)
            return true;
        application.terminate(1);
        return false;
    };
    std::cout << promptText << std::flush;

    // A thread waits for input, so that the loop is free to autosave and to handle signals.
    std::thread([loop = application.loop(), &handleLine] {
        try {
            std::optional<std::string> line;
            do {
                if (!std::getline(std::cin, line.emplace()))
                    line.reset();
            } while (loop.postAndWait([&] { return handleLine(line); }));
        } catch (const Error&) { // NOLINT(bugprone-empty-catch): a signal has ended the loop.
        }
    }).detach();
    return application.run();
}
