// Kills a process that autosaves continuously, at random moments, and opens its file after each kill.

#include "Support/Sanitizers.h"

#include <carob/Kit.h>

#include <csignal>
#include <filesystem>
#include <iostream>
#include <random>
#include <thread>

#include <sys/wait.h>
#include <unistd.h>

using namespace carob;
using namespace std::chrono_literals;

class Ledger : public Object {
    CAROB_CLASS(Ledger, Object)
public:
    CAROB_PROPERTY(revision, int);
    CAROB_PROPERTY(text, std::string);
};

namespace {

const int killCount = reduceIfSanitized(200);

std::string createRevisionText(int revision) {
    return std::string(200'000, 'x') + std::to_string(revision);
}

[[noreturn]] void editUntilKilled(const std::string& path, int readyPipe) {
    const auto document = Document<Ledger>::open(path, {.autosaveDelay = 0ms});
    const auto edit = [&] {
        document->revision += 1;
        document->text = createRevisionText(document->revision());
        document.undoManager().removeAllActions();
    };
    edit();
    RunLoop::current().runUntil([&] { return !document.hasUnsavedChanges(); });
    ::close(readyPipe);
    const Subscription editing = RunLoop::current().every(1ms, edit);
    RunLoop::current().run();
    std::_Exit(1);
}

bool checkFileAfterKills(const std::string& path) {
    archive(make<Ledger>()).writeFile(path);
    std::mt19937 random(1);
    int lastRevision = 0;
    for (int kill = 1; kill <= killCount; ++kill) {
        int ready[2];
        const pid_t child = ::pipe(ready) == 0 ? ::fork() : -1;
        if (child < 0)
            return false;
        if (child == 0)
            editUntilKilled(path, ready[1]);
        ::close(ready[1]);
        char unusedByte = 0;
        const bool isEditing = ::read(ready[0], &unusedByte, 1) == 0;
        ::close(ready[0]);
        std::this_thread::sleep_for(std::chrono::microseconds(random() % 15'000));
        ::kill(child, SIGKILL);
        int status = 0;
        ::waitpid(child, &status, 0);

        const auto ledger = unarchive<Ledger>(Data::readFile(path));
        if (!isEditing || !WIFSIGNALED(status) || WTERMSIG(status) != SIGKILL ||
            ledger->revision() <= lastRevision || ledger->text() != createRevisionText(ledger->revision())) {
            std::cerr << "kill " << kill << " left revision " << ledger->revision() << " after "
                      << lastRevision << '\n';
            return false;
        }
        lastRevision = ledger->revision();
    }
    const auto files =
        std::distance(std::filesystem::directory_iterator(std::filesystem::path(path).parent_path()), {});
    std::cout << killCount << " kills, " << lastRevision << " revisions, " << files << " files\n";
    return true;
}

} // namespace

int main() try {
    const auto directory =
        std::filesystem::temp_directory_path() / ("carob-kills-" + UUID::random().description());
    std::filesystem::create_directory(directory);
    const bool survived = checkFileAfterKills(directory / "ledger.plist");
    std::filesystem::remove_all(directory);
    return survived ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
