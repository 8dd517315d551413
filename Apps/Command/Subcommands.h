#pragma once

#include <carob/Archiving/FileEdit.h>
#include <carob/Archiving/ModelGenerator.h>

#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace command {

enum ExitStatus { success = 0, failure = 1, badUsage = 2 };

/// An invalid command line, which exits with `badUsage`.
class UsageError : public std::runtime_error {
public:
    using runtime_error::runtime_error;
};

/// The parsed command line. Each subcommand reads the members for its own options.
struct Arguments {
    std::string file;
    std::string otherFile;
    std::vector<std::string> files;
    std::string output;
    std::string keyPath;
    std::string otherKeyPath;
    std::string value;
    std::function<bool(const carob::Id&)> predicate;
    std::string color = "auto";
    std::optional<carob::PropertyListType> type;
    carob::PropertyListFormat format = carob::PropertyListFormat::binary;
    std::optional<carob::PropertyListFormat> explicitFormat; ///< For `get --to` and `lint --format`.
    carob::ModelGeneratorOptions model;
    carob::Limits limits;
    bool append = false;
    bool compact = false;
    bool existing = false;
    bool gzip = false;
    bool html = false;
    bool literal = false;
    bool lossy = false;
    bool parents = false;
    bool plain = false;
    bool quiet = false;
    bool raw = false;
    bool sortKeys = false;
    bool writesBytes = false; ///< For `get --to raw`.
};

// Each function runs one subcommand. Errors: a carob::Error that names its file, or a UsageError.

ExitStatus runUnarchive(const Arguments& arguments);
ExitStatus runArchive(const Arguments& arguments);
ExitStatus runConvert(const Arguments& arguments);
ExitStatus runPrint(const Arguments& arguments);
ExitStatus runGet(const Arguments& arguments);
ExitStatus runSet(const Arguments& arguments);
ExitStatus runInsert(const Arguments& arguments);
ExitStatus runRemove(const Arguments& arguments);
ExitStatus runMerge(const Arguments& arguments);
ExitStatus runDiff(const Arguments& arguments);
ExitStatus runLint(const Arguments& arguments);
ExitStatus runGraph(const Arguments& arguments);
ExitStatus runModel(const Arguments& arguments);

} // namespace command
