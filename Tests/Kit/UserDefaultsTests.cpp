#include "KitModels.h"

#include <cmath>
#include <thread>

namespace user_defaults_tests {

using namespace kit;

class Defaults : public testing::Test {
protected:
    Ref<UserDefaults> open() {
        return make<UserDefaults>(
            "app", UserDefaultsOptions{directory / "config",
                                       [this](const Error& error) { errors.emplace_back(error.what()); }});
    }
    [[nodiscard]] Id readSavedValue() const { return readPropertyList(Data::readFile(path)); }
    Subscription recordChanges(const Ref<UserDefaults>& defaults, std::string_view key) {
        return observe(defaults, key, [this](const Change& change) {
            receivedChanges.push_back(describe(change.oldValue()) + ">" + describe(change.newValue()));
        });
    }

    RunLoop loop;
    TemporaryDirectory directory;
    std::string path = directory / "config/app.plist";
    Strings errors;
    Strings receivedChanges;
};

TEST_F(Defaults, AppliesSourcePrecedence) {
    {
        const auto defaults = open();
        const Subscription onPort = recordChanges(defaults, "port");
        defaults->registerDefaults({{"port", 1}, {"zip", "00000"}});
        defaults->set("port", 2);
        defaults->remove("port");
        defaults->set("port", 3);
        EXPECT_EQ(defaults->applyArguments(
                      {"in", "-port", "4", "--zip=12345", "-debug", "YES", "--id=7", "-5", "--", "-x", "y"}),
                  (Strings{"in", "-5", "-x", "y"}));
        defaults->set("port", 5);
        EXPECT_EQ(receivedChanges, (Strings{"nil>1", "1>2", "2>1", "1>3", "3>4"}));
        EXPECT_EQ(defaults->get("zip"), "12345");
        EXPECT_EQ(defaults->get<std::string>("id"), "7");
        EXPECT_TRUE(defaults->get<bool>("debug"));
        EXPECT_EQ(defaults->get("absent", 9), 9);
        EXPECT_ERROR(nilValue, "absent", (void)defaults->get<int>("absent"));
        EXPECT_ERROR(typeMismatch, "zip", (void)defaults->get<bool>("zip"));
        EXPECT_ERROR(unsupported, "note", defaults->set("note", make<Note>()));
    }
    EXPECT_EQ(readSavedValue(), (Dictionary{{"port", 5}}));
    EXPECT_EQ(errors, Strings{});
}

TEST_F(Defaults, ObservesArbitraryKeys) {
    const auto defaults = open();
    const Subscription subscriptions[]{recordChanges(defaults, "description"),
                                       recordChanges(defaults, escapeKey("a.b")),
                                       recordChanges(defaults, "window.width")};
    defaults->setValueForKey("description", "x");
    defaults->set("a.b", 1);
    defaults->set("window", Dictionary{{"width", 80}});
    EXPECT_EQ(receivedChanges, (Strings{"nil>x", "nil>1", "nil>80"}));
    EXPECT_ERROR(invalidArgument, "domain", (void)make<UserDefaults>("../app"));
}

TEST_F(Defaults, UsesXDGConfigHome) {
    const ScopedVariable configHome("XDG_CONFIG_HOME", directory / "config");
    EXPECT_EQ(make<UserDefaults>("app")->path(), path);
}

TEST_F(Defaults, AutosavesAndReloads) {
    const auto reader = open();
    const auto writer = open();
    const Subscription onPort = recordChanges(reader, "port");
    writer->set("port", 1);
    ASSERT_TRUE(loop.runUntil([&] { return receivedChanges.size() == 1; }, testTimeout));
    writer->remove("port");
    ASSERT_TRUE(loop.runUntil([&] { return receivedChanges.size() == 2; }, testTimeout));
    EXPECT_EQ(receivedChanges, (Strings{"nil>1", "1>nil"}));
}

TEST_F(Defaults, ConcurrentWritersLoseNoKeys) {
    const auto write = [&](const std::string& prefix) {
        const RunLoop own;
        const auto defaults = open();
        for (int i = 0; i < 40; ++i) {
            defaults->set(prefix + std::to_string(i), i);
            defaults->synchronize();
        }
    };
    {
        const std::jthread other(write, "a");
        write("b");
    }
    EXPECT_EQ(readSavedValue().as<Dictionary>().size(), 80U);
}

TEST_F(Defaults, PreservesCommentsAndLayout) {
    std::filesystem::create_directory(directory / "config");
    const auto formatFile = [](const std::string& port) {
        return "<plist><dict>\r\n  <!-- Ask Li first. -->\r\n  <key>port</key><integer>" + port +
               "</integer>\r\n</dict></plist>";
    };
    writeInPlace(path, formatFile("1"));
    open()->set("port", 2);
    EXPECT_EQ(readFileText(path), formatFile("2"));
}

TEST_F(Defaults, DoesNotOverwriteInvalidFile) {
    const auto defaults = open();
    defaults->set("port", 1);
    defaults->synchronize();
    writeInPlace(path, "<plist><dict><key>por");
    defaults->set("host", "h");
    EXPECT_ERROR(syntax, path, defaults->synchronize());
    open()->set("other", 1);
    ASSERT_FALSE(errors.empty());
    EXPECT_THAT(errors[0], testing::HasSubstr(path));
    EXPECT_EQ(readFileText(path), "<plist><dict><key>por");
    EXPECT_EQ(defaults->dictionary(), (Dictionary{{"port", 1}, {"host", "h"}}));

    writeInPlace(path, R"({"port": 2})");
    ASSERT_TRUE(loop.runUntil([&] { return defaults->get("port") == 2; }, testTimeout));
    EXPECT_EQ(fromJSON<Id>(readFileText(path)), (Dictionary{{"port", 2}, {"host", "h"}}));
}

TEST_F(Defaults, PreservesFormatThatLacksValueType) {
    const Date date = Date::fromReferenceSeconds(700'000'000.25);
    const Dictionary values{{"port", 80},   {"ratio", 0.1},       {"isOn", true},
                            {"date", date}, {"key", Data("key")}, {"flags", Array{true, false}}};
    std::filesystem::create_directory(directory / "config");
    for (const std::string text :
         {"{\n  // Ask Li first.\n  host = h;\n}\n", "/* Comment */\nhost = h;\n", R"({"host" : "h"})"}) {
        writeInPlace(path, text);
        const PropertyListFormat format = readPropertyListContents(Data(text)).format;
        const auto writer = open();
        setValuesForKeys(writer, values);
        EXPECT_ERROR(unsupported, "infinity", writer->set("infinity", INFINITY));
        writer->synchronize();
        writer->synchronize();
        EXPECT_EQ(writer->dictionary(), values.merged(Dictionary{{"host", "h"}}));
        EXPECT_EQ(readPropertyListContents(Data::readFile(path)).format, format);
        EXPECT_THAT(readFileText(path), testing::StartsWith(text.substr(0, 13)));

        const auto reader = open();
        EXPECT_EQ(reader->get<int>("port"), 80);
        EXPECT_EQ(reader->get<double>("ratio"), 0.1);
        EXPECT_TRUE(reader->get<bool>("isOn"));
        EXPECT_EQ(reader->get<Date>("date"), date);
        EXPECT_EQ(reader->get<Data>("key"), Data("key"));
        EXPECT_EQ(reader->get<std::vector<bool>>("flags"), (std::vector{true, false}));
    }
    EXPECT_EQ(errors, Strings{});
}

TEST_F(Defaults, ConvertsValuesLosslessly) {
    std::filesystem::create_directory(directory / "config");
    writeInPlace(path,
                 R"({ port = 80; quoted = "80"; isOn = YES; isOff = no; ratio = 1.5; ports = (1, 2); })");
    const auto defaults = open();
    defaults->set("number", 7);
    EXPECT_EQ(defaults->get<int>("port"), 80);
    EXPECT_EQ(defaults->get<std::optional<double>>("quoted"), 80.0);
    EXPECT_TRUE(defaults->get<bool>("isOn"));
    EXPECT_FALSE(defaults->get("isOff", true));
    EXPECT_EQ(defaults->get<std::vector<int>>("ports"), (std::vector{1, 2}));
    EXPECT_EQ(defaults->get<std::string>("number"), "7");
    EXPECT_ERROR(typeMismatch, "ratio", (void)defaults->get<int>("ratio"));
    EXPECT_ERROR(typeMismatch, "port", (void)defaults->get<bool>("port"));
}

TEST_F(Defaults, ParsesArguments) {
    const auto parse = [&](const Strings& arguments, const Strings& expectedOtherArguments) {
        const auto defaults = open();
        defaults->registerDefaults({{"quiet", false}, {"scale", 1.0}});
        EXPECT_EQ(defaults->applyArguments(arguments), expectedOtherArguments);
        return defaults->dictionary().filtered([](const Id& key, const Id& value) {
            return !(key == "quiet" && value == false) && !(key == "scale" && value == 1.0);
        });
    };
    EXPECT_EQ(parse({"-v", "--port=80"}, {"-v"}), (Dictionary{{"port", 80}}));
    EXPECT_EQ(parse({"-v", "-port", "80", "-x", "--", "-y"}, {"-v", "-x", "-y"}), (Dictionary{{"port", 80}}));
    EXPECT_EQ(parse({"--port", "80", "-offset", "-5", "-in", "-", "-n=2"}, {}),
              (Dictionary{{"port", 80}, {"offset", -5}, {"in", "-"}, {"n", 2}}));
    EXPECT_EQ(
        parse({"--version=1.10", "--hash=1e3", "--scale=1.50", "--ratio=0.5", "--name=null"}, {}),
        (Dictionary{{"scale", 1.5}, {"version", "1.10"}, {"hash", "1e3"}, {"ratio", 0.5}, {"name", "null"}}));
    EXPECT_EQ(parse({"--quiet", "file", "--quiet", "yes"}, {"--quiet", "file"}),
              (Dictionary{{"quiet", true}}));
    EXPECT_EQ(parse({"-Languages", "(de, fr)", "-title", "(draft"}, {}),
              (Dictionary{{"Languages", Array{"de", "fr"}}, {"title", "(draft"}}));
}

TEST_F(Defaults, ObservesDottedKey) {
    const auto defaults = open();
    const Subscription subscription = recordChanges(defaults, "org.example.flag");
    defaults->set("org.example.flag", 1);
    defaults->remove("org.example.flag");
    EXPECT_EQ(receivedChanges, (Strings{"nil>1", "1>nil"}));
}

TEST_F(Defaults, FailedFinalSaveWritesRecoveryFile) {
    std::filesystem::create_directory(directory / "config");
    writeInPlace(path, "<plist><dict><key>por");
    open()->set("port", 1);
    ASSERT_FALSE(errors.empty());
    EXPECT_THAT(errors.back(), testing::HasSubstr(path + ".recovery-1"));
    EXPECT_EQ(readPropertyList(Data::readFile(path + ".recovery-1")), (Dictionary{{"port", 1}}));
}

TEST_F(Defaults, AutosaveDoesNotBlockLoopOnLockedFile) {
    const auto defaults = open();
    defaults->set("port", 0);
    defaults->synchronize();
    {
        const FileLock lock(path);
        defaults->set("port", 1);
        loop.runFor(150ms);
        defaults->set("host", "h");
        EXPECT_EQ(defaults->dictionary(), (Dictionary{{"port", 1}, {"host", "h"}}));
    }
    EXPECT_TRUE(loop.runUntil([&] { return readSavedValue() == defaults->dictionary(); }, testTimeout));
    EXPECT_EQ(errors, Strings{});
}

} // namespace user_defaults_tests
