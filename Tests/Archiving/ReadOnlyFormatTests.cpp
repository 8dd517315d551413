#include "Support/Errors.h"

#include <carob/Archiving.h>
#include <carob/Archiving/ReadOnlyFormat.h>
#include <carob/Foundation.h>

#include <cstdlib>
#include <filesystem>

namespace read_only_format_tests {

using namespace carob;
using namespace std::string_view_literals;

class StreamedPoint : public Object {
    CAROB_CLASS(StreamedPoint, Object)
public:
    double x = 0;
    double y = 0;

    CAROB_METHOD(void, initWithCoder, (Coder & coder)) {
        x = coder.decode<double>();
        y = coder.decode<double>();
    }
};

class CompiledNibRoot : public Object {
    CAROB_CLASS(CompiledNibRoot, Object)
public:
    CAROB_PROPERTY(title, std::string);
};

/// A StreamedPoint of class version 2 with the values 3 and 4.
constexpr std::string_view pointStream = "\4\vstreamtyped\x81\xE8\3\x84\1@\x84\x84\x84\rStreamedPoint\2\x85"
                                         "\x84\2dd\3\4\x86"sv;

/// An NSObject whose key `title` refers to the NSString "Hi".
constexpr std::string_view titleNib =
    "NIBArchive\1\0\0\0\t\0\0\0"
    "\2\0\0\0\x32\0\0\0\2\0\0\0\x38\0\0\0\2\0\0\0\x47\0\0\0\2\0\0\0\x52\0\0\0"
    "\x80\x80\x81\x81\x81\x81"
    "\x85title\x88NS.bytes"
    "\x80\n\1\0\0\0\x81\b\x82Hi"
    "\x89\x80NSObject\0\x89\x80NSString\0"sv;

TEST(ReadOnlyFormat, TypedstreamValuesDecodeInOrder) {
    const auto point = unarchive<Ref<StreamedPoint>>(Data(pointStream));
    EXPECT_EQ(point->x, 3);
    EXPECT_EQ(point->y, 4);
    EXPECT_TRUE(unarchive<Id>(Data(pointStream)).is<ArchivedObject>());
}

TEST(ReadOnlyFormat, NIBArchiveRootDecodesAsAModel) {
    const UnarchiveOptions options{.classNames = {{"NSObject", Class::of<CompiledNibRoot>()}}};
    EXPECT_EQ(unarchive<Ref<CompiledNibRoot>>(Data(titleNib), options)->title(), "Hi");
    EXPECT_TRUE(unarchive<Id>(Data(titleNib)).is<ArchivedObject>());
}

TEST(ReadOnlyFormat, EditorRejectsChanges) {
    const Data file = compress(Data(pointStream));
    EXPECT_EQ(detectReadOnlyFormat(file), ReadOnlyFormat::typedstream);
    PropertyListEditor editor(file);
    editor.set("key", 1);
    EXPECT_ERROR(readOnly, "typedstream", (void)editor.data());
    EXPECT_FALSE(detectReadOnlyFormat(writePropertyList(1)));
}

TEST(ReadOnlyFormat, GraphKeepsTheSourceOfNestedData) {
    const ValueGraph graph(Array{Data("text"), Data(pointStream)});
    EXPECT_EQ(graph[2].className, "StreamedPoint");
    EXPECT_EQ(graph.findSourceData(2), Data(pointStream));
    EXPECT_FALSE(graph.findSourceData(1));
}

TEST(ReadOnlyFormat, CorpusFilesUnarchive) {
    const char* corpus = std::getenv("CAROB_CORPUS_DIR"); // NOLINT(concurrency-mt-unsafe)
    if (!corpus || !std::filesystem::is_directory(std::filesystem::path(corpus) / "typedstream"))
        GTEST_SKIP() << "the corpus is not available";
    std::size_t messageCount = 0;
    for (const char* name : {"typedstream", "nibarchive"})
        for (const auto& entry : std::filesystem::directory_iterator(std::filesystem::path(corpus) / name)) {
            const std::string path = entry.path().string();
            if (path.contains(".expected."))
                continue;
            SCOPED_TRACE(path);
            const Graph<Id> graph = unarchiveGraph<Id>(Data::readFile(path));
            EXPECT_FALSE(graph.root().isNil());
            if (path.ends_with("attributedBody.blob")) {
                EXPECT_FALSE(graph.root().as<AttributedString>().runs().empty());
                ++messageCount;
            }
        }
    EXPECT_GT(messageCount, 0U);
}

} // namespace read_only_format_tests
