#pragma once

/// \file
/// Generates model classes from sample files.

#include <carob/Archiving/Limits.h>
#include <carob/Foundation/Data.h>

#include <span>
#include <string>

namespace carob {

/// A sample file: a keyed archive, JSON or a property list, optionally compressed.
struct ModelSample {
    std::string name; ///< The file name in error messages.
    Data bytes;
};

/// The names in a generated header, and the limits for reading the samples.
struct ModelGeneratorOptions {
    std::string rootName = "Model"; ///< The alias for the type of a file's root value.
    std::string namespaceName = "models";
    Limits limits = {}; ///< For reading the samples.
};

/// Returns a C++ header whose CAROB_CLASS declarations can represent all the `samples`. It ends with the root
/// type and an inline function, `load(const carob::Data&)`, that reads such a file.
///
/// Text from the samples appears in the header only as identifiers and escaped string literals.
/// Errors: those of reading a sample, with its name; invalidArgument for no samples, a mix of archives and
/// other files, or an option that is not an identifier.
CAROB_EXPORT [[nodiscard]] std::string generateModels(std::span<const ModelSample> samples,
                                                      const ModelGeneratorOptions& options = {});

} // namespace carob
