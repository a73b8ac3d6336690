#include "engine/runtime/executor.hpp"

#include <chrono>
#include "engine/maintenance/illegal_quad.hpp"

namespace weir::engine {
namespace {

inline Id termAt(const TemplateQuad& pattern, Position position, const Id* row, const Id* blanks) {
  return pattern.terms[position].in((pattern.blanks & bitOf(position)) != 0 ? blanks : row);
}

}  // namespace

Id Executor::tripleTermOf(const TemplateQuad& pattern, const Id* row) {
  Triple parts;
  for (const Position position : {kSubject, kPredicate, kObject})
    parts[position] = termAt(pattern, position, row, blanks_.data());
  if (!pattern.object.empty()) parts[kObject] = tripleTermOf(pattern.object[0], row);
  const Id made = database_.evaluator.triple(parts);
  if (const std::optional<std::string> failure = std::exchange(database_.evaluator.failure, {})) throw Error(*failure);
  return made;
}

/// Quads with an unbound variable, or with a term where RDF allows none such, are left out.
template <class Take>
void Executor::instantiate(Rule& rule, const QuadTemplate& quads, const Id* row, const Take& take) {
  const Dictionary& terms = database_.terms;
  for (const TemplateQuad& pattern : quads) {
    const Operand* term = pattern.terms.data();
    const auto at = [&](Position position) { return termAt(pattern, position, row, blanks_.data()); };
    const Id object = pattern.object.empty() ? at(kObject) : tripleTermOf(pattern.object[0], row);
    const Quad quad{at(kSubject), at(kPredicate), object, at(kGraph)};
    const bool hasPredicate =
        term[kPredicate].isVariable() ? terms[quad[kPredicate]].type == Type::Iri : quad[kPredicate] != id::kUnbound;
    if (hasPredicate && quad[kObject] != id::kUnbound && terms[quad[kSubject]].isResource() &&
        database_.store.isOpen(quad[kGraph])) {
      take(quad);
    } else if (rule.warnsOfLosses && &quads != &rule.plan.deletes) {
      object == id::kUnbound && !pattern.object.empty() ? warnOfTripleTerm(rule, pattern.object[0], row)
                                                        : warnOfLoss(rule, pattern, quad);
    }
  }
}

void Executor::warnOfTripleTerm(Rule& rule, const TemplateQuad& pattern, const Id* row) {
  const auto at = [&](Position position) { return termAt(pattern, position, row, blanks_.data()); };
  const Quad quad{at(kSubject), at(kPredicate), id::kTrue, id::kDefaultGraph};
  const bool isLegal =
      database_.terms[quad[kSubject]].isResource() && database_.terms[quad[kPredicate]].type == Type::Iri;
  if (!isLegal) return warnOfLoss(rule, pattern, quad);
  if (!pattern.object.empty()) warnOfTripleTerm(rule, pattern.object[0], row);
}

void Executor::warnOfLoss(Rule& rule, const TemplateQuad& pattern, const Quad& quad) {
  // An unbound variable is how OPTIONAL leaves out a quad, and an illegal constant has had its warning on loading.
  if (std::count(quad.begin(), quad.end(), id::kUnbound) > 0) return;
  if (!pattern.terms[kSubject].isVariable() && !database_.terms[quad[kSubject]].isResource()) return;
  if (!pattern.terms[kGraph].isVariable() && !database_.store.isOpen(quad[kGraph])) return;
  rule.warnsOfLosses = false;
  database_.observer.onWarning(rule.origin.source->warning(pattern.offset, faultOfQuad(quad, database_.store)));
}

void Executor::act(const Instance& instance) {
  Rule& rule = *instance.rule;
  const Id* row = instance.row.data();
  Observer& observer = database_.observer;
  if (instance.isAdded && !rule.admit()) return;
  ++rule.firings;
  if (Tracer* tracer = database_.agenda.tracer)
    tracer->onInstance(Tracer::Fate::Fired, rule.info, rule.modifies(), row);
  if (rule.info.selects) return observer.onRow(rule.info, row, instance.isAdded);
  if (rule.info.asks) return observer.onBoolean(rule.info, true);
  if (rule.update) return rule.update->prepare(database_.store, database_.terms, outside_, deletes_, inserts_);
  blanks_.resize(rule.plan.blanks);
  for (Id& blank : blanks_) blank = database_.terms.freshBlank();
  constructs_.clear();
  instantiate(rule, rule.plan.constructs, row, [&](const Quad& quad) { constructs_.push_back(quad); });
  if (!constructs_.empty()) observer.onQuads(rule.info, constructs_);
  instantiate(rule, rule.plan.deletes, row, [&](const Quad& quad) { deletes_.push_back(quad); });
  instantiate(rule, rule.plan.inserts, row, [&](const Quad& quad) { inserts_.push_back(quad); });
}

void Executor::applyChanges(bool isByRule) {
  if (deletes_.empty() && inserts_.empty()) return;
  ++changes;
  if (onChange) onChange(deletes_, inserts_);
  const bool isSingly = isByRule && database_.takesQuadsSingly();
  for (const Quad& quad : deletes_) {
    database_.remove(quad);
    if (isSingly) database_.endRoundAndStep();
  }
  const bool isWatched = isByRule && timeline_.watchesRules();
  for (const Quad& quad : inserts_) {
    if (isWatched) timeline_.noteInsertion(quad);
    database_.add(quad);
    if (isSingly) database_.endRoundAndStep();
  }
  deletes_.clear();
  inserts_.clear();
  database_.endRoundAndStep();
}

void Executor::apply(std::vector<Quad> deletes, std::vector<Quad> inserts) {
  deletes_ = std::move(deletes);
  inserts_ = std::move(inserts);
  applyChanges(false);
}

void Executor::actAlone(const Instance& instance) {
  if (!isolatesRules) return act(instance);
  try {
    act(instance);
  } catch (const Error& error) {
    deletes_.clear();
    inserts_.clear();
    database_.onFailures({{instance.rule->info.name, error.what()}});
  }
}

void Executor::stopRunaways() {
  FiringGuard& guard = database_.guard;
  if (!isolatesRules) throw Error(guard.message());
  const Failure failure(*stopped_.emplace_back(&guard.culprit()), guard.message(), Failure::Kind::Limit);
  guard.forgive();
  database_.onFailures({failure});
}

void Executor::fire(const Instance& instance) {
  Rule& rule = *instance.rule;
  const auto isStopped = [&] { return std::ranges::find(stopped_, &rule.info.name) != stopped_.end(); };
  if (rule.isRetired() || (!stopped_.empty() && isStopped())) return;
  ++firings;
  if (!database_.guard.countFiring(rule.info.name, rule.modifies())) {
    stopRunaways();
    if (isStopped()) return;
  }
  rule.health.firedIn = database_.guard.period();
  if (database_.network.isTimed) {
    const auto start = std::chrono::steady_clock::now();
    actAlone(instance);
    rule.nanoseconds += std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
  } else {
    actAlone(instance);
  }
  applyChanges(true);
  if (rule.isRetired()) rule.plan = {};
  betweenFirings_();
}

bool Executor::fireFirst() {
  if (!database_.agenda.pop(instance_)) return false;
  fire(instance_);
  return true;
}

bool Executor::fireSnapshot() {
  while (database_.agenda.pop(instance_)) snapshot_.push_back(instance_);
  const bool hasAny = !snapshot_.empty();
  for (const Instance& instance : snapshot_) fire(instance);
  snapshot_.clear();
  return hasAny;
}

void Executor::run(Policy::Operation operation) {
  using Operation = Policy::Operation;
  if (Tracer* tracer = database_.agenda.tracer) tracer->onExecute(database_.agenda.size());
  stopped_.clear();
  if (operation == Operation::Execute) {
    while (fireFirst() || timeline_.closeMadeEvents()) continue;
  } else if (operation == Operation::ExecuteRepeatSnapshot) {
    while (fireSnapshot() || timeline_.closeMadeEvents()) continue;
  } else {
    operation == Operation::ExecuteFirst ? fireFirst() : fireSnapshot();
    if (database_.agenda.isEmpty()) timeline_.closeMadeEvents();
  }
}

void Executor::abandon() {
  snapshot_.clear();
  deletes_.clear();
  inserts_.clear();
  database_.agenda.clear();
}

void Executor::mark(Marks& marks) const {
  for (const Instance& instance : snapshot_) marks.addAll(instance.row);
}

}  // namespace weir::engine
