#pragma once

#include "Curl.h"

#include <carob/Networking/URLSessionOptions.h>

namespace carob::detail {

/// Creates and reuses the easy handles of a session, which have its options and share its cookies and TLS
/// sessions. A reused handle keeps the options of its previous transfer, so a transfer sets all that it uses.
class HandlePool {
public:
    /// `options` must outlive the pool, and the pool its handles.
    explicit HandlePool(const URLSessionOptions& options);

    [[nodiscard]] EasyHandle acquireHandle();
    void releaseHandle(EasyHandle easy) noexcept;

    [[nodiscard]] std::vector<HTTPCookie> listCookies();
    void setCookie(const HTTPCookie& cookie);
    void removeAllCookies();

private:
    void configureConnections(CURL* easy) const;

    const URLSessionOptions& options_;
    ShareHandle share_;
    std::vector<EasyHandle> idleHandles_;
};

} // namespace carob::detail
