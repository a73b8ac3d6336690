#include "apps/durable/pieces.hpp"

#include <fmt/core.h>
#include <sys/resource.h>

#include "engine/io/decompression.hpp"
#include "engine/io/unit_reader.hpp"

namespace weir::engine {
namespace {

std::size_t bytesOfPiece(const parser::Piece& piece) {
  return piece.text.size() + piece.terms.size() * sizeof(parser::Piece::Term) +
         piece.quads.size() * sizeof(parser::Piece::Quad);
}

/// Calls `check` whenever a reader wants more text, which is the only chance to stop one within a statement.
class CheckedSource final : public parser::ByteSource {
 public:
  CheckedSource(std::unique_ptr<parser::ByteSource> source, std::function<void()> check)
      : source_(std::move(source)), check_(std::move(check)) {}

  std::size_t read(char* into, std::size_t capacity) override {
    constexpr std::size_t kMostAtOnce = std::size_t{64} << 10U;
    check_();
    return source_->read(into, std::min(capacity, kMostAtOnce));
  }

 private:
  std::unique_ptr<parser::ByteSource> source_;
  std::function<void()> check_;
};

}  // namespace

std::uint64_t memoryForOneInput() {
  constexpr std::uint64_t kShares = 5;
  rlimit limit{};
  return getrlimit(RLIMIT_DATA, &limit) == 0 ? limit.rlim_cur / kShares : UINT64_MAX / kShares;
}

class Pieces::Reader final : public parser::PieceReader {
 public:
  explicit Reader(const Pieces& pieces) : pieces_(pieces) {}

  bool next(parser::Piece& piece) override {
    if (taken_ + 1 == pieces_.ends_.size()) return false;
    const parser::Piece& all = pieces_.all_;
    const End& start = pieces_.ends_[taken_];
    const End& end = pieces_.ends_[++taken_];
    piece.clear();
    if (taken_ == 1) piece.warnings = all.warnings;
    piece.text.assign(all.text, start.text, end.text - start.text);
    piece.terms.assign(all.terms.data() + start.terms, all.terms.data() + end.terms);
    piece.quads.assign(all.quads.data() + start.quads, all.quads.data() + end.quads);
    if (!all.deletions.empty())
      piece.deletions.assign(all.deletions.begin() + static_cast<std::ptrdiff_t>(start.quads),
                             all.deletions.begin() + static_cast<std::ptrdiff_t>(end.quads));
    piece.endsBlock = end.endsBlock;
    piece.place.file = all.place.file;
    piece.place.line = end.line;
    piece.place.column = end.column;
    return true;
  }

 private:
  const Pieces& pieces_;
  std::size_t taken_ = 0;
};

Pieces Pieces::read(std::string_view text, GraphFormat format, const parser::ReaderOptions& options,
                    const jsonld::ContextAccess& contexts, bool isBounded) {
  const std::uint64_t byOption = std::max(options.limits.unitSize, parser::Limits{}.unitSize) + 8 * text.size();
  // Text that is merely long gets its chance, however low the cap is.
  const std::uint64_t byMemory = memoryForOneInput() + 4 * text.size();
  const std::uint64_t most = isBounded ? std::min(byOption, byMemory) : UINT64_MAX;
  Pieces pieces;
  parser::Piece piece;
  const auto check = [&] {
    if (pieces.bytes() + bytesOfPiece(piece) <= most) return;
    throw TooLarge(fmt::format("{}: it unfolds to more than {} bytes ({}); send it in parts", options.name, most,
                               most == byOption ? "--max-unit-size" : "--max-memory"));
  };
  auto source = decompressed(std::make_unique<parser::StringSource>(text), options.name);
  const auto reader =
      makePieceReader(std::make_unique<CheckedSource>(std::move(source), check), format, options, contexts);
  while (reader->next(piece)) {
    check();
    for (parser::Piece::Term& term : piece.terms) term.hash = Dictionary::hashText(piece.textOf(term));
    pieces.add(piece);
  }
  return pieces;
}

void Pieces::add(const parser::Piece& piece) {
  all_.text += piece.text;
  all_.terms.insert(all_.terms.end(), piece.terms.begin(), piece.terms.end());
  all_.quads.insert(all_.quads.end(), piece.quads.begin(), piece.quads.end());
  all_.deletions.insert(all_.deletions.end(), piece.deletions.begin(), piece.deletions.end());
  all_.warnings.insert(all_.warnings.end(), piece.warnings.begin(), piece.warnings.end());
  if (all_.place.file.empty()) all_.place.file = piece.place.file;
  ends_.push_back(
      {all_.text.size(), all_.terms.size(), all_.quads.size(), piece.place.line, piece.place.column, piece.endsBlock});
}

std::size_t Pieces::bytes() const { return bytesOfPiece(all_) + ends_.size() * sizeof(End); }

std::unique_ptr<parser::PieceReader> Pieces::reader() const { return std::make_unique<Reader>(*this); }

}  // namespace weir::engine
