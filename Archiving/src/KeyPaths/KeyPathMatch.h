#pragma once

/// \file
/// Resolves a key path against stored data. Queries and edits of every file format share this traversal.

#include <carob/Runtime/Error.h>
#include <carob/Runtime/FunctionRef.h>
#include <carob/Runtime/Id.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace carob::detail {

/// How a key path selects the children of a node.
enum class NodeShape { scalar, indexed, keyed };

/// Data that a key path can traverse. A node is an Id whose meaning is private to the implementation.
class KeyPathTree {
public:
    KeyPathTree() = default;
    KeyPathTree(const KeyPathTree&) = delete;
    KeyPathTree& operator=(const KeyPathTree&) = delete;
    virtual ~KeyPathTree() = default;

    [[nodiscard]] virtual Id getRoot() = 0;
    [[nodiscard]] virtual NodeShape getShape(const Id& node) = 0;

    /// Returns a value that is equal for two container nodes only if they are the same container.
    [[nodiscard]] virtual Word getIdentity(const Id& node) { return node.word(); }

    // For a keyed node.

    /// Returns nil if `node` does not contain `key`.
    [[nodiscard]] virtual Id findChild(const Id& node, std::string_view key) = 0;
    [[nodiscard]] virtual std::size_t getMaxKeyLength(const Id& node) = 0;

    // For an indexed node.

    [[nodiscard]] virtual std::size_t getElementCount(const Id& node) = 0;
    [[nodiscard]] virtual Id getElement(const Id& node, std::size_t index) = 0;
};

/// One edge that a key path follows.
struct KeyPathEdge {
    std::string key;     ///< The unescaped key, or the digits of an index.
    Id node;             ///< The child that the key selects.
    std::size_t end = 0; ///< The offset in the key path that follows the key.
};

/// The longest prefix of a key path that exists in a tree.
struct KeyPathMatch {
    std::string_view keyPath;
    Id root;
    std::vector<KeyPathEdge> steps;
    bool continuesInNestedData = false; ///< Whether the NestedPathTest accepted the remainder.
    std::string_view outerPath = {}; ///< The path to `root`, if that is in nested data. Hints start with it.

    [[nodiscard]] bool isComplete() const noexcept { return getPrefix().size() == keyPath.size(); }

    // Each function with a `stepCount` describes the position after that many steps. Its overload describes
    // the position after the last step.

    [[nodiscard]] const Id& getNode(std::size_t stepCount) const noexcept {
        return stepCount == 0 ? root : steps[stepCount - 1].node;
    }
    [[nodiscard]] const Id& getNode() const noexcept { return getNode(steps.size()); }

    [[nodiscard]] std::string_view getPrefix(std::size_t stepCount) const noexcept {
        return keyPath.substr(0, stepCount == 0 ? 0 : steps[stepCount - 1].end);
    }
    [[nodiscard]] std::string_view getPrefix() const noexcept { return getPrefix(steps.size()); }

    /// Returns the text that follows the prefix, without the separating dot.
    [[nodiscard]] std::string_view getRemainder(std::size_t stepCount) const noexcept;
    [[nodiscard]] std::string_view getRemainder() const noexcept { return getRemainder(steps.size()); }

    /// Returns the matched keys, escaped and joined by dots.
    [[nodiscard]] std::string formatSteps() const;
};

/// Reports whether `remainder` exists inside a scalar node, such as data that contains an archive.
using NestedPathTest = FunctionRef<bool(const Id& node, std::string_view remainder)>;

/// Follows `keyPath` from `root`. A key may contain unescaped dots and subscripts, so the search backtracks.
///
/// If several key sequences match the whole path, the result is the one whose earlier keys are shorter. If
/// none does, the result is the longest prefix, and of equal prefixes one that ends at a container.
/// The result refers to `keyPath`, whose syntax is not validated.
[[nodiscard]] KeyPathMatch matchKeyPath(KeyPathTree& tree, const Id& root, std::string_view keyPath,
                                        NestedPathTest containsNestedPath);
[[nodiscard]] KeyPathMatch matchKeyPath(KeyPathTree& tree, const Id& root, std::string_view keyPath);

/// The first key of an incomplete match's remainder.
struct UnmatchedKey {
    std::string key;
    std::string_view keyPath; ///< The key path up to and including the key.
    bool isLast = false;
    bool isSubscript = false; ///< Whether the key is written as `[3]`.
};

/// Errors: syntax if the remainder has an empty key or ends with a backslash.
[[nodiscard]] UnmatchedKey parseUnmatchedKey(const KeyPathMatch& match);

/// Returns whether the first key of `keyPath` is an unescaped `*`.
[[nodiscard]] bool startsWithWildcard(std::string_view keyPath);

/// Concatenates two key paths, either of which may be empty.
[[nodiscard]] std::string joinKeyPaths(std::string_view first, std::string_view second);

/// Returns `text` with its backslash escapes removed.
[[nodiscard]] std::string unescapeKey(std::string_view text);

} // namespace carob::detail
