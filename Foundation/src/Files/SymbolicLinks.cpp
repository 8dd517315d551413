#include "OpenFile.h"

#include <carob/Foundation/detail/SymbolicLinks.h>

#include <linux/magic.h>
#include <sys/vfs.h>

namespace carob::detail {

std::filesystem::path followSymbolicLinks(const std::string& path) {
    constexpr int maxLinkCount = 40; // The kernel's limit.
    std::filesystem::path target = path;
    if (!target.has_parent_path())
        target = "." / target;
    for (int linkCount = 0; linkCount <= maxLinkCount; ++linkCount) {
        std::error_code error;
        const std::filesystem::path next = std::filesystem::read_symlink(target, error);
        struct statfs fileSystem{};
        if (error || (::statfs(target.parent_path().c_str(), &fileSystem) == 0 &&
                      fileSystem.f_type == PROC_SUPER_MAGIC))
            return target;
        target = target.parent_path() / next;
    }
    throwFileError(path, "write", ELOOP);
}

} // namespace carob::detail
