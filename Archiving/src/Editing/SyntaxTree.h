#pragma once

#include "Streaming/ValueSink.h"

#include <carob/Runtime/FunctionRef.h>
#include <carob/Runtime/Id.h>

#include <deque>
#include <optional>
#include <span>
#include <vector>

namespace carob::detail {

/// A value and, if it was parsed from text, its ranges in that text.
struct SyntaxNode {
    Id key; ///< Nil outside a dictionary.
    TextRange keyRange;
    Id scalar; ///< Nil for a container.
    std::optional<ContainerKind> kind;
    /// The text at `range` is a reference. The ranges of the children are those of the reference's target.
    bool isReference = false;
    TextRange range;
    std::size_t openingEnd = 0;              ///< The end of a container's opening token.
    std::size_t hash = 0;                    ///< Equal for equal values.
    std::vector<const SyntaxNode*> children; ///< Includes the entries of duplicate keys.

    /// The offset of the entry: that of its key if it has one, and otherwise that of its value.
    [[nodiscard]] std::size_t start() const noexcept { return key.isNil() ? range.begin : keyRange.begin; }
};

/// A key or value whose text refers to earlier text; see ValueSink::reference().
struct SyntaxReference {
    const SyntaxNode* node;
    bool isKey;
    TextRange target;
};

/// A step from a container to one of its values.
struct SyntaxPathStep {
    Id key; ///< Nil in an array.
    std::size_t index = 0;
};

struct SyntaxTree {
    std::deque<SyntaxNode> nodes; ///< In document order, starting with the root.
    const SyntaxNode* nodeAtPath = nullptr;
    std::vector<SyntaxReference> references; ///< Excludes those inside the expansion of another reference.
    bool hasTypedScalars = false;            ///< The source emitted a scalar other than a string or data.
};

/// Builds the tree of the value that `source` emits. The node at `path` has all of its descendants. Each of
/// its ancestors has only one more child, the first, without descendants, from which its layout can be
/// inferred.
[[nodiscard]] SyntaxTree buildSyntaxTree(FunctionRef<void(ValueSink&)> source,
                                         std::span<const SyntaxPathStep> path = {});

/// Emits the value of `node` to `sink`.
void emitSyntaxNode(const SyntaxNode& node, ValueSink& sink);

} // namespace carob::detail
