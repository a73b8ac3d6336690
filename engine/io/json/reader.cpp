#include "engine/io/json/reader.hpp"

#include "engine/io/json/advice.hpp"
#include "engine/io/json/row_mapper.hpp"
#include "engine/io/json/splitter.hpp"

namespace weir::engine::json {
namespace {

class JsonReader final : public parser::PieceReader {
 public:
  JsonReader(std::unique_ptr<parser::ByteSource> source, const parser::ReaderOptions& options)
      : options_(options),
        pointer_(parsePointer(options.rows.jsonEvents)),
        splitter_(std::move(source), options.name, {pointer_, pointer_.empty(), {}, limitsOf(options)}),
        mapper_(options) {}

  bool next(parser::Piece& piece) override {
    for (piece.clear(); piece.quads.empty() && piece.warnings.empty();) {
      piece.clear();
      if (hasEnded_) return false;
      read(splitter_.next(), piece);
    }
    // Warnings alone go out in a piece without quads, which makes no unit.
    piece.endsBlock = !options_.wholeDocument && !piece.quads.empty();
    if (options_.tracksPlaces) piece.place = splitter_.place();
    return true;
  }

 private:
  using Part = Splitter::Part;

  void read(Part part, parser::Piece& piece) {
    if (part == Part::End) {
      hasEnded_ = true;
      for (const std::string& warning : mapper_.absentColumns())
        piece.warnings.push_back(options_.name + ":1:1: " + warning);
    } else if (part == Part::Document && !pointer_.empty()) {
      if (!hasAdvised_) advise(missingArray(splitter_.value(), pointer_), piece);
    } else if (part == Part::Document || part == Part::Element) {
      readRow(splitter_.value(), part == Part::Document, piece);
    }
  }

  void readRow(const Value& row, bool isDocument, parser::Piece& piece) {
    try {
      mapper_.map(row, piece);
    } catch (const Fault& fault) {
      throw splitter_.error(fault);
    }
    for (Fault& warning : mapper_.takeWarnings()) piece.warnings.push_back(splitter_.warning(std::move(warning)));
    if (std::exchange(hasRead_, true)) return;
    if (const Value* context = row.find("@context")) {
      advise({context->keyPlace(), "this looks like JSON-LD, but is read as plain JSON",
              "use --input-jsonld, the suffix .jsonld or the media type application/ld+json"},
             piece);
    } else if (isDocument && !options_.wholeDocument) {
      const auto isTime = [&](std::string_view key) { return mapper_.isTime(key); };
      if (std::optional<Fault> wrapper = wrappedEvents(row, isTime)) advise(std::move(*wrapper), piece);
    }
  }

  void advise(Fault advice, parser::Piece& piece) {
    hasAdvised_ = true;
    piece.warnings.push_back(splitter_.warning(std::move(advice)));
  }

  parser::ReaderOptions options_;
  Pointer pointer_;
  Splitter splitter_;
  RowMapper mapper_;
  bool hasRead_ = false;
  bool hasAdvised_ = false;
  bool hasEnded_ = false;
};

}  // namespace

std::unique_ptr<parser::PieceReader> makeReader(std::unique_ptr<parser::ByteSource> source,
                                                const parser::ReaderOptions& options) {
  return std::make_unique<JsonReader>(std::move(source), options);
}

}  // namespace weir::engine::json
