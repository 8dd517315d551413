#include "TextPatch.h"

#include "Comments.h"
#include "Streaming/TextScanner.h"
#include "Streaming/ValueStream.h"
#include "SyntaxDiff.h"
#include "TextEdits.h"
#include "TextLayout.h"

#include <carob/Foundation/Dictionary.h>
#include <carob/Foundation/String.h>

#include <algorithm>
#include <tuple>
#include <utility>

namespace carob::detail {

namespace {

/// Computes the text edits that turn one node of a file's syntax tree into a new value.
class TextPatcher {
public:
    TextPatcher(const SourceFile& source, const SyntaxTree& tree, std::optional<std::size_t> editedIndex)
        : text_(source.content().view()), tree_(tree), layout_(source, tree), editedIndex_(editedIndex),
          isXcodeProject_(layout_.isOpenStep() && text_.contains("rootObject")) {}

    Data patch(const SyntaxNode& newNode) {
        CAROB_ASSERT(tree_.nodeAtPath != nullptr);
        if (layout_.isBraceless(*tree_.nodeAtPath) && newNode.kind != ContainerKind::dictionary)
            throw Error(ErrorCode::unsupported, "the root of a strings file must be a dictionary");
        for (pending_.push_back({tree_.nodeAtPath, &newNode}); !pending_.empty();) {
            const ChildPair pair = pending_.back();
            pending_.pop_back();
            if (pair.oldNode != pair.newNode && !isUnchanged(*pair.oldNode, *pair.newNode))
                patchValue(*pair.oldNode, *pair.newNode);
        }
        edits_.sort();
        expandInvalidatedReferences();

        OutputBuffer out;
        edits_.apply(text_, out);
        if (out.size() == 0)
            out.append(layout_.lineBreak()); // The reader rejects a file of zero bytes.
        return out.takeData();
    }

private:
    using Order = TextEdits::Order;

    /// Returns false for a container that is not a reference, whose children patchValue() compares.
    [[nodiscard]] static bool isUnchanged(const SyntaxNode& oldNode, const SyntaxNode& newNode) {
        if (oldNode.isReference)
            return isSameTree(oldNode, newNode);
        return !oldNode.kind && !newNode.kind && isSameScalar(oldNode.scalar, newNode.scalar);
    }

    void patchValue(const SyntaxNode& oldNode, const SyntaxNode& newNode) {
        const bool isSameContainerKind = oldNode.kind && oldNode.kind == newNode.kind && !oldNode.isReference;
        if (isSameContainerKind && (!oldNode.children.empty() || mayContainComments(oldNode)))
            patchChildren(oldNode, newNode);
        else if (!isSameContainerKind || !newNode.children.empty())
            replaceValue(oldNode, newNode);
    }

    /// Whether an empty container has text that replacing it would lose.
    [[nodiscard]] bool mayContainComments(const SyntaxNode& node) const noexcept {
        const std::string_view content =
            trimWhiteSpace(text_.substr(node.openingEnd, node.range.end - node.openingEnd));
        return layout_.isBraceless(node) || (content.size() > 1 && !content.starts_with("</"));
    }

    /// Whether `node` is an OpenStep object ID. A comment directly after one names that object, as in
    /// `AA01 /* main.c */`, whereas a comment after another value usually describes the setting.
    [[nodiscard]] bool isObjectId(const SyntaxNode& node) const {
        if (!layout_.isOpenStep() || !node.scalar.is<String>())
            return false;
        constexpr std::size_t minNumericIdSize = 16;
        const std::string id = String::from(node.scalar).str();
        const auto isIdCharacter = [](char c) { return isASCIIUpper(c) || isASCIIDigit(c) || c == '_'; };
        return isXcodeProject_ || (!id.empty() && std::ranges::all_of(id, isIdCharacter) && id != "YES" &&
                                   id != "NO" && (!isOpenStepNumber(id) || id.size() >= minNumericIdSize));
    }

    void replaceValue(const SyntaxNode& oldNode, const SyntaxNode& newNode) {
        const bool isRoot = &oldNode == &tree_.nodes.front();
        const bool isKeyOnly =
            !oldNode.key.isNil() && oldNode.keyRange.begin == oldNode.range.begin; // `key;`
        std::size_t end = oldNode.range.end;
        if (!isKeyOnly && !isRoot && isObjectId(oldNode))
            end = findTrailingComments(text_, end).blockCommentEnd;

        // An unquoted string would merge with an adjacent comment, and an unquoted root might read as JSON.
        const bool needsQuotes =
            layout_.isQuotedAt(oldNode.range.begin) || isRoot || text_.substr(end).starts_with('/');
        auto quoting = OpenStepQuoting::conventional;
        if (needsQuotes && (!newNode.kind || !oldNode.kind))
            quoting = OpenStepQuoting::always;
        else if (oldNode.scalar.is<String>() && !newNode.kind)
            quoting = OpenStepQuoting::minimal;
        std::string text = layout_.formatValue(newNode, layout_.findIndent(oldNode), quoting);
        if (isKeyOnly)
            edits_.add({end, end}, " = " + text, Order::valueSuffix);
        else
            edits_.add({oldNode.range.begin, end}, std::move(text));
    }

    [[nodiscard]] std::size_t findEntryEnd(const SyntaxNode& entry) const {
        const auto separator = layout_.findSeparator(entry);
        return separator ? *separator + 1 : entry.range.end;
    }

    void patchChildren(const SyntaxNode& oldContainer, const SyntaxNode& newContainer) {
        const std::vector<ChildPair> pairs = pairChildren(oldContainer, newContainer, editedIndex_);
        bool hasSameEntries = true;
        for (const ChildPair& pair : pairs) {
            if (pair.oldNode && pair.newNode)
                pending_.push_back(pair);
            else
                hasSameEntries = false;
        }
        if (hasSameEntries)
            return;

        const FormattingStyle style = layout_.inferStyle(oldContainer);
        auto remainingCount =
            std::ranges::count_if(pairs, [](ChildPair pair) { return pair.newNode != nullptr; });
        const SyntaxNode* lastOld = nullptr;
        const SyntaxNode* lastRetained = nullptr;
        std::string newEntries;
        for (const auto& [oldNode, newNode] : pairs) {
            const bool needsComma =
                newNode && style.hasCommas && (--remainingCount > 0 || style.hasTrailingComma);
            if (!oldNode) {
                newEntries +=
                    style.entryPrefix + layout_.formatEntry(*newNode, style) + (needsComma ? "," : "");
                continue;
            }
            if (newNode) {
                insertEntries(oldContainer, lastRetained, std::exchange(newEntries, {}), style);
                lastRetained = oldNode;
                if (style.hasCommas)
                    setComma(*oldNode, needsComma);
            } else {
                removeEntry(*oldNode, lastOld ? findEntryEnd(*lastOld) : oldContainer.openingEnd,
                            !lastRetained);
            }
            lastOld = oldNode;
        }
        insertEntries(oldContainer, lastRetained, std::move(newEntries), style);
    }

    void setComma(const SyntaxNode& entry, bool needsComma) {
        const auto comma = layout_.findSeparator(entry);
        if (comma && !needsComma) {
            edits_.add({*comma, *comma + 1}, text_.substr(*comma + 1).starts_with('/') ? " " : "");
        } else if (!comma && needsComma) {
            const std::size_t offset = findTrailingComments(text_, entry.range.end).blockCommentEnd;
            edits_.add({offset, offset}, ",", Order::comma);
        }
    }

    /// Inserts `entries`, each with its prefix, after `previous` and its comments, or first if that is null.
    void insertEntries(const SyntaxNode& container, const SyntaxNode* previous, std::string entries,
                       const FormattingStyle& style) {
        if (entries.empty())
            return;
        const std::string_view lineBreak = layout_.lineBreak();
        if (layout_.isBraceless(container)) {
            if (text_.empty() || text_.ends_with('\n') || text_.ends_with('\r'))
                entries = entries.substr(lineBreak.size()).append(lineBreak);
            // A single line break represents an empty strings file.
            return edits_.add({text_ == lineBreak ? 0 : text_.size(), text_.size()}, std::move(entries),
                              Order::newEntries);
        }
        const TrailingComments comments =
            findTrailingComments(text_, previous ? findEntryEnd(*previous) : container.openingEnd);
        std::size_t offset = comments.end;
        if (style.indent) {
            offset = layout_.findLineEnd(offset).value_or(offset);
        } else if (!previous) {
            offset = layout_.skipSpaces(container.openingEnd);
            entries =
                entries.substr(style.entryPrefix.size()) + (entries.ends_with(',') ? style.entryPrefix : "");
        } else if (comments.end != comments.blockCommentEnd) {
            entries.insert(0, lineBreak);
        }
        edits_.add({offset, offset}, std::move(entries), Order::newEntries);
    }

    /// Removes `entry` with its comments. Its lines are removed too if they contain nothing else; otherwise
    /// the spaces on one side are. `isFirst` is true if no earlier entry of the container remains.
    void removeEntry(const SyntaxNode& entry, std::size_t previousTokenEnd, bool isFirst) {
        std::size_t begin = entry.start();
        if (findNextToken(text_, previousTokenEnd) == begin) // False after an XML processing instruction.
            begin = findLeadingComments(text_, previousTokenEnd);
        const std::size_t end = findTrailingComments(text_, findEntryEnd(entry)).end;
        const bool startsLine = layout_.findIndent(begin).has_value();
        if (const auto lineEnd = layout_.findLineEnd(end); startsLine && lineEnd) {
            TextRange lines{layout_.skipSpacesBackward(begin), layout_.skipLineBreak(*lineEnd)};
            // A commented entry between two blank lines takes one of them with it.
            if (begin != entry.start() && layout_.startsParagraph(lines.begin))
                lines.end = layout_.skipLineBreak(layout_.findLineEnd(lines.end).value_or(lines.end));
            edits_.add(lines, "");
        } else if (startsLine || isFirst) {
            edits_.add({begin, layout_.skipSpaces(end)}, "");
        } else {
            edits_.add({layout_.skipSpacesBackward(begin), end},
                       text_.substr(end).starts_with('/') ? " " : "");
        }
    }

    /// Replaces each remaining reference whose target is edited or removed with the target's old value.
    void expandInvalidatedReferences() {
        TextEdits expansions;
        for (const auto& [node, isKey, target] : tree_.references) {
            const TextRange range = isKey ? node->keyRange : node->range;
            if (edits_.affects(target) && !edits_.affects(range))
                expansions.add(range, isKey ? layout_.formatKey(node->key, false)
                                            : layout_.formatValue(*node, layout_.findIndent(*node)));
        }
        edits_.merge(std::move(expansions));
    }

    std::string_view text_;
    const SyntaxTree& tree_;
    TextLayout layout_;
    std::optional<std::size_t> editedIndex_;
    bool isXcodeProject_;
    std::vector<ChildPair> pending_;
    TextEdits edits_;
};

/// If two containers differ in exactly one value, replaces each with its version of that value and returns
/// the step to it. Values are compared by identity.
std::optional<SyntaxPathStep> descendToOnlyChange(Id& oldValue, Id& newValue) {
    std::optional<SyntaxPathStep> step;
    std::pair<Id, Id> values;
    const auto acceptPair = [&](const Id& key, std::size_t index, const Id& oldChild, const Id& newChild) {
        if (oldChild.word() == newChild.word())
            return true;
        values = {oldChild, newChild};
        return !std::exchange(step, SyntaxPathStep{key, index});
    };
    if (oldValue.is<Array>() && newValue.is<Array>()) {
        const auto oldContainer = oldValue.as<Array>();
        const auto newContainer = newValue.as<Array>();
        if (oldContainer.size() != newContainer.size())
            return {};
        for (std::size_t i = 0; i < oldContainer.size(); ++i)
            if (!acceptPair({}, i, oldContainer[i], newContainer[i]))
                return {};
    } else if (oldValue.is<Dictionary>() && newValue.is<Dictionary>()) {
        const auto oldContainer = oldValue.as<Dictionary>();
        const auto newContainer = newValue.as<Dictionary>();
        if (oldContainer.size() != newContainer.size())
            return {};
        auto other = newContainer.begin();
        for (const auto& [key, value] : oldContainer) {
            if (key != other->key || !acceptPair(key, 0, value, other->value))
                return {};
            ++other;
        }
    }
    if (step)
        std::tie(oldValue, newValue) = values;
    return step;
}

} // namespace

Data patchText(SourceFile& source, Id oldValue, Id newValue, const Limits& limits,
               std::optional<std::size_t> editedIndex, bool exactNumbers) {
    // An edit may invalidate a reference anywhere in the file, so such a file needs its whole syntax tree.
    const bool mayHaveReferences =
        source.format() == PropertyListFormat::xml && source.content().view().contains("IDREF");
    std::vector<SyntaxPathStep> path;
    while (const auto step = mayHaveReferences ? std::nullopt : descendToOnlyChange(oldValue, newValue))
        path.push_back(*step);
    Limits remainingLimits = limits;
    remainingLimits.maxDepth -= path.size();
    const SyntaxTree oldTree = buildSyntaxTree(
        [&](ValueSink& sink) {
            sink.exactNumbers = exactNumbers;
            source.read(sink);
        },
        path);
    const SyntaxTree newTree =
        buildSyntaxTree([&](ValueSink& sink) { emitValue(newValue, sink, remainingLimits); });
    return TextPatcher(source, oldTree, editedIndex).patch(newTree.nodes.front());
}

} // namespace carob::detail
