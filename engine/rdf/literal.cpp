#include "engine/rdf/literal.hpp"

#include <array>

#include "engine/rdf/number.hpp"
#include "engine/rdf/temporal.hpp"

namespace weir::engine {
namespace {

struct Range {
  std::string_view least, most;  ///< empty for no bound
};

/// In the order of the ids from xsd:integer on.
constexpr auto kRanges = std::to_array<Range>({{"", ""},
                                               {"-9223372036854775808", "9223372036854775807"},
                                               {"-2147483648", "2147483647"},
                                               {"-32768", "32767"},
                                               {"-128", "127"},
                                               {"0", ""},
                                               {"1", ""},
                                               {"", "0"},
                                               {"", "-1"},
                                               {"0", "18446744073709551615"},
                                               {"0", "4294967295"},
                                               {"0", "65535"},
                                               {"0", "255"}});

bool isInRange(const Value& value) {
  const auto violates = [&](std::string_view bound, Order side) {
    return !bound.empty() && compareNumbers(value, decodeLiteral(bound, id::kInteger)) == side;
  };
  const Range& range = kRanges[value.tag - id::kInteger];
  return !violates(range.least, Order::Less) && !violates(range.most, Order::Greater);
}

/// Sets the type and the value, and returns whether the text is valid.
bool decode(Value& value) {
  if (isIntegerType(value.tag)) return readExact(value, Type::Integer) && isInRange(value);
  switch (value.tag) {
    case id::kString: value.type = Type::String; return true;
    case id::kBoolean:
      value.type = Type::Boolean;
      value.whole = value.text() == "true" || value.text() == "1" ? 1 : 0;
      return value.whole == 1 || value.text() == "false" || value.text() == "0";
    case id::kDecimal: return readExact(value, Type::Decimal);
    case id::kFloat: return readFloating(value, Type::Float);
    case id::kDouble: return readFloating(value, Type::Double);
    case id::kDateTime: return readInstant(value, Type::DateTime);
    case id::kDateTimeStamp: return readInstant(value, Type::DateTime) && value.zone != Value::kNoZone;
    case id::kDate: return readInstant(value, Type::Date);
    case id::kTime: return readInstant(value, Type::Time);
    case id::kDuration:
    case id::kDayTimeDuration:
    case id::kYearMonthDuration: return readDuration(value);
    case id::kGYear:
    case id::kGYearMonth:
    case id::kGMonth:
    case id::kGMonthDay:
    case id::kGDay: return readGregorian(value);
    default: return value.tag != id::kLangString && value.tag != id::kDirLangString;
  }
}

}  // namespace

Value decodeLiteral(std::string_view text, Id datatype) {
  Value value = Value::of(Type::Opaque, text, datatype);
  return decode(value) ? value : Value::of(Type::Invalid, text, datatype);
}

std::string_view lexicalForm(const Value& value, Scratch& scratch) {
  return value.data != nullptr || !value.isNumeric() ? value.text() : canonicalNumber(value, scratch);
}

}  // namespace weir::engine
