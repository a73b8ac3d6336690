#include "engine/rdf/big_decimal.hpp"
#include "engine/rdf/literal.hpp"
#include "tests/support/dice.hpp"
#include "tests/support/harness.hpp"

// Arithmetic in machine words, against that on numbers of any length.
namespace weir::test {
namespace {

std::string randomDecimal(Dice& dice) {
  const std::string digits = dice.fill(
      {"%d", "%d%d", "%d%d%d%d%d", "%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d", "%d000", "625", "4194304", "3145728"},
      [&](char) { return std::to_string(dice.below(10)); });
  return engine::big::withPoint((dice.oneIn(4) ? "-" : "") + digits, dice.oneIn(2) ? 0 : dice.below(19));
}

}  // namespace

TEST_CASE("short decimals add, subtract, multiply and divide as long ones do") {
  using namespace engine;
  Dice dice(0);
  for (unsigned left = seedCount(5000); left > 0; --left) {
    const std::string a = randomDecimal(dice);
    const std::string b = randomDecimal(dice);
    for (const Arithmetic operation :
         {Arithmetic::Add, Arithmetic::Subtract, Arithmetic::Multiply, Arithmetic::Divide}) {
      Scratch scratch;
      const Value result =
          calculate(operation, decodeLiteral(a, id::kDecimal), decodeLiteral(b, id::kDecimal), scratch);
      INFO(a, " and ", b, ", operation ", static_cast<int>(operation));
      REQUIRE(std::string(result.isNone() ? "none" : lexicalForm(result, scratch)) ==
              big::calculate(operation, a, b).value_or("none"));
    }
  }
}

}  // namespace weir::test
