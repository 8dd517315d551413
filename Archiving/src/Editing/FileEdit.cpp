#include "EditValueParser.h"
#include "Formats/PropertyList/NestedFile.h"
#include "KeyPaths/KeyPathHints.h"
#include "KeyedArchive/Document/ArchiveTree.h"
#include "PropertyListTree.h"

#include <carob/Archiving/ReadOnlyFormat.h>
#include <carob/Archiving/detail/KeyPathSelection.h>

#include <ranges>
#include <set>

namespace carob {
namespace {

/// Edits the outermost property list or archive of a file, and recurses into files that are nested in
/// data.
class FileEditor {
public:
    FileEditor(const Data& file, const Limits& limits, unsigned depth)
        : file_(file), limits_(limits), depth_(depth),
          propertyList_(file, limits, {.exactNumbers = true, .matchesNonStringKeys = true}) {
        if (ArchiveDocument::isArchive(propertyList_.getRoot()))
            archive_.emplace(records_ = detail::DocumentRecords::fromPropertyList(propertyList_.getRoot()));
    }

    /// `outerPath` is the key path of this file's data in the files that contain it.
    Data editFile(const FileEdit& edit, std::string_view outerPath) {
        requireWritableFormat(file_);
        detail::KeyPathMatch match = matchPath(edit.keyPath);
        match.outerPath = outerPath;
        if (selectsMembers(match, edit))
            editSelectedMembers(edit, outerPath);
        else
            editMatch(match, edit);
        if (archive_) {
            archive_->commitEdits();
            propertyList_.setRoot(records_.toPropertyList());
        }
        return propertyList_.serialize();
    }

private:
    /// The default of ValueGraphOptions::archiveDepth, so that edits reach what queries do.
    static constexpr unsigned maxArchiveDepth = 16;

    static bool addsKeys(const FileEdit& edit) {
        return (edit.action == FileEdit::Action::set || edit.action == FileEdit::Action::insert) &&
               edit.missingKeys != FileEdit::MissingKeys::reject;
    }

    /// Returns whether a wildcard or the filter of `edit` applies to the last node of `match`.
    bool selectsMembers(const detail::KeyPathMatch& match, const FileEdit& edit) {
        if (!edit.filter && !detail::startsWithWildcard(match.getRemainder()))
            return false;
        const detail::NodeShape shape = getTree().getShape(match.getNode());
        if (shape == detail::NodeShape::scalar)
            return edit.filter && !findNestedArchive(match.getNode());
        if (edit.filter || shape != detail::NodeShape::keyed || match.getRemainder() != "*" ||
            !addsKeys(edit))
            return true;
        if (edit.onWildcardKeyAdded)
            edit.onWildcardKeyAdded();
        return false;
    }

    void editSelectedMembers(const FileEdit& edit, std::string_view outerPath) {
        using detail::RequiredPath;
        const RequiredPath required = !addsKeys(edit) ? RequiredPath::value
                                      : edit.missingKeys == FileEdit::MissingKeys::addAll
                                          ? RequiredPath::container
                                          : RequiredPath::dictionary;
        std::vector<detail::SelectedPath> paths =
            detail::selectKeyPaths(ValueGraph(propertyList_.getRoot(), {.limits = limits_, .file = file_}),
                                   edit.keyPath, edit.filter, required);
        if (paths.empty())
            throw Error(ErrorCode::undefinedKey,
                        edit.filter ? "no value matches the predicate" : "the wildcard selects no value",
                        {.keyPath = edit.keyPath});
        if (archive_) {
            // An edit of a shared object is visible through every path, so it must be applied only once.
            std::set<std::tuple<ValueGraph::Index, std::string, std::string_view>> targets;
            std::erase_if(paths, [&](const detail::SelectedPath& path) {
                return !(path.remainder.empty() ? targets.emplace(path.container, path.key, "")
                                                : targets.emplace(path.node, "", path.remainder))
                            .second;
            });
        }
        FileEdit memberEdit = edit;
        memberEdit.filter = nullptr;
        // In reverse order, inserting or removing an element does not change the indexes of the other paths.
        for (const detail::SelectedPath& path : paths | std::views::reverse) {
            memberEdit.keyPath = path.keyPath;
            detail::KeyPathMatch match = matchPath(memberEdit.keyPath);
            if (path.keyPath.empty()) // The root's empty key, which has no key path.
                match.steps.push_back({"", getTree().findChild(match.root, ""), 0});
            match.outerPath = outerPath;
            editMatch(match, memberEdit);
        }
    }

    void editMatch(const detail::KeyPathMatch& match, const FileEdit& edit) {
        const bool addsMembers =
            edit.action == FileEdit::Action::merge || edit.action == FileEdit::Action::append;
        const bool entersNode = !match.isComplete() || addsMembers || edit.filter;
        for (std::size_t stepCount = 0; stepCount <= match.steps.size(); ++stepCount)
            if (stepCount < match.steps.size() || entersNode || (edit.keepsType && !edit.type))
                checkIsNotDerived(match, stepCount);

        if (const auto nested = entersNode ? findNestedArchive(match.getNode()) : std::nullopt) {
            editNestedArchive(match, *nested, edit);
        } else {
            if (edit.rejectsForeignSyntax && !match.isComplete())
                checkIsNotForeignSyntax(match, edit.action);
            detail::applyKeyPathEdit(
                getTree(), match, edit.action,
                [&](const Id& prototype) { return parseValue(edit, prototype); }, edit.missingKeys);
        }
    }

    detail::EditableTree& getTree() {
        return archive_ ? static_cast<detail::EditableTree&>(*archive_) : propertyList_;
    }

    detail::KeyPathMatch matchPath(std::string_view keyPath) {
        return detail::matchKeyPath(
            getTree(), getTree().getRoot(), keyPath, [&](const Id& node, std::string_view remainder) {
                const std::optional<Data> nested = findNestedArchive(node);
                return nested && FileEditor(*nested, limits_, depth_ + 1).containsPath(remainder);
            });
    }

    bool containsPath(std::string_view keyPath) {
        const detail::KeyPathMatch match = matchPath(keyPath);
        return match.isComplete() || match.continuesInNestedData;
    }

    std::optional<Data> findNestedArchive(const Id& node) {
        const Id value = getTree().getPrototype(node);
        return depth_ < maxArchiveDepth && value.is<Data>() && detail::isNestedFile(value.as<Data>(), limits_)
                   ? std::optional(value.as<Data>())
                   : std::nullopt;
    }

    void checkIsNotDerived(const detail::KeyPathMatch& match, std::size_t stepCount) {
        if (archive_ && archive_->isDerived(match.getNode(stepCount)))
            throw Error(
                ErrorCode::unsupported,
                "this value is displayed in a different shape than it is stored in; specify a type to "
                "replace it, or edit the lossless form",
                {.keyPath = std::string(match.getPrefix(stepCount))});
    }

    /// Rejects a new key that is probably a path in another tool's syntax. Other edits fail by themselves.
    void checkIsNotForeignSyntax(const detail::KeyPathMatch& match, FileEdit::Action action) {
        if (action != FileEdit::Action::set && action != FileEdit::Action::insert)
            return;
        if (const std::string hint = detail::formatForeignSyntaxHint(getTree(), match); !hint.empty())
            throw Error(ErrorCode::undefinedKey,
                        "no such key" + hint + detail::formatNewKeyHint(getTree(), match),
                        {.keyPath = std::string(match.keyPath)});
    }

    [[nodiscard]] Id parseValue(const FileEdit& edit, const Id& prototype) const {
        if (edit.type)
            return detail::parseEditValue(edit.value.as<String>().str(), *edit.type,
                                          propertyList_.getFormat());
        return edit.keepsType
                   ? detail::parseEditValueLike(edit.value.as<String>(), prototype, propertyList_.getFormat())
                   : edit.value;
    }

    void editNestedArchive(const detail::KeyPathMatch& match, const Data& nested, FileEdit edit) {
        if (!match.isComplete() && match.getRemainder().empty())
            (void)detail::parseUnmatchedKey(match); // Reports the trailing dot.
        edit.keyPath = match.getRemainder();
        Data edited;
        try {
            edited = FileEditor(nested, limits_, depth_ + 1)
                         .editFile(edit, detail::joinKeyPaths(match.outerPath, match.getPrefix()));
        } catch (Error& error) {
            if (!match.steps.empty())
                error.prependKey(match.getPrefix());
            throw;
        }
        detail::applyKeyPathEdit(getTree(), {match.getPrefix(), match.root, match.steps},
                                 FileEdit::Action::set, [&](const Id&) { return edited; });
    }

    Data file_;
    Limits limits_;
    unsigned depth_;
    detail::PropertyListTree propertyList_;
    detail::DocumentRecords records_;
    std::optional<detail::ArchiveTree> archive_;
};

} // namespace

Data applyEdit(const Data& file, const FileEdit& edit, const Limits& limits) {
    return FileEditor(file, limits, 0).editFile(edit, {});
}

} // namespace carob
