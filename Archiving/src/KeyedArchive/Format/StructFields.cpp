#include "StructFields.h"

#include "ClassPlan.h"
#include "StoredRecordReader.h"

#include <carob/Runtime/detail/TypeTraversal.h>

#include <algorithm>

namespace carob::detail {

bool isStoredAsDictionary(const Type& type) noexcept {
    return type.kind == TypeKind::map || (type.kind == TypeKind::record && !isPositional(type));
}

std::vector<const RecordField*> matchStoredFields(StoredArchive& archive, const Type& type,
                                                  const StoredMembers& members) {
    std::vector<const RecordField*> matches(members.count);
    std::vector<std::pair<std::string, std::size_t>> unknownKeys;
    for (std::size_t i = 0; i < members.count; ++i) {
        if (isPositional(type)) {
            matches[i] = i < type.fields.size() ? &type.fields[i] : nullptr;
            continue;
        }
        std::string name = readFieldName(archive, members, i);
        matches[i] = findField(type, name, i);
        if (!matches[i])
            unknownKeys.emplace_back(std::move(name), i);
    }
    if (unknownKeys.empty())
        return matches;
    for (const RecordField& field : type.fields) {
        for (const Attribute& attribute : field.attributes) {
            if (attribute.name != "formerName" || field.isTransient || std::ranges::contains(matches, &field))
                continue;
            for (const auto& [name, index] : unknownKeys)
                if (name == attribute.value && !matches[index])
                    matches[index] = &field;
        }
    }
    return matches;
}

} // namespace carob::detail
