#include "XMLReferences.h"

#include "Streaming/TextScanner.h"
#include "Support/ExpansionLimit.h"

#include <algorithm>
#include <map>

namespace carob::detail {

namespace {

class XMLReferenceResolver final : public DiscardingSink {
public:
    XMLReferenceResolver(std::string_view text, const Limits& limits)
        : DiscardingSink(true), text_(text), expansionLimit_(text.size(), limits) {}

    void boolean(bool) override { addScalar(); }
    void integer(std::int64_t) override { addScalar(); }
    void unsignedInteger(std::uint64_t) override { addScalar(); }
    void real(double) override { addScalar(); }
    void date(double) override { addScalar(); }
    void data(std::string_view) override { addScalar(); }
    void string(std::string_view) override { addScalar(); }
    void uid(std::uint32_t) override { addScalar(); }
    void key(std::string_view) override { addScalar(); }

    void begin(ContainerKind) override { beginElement(); }
    void end(ContainerKind) override { endElement(); }

    void reference() override {
        const std::string_view id = findAttribute("IDREF").value_or("");
        const auto found = targetIndexes_.find(id);
        if (found == targetIndexes_.end())
            throw Error(ErrorCode::syntax, "IDREF " + quoteExcerpt(id) + " matches no preceding ID",
                        locate());
        const Target& target = targets_[found->second];
        if (target.valueCount == 0)
            throw Error(ErrorCode::cycle, "IDREF " + quoteExcerpt(id) + " refers to an enclosing container",
                        locate());

        // Text formats indent each repeated value, so its expanded size grows with its depth.
        const std::size_t valueSize = expandedValueSize + 2 * (open_.size() + target.height);
        const std::size_t maxValueCount = expansionLimit_.maxSize() / valueSize + 1;
        expansionLimit_.addExpandedBytes(target.textSize +
                                             std::min(target.valueCount, maxValueCount) * valueSize,
                                         [&] { return locate(); });
        repeatedTextSize_ += target.textSize;
        valueCount_ += target.valueCount;
        recordChildHeight(target.height);
        references.push_back({range.begin, target.offset});
        if (const auto alias = findAttribute("ID"))
            targetIndexes_[*alias] = found->second;
    }

    std::vector<XMLReference> references;

private:
    /// An element with an ID. Its sizes include the expansion of the references inside it.
    struct Target {
        std::size_t offset;
        std::size_t textSize = 0;
        std::size_t valueCount = 0; ///< 0 while the element is open.
        std::size_t height = 0;
    };

    struct OpenElement {
        std::optional<std::size_t> targetIndex;
        std::size_t initialRepeatedTextSize;
        std::size_t initialValueCount;
        std::size_t maxChildHeight = 0;
    };

    [[nodiscard]] ErrorLocation locate() const { return locateInText(text_, range.begin); }

    /// Searches the start tag of the current token.
    [[nodiscard]] std::optional<std::string_view> findAttribute(std::string_view name) const {
        std::string_view tag = text_.substr(range.begin + 1);
        tag = tag.substr(0, tag.find('>'));
        tag.remove_suffix(tag.ends_with('/') ? 1 : 0);
        return findXMLAttribute(tag, name);
    }

    void addScalar() {
        beginElement();
        endElement();
    }

    void beginElement() {
        open_.push_back({std::nullopt, repeatedTextSize_, valueCount_++});
        if (const auto id = findAttribute("ID")) {
            open_.back().targetIndex = targetIndexes_[*id] = targets_.size();
            targets_.push_back({range.begin});
        }
    }

    void endElement() {
        const OpenElement element = open_.back();
        open_.pop_back();
        recordChildHeight(element.maxChildHeight + 1);
        if (!element.targetIndex)
            return;
        Target& target = targets_[*element.targetIndex];
        target.textSize = range.end - target.offset + repeatedTextSize_ - element.initialRepeatedTextSize;
        target.valueCount = valueCount_ - element.initialValueCount;
        target.height = element.maxChildHeight + 1;
    }

    void recordChildHeight(std::size_t height) {
        if (!open_.empty())
            open_.back().maxChildHeight = std::max(open_.back().maxChildHeight, height);
    }

    std::string_view text_;
    ExpansionLimit expansionLimit_;
    std::map<std::string_view, std::size_t> targetIndexes_; ///< From an ID to an index into `targets_`.
    std::vector<Target> targets_;
    std::vector<OpenElement> open_;
    std::size_t repeatedTextSize_ = 0;
    std::size_t valueCount_ = 0;
};

} // namespace

std::optional<std::string_view> findXMLAttribute(std::string_view tag, std::string_view name) noexcept {
    const auto consumeUntilAny = [&](std::string_view delimiters) {
        const std::string_view prefix = tag.substr(0, tag.find_first_of(delimiters));
        tag.remove_prefix(prefix.size());
        return prefix;
    };
    constexpr std::string_view space = " \t\r\n";
    for (consumeUntilAny(space); !(tag = trimWhiteSpace(tag)).empty();) {
        const std::string_view attributeName = consumeUntilAny("= \t\r\n");
        if (!(tag = trimWhiteSpace(tag)).starts_with('='))
            continue;
        tag = trimWhiteSpace(tag.substr(1));
        const std::string_view quote = tag.substr(0, tag.starts_with('"') || tag.starts_with('\'') ? 1 : 0);
        tag.remove_prefix(quote.size());
        const std::string_view value = consumeUntilAny(quote.empty() ? space : quote);
        if (attributeName == name)
            return value;
        tag.remove_prefix(std::min(quote.size(), tag.size()));
    }
    return std::nullopt;
}

std::vector<XMLReference> resolveXMLReferences(std::string_view text, const Limits& limits,
                                               FunctionRef<void(ValueSink&)> source) {
    XMLReferenceResolver resolver(text, limits);
    source(resolver);
    return std::move(resolver.references);
}

} // namespace carob::detail
