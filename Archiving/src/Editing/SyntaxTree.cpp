#include "SyntaxTree.h"

#include "Streaming/ValueStream.h"
#include "Streaming/ValueTypes.h"

#include <carob/Foundation/detail/StoredValues.h>

#include <utility>

namespace carob::detail {

namespace {

class SyntaxTreeBuilder final : public ObjectSink<SyntaxTreeBuilder> {
public:
    explicit SyntaxTreeBuilder(std::span<const SyntaxPathStep> path) : ObjectSink(true), path_(path) {}

    void add(Id value) {
        tree.hasTypedScalars = tree.hasTypedScalars || !(value.is<String>() || value.is<Data>());
        if (SyntaxNode* node = addNode().node) {
            node->hash = hashOf(value);
            node->scalar = std::move(value);
        }
    }

    void reference() override {
        if (open_.empty() || !open_.back().isInReference)
            referenceRange_ = range;
    }

    void key(std::string_view text) override {
        const auto referenceRange = std::exchange(referenceRange_, {});
        if (!open_.back().keepsChildren)
            return;
        key_ = String::fromValidUTF8(text);
        keyRange_ = referenceRange.value_or(range);
        keyTarget_ = referenceRange ? std::optional(range) : std::nullopt;
    }

    void begin(ContainerKind kind) override {
        if (SyntaxNode* node = open_.emplace_back(addNode()).node) {
            node->kind = kind;
            node->openingEnd = range.end;
        }
    }

    void end(ContainerKind kind) override {
        SyntaxNode* closed = open_.back().node;
        open_.pop_back();
        if (!closed)
            return;
        SyntaxNode& node = *closed;
        (node.isReference ? tree.references.back().target : node.range).end = range.end;
        node.hash = hashCombine(static_cast<std::uint64_t>(kind), 1);
        for (const SyntaxNode* child : node.children)
            node.hash = kind == ContainerKind::dictionary
                            ? node.hash + hashCombine(hashString(child->key), child->hash)
                            : hashCombine(node.hash, child->hash);
    }

    SyntaxTree tree;

private:
    struct OpenContainer {
        SyntaxNode* node = nullptr; ///< Null if the tree omits this container.
        bool keepsChildren = false;
        bool isInReference = false;
        std::size_t count = 0;
    };

    OpenContainer addNode() {
        const auto referenceRange = std::exchange(referenceRange_, {});
        const auto keyTarget = std::exchange(keyTarget_, {});
        const std::size_t depth = open_.size();
        bool isOnPath = true;
        if (depth > 0) {
            if (!open_.back().keepsChildren)
                return {};
            const std::size_t index = open_.back().count++;
            if (depth <= path_.size())
                isOnPath = key_.isNil() ? index == path_[depth - 1].index : key_ == path_[depth - 1].key;
            if (!isOnPath && index > 0) {
                key_ = {};
                return {};
            }
        }
        SyntaxNode& node = tree.nodes.emplace_back();
        node.key = std::exchange(key_, {});
        node.keyRange = keyRange_;
        node.range = referenceRange.value_or(range);
        node.isReference = referenceRange.has_value();
        if (keyTarget)
            tree.references.push_back({&node, true, *keyTarget});
        if (referenceRange)
            tree.references.push_back({&node, false, range});
        if (depth > 0)
            open_.back().node->children.push_back(&node);
        if (isOnPath && depth == path_.size())
            tree.nodeAtPath = &node; // The last of duplicate keys wins.
        return {&node, isOnPath, node.isReference || (depth > 0 && open_.back().isInReference)};
    }

    std::span<const SyntaxPathStep> path_;
    std::vector<OpenContainer> open_;
    Id key_;
    TextRange keyRange_;
    std::optional<TextRange> keyTarget_;
    std::optional<TextRange> referenceRange_; ///< Set if the next key or value is a reference.
};

} // namespace

SyntaxTree buildSyntaxTree(FunctionRef<void(ValueSink&)> source, std::span<const SyntaxPathStep> path) {
    SyntaxTreeBuilder sink(path);
    source(sink);
    return std::move(sink.tree);
}

void emitSyntaxNode(const SyntaxNode& node, ValueSink& sink) {
    std::vector<std::pair<const SyntaxNode*, std::size_t>> open;
    for (const SyntaxNode* next = &node;;) {
        if (next->kind) {
            sink.begin(*next->kind);
            open.emplace_back(next, 0);
        } else {
            emitValue(next->scalar, sink);
        }
        for (; !open.empty() && open.back().second == open.back().first->children.size(); open.pop_back())
            sink.end(open.back().first->kind.value_or(ContainerKind::array));
        if (open.empty())
            return;
        next = open.back().first->children[open.back().second++];
        if (!next->key.isNil())
            sink.key(stringBytes(next->key));
    }
}

} // namespace carob::detail
