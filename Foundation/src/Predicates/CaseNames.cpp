/// \file
/// Converting the strings in a predicate to the enum cases that they name.

#include "Collections/Storage.h"
#include "QueryNode.h"

#include <carob/Foundation/Boxing.h>
#include <carob/Runtime/Error.h>

#include <format>
#include <unordered_map>

namespace carob::detail {
namespace {

struct CaseNameReader {
    EnumTypeTracker::LeafTypes leaves;
    CompareOptions options;
    std::unordered_map<Word, Id> results = {};

    [[nodiscard]] Id findCaseValue(const String& name) const {
        const Type& type = *leaves.type;
        if (leaves.isMixed)
            throw Error(ErrorCode::typeMismatch,
                        std::format("'{}' is ambiguous, since only some of the values are of type {}",
                                    name.utf8(), type.name()));
        for (const NamedValue& named : type.cases)
            if (name == named.name)
                return box(type, &named.value);
        for (const NamedValue& named : type.cases)
            if (name.compare(String(named.name), options) == 0)
                return box(type, &named.value);
        throw Error(ErrorCode::typeMismatch, std::format("{} has no case '{}'", type.name(), name.utf8()));
    }

    Id read(const Id& value) {
        if (isString(value.word()))
            return findCaseValue(String::from(value));
        const CollectionKind kind = getCollectionKind(value);
        if (kind == CollectionKind::none)
            return value;
        if (const auto cached = results.find(value.word()); cached != results.end())
            return cached->second;
        const NestingGuard guard("search");
        const CollectionStorage& contents = getStorage(value.word());
        CollectionBuilder builder(kind == CollectionKind::countedSet ? CollectionKind::set : kind,
                                  contents.size);
        bool hasNames = false;
        forEachElement(contents, [&](const Id* element) {
            const Id& old = element[kind == CollectionKind::dictionary ? 1 : 0];
            Id number = read(old);
            hasNames = hasNames || number.word() != old.word();
            if (kind == CollectionKind::dictionary)
                builder.add(element[0], std::move(number));
            else
                builder.add(std::move(number));
        });
        return results[value.word()] = hasNames ? builder.finish() : value;
    }
};

} // namespace

Id convertCaseNames(const Id& value, EnumTypeTracker::LeafTypes leaves, CompareOptions options) {
    return leaves.hasNames() ? CaseNameReader{leaves, options}.read(value) : value;
}

} // namespace carob::detail
