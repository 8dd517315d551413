// Every path returns a value or throws an Error, reading changes nothing, and keys round-trip through
// escapeKey().

#include "QueriedModel.h"

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
    using namespace carob;
    const std::string_view path(reinterpret_cast<const char*>(bytes), size);
    const auto model = fuzz::makeQueriedModel();
    std::vector<std::string> keys;
    try {
        keys = splitKeyPath(path);
        static_cast<void>(describe(model->valueForKeyPath(path)));
    } catch (const Error&) { // NOLINT(bugprone-empty-catch): an Error is a valid result.
    }
    if (!isEqualByValue(model, fuzz::makeQueriedModel()))
        std::abort();

    std::string rejoined;
    for (const std::string& key : keys)
        rejoined += (rejoined.empty() ? "" : ".") + escapeKey(key);
    if (!keys.empty() && splitKeyPath(rejoined) != keys)
        std::abort();

    for (const Id& value : {Id(7), Id("text"), Id(Array{1.5}), Id()}) {
        try {
            model->setValueForKeyPath(path, value);
        } catch (const Error&) { // NOLINT(bugprone-empty-catch)
        }
    }
    return 0;
}
