#include <carob/Kit/Bundle.h>

#include "KitModels.h"
#include "Support/Errors.h"
#include "Support/TemporaryDirectory.h"

#include <carob/Kit/StandardDirectories.h>
#include <carob/carob.h>

#include <random>

namespace bundle_tests {

using namespace carob;
using kit::ScopedVariable;
using testing::ElementsAre;

class Localization : public testing::Test {
protected:
    void writeResource(std::string_view name, std::string_view contents) const {
        std::filesystem::create_directories((directory.path() / name).parent_path());
        Data(contents).writeFile(directory / name);
    }
    Bundle openBundle(std::vector<std::string> languages) const {
        return Bundle(directory.path(), {.languages = std::move(languages)});
    }

    const test::TemporaryDirectory directory;
};

TEST_F(Localization, FallsBackKeyByKey) {
    writeResource("en.lproj/Localizable.strings", "a = en; b = en; c = en;");
    writeResource("pt.lproj/Localizable.strings", "a = pt; b = pt;");
    writeResource("pt-PT.lproj/Localizable.strings", "a = \"pt-PT\";");
    writeResource("zh-Hans.lproj/Localizable.strings", "a = Hans;");
    writeResource("zh_TW.lproj/Localizable.strings", "a = Hant;");
    writeResource("es.lproj/Localizable.strings", "a = es; z = es;");
    const auto lookUpKeys = [&](std::vector<std::string> languages) {
        const Bundle bundle = openBundle(std::move(languages));
        return std::format("{} {} {} {}", bundle.localizedString("a"), bundle.localizedString("b"),
                           bundle.localizedString("c"), bundle.localizedString("z"));
    };
    EXPECT_EQ(lookUpKeys({"pt_PT.UTF-8"}), "pt-PT pt en z");
    EXPECT_EQ(lookUpKeys({"pt-BR", "es"}), "pt pt en es");
    EXPECT_EQ(lookUpKeys({"zh-HK"}), "Hant en en z");
    EXPECT_EQ(lookUpKeys({"zh_CN"}), "Hans en en z");
    EXPECT_EQ(lookUpKeys({"eu", "pt"}), "pt pt en z");
    EXPECT_EQ(lookUpKeys({"en-GB", "es"}), "en en en z");
    EXPECT_EQ(lookUpKeys({}), "en en en z");
}

TEST_F(Localization, FindsResources) {
    writeResource("help.txt", "root");
    writeResource("de.lproj/help.txt", "de");
    writeResource("de.lproj/Errors.strings", std::string_view("\xFF\xFE"
                                                              "a\0=\0\"\0\xE4\0%\0\"\0;\0",
                                                              16));
    EXPECT_EQ(openBundle({"de-AT"}).readResource("help.txt").view(), "de");
    EXPECT_EQ(openBundle({"fr"}).readResource("help.txt").view(), "root");
    EXPECT_EQ(openBundle({"de"}).withTable("Errors").localizedString("a"), "ä%");
    EXPECT_FALSE(openBundle({}).findResource("absent"));
    EXPECT_ERROR(io, "absent", static_cast<void>(openBundle({}).readResource("absent")));
    EXPECT_ERROR(invalidArgument, "../x", static_cast<void>(openBundle({}).findResource("../x")));
    EXPECT_EQ(Bundle::main().directory().parent_path().filename(), "share");
}

TEST_F(Localization, SelectsPluralFormsOfStringsdict) {
    writeResource("ru.lproj/Localizable.strings", "files = ignored;");
    writeResource("ru.lproj/Localizable.stringsdict",
                  R"({files = {NSStringLocalizedFormatKey = "%2$#@count@ in %1$@";
        count = {NSStringFormatSpecTypeKey = NSStringPluralRuleType; zero = none; one = "%d one"; few = "%2$lu few"; many = "%d many"; other = "%.1f other";};};})");
    const Bundle bundle = openBundle({"ru"});
    for (const auto& [count, expected] :
         std::map<std::int64_t, std::string>{{0, "none"},
                                             {21, "21 one"},
                                             {3, "3 few"},
                                             {11, "11 many"},
                                             {10'000'000'001, "10\u00a0000\u00a0000\u00a0001 one"}})
        EXPECT_EQ(bundle.localizedString("files", "%d", count), expected + " in %d");
    EXPECT_EQ(bundle.localizedString("files", "a", 1.5), "1,5 other in a");
    EXPECT_ERROR(typeMismatch, "Localizable.stringsdict: files: the placeholder %2$#@count@ needs a number",
                 static_cast<void>(bundle.localizedString("files", 1, "a")));
    EXPECT_ERROR(invalidArgument, "plural forms", static_cast<void>(bundle.localizedString("files")));
}

TEST_F(Localization, ReadsStringCatalogs) {
    writeResource("Localizable.xcstrings",
                  R"({"sourceLanguage": "en", "version": "1.0", "strings": {"Quit": {},
      "%@ has %lld files": {"localizations": {
        "en": {"variations": {"plural": {"one": {"stringUnit": {"value": "%@ has one file"}}, "other": {"stringUnit": {"value": "%@ has %lld files"}}}}},
        "fr": {"stringUnit": {"state": "new", "value": ""}},
        "de": {"stringUnit": {"value": "%#@files@ bei %1$@"}, "substitutions": {"files": {"argNum": 2, "formatSpecifier": "lld",
          "variations": {"plural": {"one": {"stringUnit": {"value": "%arg Datei"}}, "other": {"stringUnit": {"value": "%arg Dateien"}}}}}}}}},
      "Tap": {"localizations": {"de": {"variations": {"device": {"iphone": {"stringUnit": {"value": "Tippen"}}, "other": {"stringUnit": {"value": "Klicken"}}}}}}}}})");
    EXPECT_EQ(openBundle({"de"}).localizedString("%@ has %lld files", "Li", 1234), "1.234 Dateien bei Li");
    EXPECT_EQ(openBundle({"fr"}).localizedString("%@ has %lld files", "Li", 1), "Li has one file");
    EXPECT_EQ(openBundle({"fr"}).localizedString("%@ has %lld files", "Li", 0), "Li has 0 files");
    EXPECT_EQ(openBundle({"de"}).localizedString("Tap"), "Klicken");
    EXPECT_EQ(openBundle({"de"}).localizedString("Quit"), "Quit");
}

TEST_F(Localization, PlaceholdersAgreeWithPrintf) {
    const Bundle bundle = openBundle({});
    const auto expectPrintfResult = [&](const char* format, auto value) {
        char expected[64];
        std::snprintf(expected, sizeof expected, format, value);
        EXPECT_EQ(bundle.localizedString(format, value), expected) << format;
    };
    for (const char* format : {"%d%%", "%5d|", "%-5i|", "%05d", "%+d", "%x", "%#06x", "%o"})
        expectPrintfResult(format, 1234);
    for (const char* format : {"%f", "%.2f", "%08.1f", "%9.0f", "%e", "%g"})
        expectPrintfResult(format, -12.3456);
    for (const char* format : {"%s", "%.2s", "%6s"})
        expectPrintfResult(format, "text");
    expectPrintfResult("%c", 65);
}

TEST_F(Localization, RejectsInvalidPlaceholders) {
    writeResource("Localizable.stringsdict",
                  R"({cycle = {NSStringLocalizedFormatKey = "%#@a@"; a = {other = "%1$#@a@%1$#@a@";};};})");
    const Bundle bundle = openBundle({});
    const auto format = [&](std::string_view key, const auto& value) {
        return bundle.localizedString(key, value);
    };
    for (const char* key : {"%n", "%", "%*d", "%p", "%99999999999999999999d", "%#@a", "%#@a@"})
        EXPECT_ERROR(syntax, key, format(key, 1));
    for (const char* key : {"%2$d", "%0$d", "%d %d"})
        EXPECT_ERROR(outOfRange, "the argument count is 1", format(key, 1));
    EXPECT_ERROR(typeMismatch, "needs an integer, but its argument is \"1.5\"", format("%d", 1.5));
    EXPECT_ERROR(typeMismatch, "needs a number", format("%f", "1"));
    EXPECT_ERROR(limitExceeded, "cycle", format("cycle", 1));

    std::mt19937 random(1);
    int successCount = 0;
    for (int round = 0; round < 500; ++round) {
        std::string key = "%";
        for (auto length = random() % 6; length > 0; --length)
            key += "%$#@.019-+ldfxcesn"[random() % 18];
        try {
            static_cast<void>(bundle.localizedString(key, -7, 2.5));
            ++successCount;
        } catch (const Error& error) { // An exception of any other type fails the test.
            EXPECT_EQ(error.location().keyPath, key);
        }
    }
    EXPECT_GT(successCount, 50);
}

TEST(PreferredLanguages, FollowTheEnvironment) {
    const ScopedVariable all("LC_ALL", ""), messages("LC_MESSAGES", "sr_RS.UTF-8@latin"),
        list("LANGUAGE", "de_AT::fr");
    EXPECT_THAT(getPreferredLanguages(), ElementsAre("de-AT", "fr", "sr-Latn-RS"));
    const ScopedVariable posix("LC_ALL", "C");
    EXPECT_THAT(getPreferredLanguages(), ElementsAre());
}

TEST(StandardDirectories, FollowTheEnvironment) {
    const test::TemporaryDirectory home;
    const ScopedVariable homeVariable("HOME", home.path()), cache("XDG_CACHE_HOME", "relative"),
        data("XDG_DATA_HOME", "/data"), list("XDG_DATA_DIRS", "/a::b:/c");
    EXPECT_THAT(getSearchDirectories(StandardDirectory::data), ElementsAre("/data", "/a", "/c"));
    EXPECT_EQ(createStandardDirectory(StandardDirectory::cache, "tool"), home.path() / ".cache/tool");
    EXPECT_EQ(std::filesystem::status(home / ".cache/tool").permissions(), std::filesystem::perms::owner_all);
    Data("").writeFile(home / ".cache/file");
    EXPECT_ERROR(io, ".cache/file", createStandardDirectory(StandardDirectory::cache, "file"));
}

} // namespace bundle_tests
