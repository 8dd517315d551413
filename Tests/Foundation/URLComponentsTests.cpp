#include "Support/Errors.h"

#include <carob/Foundation/CharacterSet.h>
#include <carob/Foundation/URLComponents.h>

#include <gtest/gtest.h>

#include <thread>

namespace carob {
namespace {

TEST(URLComponents, EscapesEachComponent) {
    URLComponents components;
    components.setScheme("https").setUser("a:b@c").setPassword("p/w").setHost("example.org").setPort(8443);
    components.setPath("/a b/100%?")
        .setQueryItems({{"q&", "1+1=2 é#"}, {"flag"}, {"empty", ""}})
        .setFragment("x#y");
    EXPECT_EQ(components.string(), "https://a%3Ab%40c:p%2Fw@example.org:8443/a%20b/"
                                   "100%25%3F?q%26=1%2B1%3D2%20%C3%A9%23&flag&empty=#x%23y");
    EXPECT_TRUE(URLComponents(components.url()) == components);
    EXPECT_EQ(URLComponents().setHost("fe80::1%eth0").string(), "//[fe80::1%25eth0]");
    EXPECT_EQ(URLComponents().setHost("[a/b@c]:1").string(), "//%5Ba%2Fb%40c%5D%3A1");
    EXPECT_EQ(URLComponents().setPath("a:b/c:d").string(), "a%3Ab/c:d");
    EXPECT_EQ(URL::percentEncode("a b/é", CharacterSet::urlPathAllowed()), "a%20b/%C3%A9");
}

TEST(URLComponents, RoundTripsEveryByte) {
    std::string bytes;
    for (int byte = 0; byte < 256; ++byte)
        bytes += static_cast<char>(byte);
    URLComponents built;
    built.setUser(bytes)
        .setPassword(bytes)
        .setHost(bytes)
        .setPath('/' + bytes)
        .appendQueryItem(bytes, bytes)
        .setFragment(bytes);
    const URLComponents parsed(built.url());
    for (const auto& component :
         {parsed.user(), parsed.password(), parsed.host(), parsed.queryValue(bytes), parsed.fragment()})
        EXPECT_EQ(component, bytes);
    EXPECT_EQ(parsed.path(), '/' + bytes);
}

TEST(URLComponents, KeepsWhatIsNotEdited) {
    for (const char* text :
         {"", "file:///a", "mailto:li@example.org?subject=x", "//:@[::1]:0?#", "http://h/a%2fb?x=a+b&&y"})
        EXPECT_EQ(URLComponents(text).string(), text);
    URLComponents components("http://h/a%2Fb?x=a+b&p=1&flag&%70=2");
    EXPECT_TRUE(components.queryItems() ==
                (std::vector<URLQueryItem>{{"x", "a+b"}, {"p", "1"}, {"flag"}, {"p", "2"}}));
    EXPECT_EQ(components.setQueryItem("p", "3").string(), "http://h/a%2Fb?x=a+b&p=3&flag");
    EXPECT_EQ(components.removeQueryItems("x").removeQueryItems("p").removeQueryItems("flag").string(),
              "http://h/a%2Fb");
    const URL relative("../x", URL("http://h/a/b"));
    EXPECT_EQ(URLComponents(relative).path() + ' ' + URLComponents(relative, false).path(), "/x ../x");
}

TEST(URLComponents, RejectsInvalidComponents) {
    EXPECT_ERROR(invalidArgument, "must start with a slash",
                 (void)URLComponents().setHost("h").setPath("x").url());
    EXPECT_ERROR(invalidArgument, "two slashes", (void)URLComponents().setPath("//h").url());
    EXPECT_ERROR(invalidArgument, "\"a/b\"", URLComponents().setScheme("a/b"));
    EXPECT_ERROR(invalidArgument, "65536", URLComponents().setPort(65536));
    EXPECT_ERROR(syntax, "byte 1", URLComponents().setPercentEncodedQuery("a#"));
    EXPECT_ERROR(syntax, "byte 2", URLComponents().setPercentEncodedPath("/a%2"));
}

TEST(URLPaths, StandardizesAndEditsExtensions) {
    for (const auto& [actual, expected] : std::initializer_list<std::pair<URL, std::string_view>>{
             {URL("http://h/a/./b/../c?x=../#..").standardized(), "http://h/a/c?x=../#.."},
             {URL("file:///../a/..").standardized(), "file:///"},
             {URL("../a/../../b/./c").standardized(), "../../b/c"},
             {URL("a/..").standardized(), "./"},
             {URL("./a:b").standardized(), "./a:b"},
             {URL("x:/.//a").standardized(), "x:/.//a"},
             {URL("mailto:a/../b").standardized(), "mailto:a/../b"},
             {URL("http://h/a/?q").appendingPathExtension("x y"), "http://h/a.x%20y/?q"},
             {URL("http://h/a.tar.gz/#f.x").deletingPathExtension(), "http://h/a.tar/#f.x"},
             {URL("/a%2Eb").deletingPathExtension(), "/a"},
             {URL("http://h.org/.profile").deletingPathExtension(), "http://h.org/.profile"},
             {URL("http://h.org").deletingPathExtension(), "http://h.org"},
             {URL("/a/...x").deletingPathExtension(), "/a/...x"},
             {URL("http://h?q").appendingPathComponent("d", true), "http://h/d/?q"},
             {URL::fromFilePath("/a b", true), "file:///a%20b/"}})
        EXPECT_EQ(actual.absoluteString(), expected);
    EXPECT_TRUE(URL("/a/").hasDirectoryPath() && URL("/a/..").hasDirectoryPath() &&
                !URL::fromFilePath("/usr").hasDirectoryPath());
    EXPECT_ERROR(invalidArgument, "no file name", (void)URL("http://h/").appendingPathExtension("x"));
    EXPECT_ERROR(invalidArgument, "slash", (void)URL("/a").appendingPathExtension("x/y"));
}

TEST(URLPaths, ResolvesOnceFromSeveralThreads) {
    const URL url("../c?q", URL("https://example.org:1/a/b/"));
    const auto check = [&] { EXPECT_EQ(url.host() + url.path(), "example.org/a/c"); };
    const std::jthread other(check);
    check();
}

} // namespace
} // namespace carob
