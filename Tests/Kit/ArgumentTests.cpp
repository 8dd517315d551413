#include <carob/Kit/Arguments.h>

#include "KitModels.h"
#include "Support/ChildProcess.h"
#include "Support/Errors.h"
#include "Support/TemporaryDirectory.h"

#include <carob/Kit/LogSink.h>
#include <carob/carob.h>

namespace argument_tests {
struct CopySettings {
    int retryCount = 3;
    std::filesystem::path target;
};
} // namespace argument_tests

template <> struct carob::TypeTraits<argument_tests::CopySettings> {
    using Fields =
        carob::Fields<Field<"retryCount", &argument_tests::CopySettings::retryCount>,
                      Field<"target", &argument_tests::CopySettings::target, Positional, Required>>;
};

namespace argument_tests {

using namespace carob;
using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

class ToolOptions : public Object {
    CAROB_CLASS(ToolOptions, Object, Help<"Copies files.">)
public:
    using Weights = std::map<std::string, int>;

    CAROB_PROPERTY(serverURL, URL, Required, Help<"Address of the server">);
    CAROB_PROPERTY(port, std::uint16_t, ShortOption<'p'>) = 80;
    CAROB_PROPERTY(label, std::string) = "none";
    CAROB_PROPERTY(verbose, bool, ShortOption<'v'>);
    CAROB_PROPERTY(color, bool) = true;
    CAROB_PROPERTY(logLevel, LogLevel) = LogLevel::info;
    CAROB_PROPERTY(timeout, std::chrono::milliseconds) = 1500ms;
    CAROB_PROPERTY(ratio, std::optional<double>);
    CAROB_PROPERTY(tags, std::vector<std::string>) = { "default" };
    CAROB_PROPERTY(weight, Weights);
    CAROB_PROPERTY(config, std::string, ConfigurationFile) = "/nonexistent/tool.json";
    CAROB_PROPERTY(cacheSize, int, Transient);
    CAROB_PROPERTY(target, std::string, Positional);
    CAROB_PROPERTY(inputFiles, std::vector<std::string>, Positional);

    CAROB_METHOD(bool, validatePort, (int value)) { return value != 0; }
};

Ref<ToolOptions> loadToolOptions(std::vector<const char*> arguments, const ArgumentOptions& options = {}) {
    arguments.insert(arguments.begin(), {"bin/tool", "--server-url", "http://localhost/"});
    return loadArguments<ToolOptions>(static_cast<int>(arguments.size()), arguments.data(), options);
}

TEST(Arguments, SetPropertiesOfEachType) {
    const auto options = loadToolOptions({"out", "-vp8", "--no-color", "--log-level=debug", "--timeout",
                                          "1.5m", "--ratio", "-0.25", "--tags", "a,b", "[x]", "--tags=[c]",
                                          "--weight", "k=2", "--label=", "", "--", "--port"});
    EXPECT_EQ(
        toJSON(options),
        R"({"serverURL":"http://localhost/","port":8,"label":"","verbose":true,"color":false,"logLevel":"debug",)"
        R"("timeout":90,"ratio":-0.25,"tags":["a,b","[c]"],"weight":{"k":2},"config":"/nonexistent/tool.json",)"
        R"("target":"out","inputFiles":["[x]","","--port"]})");
}

TEST(Arguments, SetFieldsOfAStruct) {
    const char* arguments[]{"tool", "--retry-count", "5", "not-\xff-UTF-8"};
    const auto settings = loadArguments<CopySettings>(4, arguments);
    EXPECT_TRUE(settings.retryCount == 5 && settings.target == arguments[3]);
    EXPECT_ERROR(missingKey, "TARGET is required",
                 static_cast<void>(loadArguments<CopySettings>(3, arguments)));
}

TEST(Arguments, LastValueWins) {
    const auto options = loadToolOptions(
        {"--no-color", "--color", "-v", "--verbose=no", "-p", "1", "-p", "010", "--label", "1.10"});
    EXPECT_TRUE(options->color() && !options->verbose());
    EXPECT_EQ(options->port(), 10);
    EXPECT_EQ(options->label(), "1.10");
    EXPECT_THAT(options->tags(), ElementsAre("default"));
}

TEST(Arguments, ErrorsNameTheOption) {
    const std::pair<std::vector<const char*>, const char*> cases[]{
        {{"--prot=1"}, "unknown option \"--prot\"; did you mean '--port'?"},
        {{"--cache-size", "1"}, "unknown option \"--cache-size\""},
        {{"--port"}, "--port"},
        {{"--port", "70000"}, "--port: "},
        {{"--port", "80x"}, "80x"},
        {{"--port", "0"}, "--port: "},
        {{"--port="}, "--port: "},
        {{"--log-level", "loud"}, "warning"},
        {{"--timeout", "5y"}, "--timeout: invalid duration \"5y\""},
        {{"--timeout", "1us"}, "--timeout: "},
        {{"--weight", "k"}, "expected KEY=VALUE"},
        {{"--verbose=maybe"}, "--verbose: "},
        {{"--config", "/nonexistent/other.json"}, "/nonexistent/other.json"}};
    for (const auto& [arguments, expectedText] : cases)
        EXPECT_THAT([&] { loadToolOptions(arguments); },
                    testing::ThrowsMessage<Error>(HasSubstr(expectedText)))
            << arguments[0];
}

TEST(Arguments, LayerOverEnvironmentAndFile) {
    const test::TemporaryDirectory directory;
    const std::string path = directory / "tool.json";
    Data(
        R"({"server-url": "http://file/", "port": 1, "label": "file", "log_level": "error", "timeout": "2s", "inputFiles": ["a"]})")
        .writeFile(path);
    const kit::ScopedVariable config("TOOL_CONFIG", path), port("TOOL_PORT", "2"),
        label("TOOL_LABEL", "variable"), tags("TOOL_TAGS", R"(["x", "y"])");
    const char* arguments[]{"tool", "--port", "3"};
    const auto load = [&] {
        return loadArguments<ToolOptions>(3, arguments, {.environmentPrefix = "TOOL_"});
    };
    const auto options = load();
    EXPECT_EQ(options->serverURL(), URL("http://file/"));
    EXPECT_TRUE(options->port() == 3 && options->label() == "variable" &&
                options->logLevel() == LogLevel::error && options->timeout() == 2s);
    EXPECT_THAT(options->tags(), ElementsAre("x", "y"));
    EXPECT_THAT(options->inputFiles(), ElementsAre("a"));

    Data("\xEF\xBB\xBF{\"serverURL\": \"http://file/\",\r\n\"timout\": 1}\r\n").writeFile(path);
    EXPECT_ERROR(undefinedKey, "tool.json: unknown key \"timout\"; did you mean 'timeout'?", load());
    Data(R"({"serverURL": "http://file/", "ratio": "x"})").writeFile(path);
    EXPECT_ERROR(typeMismatch, "tool.json: ratio: ", load());
    Data("\n").writeFile(path);
    EXPECT_ERROR(missingKey, "--server-url is required", load());
}

TEST(Arguments, ExitWithHelpOrUsageError) {
    const auto run = [](const char* argument) {
        testing::internal::CaptureStdout();
        const int status = test::runInChildProcess([&] {
            ::dup2(STDOUT_FILENO, STDERR_FILENO);
            const char* arguments[]{"bin/tool", argument};
            static_cast<void>(parseArguments<ToolOptions>(2, arguments, {.version = "1.2"}));
        });
        return std::format("{}: {}", status, testing::internal::GetCapturedStdout());
    };
    EXPECT_EQ(run("--version"), "0: 1.2\n");
    EXPECT_EQ(run("-x"), "2: tool: unknown option \"-x\"\nRun 'tool --help' for usage.\n");
    const std::string help = run("--help");
    for (const char* text :
         {"0: Copies files.\nUsage: tool [OPTIONS] [TARGET] [INPUT_FILES...]", "--server-url URL",
          "Address of the server (required)", "-p,--port INTEGER", "(default: 80)", "(default: 1.5s)",
          "trace|debug|info", "(default: info)", "on unless --no-color"})
        EXPECT_THAT(help, HasSubstr(text));
}

} // namespace argument_tests
