#include "Support/Errors.h"
#include "Support/RapidCheck.h"

#include <carob/Foundation/Data.h>
#include <carob/Foundation/UUID.h>

#include <csignal>
#include <filesystem>
#include <thread>

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

namespace data_tests {

using namespace carob;
namespace fs = std::filesystem;

TEST(Data, AdoptsAndSlicesWithoutCopying) {
    std::vector<std::uint8_t> buffer{1, 2, 3, 4};
    const std::uint8_t* address = buffer.data();
    const Data slice = Data::adopt(std::move(buffer)).slice({1, 3}).slice({1, 2});
    EXPECT_EQ(slice.data(), address + 2);
    EXPECT_EQ(slice.description(), "<0304>");
    EXPECT_ERROR(outOfRange, "length 2", (void)slice.slice({1, 2}));
    EXPECT_ERROR(outOfRange, "index 2", (void)slice[2]);
}

TEST(Data, ReadsAndWritesBase64AndHex) {
    EXPECT_EQ(Data(std::string("carob")).base64(), "Y2Fyb2I=");
    EXPECT_EQ(Data("c").base64(), "Yw==");
    EXPECT_EQ(Data::fromBase64(" Y2Fy\r\n\tb2I"), Data("carob"));
    EXPECT_EQ(Data::fromHex("4A 6b"), Data("Jk"));
    EXPECT_ERROR(syntax, "byte 2", (void)Data::fromBase64("Y2*y"));
    EXPECT_ERROR(syntax, "middle of a byte", (void)Data::fromBase64("Y2Fyb"));
    EXPECT_ERROR(syntax, "padding", (void)Data::fromBase64("Yw==Yw=="));
    EXPECT_ERROR(syntax, "middle of a byte", (void)Data::fromHex("abc"));
    EXPECT_TRUE(rc::check([](const std::vector<std::uint8_t>& bytes) {
        const Data data(bytes);
        RC_ASSERT(Data::fromBase64(data.base64()) == data);
        RC_ASSERT(Data::fromHex(data.hex()).hash() == data.hash());
    }));
}

class DataFile : public testing::Test {
protected:
    DataFile() { fs::create_directory(directory); }
    ~DataFile() override { fs::remove_all(directory); }

    const fs::path directory = fs::temp_directory_path() / ("carob-" + UUID::random().description());
    const fs::path file = directory / "file";
};

TEST_F(DataFile, ReplacingKeepsTheModeAndFollowsLinks) {
    fs::create_symlink("file", directory / "link");
    Data("first").writeFile(directory / "link");
    fs::permissions(file, fs::perms{0751});
    Data("second").writeFile(directory / "link");
    EXPECT_TRUE(fs::is_symlink(directory / "link"));
    EXPECT_EQ(fs::status(file).permissions(), fs::perms{0751});
    EXPECT_EQ(Data::readFile(file), Data("second"));
    Data().writeFile(file);
    EXPECT_TRUE(Data::readFile(file).empty());
}

TEST_F(DataFile, AFailedWriteLeavesTheOldFileAndNothingElse) {
    Data("old").writeFile(file);
    rlimit usual{};
    ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &usual), 0);
    const rlimit small{100, usual.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &small);
    EXPECT_ERROR(io, file.string() + ": cannot write: File too large",
                 Data(std::string(1000, 'x')).writeFile(file));
    setrlimit(RLIMIT_FSIZE, &usual);
    std::signal(SIGXFSZ, handler);
    EXPECT_EQ(Data::readFile(file), Data("old"));
    EXPECT_EQ(std::distance(fs::directory_iterator(directory), {}), 1);
}

TEST_F(DataFile, AProcessThatDiesWhileWritingLeavesNothingBehind) {
    if (close(open(directory.c_str(), O_TMPFILE | O_WRONLY, 0600)) != 0)
        GTEST_SKIP() << "the file system has no nameless files";
    Data("old").writeFile(file);
    const auto dieWhileWriting = [&] {
        const rlimit small{100, 100};
        std::signal(SIGXFSZ, [](int) { std::_Exit(3); });
        setrlimit(RLIMIT_FSIZE, &small);
        Data(std::string(1000, 'x')).writeFile(file);
    };
    GTEST_FLAG_SET(death_test_style, "fast"); // So that the child shares this directory.
    EXPECT_EXIT(dieWhileWriting(), testing::ExitedWithCode(3), "");
    EXPECT_EQ(Data::readFile(file), Data("old"));
    EXPECT_EQ(std::distance(fs::directory_iterator(directory), {}), 1);
}

TEST_F(DataFile, ErrorsNameTheFileAndTheCause) {
    EXPECT_ERROR(io, file.string() + ": cannot read: No such file", (void)Data::readFile(file));
    EXPECT_ERROR(io, "Is a directory", (void)Data::readFile(directory));
    EXPECT_ERROR(io, "Is a directory", Data("x").writeFile(directory));
    EXPECT_ERROR(io, "file/below: cannot write: No such file", Data("x").writeFile(file / "below"));
}

TEST_F(DataFile, APipeIsWrittenToAndReadToItsEnd) {
    ASSERT_EQ(mkfifo(file.c_str(), 0600), 0);
    const Data sent(std::string(200'000, 'p'));
    const std::jthread writer([&] { sent.writeFile(file); });
    EXPECT_TRUE(Data::readFile(file) == sent);
    EXPECT_TRUE(fs::is_fifo(file));
}

} // namespace data_tests
