#include "apps/connect/outbox.hpp"

#include <ctime>

#include "apps/connect/envelope.hpp"
#include "engine/io/firing_json.hpp"
#include "engine/io/graph_writer.hpp"
#include "engine/io/patch_writer.hpp"

namespace weir::engine {

Outbox::Target::Target(const std::string& path) {
  if (!hasSink(path)) return;
  address = path;
  subject = parseAddress(path).subject;
}

Outbox::Outbox(const OutputOptions& options, const Partitioning& partitioning, std::uint64_t sender, Dictionary& terms,
               const Stamps& stamps, Send send, Number number)
    : Root(terms),
      terms_(terms),
      words_(terms),
      rows_(options.select.path),
      answers_(options.ask.path),
      graphs_(options.construct.path),
      patches_(options.patch),
      send_(std::move(send)),
      number_(std::move(number)),
      spreads_(partitioning.spreads()),
      scope_(std::to_string(sender) + "-") {
  const std::string& target = options.construct.path;
  if (!hasConnector(target)) return;
  events_.emplace(parseAddress(target).subject, partitioning, sender, terms, stamps,
                  [this, target](std::vector<Message> messages) {
                    spreads_ ? send_(target, std::move(messages)) : post(target, std::move(messages[0]));
                  });
}

void Outbox::post(const std::string& target, Message message) {
  constexpr std::size_t kMostWaiting = 256;
  std::vector<Message>& messages = waiting_[target];
  messages.push_back(std::move(message));
  if (messages.size() == kMostWaiting) send_(target, std::exchange(messages, {}));
}

template <class AddMembers>
void Outbox::postJson(const Target& target, const RuleInfo& rule, const AddMembers& addMembers) {
  const std::uint64_t number = number_(rule);
  if (target.address.empty() || number == 0) return;
  std::string object = isRemote(target.address) ? R"({"id":)" + std::to_string(number) + "," : "{";
  appendTimeMember(time_, terms_, object);
  addMembers(object);
  object += "}";
  post(target.address,
       {target.subject, {{"Content-Type", "application/json"}}, std::move(object), {}, std::time(nullptr)});
}

void Outbox::onRow(const RuleInfo& rule, const Id* row, bool isAdded) {
  postJson(rows_, rule, [&](std::string& out) { appendRowMembers(rule, row, isAdded, words_, out); });
}

void Outbox::onBoolean(const RuleInfo& rule, bool answer) {
  postJson(answers_, rule, [&](std::string& out) { appendAnswerMembers(rule, answer, out); });
}

void Outbox::onQuads(const RuleInfo& rule, std::span<const Quad> quads) {
  if (events_) {
    if (number_(rule) != 0) quads_.insert(quads_.end(), quads.begin(), quads.end());
    return;
  }
  postJson(graphs_, rule, [&](std::string& out) {
    std::vector<Quad> grouped(quads.begin(), quads.end());
    groupQuads(grouped);
    appendQuadMembers(rule, grouped, words_, out);
  });
}

void Outbox::onStep(std::span<const Change> changes) {
  if (!wantsSteps()) return;
  std::string patch;
  appendTransaction(changes, words_, scope_, patch);
  post(patches_.address, Envelope{.format = GraphFormat::Patch}.seal(patches_.subject, std::move(patch)));
}

void Outbox::endBatch() {
  if (quads_.empty()) return;
  std::vector<Quad> quads = std::exchange(quads_, {});
  groupQuads(quads);
  for (auto first = quads.begin(); first != quads.end();) {
    const auto end =
        std::find_if(first, quads.end(), [&](const Quad& quad) { return quad[kGraph] != (*first)[kGraph]; });
    events_->addUnit({std::exchange(first, end), end});
  }
  if (!spreads_) events_->flush();
}

void Outbox::flush() {
  if (events_) events_->flush();
  for (auto& [target, messages] : waiting_) {
    if (!messages.empty()) send_(target, std::exchange(messages, {}));
  }
}

void Outbox::mark(Marks& marks) const {
  for (const Quad& quad : quads_) marks.addAll(quad);
}

}  // namespace weir::engine
