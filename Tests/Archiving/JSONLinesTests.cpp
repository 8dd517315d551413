#include "MappingFixtures.h"

#include <cmath>
#include <sstream>

namespace json_lines_tests {

using namespace mapping_fixtures;

TEST(JSONLines, RoundTripsModels) {
    std::stringstream stream;
    JSONLinesWriter writer(stream);
    for (const char* name : {"a\nb", "c"})
        writer.write(fromDictionary<MappedSchool>({{"name", name}}));
    EXPECT_ERROR(unsupported, "", writer.write(std::vector{1.0, std::nan("")}));
    EXPECT_EQ(stream.str(), "{\"name\":\"a\\nb\"}\n{\"name\":\"c\"}\n");
    std::vector<std::string> names;
    for (const Ref<MappedSchool>& school : JSONLinesReader<MappedSchool>(stream))
        names.push_back(school->name());
    EXPECT_THAT(names, ElementsAre("a\nb", "c"));
}

TEST(JSONLines, ContinuesAfterInvalidLine) {
    std::istringstream stream("\xEF\xBB\xBF[1]\r\n\r\n[2,\"x\"]\n[\"\n[3]");
    JSONLinesReader<std::vector<int>> reader(stream);
    EXPECT_EQ(reader.next(), std::vector{1});
    EXPECT_EQ(stream.tellg(), 8);
    EXPECT_ERROR(typeMismatch, "line 3, column 4: [1]: ", std::ignore = reader.next());
    EXPECT_ERROR(syntax, "line 4", std::ignore = reader.next());
    EXPECT_EQ(reader.next(), std::vector{3});
    EXPECT_EQ(reader.next(), std::nullopt);
    std::istringstream classic("1\r2\r");
    EXPECT_ERROR(syntax, "bare CR", std::ignore = JSONLinesReader<int>(classic).next());
}

TEST(JSONLines, ReportsStreamFailure) {
    std::stringstream stream;
    stream.setstate(std::ios::failbit);
    EXPECT_ERROR(io, "read", std::ignore = JSONLinesReader<int>(stream).next());
    EXPECT_ERROR(io, "written", JSONLinesWriter(stream).write(1));
}

std::vector<int> readNumbers(const std::string& text, const MappingOptions& options = {}) {
    std::istringstream stream(text);
    std::vector<int> numbers;
    for (const int number : JSONLinesReader<int>(stream, options))
        numbers.push_back(number);
    return numbers;
}

TEST(JSONLines, AcceptsLineEndingVariants) {
    for (const char* text :
         {"1\n2\n", "1\n2", "1\r\n2\r\n", "\n \n\t1 \n\n2\n\n", "\xEF\xBB\xBF\n1\n2", "\uFEFF1\n\uFEFF2\n"})
        EXPECT_THAT(readNumbers(text), ElementsAre(1, 2)) << text;
}

TEST(JSONLines, RejectsUTF16) {
    using namespace std::string_literals;
    for (const std::string& text : {"\xFF\xFE"
                                    "1\0\n\0"s,
                                    "\xFE\xFF\0"
                                    "1\0\n"s,
                                    "1\0\n\0"s,
                                    "\0"
                                    "1\0\n"s})
        EXPECT_ERROR(invalidEncoding, "UTF-16", readNumbers(text));
}

} // namespace json_lines_tests
