#include "SaveOperation.h"

#include <carob/Runtime/detail/Assert.h>

namespace carob::detail {

void SaveOperation::run() noexcept {
    try {
        if (!failure)
            previousFilePath = file.write(encoding, {.ignoresConflict = ignoresConflict,
                                                     .keepsPreviousFile = !unmatchedFieldErrors.empty()});
    } catch (const Error& error) {
        failure = std::current_exception();
        isConflict = error.code() == ErrorCode::conflict;
    } catch (...) {
        failure = std::current_exception();
    }
    try {
        if (failure && !encoding.empty())
            file.getRecoveryFile().write(encoding, isConflict ? "conflict" : "recovery");
    } catch (...) { // NOLINT(bugprone-empty-catch): describeFailure() reports the missing recovery file.
    }
}

Error SaveOperation::describeFailure(const std::string& reportedPath) {
    CAROB_ASSERT(failure != nullptr);
    Error error(ErrorCode::unsupported, "cannot save: an exception of an unknown type was thrown");
    try {
        std::rethrow_exception(failure);
    } catch (const Error& thrown) {
        error = thrown;
    } catch (const std::exception& thrown) {
        error = Error(ErrorCode::unsupported, std::string("cannot save: ") + thrown.what());
    } catch (...) { // NOLINT(bugprone-empty-catch): `error` describes this case.
    }
    error.setFile(reportedPath);
    return file.getRecoveryFile().annotateError(error);
}

} // namespace carob::detail
