#include "engine/io/jsonld/reader.hpp"

#include "engine/io/json/advice.hpp"
#include "engine/io/json/splitter.hpp"
#include "engine/io/jsonld/expander.hpp"
#include "engine/io/jsonld/quad_emitter.hpp"

namespace weir::engine::jsonld {
namespace {

/// Splits a document at its top-level array or @graph, or at the pointer. What the elements mean depends on the
/// envelope around them, of which a part may follow them. So the splitter looks ahead for that part, and if the
/// document is too long for that, the part must turn out to change nothing.
class JsonLdReader final : public parser::PieceReader {
 public:
  JsonLdReader(std::unique_ptr<parser::ByteSource> source, const parser::ReaderOptions& options,
               const ContextAccess& access)
      : options_(options),
        hasPointer_(!options.rows.jsonEvents.empty()),
        pointer_(json::parsePointer(hasPointer_ ? options.rows.jsonEvents : "/@graph")),
        library_(access.library == nullptr ? ContextLibrary() : *access.library),
        contexts_(library_.borrowCache()),
        splitter_(std::move(source), options.name, splitting()),
        expander_(*contexts_, userOf(access), losses_),
        emitter_(options, losses_) {}

  bool next(parser::Piece& piece) override {
    for (piece.clear(); piece.quads.empty() && piece.warnings.empty();) {
      piece.clear();
      if (!further_.empty()) {
        piece = std::move(further_.front());
        further_.pop_front();
      } else if (!readPart(piece)) {
        return false;
      }
    }
    // Warnings alone go out in a piece without quads, which makes no unit.
    piece.endsBlock = !options_.wholeDocument && !piece.quads.empty();
    if (options_.tracksPlaces) piece.place = splitter_.place();
    return true;
  }

 private:
  using Part = json::Splitter::Part;

  json::Splitter::Options splitting() const {
    constexpr std::uint64_t kLookAhead = 8 * parser::kMebibyte;
    const parser::Limits limits = json::limitsOf(options_);
    const json::Framer::Reach ahead{options_.wholeDocument ? limits.unitSize : kLookAhead, options_.wholeDocument};
    return {pointer_, !hasPointer_, ahead, limits};
  }

  ContextCache::User userOf(ContextAccess access) const {
    access.library = &library_;
    return {std::move(access), parser::BaseIri(options_.base), options_.limits.nesting};
  }

  bool readPart(parser::Piece& piece) {
    try {
      const Part part = splitter_.next();
      if (part == Part::End) return false;
      emitter_.document = splitter_.document();
      if (contexts_->forgetIfLarge()) position_.reset();
      if (part == Part::Head) readHead(piece);
      if (part == Part::Element) readElement(piece);
      if (part == Part::Tail) checkTail();
      if (part == Part::Document) readDocument(piece);
    } catch (const json::Fault& fault) {
      further_.clear();
      losses_.take();
      throw splitter_.error(fault);
    }
    for (json::Fault& loss : losses_.take()) piece.warnings.push_back(splitter_.warning(std::move(loss)));
    return true;
  }

  /// The member that makes a document's @graph a named graph, if it has one.
  static const json::Value* memberBesideGraph(const json::Value& document) {
    for (const json::Value& member : document) {
      if (member.key != "@context" && member.key != "@graph") return &member;
    }
    return nullptr;
  }

  void readHead(parser::Piece& piece) {
    if (!hasPointer_ && memberBesideGraph(splitter_.value()) != nullptr) {
      splitter_.takeWholeDocument();
      return readDocument(piece);
    }
    position_ = expander_.positionIn(splitter_.value(), pointer_);
    splitter_.acceptHead();
    envelope_ = splitter_.value().source;
    digest_ = position_->context->digest;
  }

  void readElement(parser::Piece& piece) {
    if (!splitter_.hasEnvelope()) return emit(expander_.expand(splitter_.value(), {&contexts_->initial()}), piece);
    if (!position_) {
      json::Tree envelope;
      envelope.parse(envelope_, options_.limits.nesting);
      try {
        position_ = expander_.positionIn(envelope.root(), pointer_);
      } catch (json::Fault& fault) {
        fault.where = splitter_.value().source.substr(0, 1);
        throw;
      }
    }
    emit(expander_.expand(splitter_.value(), *position_), piece);
  }

  void checkTail() {
    const json::Value& envelope = splitter_.value();
    const std::string hint = "put the array last in its object, or read the document as one unit with --input-document";
    if (const json::Value* late = hasPointer_ ? nullptr : memberBesideGraph(envelope)) {
      throw json::Fault{
          late->keyPlace(),
          "this key makes a named graph of the @graph before it, which has been read as the default graph", hint};
    }
    if (expander_.positionIn(envelope, pointer_).context->digest == digest_) return;
    throw json::Fault{envelope.source.substr(envelope.source.size() - 1),
                      "this document has a context after its array, which has been read without that context", hint};
  }

  void readDocument(parser::Piece& piece) {
    const json::Value& document = splitter_.value();
    if (hasPointer_) {
      if (losses_.isNew(" pointer")) losses_.add(json::missingArray(document, pointer_));
      return;
    }
    Chain<Item> items = expander_.expand(document, {&contexts_->initial()});
    const Item* root = items.first;
    if (root != nullptr && root->keywords == Keywords{Keyword::Graph} && root->links.isEmpty()) items = root->members;
    emit(items, piece);
    if (std::exchange(hasReadDocument_, true) || options_.wholeDocument || !further_.empty()) return;
    if (std::optional<json::Fault> wrapper = json::wrappedEvents(document, [](std::string_view) { return false; }))
      losses_.add(std::move(*wrapper));
  }

  void emit(const Chain<Item>& items, parser::Piece& piece) {
    const bool isOneBlock = hasPointer_ || options_.wholeDocument;
    for (const Item& item : items) {
      parser::Piece& own = isOneBlock || &item == items.first ? piece : further_.emplace_back();
      emitter_.emit(item, own, isOneBlock ? nullptr : &further_);
    }
  }

  parser::ReaderOptions options_;
  bool hasPointer_;
  json::Pointer pointer_;
  ContextLibrary library_;
  std::shared_ptr<ContextCache> contexts_;
  Losses losses_;
  json::Splitter splitter_;
  Expander expander_;
  QuadEmitter emitter_;
  std::deque<parser::Piece> further_;  ///< the other blocks of the current part

  std::optional<Expander::Position> position_;  ///< of the elements; unset if the cache has forgotten its context
  std::string envelope_;                        ///< the text that `position_` comes from
  std::size_t digest_ = 0;                      ///< of the context of the elements
  bool hasReadDocument_ = false;
};

}  // namespace

std::unique_ptr<parser::PieceReader> makeReader(std::unique_ptr<parser::ByteSource> source,
                                                const parser::ReaderOptions& options, const ContextAccess& access) {
  return std::make_unique<JsonLdReader>(std::move(source), options, access);
}

}  // namespace weir::engine::jsonld
