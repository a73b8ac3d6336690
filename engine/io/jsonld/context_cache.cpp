#include "engine/io/jsonld/context_cache.hpp"

#include <array>
#include <bit>
#include <boost/container_hash/hash.hpp>
#include <cassert>

namespace weir::engine::jsonld {
namespace {

constexpr std::size_t kMostCached = 32 * parser::kMebibyte;
constexpr std::size_t kMostCachedInUnit = 16 * kMostCached;

void appendBytesOf(std::uint64_t number, std::string& key) {
  key.append(std::bit_cast<std::array<char, sizeof number>>(number).data(), sizeof number);
}

}  // namespace

void ContextCache::startKey(const Context& active, char kind, const User& user) {
  key_.assign({kind, user.access.readsFiles ? 'f' : '-'});
  appendBytesOf(active.number, key_);
}

const Context& ContextCache::use(const Entry& entry, const User& user) {
  std::vector<SavedContext>* used = user.access.used;
  if (used == nullptr) return *entry.context;
  for (const std::shared_ptr<const RemoteContext>& remote : entry.remotes) {
    if (std::ranges::count(*used, remote->url, &SavedContext::url) == 0)
      used->push_back({remote->url, remote->base, remote->packed});
  }
  return *entry.context;
}

const Context* ContextCache::find(const User& user) {
  auto found = entries_.find(key_);
  if (found == entries_.end()) found = entries_.find(key_ + '\0' + user.base.text());
  return found == entries_.end() ? nullptr : &use(found->second, user);
}

const Context& ContextCache::add(const Context& active, const LocalContext& local, ContextProcessor::Mode mode,
                                 std::size_t digest, const User& user) {
  // Nothing can be forgotten within a unit.
  if (bytes_ > kMostCachedInUnit) {
    ContextProcessor::fail(local, local.value->source.substr(0, 1), "context overflow",
                           "one unit has too many different contexts");
  }
  auto context = std::make_unique<Context>(active);
  ContextProcessor processor(user.access, user.base, numbers_);
  processor.process(*context, local, mode);
  context->number = ++numbers_;
  context->digest = active.digest;
  boost::hash_combine(context->digest, digest);
  if (processor.hasUsedDocumentBase()) key_.append(1, '\0').append(user.base.text());
  constexpr std::size_t kPerEntry = 1024;
  constexpr std::size_t kPerTerm = 128;
  constexpr std::size_t kPerByteOfKey = 16;
  bytes_ += kPerEntry + kPerTerm * context->terms.size() + kPerByteOfKey * key_.size();
  const auto [entry, isNew] = entries_.try_emplace(key_, Entry{std::move(context), processor.takeRemotes()});
  assert(isNew);
  return use(entry->second, user);
}

const Context& ContextCache::embedded(const Context& active, const json::Value& context, const User& user) {
  startKey(active, 'e', user);
  key_ += context.source;
  if (const Context* known = find(user)) return *known;
  // The scoped contexts in it outlast the document, so it gets a tree of its own.
  const auto tree = std::make_shared<json::Tree>();
  tree->parse(context.source, user.maxNesting);
  const auto inDocument = [&](std::string_view where) {
    return context.source.substr(where.data() - tree->text().data(), where.size());
  };
  try {
    return add(active, {tree, &tree->root()}, {}, parser::StringHash()(context.source), user);
  } catch (ContextFault& fault) {
    const std::string_view where = fault.tree == tree.get() ? inDocument(fault.where) : context.keyPlace();
    throw json::Fault{where, std::move(fault.cause), std::move(fault.hint)};
  }
}

const Context& ContextCache::scoped(const Context& active, const Term& term, Scope scope, std::string_view where,
                                    const User& user) {
  assert(term.context);
  // The term's context is in a tree that an earlier entry keeps, so no other context has its address.
  startKey(active, static_cast<char>(scope), user);
  appendBytesOf(std::bit_cast<std::uintptr_t>(term.context->value), key_);
  if (const Context* known = find(user)) return *known;
  try {
    return add(active, *term.context, {scope == Scope::Property, scope != Scope::Type}, term.contextDigest, user);
  } catch (ContextFault& fault) {
    throw json::Fault{where, std::move(fault.cause), std::move(fault.hint)};
  }
}

bool ContextCache::forgetIfLarge() {
  if (bytes_ <= kMostCached) return false;
  entries_.clear();
  bytes_ = 0;
  return true;
}

}  // namespace weir::engine::jsonld
