#pragma once

#include "Transfers/SessionCore.h"

namespace carob::detail {

/// Implements URLSession::download().
Task<URLResponse> downloadToFile(std::shared_ptr<SessionOwner> session, URLRequest request, std::string path,
                                 DownloadOptions options);

} // namespace carob::detail
