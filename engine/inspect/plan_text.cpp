#include "engine/inspect/plan_text.hpp"

#include <fmt/format.h>

#include "parser/unicode.hpp"

namespace weir::engine {
namespace {

class JoinWriter {
 public:
  JoinWriter(const Join& join, const TermWriter& writer) : join_(join), writer_(writer) {}

  std::vector<std::string> lines() const {
    std::vector<std::string> out;
    const Body& body = join_.body();
    for (std::size_t i = 0; i < body.atoms.size(); ++i) out.push_back(text(body.atoms[i], join_.nodes()[i].get()));
    for (const Assignment& assignment : body.assignments) {
      out.push_back(fmt::format("BIND ({} AS {})", text(assignment.expr), text(Expr::variable(assignment.variable))));
    }
    for (const Expr& filter : body.filters) out.push_back("FILTER " + text(filter));
    if (out.empty()) out.emplace_back("{}");
    return out;
  }

 private:
  std::string text(const Atom& atom, const Node* node) const {
    std::vector<std::string> terms;
    for (const Operand term : atom.terms) terms.push_back(text(term.expr()));
    if (node != nullptr) {
      return fmt::format("{}{} #{} ({})", atom.kind == Atom::Kind::Absent ? "not in " : "in ", node->label(),
                         node->serial, fmt::join(terms, " "));
    }
    const std::string triple = fmt::format("{} {} {}", terms[kSubject], terms[kPredicate], terms[kObject]);
    const bool isPlain = atom.kind == Atom::Kind::Overlay || atom.terms[kGraph] == Operand::constant(id::kDefaultGraph);
    return isPlain ? triple : fmt::format("GRAPH {} {{ {} }}", terms[kGraph], triple);
  }

  std::string text(const Expr& expr) const {
    if (expr.isConstant()) return expr.value <= id::kDefaultGraph ? "UNDEF" : writer_.text(expr.value);
    if (expr.isVariable()) {
      const std::string& name = join_.names()[expr.value];
      return name.empty() ? fmt::format("?_{}", expr.value) : (name.starts_with("_:") ? name : "?" + name);
    }
    std::vector<std::string> parts;
    for (const Expr& argument : expr.arguments) parts.push_back(text(argument));
    if (expr.op == Op::Iri) parts.pop_back();
    if (ast::isOnceEvaluated(expr.op)) parts.erase(parts.begin());
    if (expr.op == Op::Call || expr.op == Op::In) {
      return fmt::format("{}{}({})", parts[0], expr.op == Op::In ? " IN " : "",
                         fmt::join(parts.begin() + 1, parts.end(), ", "));
    }
    const std::string_view name = ast::spelling(expr.op);
    if (parser::isAlpha(name[0])) return fmt::format("{}({})", name, fmt::join(parts, ", "));
    if (expr.op == Op::Not || expr.op == Op::Plus || expr.op == Op::Minus) return fmt::format("{}{}", name, parts[0]);
    return fmt::format("({})", fmt::join(parts, fmt::format(" {} ", name)));
  }

  const Join& join_;
  const TermWriter& writer_;
};

}  // namespace

std::vector<std::string> linesOf(const Join& join, const TermWriter& writer) {
  return JoinWriter(join, writer).lines();
}

}  // namespace weir::engine
