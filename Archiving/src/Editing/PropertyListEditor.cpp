#include <carob/Archiving/PropertyListEditor.h>

#include "PropertyListTree.h"

namespace carob {

struct [[gnu::visibility("hidden")]] PropertyListEditor::State {
    State(const Data& file, const Limits& limits) : tree(file, limits, {}) {}

    detail::PropertyListTree tree;
};

PropertyListEditor::PropertyListEditor(const Data& file, const Limits& limits)
    : state_(std::make_unique<State>(file, limits)) {}

PropertyListEditor::PropertyListEditor(PropertyListEditor&&) noexcept = default;
PropertyListEditor& PropertyListEditor::operator=(PropertyListEditor&&) noexcept = default;
PropertyListEditor::~PropertyListEditor() = default;

PropertyListFormat PropertyListEditor::format() const noexcept {
    return state_->tree.getFormat();
}

Id PropertyListEditor::get(std::string_view keyPath) const {
    const detail::KeyPathMatch match = detail::matchKeyPath(state_->tree, state_->tree.getRoot(), keyPath);
    if (match.isComplete())
        return state_->tree.copyValue(match.getNode());
    (void)detail::parseUnmatchedKey(match); // Reports a syntax error.
    return {};
}

void PropertyListEditor::set(std::string_view keyPath, const Id& value) {
    detail::applyKeyPathEdit(state_->tree, keyPath, detail::EditAction::set, value);
}

void PropertyListEditor::insert(std::string_view keyPath, const Id& value) {
    detail::applyKeyPathEdit(state_->tree, keyPath, detail::EditAction::insert, value);
}

void PropertyListEditor::append(std::string_view keyPath, const Id& value) {
    detail::applyKeyPathEdit(state_->tree, keyPath, detail::EditAction::append, value);
}

void PropertyListEditor::remove(std::string_view keyPath) {
    detail::applyKeyPathEdit(state_->tree, keyPath, detail::EditAction::remove, {});
}

void PropertyListEditor::merge(std::string_view keyPath, const Id& other) {
    detail::applyKeyPathEdit(state_->tree, keyPath, detail::EditAction::merge, other);
}

Data PropertyListEditor::data() const {
    return state_->tree.serialize();
}

} // namespace carob
