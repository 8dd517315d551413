#pragma once

/// \file
/// The contents of a file as a graph of nodes and edges.

#include <carob/Archiving/Limits.h>
#include <carob/Foundation/Data.h>
#include <carob/Foundation/Equality.h>
#include <carob/Foundation/String.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace carob {

/// Options for building a ValueGraph.
struct ValueGraphOptions {
    /// How many levels of files, each nested in the data of another, are opened. An outermost archive is one
    /// level, so with 0 it appears as its stored records, and with 1 its data values stay data.
    unsigned archiveDepth = 16;

    /// Sorts the keys of dictionaries. An archive's keys are always sorted, as their order is not
    /// significant.
    bool sortKeys = false;

    /// The limits that the outermost file and all nested files share.
    Limits limits = {};

    /// The file that the value was read from, if any. Its size counts against `limits`, and is the stored
    /// size for Limits::maxGrowthFactor.
    Data file = {};
};

/// The contents of a property list, a JSON document or a keyed archive as nodes and edges. The graph
/// preserves sharing and cycles, and instantiates no archived class. Inspection.h formats and compares
/// graphs.
///
/// An archive is represented by its root object, or by `$top` if that has other keys. A counted set, and a
/// dictionary whose keys have no distinct text, become a list of pairs. A malformed Foundation record becomes
/// an object with its stored fields.
///
/// Data that holds a valid binary or XML property list or a ReadOnlyFormat, with or without compression, is
/// represented by its contents. Any other data is a scalar.
///
/// Threads: immutable, so safe from any thread. No member function uses stack space proportional to the
/// depth.
class CAROB_EXPORT ValueGraph {
public:
    /// Identifies a node. The root is 0, and nodes are numbered breadth first.
    using Index = std::uint32_t;

    /// An ordered set is an `array`. An `object` is an archived record of a class that is not Foundation's.
    enum class Kind : std::uint8_t { scalar, array, set, dictionary, object };

    /// Connects a container to one of its members.
    struct Edge {
        String key; ///< Empty in an array or a set.
        Index target = 0;
        bool keyIsText = true; ///< If false, `key` is the plainText() of a number or another scalar.
    };

    /// One value, which any number of containers may share. A number or a short string may have several
    /// nodes.
    struct Node {
        Kind kind = Kind::scalar;
        bool isDerived =
            false; ///< Whether it is a list of pairs, ranges or indexes that is stored differently.
        bool isArchived = false; ///< Whether it is a record of an archive.
        bool isSigned =
            false;        ///< Whether it is the root of a signed profile, whose signature is not verified.
        Id value;         ///< The value of a scalar, such as a String, Number or Date. Nil becomes Null.
        String className; ///< The archived class name, or empty.
        Index parent = 0; ///< With `position`, the last edge of the shortest path from the root.
        std::uint32_t position = 0; ///< The index of that edge among the parent's edges.
        std::uint32_t firstEdge = 0;
        std::uint32_t edgeCount = 0;

        [[nodiscard]] bool hasKeys() const noexcept {
            return kind == Kind::dictionary || kind == Kind::object;
        }
    };

    /// Builds the graph of `value`, a result of readPropertyList().
    /// Errors: outOfRange for a dangling UID; limitExceeded, with the key path of the nested data.
    explicit ValueGraph(const Id& value, const ValueGraphOptions& options = {});

    // Copies share their nodes and edges. Moving copies, so that no graph is ever unusable.
    ValueGraph(const ValueGraph&) = default;
    ValueGraph& operator=(const ValueGraph&) = default;

    /// Returns the number of nodes.
    [[nodiscard]] std::size_t size() const noexcept { return nodes_.size(); }
    [[nodiscard]] const Node& operator[](Index node) const {
        if (node >= nodes_.size()) [[unlikely]]
            throwInvalidNode(node);
        return nodes_[node];
    }
    [[nodiscard]] std::span<const Edge> edgesOf(Index node) const {
        return {edges_.data() + (*this)[node].firstEdge, (*this)[node].edgeCount};
    }

    /// Returns whether the root has no incoming edge and every other node has exactly one.
    [[nodiscard]] bool isTree() const noexcept { return edges_.size() + 1 == nodes_.size(); }

    /// Returns whether any node came from an archive or nested data, which can store the same values in many
    /// ways.
    [[nodiscard]] bool holdsArchive() const noexcept { return holdsArchive_; }

    /// Returns whether any node is the root of a signed profile.
    [[nodiscard]] bool holdsSignedProfile() const noexcept { return holdsSignedProfile_; }

    /// Returns the data value that `node` represents, if it is the root of a nested file.
    [[nodiscard]] std::optional<Data> findSourceData(Index node) const;

    /// Returns whether the edge at `position` of `node` ends the shortest path to its target. These edges
    /// form a spanning tree.
    [[nodiscard]] bool isTreeEdge(Index node, std::size_t position) const;

    /// Returns the child of `node` for `key`, which is an index in decimal if `node` is an array or a set.
    [[nodiscard]] std::optional<Index> child(Index node, std::string_view key) const;

    /// Returns the shortest key path to `node`. If it is longer than 300 bytes, `…` replaces its start.
    [[nodiscard]] std::string pathTo(Index node) const;

    /// Returns `keyPath` with the keys that exist escaped. For example, `com.example.flag` becomes
    /// `com\.example\.flag` if that is one key.
    [[nodiscard]] std::string spellOut(std::string_view keyPath) const;

    /// Returns the graph of the value that key-value coding finds at `keyPath`, in which each object is a
    /// dictionary of its fields and `$class`. The empty path is the root, and keys that contain dots need no
    /// escapes. `filter`, such as a Predicate, applies to the first array that the path does not index.
    /// Errors: undefinedKey, outOfRange, typeMismatch, syntax.
    [[nodiscard]] ValueGraph query(std::string_view keyPath,
                                   const std::function<bool(const Id&)>& filter = {}) const;

private:
    class Builder;
    class Extractor;
    class Storage;

    ValueGraph() = default;
    [[noreturn]] void throwInvalidNode(Index node) const;

    std::shared_ptr<Storage> storage_;
    std::span<const Node> nodes_; ///< In `storage_`, as are `edges_`.
    std::span<const Edge> edges_;
    std::vector<std::pair<Index, Data>> sourceData_; ///< Sorted by node.
    bool holdsArchive_ = false;
    bool holdsSignedProfile_ = false;
};

} // namespace carob
