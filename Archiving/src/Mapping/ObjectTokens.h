#pragma once

#include "DirectStore.h"
#include "ObjectTraversal.h"
#include "Streaming/Tokens.h"
#include "Support/WalkStack.h"

namespace carob::detail {

/// Produces tokens from a tree of Foundation values. A set is treated as an array. Errors: cycle;
/// limitExceeded.
class ObjectTokens final : public TokenSource, public BufferedToken {
public:
    static constexpr bool hasInlineSteps = false;

    ObjectTokens(Id root, const Limits& limits) noexcept : root_(std::move(root)), expansion_(limits) {}

    Token root() override;
    bool nextElement(Token& element) override;
    bool nextEntry(Token& key, Token& value) override;
    void checkEnd() override {}
    void skipContainer() override;
    void skipRemainingItems(bool) override { skipContainer(); }
    Id takeObject(const Token& token) override;
    std::optional<Token> findValue(std::string_view key) override;
    std::size_t estimateElementCount(bool) override { return levels_.top().items.size(); }
    std::size_t countRemainingElements() override { return 0; } // The estimate is exact.
    void locate(Error&) override {}

    // The steps of JSONTokens. Advancing to an item also reads its tokens, and enters its container.

    [[nodiscard]] bool isAtContainerStart() const noexcept { return false; } // No step depends on it.
    bool hasElement(bool) { return nextElement(token_); }
    bool hasEntry(bool) { return nextEntry(key_, token_); }
    bool consumeKey(const ExpectedKey&) noexcept { return false; }
    [[nodiscard]] const Token& readKey() const noexcept { return key_; }
    [[nodiscard]] bool isAtArray() const noexcept { return token_.kind == TokenKind::beginArray; }
    [[nodiscard]] bool isAtDictionary() const noexcept { return token_.kind == TokenKind::beginDictionary; }
    bool consumeEmptyArray() noexcept { return false; }
    [[nodiscard]] const Token& getContainerToken() const noexcept { return token_; }
    [[nodiscard]] const Token& readValue() const noexcept { return token_; }
    void skipValue() {
        if (token_.opensContainer())
            skipContainer();
    }

private:
    struct Level {
        Word object;
        CollectionCursor items;
    };

    void read(const Id& object, Token& token);

    Token key_;
    Id root_;
    WalkStack<Level> levels_;
    CycleFinder cycles_;
    ExpansionGuard expansion_;
};

} // namespace carob::detail
