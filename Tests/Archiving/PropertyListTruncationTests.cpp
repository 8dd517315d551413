#include "Support/Errors.h"
#include "Support/PropertyLists.h"

#include <filesystem>
#include <thread>

#include <unistd.h>

namespace property_list_truncation_tests {

using namespace carob;
using enum PropertyListFormat;
using plists::read;
using plists::write;
using testing::HasSubstr;

TEST(PropertyList, DetectsConcurrentTruncation) {
    const auto path = std::filesystem::temp_directory_path() / ("carob-cut-" + std::to_string(getpid()));
    const Data value(std::string(std::size_t{8} << 20U, 'x'));
    const Data file = writePropertyList(value);

    // Bytes that have been read do not depend on the file, as a mapping would.
    file.writeFile(path);
    const Data bytes = Data::readFile(path);
    std::filesystem::resize_file(path, 0);
    EXPECT_TRUE(plists::same(readPropertyList(bytes), value));

    for (int round = 0; round < 4; ++round) {
        file.writeFile(path);
        const std::jthread truncator([&] { std::filesystem::resize_file(path, 4096); });
        try {
            EXPECT_TRUE(plists::same(readPropertyList(Data::readFile(path)), value));
        } catch (const Error& error) {
            EXPECT_THAT(error.what(), testing::AnyOf(HasSubstr("changed size"), HasSubstr("truncated")));
        }
    }
    std::filesystem::remove(path);
}

TEST(PropertyList, RejectsTruncatedFiles) {
    for (const auto format : {binary, xml, json, openStep})
        for (const auto compression : {Compression::none, Compression::gzip}) {
            const std::string completeFile =
                write(Dictionary{{"key", Array{"é", "two"}}}, format, {.compression = compression});
            // Shorter text is a bare string, or for OpenStep a strings file of one comment.
            const std::size_t minSize =
                format == openStep && compression == Compression::none ? completeFile.find('{') + 1 : 8;
            for (std::size_t size = minSize; size + 1 < completeFile.size(); ++size)
                EXPECT_THROW(read(completeFile.substr(0, size)), Error) << nameOf(format) << ' ' << size;
        }
}

} // namespace property_list_truncation_tests
