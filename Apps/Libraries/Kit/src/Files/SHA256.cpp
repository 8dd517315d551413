#include <carob/Kit/SHA256.h>

#include "IOTask.h"
#include "Support/Files.h"
#include "Support/UniqueDescriptor.h"

#include <carob/Runtime/Error.h>

#include <openssl/evp.h>

namespace carob {
namespace {

void checkDigestStatus(int status) {
    if (status != 1)
        throw Error(ErrorCode::unsupported,
                    "OpenSSL cannot compute SHA-256; check its provider configuration");
}

} // namespace

struct [[gnu::visibility("hidden")]] SHA256Hasher::State {
    std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context{EVP_MD_CTX_new(), &EVP_MD_CTX_free};
};

SHA256Hasher::SHA256Hasher() : state_(std::make_unique<State>()) {
    if (!state_->context)
        throw std::bad_alloc();
    checkDigestStatus(EVP_DigestInit_ex2(state_->context.get(), EVP_sha256(), nullptr));
}

SHA256Hasher::~SHA256Hasher() = default;

void SHA256Hasher::update(std::string_view bytes) {
    checkDigestStatus(EVP_DigestUpdate(state_->context.get(), bytes.data(), bytes.size()));
}

Data SHA256Hasher::finish() {
    std::uint8_t digest[EVP_MAX_MD_SIZE];
    unsigned size = 0;
    checkDigestStatus(EVP_DigestFinal_ex(state_->context.get(), digest, &size));
    checkDigestStatus(EVP_DigestInit_ex2(state_->context.get(), nullptr, nullptr));
    return Data(std::span<const std::uint8_t>(digest, size));
}

Data computeSHA256(std::string_view bytes) {
    SHA256Hasher hasher;
    hasher.update(bytes);
    return hasher.finish();
}

Data computeFileSHA256(const std::filesystem::path& path, const std::stop_token& stopToken) {
    const auto throwReadError = [&](int errorNumber) {
        throw Error(ErrorCode::io, "cannot read: " + std::generic_category().message(errorNumber),
                    {.file = path});
    };
    const std::string absolute = detail::makeAbsolutePath(path);
    const detail::UniqueDescriptor file(::open(absolute.c_str(), O_RDONLY | O_CLOEXEC));
    if (file.get() < 0)
        throwReadError(errno);
    constexpr std::size_t chunkSize = 131'072;
    const auto buffer = std::make_unique_for_overwrite<char[]>(chunkSize);
    SHA256Hasher hasher;
    while (!stopToken.stop_requested()) {
        const ssize_t count = ::read(file.get(), buffer.get(), chunkSize);
        if (count == 0)
            return hasher.finish();
        if (count > 0)
            hasher.update({buffer.get(), static_cast<std::size_t>(count)});
        else if (errno != EINTR)
            throwReadError(errno);
    }
    throw Error(ErrorCode::cancelled, "hashing was cancelled", {.file = path});
}

Task<Data> computeFileSHA256Async(std::filesystem::path path) {
    return detail::createIOTask([path = std::move(path)](const std::stop_token& stopToken) {
        return computeFileSHA256(path, stopToken);
    });
}

} // namespace carob
