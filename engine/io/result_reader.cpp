#include "engine/io/result_reader.hpp"

#include <expat.h>
#include <fmt/core.h>

#include <boost/json/src.hpp>
#include <memory>

#include "engine/expr/strings.hpp"
#include "engine/plan/planner.hpp"
#include "parser/options.hpp"
#include "parser/unicode.hpp"

namespace weir::engine {
namespace {

using Kind = ast::Term::Kind;

constexpr std::size_t kDeepestTriple = parser::Limits{}.nesting;

[[noreturn]] void fail(std::string_view cause) {
  throw Error(fmt::format("the reply is not a SPARQL result: {}", cause));
}

ast::Term termOf(std::string_view type, std::string text, const std::string& datatype, const std::string& language,
                 const std::string& direction) {
  if (type == "uri") return {Kind::Iri, std::move(text)};
  if (type == "bnode") return {Kind::Blank, std::move(text)};
  if (type != "literal" && type != "typed-literal")
    fail(fmt::format("it has a term of type \"{}\"", parser::excerpt(type)));
  if (language.empty())
    return ast::Term::literal(datatype.empty() ? Kind::String : Kind::Typed, std::move(text), datatype);
  if (!isLanguageTag(language)) fail(fmt::format("\"{}\" is not a language tag", parser::excerpt(language)));
  if (direction.empty()) return ast::Term::literal(Kind::LangString, std::move(text), language);
  if (direction != "ltr" && direction != "rtl")
    fail(fmt::format("\"{}\" is not a base direction", parser::excerpt(direction)));
  return ast::Term::literal(Kind::LangString, std::move(text), language + "--" + direction);
}

ast::Term tripleOf(std::vector<ast::Term> parts) {
  if (parts.size() != 3 || (parts[0].kind != Kind::Iri && !parts[0].isBlank()) || parts[1].kind != Kind::Iri)
    fail("it has a triple term that RDF does not allow");
  return ast::Term::triple(std::move(parts));
}

ast::Term termOf(const boost::json::value& term) {
  const auto member = [&](std::string_view key) {
    const boost::json::value* found = term.as_object().if_contains(key);
    return found != nullptr ? std::string(found->as_string()) : std::string();
  };
  if (member("type") != "triple")
    return termOf(member("type"), member("value"), member("datatype"), member("xml:lang"), member("its:dir"));
  const boost::json::value& parts = term.at("value");
  return tripleOf({termOf(parts.at("subject")), termOf(parts.at("predicate")), termOf(parts.at("object"))});
}

ResultSet readJson(std::string_view text) {
  ResultSet results;
  boost::json::parse_options options;
  options.max_depth += 2 * kDeepestTriple;
  try {
    const boost::json::object root = boost::json::parse(text, {}, options).as_object();
    if (root.contains("boolean")) return {{}, {}, root.at("boolean").as_bool()};
    for (const auto& name : root.at("head").at("vars").as_array()) results.variables.emplace_back(name.as_string());
    for (const auto& bindings : root.at("results").at("bindings").as_array()) {
      ResultSet::Solution& solution = results.solutions.emplace_back();
      for (const auto& binding : bindings.as_object()) solution[binding.key()] = termOf(binding.value());
    }
  } catch (const std::logic_error&) {
    fail("its JSON has another structure");
  } catch (const boost::system::system_error& error) {
    fail(error.code().message());
  }
  return results;
}

class XmlReader {
 public:
  ResultSet read(std::string_view text) {
    if (!parser_) throw std::bad_alloc();
    XML_SetUserData(parser_.get(), this);
    XML_SetElementHandler(
        parser_.get(),
        [](void* self, const char* name, const char** attributes) {
          guarded(self, &XmlReader::open, name, attributes);
        },
        [](void* self, const char* name) { guarded(self, &XmlReader::close, name); });
    XML_SetCharacterDataHandler(parser_.get(), [](void* self, const char* data, int size) {
      guarded(self, &XmlReader::addText, std::string_view(data, size));
    });
    const bool isGood = XML_Parse(parser_.get(), text.data(), static_cast<int>(text.size()), 1) == XML_STATUS_OK;
    if (failure_) std::rethrow_exception(failure_);
    if (!isGood) fail(XML_ErrorString(XML_GetErrorCode(parser_.get())));
    if (!hasResults_ && !results_.boolean) fail("its XML has another structure");
    return std::move(results_);
  }

 private:
  /// An exception must not pass through Expat.
  template <class Method, class... Arguments>
  static void guarded(void* self, Method method, Arguments... arguments) {
    XmlReader& reader = *static_cast<XmlReader*>(self);
    try {
      (reader.*method)(arguments...);
    } catch (...) {
      reader.failure_ = std::current_exception();
      XML_StopParser(reader.parser_.get(), XML_FALSE);
    }
  }
  static std::string_view localName(std::string_view name) { return name.substr(name.rfind(' ') + 1); }

  void open(const char* qualified, const char** attributes) {
    const std::string_view name = localName(qualified);
    const auto attribute = [&](std::string_view wanted) -> std::string {
      for (const char** at = attributes; *at != nullptr; at += 2) {
        if (localName(at[0]) == wanted) return at[1];
      }
      return {};
    };
    text_.clear();
    if (name == "variable") results_.variables.push_back(attribute("name"));
    if (name == "results") hasResults_ = true;
    if (name == "result") results_.solutions.emplace_back();
    if (name == "binding") variable_ = attribute("name");
    datatype_ = attribute("datatype");
    language_ = attribute("lang");
    direction_ = attribute("dir");
    if (name == "triple") triples_.emplace_back();
    if (triples_.size() > kDeepestTriple) fail("its triple terms nest too deeply");
  }
  void addText(std::string_view text) { text_ += text; }
  void close(const char* qualified) {
    const std::string_view name = localName(qualified);
    if (name == "boolean") results_.boolean = parser::trimmed(text_) == "true";
    if (name == "uri" || name == "bnode" || name == "literal")
      add(termOf(name, text_, datatype_, language_, direction_));
    if (name != "triple") return;
    ast::Term triple = tripleOf(std::move(triples_.back()));
    triples_.pop_back();
    add(std::move(triple));
  }
  void add(ast::Term term) {
    if (!triples_.empty()) return triples_.back().push_back(std::move(term));
    if (!results_.solutions.empty()) results_.solutions.back()[variable_] = std::move(term);
  }

  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_{XML_ParserCreateNS(nullptr, ' '), XML_ParserFree};
  ResultSet results_;
  std::string variable_, text_, datatype_, language_, direction_;
  std::vector<std::vector<ast::Term>> triples_;  ///< the parts so far of those that are open
  bool hasResults_ = false;
  std::exception_ptr failure_;
};

}  // namespace

Id internResult(const ast::Term& term, Dictionary& terms,
                const std::function<Id(const std::string& label)>& blankNode) {
  if (term.isBlank()) return blankNode(term.text);
  if (!term.isTriple()) return internTerm(term, terms);
  const auto part = [&](Position position) { return internResult(term.parts()[position], terms, blankNode); };
  return terms.triple({part(kSubject), part(kPredicate), part(kObject)});
}

ResultSet readResults(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  text = parser::trimmed(text);
  return text.starts_with('{') ? readJson(text) : XmlReader().read(text);
}

}  // namespace weir::engine
