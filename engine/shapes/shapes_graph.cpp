#include "engine/shapes/shapes_graph.hpp"

#include <fmt/core.h>

#include "engine/io/decompression.hpp"
#include "parser/iri.hpp"

namespace weir::engine::shapes {
namespace {

/// Notes a place for each quad that passes: its own, or else that of its block.
class PlaceRecorder final : public parser::PieceReader {
 public:
  PlaceRecorder(std::unique_ptr<parser::PieceReader> inner, std::string file, std::vector<parser::Place>& places)
      : inner_(std::move(inner)), file_(std::move(file)), places_(places) {}

  bool next(parser::Piece& piece) override {
    if (!inner_->next(piece)) return false;
    piece.places.resize(piece.quads.size(), {file_, piece.place.line, piece.place.column});
    places_.insert(places_.end(), piece.places.begin(), piece.places.end());
    return true;
  }

 private:
  std::unique_ptr<parser::PieceReader> inner_;
  std::string file_;
  std::vector<parser::Place>& places_;
};

}  // namespace

void ShapesGraph::read(std::unique_ptr<parser::ByteSource> source, GraphFormat format, const parser::Options& options,
                       const jsonld::ContextAccess& contexts) {
  std::string text = parser::readRuleText(decompressed(std::move(source), options.name), options);
  parser::ReaderOptions reading{options};
  reading.tracksPlaces = reading.tracksQuads = true;
  const auto notePrefix = [this](const std::string& prefix, const std::string& namespaceIri) {
    if (std::ranges::count(prefixes_, prefix, &Prefixes::value_type::first) == 0)
      prefixes_.emplace_back(prefix, namespaceIri);
  };
  std::vector<parser::Place> places;
  auto pieces = makePieceReader(std::make_unique<parser::StringSource>(text), format, reading, contexts);
  UnitReader reader(std::make_unique<PlaceRecorder>(std::move(pieces), options.name, places),
                    {.onPrefix = notePrefix, .onWarning = [this](const auto& warning) { warnings.push_back(warning); }},
                    terms_, documents_);
  for (std::size_t count = 0; reader.next();) {
    for (const Quad& quad : reader.quads()) add({quad[kSubject], quad[kPredicate], quad[kObject], places.at(count++)});
  }
  onlyTurtle_.reset();
  if (documents_ > 1) return;
  base_ = options.base;
  if (format == GraphFormat::Turtle && !options.instans) onlyTurtle_ = {options.name, std::move(text)};
}

void ShapesGraph::add(Statement statement) {
  if (!triples_.insert({statement.subject, statement.predicate, statement.object}).second) return;
  const Statement& added = statements_.emplace_back(std::move(statement));
  bySubject_[added.subject].push_back(&added);
  byObject_[added.object].push_back(&added);
  for (const Id term : {added.subject, added.object}) {
    if (terms_[term].type == Type::Blank) blankNumbers_.try_emplace(term, blankNumbers_.size() + 1);
  }
}

parser::SourceText ShapesGraph::turtle() const {
  if (onlyTurtle_) return *onlyTurtle_;
  std::string text;
  for (const auto& [prefix, namespaceIri] : prefixes_) text += fmt::format("PREFIX {}: <{}>\n", prefix, namespaceIri);
  for (const Statement& each : statements_)
    text += fmt::format("{} {} {} .\n", shown(each.subject), shown(each.predicate), shown(each.object));
  return {name_, std::move(text)};
}

const Statements& ShapesGraph::found(const Index& index, Id term) {
  static const Statements kNone;
  const auto entry = index.find(term);
  return entry == index.end() ? kNone : entry->second;
}

std::string_view ShapesGraph::shName(Id term) const {
  const Value& value = terms_[term];
  return value.type == Type::Iri && value.text().starts_with(kSh) ? value.text().substr(kSh.size()) : "";
}

Statements ShapesGraph::all(Id subject, Id predicate) const {
  Statements chosen;
  std::ranges::copy_if(about(subject), std::back_inserter(chosen),
                       [&](const Statement* statement) { return statement->predicate == predicate; });
  return chosen;
}

const Statement* ShapesGraph::one(Id subject, std::string_view local) {
  const Statements values = all(subject, local);
  if (values.size() > 1) fail(*values[1], fmt::format("it has more than one sh:{}", local));
  return values.empty() ? nullptr : values[0];
}

Statements ShapesGraph::members(const Statement& list) {
  Statements firsts;
  std::set<Id> passed;
  for (Id cell = list.object; cell != iri(parser::iri::kNil);) {
    const Statements first = all(cell, iri(parser::iri::kFirst));
    const Statements rest = all(cell, iri(parser::iri::kRest));
    if (first.size() != 1 || rest.size() != 1 || !passed.insert(cell).second) failAsNot(list, "a list in ( )");
    firsts.push_back(first[0]);
    cell = rest[0]->object;
  }
  return firsts;
}

bool ShapesGraph::isInstance(Id node, Id type) {
  std::set<Id> passed;
  for (Statements next = all(node, id::kType); !next.empty();) {
    const Id reached = next.back()->object;
    next.pop_back();
    if (reached == type) return true;
    if (passed.insert(reached).second) std::ranges::copy(all(reached, iri(kSubClassOf)), std::back_inserter(next));
  }
  return false;
}

bool ShapesGraph::isTrue(Id subject, std::string_view local) {
  const Statement* flag = one(subject, local);
  if (flag != nullptr && terms_[flag->object].type != Type::Boolean) failAsNot(*flag, "true or false");
  return flag != nullptr && flag->object == id::kTrue;
}

Id ShapesGraph::iriIn(const Statement& statement) {
  if (terms_[statement.object].type != Type::Iri) failAsNot(statement, "an IRI");
  return statement.object;
}

Id ShapesGraph::shapeIn(const Statement& statement) {
  const Id shape = statement.object;
  if (!terms_[shape].isResource()) failAsNot(statement, "a shape");
  if (terms_[shape].type == Type::Iri && about(shape).empty()) {
    warn(statement, fmt::format("no shapes file says anything about {}, so every node conforms to it; weir follows no "
                                "owl:imports, so load its file too",
                                shown(shape)));
  }
  return shape;
}

std::string_view ShapesGraph::stringIn(const Statement& statement) {
  if (terms_[statement.object].type != Type::String) failAsNot(statement, "a string");
  return terms_[statement.object].text();
}

std::int64_t ShapesGraph::integerIn(const Statement& statement) {
  const Value& number = terms_[statement.object];
  if (number.type != Type::Integer || number.inText || number.whole < 0) failAsNot(statement, "an integer from 0 on");
  return number.whole;
}

std::string ShapesGraph::code(Id term) const {
  if (const auto blank = blankNumbers_.find(term); blank != blankNumbers_.end())
    return fmt::format("<{}s{:x}_{}>", parser::iri::kBlankConstant, Dictionary::hashText(name_), blank->second);
  std::string text;
  TermWriter(terms_).nTriples(term, text);
  return text;
}

std::string ShapesGraph::nameOf(Id shape) {
  constexpr int kLongestWay = 64;
  std::string way;
  for (int steps = 0; terms_[shape].type == Type::Blank; ++steps) {
    if (naming(shape).empty() || steps == kLongestWay) return "[]" + way;
    const Statement& parent = *naming(shape)[0];
    const Statements paths = all(shape, "path");
    if (!paths.empty() && terms_[paths[0]->object].type == Type::Iri) {
      way.insert(0, "/" + shown(paths[0]->object));
    } else if (!shName(parent.predicate).empty()) {
      way.insert(0, fmt::format("/{}", shName(parent.predicate)));
    }
    shape = parent.subject;
  }
  return shown(shape) + way;
}

void ShapesGraph::fail(const Statement& statement, std::string_view cause) {
  throw parser::SyntaxError(statement.place, fmt::format("{}: the shape {} is ill-formed: {}", statement.place.text(),
                                                         nameOf(statement.subject), cause));
}

void ShapesGraph::failAsNot(const Statement& statement, std::string_view kind) {
  const bool isMember = terms_[statement.predicate].text() == parser::iri::kFirst;
  const bool isBlank = terms_[statement.object].type == Type::Blank;
  fail(statement, fmt::format("{} must be {}, not {}", isMember ? "a member of this list" : shown(statement.predicate),
                              kind, isBlank ? "this blank node" : parser::excerpt(shown(statement.object))));
}

void ShapesGraph::warn(const Statement& statement, std::string_view cause) {
  if (warned_.insert(&statement).second)
    warnings.push_back(fmt::format("{}: warning: {}", statement.place.text(), cause));
}

}  // namespace weir::engine::shapes
