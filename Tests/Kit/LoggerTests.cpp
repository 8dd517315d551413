#include <carob/Kit/Logger.h>

#include "Support/Errors.h"
#include "Support/TemporaryDirectory.h"

#include <carob/carob.h>

#include <cstdarg>
#include <ranges>
#include <thread>

#include <syslog.h>

namespace {
std::vector<std::pair<int, std::string>> syslogRecords;
}

// These replace the C library's functions, so that the tests write nothing to the system log.
extern "C" void openlog(const char*, int, int) {}
extern "C" void syslog(int priority, const char* format, ...) {
    std::va_list arguments;
    va_start(arguments, format);
    char text[256];
    std::vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    syslogRecords.emplace_back(priority, text);
}

namespace logger_tests {

using namespace carob;
using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;

class Logging : public testing::Test {
protected:
    ~Logging() override {
        Logger::setLevels("");
        Logger::setSinks({LogSink::terminal()});
    }

    std::vector<std::string> readLines(std::string_view name = "app.log") const {
        const Data contents = Data::readFile(directory / name);
        auto lines = contents.view() | std::views::split('\n') | std::ranges::to<std::vector<std::string>>();
        if (!lines.empty())
            lines.pop_back();
        return lines;
    }

    const test::TemporaryDirectory directory;
    const std::string path = directory / "app.log";
    const Logger logger{"sync"};
};

TEST_F(Logging, WritesEachRecordAtOnce) {
    Logger::setSinks({LogSink::file(path)});
    logger.with("feed", "old").with("count", 3).with("feed", "a \"b\"").warning("fetched {:>3} entries", 7);
    EXPECT_THAT(
        readLines(),
        ElementsAre(testing::MatchesRegex(
            R"([0-9-]{10}T[0-9:.]{12}Z warning sync: fetched   7 entries count=3 feed="a \\"b\\"")")));
}

TEST_F(Logging, FormatsEachRecordsOwnTime) {
    const std::pair<std::chrono::nanoseconds, std::string> cases[]{
        {0s, "1970-01-01T00:00:00.000000"},
        {1'709'251'199s + 999'999'999ns, "2024-02-29T23:59:59.999999"},
        {1'709'251'199s + 7001us, "2024-02-29T23:59:59.007001"},
        {1'709'251'200s, "2024-03-01T00:00:00.000000"},
        {1'709'251'199s + 120ms, "2024-02-29T23:59:59.120000"},
        {-1ms, "1969-12-31T23:59:59.999000"}};
    const LogSink sinks[]{LogSink::file(path),
                          LogSink::file(directory / "app.json", {.format = LogFormat::jsonLines})};
    for (const auto& [offset, expected] : cases) {
        for (const LogSink& sink : sinks)
            sink.write({std::chrono::system_clock::time_point(offset), LogLevel::info, "sync", "", {}});
        EXPECT_EQ(readLines().back(), expected.substr(0, 23) + "Z info sync: ");
        EXPECT_EQ(readLines("app.json").back(),
                  R"({"time":")" + expected + R"(Z","level":"info","category":"sync","message":""})");
    }
}

TEST_F(Logging, NestedCategoriesInheritLevels) {
    const Logger nested("sync.http");
    EXPECT_TRUE(nested.isEnabled(LogLevel::info) && !nested.isEnabled(LogLevel::debug));
    Logger::setLevels(" ERROR , sync = debug,");
    EXPECT_TRUE(nested.isEnabled(LogLevel::debug) && Logger("sync.later").isEnabled(LogLevel::debug));
    EXPECT_FALSE(Logger("synchronous").isEnabled(LogLevel::warning));
    Logger::setLevel("sync.http", LogLevel::off);
    EXPECT_ERROR(invalidArgument, "unknown log level \"loud\"", Logger::setLevels("trace,sync=loud"));
    EXPECT_TRUE(logger.isEnabled(LogLevel::debug) && !nested.isEnabled(LogLevel::critical));
}

TEST_F(Logging, EscapesControlCharacters) {
    Logger::setSinks({LogSink::file(path)});
    Logger("a\nb")
        .with("k\r", std::string("\x1b[2J\xff"))
        .info("{} C:\\x \"é\" e\u0301", "1\n2\x7f\u009b\u202e\xfe");
    EXPECT_THAT(readLines(), ElementsAre(EndsWith(R"( a\nb: 1\n2\u007f\u009b\u202e\xfe C:\x "é" e)"
                                                  "\u0301"
                                                  R"( k\r="\u001b[2J\xff")")));
}

TEST_F(Logging, JSONLinesKeepTypes) {
    Logger::setSinks({LogSink::file(path, {.format = LogFormat::jsonLines})});
    logger.with("ids", std::vector{1, 2})
        .with("none", nullptr)
        .with("ratio", std::nan(""))
        .with("level", 1)
        .error("{}", "a\n\"b\"");
    logger.info("{}", "\xff");
    const auto lines = readLines();
    ASSERT_EQ(lines.size(), 2U);
    const auto record = fromJSON<Dictionary>(lines[0]);
    EXPECT_EQ(toJSON(record["fields"]), R"({"ids":[1,2],"none":null,"ratio":"nan","level":1})");
    EXPECT_EQ(record["message"].as<std::string>(), "a\n\"b\"");
    EXPECT_EQ(record["level"].as<std::string>(), "error");
    EXPECT_NO_THROW(static_cast<void>(fromJSON<Date>(toJSON(record["time"]))));
    EXPECT_EQ(fromJSON<Dictionary>(lines[1])["message"].as<std::string>(), R"(\xff)");
}

TEST_F(Logging, RotationLosesNoRecordOfConcurrentThreads) {
    Logger::setSinks(
        {LogSink::file(path, {.maxFileSize = 4000, .rotatedFileCount = 9, .flushLevel = LogLevel::off})});
    const auto writeRecords = [&] {
        for (int index = 0; index < 200; ++index)
            logger.info("record {}", index);
    };
    std::thread otherThread(writeRecords);
    writeRecords();
    otherThread.join();
    Logger::flush();
    std::size_t lineCount = 0;
    for (const auto& entry : std::filesystem::directory_iterator(directory.path())) {
        EXPECT_LE(entry.file_size(), 4000U);
        lineCount += readLines(entry.path().filename().native()).size();
    }
    EXPECT_EQ(lineCount, 400U);
}

TEST_F(Logging, FailingSinkDoesNotAffectOthers) {
    Logger::setSinks({LogSink::file("/dev/full"), LogSink::function([&](const LogRecord&) {
                          logger.info("nested");
                          throw std::runtime_error("handler failed");
                      })});
    Logger::addSink(LogSink::file(path).withMinimumLevel(LogLevel::error));
    testing::internal::CaptureStderr();
    logger.info("first");
    logger.error("second");
    EXPECT_THAT(testing::internal::GetCapturedStderr(),
                AllOf(HasSubstr("No space left on device; the record is sync: first"),
                      HasSubstr("info sync: nested"),
                      HasSubstr("handler failed; the record is sync: second")));
    EXPECT_THAT(readLines(), ElementsAre(EndsWith("error sync: second")));
    EXPECT_ERROR(io, "app.log/nested.log", static_cast<void>(LogSink::file(path + "/nested.log")));
}

TEST_F(Logging, SyslogReceivesTextAndPriority) {
    Logger::setSinks({LogSink::syslog()});
    logger.with("count", 1).error("{}", "100%s\n");
    EXPECT_THAT(syslogRecords, ElementsAre(testing::Pair(LOG_ERR, R"(sync: 100%s\n count=1)")));
}

TEST_F(Logging, ReceivesUnhandledErrors) {
    Logger::setSinks({LogSink::file(path)});
    RunLoop loop;
    loop.post([] { throw Error(ErrorCode::io, "the job failed"); });
    loop.runUntilIdle();
    EXPECT_THAT(readLines(), ElementsAre(EndsWith("error carob: unhandled error: the job failed")));
}

} // namespace logger_tests
