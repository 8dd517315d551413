#pragma once

/// \file
/// Symbol visibility and thread-local storage in shared libraries.

/// Marks a name that Carob's shared libraries export.
#define CAROB_EXPORT [[gnu::visibility("default")]]

/// Declares a per-thread variable that inline code reads without a call, in shared builds too.
#define CAROB_THREAD_LOCAL __attribute__((tls_model("initial-exec"))) constinit thread_local
