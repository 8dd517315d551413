// What an exported protocol exposes to typed clients, to JSON clients and to `carob-call`.

#include "RemoteFixture.h"

#include <carob/Kit/Process.h>

namespace remoteCallTests {

TEST_F(RemoteCalls, CommandListsAndCallsMethods) {
    struct Case {
        std::vector<std::string> arguments;
        int exitStatus;
        const char* output;
    };
    const Case cases[]{{{}, 0, "worker (Workbench)\n  add: (int) -> int\n"},
                       {{"worker", "add:", "-5"}, 0, "-5\n"},
                       {{"worker", "fail"}, 1, "people[2].age: too old"},
                       {{"worker", "hang", "--timeout", "0.05"}, 1, "timeout of 0.05 s"},
                       {{"worker", "repeat::", "text", "2"}, 2, "argument 1 is not JSON"}};
    const auto program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("carob-call");
    for (auto [arguments, exitStatus, output] : cases) {
        arguments.insert(arguments.begin(), {program.string(), endpoint.path()});
        const auto result =
            runUntilComplete(runProcess(arguments, {.errorRedirection = Redirection::standardOutput}));
        EXPECT_EQ(result.exitStatus, exitStatus);
        EXPECT_THAT(std::string(result.standardOutput.view()), HasSubstr(output));
    }
}

TEST_F(RemoteCalls, OnlyTheProtocolIsReachable) {
    for (const char* selector : {"secret", "setTotal:", "valueForKey:", "dealloc", "description", ""})
        EXPECT_ERROR(unrecognizedSelector, "Workbench has no method",
                     runUntilComplete(callRemoteWithJSON(endpoint, "worker", selector, {})));
    const Subscription observer =
        remote.observe<std::string>("secret", [](const std::string&) { ADD_FAILURE(); });
    expectReportedError("'secret' is not observable");
    EXPECT_FALSE(observer.isActive());

    EXPECT_THAT(runUntilComplete(remote.send<"getClassName:">(make<RemoteBook>())),
                HasSubstr("ArchivedObject"));
    const auto cyclic = make<RemoteBook>();
    cyclic->sequel = cyclic;
    EXPECT_ERROR(cycle, "argument 1 of 'rename:'", runUntilComplete(remote.send<"rename:">(cyclic)));
    cyclic->sequel = nullptr;
}

TEST_F(RemoteCalls, ProtocolVersionsInteroperate) {
    using Revised = DeclareProtocol<"Workbench", RequiredMethod<"add:", double(std::optional<std::int64_t>)>,
                                    RequiredMethod<"addLater:", std::string(std::int64_t)>,
                                    RequiredMethod<"added", void()>, RequiredMethod<"rename:", void(Id)>>;
    const auto revised = connect<Revised>();
    EXPECT_EQ(runUntilComplete(revised.send<"add:">(2)), 2.0);
    EXPECT_EQ(runUntilComplete(connect<Accumulator>().send<"add:">(1)), 3);
    EXPECT_ERROR(unrecognizedSelector, "no method 'added'", runUntilComplete(revised.send<"added">()));
    EXPECT_ERROR(typeMismatch, "argument 1 of 'addLater:'",
                 runUntilComplete(revised.send<"addLater:">(INT64_MAX)));
    EXPECT_ERROR(typeMismatch, "the result of 'addLater:'", runUntilComplete(revised.send<"addLater:">(1)));
    EXPECT_ERROR(forbiddenClass, "RemoteWorker",
                 runUntilComplete(revised.send<"rename:">(make<RemoteWorker>())));
    EXPECT_ERROR(typeMismatch, "expects the protocol Other, but the object is exported as Workbench",
                 connect<DeclareProtocol<"Other">>());
    EXPECT_ERROR(undefinedKey, "its objects are: worker", connect<Workbench>({}, "missing"));
}

TEST_F(RemoteCalls, ExportIsValidated) {
    using OtherResult = DeclareProtocol<"OtherResult", RequiredMethod<"addLater:", void(int)>>;
    EXPECT_ERROR(invalidArgument, "already exported",
                 (void)server->exportObject<Accumulator>("worker", worker));
    EXPECT_ERROR(undefinedKey, "'totl'",
                 (void)server->exportObject<Accumulator>("other", worker, {.observableKeys = {"totl"}}));
    EXPECT_ERROR(typeMismatch, "declares void", (void)server->exportObject<OtherResult>("other", worker));
    EXPECT_EQ(runUntilComplete(remote.send<"add:">(1)), 1);
    exported.cancel();
    EXPECT_ERROR(undefinedKey, "no object named 'worker'", runUntilComplete(remote.send<"add:">(1)));
}

TEST_F(RemoteCalls, JSONCallsUseTheDeclaredTypes) {
    const auto callWithJSON = [&](const char* selector, std::vector<std::string> arguments) {
        return runUntilComplete(callRemoteWithJSON(endpoint, "worker", selector, std::move(arguments)));
    };
    EXPECT_EQ(callWithJSON("addLater:", {"4"}), "4");
    EXPECT_THAT(callWithJSON("rename:", {R"({"title": "Walden"})"}), HasSubstr(R"("title":"Walden!")"));
    EXPECT_ERROR(typeMismatch, "title: argument 1 of 'rename:'",
                 callWithJSON("rename:", {R"({"title": []})"}));
    EXPECT_ERROR(invalidArgument, "0 arguments; expected 1", callWithJSON("add:", {}));
    const RemoteObjectInfo info = runUntilComplete(listRemoteObjects(endpoint)).at(0);
    EXPECT_EQ(info.protocolName, "Workbench");
    EXPECT_THAT(info.methods.at(0), testing::FieldsAre("add:", ElementsAre("int"), "int"));
}

} // namespace remoteCallTests
