#include "parser/sparql/meaning.hpp"

namespace weir::ast {
namespace {

/// Each structure is taken apart by a structured binding, so that one with a new member does not compile here.
class MeaningWriter {
 public:
  template <class... Parts>
  void operator()(const Parts&... parts) {
    (write(parts), ...);
  }

  std::string text;

 private:
  template <class T>
  requires std::is_integral_v<T> || std::is_enum_v<T>
  void write(T number) { text += std::to_string(static_cast<std::uint64_t>(number)) + ' '; }
  void write(const std::string& word) {
    write(word.size());
    text += word;
  }
  template <class T>
  void write(const std::vector<T>& items) {
    write(items.size());
    for (const T& item : items) write(item);
  }
  template <class T>
  void write(const std::optional<T>& item) {
    item ? (*this)(true, *item) : write(false);
  }
  template <class T>
  void write(const std::shared_ptr<const T>& item) {
    item ? (*this)(true, *item) : write(false);
  }

  void write(const Term& whole) {
    const auto& [kind, value, span, details] = whole;
    (*this)(kind, value, details);
  }
  void write(const Term::Details& whole) {
    const auto& [tag, parts] = whole;
    (*this)(tag, parts);
  }
  void write(const Path& whole) {
    const auto& [kind, iri, parts, span] = whole;
    (*this)(kind, iri, parts);
  }
  void write(const Triple& whole) {
    const auto& [subject, predicate, object, path] = whole;
    (*this)(subject, predicate, object, path);
  }
  void write(const GraphTemplate& whole) {
    const auto& [graph, triples] = whole;
    (*this)(graph, triples);
  }
  void write(const Expression& whole) {
    const auto& [op, term, arguments, pattern, distinct] = whole;
    (*this)(op, term, arguments, pattern, distinct);
  }
  void write(const Table& whole) {
    const auto& [variables, rows] = whole;
    (*this)(variables, rows);
  }
  void write(const EventExpression& whole) {
    const auto& [kind, span, graph, channel, body, operands, times, same, isNext, most, measures] = whole;
    (*this)(kind, graph, channel, body, operands, times, same, isNext, most, measures);
  }
  void write(const EventPattern& whole) {
    const auto& [expression, size, scope] = whole;
    (*this)(expression, size, scope);
  }
  void write(const Pattern& whole) {
    const auto& [kind, span, parts, triples, term, expression, table, query, events, silent, prologue] = whole;
    (*this)(kind, parts, triples, term, expression, table, query, events, silent);
  }
  void write(const Binding& whole) {
    const auto& [variable, expression] = whole;
    (*this)(variable, expression);
  }
  void write(const OrderCondition& whole) {
    const auto& [expression, descending] = whole;
    (*this)(expression, descending);
  }
  void write(const Select& whole) {
    const auto& [distinct, all, projection, where, grouped, groupBy, having, orderBy, limit, offset, values] = whole;
    (*this)(distinct, all, projection, where, grouped, groupBy, having, orderBy, limit, offset, values);
  }
  void write(const Window& whole) {
    const auto& [access, name, channel, measure, extent, range, lag, step, isContinuous, key] = whole;
    (*this)(access, name, channel, measure, extent, range, lag, step, isContinuous, key);
  }
  void write(const Dataset& whole) {
    const auto& [defaults, named, windows] = whole;
    (*this)(defaults, named, windows);
  }
  void write(const Annotations& whole) {
    const auto& [name, priority, maintained, inconsistency, isLazy, isPerGraph, selection, exclusive, hold] = whole;
    (*this)(priority, maintained, inconsistency, selection, exclusive, hold);
  }
  void write(const GraphReference& whole) {
    const auto& [kind, iri] = whole;
    (*this)(kind, iri);
  }
  void write(const Rule& whole) {
    const auto& [form, annotations, span, query, dataset, stream, deletes, inserts, constructs, described, with, from,
                 to, silent] = whole;
    (*this)(form, annotations, query, dataset, stream, deletes, inserts, constructs, described, with, from, to, silent);
  }
};

}  // namespace

std::string meaningOf(const Rule& rule) {
  MeaningWriter write;
  write(rule);
  return std::move(write.text);
}

}  // namespace weir::ast
