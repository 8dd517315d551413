#pragma once

/// \file
/// An HTTP client for tasks.

#include <carob/Archiving/JSON.h>
#include <carob/Networking/ResponseStream.h>
#include <carob/Networking/URLSessionOptions.h>

namespace carob {

namespace detail {

class SessionOwner;

// GCC warns about the frame of a coroutine template whose argument is a local or unnamed-namespace type.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wsubobject-linkage"
#endif
template <class T> Task<Mapped<T>> decodeJSONResponse(Task<URLResponse> fetching, MappingOptions options) {
    const URLResponse response = co_await fetching;
    try {
        co_return fromJSON<T>(response.body, options);
    } catch (Error& error) {
        error.setFile(redactURL(response.url.description()));
        throw;
    }
}
#pragma GCC diagnostic pop

} // namespace detail

/// Sends HTTP requests from a run loop, and shares connections and cookies between them. A request starts
/// when its task is awaited, and cancelling the task cancels it.
///
/// Certificates and host names are verified. Only `http` and `https` URLs are requested or followed. A
/// redirect to another origin drops the credentials and the custom header fields.
///
/// Ownership: copies share one session, which lasts until they and its tasks are destroyed.
/// Threads: await its tasks and call its cookie functions on the thread that created it. Tasks may be
/// cancelled, and copies destroyed, on any thread.
/// Errors, which name the URL: invalidArgument for an invalid URL, method or header field; unsupported for
/// another scheme; io for a connection, TLS or protocol failure; timedOut; limitExceeded for too large a
/// response or too many redirects; cancelled; invalidState on another thread.
class CAROB_EXPORT URLSession {
public:
    /// Creates a session with the default options, on this thread's loop.
    URLSession() : URLSession(URLSessionOptions()) {}

    /// Creates a session on this thread's loop. Errors: invalidArgument, naming the option.
    explicit URLSession(URLSessionOptions options);

    /// Shares the session of `other`. There is no move, so a URLSession is never empty.
    URLSession(const URLSession& other) noexcept = default;

    /// Shares the session of `other`.
    URLSession& operator=(const URLSession& other) noexcept = default;

    /// Returns the response with its body, whatever its status.
    Task<URLResponse> fetch(URLRequest request) const;

    /// Sends a GET request for `url`, and returns the response with its body, whatever its status.
    Task<URLResponse> fetch(const URL& url) const { return fetch(URLRequest{.url = url}); }

    /// Returns the response's JSON body as a `T` or, for a model, a `Ref<T>`.
    /// Errors: HTTPError for a status outside 200 to 299; those of fromJSON().
    template <class T>
    Task<detail::Mapped<T>> fetchJSON(URLRequest request, const MappingOptions& options = {}) const {
        return detail::decodeJSONResponse<T>(exchangeJSON(std::move(request), std::nullopt), options);
    }

    /// Sends a GET request for `url`, and returns the JSON body as a `T` or, for a model, a `Ref<T>`.
    /// Errors: HTTPError for a status outside 200 to 299; those of fromJSON().
    template <class T>
    Task<detail::Mapped<T>> fetchJSON(const URL& url, const MappingOptions& options = {}) const {
        return fetchJSON<T>(URLRequest{.url = url}, options);
    }

    /// Sends `model` as the JSON body of `request`, whose method becomes POST if it is GET. Returns the
    /// URLResponse or, if `T` is given, its JSON body as a `T`. `options` applies in both directions.
    /// Errors: HTTPError for a status outside 200 to 299; those of toJSON() and fromJSON().
    template <class T = void, class Model>
    auto postJSON(URLRequest request, const Model& model, const MappingOptions& options = {}) const {
        Task<URLResponse> posting = exchangeJSON(
            std::move(request),
            toJSON(model, {.keys = options.keys, .dates = options.dates, .limits = options.limits}));
        if constexpr (std::is_void_v<T>)
            return posting;
        else
            return detail::decodeJSONResponse<T>(std::move(posting), options);
    }

    /// Posts `model` to `url` as JSON. Returns the URLResponse or, if `T` is given, its JSON body as a `T`.
    /// Errors: HTTPError for a status outside 200 to 299; those of toJSON() and fromJSON().
    template <class T = void, class Model>
    auto postJSON(const URL& url, const Model& model, const MappingOptions& options = {}) const {
        return postJSON<T>(URLRequest{.url = url}, model, options);
    }

    /// Returns once the final response's headers have arrived, whatever its status. The body has no size
    /// limit, and a failure within it is not retried.
    Task<ResponseStream> openStream(URLRequest request) const;

    /// Sends a GET request for `url`, and returns once the final response's headers have arrived.
    Task<ResponseStream> openStream(const URL& url) const { return openStream(URLRequest{.url = url}); }

    /// Writes the body to `<path>.partial`, and then replaces `path` atomically and durably. An interrupted
    /// GET continues from the partial file, in a retry or a later call, if the server confirms that the
    /// resource is unchanged. Returns the last response, without its body.
    /// Errors: HTTPError for a status outside 200 to 299; io, naming the file; conflict if another download
    /// is writing `path`. The file at `path` is then unchanged.
    Task<URLResponse> download(URLRequest request, std::filesystem::path path,
                               DownloadOptions options = {}) const;

    /// Downloads `url` to `path` with a GET request.
    Task<URLResponse> download(const URL& url, std::filesystem::path path,
                               DownloadOptions options = {}) const {
        return download(URLRequest{.url = url}, std::move(path), options);
    }

    /// Makes every transfer that is in progress or waiting fail with cancelled. The session remains usable.
    void cancelAllRequests() const;

    /// Returns the stored cookies.
    [[nodiscard]] std::vector<HTTPCookie> cookies() const;

    /// Stores `cookie`, replacing one with the same name, domain and path. Errors: invalidArgument for an
    /// empty name or domain, a control character or a semicolon; invalidState unless `storesCookies` is set.
    void setCookie(const HTTPCookie& cookie) const;

    /// Empties the cookie store.
    void removeAllCookies() const;

private:
    Task<URLResponse> exchangeJSON(URLRequest request, std::optional<std::string> body) const;

    std::shared_ptr<detail::SessionOwner> owner_;
};

} // namespace carob
