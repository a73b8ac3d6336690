#include "tests/support/harness.hpp"

namespace weir::test {
namespace {

using Cases = std::vector<std::pair<std::string, std::string>>;

/// "-" is an error.
void checkValues(const Cases& cases) {
  Harness harness;
  for (const auto& entry : cases) {
    INFO(entry.first);
    CHECK(harness.query("SELECT ((" + entry.first + ") AS ?x) {}") == Lines{entry.second});
  }
}

std::string moment(const std::string& text) { return "'" + text + "'^^xsd:dateTime"; }
std::string span(const std::string& text) { return "'" + text + "'^^xsd:dayTimeDuration"; }

}  // namespace

TEST_CASE("integers and decimals are exact at any size") {
  checkValues({{"0.1 + 0.2", "0.3"},
               {"9223372036854775807 + 1", "9223372036854775808"},
               {"10 - 3 - 2", "5"},
               {"1 / 0", "-"},
               {"99999999999999999999 * 99999999999999999999", "9999999999999999999800000000000000000001"},
               {"1 / 3", "0.333333333333333333"},
               {"1e0 / 0", "'INF'^^xsd:double"},
               {"ROUND(-2.5) = -2", "true"},
               {"ABS(-9223372036854775808)", "9223372036854775808"},
               {"007 = 7", "true"},
               {"sameTerm(007, 7)", "false"},
               {"100000000000000000000.1 > 100000000000000000000", "true"},
               {"'300'^^xsd:byte + 1", "-"}});
}

TEST_CASE("dates, times and durations have XPath's arithmetic") {
  checkValues({{moment("2024-03-01T00:00:00Z") + " - " + moment("2024-02-28T12:00:00+02:00"), span("P1DT14H")},
               {moment("2024-01-31T10:00:00Z") + " + 'P1M'^^xsd:yearMonthDuration", moment("2024-02-29T10:00:00Z")},
               {moment("2024-01-01T00:00:00") + " - " + span("PT0.5S"), moment("2023-12-31T23:59:59.5")},
               {"'2024-12-31'^^xsd:date + " + span("P1D"), "'2025-01-01'^^xsd:date"},
               {"'23:30:00'^^xsd:time + " + span("PT1H"), "'00:30:00'^^xsd:time"},
               {span("PT1M") + " * 1.5", span("PT1M30S")},
               {span("PT1H") + " / " + span("PT40M"), "1.5"},
               {span("PT60S") + " = " + span("PT1M"), "true"},
               {"'P1M'^^xsd:duration < 'P30D'^^xsd:duration", "-"},
               {"HOURS(" + moment("2024-01-01T24:00:00Z") + ")", "0"},
               {"YEAR(" + moment("2023-02-29T00:00:00") + ")", "-"},
               {"xsd:date(" + moment("2024-05-06T23:00:00-03:00") + ")", "'2024-05-06-03:00'^^xsd:date"}});
}

TEST_CASE("string functions count characters") {
  checkValues({{"STRLEN('a😀é')", "3"},
               {"SUBSTR('a😀é', 2, 1)", "'😀'"},
               {"SUBSTR('abc', 0, 2)", "'a'"},
               {"UCASE('straße'@de)", "'STRASSE'@de"},
               {"LCASE('ΟΔΟΣ')", "'οδος'"},
               {"ENCODE_FOR_URI('é /')", "'%C3%A9%20%2F'"},
               {"IRI('a b')", "-"},
               {"STRLANG('a', 'not a tag')", "-"},
               {"CONCAT('a'@en, 'b'@fi)", "'ab'"},
               {"xsd:integer(' 12 ')", "12"}});
}

TEST_CASE("regular expressions are XPath's") {
  checkValues({{R"(REGEX('a\n', 'a$'))", "false"},
               {R"(REGEX('a\nb', 'a$', 'm'))", "true"},
               {"REGEX('e', '[a-z-[aeiou]]')", "false"},
               {"REGEX('f', '^[a-z-[aeiou]]+$')", "true"},
               {R"(REGEX('x:1', '^\\i\\c*$'))", "true"},
               {R"(REGEX('λ', '\\p{IsGreek}'))", "true"},
               {R"(REGEX('é', '^\\w$'))", "true"},
               {R"(REGEX('_', '[\\w]'))", "false"},
               {"REGEX('a.c', 'A.C', 'qi')", "true"},
               {"REGEX('ab', 'a b', 'x')", "true"},
               {"REGEX('a', '(?=a)')", "-"},
               {"REGEX('a', '(')", "-"},
               {"REGEX('a', 'a', 'z')", "-"},
               {R"(REPLACE('abc', '(b)|(x)', '[$2$1\\$]'))", "'a[b$]c'"},
               {"REPLACE('abc', 'x*', '')", "-"},
               {"REPLACE('a', 'a', '$')", "-"}});
}

TEST_CASE("extension functions") {
  checkValues(
      {{"<http://instans.org/extensions/math#sqrt>(16) = 4", "true"},
       {"<http://instans.org/extensions/math#expt>(2, 70)", "1180591620717411303424"},
       {"<http://instans.org/extensions/datetime#datetime_in_seconds>(" + moment("1970-01-01T01:00:00Z") + ")", "3600"},
       {"weir:seconds(" + span("PT1.5S") + ")", "1.5"},
       {"weir:canonical(02.0)", "2"},
       {"weir:hasDatatype(5.0, xsd:byte)", "true"},
       {"weir:hasDatatype(5e0, xsd:integer)", "false"},
       {"weir:hasDatatype('a  b', xsd:token)", "false"},
       {"weir:hasDatatype('x'^^:own, xsd:string)", "-"},
       {":unknown(1)", "-"}});
}

TEST_CASE("a filter and a BIND hold for each of very many rows with few values, and for the terms that come later") {
  Harness harness;
  harness.rules(
      "SELECT ?name (COUNT(*) AS ?n) { ?s :in ?c FILTER (STRLEN(?c) < 3) BIND (UCASE(?c) AS ?name) } GROUP BY ?name");
  for (const std::string letter : {"a", "b"}) {
    std::string triples;
    for (int n = 0; n < 18'000; ++n) {
      const std::string text = n % 3 == 0 ? letter : letter + (n % 3 == 1 ? "x" : "xx");
      triples += ":s" + std::to_string(n) + " :in '" + text + "' . ";
    }
    const std::string upper = letter == "a" ? "A" : "B";
    CHECK(harness.update("INSERT DATA { " + triples + " }").sorted() ==
          Lines{"'" + upper + "' 6000", "'" + upper + "X' 6000"});
    harness.update("CLEAR ALL");
  }
}

TEST_CASE("a sum of doubles does not drift as values come and go") {
  Harness harness;
  harness.rules("SELECT (SUM(?v) = 0.1e0 AS ?same) { ?s :v ?v }");
  CHECK(harness.push(":a :v 0.1e0 .") == Lines{"true"});
  harness.push(
      ":b :v 1e300 , -7.7e-5 , 'INF'^^xsd:double , 'NaN'^^xsd:double , 3 , 'text' , 100000000000000000000000.5 .");
  CHECK(harness.update("DELETE WHERE { :b :v ?v }") == Lines{"true"});
}

TEST_CASE("a random value is kept while its solution lasts") {
  Harness harness({"--changes"});
  harness.rules(
      "SELECT ?id ?r ?now { { ?s :p ?o BIND (STRUUID() AS ?id) BIND (RAND() AS ?r) BIND (NOW() AS ?now) } ?t :q ?u }");
  const Lines first = harness.push(":a :p 1 . :t :q 1 .");
  REQUIRE(first.size() == 1);
  CHECK(harness.push(":t :q 2 .") == first);
  CHECK(harness.update("DELETE DATA { :a :p 1 }") == Lines(2, "gone " + first[0]));
  CHECK(harness.push(":a :p 1 .")[0] != first[0]);
}

}  // namespace weir::test
