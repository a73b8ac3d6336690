#pragma once

#include <bitset>
#include <functional>
#include <memory>
#include <vector>

#include <exception>
#include "engine/io/element_assembler.hpp"
#include "engine/io/formats.hpp"
#include "engine/io/jsonld/context_library.hpp"
#include "engine/io/piece_interner.hpp"
#include "parser/turtle/reader.hpp"

namespace weir::engine {

/// The numbers are part of the stored state.
enum class UnitKind { Single = 0, Block = 1, Document = 2, Element = 3, Message = 4 };

/// A reader for any of the formats, compressed or not.
std::unique_ptr<parser::PieceReader> makePieceReader(std::unique_ptr<parser::ByteSource> source, GraphFormat format,
                                                     parser::ReaderOptions options,
                                                     const jsonld::ContextAccess& contexts = {});

/// Turns an input's text into units of quads. Nothing of a block is given out before all of it has been read.
class UnitReader final : private Root {
 public:
  struct Options {
    UnitKind unit = UnitKind::Block;
    Id graph = id::kDefaultGraph;  ///< for the triples of the input's default graph
    bool scopesBlanksToUnit = false;
    std::function<void(const std::string& prefix, const std::string& iri)> onPrefix;
    std::function<void(const std::string&)> onWarning;
    bool isLineBased = false;   ///< as N-Quads is, where an element's graph is a run of blocks
    bool waits = true;          ///< if not, next() gives up as soon as the reader is not ready
    std::string topic = {};     ///< of the message that is read; each block's outermost subjects get it as weir:topic
    bool takesPatches = false;  ///< if not, a transaction of RDF Patch is a SyntaxError
  };

  /// `scopes` numbers the scopes of blank nodes across all inputs.
  UnitReader(std::unique_ptr<parser::PieceReader> reader, Options options, Dictionary& terms, std::uint64_t& scopes);

  /// Returns false at the end, or if it is starved. After a SyntaxError it goes on with the next unit.
  bool next();
  /// Whether next() has given up for want of input. The next call goes on where that one stopped.
  bool isStarved() const { return isStarved_; }
  std::vector<Quad>& quads() { return unit_; }
  /// Whether the unit is a transaction of RDF Patch, whatever kind of unit was asked for. Then quads() has what it
  /// adds, and deletes() what it deletes and does not add again.
  bool isPatch() const { return isPatch_; }
  std::vector<Quad>& deletes() { return deletes_; }
  const parser::Place& place() const { return options_.unit == UnitKind::Element ? place_ : piece_.place; }
  /// From now on a block that is one piece, and no element, is only skimmed: quads() is empty, and found() has its
  /// values of these predicates. That saves making terms for a unit that goes elsewhere as text.
  void skimFor(std::span<const Id> predicates);
  /// The text of the unit if it has been skimmed, or else null.
  const parser::Piece* skimmed() const { return isSkimmed_ ? &piece_ : nullptr; }
  std::span<const PropertyValue> found() const { return found_; }
  /// Of the unit's blank nodes.
  std::uint64_t scope() const { return isPatch_ ? PieceInterner::kPatches : scope_; }
  /// Makes quads() whole.
  void finishSkimmed();
  /// An element ends only where something else starts. While next() waits for that, these are the element's statements
  /// if it could be whole, and endElement() makes it the unit.
  std::span<const Quad> statementsInHand() const { return element_.statementsOfWholeGraph(); }
  void endElement();

 private:
  void mark(Marks& marks) const override;
  bool readBlock();
  bool readElement();
  /// Makes the block the unit, and returns true.
  bool takeBlock();
  void rescopeBlock();
  void addTopic();
  void takePiece();
  void takeTransaction();
  bool canSkim() const;
  void skim();

  std::unique_ptr<parser::PieceReader> reader_;
  Options options_;
  Dictionary& terms_;
  std::uint64_t& scopes_;
  std::uint64_t scope_;
  parser::Piece piece_;
  PieceInterner interner_{terms_};
  std::vector<Quad> block_;
  std::size_t given_ = 0;  ///< of the block's quads, as single units
  std::vector<Quad> unit_;
  std::vector<Quad> deletes_;
  ElementAssembler element_;
  parser::Place elementPlace_;   ///< of the element in hand
  parser::Place place_;          ///< of the element that is the unit
  std::exception_ptr deferred_;  ///< the error of the block after the last element
  std::vector<Id> skimmedFor_;
  std::vector<PropertyValue> found_;
  std::bitset<128> skimmedLengths_;  ///< of the predicates, modulo its size
  bool isSkimmed_ = false;
  bool isPatch_ = false;
  bool isDone_ = false;
  bool isStarved_ = false;
};

}  // namespace weir::engine
