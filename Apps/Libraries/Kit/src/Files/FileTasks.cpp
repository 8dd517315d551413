#include <carob/Kit/FileTasks.h>

#include "IOTask.h"

namespace carob {

Task<Data> readFileAsync(std::filesystem::path path) {
    return detail::createIOTask([path = std::move(path)] { return Data::readFile(path); });
}

Task<> writeFileAsync(std::filesystem::path path, Data contents, FileWriteOptions options) {
    return detail::createIOTask([path = std::move(path), contents = std::move(contents),
                                 options = std::move(options)] { contents.writeFile(path, options); });
}

} // namespace carob
