#pragma once

#include "engine/io/jsonld/context_processor.hpp"

namespace weir::engine::jsonld {

/// Remembers what each local context makes of each active context, so that a context is processed once however many
/// events or messages use it. It belongs to one reader at a time.
class ContextCache {
 public:
  /// What a reader brings.
  struct User {
    ContextAccess access;
    parser::BaseIri base;
    std::uint64_t maxNesting;
  };
  /// Where a scoped context applies.
  enum class Scope { Property, Type, TypeMap };

  /// The results are valid until forgetIfLarge() forgets. These throw Fault, at `context` or at `where`.
  const Context& embedded(const Context& active, const json::Value& context, const User& user);
  const Context& scoped(const Context& active, const Term& term, Scope scope, std::string_view where, const User& user);
  const Context& initial() const { return initial_; }
  /// Keeps the memory flat when the contexts are ever new. Returns whether it has forgotten all.
  bool forgetIfLarge();

 private:
  struct Entry {
    std::unique_ptr<const Context> context;
    std::vector<std::shared_ptr<const RemoteContext>> remotes;
  };

  void startKey(const Context& active, char kind, const User& user);
  /// By `key_`.
  const Context* find(const User& user);
  const Context& add(const Context& active, const LocalContext& local, ContextProcessor::Mode mode, std::size_t digest,
                     const User& user);
  static const Context& use(const Entry& entry, const User& user);

  Context initial_;
  /// An entry that depends on the document's base has the base at the end of its key.
  parser::StringMap<Entry> entries_;
  std::string key_;
  std::uint64_t numbers_ = 0;
  std::size_t bytes_ = 0;  ///< roughly
};

}  // namespace weir::engine::jsonld
