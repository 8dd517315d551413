// An application that counts its launches, in an automatically saved document.
#include <carob/Kit.h>
#include <carob/carob.h>

#include <iostream>

using namespace carob;

class Model : public Object {
    CAROB_CLASS(Model, Object)
public:
    CAROB_PROPERTY(launches, int);
};

int main(int argc, char** argv) try {
    Application application(argc, argv);
    const auto document = Document<Model>::openOrCreate("starter.plist");
    const Subscription onLaunches = observe(document.model(), &Model::launches,
                                            [](int count) { std::cout << "launch " << count << '\n'; });

    application.loop().post([&] {
        document->launches += 1;
        application.terminate(); // Without this, it runs until SIGINT or SIGTERM.
    });
    return application.run();
} catch (const Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
