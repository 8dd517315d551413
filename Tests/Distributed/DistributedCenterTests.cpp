#include <carob/Distributed.h>
#include <carob/Kit/Stream.h>
#include <carob/carob.h>

#include "NatsFixture.h"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <format>
#include <thread>

namespace distributedCenterTests {

using namespace natsSupport;
using testing::ElementsAre;
using testing::HasSubstr;

class Parcel : public Object {
    CAROB_CLASS(Parcel, Object)
public:
    CAROB_PROPERTY(weight, int);
    CAROB_METHOD(void, grow, ()) { weight += 1; }
};

class Distributed : public NatsFixture {
protected:
    NotificationCenter::Handler appendTo(std::vector<Notification>& list) {
        return [this, &list](const Notification& notification) {
            EXPECT_TRUE(loop.isOnThisThread());
            list.push_back(notification);
        };
    }

    void expectEcho(const std::string& address, const DistributedOptions& options) {
        const DistributedNotificationCenter center(address, options);
        const Subscription observer = center.addObserver("Echo", appendTo(received));
        center.post("Echo");
        runUntil([&] { return !received.empty(); });
        received.clear();
    }

    std::vector<Notification> received;
};

TEST_F(Distributed, CarriesUserInfoAndFiltersBySender) {
    const DistributedNotificationCenter here(url);
    const DistributedNotificationCenter there(url);
    const std::string sender = "a sender too long to be an immediate";
    const Subscription observer = here.addObserver("Saved", sender, appendTo(received));
    there.post("Saved", "someone else");
    there.post("Saved");
    there.post("Saved", sender, {{"count", 3}});
    runUntil([&] { return !received.empty(); });
    EXPECT_EQ(received.at(0).sender().as<std::string>(), sender);
    EXPECT_EQ(received.at(0).userInfo()["count"].as<int>(), 3);
}

TEST_F(Distributed, AnyNameStaysTextAndPostsKeepTheirOrder) {
    const Words names{"*",
                      ">",
                      "a.b",
                      "a.*",
                      "a b",
                      "a%20b",
                      ".",
                      "名",
                      "x\r\nPING",
                      std::string(9000, 'n') + '1',
                      std::string(9000, 'n') + '2'};
    const DistributedNotificationCenter center(url);
    std::vector<Notification> all;
    center.addObserver(anyName, appendTo(all)).detach();
    for (const std::string& name : names)
        center.addObserver(name, appendTo(received)).detach();
    for (const std::string& name : names)
        center.post(name);
    runUntil([&] { return all.size() >= names.size() && received.size() >= names.size(); });
    for (const auto* list : {&all, &received}) {
        Words received;
        for (const Notification& notification : *list)
            received.emplace_back(notification.name());
        EXPECT_EQ(received, names);
    }
    EXPECT_EQ(center.subjectFor("a.* >"), "carob.a%2E%2A%20%3E");
}

TEST_F(Distributed, BuildsOnlyTheClassesThatAreAllowed) {
    const DistributedNotificationCenter strict(url);
    const DistributedNotificationCenter trusting(url, {.allowedClasses = {Class::of<Parcel>()}});
    std::vector<Notification> trusted;
    const Subscription observers[]{strict.addObserver("Sent", appendTo(received)),
                                   trusting.addObserver("Sent", appendTo(trusted))};
    const auto parcel = make<Parcel>();
    parcel->weight = 4;
    strict.post("Sent", "", {{"parcel", parcel}});
    runUntil([&] { return !received.empty() && !trusted.empty(); });
    EXPECT_FALSE(received.at(0).userInfo().at("parcel").is<Parcel>());
    EXPECT_EQ(trusted.at(0).userInfo().at("parcel").as<Parcel>()->weight(), 4);
}

TEST_F(Distributed, InvalidPayloadIsReported) {
    const DistributedNotificationCenter center(url, {.maxPayload = 1000});
    const Subscription observer = center.addObserver("Name", appendTo(received));
    const Dictionary large{{"bytes", Data(std::string(2000, 'x'))}};
    EXPECT_ERROR(limitExceeded, "maxPayload", center.post("Name", "", large));

    KeyedArchiver misnamed;
    misnamed.encode("name", std::string("Other"));
    const auto raw = Stream::connect(Endpoint::tcp(port));
    raw->write("CONNECT {}\r\n");
    for (const std::string& payload :
         Words{"", "bplist00 and no more", std::string(2000, 'x'), std::string(misnamed.finish().view())})
        raw->write(std::format("PUB carob.Name {}\r\n{}\r\n", payload.size(), payload));
    runUntil([&] { return errors.size() == 4; });
    EXPECT_THAT(errors, ElementsAre(HasSubstr("carob.Name"), HasSubstr("carob.Name"), HasSubstr("maxPayload"),
                                    HasSubstr("another subject")));
    center.post("Name");
    runUntil([&] { return received.size() == 1; });
}

TEST_F(Distributed, ObserversEndWhenRemovedOrWithTheCenter) {
    const auto parcel = make<Parcel>();
    Subscription observer;
    {
        const DistributedNotificationCenter center(url);
        center.addObserver(parcel, "grow", "Grow").detach();
        observer = center.addObserver("Done", appendTo(received));
        for (std::size_t round = 1; round <= 3; ++round) {
            center.post("Grow");
            center.post("Done");
            runUntil([&] { return received.size() == round; });
            center.removeObserver(parcel);
        }
    }
    EXPECT_EQ(parcel->weight(), 1);
    EXPECT_FALSE(observer.isActive());
}

TEST_F(Distributed, ReconnectsAndResubscribesByItself) {
    const DistributedNotificationCenter center(url, {.reconnectDelay = 10ms});
    const Subscription before = center.addObserver("Before", appendTo(received));
    stopServer();
    runUntil([&] { return !center.isConnected(); });
    const Subscription meanwhile = center.addObserver("Meanwhile", appendTo(received));
    center.post("Before");
    center.post("Meanwhile");
    startServer();
    runUntil([&] { return received.size() == 2; });
    center.flush();
}

TEST_F(Distributed, UsesCredentialsAndKeepsThemOutOfErrors) {
    startServer({"--user", "ann", "--pass", "right"});
    expectEcho(url, {.user = "ann", .password = "right"});
    EXPECT_ERROR(io, "cannot connect to " + url + ": Authorization",
                 DistributedNotificationCenter(std::format("nats://ann:wrong@127.0.0.1:{}", port)));
    startServer({"--auth", "secret"});
    expectEcho(url, {.token = "secret"});
    EXPECT_ERROR(invalidArgument, "prefix", DistributedNotificationCenter(url, {.subjectPrefix = "a.>"}));
}

TEST_F(Distributed, EscapesCredentials) {
    const std::string secret = R"(a"b\c)";
    startServer({"--user", secret, "--pass", secret});
    expectEcho(url, {.user = secret, .password = secret});
    expectEcho(std::format("nats://{0}:{0}@127.0.0.1:{1}", secret, port), {});
    startServer({"--auth", secret});
    expectEcho(url, {.token = secret});
}

TEST_F(Distributed, ReconnectsAfterRejectedLogins) {
    startServer({"--auth", "secret"});
    const DistributedNotificationCenter center(url, {.token = "secret", .reconnectDelay = 10ms});
    const Subscription early = center.addObserver("Early", appendTo(received));
    stopServer();
    runUntil([&] { return !center.isConnected(); });
    center.post("Early");
    startServer({"--auth", "other"});
    runUntil([&] { return errors.size() >= 2; }); // nats.c closes its connection after the second rejection.
    loop.runFor(100ms);
    const Subscription late = center.addObserver("Late", appendTo(received));
    center.post("Late");
    startServer({"--auth", "secret"});
    runUntil([&] { return received.size() == 2; });
    EXPECT_EQ(received.at(0).name(), "Early");
    center.flush();
}

TEST_F(Distributed, NeverFallsBackToPlainText) {
    for (const char* scheme : {"tls", "TLS", " tls", "\tTls"})
        EXPECT_ERROR(io, "cannot connect",
                     DistributedNotificationCenter(std::format("{}://127.0.0.1:{}", scheme, port)));
    for (const char* scheme : {"ssl", "wss", "tls ", ""})
        EXPECT_ERROR(invalidArgument, "unknown scheme",
                     DistributedNotificationCenter(std::format("{}://127.0.0.1:{}", scheme, port)));
    expectEcho(std::format(" NATS://127.0.0.1:{}\n", port), {});

    struct sigaction action{};
    ::sigaction(SIGPIPE, nullptr, &action);
    EXPECT_NE(action.sa_handler, SIG_IGN);
}

TEST_F(Distributed, UsesTLSOnlyWithATrustedServer) {
    EXPECT_ERROR(io, "cannot connect", DistributedNotificationCenter(url, {.requiresTLS = true}));
    const std::string certificate = directory / "cert.pem";
    const std::string key = directory / "key.pem";
    const pid_t openssl =
        launch({"openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test", "-addext",
                "subjectAltName=DNS:localhost", "-keyout", key, "-out", certificate});
    if (openssl == 0)
        GTEST_SKIP() << "openssl is not installed";
    waitpid(openssl, nullptr, 0);
    startServer({"--tlsverify", "--tlscert", certificate, "--tlskey", key, "--tlscacert", certificate});
    const std::string secure = std::format("tls://localhost:{}", port);
    const DistributedOptions trusting{.caFile = certificate, .certificateFile = certificate, .keyFile = key};
    expectEcho(secure, trusting);
    EXPECT_ERROR(io, "cannot connect",
                 DistributedNotificationCenter(secure, {.certificateFile = certificate, .keyFile = key}));
    EXPECT_ERROR(io, "cannot connect", DistributedNotificationCenter(url, trusting)); // The name differs.
}

} // namespace distributedCenterTests
