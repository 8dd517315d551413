#include "OpenFile.h"

#include <carob/Foundation/Data.h>
#include <carob/Runtime/Error.h>

#include <algorithm>

#include <fcntl.h>
#include <sys/stat.h>

namespace carob {

Data Data::readFile(const std::filesystem::path& path) {
    detail::validatePath(path.native());
    const detail::OpenFile file(path.native(), "read", detail::openDescriptor(path.c_str(), O_RDONLY));
    struct stat status{};
    file.checkResult(::fstat(file.descriptor(), &status));

    // With one extra byte, the read that detects the end of the file needs no reallocation.
    const bool isSized = S_ISREG(status.st_mode) && status.st_size > 0;
    std::size_t capacity = isSized ? static_cast<std::size_t>(status.st_size) + 1 : 16384;
    std::shared_ptr<char[]> buffer(new char[capacity + detail::usefulPadding]);
    std::size_t size = 0;
    while (const std::size_t count = file.read(buffer.get() + size, capacity - size)) {
        size += count;
        if (size == capacity) {
            capacity *= 2;
            std::shared_ptr<char[]> larger(new char[capacity + detail::usefulPadding]);
            std::copy_n(buffer.get(), size, larger.get());
            buffer = std::move(larger);
        }
    }
    if (const off_t initialSize = status.st_size; isSized) {
        file.checkResult(::fstat(file.descriptor(), &status));
        if (status.st_size < initialSize)
            throw Error(ErrorCode::io, "cannot read: the file changed size while it was being read",
                        {.file = path});
    }
    std::fill_n(buffer.get() + size, detail::usefulPadding, 0);
    return detail::adoptPadded({buffer.get(), size}, detail::usefulPadding, buffer);
}

} // namespace carob
