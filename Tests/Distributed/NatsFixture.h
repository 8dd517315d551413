#pragma once

#include <carob/Foundation/Data.h>
#include <carob/Notifications/RunLoop.h>

#include "Support/Errors.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <format>

namespace natsSupport {

using namespace carob;
using namespace std::chrono_literals;
using Words = std::vector<std::string>;

/// The process's id, or 0 if the program is not installed.
inline pid_t launch(Words command) {
    std::vector<char*> arguments;
    for (std::string& word : command)
        arguments.push_back(word.data());
    arguments.push_back(nullptr);
    pid_t process = 0;
    for (const std::string& program : {command[0], "/usr/sbin/" + command[0]})
        if (posix_spawnp(&process, program.c_str(), nullptr, nullptr, arguments.data(), environ) == 0)
            return process;
    return 0;
}

/// Runs a nats-server on a free loopback port, and collects the errors of the loop.
class NatsFixture : public testing::Test {
protected:
    void SetUp() override {
        std::filesystem::create_directories(directory / "ports");
        loop.setErrorHandler([this](const std::exception_ptr& error) {
            try {
                std::rethrow_exception(error);
            } catch (const Error& thrown) {
                errors.emplace_back(thrown.what());
            }
        });
        startServer();
        if (server == 0)
            GTEST_SKIP() << "nats-server is not installed";
    }

    void TearDown() override {
        stopServer();
        std::filesystem::remove_all(directory);
    }

    /// After the first time, on the same port.
    void startServer(Words options = {}) {
        stopServer();
        options.insert(options.begin(), {"nats-server", "-a", "127.0.0.1", "-p", std::to_string(port), "-l",
                                         directory / "log", "--ports_file_dir", directory / "ports"});
        server = launch(options);
        if (server == 0)
            return;
        const auto file = directory / "ports" / std::format("nats-server_{}.ports", server);
        runUntil([&] { return std::filesystem::exists(file) && !std::filesystem::is_empty(file); });
        const std::string ports(Data::readFile(file).view());
        port = std::stoi(ports.substr(ports.rfind(':') + 1));
        url = std::format("nats://127.0.0.1:{}", port);
    }

    void stopServer() {
        if (server != 0 && kill(server, SIGKILL) == 0)
            waitpid(std::exchange(server, 0), nullptr, 0);
    }

    void runUntil(FunctionRef<bool()> condition) {
        const Subscription poll = loop.every(5ms, [] {});
        ASSERT_TRUE(loop.runUntil(condition, 60s)) << testing::PrintToString(errors);
    }

    RunLoop loop;
    const std::filesystem::path directory = testing::TempDir() + "carob-nats-" + std::to_string(getpid());
    pid_t server = 0;
    int port = -1;
    std::string url;
    Words errors;
};

} // namespace natsSupport
