#include <carob/Archiving/Coder.h>
#include <carob/Runtime/Error.h>

namespace carob {
namespace {

[[noreturn]] void throwUnsupportedAction(std::string_view action) {
    throw Error(ErrorCode::invalidState, "this coder cannot " + std::string(action));
}

} // namespace

Coder::~Coder() = default;

void Coder::encodeBytes(std::string_view, const Data&) {
    throwUnsupportedAction("encode");
}

void Coder::encodeValue(OptionalKey, const Type&, const void*) {
    throwUnsupportedAction("encode");
}

void Coder::encodeProperties() {
    throwUnsupportedAction("encode properties outside encodeWithCoder");
}

void Coder::decodeValue(OptionalKey, const Type&, void*, bool) {
    throwUnsupportedAction("decode");
}

void Coder::decodeProperties() {
    throwUnsupportedAction("decode properties outside initWithCoder");
}

bool Coder::contains(std::string_view) const {
    throwUnsupportedAction("decode");
}

std::vector<std::string> Coder::keys() const {
    throwUnsupportedAction("decode");
}

void Coder::discard(std::string_view) {
    throwUnsupportedAction("discard keys outside initWithCoder and migrate");
}

} // namespace carob
