#include "KeyPathEdit.h"
#include "KeyPathHints.h"

#include <carob/Archiving/ArchivedObject.h>
#include <carob/Archiving/Inspection.h>
#include <carob/Foundation/KeyValueCoding.h>
#include <carob/Runtime/detail/Suggestion.h>

#include <format>
#include <ranges>

namespace carob::detail {
namespace {

class KeyPathEditor {
public:
    KeyPathEditor(EditableTree& tree, const KeyPathMatch& match, EditAction action,
                  EditValueProvider getValue, FileEdit::MissingKeys missingKeys)
        : tree_(tree), match_(match), action_(action), getValue_(getValue), missingKeys_(missingKeys) {}

    void applyEdit() {
        if (!match_.isComplete())
            addChild();
        else if (action_ == EditAction::append)
            appendElement();
        else if (action_ == EditAction::merge)
            mergeValues();
        else if (match_.steps.empty())
            editRoot();
        else
            editExistingChild();
    }

private:
    [[noreturn]] static void throwError(ErrorCode code, std::string message, std::string_view keyPath) {
        throw Error(code, std::move(message), {.keyPath = std::string(keyPath)});
    }

    /// Runs one of the tree's operations, and prepends the edit's key path to the location of its errors.
    void runOperation(FunctionRef<void()> operation) const {
        try {
            operation();
        } catch (Error& error) {
            if (!match_.keyPath.empty())
                error.prependKey(match_.keyPath);
            throw;
        }
    }

    [[nodiscard]] bool canAddChild() const {
        return (action_ == EditAction::set || action_ == EditAction::insert) &&
               missingKeys_ != FileEdit::MissingKeys::reject;
    }

    [[nodiscard]] std::string suggestKey(std::string_view key) const {
        if (!formatForeignSyntaxHint(tree_, match_).empty())
            return {};
        Suggestion suggestion(key);
        tree_.forEachKey(match_.getNode(), [&](std::string_view name) { suggestion.consider(name); });
        return suggestion.formatClause();
    }

    /// Returns the new value inside one container for each key of the remainder after the first. The key `0`
    /// is the first index of an array.
    [[nodiscard]] Id wrapInMissingContainers() const {
        std::vector<std::string> keys;
        for (KeyPathReader reader(match_.getRemainder()); !reader.atEnd();) {
            const std::string_view key = keys.emplace_back(reader.next());
            const char first = match_.getRemainder()[reader.keyOffset()];
            if (first == '*' && key == "*")
                throw Error(ErrorCode::undefinedKey, "the container of the wildcard does not exist");
            if (keys.size() > 1 && first == '[' && indexInKey(key).value_or(0) != 0)
                throw Error(ErrorCode::outOfRange,
                            std::format("a new array has 0 elements, so index {} is out of range", key));
        }
        Id value = getValue_({});
        for (const std::string& key : keys | std::views::drop(1) | std::views::reverse) {
            if (key == "0") {
                const MutableArray array;
                array.append(value);
                value = Array(array);
            } else {
                value = Dictionary{{String(key), value}};
            }
        }
        return value;
    }

    [[nodiscard]] std::string formatHints() const {
        return formatForeignSyntaxHint(tree_, match_) +
               (canAddChild() ? formatNewKeyHint(tree_, match_) : "");
    }

    void requireShape(NodeShape shape, std::string_view expected) const {
        if (tree_.getShape(match_.getNode()) != shape)
            throwError(ErrorCode::typeMismatch,
                       std::format("expected {}, found {}", expected,
                                   describePrototype(tree_.getPrototype(match_.getNode()))),
                       match_.keyPath);
    }

    void editRoot() {
        if (action_ != EditAction::set)
            throwError(
                ErrorCode::invalidArgument,
                action_ == EditAction::insert ? "the root already exists" : "the root cannot be removed", {});
        tree_.setRoot(getValue_(tree_.getPrototype(match_.root)));
    }

    void editExistingChild() {
        const ContainerPath path = ContainerPath(match_.steps).first(match_.steps.size() - 1);
        const KeyPathEdge& step = match_.steps.back();
        if (action_ == EditAction::remove)
            runOperation([&] { tree_.removeChild(path, step.key); });
        else if (action_ == EditAction::set)
            runOperation([&] { tree_.setChild(path, step.key, getValue_(tree_.getPrototype(step.node))); });
        else if (tree_.getShape(match_.getNode(path.size())) == NodeShape::indexed)
            insertElement(path, indexInKey(step.key).value_or(0));
        else
            throwError(ErrorCode::invalidArgument, "the key already exists", match_.keyPath);
    }

    /// Handles a path whose last key does not exist. Any other incomplete match is an error, unless missing
    /// containers are added.
    void addChild() {
        const Id& container = match_.getNode();
        const NodeShape shape = tree_.getShape(container);
        const UnmatchedKey unmatched = parseUnmatchedKeyWithHints();
        if (shape == NodeShape::scalar || (shape == NodeShape::keyed && unmatched.isSubscript))
            throwError(ErrorCode::typeMismatch,
                       std::format("expected {}, found {}{}{}",
                                   unmatched.isSubscript ? "an array" : "an array or a dictionary",
                                   describePrototype(tree_.getPrototype(container)),
                                   shape == NodeShape::scalar ? ", which has no keys" : "", formatHints()),
                       match_.getPrefix());
        const bool addsContainers = canAddChild() && missingKeys_ == FileEdit::MissingKeys::addAll;
        if (shape == NodeShape::keyed) {
            if (!addsContainers && (!unmatched.isLast || !canAddChild()))
                throwError(ErrorCode::undefinedKey, "no such key" + suggestKey(unmatched.key) + formatHints(),
                           unmatched.keyPath);
            return runOperation([&] {
                tree_.setChild(match_.steps, unmatched.key,
                               unmatched.isLast ? getValue_({}) : wrapInMissingContainers());
            });
        }
        const std::optional<std::size_t> index = indexInKey(unmatched.key);
        const std::size_t elementCount = tree_.getElementCount(container);
        if (!index)
            throwError(
                ErrorCode::undefinedKey,
                std::format("expected an array index, found the key \"{}\"{}", unmatched.key, formatHints()),
                unmatched.keyPath);
        if (*index != elementCount ||
            (!addsContainers && (action_ != EditAction::insert || !unmatched.isLast)))
            throwError(ErrorCode::outOfRange,
                       std::format("the array has {} elements, so index {} is out of range", elementCount,
                                   unmatched.key),
                       unmatched.keyPath);
        if (unmatched.isLast)
            return insertElement(match_.steps, elementCount);
        runOperation([&] { tree_.insertElement(match_.steps, elementCount, wrapInMissingContainers()); });
    }

    [[nodiscard]] UnmatchedKey parseUnmatchedKeyWithHints() const {
        try {
            return parseUnmatchedKey(match_);
        } catch (const Error& error) {
            throwError(error.code(), error.message() + formatHints(), match_.getPrefix());
        }
    }

    void insertElement(ContainerPath path, std::size_t index) {
        const Id& array = match_.getNode(path.size());
        const Id prototype =
            tree_.getElementCount(array) == 0 ? Id() : tree_.getPrototype(tree_.getElement(array, 0));
        runOperation([&] { tree_.insertElement(path, index, getValue_(prototype)); });
    }

    void appendElement() {
        requireShape(NodeShape::indexed, "an array");
        insertElement(match_.steps, tree_.getElementCount(match_.getNode()));
    }

    void mergeValues() {
        requireShape(NodeShape::keyed, "a dictionary to merge into");
        const Id values = getValue_({});
        if (!values.is<Dictionary>())
            throwError(values.isNil() ? ErrorCode::nilValue : ErrorCode::typeMismatch,
                       "expected a dictionary to merge, found " + describePrototype(values), {});
        runOperation([&] { tree_.mergeValues(match_.steps, values); });
    }

    EditableTree& tree_;
    const KeyPathMatch& match_;
    EditAction action_;
    EditValueProvider getValue_;
    FileEdit::MissingKeys missingKeys_;
};

} // namespace

void applyKeyPathEdit(EditableTree& tree, const KeyPathMatch& match, EditAction action,
                      EditValueProvider getValue, FileEdit::MissingKeys missingKeys) {
    KeyPathEditor(tree, match, action, getValue, missingKeys).applyEdit();
}

void applyKeyPathEdit(EditableTree& tree, std::string_view keyPath, EditAction action, const Id& value) {
    applyKeyPathEdit(tree, matchKeyPath(tree, tree.getRoot(), keyPath), action,
                     [&](const Id&) { return value; });
}

bool isMutableContainer(const Id& value) {
    return value.is<MutableArray>() || value.is<MutableDictionary>();
}

Id toMutableContainer(const Id& value) {
    if (isMutableContainer(value))
        return value;
    if (value.is<Array>())
        return value.as<Array>().mutableCopy();
    return value.is<Dictionary>() ? Id(value.as<Dictionary>().mutableCopy()) : value;
}

std::size_t findMaxKeyLength(const AnyDictionary& dictionary) {
    std::size_t maxLength = 0;
    for (const DictionaryEntry& entry : dictionary)
        maxLength = std::max(maxLength, plainText(entry.key).size());
    return maxLength;
}

void forEachStringKey(const AnyDictionary& dictionary, FunctionRef<void(std::string_view)> visit) {
    for (const DictionaryEntry& entry : dictionary)
        if (entry.key.is<String>())
            visit(stringBytes(entry.key));
}

std::string describePrototype(const Id& prototype) {
    if (prototype.isNil())
        return "nil";
    if (prototype.is<ArchivedObject>())
        return "an object of class " + prototype.as<ArchivedObject>()->archivedClass().name;
    const std::optional<PropertyListType> type = propertyListTypeOf(prototype);
    return std::format("a value of type {}", type ? nameOf(*type) : classOf(prototype).name());
}

} // namespace carob::detail
