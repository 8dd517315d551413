#pragma once

#include <curl/curl.h>

#include <memory>
#include <type_traits>

namespace carob::detail {

template <auto Release> struct CurlDeleter {
    template <class T> void operator()(T* pointer) const noexcept { Release(pointer); }
};

using EasyHandle = std::unique_ptr<CURL, CurlDeleter<curl_easy_cleanup>>;
using MultiHandle = std::unique_ptr<CURLM, CurlDeleter<curl_multi_cleanup>>;
using ShareHandle = std::unique_ptr<CURLSH, CurlDeleter<curl_share_cleanup>>;
using CurlList = std::unique_ptr<curl_slist, CurlDeleter<curl_slist_free_all>>;

/// Throws an unsupported Error that names `option`.
[[noreturn]] void throwOptionError(CURLoption option, CURLcode code);

/// Sets an option, so that a security setting cannot fail unnoticed. Errors: unsupported.
template <class T> void setOption(CURL* easy, CURLoption option, T value) {
    static_assert(std::is_pointer_v<T> || std::is_null_pointer_v<T> || std::is_same_v<T, long> ||
                  std::is_same_v<T, curl_off_t>);
    if (const CURLcode code = curl_easy_setopt(easy, option, value); code != CURLE_OK)
        throwOptionError(option, code);
}

/// Returns `pointer`, the result of a libcurl function that allocates. Errors: std::bad_alloc if it is null.
template <class T> T* requireAllocation(T* pointer) {
    if (!pointer)
        throw std::bad_alloc();
    return pointer;
}

} // namespace carob::detail
