#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/plan/plan.hpp"
#include "engine/rete/row_consumer.hpp"
#include "engine/store/table_archive.hpp"

namespace weir::engine {

class Network;
struct Trigger;

/// An operator with a memory. It takes signed rows during a round, and brings its table up to date in flush().
class Node : public RowConsumer {
 public:
  Node(Network& network, std::size_t width);
  ~Node() override;

  Dictionary& terms() const;
  virtual std::string label() const = 0;
  virtual void flush() {}
  /// Brings back what was over-deleted; see Network::overDeletes().
  virtual void restore() {}
  virtual void mark(Marks& marks) const { table.mark(marks); }
  /// The rows, or partial matches, that it holds.
  virtual std::size_t size() const { return table.size(); }
  virtual std::size_t bytes() const { return table.bytes(); }
  /// Whether more input can give it more than a fixed number of rows.
  virtual bool canGrow() const { return !isConstant; }
  /// Whether it holds something that its present input does not determine.
  virtual bool hasHistory() const { return !wantsRemovals(); }
  /// After its flush: whether some row is there both before and after the present round.
  bool hasSteadyRows() const { return table.size() > unsteady; }

  /// Writes the history, or reads it before the node gets its first input.
  void transferHistory(Archive& archive);

  Table table;
  StateKey stateKey;
  Feeds feeds;
  std::vector<Trigger*> consumers;
  std::string signature;  ///< equal for nodes that compute the same; empty if it cannot be shared
  std::string owner;      ///< the rule that first needed it
  std::string identity;   ///< in a repeatable network: unique, and the same after a restart
  std::uint64_t serial;
  std::uint64_t examined = 0;  ///< the rows that it has tested in search of some
  std::size_t unsteady = 0;    ///< the rows that come or go in the present round
  unsigned level = 0;          ///< above that of every node it reads from
  bool isConstant = false;
  bool isDirty = false;
  bool isRestoring = false;  ///< from reading its history to the end of its first flush

 protected:
  virtual void transfer(Archive& /*archive*/, const Layout& /*layout*/) {}
  Network& network() const { return network_; }
  /// A node that gathers matches for ever takes nothing back, and has read all that it has been given before.
  bool ignores(Count count) const { return !wantsRemovals() && (count < 0 || isRestoring); }
  /// The rows of `input` that have changed. In a repeatable network they are in the order of their terms.
  std::span<const RowId> changesOf(const Table& input);
  /// Asks for a flush in this round.
  void touch() {
    if (!isDirty) schedule();
  }

 private:
  void schedule();

  Network& network_;
  std::vector<RowId> sorted_;
};

/// The node for any operation but Events.
std::shared_ptr<Node> makeNode(Network& network, const Plan& plan);

}  // namespace weir::engine
