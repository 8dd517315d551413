#pragma once

/// \file
/// Annotations for clang's thread-safety analysis, which the lint runs. GCC ignores them.

#ifdef __clang__
#define CAROB_THREAD_ANNOTATION(...) __attribute__((__VA_ARGS__))
#else
#define CAROB_THREAD_ANNOTATION(...)
#endif

/// On a data member: it is accessed only while `mutex` is locked.
#define CAROB_GUARDED_BY(mutex) CAROB_THREAD_ANNOTATION(guarded_by(mutex))
/// On a function: the caller has locked the given mutexes.
#define CAROB_REQUIRES(...) CAROB_THREAD_ANNOTATION(requires_capability(__VA_ARGS__))
/// On a function: it returns with the given mutexes, or `this`, locked.
#define CAROB_ACQUIRE(...) CAROB_THREAD_ANNOTATION(acquire_capability(__VA_ARGS__))
/// On a function: it returns with the given mutexes, or `this`, unlocked.
#define CAROB_RELEASE(...) CAROB_THREAD_ANNOTATION(release_capability(__VA_ARGS__))
/// On a class: it is a mutex.
#define CAROB_MUTEX_CLASS CAROB_THREAD_ANNOTATION(capability("mutex"))
/// On a class: it locks a mutex for its lifetime.
#define CAROB_LOCK_CLASS CAROB_THREAD_ANNOTATION(scoped_lockable)
/// On a function whose locking the analysis cannot follow. A comment gives the reason.
#define CAROB_NO_THREAD_SAFETY_ANALYSIS CAROB_THREAD_ANNOTATION(no_thread_safety_analysis)
