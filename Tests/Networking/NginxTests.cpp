#include "ScriptedServer.h"

#include <carob/Notifications/TaskCombinators.h>

#include "Support/NginxServer.h"
#include "Support/OpenDescriptors.h"

#include <algorithm>
#include <random>

using namespace carob;
using namespace carob::test;
using namespace std::chrono_literals;

namespace {

struct NginxSession : testing::Test {
    void SetUp() override {
        if (!NginxServer::isInstalled())
            GTEST_SKIP() << "nginx is not installed";
        server.emplace(R"(location /connection { return 200 $connection; }
                          location /echo { return 200 $args; }
                          location /gzip/ { alias ./; gzip on; gzip_types *; }
                          location /slow/ { alias ./; limit_rate 1; })");
        options.certificateAuthorityFile = server->getPath("valid.pem");
    }

    RunLoop loop;
    std::optional<NginxServer> server;
    URLSessionOptions options = createSessionOptions();
};

std::string createRandomBytes(std::size_t size) {
    std::mt19937_64 random(1);
    std::string block(65'521, '\0'); // The size is prime, so a misplaced buffer changes the contents.
    std::ranges::generate(block, [&] { return static_cast<char>(random()); });
    std::string bytes;
    while (bytes.size() < size)
        bytes.append(block, 0, size - bytes.size());
    return bytes;
}

TEST_F(NginxSession, VerifiesCertificatesAndHostNames) {
    const URL url(server->getTLSOrigin() + "/echo?a");
    EXPECT_EQ(runUntilComplete(URLSession(options).fetch(url)).body.view(), "a");
    EXPECT_ERROR(io, "certificate", runUntilComplete(URLSession(createSessionOptions()).fetch(url)));
    options.certificateAuthorityFile = server->getPath("misnamed.pem");
    EXPECT_ERROR(io, "subject name",
                 runUntilComplete(URLSession(options).fetch(URL(server->getMisnamedOrigin()))));
}

TEST_F(NginxSession, TransfersBodiesOnEachProtocol) {
    const Data contents = Data::adopt(createRandomBytes(3'000'000));
    const std::string half(contents.view().substr(0, 1'500'000));
    for (const auto& [origin, version] : {std::pair(server->getHTTPOrigin(), HTTPVersion::http1),
                                          {server->getTLSOrigin(), HTTPVersion::http1},
                                          {server->getTLSOrigin(), HTTPVersion::http2}}) {
        SCOPED_TRACE(origin + (version == HTTPVersion::http2 ? " HTTP/2" : ""));
        options.maxVersion = version;
        const URLSession session(options);
        const auto fetch = [&](URLRequest request) {
            return runUntilComplete(session.fetch(std::move(request)));
        };
        const URLResponse first = fetch({.url = URL(origin + "/connection")});
        EXPECT_EQ(first.version, version);

        const URL url(origin + "/file");
        const Ref<Progress> progresses[]{make<Progress>(), make<Progress>(), make<Progress>()};
        fetch({.url = url, .method = "PUT", .body = contents, .uploadProgress = progresses[0]})
            .requireSuccess();
        EXPECT_TRUE(fetch({.url = url, .progress = progresses[1]}).body == contents);
        runUntilComplete(session.download({.url = url, .progress = progresses[2]}, server->getPath("copy")));
        EXPECT_TRUE(Data::readFile(server->getPath("copy")) == contents);
        for (const Ref<Progress>& progress : progresses)
            EXPECT_TRUE(progress->isFinished() && progress->completedUnitCount() == 3'000'000);

        EXPECT_EQ(fetch({.url = url, .method = "HEAD"}).headers.find("Content-Length"), "3000000");

        for (const auto size : {std::optional<std::uint64_t>(), std::optional<std::uint64_t>(3'000'001)}) {
            fetch({.url = url, .method = "DELETE"}).requireSuccess();
            fetch({.url = url,
                   .method = "PUT",
                   .bodyProvider = createBodyProvider({half, "-", half}),
                   .bodySize = size,
                   .maxVersion = version})
                .requireSuccess();
            EXPECT_TRUE(Data::readFile(server->getPath("file")).view() == half + "-" + half);
        }
        EXPECT_EQ(fetch({.url = URL(origin + "/connection")}).body,
                  fetch({.url = URL(origin + "/connection")}).body);
    }
}

TEST_F(NginxSession, PausedStreamDoesNotAffectOtherRequests) {
    const Data contents = Data::adopt(createRandomBytes(3'000'000));
    contents.writeFile(server->getPath("file"));
    const URLSession session(options);
    const ResponseStream stream = runUntilComplete(session.openStream(URL(server->getTLSOrigin() + "/file")));
    EXPECT_EQ(stream.response().version, HTTPVersion::http1);
    for (const std::string method : {"GET", "GET", "POST", "GET"}) {
        const URLResponse response = runUntilComplete(
            session.fetch({.url = URL(server->getTLSOrigin() + "/echo?a"), .method = method}));
        EXPECT_EQ(response.body.view(), "a");
        EXPECT_EQ(response.version, method == "GET" ? HTTPVersion::http2 : HTTPVersion::http1);
    }
    EXPECT_TRUE(runUntilComplete(readEntireBody(stream)) == contents.view());
}

TEST_F(NginxSession, LimitsBodyAfterDecompression) {
    const std::string contents(3'000'000, 'x');
    Data(contents).writeFile(server->getPath("file"));
    const URLSession session(options);
    for (const std::string& origin : {server->getHTTPOrigin(), server->getTLSOrigin()}) {
        const URL url(origin + "/gzip/file");
        const URLResponse response = runUntilComplete(session.fetch(url));
        EXPECT_EQ(response.headers.find("Content-Encoding"), "gzip");
        EXPECT_TRUE(response.body.view() == contents);
        EXPECT_ERROR(limitExceeded, "decompressed",
                     runUntilComplete(session.fetch({.url = url, .maxBodySize = 1'000'000})));
        EXPECT_TRUE(runUntilComplete(readEntireBody(runUntilComplete(session.openStream(url)))) == contents);
    }
}

TEST_F(NginxSession, ResumesCancelledDownload) {
    const Data contents = Data::adopt(createRandomBytes(8'000'000));
    contents.writeFile(server->getPath("file"));
    const URL url(server->getTLSOrigin() + "/file");
    const URLSession session(options);
    const auto progress = make<Progress>();
    Subscription downloading =
        spawn(session.download({.url = url, .progress = progress}, server->getPath("copy")));
    ASSERT_TRUE(loop.runUntil([&] { return progress->completedUnitCount() > 0; }, 60s));
    downloading.cancel();
    EXPECT_FALSE(std::filesystem::exists(server->getPath("copy")));
    EXPECT_EQ(runUntilComplete(session.download(url, server->getPath("copy"))).status, 206);
    EXPECT_TRUE(Data::readFile(server->getPath("copy")) == contents);
}

TEST_F(NginxSession, ConcurrentRequestsSurviveRetiredConnections) {
    const NginxServer limited("keepalive_requests 5; location /echo { return 200 $args; }");
    options.certificateAuthorityFile = limited.getPath("valid.pem");
    const URLSession session(options);
    std::vector<Task<URLResponse>> tasks;
    for (int index = 0; index < 24; ++index)
        tasks.push_back(session.fetch({.url = URL(limited.getTLSOrigin() + "/echo?a"),
                                       .method = index % 2 == 0 ? "PUT" : "POST",
                                       .body = Data("b")}));
    for (const URLResponse& response : runUntilComplete(whenAll(std::move(tasks))))
        EXPECT_EQ(response.body.view(), "a");
}

Task<> fetchEcho(URLSession session, std::string prefix, std::size_t index, std::size_t& completedCount) {
    const URL url(prefix + std::to_string(index));
    const URLResponse response = co_await session.fetch(url);
    EXPECT_EQ(response.body.view(), std::to_string(index));
    ++completedCount;
}

TEST_F(NginxSession, ThousandRequestsWithRandomCancellationLeakNothing) {
    Data::adopt(std::string(100'000, 'x')).writeFile(server->getPath("file"));
    loop.setErrorHandler(
        [](const std::exception_ptr& error) { EXPECT_NO_THROW(std::rethrow_exception(error)); });
    options.retry.maxAttempts = 1;
    const auto descriptorCount = countOpenDescriptors();
    std::mt19937 random(1);
    for (const std::string& origin : {server->getHTTPOrigin(), server->getTLSOrigin()}) {
        SCOPED_TRACE(origin);
        const URLSession session(options);
        std::vector<Subscription> tasks;
        std::vector<std::size_t> cancelledIndexes;
        std::size_t completedCount = 0;
        for (std::size_t index = 0; index < 1000; ++index) {
            const bool isCancelled = random() % 2 == 0;
            const bool stalls = isCancelled && random() % 8 == 0;
            tasks.push_back(spawn(
                fetchEcho(session, origin + (stalls ? "/slow/file?" : "/echo?"), index, completedCount)));
            if (isCancelled)
                cancelledIndexes.push_back(index);
        }
        std::ranges::shuffle(cancelledIndexes, random);
        for (const std::size_t index : cancelledIndexes) {
            if (random() % 16 == 0)
                loop.runFor(200us);
            tasks[index].cancel();
        }
        ASSERT_TRUE(
            loop.runUntil([&] { return std::ranges::none_of(tasks, &Subscription::isActive); }, 120s));
        EXPECT_GE(completedCount, tasks.size() - cancelledIndexes.size());
        EXPECT_LT(completedCount, tasks.size());
    }
    EXPECT_EQ(countOpenDescriptors(), descriptorCount);
}

} // namespace
