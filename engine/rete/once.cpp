#include "engine/rete/network.hpp"
#include "engine/rete/operators.hpp"

namespace weir::engine {
namespace {

/// Extends each input row by something that cannot be computed again.
/// Invariant: made_[row] lists the output rows that the input row has given rise to.
class Extension : public Node {
 public:
  Extension(Network& network, std::size_t inputWidth, std::size_t width)
      : Node(network, width), input_(network.terms(), inputWidth) {}

  void accept(unsigned /*port*/, const Id* row, Count count, Rank /*rank*/) final {
    input_.add(row, count);
    touch();
  }
  void flush() final {
    made_.resize(std::max(made_.size(), input_.extent()));
    for (const RowId row : changesOf(input_)) update(input_.span(row), input_.counts(row), made_[row]);
    input_.commit();
  }
  void mark(Marks& marks) const final {
    table.mark(marks);
    input_.mark(marks);
  }
  std::size_t bytes() const final { return table.bytes() + input_.bytes(); }
  bool hasHistory() const final { return true; }
  /// A row that has been read counts as having been there before, so nothing is made for it again.
  void transfer(Archive& archive) override {
    Tuple extension(table.width() - input_.width());
    transferRows(archive, input_, rowsOf(input_), [&](RowId row) {
      made_.resize(std::max(made_.size(), input_.extent()));
      if (archive.isReading()) input_.change(row).before = 1;
      for (std::size_t i = 0, count = archive.pass(made_[row].size()); i < count; ++i) {
        if (!archive.isReading())
          std::copy_n(table[made_[row][i]] + input_.width(), extension.size(), extension.begin());
        archive.terms(extension);
        if (archive.isReading()) make(input_.span(row), extension, made_[row]);
      }
    });
  }

 protected:
  using Made = boost::container::small_vector<RowId, 2>;
  virtual void update(std::span<const Id> row, const Table::Counts& counts, Made& made) = 0;

  void make(std::span<const Id> row, const Tuple& extension, Made& made) {
    Tuple cells(row.begin(), row.end());
    cells.insert(cells.end(), extension.begin(), extension.end());
    ++table.change(made.emplace_back(table.obtain(cells.data()))).after;
  }
  void keepOnly(std::size_t count, Made& made) {
    for (; made.size() > count; made.pop_back()) --table.change(made.back()).after;
  }

 private:
  Table input_;
  std::vector<Made> made_;
};

class Once final : public Extension {
 public:
  Once(Network& network, std::size_t width) : Extension(network, width - 2, width) {}

  std::string label() const override { return "once for each solution"; }
  void transfer(Archive& archive) override {
    Extension::transfer(archive);
    archive(labels_);
  }

 private:
  void update(std::span<const Id> row, const Table::Counts& counts, Made& made) override {
    const auto wanted = static_cast<std::size_t>(counts.after);
    keepOnly(wanted, made);
    while (made.size() < wanted) make(row, {nextLabel(), network().host().now()}, made);
  }
  /// The order in which nodes are flushed is not repeatable, so there each counts for itself.
  Id nextLabel() {
    Dictionary& terms = network().terms();
    return network().isRepeatable ? terms.blank(identity + "x" + std::to_string(++labels_)) : terms.freshBlank();
  }

  std::uint64_t labels_ = 0;
};

class Service final : public Extension {
 public:
  Service(Network& network, const operation::Service& call)
      : Extension(network, 1 + call.sent.size(), 1 + call.sent.size() + call.received.size()), call_(call) {}

  std::string label() const override { return "service"; }

 private:
  void update(std::span<const Id> row, const Table::Counts& counts, Made& made) override {
    if (counts.after == 0) return keepOnly(0, made);
    if (counts.before > 0) return;
    try {
      for (const Tuple& answer : network().host().callService(call_, row)) make(row, answer, made);
    } catch (const Error& error) {
      if (call_.silent) return make(row, Tuple(call_.received.size()), made);
      network().fail(owner, call_.place + ": " + error.what());
    }
  }

  operation::Service call_;
};

}  // namespace

std::shared_ptr<Node> makeOnce(Network& network, std::size_t width) { return std::make_shared<Once>(network, width); }

std::shared_ptr<Node> makeService(Network& network, const operation::Service& service) {
  return std::make_shared<Service>(network, service);
}

}  // namespace weir::engine
