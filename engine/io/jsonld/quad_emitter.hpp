#pragma once

#include <deque>

#include "engine/io/jsonld/item.hpp"
#include "engine/io/jsonld/losses.hpp"
#include "parser/piece.hpp"
#include "parser/turtle/reader.hpp"

namespace weir::engine::jsonld {

/// Turns expanded items into quads (8.1 to 8.3). It needs no node map, since repeating a quad changes nothing.
class QuadEmitter {
 public:
  QuadEmitter(const parser::ReaderOptions& options, Losses& losses)
      : maxTermSize_(options.limits.termSize), admitsEngineGraphs_(options.admitsEngineGraphs), losses_(losses) {}

  /// Adds the quads of a top-level item to `piece`. With `further`, each named graph inside the item goes to a new
  /// piece there instead, with the statements about its name. Throws Fault.
  void emit(const Item& item, parser::Piece& piece, std::deque<parser::Piece>* further);

  std::uint64_t document = 1;  ///< of an input; each has blank nodes of its own

 private:
  using Index = parser::Piece::Index;
  /// The graph that statements go to.
  struct Target {
    parser::Piece& piece;
    Index graph = parser::Piece::kNone;
    bool isVoid = false;  ///< its name is not valid, so they are dropped

    void add(Index subject, Index predicate, Index object) const;
  };

  /// These give kNone for what RDF cannot hold.
  Index addResource(const Expanded& iri, std::string_view where, parser::Piece& piece);
  Index addLiteral(const Item& item, parser::Piece& piece);
  Index addString(const Item& item, parser::Piece& piece);
  Index addSubject(const Item& node, parser::Piece& piece);
  Index addBlank(parser::Piece& piece);
  Index addList(const Item& list, const Target& target);
  /// Its term, after the statements that describe it.
  Index addObject(const Item& item, const Target& target);

  void addFree(const Item& item, const Target& target);
  void describe(const Item& node, Index subject, const Target& target);
  void describeApart(const Item& node, Index subject, const Target& target);
  void addGraph(const Item& node, Index name, parser::Piece& piece);
  void checkSize(std::string_view text, std::string_view where) const;

  std::uint64_t maxTermSize_;
  bool admitsEngineGraphs_;
  Losses& losses_;
  std::deque<parser::Piece>* further_ = nullptr;
  std::uint64_t blanks_ = 0;
};

}  // namespace weir::engine::jsonld
