#pragma once

/// \file
/// Structured concurrency: whenAll(), whenAny(), withTimeout() and TaskGroup. `<carob/carob.h>` does not
/// include this header.
///
/// Each accepts any awaitable, such as a Task, an Awaitable or an Operation, and runs it as a child task on
/// the awaiting task's loop. An awaitable that cannot be copied is moved from. In a tuple or a variant, the
/// result of a `void` awaitable is `std::monostate`.
///
/// Ownership: cancelling the awaiting task cancels its children. The awaiting task neither resumes nor is
/// destroyed until every child has ended, so children may use its locals. A cancelled child ends immediately,
/// unless it is running background work; that work should check its `std::stop_token`.

#include <carob/Notifications/TaskGroup.h>

#include <ranges>
#include <tuple>

namespace carob {

/// The result of whenAny() for a range.
template <class T> struct IndexedResult {
    std::size_t index; ///< The index of the awaitable that finished first.
    T value;           ///< Its result.
};

/// \cond
namespace detail {

template <class R>
concept AwaitableRange = std::ranges::input_range<R> && AnyAwaitable<std::ranges::range_reference_t<R>>;

template <class R> auto takeAwaitables(R&& range) {
    using Reference = std::ranges::range_reference_t<R>;
    constexpr bool ownsElements =
        !std::is_lvalue_reference_v<R> && !std::ranges::view<std::remove_cvref_t<R>>;
    using Element = std::conditional_t<ownsElements, std::remove_reference_t<Reference>&&, Reference&&>;
    std::vector<decltype(takeAwaitable(std::declval<Element>()))> awaitables;
    for (auto&& awaitable : range)
        awaitables.push_back(takeAwaitable(static_cast<Element>(awaitable)));
    return awaitables;
}

template <class... A>
std::vector<Task<>> makeChildren(std::tuple<std::optional<StoredResult<A>>...>& resultSlots,
                                 A&... awaitables) {
    std::vector<Task<>> children;
    children.reserve(sizeof...(A));
    std::apply([&](auto&... slot) { (children.push_back(awaitIntoSlot(std::move(awaitables), &slot)), ...); },
               resultSlots);
    return children;
}

template <class A>
std::vector<Task<>> makeRangeChildren(std::vector<std::optional<StoredResult<A>>>& resultSlots,
                                      std::vector<A>& awaitables) {
    std::vector<Task<>> children;
    children.reserve(awaitables.size());
    for (std::size_t index = 0; index < awaitables.size(); ++index)
        children.push_back(awaitIntoSlot(std::move(awaitables[index]), &resultSlots[index]));
    return children;
}

template <class... A> Task<std::tuple<StoredResult<A>...>> awaitAll(A... awaitables) {
    std::tuple<std::optional<StoredResult<A>>...> resultSlots;
    co_await runAllChildren(makeChildren(resultSlots, awaitables...));
    co_return std::apply([](auto&... slot) { return std::tuple<StoredResult<A>...>(std::move(*slot)...); },
                         resultSlots);
}

template <class A> Task<ResultList<AwaitResult<A>>> awaitAllInRange(std::vector<A> awaitables) {
    std::vector<std::optional<StoredResult<A>>> resultSlots(awaitables.size());
    co_await runAllChildren(makeRangeChildren(resultSlots, awaitables));
    if constexpr (!std::is_void_v<AwaitResult<A>>) {
        std::vector<AwaitResult<A>> results;
        results.reserve(resultSlots.size());
        for (auto& slot : resultSlots)
            results.push_back(std::move(*slot));
        co_return results;
    }
}

template <std::size_t Index = 0, class... T>
std::variant<T...> takeSlot(std::tuple<std::optional<T>...>& resultSlots,
                            [[maybe_unused]] std::size_t index) {
    if constexpr (Index + 1 < sizeof...(T))
        if (index != Index)
            return takeSlot<Index + 1>(resultSlots, index);
    return std::variant<T...>(std::in_place_index<Index>, std::move(*std::get<Index>(resultSlots)));
}

template <class... A> Task<std::variant<StoredResult<A>...>> awaitAny(A... awaitables) {
    std::tuple<std::optional<StoredResult<A>>...> resultSlots;
    const std::size_t index = co_await runUntilFirstChild(makeChildren(resultSlots, awaitables...));
    co_return takeSlot(resultSlots, index);
}

template <class A> Task<IndexedResult<StoredResult<A>>> awaitAnyInRange(std::vector<A> awaitables) {
    std::vector<std::optional<StoredResult<A>>> resultSlots(awaitables.size());
    const std::size_t index = co_await runUntilFirstChild(makeRangeChildren(resultSlots, awaitables));
    co_return IndexedResult<StoredResult<A>>{index, std::move(*resultSlots[index])};
}

template <class A> Task<AwaitResult<A>> awaitWithTimeout(A awaitable, RunLoopRef::Duration timeout) {
    std::optional<StoredResult<A>> slot;
    co_await runChildWithTimeout(awaitIntoSlot(std::move(awaitable), &slot), timeout);
    if constexpr (!std::is_void_v<AwaitResult<A>>)
        co_return std::move(*slot);
}

} // namespace detail
/// \endcond

/// Runs `awaitables` concurrently, and returns a tuple of their results.
/// Errors: the first exception cancels the other children, and is rethrown.
template <detail::AnyAwaitable... A> auto whenAll(A&&... awaitables) {
    return detail::awaitAll(detail::takeAwaitable(std::forward<A>(awaitables))...);
}

/// Runs the elements of `awaitables` concurrently, and returns a vector of their results in the same order,
/// or nothing if they are `void`. Errors: the first exception cancels the other children, and is rethrown.
template <detail::AwaitableRange R> auto whenAll(R&& awaitables) {
    return detail::awaitAllInRange(detail::takeAwaitables(std::forward<R>(awaitables)));
}

/// Runs `awaitables` concurrently until one finishes, and cancels the others. Returns a `std::variant` whose
/// `index()` identifies that awaitable, or rethrows its exception.
template <detail::AnyAwaitable... A>
    requires(sizeof...(A) > 0)
auto whenAny(A&&... awaitables) {
    return detail::awaitAny(detail::takeAwaitable(std::forward<A>(awaitables))...);
}

/// Runs the elements of `awaitables` concurrently until one finishes, and cancels the others. Returns its
/// IndexedResult, or rethrows its exception. Errors: invalidArgument for an empty range.
template <detail::AwaitableRange R> auto whenAny(R&& awaitables) {
    return detail::awaitAnyInRange(detail::takeAwaitables(std::forward<R>(awaitables)));
}

/// Returns the result of `awaitable`, or cancels it once `timeout` has passed since the `co_await`.
/// Errors: timedOut; the exception of `awaitable`.
template <detail::AnyAwaitable A> auto withTimeout(A&& awaitable, RunLoopRef::Duration timeout) {
    return detail::awaitWithTimeout(detail::takeAwaitable(std::forward<A>(awaitable)), timeout);
}

} // namespace carob
