#include "ValueEquivalence.h"

#include "KeyedItems.h"
#include "MappingPlan.h"
#include "ObjectTraversal.h"
#include "Support/HiddenState.h"
#include "Support/WalkStack.h"

#include <carob/Foundation/Equality.h>
#include <carob/Foundation/Number.h>
#include <carob/Runtime/detail/TypeTraversal.h>

#include <cmath>
#include <cstring>
#include <forward_list>
#include <set>

namespace carob::detail {

namespace {

/// Whether areEqualValues() is not the right comparison for `type`.
bool needsStructuralComparison(const Type& type) {
    if (type.container)
        return needsStructuralComparison(*type.element) || (type.key && needsStructuralComparison(*type.key));
    return type.kind == TypeKind::object || type.kind == TypeKind::record ||
           type.kind == TypeKind::represented || type.kind == TypeKind::floatingPoint;
}

bool isEquivalentNumber(const Number& current, const Number& proposed) {
    return current.isBoolean() == proposed.isBoolean() &&
           current.isFloatingPoint() == proposed.isFloatingPoint() && current == proposed &&
           std::signbit(current.doubleValue()) == std::signbit(proposed.doubleValue());
}

class EquivalenceChecker {
public:
    bool compare(const Type& type, const void* current, const void* proposed) {
        for (pending_.push(&type, current, proposed); !pending_.empty();) {
            const ValuePair pair = pending_.top();
            pending_.pop();
            if (!compareShallow(*pair.type, pair.current, pair.proposed))
                return false;
        }
        return true;
    }

private:
    struct ValuePair {
        const Type* type;
        const void* current;
        const void* proposed;
    };

    /// Returns false if the values differ at their top level. Otherwise adds their members to `pending_`.
    bool compareShallow(const Type& type, const void* current, const void* proposed) {
        if (!needsStructuralComparison(type))
            return areEqualValues(type, current, proposed);
        switch (type.kind) {
        case TypeKind::floatingPoint: return std::memcmp(current, proposed, type.size) == 0;
        case TypeKind::object:
            return compareObjects(static_cast<const Id&>(getValueAt<const Handle>(current)),
                                  static_cast<const Id&>(getValueAt<const Handle>(proposed)));
        case TypeKind::record:
            if (type.form == TypeForm::standard)
                pushFields(MappingPlan::of(type, Styles()), current, proposed);
            else
                for (const RecordField& field : type.fields)
                    pending_.push(field.type, field.address(current), field.address(proposed));
            return true;
        case TypeKind::represented:
            pending_.push(type.element, encodeRepresentation(type, current),
                          encodeRepresentation(type, proposed));
            return true;
        default: return compareContainers(type, current, proposed);
        }
    }

    bool compareContainers(const Type& type, const void* current, const void* proposed) {
        const std::size_t size = type.container->size(current);
        if (size != type.container->size(proposed))
            return false;
        if (type.kind == TypeKind::optional || type.kind == TypeKind::sequence) {
            ElementCursor currentElements(type, current);
            ElementCursor proposedElements(type, proposed);
            for (std::size_t i = 0; i < size; ++i)
                pending_.push(type.element, currentElements[i], proposedElements[i]);
            return true;
        }
        const std::vector<KeyedItem> currentItems = collectKeyedItems(type, current, {});
        const std::vector<KeyedItem> proposedItems = collectKeyedItems(type, proposed, {});
        for (std::size_t i = 0; i < size; ++i) {
            if (type.key)
                pending_.push(type.key, currentItems[i].key, proposedItems[i].key);
            pending_.push(type.element, currentItems[i].value, proposedItems[i].value);
        }
        return true;
    }

    bool compareObjects(const Id& current, const Id& proposed) {
        if (current.word() == proposed.word())
            return true;
        if (current.isNil() || proposed.isNil())
            return false;
        const Class currentClass = originalClassOf(current);
        const MappingPlan& plan = MappingPlan::of(originalClassOf(proposed), KeyStyle::asDeclared);
        const ValueCategory category = plan.form.category;
        // A mutable Foundation value can stand in for an immutable one, but not the reverse.
        if (currentClass != plan.cls &&
            (category <= ValueCategory::anyObject || !currentClass.isSubclassOf(plan.cls) ||
             MappingPlan::of(currentClass, KeyStyle::asDeclared).form.category != category))
            return false;
        if (category == ValueCategory::number)
            return isEquivalentNumber(Number::from(current), Number::from(proposed));
        const bool isModel = category == ValueCategory::model && !hasUndeclaredState(plan.cls);
        if (!isModel && category != ValueCategory::list && category != ValueCategory::dictionary)
            return isEqual(current, proposed);
        if (!visited_.emplace(current.word(), proposed.word()).second)
            return true;
        if (!isModel)
            return compareCollections(current, proposed, category == ValueCategory::dictionary);
        pushFields(plan, toInstance(current.word()), toInstance(proposed.word()));
        return true;
    }

    bool compareCollections(const Id& current, const Id& proposed, bool isDictionary) {
        CollectionCursor& currentItems = cursors_.emplace_front(current);
        CollectionCursor& proposedItems = cursors_.emplace_front(proposed);
        if (currentItems.size() != proposedItems.size())
            return false;
        while (const Id* currentItem = currentItems.next()) {
            const Id* proposedItem = proposedItems.next();
            pending_.push(&typeOf<Id>(), currentItem, proposedItem);
            if (isDictionary)
                pending_.push(&typeOf<Id>(), currentItem + 1, proposedItem + 1);
        }
        return true;
    }

    void pushFields(const MappingPlan& plan, const void* current, const void* proposed) {
        for (const MappedField& field : plan.fields)
            pending_.push(field.type, readField(field, current), readField(field, proposed));
    }

    const void* readField(const MappedField& field, const void* base) {
        if (!field.member || !field.member->isAtomic)
            return static_cast<const char*>(base) + field.offset;
        return field.readValue(base, temporaries_.emplace_front());
    }

    const void* encodeRepresentation(const Type& type, const void* value) {
        void* representation = temporaries_.emplace_front(*type.element).get();
        type.representation->encode(value, representation);
        return representation;
    }

    WalkStack<ValuePair> pending_;
    std::set<std::pair<Word, Word>> visited_;
    // These own the memory that `pending_` points into.
    std::forward_list<AnyValue> temporaries_;
    std::forward_list<CollectionCursor> cursors_;
};

} // namespace

bool isEquivalentValue(const Type& type, const void* current, const void* proposed) {
    if (!needsStructuralComparison(type))
        return areEqualValues(type, current, proposed);
    try {
        return EquivalenceChecker().compare(type, current, proposed);
    } catch (const Error&) { // A class cannot be mapped, or a key or a representation cannot be encoded.
        return areEqualValues(type, current, proposed);
    }
}

} // namespace carob::detail
