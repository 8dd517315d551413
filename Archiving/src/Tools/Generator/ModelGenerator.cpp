#include <carob/Archiving/ModelGenerator.h>

#include "Inference.h"
#include "SourceText.h"

#include <carob/Archiving/ArchiveDocument.h>
#include <carob/Archiving/JSON.h>
#include <carob/Archiving/KeyedUnarchiver.h>
#include <carob/Archiving/ReadOnlyFormat.h>

namespace carob {

namespace {

/// The root values of the samples, and the properties that determine how to load them.
struct ParsedSamples {
    detail::SampleValues roots;
    std::vector<Graph<Id>> graphs;
    bool isAllJSON = true;
    bool hasCycles = false;
    bool hasSeveralRoots = false;

    void add(const Data& bytes, const Limits& limits) {
        const PropertyListContents contents = readPropertyListContents(bytes, {.limits = limits});
        const bool isArchive = ArchiveDocument::isArchive(contents.value);
        if (!roots.empty() && isArchive == graphs.empty())
            throw Error(ErrorCode::invalidArgument,
                        "keyed archives and other files cannot share one set of models");
        if (!isArchive) {
            // UTF-16 and UTF-32 contain zero bytes, and only the property list reader accepts them.
            isAllJSON = isAllJSON && contents.format == PropertyListFormat::json &&
                        contents.compression == Compression::none && !bytes.view().contains('\0') &&
                        !detectReadOnlyFormat(bytes);
            roots.push_back(contents.value);
            return;
        }
        const Dictionary top = ArchiveDocument(contents.value).top();
        hasSeveralRoots = hasSeveralRoots || (top.size() != 1 && !top.contains("root"));
        roots.push_back(graphs.emplace_back(unarchiveGraph<Id>(bytes, {.limits = limits})).root());
        hasCycles = hasCycles || graphs.back().hasCycles();
    }
};

void appendAttributes(std::string& source, const std::vector<std::string>& attributes) {
    for (const std::string& attribute : attributes)
        source += ", " + attribute;
}

/// In a namespace other than the default, runtime class names have the namespace as a prefix, so that several
/// headers can coexist.
void appendClass(std::string& source, const detail::InferredClass& cls,
                 const ModelGeneratorOptions& options) {
    const bool isPrefixed = options.namespaceName != ModelGeneratorOptions().namespaceName;
    source += "class " + cls.name + " : public " + cls.base + " {\n";
    source += (isPrefixed ? "    CAROB_CLASS_AS(" : "    CAROB_CLASS(") + cls.name + ", " + cls.base;
    if (isPrefixed)
        source += ", " + detail::formatStringLiteral(options.namespaceName + "." + cls.name);
    appendAttributes(source, cls.attributes);
    source += cls.properties.empty() ? ")\n" : ")\npublic:\n";
    for (const detail::InferredProperty& property : cls.properties) {
        source += "    CAROB_PROPERTY(" + property.name + ", " + property.type;
        appendAttributes(source, property.attributes);
        source += ");\n";
    }
    source += "};\n\n";
}

std::string formatLoadFunction(const ParsedSamples& samples, const detail::InferredModels& models,
                               const std::string& root) {
    const auto function = [](const std::string& result, const std::string& body) {
        return "inline " + result + " load(const carob::Data& bytes) {\n" + body + "}\n";
    };
    if (samples.graphs.empty())
        return function(root, samples.isAllJSON ? "    return carob::fromJSON<" + root + ">(bytes);\n"
                                                : "    return carob::fromObject<" + root +
                                                      ">(carob::readPropertyList(bytes));\n");
    std::string body = "    carob::UnarchiveOptions options;\n";
    for (const detail::InferredClass& cls : models.classes)
        if (cls.base == detail::InferredClass().base)
            body += "    options.allowedClasses.push_back(carob::Class::of<" + cls.name + ">());\n";
    if (!samples.hasCycles)
        return function(root, body + "    return carob::unarchive<" + root + ">(bytes, options);\n");
    return "/// The objects form cycles, which the destructor of the result breaks.\n" +
           function("carob::Graph<" + root + ">",
                    body + "    return carob::unarchiveGraph<" + root + ">(bytes, options);\n");
}

} // namespace

std::string generateModels(std::span<const ModelSample> samples, const ModelGeneratorOptions& options) {
    if (samples.empty())
        throw Error(ErrorCode::invalidArgument, "no samples were given; expected at least one");
    for (const std::string& name : {options.rootName, options.namespaceName})
        if (!detail::isAvailableIdentifier(name))
            throw Error(ErrorCode::invalidArgument, "'" + name + "' is reserved, or is not a C++ identifier");

    ParsedSamples read;
    for (const ModelSample& sample : samples) {
        try {
            read.add(sample.bytes, options.limits);
        } catch (Error& error) {
            error.setFile(sample.name);
            throw;
        }
    }
    detail::InferredModels models{{options.rootName, options.namespaceName}};
    if (read.graphs.empty())
        detail::inferFromDictionaries(read.roots, options.rootName, models);
    else
        detail::inferFromArchives(read.roots, models);
    if (read.hasSeveralRoots)
        models.rootType = samples.size() == 1 ? "carob::Dictionary" : "carob::Id";

    std::string source =
        "#pragma once\n\n#include <carob/Archiving.h>\n#include <carob/Foundation.h>\n\n"
        "#include <cstdint>\n#include <map>\n#include <optional>\n#include <string>\n#include <vector>\n\n";
    source += "namespace " + options.namespaceName + " {\n\n";
    if (!read.graphs.empty() && !models.classes.empty()) {
        for (const detail::InferredClass& cls : models.classes)
            source += "class " + cls.name + ";\n";
        source += '\n';
    }
    for (const detail::InferredClass& cls : models.classes)
        appendClass(source, cls, options);
    source += "using " + options.rootName + " = " + models.rootType + ";\n\n";
    return source + formatLoadFunction(read, models, options.rootName) + "\n} // namespace " +
           options.namespaceName + "\n";
}

} // namespace carob
