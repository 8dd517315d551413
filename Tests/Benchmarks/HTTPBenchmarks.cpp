// GET requests for a file of 1 KB or 1 MB from nginx on loopback, 16 at a time over reused connections,
// through URLSession and through libcurl's multi interface. Both keep each response's headers and body.
#include "Peers/Workloads.h"
#include "Support/NginxServer.h"
#include "Support/TaskCompletion.h"

#include <carob/Networking.h>

#include <curl/curl.h>

namespace http_benchmarks {

using namespace carob;

constexpr int concurrency = 16;

struct ServedFile {
    explicit ServedFile(std::size_t size) : contents(size, 'x') {
        std::ofstream(server.getPath("file")) << contents;
        // Waits until nginx has started, so that no timed request does.
        const RunLoop loop;
        test::runUntilComplete(URLSession({.proxy = ""}).fetch(URL(url)));
    }

    const std::string contents;
    const test::NginxServer server;
    const std::string url = server.getHTTPOrigin() + "/file";
};

struct RequestCounts {
    int started = 0;
    int correct = 0;
};

Task<> fetchRepeatedly(const URLSession& session, const ServedFile& file, int batchSize,
                       RequestCounts& counts, int& runningCount) {
    const URL url(file.url);
    while (counts.started++ < batchSize) {
        const URLResponse response = co_await session.fetch(url);
        counts.correct += response.status == 200 && response.body.view() == file.contents;
    }
    --runningCount;
}

void fetchWithSession(benchmark::State& state, std::size_t fileSize, int batchSize) {
    const ServedFile file(fileSize);
    RunLoop loop;
    const URLSession session({.proxy = ""});
    loop.setErrorHandler([&](const std::exception_ptr&) { loop.stop(); });
    while (state.KeepRunningBatch(batchSize)) {
        RequestCounts counts;
        int runningCount = concurrency;
        std::vector<Subscription> tasks;
        for (int index = 0; index < concurrency; ++index)
            tasks.push_back(spawn(fetchRepeatedly(session, file, batchSize, counts, runningCount)));
        loop.runUntil([&] { return runningCount == 0; });
        peers::require(state, counts.correct == batchSize);
    }
}

struct CurlRequest {
    static std::size_t appendBytes(char* bytes, std::size_t, std::size_t size, void* text) {
        static_cast<std::string*>(text)->append(bytes, size);
        return size;
    }

    CurlRequest() {
        curl_easy_setopt(easy, CURLOPT_PRIVATE, this);
        curl_easy_setopt(easy, CURLOPT_PROXY, "");
        curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
        curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "");
        curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, &appendBytes);
        curl_easy_setopt(easy, CURLOPT_HEADERDATA, &headers);
        curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, &appendBytes);
        curl_easy_setopt(easy, CURLOPT_WRITEDATA, &body);
    }
    CurlRequest(const CurlRequest&) = delete;
    CurlRequest& operator=(const CurlRequest&) = delete;
    ~CurlRequest() { curl_easy_cleanup(easy); }

    void start(CURLM* multi, const std::string& url) {
        headers.clear();
        body.clear();
        curl_easy_setopt(easy, CURLOPT_URL, url.c_str());
        curl_multi_add_handle(multi, easy);
    }

    CURL* const easy = curl_easy_init();
    std::string headers;
    std::string body;
};

void fetchWithCurl(benchmark::State& state, std::size_t fileSize, int batchSize) {
    const ServedFile file(fileSize);
    CURLM* multi = curl_multi_init();
    curl_multi_setopt(multi, CURLMOPT_MAXCONNECTS, long{concurrency});
    CurlRequest requests[concurrency];
    while (state.KeepRunningBatch(batchSize)) {
        RequestCounts counts{.started = concurrency};
        for (CurlRequest& request : requests)
            request.start(multi, file.url);
        for (int finishedCount = 0, ignored = 0; finishedCount < batchSize;) {
            curl_multi_poll(multi, nullptr, 0, 1000, nullptr);
            curl_multi_perform(multi, &ignored);
            while (const CURLMsg* message = curl_multi_info_read(multi, &ignored)) {
                void* owner = nullptr;
                long status = 0;
                curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &owner);
                curl_easy_getinfo(message->easy_handle, CURLINFO_RESPONSE_CODE, &status);
                auto& request = *static_cast<CurlRequest*>(owner);
                counts.correct +=
                    message->data.result == CURLE_OK && status == 200 && request.body == file.contents;
                ++finishedCount;
                curl_multi_remove_handle(multi, request.easy);
                if (counts.started++ < batchSize)
                    request.start(multi, file.url);
            }
        }
        peers::require(state, counts.correct == batchSize);
    }
    curl_multi_cleanup(multi);
}

BENCHMARK_CAPTURE(fetchWithSession, , 1024, 1024)->Name("http_get/carob");
BENCHMARK_CAPTURE(fetchWithCurl, , 1024, 1024)->Name("http_get/libcurl");
BENCHMARK_CAPTURE(fetchWithSession, , 1'048'576, 64)->Name("http_get_large/carob");
BENCHMARK_CAPTURE(fetchWithCurl, , 1'048'576, 64)->Name("http_get_large/libcurl");

} // namespace http_benchmarks
