/// Checks the readers of the read-only formats. The header of an input selects its reader. If the variable
/// CAROB_FUZZ_FORMAT is a format's name, such as `bookmark`, inputs of other formats are discarded.

#include <carob/Archiving/Inspection.h>
#include <carob/Archiving/PropertyList.h>
#include <carob/Archiving/ReadOnlyFormat.h>
#include <carob/Runtime/Error.h>

#include <cstdlib>

namespace readOnlyFormatFuzzer {

using namespace carob;

void require(bool condition) {
    if (!condition)
        std::abort();
}

void checkFile(const Data& file, ReadOnlyFormat format) {
    constexpr Limits limits{
        .maxDepth = 32, .maxDecompressedSize = 1U << 16U, .maxExpandedSize = 1U << 16U, .maxGrowthFactor = 0};
    // The content of a signed profile is any property list, whose errors may have a line instead of an
    // offset.
    const bool isTranslated = format != ReadOnlyFormat::signedProfile;
    Id value;
    try {
        value = readPropertyList(file, {.limits = limits});
    } catch (const Error& error) {
        require(!isTranslated || error.code() == ErrorCode::limitExceeded ||
                (error.code() == ErrorCode::syntax && error.location().offset &&
                 *error.location().offset <= file.size() && error.message().contains(nameOf(format))));
        return;
    }
    try {
        require(!treeText(ValueGraph(value, {.limits = limits, .file = file})).contains('\x1b'));
    } catch (const Error& error) {
        require(!isTranslated || error.code() == ErrorCode::limitExceeded);
    }
}

} // namespace readOnlyFormatFuzzer

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
    static const char* const selectedName = std::getenv("CAROB_FUZZ_FORMAT"); // NOLINT(concurrency-mt-unsafe)
    const carob::Data file(std::span(bytes, size));
    const std::optional<carob::ReadOnlyFormat> format = carob::detectReadOnlyFormat(file);
    if (!format || carob::compressionOf(file) != carob::Compression::none ||
        (selectedName && carob::nameOf(*format) != selectedName))
        return -1;
    readOnlyFormatFuzzer::checkFile(file, *format);
    return 0;
}
