#include "engine/io/look_ahead.hpp"

#include <exception>

namespace weir::engine {
namespace {

using parser::Piece;

class LookAhead final : public parser::PieceReader {
 public:
  LookAhead(std::unique_ptr<parser::PieceReader> inner, const Dictionary& terms)
      : inner_(std::move(inner)), terms_(terms) {}

  bool next(Piece& piece) override {
    constexpr std::size_t kCachedTerms = 8192;
    if (!(ahead_ == Ahead::Nothing ? inner_->next(piece) : takeWhatIsAhead(piece))) return false;
    if (terms_.size() >= kCachedTerms && piece.quads.size() <= kSmallEvent) goAhead();
    return true;
  }

 private:
  enum class Ahead { Nothing, Piece, End, Failure };
  static constexpr std::size_t kSmallEvent = 32;

  bool takeWhatIsAhead(Piece& piece) {
    const Ahead taken = std::exchange(ahead_, Ahead::Nothing);
    if (taken == Ahead::Failure) std::rethrow_exception(std::exchange(failure_, {}));
    if (taken == Ahead::Piece) piece.swap(next_);
    return taken == Ahead::Piece;
  }
  /// The names of the piece in hand get their second and third trips, and those of the next their first.
  [[gnu::noinline]] void goAhead() {
    found_.clear();
    for (const Hash hash : hashes_) {
      if (const Id id = terms_.prefetchValue(hash, Value::kIriTag); id != id::kUnbound) found_.push_back(id);
    }
    hashes_.clear();
    try {
      ahead_ = inner_->next(next_) ? Ahead::Piece : Ahead::End;
    } catch (...) {
      ahead_ = Ahead::Failure;
      failure_ = std::current_exception();
    }
    for (const Id id : found_) terms_.prefetchText(id);
    if (ahead_ == Ahead::Piece && next_.quads.size() <= kSmallEvent) prefetchNames();
  }
  /// Predicates are few, and in the cache.
  void prefetchNames() {
    const Piece::Quad* before = nullptr;
    for (const Piece::Quad& quad : next_.quads) {
      if (before == nullptr && quad.graph != Piece::kNone) prefetchName(quad.graph);
      if (before == nullptr || before->subject != quad.subject) prefetchName(quad.subject);
      prefetchName(quad.object);
      before = &quad;
    }
  }
  void prefetchName(Piece::Index index) {
    Piece::Term& term = next_.terms[index];
    if (term.kind != parser::TermKind::Iri) return;
    if (term.hash == 0) term.hash = Dictionary::hashText(next_.textOf(term));
    terms_.prefetch(term.hash, Value::kIriTag);
    hashes_.push_back(term.hash);
  }

  std::unique_ptr<parser::PieceReader> inner_;
  const Dictionary& terms_;
  Ahead ahead_ = Ahead::Nothing;
  Piece next_;
  std::exception_ptr failure_;
  FlatBuffer<Hash> hashes_;  ///< of the names in `next_`
  FlatBuffer<Id> found_;     ///< only for prefetching, so they need no root
};

}  // namespace

std::unique_ptr<parser::PieceReader> lookingAhead(std::unique_ptr<parser::PieceReader> reader,
                                                  const Dictionary& terms) {
  return std::make_unique<LookAhead>(std::move(reader), terms);
}

}  // namespace weir::engine
