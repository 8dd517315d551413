#pragma once

#include <carob/Notifications/Job.h>

#include <memory>

namespace carob::detail {

/// A FIFO queue of jobs, stored in blocks so that adding a job never moves the others. It is not thread-safe.
class JobQueue {
public:
    class Block {
    public:
        Block() noexcept {} // NOLINT(modernize-use-equals-default): leaves the slots uninitialized.
        Block(const Block&) = delete;
        Block& operator=(const Block&) = delete;
        ~Block() { std::destroy_n(jobs_, size_); }

        [[nodiscard]] std::size_t size() const noexcept { return size_; }

        /// Passes each job to `run`, which must not throw, and leaves the block empty.
        template <class Run> void consume(Run run) noexcept {
            for (std::size_t index = 0, count = std::exchange(size_, 0); index < count; ++index) {
                run(jobs_[index]);
                std::destroy_at(&jobs_[index]);
            }
        }

    private:
        friend class JobQueue;
        static constexpr std::size_t capacity = 255;

        Block* next_ = nullptr;
        std::size_t size_ = 0;
        union {
            Job jobs_[capacity];
        };
    };

    JobQueue() noexcept = default;
    JobQueue(const JobQueue&) = delete;
    JobQueue& operator=(const JobQueue&) = delete;
    ~JobQueue() {
        while (popBlock()) {
        }
    }

    [[nodiscard]] bool isEmpty() const noexcept { return head_ == nullptr; }

    void push(Job&& job) {
        if (!tail_ || tail_->size_ == Block::capacity) [[unlikely]] {
            Block* block = pooledBlock_ ? pooledBlock_.release() : new Block;
            (tail_ ? tail_->next_ : head_) = block;
            tail_ = block;
        }
        std::construct_at(&tail_->jobs_[tail_->size_++], std::move(job));
    }

    /// Moves every job to `other`, which must be empty.
    void moveTo(JobQueue& other) noexcept {
        other.head_ = std::exchange(head_, nullptr);
        other.tail_ = std::exchange(tail_, nullptr);
    }

    std::unique_ptr<Block> popBlock() noexcept {
        Block* block = head_;
        if (block && !(head_ = std::exchange(block->next_, nullptr)))
            tail_ = nullptr;
        return std::unique_ptr<Block>(block);
    }

    /// Takes the empty `block` for reuse, unless the queue already has a pooled block.
    void recycleBlock(std::unique_ptr<Block>& block) noexcept {
        if (!pooledBlock_)
            pooledBlock_ = std::move(block);
    }

private:
    Block* head_ = nullptr;
    Block* tail_ = nullptr;
    std::unique_ptr<Block> pooledBlock_;
};

} // namespace carob::detail
