#include "TableModel.h"

#include "SQLite/Database.h"
#include "ValueSnapshot.h"

#include <carob/Foundation/Data.h>
#include <carob/Foundation/Date.h>
#include <carob/Foundation/String.h>
#include <carob/Foundation/UUID.h>
#include <carob/Store/Lazy.h>

#include <algorithm>
#include <format>

namespace carob::detail {
namespace {

StoredName readStoredName(std::string_view declaredName, std::span<const Attribute> attributes) {
    const Attribute* archiveName = findAttribute(attributes, "archiveName");
    StoredName name{std::string(archiveName ? archiveName->value : declaredName)};
    for (const Attribute& attribute : attributes)
        if (attribute.name == "formerName")
            name.former.emplace_back(attribute.value);
    return name;
}

bool isPrimaryKey(const Member& member) {
    return member.attribute(PrimaryKey::attribute.name) != nullptr;
}

/// A descriptor does not name its template, so this compares mangled names up to the template arguments.
bool isLazyType(const Type& type) {
    const std::string_view sample = typeid(Lazy<Instance>).name();
    return type.kind == TypeKind::represented &&
           std::string_view(type.info->name()).starts_with(sample.substr(0, sample.find("LazyI") + 5));
}

std::optional<ColumnKind> findScalarKind(const Type& type) {
    switch (type.kind) {
    case TypeKind::boolean:
    case TypeKind::signedInteger:
    case TypeKind::unsignedInteger:
    case TypeKind::enumeration: return ColumnKind::integer;
    case TypeKind::floatingPoint: return ColumnKind::real;
    case TypeKind::timePoint:
    case TypeKind::duration: return findScalarKind(*type.element);
    case TypeKind::string: return ColumnKind::text;
    case TypeKind::represented:
        return type.form == TypeForm::standard ? std::nullopt : findScalarKind(*type.element);
    default:
        return type == typeOf<String>() ? std::optional(ColumnKind::text)
               : type == typeOf<Data>() ? std::optional(ColumnKind::data)
               : type == typeOf<Date>() ? std::optional(ColumnKind::date)
               : type == typeOf<UUID>() ? std::optional(ColumnKind::uuid)
                                        : std::nullopt;
    }
}

NativeType getNativeType(const Member& member) noexcept {
    if (member.isAtomic)
        return NativeType::none;
    const std::size_t size = member.type->size;
    switch (member.type->kind) {
    case TypeKind::boolean: return NativeType::boolean;
    case TypeKind::signedInteger:
        return size == 8 ? NativeType::int64 : size == 4 ? NativeType::int32 : NativeType::none;
    case TypeKind::floatingPoint: return size == sizeof(double) ? NativeType::real : NativeType::none;
    case TypeKind::string: return NativeType::string;
    default: return NativeType::none;
    }
}

/// Makes `column` a reference if its type is one to a class with a primary key, or a vector of those.
bool describeReference(Column& column) {
    const bool isVector = column.type->kind == TypeKind::sequence && column.type->container->clear;
    const Type& slot = isVector ? *column.type->element : *column.type;
    const Type& handle = isLazyType(slot) ? *slot.element : slot;
    if (!handle.object || !findRootClass(handle.object->declaredClass()))
        return false;
    column.kind = isVector ? ColumnKind::toMany : ColumnKind::toOne;
    column.valueType = &slot;
    column.targetClass = handle.object->declaredClass();
    column.referenceKind = &handle != &slot              ? ReferenceKind::lazy
                           : slot.kind == TypeKind::weak ? ReferenceKind::weak
                                                         : ReferenceKind::strong;
    return true;
}

Column describeColumn(Class modelClass, const Member& member) {
    const auto reject = [&](std::string_view reason) {
        return Error(ErrorCode::invalidArgument,
                     std::format("cannot store {}.{} of type {}: {}", modelClass.name(), member.name,
                                 member.type->name(), reason));
    };
    Column column{.name = readStoredName(member.name, member.attributes),
                  .type = member.type,
                  .valueType = member.type,
                  .isIndexed = member.attribute(Indexed::attribute.name) != nullptr,
                  .isUnique = member.attribute(Unique::attribute.name) != nullptr};
    const Type* unwrapped = member.type->kind == TypeKind::optional ? member.type->element : member.type;
    if (const auto kind = findScalarKind(*unwrapped)) {
        column.kind = *kind;
        column.valueType = unwrapped;
    } else if (!describeReference(column)) {
        column.isSelfContained = isSelfContainedType(*column.type);
    }
    if (const Attribute* rule = member.attribute("deleteRule")) {
        if (!column.isReference())
            throw reject("OnDelete needs a reference to a class with a PrimaryKey");
        column.deleteRule = rule->value == "cascade" ? DeleteRule::cascade
                            : rule->value == "deny"  ? DeleteRule::deny
                                                     : DeleteRule::nullify;
    }
    if ((column.isIndexed || column.isUnique) &&
        (column.kind == ColumnKind::archive || column.kind == ColumnKind::toMany))
        throw reject("Indexed and Unique need a scalar, a string, a date, data or a to-one reference");
    if (isPrimaryKey(member) &&
        (column.kind >= ColumnKind::archive || column.kind == ColumnKind::real ||
         column.kind == ColumnKind::date || column.isOptional() || member.isTransient))
        throw reject("a PrimaryKey must be an integer, an enum, a string, Data or a UUID, and not Transient");
    return column;
}

/// The members that have a column, with the primary key first.
std::vector<const Member*> listStoredMembers(Class modelClass) {
    std::vector<const Member*> members;
    for (const Member& member : modelClass.ivars())
        if (!member.isTransient || isPrimaryKey(member))
            members.insert(isPrimaryKey(member) ? members.begin() : members.end(), &member);
    if (members.size() > 1 && isPrimaryKey(*members[1]))
        throw Error(ErrorCode::invalidArgument,
                    std::format("{} has two primary keys, {} and {}", modelClass.name(), members[1]->name,
                                members[0]->name));
    return members;
}

std::vector<Class> listClassTree(Class rootClass) {
    std::vector<Class> subclasses = Class::all();
    std::erase_if(subclasses, [&](Class candidate) { return !candidate.isSubclassOf(rootClass); });
    std::vector<Class> tree{rootClass};
    for (std::size_t index = 0; index < tree.size(); ++index)
        for (const Class subclass : subclasses)
            if (subclass.superclass() == tree[index])
                tree.push_back(subclass);
    return tree;
}

} // namespace

std::string StoredName::quote() const {
    return quoteIdentifier(current);
}

const EntityField* Entity::findField(std::string_view key) const noexcept {
    const auto field =
        std::ranges::find(fields, key, [](const EntityField& each) { return each.member->name; });
    return field == fields.end() ? nullptr : &*field;
}

Table::Table(Class rootClass) {
    const std::vector<Class> classes = listClassTree(rootClass);
    entities.reserve(classes.size());
    for (const Class modelClass : classes) {
        const Entity* superclass = entities.empty() ? nullptr : &getEntity(modelClass.superclass());
        Entity& entity = entities.emplace_back(
            modelClass, readStoredName(modelClass.name(), modelClass.attributes()), this, superclass);
        for (const Member* member : listStoredMembers(modelClass)) {
            Column column = describeColumn(modelClass, *member);
            auto existing = std::ranges::find(columns, column.name.current,
                                              [](const Column& each) { return each.name.current; });
            if (existing == columns.end()) {
                hasReferences |= column.isReference();
                if (column.kind == ColumnKind::archive)
                    column.archiveIndex = archiveCount++;
                existing = columns.insert(columns.end(), std::move(column));
            } else if (*existing->type != *column.type ||
                       std::ranges::contains(entity.fields, std::size_t(existing - columns.begin()),
                                             &EntityField::index)) {
                throw Error(
                    ErrorCode::invalidArgument,
                    std::format(
                        "{}.{} of type {} cannot share the column {} of type {}; give it an ArchiveName",
                        modelClass.name(), member->name, column.type->name(), existing->name.quote(),
                        existing->type->name()));
            }
            entity.fields.emplace_back(member, nullptr, static_cast<std::size_t>(existing - columns.begin()),
                                       getNativeType(*member));
        }
        // Sibling classes may declare their shared columns in different orders.
        std::ranges::sort(entity.fields, {}, &EntityField::index);
    }
    for (Entity& entity : entities)
        for (EntityField& field : entity.fields)
            field.column = &columns[field.index];
}

std::string Table::getDerivedName(std::string_view columnName) const {
    return std::format("{}.{}", getName().current, columnName);
}

std::string Table::quoteLinkTable(const Column& column) const {
    return quoteIdentifier(getDerivedName(column.name.current));
}

const Entity& Table::getEntity(Class modelClass) const {
    const auto entity = std::ranges::find(entities, modelClass, &Entity::modelClass);
    if (entity == entities.end())
        throw Error(
            ErrorCode::unsupported,
            std::format("the class {} was registered after this store first used {}; open the store again",
                        modelClass.name(), getName().current));
    return *entity;
}

Class findRootClass(Class modelClass) {
    Class root;
    for (; modelClass && std::ranges::any_of(modelClass.ivars(), isPrimaryKey);
         modelClass = modelClass.superclass())
        root = modelClass;
    return root;
}

} // namespace carob::detail
