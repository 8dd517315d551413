#pragma once

/// \file
/// Compares the syntax tree of a file with the tree of its new value.

#include "SyntaxTree.h"

namespace carob::detail {

/// A child of the old container and the child of the new container that replaces it. `oldNode` is null for an
/// insertion, and `newNode` for a removal.
struct ChildPair {
    const SyntaxNode* oldNode;
    const SyntaxNode* newNode;
};

/// Pairs the children of two containers of the same kind, in the order of the patched text. Existing keys
/// keep their order, and new keys come last. An earlier duplicate of a remaining key is paired with itself.
/// `editedIndex` selects which of several equal array elements was inserted or removed.
[[nodiscard]] std::vector<ChildPair> pairChildren(const SyntaxNode& oldNode, const SyntaxNode& newNode,
                                                  std::optional<std::size_t> editedIndex = {});

/// Whether two scalars have the same type and value. 1, 1.0 and true all differ, and so do 0.0 and -0.0.
[[nodiscard]] bool isSameScalar(const Id& a, const Id& b);

/// Whether two nodes have the same structure and the same scalars.
[[nodiscard]] bool isSameTree(const SyntaxNode& oldNode, const SyntaxNode& newNode);

} // namespace carob::detail
