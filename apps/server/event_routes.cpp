#include <fmt/core.h>

#include "apps/common/option_values.hpp"
#include "apps/server/routes.hpp"

namespace weir::engine {
namespace {

/// The retained events, in the order of their arrival.
class HistoryStream final : public http::Stream, public std::enable_shared_from_this<HistoryStream> {
 public:
  explicit HistoryStream(Call& call)
      : channel_(call.parameters.first("channel").value_or("")),
        from_(call.time("from")),
        to_(call.time("to")),
        errand_(call.context.jobs) {}

  std::optional<Part> next(const Wake& wake) override {
    return errand_.poll(wake, [self = shared_from_this()](DurableEngine& durable) { return self->read(durable); });
  }

 private:
  void write(const Command& command, StateMachine& machine, std::string& out) const {
    const Dictionary& terms = machine.engine().terms();
    const InputOptions& input = machine.setup.inputOf(command.source);
    const bool isAllOn =
        channel_.empty() || (input.channel && input.expand(*input.channel, machine.engine().prefixes()) == channel_);
    const std::unique_ptr<Batch> batch = machine.unitsOf(command);
    for (Batch::Unit& unit : batch->units()) {
      const std::optional<Nanoseconds>& time = unit.stamp.time;
      if ((from_ || to_) && (!time || time < from_ || (to_ && time >= to_))) continue;
      std::erase_if(unit.quads, [&](const Quad& quad) {
        return !isAllOn && (terms[quad[kGraph]].type != Type::Iri || !terms[quad[kGraph]].text().starts_with(channel_));
      });
      out += graphText(unit.quads, GraphFormat::TriG, terms);
    }
  }

  /// A little at a time, so that the stream goes on meanwhile.
  Part read(DurableEngine& durable) {
    constexpr std::size_t kBytesAtOnce = std::size_t{256} << 10U;
    if (!last_) last_ = durable.journal.lastEntry();
    Part part{{}, Then::End};
    std::size_t size = 0;
    durable.journal.forEachInHistory(after_, durable.cutoff(), from_ ? journalTime(*from_) : INT64_MIN,
                                     [&](Journal::Number number, const Journal::Entry& entry) {
                                       if (size >= kBytesAtOnce) part.then = Then::More;
                                       if (size >= kBytesAtOnce || number > *last_) return false;
                                       write(Command::of(entry), durable.machine(), part.text);
                                       size += entry.body.size() + entry.head.size();
                                       after_ = number;
                                       return true;
                                     });
    return part;
  }

  std::string channel_;
  std::optional<Nanoseconds> from_;
  std::optional<Nanoseconds> to_;
  Journal::Number after_ = 0;
  std::optional<Journal::Number> last_;
  Errand errand_;
};

}  // namespace

void postEvents(Call& call) {
  call.allowOnly({"row-base", "json-events"});
  const std::optional<GraphFormat> format = graphFormatOfMediaType(call.request.mediaType());
  if (!format) {
    throw http::Refusal(
        http::kUnsupportedType,
        "the Content-Type must be application/trig, text/turtle, application/n-quads, "
        "application/n-triples, application/rdf+xml, application/ld+json, text/csv, text/tab-separated-values, "
        "application/json, application/jsonl or application/rdf-patch");
  }
  const auto parsed =
      std::make_shared<std::pair<Command, Pieces>>(call.command(Command::Kind::Events, "events"), Pieces());
  parsed->first.format = *format;
  parsed->first.rows = call.context.rowOptionsOf(0);
  if (const std::optional<std::string> base = call.parameters.first("row-base"))
    parsed->first.rows.base = parser::BaseIri(parsed->first.base).resolve(value::iri(*base));
  if (const std::optional<std::string> pointer = call.parameters.first("json-events"))
    parsed->first.rows.jsonEvents = *pointer;
  parsed->second = readPieces(parsed->first, call.context.setup);
  const auto apply = [parsed](DurableEngine& durable) {
    const StateMachine::Outcome outcome = durable.apply(parsed->first, parsed->second);
    return jsonReply(http::kOk, {{"units", outcome.units}, {"quads", outcome.quads}, {"late", outcome.late}}, outcome);
  };
  call.submit(JobQueue::Job::Kind::Grouped, call.once(parsed->first, apply), parsed->first.text.size(),
              parsed->second.bytes());
}

void getEvents(Call& call) {
  call.allowOnly({"channel", "from", "to"});
  call.respond({http::kOk, "application/trig", {}, {}, std::make_shared<HistoryStream>(call)});
}

}  // namespace weir::engine
