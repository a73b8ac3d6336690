#include "engine/rete/node.hpp"

#include "engine/rete/network.hpp"
#include "engine/rete/operators.hpp"
#include "engine/rete/ordering.hpp"

namespace weir::engine {

Node::Node(Network& network, std::size_t width)
    : table(network.terms(), width), serial(network.enrol(*this)), network_(network) {}

Node::~Node() { network_.withdraw(*this); }

Dictionary& Node::terms() const { return network_.terms(); }

void Node::schedule() { network_.schedule(*this); }

void Node::transferHistory(Archive& archive) {
  assert(hasHistory() && !stateKey.construct.empty());
  if (archive.version() > 1) archive(identity);
  transfer(archive, Layout::transfer(archive, stateKey.columns));
}

std::span<const RowId> Node::changesOf(const Table& input) {
  if (!network_.isRepeatable || isRestoring || input.changed().size() < 2) return input.changed();
  sorted_.assign(input.changed().begin(), input.changed().end());
  std::sort(sorted_.begin(), sorted_.end(),
            [&](RowId a, RowId b) { return precedesByTerms(input[a], input[b], input.width(), network_.terms()); });
  return sorted_;
}

std::shared_ptr<Node> makeNode(Network& network, const Plan& plan) {
  if (const auto* values = plan.as<operation::Values>()) return makeValues(network, plan.width, values->rows);
  if (const auto* group = plan.as<operation::Group>()) return makeGroup(network, *group);
  if (const auto* slice = plan.as<operation::Slice>()) return makeSlice(network, plan.width, *slice);
  if (const auto* closure = plan.as<operation::Closure>()) return makeClosure(network, closure->isReflexive);
  if (const auto* threshold = plan.as<operation::Threshold>()) return makeThreshold(network, plan.width, *threshold);
  if (const auto* service = plan.as<operation::Service>()) return makeService(network, *service);
  if (plan.as<operation::Once>() != nullptr) return makeOnce(network, plan.width);
  return makeMemory(network, plan.width, plan.as<operation::Set>() != nullptr);
}

}  // namespace weir::engine
