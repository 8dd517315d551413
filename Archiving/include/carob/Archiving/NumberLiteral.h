#pragma once

/// \file
/// A JSON number that is stored as text, so that no digit is lost.

#include <carob/Archiving/Coder.h>
#include <carob/Foundation/Object.h>

#include <string>
#include <string_view>

namespace carob {

/// A JSON number that a Number cannot represent exactly, such as an integer of more than 64 bits. The JSON
/// writers output its text unchanged, and it maps to a property as that text does.
///
/// It equals any NumberLiteral with the same numeric value, and never equals a Number.
/// Threads: immutable, so safe from any thread.
class CAROB_EXPORT NumberLiteral : public Object {
    CAROB_LIBRARY_CLASS(NumberLiteral, Object)
public:
    /// Zero.
    NumberLiteral() = default;

    /// Errors: syntax if `text` is not a JSON number.
    explicit NumberLiteral(std::string_view text);

    [[nodiscard]] std::string_view text() const noexcept { return text_; }

    /// Whether the text has neither a fraction nor an exponent.
    [[nodiscard]] bool isInteger() const noexcept;

    /// The nearest double, which is infinite if the number overflows.
    [[nodiscard]] double doubleValue() const;

    /// Returns the text.
    CAROB_METHOD(std::string, description, () const);
    CAROB_METHOD(bool, isEqual, (const Id& other) const);
    CAROB_METHOD(std::size_t, hash, () const);
    CAROB_METHOD(Id, copy, () const);

    /// An archive stores the text, and needs no permission to instantiate this class.
    CAROB_METHOD(void, encodeWithCoder, (Coder & coder) const);
    CAROB_METHOD(void, initWithCoder, (Coder & coder));

private:
    std::string text_ = "0";
};

} // namespace carob
