#include "engine/io/jsonld/context_library.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <map>
#include <mutex>

#include "engine/io/http_client.hpp"
#include "engine/io/jsonld/context_cache.hpp"
#include "parser/error.hpp"

namespace weir::engine::jsonld {

struct ContextLibrary::Shared {
  /// Inputs can name any number of contexts, so the maps start afresh when they have this many.
  static constexpr std::size_t kMost = 256;

  std::mutex mutex;
  std::map<std::string, std::string> paths;
  std::map<std::string, std::shared_ptr<const RemoteContext>> loaded;
  std::map<std::vector<SavedContext>, ContextLibrary> restored;
  std::vector<std::unique_ptr<ContextCache>> idleCaches;
};

ContextLibrary::ContextLibrary() : shared_(std::make_shared<Shared>()) {}

void ContextLibrary::map(const std::string& url, const std::string& path) {
  if (!parser::hasScheme(url))
    throw parser::Error(fmt::format("\"{}\" is not the URL of a context", parser::excerpt(url)));
  std::error_code ignored;
  const bool isFolder = std::filesystem::is_directory(path, ignored);
  if (isFolder != path.ends_with('/') || (isFolder && !url.ends_with('/'))) {
    throw parser::Error(fmt::format("{}: to map a folder, it must exist, and both the URL and the path must end in /",
                                    parser::excerpt(path)));
  }
  if (!isFolder) checkReadable(path);
  const std::lock_guard lock(shared_->mutex);
  shared_->paths[url] = path;
}

ContextLibrary ContextLibrary::restoring(const std::vector<SavedContext>& saved) const {
  const std::lock_guard lock(shared_->mutex);
  if (const auto found = shared_->restored.find(saved); found != shared_->restored.end()) return found->second;
  ContextLibrary library;
  for (const auto& [url, base, packed] : saved)
    library.shared_->loaded[url] = RemoteContext::read(url, base, std::make_unique<parser::StringSource>(packed), url);
  if (shared_->restored.size() >= Shared::kMost) shared_->restored.clear();
  return shared_->restored.emplace(saved, library).first->second;
}

std::optional<std::string> ContextLibrary::pathOf(const std::string& url) const {
  const std::lock_guard lock(shared_->mutex);
  // Of two prefixes of a URL, the longer sorts later.
  for (auto entry = shared_->paths.rbegin(); entry != shared_->paths.rend(); ++entry) {
    const auto& [prefix, path] = *entry;
    if (!path.ends_with('/') && url == prefix) return path;
    if (!path.ends_with('/') || !url.starts_with(prefix)) continue;
    const std::string rest = parser::percentDecode(url.substr(prefix.size()));
    const bool leavesFolder = ("/" + rest + "/").find("/../") != std::string::npos;
    if (!leavesFolder && rest.find('\0') == std::string::npos) return path + rest;
  }
  return {};
}

std::shared_ptr<const RemoteContext> ContextLibrary::read(const std::string& url, const ContextAccess& access) const {
  std::optional<std::string> path = pathOf(url);
  if (!path && access.readsFiles) path = pathOfFileIri(url);
  if (path) return RemoteContext::read(url, url, openFile(*path, access.onWait), *path);
  const std::string remedy = fmt::format("add --context={}=FILE to read it from a file", displayName(url));
  if (!isRemote(url) || access.remote == nullptr) throw parser::Error(remedy);
  try {
    access.remote->check(url);
  } catch (const parser::Error&) {
    throw parser::Error(remedy + ", or --allow-remote with its address to fetch it");
  }
  try {
    HttpReply reply = fetch({url, "application/ld+json, application/json;q=0.9"}, *access.remote, access.onWait);
    return RemoteContext::read(url, reply.address, std::move(reply.body), displayName(url));
  } catch (const parser::Error& error) {
    throw parser::Error(fmt::format("{}\n{}", error.what(), remedy));
  }
}

std::shared_ptr<const RemoteContext> ContextLibrary::load(const std::string& url, const ContextAccess& access) const {
  // What a local file has named is not for a message to name.
  const bool isPrivate = access.readsFiles && url.starts_with("file:");
  const std::string key = isPrivate ? " " + url : url;
  {
    const std::lock_guard lock(shared_->mutex);
    if (const auto found = shared_->loaded.find(key); found != shared_->loaded.end()) return found->second;
  }
  std::shared_ptr<const RemoteContext> context = read(url, access);
  const std::lock_guard lock(shared_->mutex);
  if (shared_->loaded.size() >= Shared::kMost) shared_->loaded.clear();
  return shared_->loaded.emplace(key, std::move(context)).first->second;
}

std::shared_ptr<ContextCache> ContextLibrary::borrowCache() const {
  std::unique_ptr<ContextCache> cache;
  if (const std::lock_guard lock(shared_->mutex); shared_->idleCaches.empty()) {
    cache = std::make_unique<ContextCache>();
  } else {
    cache = std::move(shared_->idleCaches.back());
    shared_->idleCaches.pop_back();
  }
  return {cache.release(), [shared = shared_](ContextCache* returned) {
            const std::lock_guard lock(shared->mutex);
            shared->idleCaches.emplace_back(returned);
          }};
}

}  // namespace weir::engine::jsonld
