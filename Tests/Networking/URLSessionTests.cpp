#include "ScriptedServer.h"

#include "Support/TemporaryDirectory.h"

#include <filesystem>

#include <fcntl.h>
#include <sys/stat.h>

using namespace carob;
using namespace carob::test;
using namespace std::chrono_literals;
using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

namespace {

struct ScriptedSession : testing::Test {
    URLResponse fetch(URLRequest request) const {
        return runUntilComplete(session.fetch(std::move(request)));
    }

    RunLoop loop;
    URLSession session{createSessionOptions()};
};

class FeedEntry : public Object {
    CAROB_CLASS(FeedEntry, Object)
public:
    CAROB_PROPERTY(title, std::string);
};

TEST_F(ScriptedSession, SendsMethodsHeadersAndBodies) {
    const ScriptedServer server({buildReply(200)});
    fetch({.url = server.getURL("/a b/é%41?q=é"),
           .method = "PROPFIND",
           .headers = {{"X-Empty", ""}, {"X-A", "1"}},
           .body = Data(std::string_view("a\0b", 3)),
           .credentials = HTTPCredentials{"user", "secret"}});
    for (const char* method : {"HEAD", "POST", "GET", "DELETE"})
        fetch({.url = server.getURL(), .method = method});
    fetch({.url = server.getURL(), .method = "PUT", .bodyProvider = createBodyProvider({"ab", "", "c"})});
    fetch({.url = server.getURL(),
           .method = "POST",
           .bodyProvider = createBodyProvider({"ab", "c"}),
           .bodySize = 3});
    fetch({.url = server.getURL(), .body = Data("query")});

    const auto requests = server.getRequests();
    ASSERT_EQ(requests.size(), 8U);
    EXPECT_THAT(requests[0],
                AllOf(testing::ContainsRegex("^PROPFIND /a%20b/%[Cc]3%[Aa]9%41\\?q=%[Cc]3%[Aa]9 HTTP/1.1"),
                      HasSubstr("\r\nX-Empty:\r\nX-A: 1\r\n"), HasSubstr("Basic dXNlcjpzZWNyZXQ="),
                      HasSubstr("application/octet-stream"), EndsWith(std::string("\r\n\r\na\0b", 7))));
    EXPECT_THAT(requests[1],
                AllOf(StartsWith("HEAD / "), Not(HasSubstr("Authorization")), Not(HasSubstr("X-A"))));
    EXPECT_THAT(requests[2],
                AllOf(StartsWith("POST / "), HasSubstr("Content-Length: 0"), Not(HasSubstr("Content-Type"))));
    EXPECT_THAT(requests[3], AllOf(StartsWith("GET / "), Not(HasSubstr("Content-Length"))));
    EXPECT_THAT(requests[4], StartsWith("DELETE / "));
    EXPECT_THAT(requests[5], AllOf(StartsWith("PUT / "), EndsWith("2\r\nab\r\n1\r\nc\r\n0\r\n\r\n")));
    EXPECT_THAT(requests[6], AllOf(HasSubstr("Content-Length: 3"), EndsWith("\r\nabc")));
    EXPECT_THAT(requests[7], AllOf(StartsWith("GET / "), EndsWith("\r\nquery")));
}

TEST_F(ScriptedSession, CachedOriginDoesNotChangeTheTarget) {
    const ScriptedServer server({buildReply(404)});
    const ScriptedServer otherServer({buildReply(200)});
    const auto describeTarget = [&](const URLSession& client, const URL& url) {
        EXPECT_EQ(runUntilComplete(client.fetch(url)).status, 404);
        return server.getRequests().back();
    };
    for (const char* suffix : {"/", "", "?a/b", "/a?", "/a#b", "/a/../b/./c", "//a", "/%2f%zz?q=a+b",
                               "/a b?c d", "/é", "/a@b:c\\d"})
        EXPECT_EQ(describeTarget(session, server.getURL(suffix)),
                  describeTarget(URLSession(createSessionOptions()), server.getURL(suffix)));
    // The URL starts with the text of the cached origin, which is its user name and password.
    EXPECT_EQ(fetch({.url = server.getURL("@" + otherServer.getOrigin().substr(7) + "/")}).status, 200);
}

TEST_F(ScriptedSession, ParsesInterimResponsesFoldedFieldsAndTrailers) {
    const ScriptedServer server(
        {{"HTTP/1.1 103 Early Hints\r\nLink: a\r\n\r\nHTTP/1.1 404 Not Found\r\nX-A: 1\r\n 2\r\n"
          "x-a:3\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nno\r\n0\r\nX-A: trailer\r\n\r\n"}});
    const URLResponse response = fetch({.url = server.getURL()});
    EXPECT_EQ(response.status, 404);
    EXPECT_EQ(response.body.view(), "no");
    EXPECT_EQ(response.headers.findAll("X-A"), (std::vector<std::string>{"1 2", "3"}));
    EXPECT_FALSE(response.headers.contains("Link"));
}

TEST_F(ScriptedSession, RejectsInvalidRequestsBeforeSending) {
    const ScriptedServer server({buildReply(200)});
    const URL url = server.getURL();
    const std::pair<URLRequest, const char*> cases[]{
        {{.url = url, .headers = {{"X-A", "1\r\nX-B: 2"}}}, "header X-A contains a line break"},
        {{.url = url, .headers = {{"X-A", "1\n"}}}, "'\\n', at offset 1"},
        {{.url = url, .headers = {{"X-A\nX-B", "1"}}}, "not an HTTP token"},
        {{.url = url, .headers = {{"Content-Length", "5"}}}, "the size of the body is 0"},
        {{.url = url, .method = "GET / HTTP/1.1\r\n"}, "not an HTTP token"},
        {{.url = url, .method = "HEAD", .body = Data("a")}, "HEAD"},
        {{.url = URL("/relative")}, "expected an absolute http or https URL"},
        {{}, "url is empty"}};
    for (const auto& [request, message] : cases)
        EXPECT_ERROR(invalidArgument, message, fetch(request));
    const TemporaryDirectory directory;
    EXPECT_ERROR(unsupported, "the scheme is \"file\"",
                 fetch({.url = URL::fromFilePath(directory / "file")}));
    EXPECT_ERROR(invalidArgument, "userAgent", URLSession({.userAgent = "a\nb"}));
    EXPECT_TRUE(server.getRequests().empty());
    EXPECT_ERROR(
        invalidArgument, "returned 2 bytes, but bodySize is 3",
        fetch({.url = url, .method = "PUT", .bodyProvider = createBodyProvider({"ab"}), .bodySize = 3}));
    for (const unsigned size : {0U, 2U})
        EXPECT_ERROR(invalidArgument, "but bodySize is",
                     fetch({.url = url,
                            .method = "PUT",
                            .bodyProvider = createBodyProvider({"ab", "c"}),
                            .bodySize = size}));
    EXPECT_TRUE(server.getRequests().empty());
}

TEST_F(ScriptedSession, ReportsCutOffAndMalformedReplies) {
    for (const char* bytes :
         {"", "not HTTP\r\n\r\n", "HTTP/1.1 200 OK\r\nX-A: 1\r\n", "HTTP/1.1 100 Continue\r\n\r\n",
          "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nabc", "HTTP/1.1 200 OK\r\nContent-Length: -5\r\n\r\n",
          "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n",
          "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n",
          "HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nContent-Length: 8\r\n\r\nnot gzip"}) {
        SCOPED_TRACE(bytes);
        const ScriptedServer server({{bytes, true}});
        EXPECT_ERROR(io, server.getOrigin() + "/path: ", fetch({.url = server.getURL("/path?secret")}));
        EXPECT_ERROR(io, "",
                     runUntilComplete(readEntireBody(runUntilComplete(session.openStream(server.getURL())))));
    }
}

TEST_F(ScriptedSession, ClosedIdleConnectionsCauseNoEvents) {
    const ScriptedServer server({buildReply(200, "0"),
                                 {buildReply(200, "1").bytes, true},
                                 buildReply(200, "2"),
                                 {buildReply(200, "3", "Connection: close\r\n").bytes, true},
                                 buildReply(200, "4")});
    std::vector<int> duplicates;
    for (int index = 0; index < 5; ++index) {
        EXPECT_EQ(fetch({.url = server.getURL(), .retry = RetryPolicy{.maxAttempts = 1}}).body.view(),
                  std::to_string(index));
        // As in a child process, a duplicate keeps a socket's epoll registration after the socket is closed.
        for (int descriptor = 3; descriptor < 100; ++descriptor)
            if (struct stat status{}; ::fstat(descriptor, &status) == 0 && S_ISSOCK(status.st_mode))
                duplicates.push_back(::fcntl(descriptor, F_DUPFD_CLOEXEC, 100));
        int iterationCount = 0;
        loop.runUntil([&] { return ++iterationCount == 0; }, 10ms);
        EXPECT_LT(iterationCount, 20) << index;
    }
    std::ranges::for_each(duplicates, ::close);
}

TEST_F(ScriptedSession, LimitsResponseSize) {
    std::string fields;
    for (int index = 0; index < 300; ++index)
        fields += "X-A: " + std::string(1000, 'a') + "\r\n";
    const ScriptedServer server({buildReply(200, "12345"),
                                 {"HTTP/1.1 200 OK\r\nContent-Length: 99999999999\r\n\r\n"},
                                 {"HTTP/1.1 200 OK\r\n\r\n123456"},
                                 buildReply(200, "", fields)});
    const URLRequest request{.url = server.getURL(), .maxBodySize = 5};
    EXPECT_EQ(fetch(request).body.view(), "12345");
    EXPECT_ERROR(limitExceeded, "99999999999 bytes, and maxBodySize is 5", fetch(request));
    EXPECT_ERROR(limitExceeded, "exceeds maxBodySize (5 bytes)", fetch(request));
    EXPECT_ERROR(limitExceeded, "headers exceed", fetch(request));
}

TEST_F(ScriptedSession, RedirectToAnotherOriginDropsCredentialsAndCustomHeaders) {
    const ScriptedServer other({buildReply(200, "done")});
    const ScriptedServer server({buildRedirectReply(307, "next page"),
                                 buildRedirectReply(308, other.getOrigin().substr(5) + "/end")});
    URLSessionOptions options = createSessionOptions();
    options.headers = {{"X-Session", "secret"}};
    session = URLSession(options);
    const URLResponse response =
        fetch({.url = URL("http://user:secret@" + server.getOrigin().substr(7) + "/a/b"),
               .method = "POST",
               .headers = {{"X-Key", "secret"}, {"Cookie", "a=secret"}, {"Content-Type", "text/plain"}},
               .body = Data("body")});
    EXPECT_EQ(response.url, other.getURL("/end"));
    EXPECT_THAT(server.getRequests().at(1),
                AllOf(StartsWith("POST /a/next%20page "), HasSubstr("Authorization"), HasSubstr("X-Key"),
                      HasSubstr("X-Session")));
    fetch({.url = server.getURL(), .credentials = HTTPCredentials{"user", "secret"}});
    EXPECT_THAT(other.getRequests().at(0), AllOf(HasSubstr("text/plain"), EndsWith("body")));
    EXPECT_THAT(other.getRequests(),
                testing::Each(AllOf(Not(HasSubstr("secret")), Not(HasSubstr("Authorization")))));
}

TEST_F(ScriptedSession, AppliesRedirectRules) {
    for (const auto& [status, method, expected] :
         {std::tuple(301, "POST", "GET"), {302, "PUT", "PUT"}, {303, "PUT", "GET"}}) {
        const ScriptedServer server({buildRedirectReply(status, "/next"), buildReply(200)});
        fetch({.url = server.getURL(), .method = method, .body = Data("body")});
        EXPECT_THAT(server.getRequests().at(1), StartsWith(expected));
        EXPECT_EQ(server.getRequests().at(1).ends_with("body"), status == 302);
    }
    const ScriptedServer cycle({buildRedirectReply(307, "/")});
    EXPECT_ERROR(limitExceeded, "maxRedirects (20)", fetch({.url = cycle.getURL()}));
    EXPECT_EQ(fetch({.url = cycle.getURL(), .followsRedirects = false}).status, 307);
    EXPECT_ERROR(unsupported, "cannot be sent again",
                 fetch({.url = cycle.getURL(), .method = "PUT", .bodyProvider = createBodyProvider({"a"})}));

    const TemporaryDirectory directory;
    for (const std::string& location :
         {"file://" + directory / "file", "ftp" + cycle.getOrigin().substr(4)}) {
        const ScriptedServer server({buildRedirectReply(302, location)});
        EXPECT_ERROR(unsupported, "expected http or https", fetch({.url = server.getURL()}));
    }
}

TEST_F(ScriptedSession, RetriesOnlyIdempotentRequests) {
    const ScriptedServer flaky({{"", true}, buildReply(503), buildReply(200, "done")});
    EXPECT_EQ(fetch({.url = flaky.getURL()}).body.view(), "done");

    const ScriptedServer busy({buildReply(503)});
    const auto countAttempts = [&](URLRequest request) {
        const std::size_t previousCount = busy.getRequests().size();
        EXPECT_EQ(fetch(std::move(request)).status, 503);
        return busy.getRequests().size() - previousCount;
    };
    EXPECT_EQ(countAttempts({.url = busy.getURL()}), 3U);
    EXPECT_EQ(countAttempts({.url = busy.getURL(), .retry = RetryPolicy{.maxAttempts = 1}}), 1U);
    EXPECT_EQ(countAttempts({.url = busy.getURL(), .method = "POST"}), 1U);
    EXPECT_EQ(countAttempts({.url = busy.getURL(), .method = "POST", .isIdempotent = true}), 3U);

    const ScriptedServer closing({buildReply(200), {"", true}, buildReply(200)});
    fetch({.url = closing.getURL()});
    EXPECT_ERROR(io, "may have processed the POST",
                 fetch({.url = closing.getURL(), .method = "POST", .body = Data("a")}));
    EXPECT_EQ(closing.getRequests().size(), 2U);
}

TEST_F(ScriptedSession, HonorsRetryAfter) {
    for (const std::string fields :
         {"Retry-After: 50\r\n",
          "Date: Mon, 01 Jan 2001 00:00:00 GMT\r\nRetry-After: Mon, 01 Jan 2001 00:00:50 GMT\r\n"}) {
        const ScriptedServer server({buildReply(429, "", fields)});
        EXPECT_EQ(fetch({.url = server.getURL(), .retry = RetryPolicy{.maxDelay = 49s}}).status, 429);
        EXPECT_EQ(fetch({.url = server.getURL(), .timeout = 49s}).status, 429);
        EXPECT_EQ(server.getRequests().size(), 2U);

        Outcome<URLResponse> outcome;
        const Subscription waiting = spawn(storeOutcome(session.fetch(server.getURL()), outcome));
        loop.runFor(50ms);
        EXPECT_LE(server.getRequests().size(), 3U);
        session.cancelAllRequests();
        loop.runUntilIdle();
        EXPECT_ERROR(cancelled, "cancelAllRequests", outcome.take());
    }
}

TEST_F(ScriptedSession, TimesOutAndCancels) {
    const ScriptedServer server({{"HTTP/1.1 200 OK\r\nContent-Length: 10\r\n\r\nabc"}});
    EXPECT_ERROR(timedOut, "timeout of 0.02 s", fetch({.url = server.getURL(), .timeout = 20ms}));

    const auto progress = make<Progress>();
    const Subscription poll = loop.every(1ms, [&] {
        if (progress->completedUnitCount() == 3)
            progress->cancel();
    });
    EXPECT_ERROR(cancelled, "Progress", fetch({.url = server.getURL(), .progress = progress}));
    EXPECT_EQ(progress->totalUnitCount(), 10);

    URLSessionOptions options = createSessionOptions();
    options.idleTimeout = 10ms;
    session = URLSession(options);
    EXPECT_ERROR(timedOut, "idleTimeout of 0.01 s", fetch({.url = server.getURL()}));
}

TEST_F(ScriptedSession, MapsJSON) {
    const ScriptedServer server({buildReply(200, R"([{"title": "Walden"}])"),
                                 buildReply(201, R"({"title": "Emma"})"), buildReply(200, "{\"title\": []}"),
                                 buildReply(422, "no\ntitle")});
    const auto entries = runUntilComplete(session.fetchJSON<std::vector<Ref<FeedEntry>>>(server.getURL()));
    EXPECT_EQ(runUntilComplete(session.postJSON<FeedEntry>(server.getURL(), entries.at(0)))->title(), "Emma");
    EXPECT_THAT(server.getRequests().at(1),
                AllOf(StartsWith("POST"), HasSubstr("Content-Type: application/json"),
                      EndsWith(R"({"title":"Walden"})")));
    EXPECT_ERROR(typeMismatch, server.getOrigin(),
                 runUntilComplete(session.fetchJSON<FeedEntry>(server.getURL())));
    try {
        runUntilComplete(session.postJSON({.url = server.getURL("/?key=secret"), .method = "PUT"}, entries));
        ADD_FAILURE() << "no HTTPError";
    } catch (const HTTPError& error) {
        EXPECT_EQ(error.status(), 422);
        EXPECT_EQ(error.body().view(), "no\ntitle");
        EXPECT_EQ(error.what(),
                  server.getOrigin() +
                      R"(/: the HTTP status is 422, expected 200 to 299; the body is "no\ntitle")");
    }
}

TEST_F(ScriptedSession, StoresCookies) {
    const ScriptedServer server(
        {buildReply(302, "", "Set-Cookie: a=1; HttpOnly\r\nLocation: /next\r\n"), buildReply(200)});
    session.setCookie({.name = "b", .value = "2", .domain = "127.0.0.1"});
    fetch({.url = server.getURL()});
    EXPECT_THAT(server.getRequests().at(1), AllOf(HasSubstr("a=1"), HasSubstr("b=2")));
    ASSERT_EQ(session.cookies().size(), 2U);
    EXPECT_EQ(session.cookies()[1].domain, "127.0.0.1");
    runUntilComplete(URLSession(createSessionOptions()).fetch(server.getURL()));
    session.removeAllCookies();
    fetch({.url = server.getURL()});
    EXPECT_THAT(server.getRequests().at(2) + server.getRequests().at(3), Not(HasSubstr("Cookie")));
}

TEST_F(ScriptedSession, UsesProxy) {
    const ScriptedServer server({buildReply(200, "direct")});
    const ScriptedServer proxy({buildReply(200, "proxied"), buildReply(403)});
    URLSessionOptions options = createSessionOptions();
    options.proxy = proxy.getOrigin();
    session = URLSession(options);
    EXPECT_EQ(fetch({.url = server.getURL()}).body.view(), "proxied");
    EXPECT_ERROR(
        io, "403",
        fetch({.url = URL("https" + server.getOrigin().substr(4)), .headers = {{"X-Key", "secret"}}}));
    EXPECT_THAT(proxy.getRequests().at(0), StartsWith("GET " + server.getOrigin()));
    EXPECT_THAT(proxy.getRequests().at(1), AllOf(StartsWith("CONNECT 127.0.0.1:"), Not(HasSubstr("secret"))));
    options.proxyExclusions = "127.0.0.1";
    EXPECT_EQ(runUntilComplete(URLSession(options).fetch(server.getURL())).body.view(), "direct");
}

TEST(SessionEnvironment, LoopbackBypassesProxyVariables) {

    const RunLoop loop;

    const LoopbackListener unresponsiveProxy;
    ::setenv("http_proxy", unresponsiveProxy.getOrigin("http").c_str(), 1);
    ::unsetenv("no_proxy");
    ::unsetenv("NO_PROXY");
    const ScriptedServer server({buildReply(200, "direct")});
    EXPECT_EQ(runUntilComplete(URLSession({.timeout = 30s}).fetch(server.getURL())).body.view(), "direct");
    ::unsetenv("http_proxy");
}

TEST_F(ScriptedSession, UnreadStreamPausesTransfer) {
    const std::string body(48 << 20, 'x');
    const ScriptedServer server({buildReply(200, body)});
    const ResponseStream stream =
        runUntilComplete(session.openStream({.url = server.getURL(), .maxBodySize = 1}));
    loop.runFor(150ms);
    EXPECT_LT(server.getSentByteCount(), body.size());
    const std::size_t bufferedSize = runUntilComplete(stream.read())->size();
    EXPECT_LT(bufferedSize, 2U << 20U);
    EXPECT_EQ(bufferedSize + runUntilComplete(readEntireBody(stream)).size(), body.size());
}

TEST(SessionLifetime, OutlivesLoopAndRejectsOtherThreads) {
    const ScriptedServer server({{"HTTP/1.1 200 OK\r\nContent-Length: 10\r\n\r\n"}});
    std::optional<RunLoop> loop(std::in_place);
    const URLSession session(createSessionOptions());
    std::optional released = runUntilComplete(URLSession(createSessionOptions()).openStream(server.getURL()));
    const ResponseStream stream = runUntilComplete(session.openStream(server.getURL()));
    std::thread([&] {
        EXPECT_ERROR(invalidState, "thread", runUntilComplete(session.fetch(server.getURL())));
        released.reset();
    }).join();
    loop->runUntilIdle();
    loop.emplace();
    EXPECT_ERROR(cancelled, "destroyed", runUntilComplete(stream.read()));
    EXPECT_ERROR(cancelled, "destroyed", runUntilComplete(session.fetch(server.getURL())));
}

struct ScriptedDownload : ScriptedSession {
    static ScriptedReply buildCutOffReply(std::string_view fields = "ETag: \"1\"\r\n") {
        return {std::format("HTTP/1.1 200 OK\r\n{}Content-Length: 10\r\n\r\n0123", fields), true};
    }
    void download(const ScriptedServer& server, unsigned maxAttempts, DownloadOptions options = {}) const {
        runUntilComplete(session.download({.url = server.getURL(), .retry = RetryPolicy{maxAttempts, 1ms}},
                                          path, options));
    }
    std::ptrdiff_t countFiles() const {
        return std::distance(std::filesystem::directory_iterator(directory.path()), {});
    }

    TemporaryDirectory directory;
    std::string path = directory / "file";
};

TEST_F(ScriptedDownload, ResumesOnlyTheSameResource) {
    const ScriptedReply replacement = buildReply(200, "abcdefghij", "ETag: \"2\"\r\n");
    const std::pair<ScriptedReply, std::string_view> cases[]{
        {buildReply(206, "456789", "ETag: \"1\"\r\nContent-Range: bytes 4-9/10\r\n"), "0123456789"},
        {buildReply(206, "efghij", "ETag: \"2\"\r\nContent-Range: bytes 4-9/10\r\n"), "abcdefghij"},
        {buildReply(206, "56789", "ETag: \"1\"\r\nContent-Range: bytes 5-9/10\r\n"), "abcdefghij"},
        {buildReply(416), "abcdefghij"},
        {replacement, "abcdefghij"}};
    for (const auto& [reply, expected] : cases) {
        for (const bool isInterrupted : {false, true}) {
            SCOPED_TRACE(reply.bytes);
            Data("old").writeFile(path);
            const ScriptedServer server({buildCutOffReply(), reply, replacement});
            if (isInterrupted) {
                EXPECT_ERROR(io, "6 bytes remaining", download(server, 1));
                EXPECT_EQ(Data::readFile(path).view(), "old");
            }
            download(server, 2);
            EXPECT_THAT(server.getRequests().at(1), HasSubstr("Range: bytes=4-\r\nIf-Range: \"1\"\r\n"));
            EXPECT_EQ(Data::readFile(path).view(), expected);
            EXPECT_EQ(countFiles(), 1);
        }
    }
}

TEST_F(ScriptedDownload, FailureLeavesOnlyTheOldFile) {
    Data("old").writeFile(path);
    EXPECT_ERROR(io, "remaining", download(ScriptedServer({buildCutOffReply("ETag: W/\"1\"\r\n")}), 2));
    EXPECT_ERROR(io, "remaining", download(ScriptedServer({buildCutOffReply()}), 1, {.isResumable = false}));
    EXPECT_ERROR(io, "status is 404, expected 200 to 299; the body is \"gone\"",
                 download(ScriptedServer({buildReply(404, "gone")}), 1));
    EXPECT_ERROR(io, "no range was requested", download(ScriptedServer({buildReply(206, "part")}), 1));
    EXPECT_ERROR(limitExceeded, "maxFileSize (9 bytes)",
                 download(ScriptedServer({buildCutOffReply()}), 1, {.maxFileSize = 9}));
    EXPECT_EQ(Data::readFile(path).view(), "old");
    EXPECT_EQ(countFiles(), 1);
}

TEST_F(ScriptedDownload, KeepsModeAndLinkAndExcludesOtherDownloads) {
    Data("old").writeFile(directory / "target");
    std::filesystem::permissions(directory / "target", std::filesystem::perms(0640));
    std::filesystem::create_symlink("target", path);
    const ScriptedServer server(
        {{"HTTP/1.1 200 OK\r\nContent-Length: 10\r\n\r\n0123"}, buildReply(200, "new")});
    const auto progress = make<Progress>();
    Subscription stalled = spawn(session.download({.url = server.getURL(), .progress = progress}, path));
    ASSERT_TRUE(loop.runUntil([&] { return progress->completedUnitCount() == 4; }, 60s));
    EXPECT_ERROR(conflict, "another download", download(server, 1));
    stalled.cancel();
    download(server, 1);
    EXPECT_EQ(Data::readFile(directory / "target").view(), "new");
    EXPECT_EQ(std::filesystem::status(path).permissions(), std::filesystem::perms(0640));
    EXPECT_EQ(countFiles(), 2);
}

} // namespace
