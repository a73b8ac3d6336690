#include "engine/state/journal.hpp"

#include <fmt/core.h>

#include <chrono>
#include <filesystem>
#include <map>

#include "parser/error.hpp"

namespace weir::engine {
namespace {

using Number = Journal::Number;

/// "weir" in ASCII.
constexpr Number kApplication = 0x77656972;

constexpr const char* kSchema = R"(
CREATE TABLE checkpoint (part INTEGER PRIMARY KEY, entry INTEGER NOT NULL, bytes BLOB NOT NULL);
CREATE TABLE log (number INTEGER PRIMARY KEY, received INTEGER NOT NULL, latest INTEGER, head BLOB NOT NULL, body BLOB NOT NULL);
CREATE TABLE results (id INTEGER PRIMARY KEY, made INTEGER NOT NULL, feed BLOB NOT NULL, last INTEGER NOT NULL,
                      count INTEGER NOT NULL, lines BLOB NOT NULL);
CREATE INDEX results_by_feed ON results (feed, last);
CREATE TABLE feeds (feed BLOB PRIMARY KEY, dropped INTEGER NOT NULL DEFAULT 0, ended INTEGER) WITHOUT ROWID;
CREATE INDEX feeds_by_end ON feeds (ended);
CREATE TABLE receipts (id INTEGER PRIMARY KEY, made INTEGER NOT NULL, key BLOB NOT NULL UNIQUE, checksum INTEGER NOT NULL,
                       reply BLOB NOT NULL);
CREATE TABLE positions (subject BLOB PRIMARY KEY, position INTEGER NOT NULL, stored INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE outbox (number INTEGER PRIMARY KEY AUTOINCREMENT, letter BLOB NOT NULL);
)";

Sql::Argument orNull(std::optional<Number> value) { return value ? Sql::Argument(*value) : Sql::Argument(nullptr); }

std::function<bool(const Sql::Row&)> asEntries(const Journal::Visit& visit) {
  return [&visit](const Sql::Row& row) {
    return visit(row.number(0), {row.number(1), row.maybe(2), row.bytes(3), row.bytes(4)});
  };
}

}  // namespace

Journal::Journal(const std::string& folder) try
    : lock_(folder),
      sql_(folder.empty() ? "" : (std::filesystem::absolute(folder) / "weir.db").string()),
      isDurable_(!folder.empty()) {
  setUp(folder);
} catch (const StorageFailure& failure) {
  throw parser::Error(failure.what());
}

void Journal::setUp(const std::string& folder) {
  const bool isNew = sql_.number("SELECT count(*) FROM sqlite_schema") == 0;
  if (!isNew && sql_.number("PRAGMA application_id") != kApplication)
    throw parser::Error(fmt::format("{}: its weir.db is not a state of weir", folder));
  if (const Number version = sql_.number("PRAGMA user_version").value_or(0); !isNew && version != kVersion) {
    throw parser::Error(
        fmt::format("{}: this state has format version {}, and this weir reads version {}; use a newer weir", folder,
                    version, kVersion));
  }
  sql_.script("PRAGMA page_size = 4096; PRAGMA secure_delete = OFF; PRAGMA cache_size = -4096;");
  sql_.script(isDurable_ ? "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 67108864;"
                         : "PRAGMA journal_mode = MEMORY;");
  if (isNew) {
    sql_.script(fmt::format("BEGIN; {} PRAGMA application_id = {}; PRAGMA user_version = {}; COMMIT;", kSchema,
                            kApplication, kVersion));
  }
}

bool Journal::hasRoomFor(std::size_t bytes) {
  try {
    if (isDurable_) sql_.script("PRAGMA wal_checkpoint(PASSIVE)");
  } catch (const StorageFailure&) {
    // The write-ahead log may have room all the same.
  }
  try {
    sql_.change("INSERT INTO checkpoint VALUES (-1, 0, zeroblob(?)) ON CONFLICT DO UPDATE SET bytes = excluded.bytes",
                {static_cast<Number>(bytes)});
    sql_.commit();
    sql_.change("DELETE FROM checkpoint WHERE part < 0");
    sql_.commit();
    return true;
  } catch (const StorageFailure&) {
    sql_.rollBack();
    return false;
  }
}

std::optional<Number> Journal::checkpointed() { return sql_.number("SELECT entry FROM checkpoint WHERE part = 0"); }

void Journal::startCheckpoint() { sql_.change("DELETE FROM checkpoint"); }

void Journal::addToCheckpoint(std::string_view part) {
  sql_.change("INSERT INTO checkpoint SELECT coalesce(max(part) + 1, 0), ?, ? FROM checkpoint", {lastEntry(), part});
}

std::string Journal::checkpointPart(Number number) {
  std::string part;
  sql_.each("SELECT bytes FROM checkpoint WHERE part = ?", {number}, [&](const Sql::Row& row) {
    part = row.bytes(0);
    return false;
  });
  return part;
}

void Journal::append(const Entry& entry) {
  sql_.change("INSERT INTO log VALUES (NULL, ?, ?, ?, ?)",
              {entry.received, orNull(entry.latest), entry.head, entry.body});
}

Number Journal::lastEntry() { return sql_.number("SELECT max(number) FROM log").value_or(0); }

void Journal::forEachEntry(Number after, const Visit& visit) {
  sql_.each("SELECT * FROM log WHERE number > ? ORDER BY number", {after}, asEntries(visit));
}

void Journal::forEachInHistory(Number after, Number since, Number from, const Visit& visit) {
  sql_.each("SELECT * FROM log WHERE number > ? AND received >= ? AND latest >= ? ORDER BY number",
            {after, since, from}, asEntries(visit));
}

void Journal::addResults(std::string_view feed, const Chunk& chunk, Number now) {
  sql_.change("INSERT INTO results VALUES (NULL, ?, ?, ?, ?, ?)", {now, feed, chunk.last, chunk.count, chunk.lines});
}

std::pair<Number, Number> Journal::extentOf(std::string_view feed) {
  const Number dropped = sql_.number("SELECT dropped FROM feeds WHERE feed = ?", {feed}).value_or(0);
  return {dropped, sql_.number("SELECT max(last) FROM results WHERE feed = ?", {feed}).value_or(dropped)};
}

std::vector<Journal::Chunk> Journal::resultsAfter(std::string_view feed, Number after, std::size_t bytes) {
  std::vector<Chunk> chunks;
  std::size_t size = 0;
  sql_.each("SELECT last, count, lines FROM results WHERE feed = ? AND last > ? ORDER BY last", {feed, after},
            [&](const Sql::Row& row) {
              chunks.push_back({row.number(0), row.number(1), std::string(row.bytes(2))});
              return (size += chunks.back().lines.size()) < bytes;
            });
  return chunks;
}

void Journal::setFeedEnd(std::string_view feed, std::optional<Number> now) {
  sql_.change("INSERT INTO feeds (feed, ended) VALUES (?, ?) ON CONFLICT DO UPDATE SET ended = excluded.ended",
              {feed, orNull(now)});
}

std::optional<Journal::Receipt> Journal::receiptFor(std::string_view key, Number since) {
  std::optional<Receipt> receipt;
  sql_.each("SELECT checksum, reply FROM receipts WHERE key = ? AND made >= ?", {key, since}, [&](const Sql::Row& row) {
    receipt = {row.number(0), std::string(row.bytes(1))};
    return false;
  });
  return receipt;
}

void Journal::addReceipt(std::string_view key, const Receipt& receipt, Number now) {
  sql_.change("INSERT OR REPLACE INTO receipts VALUES (NULL, ?, ?, ?, ?)", {now, key, receipt.checksum, receipt.reply});
}

std::pair<Number, Number> Journal::positionIn(std::string_view subject) {
  return {sql_.number("SELECT position FROM positions WHERE subject = ?", {subject}).value_or(0),
          sql_.number("SELECT stored FROM positions WHERE subject = ?", {subject}).value_or(0)};
}

void Journal::setPosition(std::string_view subject, Number position, Number storedAt) {
  sql_.change("INSERT OR REPLACE INTO positions VALUES (?, ?, ?)", {subject, position, storedAt});
}

void Journal::addToOutbox(std::string_view letter) { sql_.change("INSERT INTO outbox VALUES (NULL, ?)", {letter}); }

std::vector<std::pair<Number, std::string>> Journal::firstInOutbox(Number count) {
  std::vector<std::pair<Number, std::string>> letters;
  sql_.each("SELECT * FROM outbox ORDER BY number LIMIT ?", {count}, [&](const Sql::Row& row) {
    letters.emplace_back(row.number(0), row.bytes(1));
    return true;
  });
  return letters;
}

void Journal::clearOutbox(Number upTo) { sql_.change("DELETE FROM outbox WHERE number <= ?", {upTo}); }

Number Journal::outboxSize() {
  return sql_.number("SELECT (SELECT max(number) FROM outbox) - (SELECT min(number) FROM outbox) + 1").value_or(0);
}

void Journal::prune(Number cutoff) {
  constexpr std::chrono::milliseconds kLongest{50};
  constexpr Number kAtOnce = 256;
  std::map<std::string, Number> dropped;
  // Each table is in the order of time, so its old rows are its first ones.
  const auto dropFirst = [&](const char* find, const char* drop, Number highest) {
    std::optional<Number> upTo;
    sql_.each(find, {kAtOnce}, [&](const Sql::Row& row) {
      if (row.number(0) > highest || row.number(1) >= cutoff) return false;
      upTo = row.number(0);
      if (const auto last = row.maybe(3)) dropped[std::string(row.bytes(2))] = *last;
      return true;
    });
    if (upTo) sql_.change(drop, {*upTo});
    return upTo.has_value();
  };
  const auto end = std::chrono::steady_clock::now() + kLongest;
  bool hasMore = true;
  while (hasMore && std::chrono::steady_clock::now() < end) {
    // The checkpoint's own entry stays, so that the numbers of the log go on from it.
    hasMore = dropFirst("SELECT number, received, NULL, NULL FROM log ORDER BY number LIMIT ?",
                        "DELETE FROM log WHERE number <= ?", checkpointed().value_or(0) - 1);
    hasMore |= dropFirst("SELECT id, made, feed, last FROM results ORDER BY id LIMIT ?",
                         "DELETE FROM results WHERE id <= ?", INT64_MAX);
    hasMore |= dropFirst("SELECT id, made, NULL, NULL FROM receipts ORDER BY id LIMIT ?",
                         "DELETE FROM receipts WHERE id <= ?", INT64_MAX);
  }
  for (const auto& [feed, last] : dropped) {
    sql_.change("INSERT INTO feeds (feed, dropped) VALUES (?, ?) ON CONFLICT DO UPDATE SET dropped = excluded.dropped",
                {feed, last});
  }
  if (!hasMore && sql_.number("SELECT 1 FROM feeds WHERE ended < ?", {cutoff}))
    sql_.change("DELETE FROM feeds WHERE ended < ?", {cutoff});
}

}  // namespace weir::engine
