#include "engine/io/row_writer.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

#include "parser/byte_lanes.hpp"
#include "parser/unicode.hpp"

namespace weir::engine {
namespace {

constexpr std::string_view kXmlStart =
    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<sparql xmlns=\"http://www.w3.org/2005/sparql-results#\">\n";
constexpr std::string_view kResultSetStart =
    "@prefix rs: <http://www.w3.org/2001/sw/DataAccess/tests/result-set#> .\n[] a rs:ResultSet";

constexpr std::array<std::string_view, 3> kPartNames{"subject", "predicate", "object"};

/// An IRI, a blank node's label or a lexical form. It may be kept in `room`.
std::string_view bareText(Id term, const TermWriter& terms, std::string& room) {
  const Value& value = terms.terms()[term];
  if (value.type != Type::Iri) return value.text();
  room.clear();
  terms.plain(term, room);
  return room;
}

void appendJsonTerm(const Value& value, const TermWriter& terms, std::string& room, std::string& out) {
  if (value.isTriple()) {
    out += R"({"type":"triple","value":)";
    for (std::size_t i = 0; i < kPartNames.size(); ++i) {
      out.append(i == 0 ? "{\"" : ",\"").append(kPartNames[i]).append("\":");
      appendJsonTerm(terms.terms()[value.parts()[i]], terms, room, out);
    }
    out += "}}";
    return;
  }
  out.append(R"({"type":")").append(value.isLiteral() ? "literal" : (value.type == Type::Iri ? "uri" : "bnode"));
  appendQuoted(bareText(value.id, terms, room), out.append(R"(","value":)"));
  if (value.type == Type::LangString) {
    const auto [language, direction] = languageAndDirection(terms.terms()[value.tag].text());
    appendQuoted(language, out.append(R"(,"xml:lang":)"));
    if (!direction.empty()) appendQuoted(direction, out.append(R"(,"its:dir":)"));
  } else if (value.isLiteral() && value.type != Type::String) {
    appendQuoted(bareText(value.tag, terms, room), out.append(R"(,"datatype":)"));
  }
  out += '}';
}

class WriterBase : public RowWriter {
 public:
  WriterBase(RowFormat format, std::vector<std::string> columns, const TermWriter& terms, std::string& out)
      : format_(format), columns_(std::move(columns)), terms_(terms), out_(out) {}

 protected:
  std::string_view bare(Id term) { return bareText(term, terms_, field_); }

  RowFormat format_;
  std::vector<std::string> columns_;
  const TermWriter& terms_;
  std::string& out_;
  std::string field_;
};

/// https://www.w3.org/TR/sparql11-results-csv-tsv/
class Separated final : public WriterBase {
 public:
  using WriterBase::WriterBase;

  void begin(bool hasHeader) override {
    if (!hasHeader) return;
    if (format_ == RowFormat::Excel) out_ += "\xef\xbb\xbf";
    for (const std::string& column : columns_) {
      separate(&column == columns_.data() ? 0 : 1);
      out_.append(isTsv() ? "?" : "").append(column);
    }
    endLine(columns_.size(), columns_.size());
  }
  void write(std::span<const Id> cells) override {
    if (format_ == RowFormat::Csv && writeAsTheyAre(cells)) return;
    std::size_t column = 0;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (cells[i] == id::kUnbound) continue;
      separate(i - std::exchange(column, i));
      isTsv() ? terms_.turtle(cells[i], out_) : field(cells[i]);
    }
    endLine(column, cells.size());
  }

 private:
  bool isTsv() const { return format_ == RowFormat::Tsv; }
  /// Most rows need no quotes and no escapes, and are written in one piece. Returns false for the others.
  bool writeAsTheyAre(std::span<const Id> cells) {
    const Dictionary& terms = terms_.terms();
    std::size_t size = std::max<std::size_t>(cells.size(), 1) + 1;
    for (const Id cell : cells) {
      if (cell == id::kUnbound) continue;
      const Value& value = terms[cell];
      if (!value.isNumeric() && (!terms_.isPlainAsItIs(value) || needsQuotes(value.text()))) return false;
      size += value.size;
    }
    out_.append(size, ',');
    char* const end = out_.data() + out_.size();
    char* at = end - size;
    for (const Id cell : cells) at += (cell == id::kUnbound ? 0 : terms[cell].text().copy(at, terms[cell].size)) + 1;
    end[-2] = '\r';
    end[-1] = '\n';
    return true;
  }
  void separate(std::size_t times) {
    const char separator = isTsv() ? '\t' : ',';
    for (; times > 0; --times) out_ += separator;
  }
  /// `column` is the last that has been started.
  void endLine(std::size_t column, std::size_t columns) {
    if (column < columns) separate(columns - column - 1);
    if (!isTsv()) out_ += '\r';
    out_ += '\n';
  }
  bool couldBeFormula(Id term, std::string_view field) const {
    const std::string_view text = parser::trimmed(field);
    const bool isNumber = terms_.terms()[term].isNumeric() && !text.ends_with("INF");
    if (field.starts_with('\t') || field.starts_with('\r')) return true;
    return !text.empty() && !isNumber && std::string_view("=+-@").find(text[0]) != std::string_view::npos;
  }
  bool needsQuotes(std::string_view text) const {
    // In some countries a spreadsheet splits at semicolons.
    const bool isExcel = format_ == RowFormat::Excel;
    return parser::hasAnyOf<'"', ',', '\n', '\r'>(text) || (isExcel && parser::hasAnyOf<';', '\t'>(text));
  }
  void field(Id term) {
    const std::size_t start = out_.size();
    terms_.plain(term, out_);
    const std::string_view text = std::string_view(out_).substr(start);
    if (format_ == RowFormat::Excel && couldBeFormula(term, text)) out_.insert(start, 1, '\'');
    if (terms_.terms()[term].isNumeric() || !needsQuotes(std::string_view(out_).substr(start))) return;
    field_.assign(out_, start);
    out_.resize(start);
    out_ += '"';
    for (const char c : field_) out_.append(c == '"' ? 2 : 1, c);
    out_ += '"';
  }
};

/// https://www.w3.org/TR/sparql11-results-json/, or its solutions alone, one to a line.
class Json final : public WriterBase {
 public:
  using WriterBase::WriterBase;

  void begin(bool /*hasHeader*/) override {
    if (format_ == RowFormat::JsonLines) return;
    out_ += R"({"head":{"vars":[)";
    for (const std::string& column : columns_) {
      if (&column != columns_.data()) out_ += ',';
      appendQuoted(column, out_);
    }
    out_ += "]},\"results\":{\"bindings\":[\n";
  }
  void write(std::span<const Id> cells) override {
    if (format_ == RowFormat::Json && std::exchange(hasRows_, true)) out_ += ',';
    appendBindings(columns_, cells.data(), terms_, out_);
    out_ += '\n';
  }
  void end() override {
    if (format_ == RowFormat::Json) out_ += "]}}\n";
  }

 private:
  bool hasRows_ = false;
};

/// https://www.w3.org/TR/rdf-sparql-XMLres/
class Xml final : public WriterBase {
 public:
  using WriterBase::WriterBase;

  void begin(bool /*hasHeader*/) override {
    out_.append(kXmlStart).append("<head>");
    for (const std::string& column : columns_) out_ += fmt::format("<variable name=\"{}\"/>", column);
    out_ += "</head>\n<results>\n";
  }
  void write(std::span<const Id> cells) override {
    out_ += "<result>";
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (cells[i] == id::kUnbound) continue;
      out_.append("<binding name=\"").append(columns_[i]).append("\">");
      term(cells[i]);
      out_ += "</binding>";
    }
    out_ += "</result>\n";
  }
  void end() override { out_ += "</results>\n</sparql>\n"; }

 private:
  void term(Id id) {
    const Value& value = terms_.terms()[id];
    if (value.isTriple()) {
      out_ += "<triple>";
      for (std::size_t i = 0; i < kPartNames.size(); ++i) {
        out_ += fmt::format("<{}>", kPartNames[i]);
        term(value.parts()[i]);
        out_ += fmt::format("</{}>", kPartNames[i]);
      }
      out_ += "</triple>";
      return;
    }
    const std::string_view element = value.isLiteral() ? "literal" : (value.type == Type::Iri ? "uri" : "bnode");
    out_.append("<").append(element);
    if (value.type == Type::LangString) {
      const auto [language, direction] = languageAndDirection(bare(value.tag));
      out_ += fmt::format(" xml:lang=\"{}\"", language);
      if (!direction.empty())
        out_ += fmt::format(R"( xmlns:its="http://www.w3.org/2005/11/its" its:version="2.0" its:dir="{}")", direction);
    } else if (value.isLiteral() && value.type != Type::String) {
      appendMarkupEscaped(bare(value.tag), out_.append(" datatype=\""));
      out_ += '"';
    }
    appendMarkupEscaped(bare(id), out_.append(">"));
    out_.append("</").append(element).append(">");
  }
};

/// The result-set vocabulary of the W3C's SPARQL tests, which INSTANS writes too.
class TurtleRows final : public WriterBase {
 public:
  using WriterBase::WriterBase;

  void begin(bool /*hasHeader*/) override {
    out_ += kResultSetStart;
    for (const std::string& column : columns_) out_ += fmt::format(" ;\n  rs:resultVariable \"{}\"", column);
  }
  void write(std::span<const Id> cells) override {
    out_ += fmt::format(" ;\n  rs:solution [ rs:index {}", ++rows_);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (cells[i] == id::kUnbound) continue;
      out_ += fmt::format(" ;\n    rs:binding [ rs:variable \"{}\" ; rs:value ", columns_[i]);
      terms_.turtle(cells[i], out_);
      out_ += " ]";
    }
    out_ += " ]";
  }
  void end() override { out_ += " .\n"; }

 private:
  std::uint64_t rows_ = 0;
};

/// For people. Rows are held back until a flush, or a page is full, so that the columns can fit them.
class Aligned final : public WriterBase {
 public:
  using WriterBase::WriterBase;

  void begin(bool hasHeader) override {
    needsHeader_ = hasHeader;
    std::transform(columns_.begin(), columns_.end(), std::back_inserter(widths_), widthOf);
  }
  void write(std::span<const Id> cells) override {
    constexpr std::size_t kPage = 10000;
    constexpr std::size_t kWidestPadding = 200;
    std::vector<std::string>& row = rows_.emplace_back();
    for (std::size_t i = 0; i < cells.size(); ++i) {
      row.push_back(cells[i] == id::kUnbound ? "" : terms_.text(cells[i]));
      widths_[i] = std::max(widths_[i], std::min(widthOf(row[i]), kWidestPadding));
    }
    if (rows_.size() == kPage) flush();
  }
  void flush() override {
    if (!rows_.empty()) end();
  }
  void end() override {
    if (std::exchange(needsHeader_, false)) {
      std::vector<std::string> rules;
      for (const std::size_t width : widths_) rules.emplace_back(width, '-');
      rows_.insert(rows_.begin(), {columns_, rules});
    }
    for (const std::vector<std::string>& row : std::exchange(rows_, {})) {
      for (std::size_t i = 0; i < row.size(); ++i) {
        out_ += row[i];
        if (i + 1 < row.size()) out_.append(widths_[i] - std::min(widths_[i], widthOf(row[i])), ' ').append(" | ");
      }
      out_ += '\n';
    }
  }

 private:
  static std::size_t widthOf(std::string_view text) {
    std::size_t width = 0;
    while (!text.empty()) {
      const auto [code, length] = parser::decodeUtf8(text);
      width += utf8proc_charwidth(static_cast<utf8proc_int32_t>(code));
      text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return width;
  }

  std::vector<std::size_t> widths_;
  std::vector<std::vector<std::string>> rows_;
  bool needsHeader_ = false;
};

}  // namespace

void appendBindings(std::span<const std::string> variables, const Id* row, const TermWriter& terms, std::string& out) {
  std::string resolved;
  out += '{';
  for (const std::string& variable : variables) {
    const Value& value = terms.terms()[*row++];
    if (value.isNone()) continue;
    if (out.back() != '{') out += ',';
    appendQuoted(variable, out);
    appendJsonTerm(value, terms, resolved, out.append(":"));
  }
  out += '}';
}

void appendMarkupEscaped(std::string_view text, std::string& out) {
  while (!text.empty()) {
    const auto [code, length] = parser::decodeUtf8(text);
    if (code == '<' || code == '>' || code == '&' || code == '"' || code == '\'' || code == '\r') {
      out += fmt::format("&#{};", static_cast<int>(code));
    } else if (length == 0 || (code < ' ' && code != '\n' && code != '\t') || code == 0xfffe || code == 0xffff) {
      out += "\ufffd";
    } else {
      out += text.substr(0, length);
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
}

std::unique_ptr<RowWriter> RowWriter::make(RowFormat format, std::vector<std::string> columns, const TermWriter& terms,
                                           std::string& out) {
  switch (format) {
    case RowFormat::Json:
    case RowFormat::JsonLines: return std::make_unique<Json>(format, std::move(columns), terms, out);
    case RowFormat::Xml: return std::make_unique<Xml>(format, std::move(columns), terms, out);
    case RowFormat::Turtle: return std::make_unique<TurtleRows>(format, std::move(columns), terms, out);
    case RowFormat::Table: return std::make_unique<Aligned>(format, std::move(columns), terms, out);
    default: return std::make_unique<Separated>(format, std::move(columns), terms, out);
  }
}

void writeBoolean(RowFormat format, bool answer, std::string& out) {
  switch (format) {
    case RowFormat::Json:
    case RowFormat::JsonLines: out += fmt::format("{{\"head\":{{}},\"boolean\":{}}}\n", answer); break;
    case RowFormat::Xml: out += fmt::format("{}<head/>\n<boolean>{}</boolean>\n</sparql>\n", kXmlStart, answer); break;
    case RowFormat::Turtle: out += fmt::format("{} ; rs:boolean {} .\n", kResultSetStart, answer); break;
    default: out += fmt::format("{}\n", answer);
  }
}

}  // namespace weir::engine
