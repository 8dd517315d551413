// A tour of the runtime, one topic a file. `carob-tour` shows them all; `carob-tour hooks` shows one.
#include "Topics.h"

#include <print>
#include <string_view>

int main(int argc, char** argv) {
    struct Topic {
        std::string_view name;
        void (*show)();
    };
    const Topic topics[]{
        {"metaclasses", tour::metaclasses},
        {"super", tour::sendingToSuper},
        {"introspection", tour::introspection},
        {"building", tour::builtClasses},
        {"forwarding", tour::forwarding},
        {"swizzling", tour::swizzling},
        {"associations", tour::associations},
        {"hooks", tour::hooks},
        {"zombies", tour::zombies},
        {"leaks", tour::leaks},
        {"observing", tour::observing},
    };
    bool hasShownOne = false;
    for (const Topic& topic : topics) {
        if (argc == 1 || (argc == 2 && topic.name == argv[1])) {
            std::println("{}== {} ==", hasShownOne ? "\n" : "", topic.name);
            topic.show();
            hasShownOne = true;
        }
    }
    if (hasShownOne)
        return 0;
    std::print(stderr, "usage: carob-tour [TOPIC]\ntopics:");
    for (const Topic& topic : topics)
        std::print(stderr, " {}", topic.name);
    std::println(stderr);
    return 2;
}
