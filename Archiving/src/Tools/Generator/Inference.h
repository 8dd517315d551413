#pragma once

#include <carob/Foundation/Array.h>

#include <deque>
#include <set>
#include <string>
#include <vector>

namespace carob::detail {

/// All the values that the samples have at one location, such as one key of one class.
using SampleValues = std::vector<Id>;

struct InferredProperty {
    std::string name;
    std::string type;
    std::vector<std::string> attributes = {};

    auto operator<=>(const InferredProperty&) const = default;
};

struct InferredClass {
    std::string name;
    std::string base = "carob::Object";
    std::vector<std::string> attributes = {};
    std::vector<InferredProperty> properties = {};
};

/// The declarations to generate. A class follows its base class.
struct InferredModels {
    std::set<std::string> names; ///< The names in use in the namespace.
    std::deque<InferredClass> classes = {};
    std::string rootType = {};
};

/// Infers the narrowest type that represents all the sample values at a location. Subclasses decide which
/// values become classes.
class Inference {
public:
    Inference(const Inference&) = delete;
    Inference& operator=(const Inference&) = delete;
    virtual ~Inference() = default;

protected:
    /// Values at a greater depth remain Foundation collections.
    static constexpr std::size_t maxTypeDepth = 24;
    static constexpr std::size_t maxPropertyCount = 256;

    Inference() = default;

    /// Nil or Null in `values` makes the type optional. `nameHint` is the basis for the name of a new class.
    std::string inferType(SampleValues values, const std::string& nameHint, std::size_t depth);

    /// Infers the element type of a container, in which a reference cannot be nil.
    std::string inferElementType(SampleValues values, const std::string& nameHint, std::size_t depth);

    /// Each of these functions receives values of one kind, none of which is nil.
    virtual std::string inferDictionaryType(const SampleValues& values, const std::string& nameHint,
                                            std::size_t depth) = 0;
    virtual std::string inferStringType(const SampleValues& values);
    virtual std::string inferObjectType(const SampleValues& values);

    /// Returns a `std::map` type if every key is a UTF-8 string and the values share a type, and otherwise
    /// Dictionary.
    std::string inferMapType(const SampleValues& dictionaries, const std::string& nameHint,
                             std::size_t depth);

    static bool isUTF8String(const Id& value);
    static bool isAbsent(const Id& value);

private:
    std::string inferPresentType(const SampleValues& values, const std::string& nameHint, std::size_t depth);
};

/// Infers a class for each dictionary, unless its keys appear to be data.
void inferFromDictionaries(const SampleValues& roots, const std::string& rootName, InferredModels& models);

/// Infers a class for the class of each ArchivedObject and for its superclasses.
void inferFromArchives(const SampleValues& roots, InferredModels& models);

} // namespace carob::detail
