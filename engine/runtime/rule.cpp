#include "engine/runtime/rule.hpp"

#include "engine/rete/ordering.hpp"

namespace weir::engine {

Rule::Rule(const ast::Rule& syntax, RulePlan rulePlan, const parser::SourceText& source, Agenda& agenda,
           bool reportsChanges)
    : info(RuleInfo::of(syntax)),
      plan(std::move(rulePlan)),
      priority(syntax.annotations.priority),
      update(syntax.managesGraphs() ? std::make_unique<GraphUpdate>(syntax, source.where(syntax.span.offset))
                                    : nullptr),
      agenda_(agenda),
      queue_(plan.identity),
      stream_(syntax.stream),
      hasWindows_(!syntax.dataset.windows.empty() && plan.hold == 0),
      reportsRemovals_(reportsChanges && info.selects && !plan.matchesEvents) {
  if (syntax.form == ast::Rule::Form::Modify && syntax.query.where.parts.empty() && !syntax.query.values &&
      !hasWindows_) {
    plan.limit = std::min<std::uint64_t>(plan.limit, 1);
  }
}

/// A join finds each of its solutions once, so one can only come and go in a round if the rule's row leaves out
/// something that tells them apart.
bool Rule::mayCancel() const {
  if (plan.source.size() != 1) return plan.source.size() > 1;
  const Branch& branch = plan.source[0];
  const auto isShown = [&](Operand term) {
    return !term.isVariable() || std::find(branch.output.begin(), branch.output.end(), term) != branch.output.end();
  };
  return !std::all_of(branch.body.atoms.begin(), branch.body.atoms.end(),
                      [&](const Atom& atom) { return std::all_of(atom.terms.begin(), atom.terms.end(), isShown); });
}

void Rule::connect(Network& network, const std::function<void(Node&)>& restoreNode) {
  network_ = &network;
  terms_ = &network.terms();
  isRepeatable_ = network.isRepeatable;
  if (plan.limit == 0) return retire();
  const bool nets = network.isStanding() && (mayCancel() || reportsRemovals_ || info.asks || plan.choosing);
  if (nets || hasWindows_ || holds_ || !plan.order.empty()) {
    pending_ = std::make_unique<Table>(*terms_, hasWindows_ ? plan.width : plan.identity);
  }
  if (hasWindows_ && plan.partColumn && stream_ != ast::Rule::Stream::All)
    unreported_ = std::make_unique<Table>(*terms_, plan.width);
  setWantsRemovals(pending_ != nullptr);
  if (info.isQuery && info.asks) plan.limit = 1;
  // What holds now has fired already, so only a rule that keeps its solutions needs to see them again.
  isSatisfied = restoreNode && !info.asks && !hasWindows_ && !holds_;
  Wiring wiring{info.number, restoreNode, plan.choosing.get()};
  feeds_ = network.connect(plan.source, *this, info.name, &wiring);
  if (restoreNode) isSatisfied = false;
  chooser_ = static_cast<PatternNode*>(wiring.found);
  historic_ = std::move(wiring.historic);
  plan.source = {};
  plan.choosing.reset();
  if (historic_.empty()) plan.stateKeys = {};
}

void Rule::takePlaceOf(Rule& twin) {
  std::map<std::string, std::string> renamed;
  for (std::size_t i = 0; i < plan.stateKeys.size(); ++i) {
    const StateKey& own = plan.stateKeys[i];
    const StateKey& other = twin.plan.stateKeys.at(i);
    renamed[own.construct] = other.construct;
    for (std::size_t column = 0; column < own.columns.size(); ++column)
      renamed[own.columns[column]] = other.columns.at(column);
  }
  for (const std::shared_ptr<Node>& node : historic_) {
    node->stateKey.construct = renamed.at(node->stateKey.construct);
    for (std::string& column : node->stateKey.columns) column = renamed.at(column);
  }
  info = twin.info;
  origin = twin.origin;
  if (isRetired_) return;
  if (!historic_.empty()) plan.stateKeys = std::move(twin.plan.stateKeys);
  plan.storedNames = std::move(twin.plan.storedNames);
  plan.deletes = std::move(twin.plan.deletes);
  plan.inserts = std::move(twin.plan.inserts);
  plan.constructs = std::move(twin.plan.constructs);
  update = std::move(twin.update);
}

void Rule::transferCounts(Archive& archive) {
  if (isRetired_) plan.limit = 0;
  archive(info.number, plan.offset, plan.limit, firings);
}

void Rule::transferLayout(Archive& archive) {
  if (plan.limit > 0) layout_ = Layout::transfer(archive, plan.storedNames);
}

void Rule::save(Archive& archive) {
  transferCounts(archive);
  transferLayout(archive);
  std::vector<std::pair<std::string, std::string>> histories;
  for (const auto& node : historic_) {
    Archive own = Archive::writing(&node->terms());
    node->transferHistory(own);
    histories.emplace_back(node->stateKey.construct, own.take());
  }
  archive(histories);
  transferReport(archive);
  transferHolds(archive);
}

void Rule::restore(Network& network, Archive& archive) {
  transferCounts(archive);
  transferLayout(archive);
  if (archive.version() == 1) {
    // The histories follow each other without names, in the order in which the nodes are built.
    connect(network, [&](Node& node) { node.transferHistory(archive); });
    return transferReport(archive);
  }
  std::vector<std::pair<std::string, std::string>> stored;
  archive(stored);
  std::map<std::string, std::string> histories(std::move_iterator(stored.begin()), std::move_iterator(stored.end()));
  connect(network, [&](Node& node) {
    auto history = histories.extract(node.stateKey.construct);
    if (!history) failAsDamaged();
    Archive own = Archive::reading(&network.terms(), std::move(history.mapped()));
    node.transferHistory(own);
  });
  transferReport(archive);
  transferHolds(archive);
}

void Rule::dropQueue() {
  queue_.clear();
  if (unreported_) pending_->commit();
}

void Rule::retire() {
  isRetired_ = true;
  holds_.reset();
  historic_.clear();
  feeds_.clear();
  queue_.clear();
}

bool Rule::admit() {
  if (plan.offset == 0 && plan.limit == UINT64_MAX) return true;
  noteLastingChange();
  if (plan.offset > 0) {
    --plan.offset;
    return false;
  }
  if (plan.limit != UINT64_MAX && --plan.limit == 0) retire();
  return true;
}

void Rule::push(const Id* row, Count count, bool isAdded) {
  joinStep();
  for (; count > 0 && !isSatisfied; --count) {
    if (count > 1) network_->poll();
    queue_.push(row, isAdded);
    if (agenda_.tracer != nullptr) agenda_.tracer->onInstance(Tracer::Fate::Queued, info, modifies(), row);
    isSatisfied = info.isQuery && queue_.size() > plan.offset && queue_.size() - plan.offset >= plan.limit;
  }
  if (withdraws()) setWantsRemovals(true);
}

void Rule::remove(const Id* row, Count count) {
  for (; count > 0 && withdraws() && queue_.size() > 0 && queue_.withdraw(row); --count) {
    if (agenda_.tracer != nullptr) agenda_.tracer->onInstance(Tracer::Fate::Withdrawn, info, modifies(), row);
  }
  if (count > 0 && reportsRemovals_) push(row, count, false);
}

void Rule::joinRound() {
  if (std::exchange(isInRound_, true)) return;
  roundStart_ = queue_.end();
  agenda_.awaitRound(*this);
}

void Rule::accept(unsigned /*port*/, const Id* row, Count count, Rank /*rank*/) {
  noteNewRows();
  if ((isRepeatable_ || instansOrder_) && !pending_) joinRound();
  if (!pending_) return count > 0 ? push(row, count, true) : remove(row, -count);
  const RowId held = pending_->obtain(row);
  pending_->change(held).after += count;
  if (holds_) return joinStep();
  if (plan.reportsEachArrival && count < 0) {
    noteLastingChange();
    departed_.push_back(held);
    joinRound();
  }
  if (hasWindows_) return;
  if (plan.width > plan.identity && count > 0) {
    wholeRows_.resize(std::max(wholeRows_.size(), pending_->extent() * plan.width));
    std::copy_n(row, plan.width, &wholeRows_[held * plan.width]);
  }
  joinRound();
}

void Rule::choose(std::vector<Change>& changes) const {
  const auto numberOf = [&](const Change& change) { return (*terms_)[change.row[plan.identity - 1]].whole; };
  const auto isOfPattern = [&](const Change& change) { return change.row[plan.identity - 1] != id::kUnbound; };
  std::vector<bool> isChosen(chooser_->shown());
  for (const Change& change : changes) {
    if (isOfPattern(change)) isChosen[numberOf(change)] = true;
  }
  chooser_->choose(isChosen);
  std::erase_if(changes, [&](const Change& change) { return isOfPattern(change) && !isChosen[numberOf(change)]; });
}

void Rule::pushInOrder(std::vector<Change>& changes) {
  const auto pollIfDue = [&] {
    if (network_->isPollDue()) network_->poll();
  };
  if (isRepeatable_) {
    std::sort(changes.begin(), changes.end(), [&](const Change& a, const Change& b) {
      pollIfDue();
      return precedesByTerms(a.row, b.row, plan.width, *terms_);
    });
  }
  if (!plan.order.empty()) {
    std::stable_sort(changes.begin(), changes.end(), [&](const Change& a, const Change& b) {
      pollIfDue();
      return compareRows(a.row, b.row, plan.order, *terms_) == Order::Less;
    });
  }
  for (const Change& change : changes) {
    pollIfDue();
    push(change.row, change.count, true);
  }
  changes.clear();
}

void Rule::endRound() {
  isInRound_ = false;
  if (hasWindows_) return forgetDeparted();
  if (!pending_) {
    if (instansOrder_) turn = instansOrder_->sort(queue_, roundStart_);
    if (isRepeatable_) queue_.sortFrom(roundStart_, *terms_);
    return;
  }
  for (const RowId row : pending_->changed()) {
    Table::Counts& counts = pending_->change(row);
    const Count count =
        info.asks ? (counts.after > 0 ? 1 : 0) - (counts.before > 0 ? 1 : 0) : std::exchange(counts.after, 0);
    if (count < 0) remove((*pending_)[row], -count);
    if (count > 0)
      changes_.push_back({plan.width > plan.identity ? &wholeRows_[row * plan.width] : (*pending_)[row], count});
  }
  if (isRepeatable_) queue_.sortFrom(roundStart_, *terms_);
  if (chooser_ != nullptr && !changes_.empty()) choose(changes_);
  pushInOrder(changes_);
  if (instansOrder_) turn = instansOrder_->sort(queue_, roundStart_);
  pending_->commit();
}

void Rule::followInstans(const ast::Rule& syntax, Arrivals& arrivals, Dictionary& terms) {
  if (plan.order.empty() && !hasWindows_ && !plan.matchesEvents && plan.hold == 0)
    instansOrder_ = std::make_unique<InstansOrder>(syntax, plan.columns, arrivals, terms);
}

void Rule::mark(Marks& marks) const {
  marks.countVisit();
  queue_.mark(marks);
  if (pending_) pending_->mark(marks);
  if (unreported_) unreported_->mark(marks);
  if (instansOrder_) instansOrder_->mark(marks);
  for (const QuadTemplate* quads : {&plan.deletes, &plan.inserts, &plan.constructs}) {
    for (const TemplateQuad& quad : *quads) quad.mark(marks);
  }
}

}  // namespace weir::engine
