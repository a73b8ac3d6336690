#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/io/file_source.hpp"
#include "engine/io/remote_access.hpp"

namespace weir::engine::jsonld {

class ContextCache;
struct RemoteContext;

/// A remote context as a log keeps it, so that a replay depends on no file or host.
struct SavedContext {
  std::string url;
  std::string base;
  std::string packed;

  auto operator<=>(const SavedContext&) const = default;
};

struct ContextAccess;

/// The remote contexts of a run, each read once, and the caches of what has been made of them. Copies share all that,
/// and may be used on any thread.
class ContextLibrary {
 public:
  ContextLibrary();

  /// --context. If both end in a slash, each URL that starts so is a file in that folder. Throws Error.
  void map(const std::string& url, const std::string& path);
  /// A library of just these contexts. Asking for the same ones again gives the same library.
  ContextLibrary restoring(const std::vector<SavedContext>& saved) const;

  /// Throws Error.
  std::shared_ptr<const RemoteContext> load(const std::string& url, const ContextAccess& access) const;
  /// The cache is the caller's alone, and comes back here when the caller lets go of it.
  std::shared_ptr<ContextCache> borrowCache() const;

 private:
  struct Shared;

  std::optional<std::string> pathOf(const std::string& url) const;
  std::shared_ptr<const RemoteContext> read(const std::string& url, const ContextAccess& access) const;

  std::shared_ptr<Shared> shared_;
};

/// How one input gets its remote contexts. What it points to must outlast the input's reader.
struct ContextAccess {
  const ContextLibrary* library = nullptr;
  const RemoteAccess* remote = nullptr;  ///< null if nothing may be fetched
  OnWait onWait;
  bool readsFiles = false;                    ///< the input is a local file, so it may name others
  std::vector<SavedContext>* used = nullptr;  ///< if set, it gets each remote context that the input needs
};

}  // namespace weir::engine::jsonld
