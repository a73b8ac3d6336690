#include "engine/state/sql.hpp"

#include <sqlite3.h>

namespace weir::engine {

std::optional<std::int64_t> Sql::Row::maybe(int column) const {
  if (sqlite3_column_type(statement_, column) == SQLITE_NULL) return {};
  return sqlite3_column_int64(statement_, column);
}

std::string_view Sql::Row::bytes(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

Sql::Sql(const std::string& path)
    : name_(path.empty() ? "the temporary file" : path), database_(nullptr, sqlite3_close) {
  constexpr int kBusyMilliseconds = 5000;
  sqlite3* opened = nullptr;
  const int status =
      sqlite3_open_v2(path.c_str(), &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  database_.reset(opened);
  check(status);
  sqlite3_busy_timeout(opened, kBusyMilliseconds);
}

void Sql::check(int status) const {
  if (status == SQLITE_NOMEM) throw std::bad_alloc();
  if (status != SQLITE_OK && status != SQLITE_DONE)
    throw StorageFailure(name_ + ": " + sqlite3_errmsg(database_.get()));
}

void Sql::script(const std::string& statements) {
  check(sqlite3_exec(database_.get(), statements.c_str(), nullptr, nullptr, nullptr));
}

void Sql::each(const char* text, Arguments arguments, const std::function<bool(const Row&)>& visit) {
  auto found = statements_.find(text);
  if (found == statements_.end()) {
    sqlite3_stmt* prepared = nullptr;
    check(sqlite3_prepare_v3(database_.get(), text, -1, SQLITE_PREPARE_PERSISTENT, &prepared, nullptr));
    found = statements_.try_emplace(text, prepared, sqlite3_finalize).first;
  }
  sqlite3_stmt* statement = found->second.get();
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> inUse(statement, sqlite3_reset);
  int place = 0;
  for (const Argument& argument : arguments) {
    if (const auto* bytes = std::get_if<std::string_view>(&argument)) {
      check(sqlite3_bind_blob64(statement, ++place, bytes->empty() ? "" : bytes->data(), bytes->size(), nullptr));
    } else if (const auto* value = std::get_if<std::int64_t>(&argument)) {
      check(sqlite3_bind_int64(statement, ++place, *value));
    } else {
      check(sqlite3_bind_null(statement, ++place));
    }
  }
  int status = SQLITE_ROW;
  while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
    if (visit && !visit(Row(statement))) return;
  }
  check(status);
}

std::optional<std::int64_t> Sql::number(const char* text, Arguments arguments) {
  std::optional<std::int64_t> value;
  each(text, arguments, [&](const Row& row) {
    value = row.maybe(0);
    return false;
  });
  return value;
}

bool Sql::hasChanges() const { return sqlite3_get_autocommit(database_.get()) == 0; }

std::int64_t Sql::change(const char* text, Arguments arguments) {
  if (!hasChanges()) each("BEGIN IMMEDIATE", {}, {});
  each(text, arguments, {});
  return sqlite3_last_insert_rowid(database_.get());
}

bool Sql::commit() {
  if (!hasChanges()) return false;
  each("COMMIT", {}, {});
  return true;
}

void Sql::rollBack() {
  if (hasChanges()) each("ROLLBACK", {}, {});
}

}  // namespace weir::engine
