#include "engine/api/state.hpp"

#include <algorithm>
#include <boost/scope_exit.hpp>

#include "engine/api/terms.hpp"
#include "engine/io/graph_writer.hpp"

namespace weir {
namespace {

Result emptyResult(const engine::RuleInfo& rule) {
  return {rule.name, rule.selects ? rule.variables : std::vector<std::string>{}, {}, false, {}, {}, {}, rule.file};
}

void fillRow(Row& row, const engine::RuleInfo& rule, const engine::Id* cells, const engine::Dictionary& terms) {
  assert(rule.selects);
  row.resize(rule.variables.size());
  for (std::size_t i = 0; i < row.size(); ++i) {
    std::optional<Term>& cell = row[i];
    if (cells[i] == engine::id::kUnbound) {
      cell.reset();
    } else {
      engine::toPublic(terms[cells[i]], terms, cell ? *cell : cell.emplace());
    }
  }
}

}  // namespace

void Engine::State::call(const std::function<void()>& work) {
  if (broken_) throw Error(*broken_);
  if (std::exchange(isBusy_, true)) throw Error(Error::Kind::Usage, "a callback must not use the engine that calls it");
  shielded([&] { translateErrors(work); });
  isBusy_ = false;
  if (thrown_) std::rethrow_exception(std::exchange(thrown_, {}));
}

void Engine::State::callCancellably(const std::function<void()>& work) {
  call([&] { cancellation.during(work); });
}

void Engine::State::translateErrors(const std::function<void()>& work) {
  try {
    work();
  } catch (const parser::SyntaxError& error) {
    throw Error(Error::Kind::Syntax, error.what(), error.place().line, error.place().column);
  } catch (const engine::UsageError& error) {
    throw Error(Error::Kind::Usage, error.what());
  } catch (const parser::Error& error) {
    throw Error(Error::Kind::Failure, error.what(), error.place().line, error.place().column);
  } catch (const engine::Cancelled& cancelled) {
    constructed_->clear();
    throw Error(Error::Kind::Cancelled, cancelled.what());
  } catch (const engine::Interrupted&) {
    throw Error(broken_.emplace(Error::Kind::Interrupted, "interrupted"));
  } catch (const std::bad_alloc&) {
    throw Error(broken_.emplace(Error::Kind::OutOfMemory, "out of memory (--max-memory)"));
  }
}

void Engine::State::shielded(const std::function<void()>& callback) {
  try {
    callback();
  } catch (...) {
    if (!thrown_) thrown_ = std::current_exception();
  }
}

void Engine::State::setPulseCallback(std::function<void()> callback) {
  pulses_ = {};
  if (callback) pulses_ = core.onPulse([this, pulse = std::move(callback)] { shielded(pulse); });
}

void Engine::State::setResultCallback(std::function<void(const Result&)> callback) {
  onResult_ = std::move(callback);
  results_ = onResult_ ? core.attach(*this) : engine::Attachment();
}

void Engine::State::setMessageCallback(std::function<void(const std::string&)> callback) {
  messages_ = {};
  if (!callback) return;
  messages_ = core.onMessage(
      [this, take = std::move(callback)](const std::string& message) { shielded([&] { take(message); }); });
}

engine::RuleFile Engine::State::parse(const std::string& name, std::string_view text, parser::Language language) {
  const std::string& base = core.defaults().base;
  return core.parse(text, name, base.empty() ? engine::fileIriOf(name) : base, language);
}

Result Engine::State::answer(const engine::RuleFile& query) {
  const engine::Attachment results = onResult_ ? engine::Attachment() : core.attach(*this);
  answer_ = emptyResult(engine::RuleInfo::of(query.rules[0]));
  BOOST_SCOPE_EXIT_ALL(&) { answer_.reset(); };
  cancellation.whileUnchanged([&] { core.query(query); });
  return std::move(*answer_);
}

void Engine::State::deliver(const engine::RuleInfo& rule, const std::function<void(Result&)>& fill) {
  if (rule.isQuery && answer_) return fill(*answer_);
  if (!onResult_) return;
  Result result = emptyResult(rule);
  result.time = time_;
  fill(result);
  shielded([&] { onResult_(result); });
}

void Engine::State::onTime(engine::Id time) {
  if (time != engine::id::kUnbound) time_ = engine::toPublic(core.terms()[time], core.terms());
}

void Engine::State::onRow(const engine::RuleInfo& rule, const engine::Id* cells, bool isAdded) {
  if (rule.isQuery && answer_) return fillRow(answer_->rows.emplace_back(), rule, cells, core.terms());
  if (!onResult_) return;
  if (lastRow_.rule != rule.name) lastRow_.rule = rule.name;
  if (lastRow_.file != rule.file) lastRow_.file = rule.file;
  if (lastRow_.variables != rule.variables) lastRow_.variables = rule.variables;
  lastRow_.rows.resize(1);
  fillRow(lastRow_.rows.front(), rule, cells, core.terms());
  lastRow_.isRemoved = !isAdded;
  lastRow_.time = time_;
  shielded([&] { onResult_(lastRow_); });
}

void Engine::State::onBoolean(const engine::RuleInfo& rule, bool holds) {
  deliver(rule, [&](Result& result) { result.answer = holds; });
}

void Engine::State::onQuads(const engine::RuleInfo& rule, std::span<const engine::Quad> quads) {
  const auto isOfRule = [&](const Constructed& entry) { return entry.rule.number == rule.number; };
  const auto found = std::find_if(constructed_->rbegin(), constructed_->rend(), isOfRule);
  std::vector<engine::Quad>& all =
      (found != constructed_->rend() ? *found : constructed_->emplace_back(Constructed{rule})).quads;
  all.insert(all.end(), quads.begin(), quads.end());
}

void Engine::State::endBatch() {
  for (Constructed& entry : std::exchange(*constructed_, {})) {
    engine::groupQuads(entry.quads);
    deliver(entry.rule, [&](Result& result) {
      for (const engine::Quad& quad : entry.quads) result.quads.push_back(engine::toPublic(quad, core.terms()));
    });
  }
}

}  // namespace weir
