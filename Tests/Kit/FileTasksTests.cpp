#include <carob/Kit/FileTasks.h>
#include <carob/Kit/SHA256.h>

#include "Support/Errors.h"
#include "Support/TaskCompletion.h"
#include "Support/TemporaryDirectory.h"

#include <fstream>

using namespace carob;

namespace {

TEST(FileTasks, ReadAndWriteFiles) {
    const RunLoop loop;
    const test::TemporaryDirectory directory;
    test::runUntilComplete(writeFileAsync(directory / "file", Data("contents")));
    EXPECT_EQ(test::runUntilComplete(readFileAsync(directory / "file")).view(), "contents");
    EXPECT_ERROR(io, "missing: cannot read", test::runUntilComplete(readFileAsync(directory / "missing")));
    EXPECT_ERROR(io, "cannot write",
                 test::runUntilComplete(writeFileAsync(directory / "missing/file", Data())));
}

TEST(SHA256Digest, MatchesPublishedVectors) {
    const RunLoop loop;
    const test::TemporaryDirectory directory;
    const std::pair<std::string, std::string_view> vectors[]{
        {"", "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"},
        {"abc", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"},
        {std::string(1'000'000, 'a'), "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0"}};
    SHA256Hasher hasher;
    for (const auto& [message, digest] : vectors) {
        EXPECT_EQ(computeSHA256(message).hex(), digest);
        hasher.update(message.substr(0, message.size() / 2));
        hasher.update(Data(message.substr(message.size() / 2)));
        EXPECT_EQ(hasher.finish().hex(), digest);
        std::ofstream(directory / "file") << message;
        EXPECT_EQ(test::runUntilComplete(computeFileSHA256Async(directory / "file")).hex(), digest);
    }
    EXPECT_ERROR(io, "Is a directory", static_cast<void>(computeFileSHA256(directory.path())));
    std::stop_source stopSource;
    stopSource.request_stop();
    EXPECT_ERROR(cancelled, "file",
                 static_cast<void>(computeFileSHA256(directory / "file", stopSource.get_token())));
}

} // namespace
