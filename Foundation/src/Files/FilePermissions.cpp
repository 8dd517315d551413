#include "FilePermissions.h"

#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <memory>

namespace carob::detail {
namespace {

constexpr const char* accessControlListName = "system.posix_acl_access";

/// Returns false if an access control list, which is a `system.` attribute, cannot be copied. Other
/// attributes that this user may not set are skipped.
bool copyExtendedAttributes(const char* sourcePath, int destination) {
    // A new file inherits its directory's default list, which the source need not have.
    if (::fgetxattr(destination, accessControlListName, nullptr, 0) >= 0 &&
        ::fremovexattr(destination, accessControlListName) != 0)
        return false;

    const auto names = std::make_unique_for_overwrite<char[]>(XATTR_LIST_MAX);
    const ssize_t namesSize = ::listxattr(sourcePath, names.get(), XATTR_LIST_MAX);
    if (namesSize < 0)
        return errno == ENOTSUP;
    const auto value = std::make_unique_for_overwrite<char[]>(XATTR_SIZE_MAX);
    for (const char* next = names.get(); next < names.get() + namesSize;) {
        const std::string_view name = next;
        const ssize_t size = ::getxattr(sourcePath, next, value.get(), XATTR_SIZE_MAX);
        const bool isCopied =
            size >= 0 && ::fsetxattr(destination, next, value.get(), static_cast<std::size_t>(size), 0) == 0;
        if (!isCopied && name.starts_with("system."))
            return false;
        next += name.size() + 1;
    }
    return true;
}

} // namespace

bool copyPermissions(const char* sourcePath, const OpenFile& destination) {
    struct stat source{};
    struct stat current{};
    if (::stat(sourcePath, &source) != 0)
        return false;
    destination.checkResult(::fstat(destination.descriptor(), &current));
    if ((current.st_uid != source.st_uid || current.st_gid != source.st_gid) &&
        ::fchown(destination.descriptor(), source.st_uid, source.st_gid) != 0)
        return false;
    return copyExtendedAttributes(sourcePath, destination.descriptor()) &&
           ::fchmod(destination.descriptor(), source.st_mode & ALLPERMS) == 0;
}

} // namespace carob::detail
