#include <fmt/core.h>

#include "apps/cli/options.hpp"
#include "apps/common/option_values.hpp"
#include "engine/io/json/pointer.hpp"
#include "engine/rdf/zones.hpp"
#include "parser/unicode.hpp"

namespace weir::engine {
namespace {

using parser::RowOptions;

void setTimeZone(Script& script, const std::string& name) {
  if (name != "none") zoneNamed(name);
  script.current.rows.timeZone = name == "none" ? "" : name;
}

void declareColumn(Script& script, const std::string& text) {
  const std::size_t colon = text.rfind(':');
  const std::string name(parser::trimmed(std::string_view(text).substr(0, colon)));
  if (colon == std::string::npos || name.empty())
    throw Error(fmt::format("expected NAME:TYPE, as in serial:string, but found \"{}\"", parser::excerpt(text)));
  const std::size_t type =
      value::choice(parser::trimmed(std::string_view(text).substr(colon + 1)),
                    {"string", "integer", "decimal", "double", "boolean", "date", "datetime", "iri", "any"});
  std::erase_if(script.current.rows.types, [&](const auto& entry) { return entry.first == name; });
  script.current.rows.types.emplace_back(name, static_cast<RowOptions::Type>(type));
}

void joinColumns(Script& script, const std::string& text) {
  const std::size_t equals = text.find('=');
  const std::string name(parser::trimmed(std::string_view(text).substr(0, equals)));
  std::vector<std::string> parts = value::list(equals == std::string::npos ? "" : text.substr(equals + 1));
  if (name.empty() || parts.size() < 2)
    throw Error(fmt::format("expected NEW=A,B, as in when=Date,Time, but found \"{}\"", parser::excerpt(text)));
  std::erase_if(script.current.rows.joins, [&](const auto& entry) { return entry.first == name; });
  script.current.rows.joins.emplace_back(name, std::move(parts));
}

void mapContext(Script& script, const std::string& text) {
  const std::size_t equals = text.rfind('=');
  if (equals == std::string::npos || equals + 1 == text.size()) {
    throw Error(fmt::format("expected URL=FILE, as in https://example.org/context=context.jsonld, but found \"{}\"",
                            parser::excerpt(text)));
  }
  script.settings.contexts.map(text.substr(0, equals), script.current.locate(text.substr(equals + 1)));
}

}  // namespace

OptionGroup rowOptions() {
  constexpr Option::Scope kStream = Option::Scope::Stream;
  return {"Rows of CSV, TSV and JSON, and JSON-LD",
          {
              {"row-base", "", "IRI", kStream, "what the properties for the columns start with",
               [](Script& script, const std::string& base) { script.current.rows.base = value::iri(base); }},
              {"column", "", "NAME:TYPE", kStream,
               "read a column, or with * all others, as string, integer, decimal, double, boolean, date, dateTime, iri "
               "or any; repeatable",
               declareColumn},
              {"join-columns", "", "NEW=A,B", kStream, "add a column of these cells with a space between; repeatable",
               joinColumns},
              {"time-zone", "", "NAME", kStream, "the IANA zone of times in rows that have none; `none` resets it",
               setTimeZone},
              {"decimal", "", "point|comma", kStream, "the decimal mark of rows, where their values do not show it",
               [](Script& script, const std::string& mark) {
                 script.current.rows.decimal =
                     static_cast<RowOptions::Decimal>(1 + value::choice(mark, {"point", "comma"}));
               }},
              {"date-order", "", "dmy|mdy", kStream, "whether the day or the month comes first, likewise",
               [](Script& script, const std::string& order) {
                 script.current.rows.dateOrder =
                     static_cast<RowOptions::DateOrder>(1 + value::choice(order, {"dmy", "mdy"}));
               }},
              {"json-events", "", "POINTER", kStream,
               "the units of JSON and JSON-LD are the elements of this array, as in /body/events",
               [](Script& script, const std::string& pointer) {
                 json::parsePointer(pointer);
                 script.current.rows.jsonEvents = pointer;
               }},
              {"context", "", "URL=FILE", Option::Scope::Run,
               "read this JSON-LD context from a file; with a / after both, map a folder; repeatable", mapContext},
          }};
}

}  // namespace weir::engine
