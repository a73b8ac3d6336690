#include "engine/expr/accumulator.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include "engine/expr/arithmetic.hpp"
#include "engine/expr/exact_sum.hpp"
#include "engine/expr/extreme.hpp"
#include "engine/expr/statistics.hpp"
#include "engine/expr/term_counts.hpp"
#include "engine/rdf/number.hpp"
#include "engine/rdf/temporal.hpp"

namespace weir::engine {
namespace {

class Counter final : public Accumulator {
 public:
  void add(Id term, std::int64_t count) override { count_ += term == id::kUnbound ? 0 : count; }
  bool tryClear() override {
    count_ = 0;
    return true;
  }
  Value result(Room& /*room*/) const override { return Value::integer(count_); }
  void transfer(Archive& archive) override { archive(count_); }

 private:
  std::int64_t count_ = 0;
};

struct DurationSum {
  void add(const Value& duration, std::int64_t times) {
    const Duration parts = durationOf(duration);
    months += Int128{parts.months} * times;
    time += parts.time * times;
    count += times;
    dayTimes += duration.tag == id::kDayTimeDuration ? times : 0;
    yearMonths += duration.tag == id::kYearMonthDuration ? times : 0;
  }
  Value value(Scratch& scratch) const {
    if (months > INT64_MAX || months < -INT64_MAX) return {};
    Id datatype = id::kDuration;
    if (dayTimes == count) datatype = id::kDayTimeDuration;
    if (yearMonths == count) datatype = id::kYearMonthDuration;
    return makeDuration({static_cast<std::int64_t>(months), time}, datatype, scratch);
  }
  void transfer(Archive& archive) { archive(months, time, count, dayTimes, yearMonths); }

  Int128 months = 0;
  Nanoseconds time = 0;
  std::int64_t count = 0;
  std::int64_t dayTimes = 0;
  std::int64_t yearMonths = 0;
};

/// SUM and AVG, of numbers or of durations.
class Adder final : public Accumulator {
 public:
  Adder(const Dictionary& terms, bool averages) : terms_(terms), averages_(averages) {}

  void add(Id term, std::int64_t count) override {
    count_ += count;
    if (terms_[term].isNumeric()) {
      sum_.add(terms_[term], count);
    } else if (terms_[term].type == Type::Duration) {
      durations().add(terms_[term], count);
    } else {
      errors_ += count;
    }
  }
  bool tryClear() override {
    sum_ = ExactSum();
    durations_.reset();
    count_ = errors_ = 0;
    return true;
  }
  Value result(Room& room) const override {
    const std::int64_t durations = durations_ ? durations_->count : 0;
    if (errors_ > 0 || (durations > 0 && durations < count_)) return {};
    const Value sum = durations > 0 ? durations_->value(room.scratch) : sum_.value(room.scratch);
    if (!averages_ || count_ == 0 || sum.isNone()) return sum;
    return arithmetic(Op::Divide, sum, Value::integer(count_), room.scratch);
  }
  void transfer(Archive& archive) override {
    archive(sum_, count_, errors_);
    if (archive.version() > 1 && archive.pass(durations_ != nullptr)) archive(durations());
  }

 private:
  DurationSum& durations() {
    if (!durations_) durations_ = std::make_unique<DurationSum>();
    return *durations_;
  }

  const Dictionary& terms_;
  bool averages_;
  ExactSum sum_;
  std::unique_ptr<DurationSum> durations_;
  std::int64_t count_ = 0;
  std::int64_t errors_ = 0;
};

/// GROUP_CONCAT, in the order of the terms.
class Concatenator final : public Accumulator {
 public:
  Concatenator(const Dictionary& terms, const Aggregate& aggregate) : aggregate_(aggregate), values_(ByTerm{&terms}) {}

  void add(Id term, std::int64_t count) override {
    if (term == id::kUnbound) {
      errors_ += count;
      return;
    }
    const auto at = values_.try_emplace(term, 0).first;
    at->second += count;
    if (at->second == 0) values_.erase(at);
  }
  Value result(Room& room) const override { return errors_ > 0 ? Value{} : concatenation(room); }
  void mark(Marks& marks) const override {
    for (const auto& entry : values_) marks.add(entry.first);
  }
  void transfer(Archive& archive) override {
    transferCounts(archive, values_, [&](Id term, std::int64_t count) { values_.emplace(term, count); });
    archive(errors_);
  }

 private:
  const Dictionary& terms() const { return *values_.key_comp().terms; }
  Value concatenation(Room& room) const {
    std::string text;
    std::string_view separator;
    for (const auto& [term, count] : values_) {
      if (terms()[term].type == Type::Blank || terms()[term].isTriple()) return {};
      for (std::int64_t i = 0; i < count; ++i) {
        text.append(std::exchange(separator, aggregate_.parameter)).append(terms()[term].text());
        if (text.size() <= room.longest) continue;
        room.isTooLong = true;
        return {};
      }
    }
    return Value::string(room.scratch.keep(text));
  }

  const Aggregate& aggregate_;
  TermCounts values_;
  std::int64_t errors_ = 0;
};

class Distinct final : public Accumulator {
 public:
  explicit Distinct(std::unique_ptr<Accumulator> inner) : inner_(std::move(inner)) {}

  void add(Id term, std::int64_t count) override {
    const auto [at, isNew] = counts_.try_emplace(term, 0);
    if (isNew) inner_->add(term, 1);
    at->second += count;
    if (at->second != 0) return;
    counts_.erase(at);
    inner_->add(term, -1);
  }
  bool tryClear() override {
    constexpr std::size_t kMostKept = 64;
    if (counts_.bucket_count() > kMostKept) return false;
    counts_.clear();
    return inner_->tryClear();
  }
  Value result(Room& room) const override { return inner_->result(room); }
  void mark(Marks& marks) const override {
    for (const auto& entry : counts_) marks.add(entry.first);
  }
  void transfer(Archive& archive) override {
    transferCounts(archive, counts_, [&](Id term, std::int64_t count) { counts_.emplace(term, count); });
    archive(*inner_);
  }

 private:
  std::unique_ptr<Accumulator> inner_;
  boost::unordered_flat_map<Id, std::int64_t> counts_;
};

std::unique_ptr<Accumulator> makePlain(const Aggregate& aggregate, const Dictionary& terms) {
  if (aggregate.op == Op::Count) return std::make_unique<Counter>();
  if (aggregate.op == Op::Sum || aggregate.op == Op::Avg)
    return std::make_unique<Adder>(terms, aggregate.op == Op::Avg);
  if (aggregate.op >= Op::VarSamp) return makeStatistic(aggregate, terms);
  if (aggregate.op == Op::GroupConcat) return std::make_unique<Concatenator>(terms, aggregate);
  return makeExtreme(aggregate, terms);
}

}  // namespace

std::unique_ptr<Accumulator> Accumulator::make(const Aggregate& aggregate, const Dictionary& terms) {
  std::unique_ptr<Accumulator> plain = makePlain(aggregate, terms);
  if (aggregate.distinct) return std::make_unique<Distinct>(std::move(plain));
  return plain;
}

}  // namespace weir::engine
