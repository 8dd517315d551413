// Maps a JSON or property list file to a model, and prints the keys that change as the file is edited.

#include <carob/Kit.h>

#include <iostream>

using namespace carob;

class Config : public Object {
    CAROB_CLASS(Config, Object)
public:
    CAROB_PROPERTY(name, std::string);
    CAROB_PROPERTY(host, std::string) = "localhost";
    CAROB_PROPERTY(port, int) = 8080;
    CAROB_PROPERTY(debug, bool);
    CAROB_PROPERTY(others, Dictionary, CatchAll);
};

namespace {

Dictionary readConfig(const std::string& path) {
    try {
        // Going through the model checks the types and fills in the defaults.
        return toDictionary(fromObject<Config>(readPropertyList(Data::readFile(path))));
    } catch (Error& error) {
        error.setFile(path);
        throw;
    }
}

std::string textOf(const Id& value) {
    if (value.isNil())
        return "(unset)";
    const Data json = writePropertyList(value, PropertyListFormat::json, {.pretty = false, .lossy = true});
    return std::string(json.view().substr(0, json.view().find('\n')));
}

void printChanges(const std::string& prefix, const Dictionary& before, const Dictionary& after) {
    for (const Id& key : before.merged(after).keys()) {
        const std::string path = prefix + escapeKey(describe(key));
        if (before[key].is<Dictionary>() && after[key].is<Dictionary>())
            printChanges(path + ".", before[key].as<Dictionary>(), after[key].as<Dictionary>());
        else if (before[key] != after[key])
            std::cout << path << ": " << textOf(before[key]) << " -> " << textOf(after[key]) << '\n';
    }
}

int watch(const std::string& path) {
    Application application;
    const FileWatcher watcher(path);
    Dictionary config = readConfig(path);
    const Subscription onChange = watcher.onChange([&](FileEvent) {
        try {
            const Dictionary next = readConfig(path);
            printChanges("", std::exchange(config, next), next);
        } catch (const Error& error) {
            std::cerr << "carob-watch: " << error.what() << "; keeping the last good config\n";
        }
    });
    std::cout << std::unitbuf << "watching " << path << '\n';
    return application.run();
}

} // namespace

int main(int argc, char** argv) {
    const std::string_view first = argc == 2 ? argv[1] : "-";
    if (first.starts_with('-')) {
        (first == "--help" ? std::cout : std::cerr) << "usage: carob-watch FILE\n";
        return first == "--help" ? 0 : 2;
    }
    try {
        return watch(argv[1]);
    } catch (const std::exception& error) {
        std::cerr << "carob-watch: " << error.what() << '\n';
        return 1;
    }
}
