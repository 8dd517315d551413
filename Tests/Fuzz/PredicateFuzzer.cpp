// Every text parses or throws an Error. The description of a parsed predicate parses to an equivalent one.

#include "QueriedModel.h"

#include <cstdlib>

namespace {

using namespace carob;

std::optional<bool> evaluateOrFail(const Predicate& predicate) {
    static const auto model = fuzz::makeQueriedModel();
    try {
        return predicate.withVariables({{"x", 20}})(model);
    } catch (const Error&) {
        return std::nullopt;
    }
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
    Predicate predicate;
    try {
        predicate = Predicate::parse({reinterpret_cast<const char*>(bytes), size});
    } catch (const Error&) {
        return 0;
    }
    const Predicate reread(predicate.description());
    const bool readsClock = predicate.description().contains("now()");
    if (reread.description() != predicate.description() ||
        (evaluateOrFail(reread) != evaluateOrFail(predicate) && !readsClock))
        std::abort();
    return 0;
}
