#include "Roster.h"

#include <algorithm>
#include <iostream>

using namespace carob;

namespace {

constexpr const char* usage =
    R"(usage: carob-roster [FILE] [--save ARCHIVE]   take JSON, an archive or a built-in roster through Carob
       carob-roster --edit ARCHIVE           edit a roster at a prompt; it saves itself
)";

constexpr const char* builtInRoster = R"({"students": [
    {"name": "李四", "age": 23, "contact": {"email": "li@example.org"}, "tags": ["chess"],
     "scores": {"math": 91.5}, "school": {"name": "Tsinghua"}},
    {"name": "张三"},
    {"name": "Zoë", "age": 20, "tags": ["choir", "rowing"], "school": {"name": "Leiden"}}]})";

int run(std::vector<std::string> arguments) {
    if (arguments.size() == 2 && arguments[0] == "--edit")
        return runPrompt(arguments[1]);

    std::optional<std::string> outputPath;
    if (const auto save = std::find(arguments.begin(), arguments.end(), "--save");
        arguments.end() - save >= 2) {
        outputPath = save[1];
        arguments.erase(save, save + 2);
    }
    if (arguments.size() > 1 || (!arguments.empty() && arguments[0].starts_with('-'))) {
        const bool isHelpRequested = arguments[0] == "--help" || arguments[0] == "-h";
        (isHelpRequested ? std::cout : std::cerr) << usage;
        return isHelpRequested ? 0 : 2;
    }
    runTour(arguments.empty() ? fromJSON<Roster>(builtInRoster) : readRoster(arguments[0]), outputPath);
    return 0;
}

} // namespace

int main(int argc, char** argv) {
    try {
        const int status = run({argv + 1, argv + argc});
        if (!std::cout.flush())
            throw Error(ErrorCode::io, "cannot write to standard output");
        return status;
    } catch (const std::exception& error) {
        std::cerr << "carob-roster: " << error.what() << '\n';
        return 1;
    }
}
