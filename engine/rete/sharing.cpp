#include "engine/rete/sharing.hpp"

#include "engine/rete/network.hpp"
#include "engine/rete/operators.hpp"

namespace weir::engine {
namespace {

void appendExpr(std::string& key, const Expr& expr) {
  appendNumber(key, static_cast<std::uint64_t>(expr.op));
  appendNumber(key, expr.value);
  appendNumber(key, reinterpret_cast<std::uintptr_t>(expr.function.get()));
  appendNumber(key, expr.arguments.size());
  for (const Expr& argument : expr.arguments) appendExpr(key, argument);
}

/// Empty for the operations that must not be shared.
std::string signatureOf(const Plan& plan) {
  if (plan.as<operation::Once>() != nullptr || plan.as<operation::Service>() != nullptr ||
      plan.as<operation::Events>() != nullptr) {
    return {};
  }
  std::string key;
  const auto add = [&](auto... numbers) { (appendNumber(key, static_cast<std::uint64_t>(numbers)), ...); };
  add(plan.operation.index(), plan.width, plan.ignoresRemovals);
  if (const auto* values = plan.as<operation::Values>()) {
    add(values->rows.size());
    for (const Tuple& row : values->rows) std::for_each(row.begin(), row.end(), add);
  } else if (const auto* group = plan.as<operation::Group>()) {
    add(group->keys);
    for (const Aggregate& aggregate : group->aggregates) {
      add(aggregate.op, aggregate.distinct, aggregate.parameter.size());
      key += aggregate.parameter;
    }
  } else if (const auto* slice = plan.as<operation::Slice>()) {
    add(slice->partition, slice->offset, slice->limit, slice->order.size());
    for (const operation::Ordering& ordering : slice->order) add(ordering.column, ordering.descending);
  } else if (const auto* closure = plan.as<operation::Closure>()) {
    add(closure->isReflexive);
  } else if (const auto* threshold = plan.as<operation::Threshold>()) {
    add(threshold->keys, threshold->values, threshold->isSet, threshold->comparisons.size());
    for (const operation::Threshold::Comparison& comparison : threshold->comparisons)
      appendExpr(key, comparison.filter);
  }
  return key;
}

}  // namespace

Feeds Sharing::connect(const Branches& source, RowConsumer& consumer, const std::string& owner, Wiring* wiring) {
  Build build{owner, wiring, {}};
  std::vector<Attachment> attachments;
  for (const Branch& branch : source) attachments.push_back(attachment(branch, branch.port, build));
  if (wiring != nullptr && build.built.contains(wiring->wanted)) wiring->found = build.built[wiring->wanted].get();
  Feeds feeds;
  attach(attachments, consumer, feeds);
  return feeds;
}

void Sharing::attach(std::vector<Attachment>& attachments, RowConsumer& consumer, Feeds& feeds) {
  for (Attachment& attachment : attachments) {
    const RowId member = attachment.join->member(attachment.constants);
    attachment.outlet.consumer = &consumer;
    feeds.emplace_back(attachment.join, member, consumer);
    attachment.join->attach(member, std::move(attachment.outlet));
  }
}

std::shared_ptr<Node> Sharing::create(const Plan& plan, const Build& build) {
  std::shared_ptr<Node> made = plan.as<operation::Events>() != nullptr ? network_.host().makeEventNode(network_, plan)
                                                                       : makeNode(network_, plan);
  made->owner = build.owner;
  if (plan.ignoresRemovals) made->setWantsRemovals(false);
  const Wiring* wiring = build.wiring;
  if (wiring == nullptr || !made->hasHistory()) return made;
  made->identity = "o" + std::to_string(wiring->ruleNumber) + "x" + std::to_string(wiring->historic.size());
  made->stateKey = plan.key;
  made->isRestoring = wiring->restore != nullptr;
  if (made->isRestoring) wiring->restore(*made);
  return made;
}

std::shared_ptr<Node> Sharing::node(const Plan& plan, Build& build) {
  if (const auto found = build.built.find(&plan); found != build.built.end()) return found->second;
  std::string signature = signatureOf(plan);
  std::vector<Attachment> attachments;
  unsigned level = 0;
  for (unsigned port = 0; port < plan.sources.size(); ++port) {
    for (const Branch& branch : plan.sources[port]) {
      const Attachment& made = attachments.emplace_back(attachment(branch, port, build));
      level = std::max(level, made.join->level);
      if (signature.empty()) continue;
      appendNumber(signature, port);
      appendNumber(signature, made.join->serial);
      for (const Id constant : made.constants) appendNumber(signature, constant);
      for (const Operand operand : made.outlet.output) appendNumber(signature, operand.bits());
    }
  }
  const auto give = [&](const std::shared_ptr<Node>& node) {
    if (build.wiring != nullptr && node->hasHistory()) build.wiring->historic.push_back(node);
    return build.built[&plan] = node;
  };
  if (const auto found = nodes_.find(signature); found != nodes_.end()) return give(found->second.lock());

  const std::shared_ptr<Node> made = create(plan, build);
  made->level = level;
  building_ = made.get();
  attach(attachments, *made, made->feeds);
  made->flush();
  made->table.commit();
  made->isRestoring = false;
  building_ = nullptr;
  // The rows of a node with a history depend on when it was made, so an equal plan does not mean equal rows.
  if (!signature.empty() && !made->hasHistory()) nodes_[made->signature = std::move(signature)] = made;
  return give(made);
}

std::shared_ptr<Sharing::JoinFamily> Sharing::familyOf(const Canonical& canonical) {
  std::shared_ptr<JoinFamily> family = families_[canonical.shape].lock();
  if (!family) {
    const auto release = [this, shape = canonical.shape](JoinFamily* done) {
      families_.erase(shape);
      delete done;
    };
    family = {new JoinFamily{canonical.constants, std::vector<bool>(canonical.constants.size())}, release};
    families_[canonical.shape] = family;
  }
  for (std::size_t i = 0; i < family->first.size(); ++i) {
    if (family->first[i] != canonical.constants[i]) family->varies[i] = true;
  }
  ++family->count;
  return family;
}

Sharing::Attachment Sharing::attachment(const Branch& branch, unsigned port, Build& build) {
  constexpr std::size_t kMostAlone = 8;
  std::vector<std::shared_ptr<Node>> nodes;
  nodes.reserve(branch.body.atoms.size());
  for (const Atom& atom : branch.body.atoms) nodes.push_back(atom.plan ? node(*atom.plan, build) : nullptr);
  Canonical canonical(branch, std::move(nodes), network_.store());
  Attachment made{nullptr, {}, {nullptr, port, canonical.branch.output}};
  const auto find = [&](const std::vector<bool>& isLifted, std::string& signature) {
    appendNumber(signature, canonical.shape.size());
    signature += canonical.shape;
    for (std::size_t i = 0; i < canonical.constants.size(); ++i) {
      const bool lifts = !isLifted.empty() && isLifted[i];
      appendNumber(signature, lifts ? 0 : std::uint64_t{canonical.constants[i]} + 1);
      if (lifts) made.constants.push_back(canonical.constants[i]);
    }
    if (const auto found = joins_.find(signature); found != joins_.end()) made.join = found->second.lock();
    return made.join != nullptr;
  };
  std::string signature;
  signature.reserve(2 * canonical.shape.size());
  if (find({}, signature)) return made;
  const std::shared_ptr<JoinFamily> family = familyOf(canonical);
  if (family->count > kMostAlone && !branch.body.atoms.empty()) {
    signature.clear();
    if (find(family->varies, signature)) return made;
    if (!made.constants.empty()) canonical.lift(family->varies, makeValues(network_, made.constants.size(), {}));
  }
  made.join = std::make_shared<Join>(network_, std::move(canonical.branch), std::move(canonical.nodes), build.owner,
                                     !made.constants.empty());
  made.join->family = family;
  joins_[made.join->signature = std::move(signature)] = made.join;
  return made;
}

}  // namespace weir::engine
