#include "Formats/JSON/JSONTokens.h"
#include "ModelReaderLoops.h"
#include "ObjectTokens.h"

#include <carob/Archiving/JSON.h>

namespace carob {

JSONText::JSONText(const Data& bytes) noexcept
    : text_(bytes.view()), capacity_(bytes.size() + detail::paddingOf(bytes)) {}
JSONText::JSONText(const String& text) : JSONText(text.utf8()) {}

void detail::mapFromObject(const Id& input, const MappingTarget& target, const MappingOptions& options) {
    ObjectTokens tokens(input, options.limits);
    ModelReader(tokens, options).read(tokens, target);
}

void detail::mapFromJSON(const JSONText& text, const MappingTarget& target, const MappingOptions& options) {
    const auto tokens = JSONTokens::acquire(text.view(), text.capacity(), options.limits);
    ModelReader(*tokens, options).read(*tokens, target);
}

void updateFromDictionary(const Id& model, const Dictionary& input, const MappingOptions& options) {
    detail::ObjectTokens tokens(input, options.limits);
    detail::applyChanges(detail::ModelReader(tokens, options).readChanges(tokens, model));
}

void updateFromJSON(const Id& model, JSONText text, const MappingOptions& options) {
    const auto tokens = detail::JSONTokens::acquire(text.view(), text.capacity(), options.limits);
    detail::applyChanges(detail::ModelReader(*tokens, options).readChanges(*tokens, model));
}

} // namespace carob
