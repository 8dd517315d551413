#pragma once

/// \file
/// SHA-256 digests of data and files. A digest has 32 bytes, and Data::hex() gives its usual text form.

#include <carob/Foundation/Data.h>
#include <carob/Notifications/Task.h>

#include <filesystem>

namespace carob {

/// Computes the SHA-256 digest of bytes that arrive in chunks.
///
/// Threads: use one hasher on one thread at a time. Errors: unsupported if OpenSSL does not provide SHA-256.
class CAROB_EXPORT SHA256Hasher final {
public:
    SHA256Hasher();
    SHA256Hasher(const SHA256Hasher&) = delete;
    SHA256Hasher& operator=(const SHA256Hasher&) = delete;
    ~SHA256Hasher();

    /// Appends `bytes` to the message.
    void update(std::string_view bytes);

    /// Appends `bytes` to the message.
    void update(const Data& bytes) { update(bytes.view()); }

    /// Returns the digest of the message, and starts an empty one.
    [[nodiscard]] Data finish();

private:
    struct State;
    const std::unique_ptr<State> state_;
};

/// Returns the SHA-256 digest of `bytes`.
CAROB_EXPORT [[nodiscard]] Data computeSHA256(std::string_view bytes);

/// Returns the SHA-256 digest of `bytes`.
[[nodiscard]] inline Data computeSHA256(const Data& bytes) {
    return computeSHA256(bytes.view());
}

/// Returns the SHA-256 digest of the file at `path`, which is read in chunks.
/// Errors: io, naming the file; invalidArgument for a zero byte in `path`; cancelled after a stop request.
CAROB_EXPORT [[nodiscard]] Data computeFileSHA256(const std::filesystem::path& path,
                                                  const std::stop_token& stopToken = {});

/// Runs computeFileSHA256() on the thread pool. Cancelling the task stops it after the current chunk.
CAROB_EXPORT Task<Data> computeFileSHA256Async(std::filesystem::path path);

} // namespace carob
