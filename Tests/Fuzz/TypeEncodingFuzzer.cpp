#include <carob/Runtime.h>

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
    // Each distinct signature is kept for the life of the process, so long ones would only fill memory.
    const std::string_view encoding(reinterpret_cast<const char*>(bytes), std::min<std::size_t>(size, 8));
    carob::MethodSignature signature;
    try {
        signature = carob::MethodSignature::fromEncoding(encoding);
    } catch (const carob::Error&) {
        return 0;
    }
    if (carob::MethodSignature::fromEncoding(signature.encoding()) != signature)
        std::abort();
    return 0;
}
