#include "NestedArchive.h"

namespace carob::detail {

std::optional<ArchiveDocument> findValidArchive(const NestedFile& file) {
    if (!ArchiveDocument::isArchive(file.value) ||
        file.uidBound > file.value.as<Dictionary>()["$objects"].as<Array>().size())
        return std::nullopt;
    try {
        ArchiveDocument archive(file.value);
        for (ObjectIndex index = 0; index < archive.size(); ++index)
            (void)archive.classNameOf(index);
        return archive;
    } catch (const Error&) {
        return std::nullopt;
    }
}

} // namespace carob::detail
