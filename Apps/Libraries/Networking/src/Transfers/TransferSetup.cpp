/// \file
/// Translates a TransferRequest to libcurl's options.

#include "Messages/FieldSyntax.h"
#include "Transfer.h"

namespace carob::detail {

void Transfer::configureHandle() {
    CURL* easy = easy_.get();
    setOption(easy, CURLOPT_PRIVATE, this);
    setOption(easy, CURLOPT_ERRORBUFFER, errorText_);
    setOption(easy, CURLOPT_URL, request_.target.url.c_str());
    const auto& credentials = request_.credentials;
    setOption(easy, CURLOPT_USERNAME, credentials ? credentials->user.c_str() : nullptr);
    setOption(easy, CURLOPT_PASSWORD, credentials ? credentials->password.c_str() : nullptr);
    if (const auto& certificate = session_.options.clientCertificateFile; !certificate.empty())
        setOption(easy, CURLOPT_SSLCERT, request_.isOriginalOrigin ? certificate.c_str() : nullptr);
    if (!session_.options.proxy) // A null list selects the variable `no_proxy`.
        setOption(easy, CURLOPT_NOPROXY, request_.target.isLoopback ? "*" : nullptr);
    // Concurrent requests wait for the first TLS handshake, which shows whether they can share its
    // connection.
    const bool mayMultiplex = request_.mayMultiplex();
    setOption(easy, CURLOPT_PIPEWAIT, long{mayMultiplex});
    setOption(easy, CURLOPT_HTTP_VERSION,
              long{mayMultiplex ? CURL_HTTP_VERSION_2TLS : CURL_HTTP_VERSION_1_1});
    configureMessage();
    installCallbacks();
}

void Transfer::configureMessage() {
    CURL* easy = easy_.get();
    const std::string& method = request_.method;
    const bool sendsBody = request_.hasStreamedBody || !request_.body.empty() || method == "POST" ||
                           method == "PUT" || method == "PATCH";
    setOption(easy, CURLOPT_HTTPGET, 1L); // Also clears CURLOPT_NOBODY.
    if (method == "HEAD") {
        setOption(easy, CURLOPT_NOBODY, 1L);
    } else if (request_.hasStreamedBody) {
        setOption(easy, CURLOPT_POSTFIELDS, nullptr); // Selects POST with the read callback.
        // For a size of 0 libcurl would not read, and so a chunk beyond that size would go unnoticed.
        const auto size = static_cast<curl_off_t>(request_.streamedBodySize.value_or(0));
        setOption(easy, CURLOPT_POSTFIELDSIZE_LARGE, size != 0 ? size : curl_off_t{-1});
    } else if (sendsBody) {
        setOption(easy, CURLOPT_POSTFIELDS, request_.body.empty() ? "" : request_.body.view().data());
        setOption(easy, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request_.body.size()));
    }
    setOption(easy, CURLOPT_CUSTOMREQUEST, method == (sendsBody ? "POST" : "GET") ? nullptr : method.c_str());

    // libcurl omits a field that is given as `Name:`, and sends an empty value for `Name;`.
    curl_slist* lastLine = nullptr;
    const auto appendLine = [&](const std::string& line) {
        curl_slist* created = requireAllocation(curl_slist_append(nullptr, line.c_str()));
        lastLine ? void(lastLine->next = created) : headerList_.reset(created);
        lastLine = created;
    };
    for (const auto& [name, untrimmedValue] : request_.headers) {
        const std::string_view value = trimFieldValue(untrimmedValue);
        appendLine(value.empty() ? name + ';' : (name + ": ").append(value));
    }
    if (sendsBody && !request_.headers.contains("Content-Type"))
        appendLine(request_.hasStreamedBody || !request_.body.empty()
                       ? "Content-Type: application/octet-stream"
                       : "Content-Type:");
    if (sendsBody && !request_.headers.contains("Expect"))
        appendLine("Expect:"); // Waiting for `100 Continue` costs a second with a server that omits it.
    setOption(easy, CURLOPT_HTTPHEADER, headerList_.get());
}

} // namespace carob::detail
