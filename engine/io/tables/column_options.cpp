#include "engine/io/tables/column_options.hpp"

#include <fmt/core.h>

#include <array>

#include "parser/spelling.hpp"
#include "parser/unicode.hpp"

namespace weir::engine::tables {

std::string rowBaseOf(const parser::RowOptions& options, const std::string& fileBase) {
  return options.base.empty() ? fileBase.substr(0, fileBase.find('#')) + "#" : options.base;
}

std::string propertyOf(const parser::RowOptions& options, std::string_view column) {
  std::string property = options.base;
  for (const char c : column)
    property += static_cast<unsigned char>(c) >= 0x80 ? std::string(1, c) : parser::percentEncode({&c, 1});
  return property;
}

std::optional<ColumnType> declaredType(const parser::RowOptions& options, std::string_view column) {
  std::optional<ColumnType> ofOthers;
  for (const auto& [name, type] : options.types) {
    if (name == column) return type;
    if (name == "*") ofOthers = type;
  }
  return ofOthers;
}

std::string_view describe(ColumnType type) {
  constexpr std::array<std::string_view, 9> kNames{"a string", "an integer", "a decimal", "a double", "a boolean",
                                                   "a date",   "a dateTime", "an IRI",    "anything"};
  return kNames.at(static_cast<std::size_t>(type));
}

bool isJoined(const parser::RowOptions& options, std::string_view column) {
  return std::any_of(options.joins.begin(), options.joins.end(),
                     [&](const auto& join) { return join.first == column; });
}

void addJoinedFields(const parser::RowOptions& options, Row& row) {
  const auto hasText = [](const Field& field) {
    return field.kind == Field::Kind::Text || field.kind == Field::Kind::Literal;
  };
  for (const auto& join : options.joins) {
    std::optional<Field> joined;
    bool isAllMissing = true;
    for (const std::string& name : join.second) {
      const auto part = std::find_if(row.begin(), row.end(),
                                     [&](const Field& field) { return field.column == name && hasText(field); });
      if (part == row.end()) continue;
      isAllMissing = isAllMissing && readCell(part->text, {}).kind == Cell::Kind::Missing;
      if (joined) {
        joined->text.append(" ").append(part->text);
      } else {
        joined = Field{join.first, part->text, part->line, part->span, Field::Kind::Text, part->owner};
      }
    }
    if (!joined) continue;
    std::erase_if(row, [&](const Field& field) {
      return field.column == join.first && field.owner == joined->owner && hasText(field);
    });
    if (!isAllMissing) row.push_back(std::move(*joined));
  }
}

std::vector<std::string> absentColumns(const parser::RowOptions& options, std::vector<std::string_view> columns) {
  std::vector<std::string> warnings;
  const auto check = [&](std::string_view option, std::string_view name) {
    if (std::find(columns.begin(), columns.end(), name) != columns.end()) return;
    const auto meant = std::find_if(columns.begin(), columns.end(), [&](std::string_view column) {
      return parser::equalsIgnoringCase(column, name) || (name.size() > 2 && parser::isCloseTo(name, column));
    });
    warnings.push_back(
        fmt::format("warning: {} names \"{}\", but there is no such column{}", option, parser::excerpt(name),
                    meant == columns.end() ? "" : fmt::format("; did you mean \"{}\"?", parser::excerpt(*meant))));
  };
  for (const auto& [name, parts] : options.joins) {
    for (const std::string& part : parts) check("--join-columns", part);
    columns.emplace_back(name);
  }
  for (const auto& [name, type] : options.types) {
    if (name != "*") check("--column", name);
  }
  return warnings;
}

}  // namespace weir::engine::tables
