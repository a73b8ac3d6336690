#pragma once

#include <vector>

#include "engine/io/jsonld/context.hpp"
#include "engine/io/jsonld/context_library.hpp"
#include "engine/io/jsonld/remote_context.hpp"

namespace weir::engine::jsonld {

/// A mistake in a context. `cause` starts with the specification's name for it.
struct ContextFault {
  std::string cause;
  std::string hint;
  const json::Tree* tree = nullptr;  ///< that `where` is in
  std::string_view where;
};

/// Context processing (4.1), for one local context with all that it refers to.
class ContextProcessor {
 public:
  struct Mode {
    bool overridesProtected = false;
    bool propagates = true;
    bool isValidating = false;  ///< a scoped context is only being tried, so one that includes itself is passed over
  };

  /// `numbers` counts the contexts that have been made.
  ContextProcessor(const ContextAccess& access, const parser::BaseIri& documentBase, std::uint64_t& numbers)
      : access_(access), documentBase_(documentBase), numbers_(numbers) {}

  /// Changes `active`. Throws ContextFault.
  void process(Context& active, const LocalContext& local, Mode mode);

  /// What the result depends on, beside the two contexts.
  bool hasUsedDocumentBase() const { return hasUsedDocumentBase_; }
  std::vector<std::shared_ptr<const RemoteContext>> takeRemotes() { return std::move(remotes_); }

  [[noreturn]] static void fail(const LocalContext& local, std::string_view where, std::string_view name,
                                std::string_view detail);

 private:
  const parser::BaseIri& documentBase();
  std::string urlOf(const LocalContext& reference);
  LocalContext load(const std::string& url, const LocalContext& reference);
  void processRemote(Context& active, const LocalContext& reference, Mode mode);
  void processDefinition(Context& active, const LocalContext& definition, Mode mode);
  LocalContext imported(const LocalContext& reference);
  void setBase(Context& active, const LocalContext& entry);
  void setVocabulary(Context& active, const LocalContext& entry);

  const ContextAccess& access_;
  const parser::BaseIri& documentBase_;
  std::uint64_t& numbers_;
  std::vector<std::string> including_;  ///< the URLs of the remote contexts that are being processed
  std::vector<std::shared_ptr<const RemoteContext>> remotes_;
  std::size_t copiedTerms_ = 0;  ///< for trying scoped contexts, which can take quadratic time
  bool hasUsedDocumentBase_ = false;
};

}  // namespace weir::engine::jsonld
