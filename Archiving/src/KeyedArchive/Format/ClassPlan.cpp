#include "ClassPlan.h"

#include <carob/Runtime/Error.h>
#include <carob/Runtime/detail/PerClass.h>

#include <format>

namespace carob::detail {
namespace {

std::vector<std::string_view> listFormerNames(std::span<const Attribute> attributes) {
    std::vector<std::string_view> names;
    for (const Attribute& attribute : attributes)
        if (attribute.name == "formerName")
            names.push_back(attribute.value);
    return names;
}

std::vector<ArchivePlan::Version> listVersions(Class cls) {
    std::vector<ArchivePlan::Version> versions;
    for (; cls; cls = cls.superclass()) {
        const Attribute* version = findAttribute(cls.attributes(), "archiveVersion");
        if (!version)
            continue;
        std::vector<std::string> keys{std::string(getArchiveName(cls)) + ".version"};
        for (const std::string_view name : listFormerNames(cls.attributes()))
            keys.push_back(std::string(name) + ".version");
        keys.push_back(std::string(cls.name()) + ".version");
        versions.insert(versions.begin(),
                        {std::move(keys), static_cast<const VersionDetails*>(version->details)});
    }
    return versions;
}

} // namespace

ArchivePlan::ArchivePlan(Class plannedClass) : cls(plannedClass), versions(listVersions(plannedClass)) {
    for (const Member& ivar : cls.ivars()) {
        if (ivar.isTransient)
            continue;
        const Attribute* name = ivar.attribute("archiveName");
        std::string key = toStoredKey(name ? name->value : ivar.name);
        if (!sources.try_emplace(key, Source{fields.size(), 0}).second)
            throw Error(ErrorCode::invalidArgument, "two members of " + std::string(cls.name()) +
                                                        " are archived as '" + key +
                                                        "'; give one of them an ArchiveName");
        fields.push_back({&ivar, std::move(key), ivar.attribute("archiveAsObject") != nullptr,
                          ivar.attribute("archiveInline") != nullptr, ivar.attribute("required") != nullptr});
        hasInlineFields |= fields.back().isInline;
    }
    for (std::size_t i = 0; i < fields.size(); ++i) {
        std::size_t rank = 0;
        sources.try_emplace("_" + fields[i].key, Source{i, ++rank});
        for (const std::string_view name : listFormerNames(fields[i].member->attributes)) {
            sources.try_emplace(toStoredKey(name), Source{i, ++rank});
            sources.try_emplace(std::string("_").append(name), Source{i, ++rank});
        }
    }
}

const ArchivePlan& ArchivePlan::of(Class cls) {
    static constinit PerClass<ArchivePlan> plans;
    return plans[cls];
}

std::string_view getArchiveName(Class cls) {
    const Attribute* name = findAttribute(cls.attributes(), "archiveName");
    return name ? name->value : cls.name();
}

std::string toStoredKey(std::string_view key) {
    return key.starts_with('$') ? std::string("$").append(key) : std::string(key);
}

std::string_view toUserKey(std::string_view stored) noexcept {
    return stored.starts_with("$$") ? stored.substr(1) : stored;
}

std::string makePositionalKey(std::size_t index) {
    return std::format("${}", index);
}

const RecordField* findField(const Type& type, std::string_view name, std::size_t hintIndex) noexcept {
    const auto isMatch = [&](const RecordField& field) {
        return field.storedName == name && !field.isTransient;
    };
    if (hintIndex < type.fields.size() && isMatch(type.fields[hintIndex]))
        return &type.fields[hintIndex];
    for (const RecordField& field : type.fields)
        if (isMatch(field))
            return &field;
    return nullptr;
}

void forEachObjectType(const Type& root, FunctionRef<void(const Type&)> visit) {
    std::vector<const Type*> types{&root};
    const auto add = [&](const Type* type) {
        for (const Type* visited : types)
            if (!type || *visited == *type)
                return;
        types.push_back(type);
    };
    for (std::size_t i = 0; i < types.size(); ++i) { // NOLINT(modernize-loop-convert): the vector grows.
        const Type& type = *types[i];
        if (type.kind == TypeKind::object || type.kind == TypeKind::weak)
            visit(type);
        add(type.key);
        add(type.element);
        for (const RecordField& field : type.fields)
            if (!field.isTransient)
                add(field.type);
    }
}

} // namespace carob::detail
