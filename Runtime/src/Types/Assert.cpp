#include <carob/Runtime/detail/Assert.h>

#include <cstdio>
#include <cstdlib>

namespace carob::detail {

void failAssertion(const char* condition, const char* file, int line) noexcept {
    std::fprintf(stderr, "%s:%d: Carob assertion failed: %s\n", file, line, condition);
    std::abort();
}

} // namespace carob::detail
