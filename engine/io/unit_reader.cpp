#include "engine/io/unit_reader.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>
#include <set>
#include <utility>
#include "engine/io/decompression.hpp"
#include "engine/io/json/reader.hpp"
#include "engine/io/jsonld/reader.hpp"
#include "engine/io/rdfxml_reader.hpp"
#include "engine/io/tables/row_reader.hpp"
#include "engine/rdf/triple_terms.hpp"
#include "engine/store/row.hpp"

namespace weir::engine {

using parser::Piece;

std::unique_ptr<parser::PieceReader> makePieceReader(std::unique_ptr<parser::ByteSource> source, GraphFormat format,
                                                     parser::ReaderOptions options,
                                                     const jsonld::ContextAccess& contexts) {
  source = decompressed(std::move(source), options.name);
  switch (format) {
    case GraphFormat::RdfXml: return makeRdfXmlReader(std::move(source), options);
    case GraphFormat::Csv:
    case GraphFormat::Tsv: return tables::makeSeparatedReader(std::move(source), options, format == GraphFormat::Tsv);
    case GraphFormat::JsonLines: return tables::makeJsonLinesReader(std::move(source), options);
    case GraphFormat::Json: return json::makeReader(std::move(source), options);
    case GraphFormat::JsonLd: return jsonld::makeReader(std::move(source), options, contexts);
    case GraphFormat::TriG: options.syntax = parser::Syntax::TriG; break;
    case GraphFormat::Turtle: options.syntax = parser::Syntax::Turtle; break;
    case GraphFormat::NQuads: options.syntax = parser::Syntax::NQuads; break;
    case GraphFormat::NTriples: options.syntax = parser::Syntax::NTriples; break;
    case GraphFormat::Patch: options.syntax = parser::Syntax::Patch; break;
  }
  return parser::makeReader(std::move(source), options);
}

UnitReader::UnitReader(std::unique_ptr<parser::PieceReader> reader, Options options, Dictionary& terms,
                       std::uint64_t& scopes)
    : Root(terms),
      reader_(std::move(reader)),
      options_(std::move(options)),
      terms_(terms),
      scopes_(scopes),
      scope_(++scopes),
      element_(terms, options_.graph, options_.isLineBased) {}

void UnitReader::takePiece() {
  if (options_.onPrefix) {
    for (const auto& [prefix, iri] : piece_.prefixes) options_.onPrefix(prefix, iri);
  }
  for (const std::string& warning : piece_.warnings) {
    if (options_.onWarning) options_.onWarning(warning);
  }
  isPatch_ = isPatch_ || !piece_.deletions.empty();
  interner_.start(PieceView::of(piece_), scope());
  if (!piece_.deletions.empty()) return takeTransaction();
  isSkimmed_ = !skimmedFor_.empty() && canSkim();
  isSkimmed_ ? skim() : interner_.addQuads(options_.graph, block_);
}

void UnitReader::takeTransaction() {
  if (!options_.takesPatches) throw parser::SyntaxError("RDF Patch has changes, and a graph is needed here");
  isSkimmed_ = false;
  options_.unit = UnitKind::Block;
  options_.topic.clear();
  std::vector<Quad> rows;
  interner_.addQuads(options_.graph, rows);
  deletes_.clear();
  // The last row about a quad decides.
  boost::unordered_flat_set<Quad, QuadHash> decided;
  for (std::size_t i = rows.size(); i-- > 0;) {
    if (decided.insert(rows[i]).second) (piece_.deletions[i] ? deletes_ : block_).push_back(rows[i]);
  }
  std::ranges::reverse(deletes_);
  std::ranges::reverse(block_);
}

bool UnitReader::canSkim() const {
  if (options_.unit != UnitKind::Block || !piece_.endsBlock || !block_.empty() || piece_.quads.empty()) return false;
  const auto unnamed = std::count_if(piece_.quads.begin(), piece_.quads.end(),
                                     [](const Piece::Quad& quad) { return quad.graph == Piece::kNone; });
  return unnamed == 0 || (unnamed == std::ssize(piece_.quads) && options_.graph == id::kDefaultGraph);
}

void UnitReader::skimFor(std::span<const Id> predicates) {
  skimmedFor_.assign(predicates.begin(), predicates.end());
  for (const Id predicate : predicates) skimmedLengths_.set(terms_[predicate].size % skimmedLengths_.size());
}

void UnitReader::skim() {
  found_.clear();
  for (const Piece::Quad& quad : piece_.quads) {
    const std::string_view predicate = piece_.textOf(piece_.terms[quad.predicate]);
    if (!skimmedLengths_[predicate.size() % skimmedLengths_.size()]) continue;
    const auto found = std::find_if(skimmedFor_.begin(), skimmedFor_.end(),
                                    [&](Id wanted) { return isSameText(terms_[wanted].text(), predicate); });
    if (found != skimmedFor_.end()) found_.push_back({*found, interner_.valueOf(quad.object)});
  }
}

void UnitReader::finishSkimmed() {
  if (!std::exchange(isSkimmed_, false)) return;
  // There may have been a safepoint.
  interner_.start(PieceView::of(piece_), scope());
  interner_.addQuads(options_.graph, unit_);
}

bool UnitReader::readBlock() {
  if (!std::exchange(isStarved_, false)) {
    block_.clear();
    given_ = 0;
    if (isDone_) return false;
    if (options_.scopesBlanksToUnit && element_.isEmpty()) scope_ = ++scopes_;
  }
  try {
    while (true) {
      isStarved_ = !options_.waits && !reader_->isReady();
      if (isStarved_) return false;
      if (!reader_->next(piece_)) break;
      takePiece();
      if (!piece_.endsBlock) continue;
      if (!options_.topic.empty()) addTopic();
      return true;
    }
  } catch (const parser::SyntaxError&) {
    block_.clear();
    isDone_ = options_.unit == UnitKind::Document;
    throw;
  }
  isDone_ = true;
  if (!options_.topic.empty()) addTopic();
  return options_.unit == UnitKind::Document || !block_.empty();
}

void UnitReader::addTopic() {
  std::set<std::pair<Id, Id>> passed;  // a graph, and a node in it that is inside another or has the topic already
  for (const Quad& quad : block_) passed.emplace(quad[kGraph], quad[kObject]);
  const Id property = terms_.iri("urn:weir:topic");
  const Id topic = terms_.string(options_.topic);
  const std::size_t size = block_.size();
  for (std::size_t i = 0; i < size; ++i) {
    const Quad quad = block_[i];
    if (passed.emplace(quad[kGraph], quad[kSubject]).second)
      block_.push_back({quad[kSubject], property, topic, quad[kGraph]});
  }
  // In a cycle no node is outermost.
  if (size > 0 && block_.size() == size) block_.push_back({block_[0][kSubject], property, topic, block_[0][kGraph]});
}

/// The block was read in the scope of an element, but has turned out to start another.
void UnitReader::rescopeBlock() {
  scope_ = ++scopes_;
  const std::function<Id(Id)> rescoped = [&](Id blank) { return interner_.rescoped(blank, scope_); };
  for (Quad& quad : block_) {
    for (Id& term : quad) term = withBlankNodes(term, terms_, rescoped);
  }
}

void UnitReader::endElement() {
  element_.take(unit_);
  place_ = elementPlace_;
}

bool UnitReader::readElement() {
  if (deferred_) std::rethrow_exception(std::exchange(deferred_, {}));
  try {
    while (readBlock()) {
      if (isPatch_) return takeBlock();
      if (block_.empty()) continue;
      const bool endsElement = !element_.isEmpty() && !element_.isContinuedBy(block_);
      if (endsElement) endElement();
      if (endsElement && options_.scopesBlanksToUnit) rescopeBlock();
      if (element_.isEmpty()) elementPlace_ = piece_.place;
      element_.add(block_);
      if (endsElement) return true;
    }
  } catch (const parser::SyntaxError&) {
    if (element_.isEmpty()) throw;
    deferred_ = std::current_exception();
  }
  if (element_.isEmpty() || isStarved_) return false;
  endElement();
  return true;
}

bool UnitReader::takeBlock() {
  unit_.swap(block_);
  block_.clear();
  return true;
}

bool UnitReader::next() {
  if (options_.unit == UnitKind::Element) return readElement();
  if (options_.unit != UnitKind::Single) {
    const bool hasUnit = readBlock();
    return !isStarved_ && takeBlock() && hasUnit;
  }
  while (isStarved_ || given_ == block_.size()) {
    if (!readBlock()) return false;
    if (isPatch_) return takeBlock();
  }
  unit_.assign(1, block_[given_++]);
  return true;
}

void UnitReader::mark(Marks& marks) const {
  marks.add(options_.graph);
  marks.addAll(skimmedFor_);
  for (const PropertyValue& found : found_) marks.addAll(std::array{found.value.id, found.value.tag});
  element_.mark(marks);
  for (const auto* quads : {&block_, &unit_, &deletes_}) {
    for (const Quad& quad : *quads) marks.addAll(quad);
  }
}

}  // namespace weir::engine
