#pragma once

/// \file
/// A callable that a run loop can queue.

#include <cstddef>
#include <cstring>
#include <new>
#include <type_traits>
#include <utility>

namespace carob {

/// Owns any callable that takes no arguments, move-only ones included. Up to 56 bytes need no allocation.
class Job {
public:
    Job() noexcept = default;

    template <class F>
        requires(!std::is_same_v<std::decay_t<F>, Job> && std::is_invocable_v<std::decay_t<F>&>)
    Job(F&& callable) {
        using Stored = std::decay_t<F>;
        if constexpr (fitsInPlace<Stored>) {
            ::new (storage_) Stored(std::forward<F>(callable));
            operations_ = &operationsOf<Stored>;
        } else {
            ::new (storage_) OnHeap<Stored>(new Stored(std::forward<F>(callable)));
            operations_ = &operationsOf<OnHeap<Stored>>;
        }
    }

    Job(Job&& other) noexcept { take(other); }
    Job& operator=(Job&& other) noexcept {
        const Job previous(std::move(*this));
        take(other);
        return *this;
    }
    ~Job() {
        if (operations_ && operations_->destroy)
            operations_->destroy(storage_);
    }

    /// The job must not be empty.
    void operator()() { operations_->call(storage_); }
    explicit operator bool() const noexcept { return operations_ != nullptr; }

private:
    static constexpr std::size_t capacity = 56;

    struct Operations {
        void (*call)(std::byte*);
        void (*relocate)(std::byte* to, std::byte* from); // Null if the callable is trivially copyable.
        void (*destroy)(std::byte*);                      // Null if it is trivially destructible.
    };

    template <class F> struct OnHeap {
        explicit OnHeap(F* owned) noexcept : callable(owned) {}
        OnHeap(OnHeap&& other) noexcept : callable(std::exchange(other.callable, nullptr)) {}
        ~OnHeap() { delete callable; }
        void operator()() { static_cast<void>((*callable)()); }
        F* callable;
    };

    template <class F>
    static constexpr bool fitsInPlace =
        sizeof(F) <= capacity && alignof(F) <= alignof(Operations) && std::is_nothrow_move_constructible_v<F>;

    template <class F> struct Stored {
        static F& at(std::byte* bytes) noexcept { return *std::launder(reinterpret_cast<F*>(bytes)); }
        static void call(std::byte* bytes) { static_cast<void>(at(bytes)()); }
        static void destroy(std::byte* bytes) { at(bytes).~F(); }
        static void relocate(std::byte* to, std::byte* from) {
            ::new (to) F(std::move(at(from)));
            destroy(from);
        }
    };

    template <class F>
    static constexpr Operations operationsOf{
        &Stored<F>::call, std::is_trivially_copyable_v<F> ? nullptr : &Stored<F>::relocate,
        std::is_trivially_destructible_v<F> ? nullptr : &Stored<F>::destroy};

    void take(Job& other) noexcept {
        operations_ = std::exchange(other.operations_, nullptr);
        if (operations_ && operations_->relocate)
            operations_->relocate(storage_, other.storage_);
        else
            std::memcpy(storage_, other.storage_, capacity);
    }

    const Operations* operations_ = nullptr;
    alignas(Operations) std::byte storage_[capacity]{};
};

} // namespace carob
