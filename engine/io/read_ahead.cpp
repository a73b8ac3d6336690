#include "engine/io/read_ahead.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <span>
#include <thread>
#include <utility>

#include "engine/rdf/dictionary.hpp"

namespace weir::engine {
namespace {

using parser::Piece;

/// Takes a buffer back from the other core's cache in one sweep, so that filling it does not wait for each line.
template <class Buffer>
void reclaim(Buffer& buffer) {
  std::ranges::fill(std::as_writable_bytes(std::span(buffer)), std::byte{});
}

class ReadAhead final : public parser::PieceReader {
 public:
  ReadAhead(const OpenReader& open, OnWait onWait)
      : onWait_(std::move(onWait)), inner_(open([this] { publish(); })), thread_([this] { produce(); }) {}
  ReadAhead(const ReadAhead&) = delete;
  ReadAhead& operator=(const ReadAhead&) = delete;
  ~ReadAhead() override {
    {
      const std::lock_guard lock(mutex_);
      isStopping_ = true;
    }
    changed_.notify_all();
    thread_.join();
  }

  bool next(Piece& piece) override {
    while (taken_ == current_.count) {
      if (current_.error) std::rethrow_exception(std::exchange(current_.error, {}));
      if (current_.isLast) return false;
      fetch();
    }
    piece.swap(current_.pieces[taken_++]);
    return true;
  }

  bool isReady() override {
    if (taken_ < current_.count || current_.error || current_.isLast) return true;
    const std::lock_guard lock(mutex_);
    return !ready_.empty();
  }

 private:
  static constexpr std::size_t kBatchBytes = std::size_t{128} << 10U;
  static constexpr std::size_t kBatchPieces = 512;
  static constexpr std::size_t kMostBatches = 24;

  /// Pieces are swapped in and out, so their buffers go round and are not allocated again.
  struct Batch {
    std::vector<Piece> pieces;
    std::size_t count = 0;
    std::size_t bytes = 0;
    std::exception_ptr error;  ///< follows the pieces
    bool isLast = false;
  };
  struct Stopped {};

  void fetch() {
    std::unique_lock lock(mutex_);
    while (!changed_.wait_for(lock, std::chrono::milliseconds(isStarved_ ? 0 : kMillisecondsBetweenWaits), [&] {
      return !ready_.empty() || isStarved_;
    }) || ready_.empty()) {
      isStarved_ = false;
      lock.unlock();
      if (onWait_) onWait_();
      lock.lock();
    }
    spare_.push_back(std::exchange(current_, std::move(ready_.front())).pieces);
    ready_.pop_front();
    taken_ = 0;
    changed_.notify_all();
  }

  /// On the reading thread. With `isStarved`, the input has nothing more just now.
  void publish(bool isStarved = true) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return isStopping_ || ready_.size() < kMostBatches; });
    if (isStopping_) throw Stopped{};
    if (filling_.count == 0 && !filling_.error && !filling_.isLast) return;
    ready_.push_back(std::exchange(filling_, {}));
    isStarved_ = isStarved;
    if (!spare_.empty()) {
      filling_.pieces = std::move(spare_.back());
      spare_.pop_back();
    }
    changed_.notify_all();
  }

  /// Returns false at the end.
  bool readOne(Piece& piece) {
    try {
      if (inner_->next(piece)) {
        for (Piece::Term& term : piece.terms) term.hash = Dictionary::hashText(piece.textOf(term));
        filling_.bytes += piece.text.size();
        filling_.pieces.resize(std::max(filling_.pieces.size(), filling_.count + 1));
        piece.swap(filling_.pieces[filling_.count++]);
        reclaim(piece.text);
        reclaim(piece.terms);
        reclaim(piece.quads);
        return true;
      }
    } catch (const parser::SyntaxError&) {
      filling_.error = std::current_exception();
      return true;
    } catch (const std::exception&) {
      filling_.error = std::current_exception();
    }
    return false;
  }

  void produce() {
    try {
      for (Piece piece; readOne(piece);) {
        if (filling_.error || filling_.bytes >= kBatchBytes || filling_.count >= kBatchPieces) publish(false);
      }
      filling_.isLast = true;
      publish(false);
    } catch (const Stopped&) {
      return;
    }
  }

  OnWait onWait_;
  Batch current_;
  std::size_t taken_ = 0;
  alignas(kCacheLine) Batch filling_;
  alignas(kCacheLine) std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Batch> ready_;
  std::vector<std::vector<Piece>> spare_;
  bool isStarved_ = false;
  bool isStopping_ = false;
  std::unique_ptr<parser::PieceReader> inner_;
  std::thread thread_;
};

}  // namespace

std::unique_ptr<parser::PieceReader> readAhead(const OpenReader& open, OnWait onWait) {
  return std::make_unique<ReadAhead>(open, std::move(onWait));
}

}  // namespace weir::engine
