/// \file
/// Every generated condition is true or false and never NULL, so negation behaves as it does in a predicate.

#include "QueryTranslation.h"

#include "SQLite/Database.h"
#include "Schema/CellCoding.h"

#include <carob/Foundation/Date.h>
#include <carob/Foundation/Null.h>
#include <carob/Foundation/Number.h>
#include <carob/Foundation/UUID.h>
#include <carob/Foundation/detail/PredicateTerm.h>

#include <cmath>
#include <format>

namespace carob::detail {
namespace {

using TermRelation = PredicateTerm::Relation;

/// SQL with its packed arguments.
struct SQLCondition {
    std::string text;
    std::string arguments = {};
};

/// A test of one column.
struct ValueTest {
    SQLCondition ifNotNil;
    bool isTrueForNil = false;
};

// These stay below SQLite's limits on bound variables and on the depth of an expression.
constexpr std::size_t maxListSize = 1000;
constexpr std::size_t maxArgumentCount = 30'000;
constexpr std::size_t maxTermCount = 500;
constexpr int maxTermDepth = 8;
constexpr std::size_t maxPathLength = 4;

bool isNilConstant(const Id& constant) {
    return constant.isNil() || constant.is<Null>();
}

/// The fields along `keyPath`, or nothing if SQL cannot follow it. Only references may lead to another field.
std::vector<const EntityField*> resolveKeyPath(const Entity& root, std::string_view keyPath) {
    std::vector<const EntityField*> path;
    const Entity* entity = &root;
    for (const auto key : std::views::split(keyPath, '.')) {
        const EntityField* field = entity ? entity->findField(std::string_view(key)) : nullptr;
        if (!field || field->member->isDynamic || field->column->kind == ColumnKind::archive ||
            path.size() == maxPathLength)
            return {};
        path.push_back(field);
        entity = field->column->isReference() ? &field->column->target->getEntity(field->column->targetClass)
                                              : nullptr;
    }
    return path;
}

std::optional<std::string> encodeNumber(const Column& column, const Id& constant) {
    std::string cell;
    if (column.valueType->kind == TypeKind::enumeration && constant.is<String>()) {
        const auto named =
            std::ranges::find(column.valueType->cases, constant.as<std::string>(), &NamedValue::name);
        return named == column.valueType->cases.end() ? std::nullopt
                                                      : std::optional(encodeBoxedValue(column, constant));
    }
    if (!constant.is<Number>())
        return std::nullopt;
    const Scalar scalar = constant.as<Number>().scalar();
    if (scalar.kind == TypeKind::floatingPoint) {
        // A large unsigned integer is a blob, which compares as greater than every real.
        if (std::isnan(scalar.real) || (column.kind == ColumnKind::integer && scalar.real >= 0x1p63))
            return std::nullopt;
        appendReal(cell, scalar.real);
    } else if (scalar.kind == TypeKind::signedInteger || std::in_range<std::int64_t>(scalar.unsignedValue)) {
        appendInteger(cell, constant.as<std::int64_t>());
    } else {
        return column.kind == ColumnKind::integer ? std::optional(encodeBoxedValue(column, constant))
                                                  : std::nullopt;
    }
    return cell;
}

/// Returns the cell that SQLite compares with the column as a predicate compares `constant`, if there is one.
std::optional<std::string> encodeConstant(const Column& column, const Id& constant, bool isOrdered) try {
    const TypeKind kind = column.valueType->kind;
    if (kind == TypeKind::timePoint || kind == TypeKind::duration) {
        // Boxing rounds ticks to a double, so only the ticks of a coarse unit compare as their boxed values
        // do.
        const Period period = column.valueType->period;
        if (column.kind != ColumnKind::integer || period.denominator > 1000 ||
            !(kind == TypeKind::timePoint ? constant.is<Date>() : constant.is<Number>()))
            return std::nullopt;
        const AnyValue ticks(*column.valueType);
        unbox(constant, *column.valueType, ticks.get());
        return isEqual(box(*column.valueType, ticks.get()), constant)
                   ? std::optional(encodeBoxedValue(column, constant))
                   : std::nullopt;
    }
    bool isComparable = false;
    switch (column.kind) {
    case ColumnKind::integer:
    case ColumnKind::real: return encodeNumber(column, constant);
    case ColumnKind::text:
        isComparable = constant.is<String>() && (!isOrdered || sortsByBytes(constant.as<std::string>()));
        break;
    case ColumnKind::date: isComparable = constant.is<Date>(); break;
    case ColumnKind::data: isComparable = !isOrdered && constant.is<Data>(); break;
    case ColumnKind::uuid: isComparable = !isOrdered && constant.is<UUID>(); break;
    default: break;
    }
    return isComparable ? std::optional(encodeBoxedValue(column, constant)) : std::nullopt;
} catch (const Error&) { // The column's type cannot hold the constant.
    return std::nullopt;
}

std::optional<ValueTest> translateMembership(const Column& column, const std::string& value,
                                             const Array& constants) {
    ValueTest test;
    for (const Id& constant : constants) {
        const auto cell = isNilConstant(constant) ? std::nullopt : encodeConstant(column, constant, false);
        if (!cell && !isNilConstant(constant))
            return std::nullopt;
        test.isTrueForNil |= !cell;
        if (cell) {
            test.ifNotNil.text += test.ifNotNil.text.empty() ? "?" : ", ?";
            test.ifNotNil.arguments += *cell;
        }
    }
    test.ifNotNil.text = std::format("{} IN ({})", value, test.ifNotNil.text);
    return test;
}

std::optional<ValueTest> translateValueTest(const Column& column, const std::string& value,
                                            const PredicateTerm& term) {
    const Id& constant = term.constant;
    if (term.relation == TermRelation::equal)
        return translateMembership(column, value,
                                   Array::fromRange(std::array{constant.isNil() ? Id(Null()) : constant}));
    const bool isList =
        getCollectionKind(constant) == CollectionKind::array && constant.as<Array>().size() <= maxListSize;
    if (term.relation == TermRelation::in)
        return isList ? translateMembership(column, value, constant.as<Array>()) : std::nullopt;

    if (term.relation == TermRelation::between && (!isList || constant.as<Array>().size() != 2))
        return std::nullopt;
    SQLCondition condition;
    for (const Id& bound : term.relation == TermRelation::between
                               ? constant.as<Array>()
                               : Array::fromRange(std::array{constant.isNil() ? Id(Null()) : constant})) {
        const auto cell = encodeConstant(column, bound, term.relation != TermRelation::beginsWith);
        if (!cell)
            return std::nullopt;
        condition.arguments += *cell;
    }
    switch (term.relation) {
    case TermRelation::less: condition.text = value + " < ?"; break;
    case TermRelation::lessOrEqual: condition.text = value + " <= ?"; break;
    case TermRelation::greater: condition.text = value + " > ?"; break;
    case TermRelation::greaterOrEqual: condition.text = value + " >= ?"; break;
    case TermRelation::between: condition.text = value + " BETWEEN ? AND ?"; break;
    default:
        if (column.kind != ColumnKind::text || constant.as<std::string>().empty())
            return std::nullopt;
        condition.text = value + " BETWEEN ? AND ?";
        condition.arguments += packText(constant.as<std::string>() + '\xFF');
    }
    if (column.kind == ColumnKind::real) // NaN is stored as text, which is greater than every number.
        condition.text += std::format(" AND {} < ''", value);
    return ValueTest{condition};
}

class QueryTranslator {
public:
    QueryTranslator(QueryTranslation& result, const Entity& entity, bool followsReferences) noexcept
        : result_(result), entity_(entity), followsReferences_(followsReferences) {}

    /// Each operand of a top-level conjunction is translated if it can be.
    void addFilter(const PredicateTerm& term) {
        if (term.kind == PredicateTerm::Kind::allOf) {
            for (const PredicateTerm& operand : term.operands)
                addFilter(operand);
        } else if (const auto condition = translateTerm(term, 0)) {
            addCondition(*condition);
        } else {
            result_.isFilterExact = false;
        }
    }

    void addCondition(const SQLCondition& condition) {
        result_.condition += (result_.condition.empty() ? "" : " AND ") + condition.text;
        result_.arguments += condition.arguments;
    }

    bool addSortKey(const SortDescriptor& descriptor) {
        const std::vector<const EntityField*> path = resolveKeyPath(entity_, descriptor.keyPath());
        if (path.empty() || !descriptor.usesDefaultOrder() || (path.size() > 1 && !followsReferences_) ||
            std::ranges::any_of(
                path, [](const EntityField* field) { return field->column->kind == ColumnKind::toMany; }))
            return false;
        const Column& column = *path.back()->column;
        if (column.kind >= ColumnKind::uuid || column.kind == ColumnKind::data ||
            column.valueType->period.denominator > 1'000'000)
            return false;
        std::string value = "t0." + path[0]->column->name.quote();
        for (std::size_t index = 1; index < path.size(); ++index) {
            const Table& table = *path[index - 1]->column->target;
            result_.referencedTables.insert(&table);
            value = std::format("(SELECT t{0}.{1} FROM {2} AS t{0} WHERE t{0}.{3} = {4})", index,
                                path[index]->column->name.quote(), table.getName().quote(), table.quoteKey(),
                                value);
        }
        const char* direction = descriptor.order() == SortOrder::descending ? " DESC" : "";
        const std::string simpleKey = std::format("{}{}, ", value, direction);
        std::string exactKey = simpleKey;
        if (column.kind == ColumnKind::text)
            exactKey = std::format("{} COLLATE carob_utf16{}, ", value, direction);
        else if (column.kind == ColumnKind::real) // Nil precedes NaN, which precedes every number.
            exactKey = std::format("{0} < ''{1}, {0}{1}, ", value, direction);
        result_.order += exactKey;
        result_.indexableOrder += path.size() == 1 ? simpleKey : exactKey;
        if (path.size() == 1 && exactKey != simpleKey)
            (column.kind == ColumnKind::text ? result_.textSortFields : result_.realSortFields)
                .push_back(path[0]);
        return true;
    }

private:
    std::optional<SQLCondition> translateTerm(const PredicateTerm& term, int depth) {
        using enum PredicateTerm::Kind;
        if (term.kind == opaque || depth > maxTermDepth || ++termCount_ > maxTermCount)
            return std::nullopt;
        if (term.kind == comparison)
            return translateComparison(term);
        if (term.operands.empty())
            return SQLCondition{term.kind == allOf ? "1" : "0"};
        SQLCondition combined;
        for (const PredicateTerm& operand : term.operands) {
            const auto condition = translateTerm(operand, depth + 1);
            if (!condition)
                return std::nullopt;
            combined.text += (combined.text.empty() ? ""
                              : term.kind == allOf  ? " AND "
                                                    : " OR ") +
                             condition->text;
            combined.arguments += condition->arguments;
        }
        combined.text = std::format("({}{})", term.kind == negation ? "NOT " : "", combined.text);
        return combined;
    }

    std::optional<SQLCondition> translateComparison(const PredicateTerm& term) {
        const std::vector<const EntityField*> path = resolveKeyPath(entity_, term.keyPath);
        const auto isToMany = [](const EntityField* field) {
            return field->column->kind == ColumnKind::toMany;
        };
        if (path.empty() || isToMany(path.back()) || (path.size() > 1 && !followsReferences_) ||
            std::ranges::count_if(path, isToMany) != (term.isForAnyElement ? 1 : 0))
            return std::nullopt;
        const auto formatValue = [&](std::size_t index) {
            return std::format("t{}.{}", index, path[index]->column->name.quote());
        };
        std::optional<ValueTest> test =
            translateValueTest(*path.back()->column, formatValue(path.size() - 1), term);
        if (!test || (argumentCount_ += splitRow(test->ifNotNil.arguments).size()) > maxArgumentCount)
            return std::nullopt;

        // Wrap the test from the last key outwards. `isTrueForNil` is its result for a nil owner.
        std::string text = test->ifNotNil.text;
        bool isTrueForNil = test->isTrueForNil;
        for (std::size_t index = path.size(); index-- != 0;) {
            const Column& column = *path[index]->column;
            const Table& owner = index == 0 ? *entity_.table : *path[index - 1]->column->target;
            const std::string value = isToMany(path[index]) ? "target" : formatValue(index);
            if (index + 1 < path.size()) {
                result_.referencedTables.insert(column.target);
                text = std::format("{0} IN (SELECT t{1}.{2} FROM {3} AS t{1} WHERE {4})", value, index + 1,
                                   column.target->quoteKey(), column.target->getName().quote(), text);
            }
            if (column.isOptional() || column.isReference())
                text = isTrueForNil ? std::format("({} IS NULL OR {})", value, text)
                                    : std::format("({} IS NOT NULL AND {})", value, text);
            if (isToMany(path[index])) {
                text = std::format("t{}.{} IN (SELECT owner FROM {} WHERE {})", index, owner.quoteKey(),
                                   owner.quoteLinkTable(column), text);
                isTrueForNil = false;
            }
        }
        return SQLCondition{std::format("({})", text), test->ifNotNil.arguments};
    }

    QueryTranslation& result_;
    const Entity& entity_;
    const bool followsReferences_;
    std::size_t termCount_ = 0;
    std::size_t argumentCount_ = 0;
};

} // namespace

QueryTranslation::QueryTranslation(const Entity& entity, const FetchRequest& request,
                                   bool followsReferences) {
    QueryTranslator translator(*this, entity, followsReferences);
    if (entity.superclass) // The file also lists the subclasses that this program does not know.
        translator.addCondition(
            {std::format(
                 "t0.{} IN (WITH RECURSIVE tree(name) AS (VALUES(?) UNION SELECT c.name FROM carob_classes "
                 "AS c JOIN tree ON c.superclass = tree.name WHERE c.table_name = ?) SELECT name FROM tree)",
                 classColumn),
             packText(entity.name.current) + packText(entity.table->getName().current)});
    translator.addFilter(PredicateTerm::from(request.predicate));
    if (condition.empty())
        condition = "1";

    isOrderExact = std::ranges::all_of(request.sortDescriptors, [&](const SortDescriptor& descriptor) {
        return translator.addSortKey(descriptor);
    });
    if (!isOrderExact)
        order = indexableOrder = "";
    order += "t0." + entity.table->quoteKey();
    indexableOrder += "t0." + entity.table->quoteKey();
}

} // namespace carob::detail
