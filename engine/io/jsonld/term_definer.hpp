#pragma once

#include <functional>
#include <map>

#include "engine/io/jsonld/context.hpp"

namespace weir::engine::jsonld {

/// Creates the term definitions of one context object (4.2). A term may use another that stands later in the object.
class TermDefiner {
 public:
  using Entries = std::map<std::string_view, LocalContext>;
  struct Protection {
    bool isDefault;
    bool isOverridden;
  };
  /// Tries a scoped context on the active context as it then is, and throws ContextFault if it is not valid.
  using Validate = std::function<void(const LocalContext&)>;

  TermDefiner(Context& active, const Entries& entries, Protection protection, Validate validate)
      : active_(active), entries_(entries), protection_(protection), validate_(std::move(validate)) {}

  /// Throws ContextFault.
  void defineAll();

 private:
  /// A term while it is being defined.
  struct Draft {
    std::string_view name;
    const LocalContext& entry;
    Term term;

    const json::Value* find(std::string_view key) const { return entry.value->find(key); }
    [[noreturn]] void fail(const json::Value& at, std::string_view fault, std::string_view detail) const;
  };

  /// Does nothing unless `name` is one of the entries.
  void define(std::string_view name);
  /// Defines what `text` depends on first. The result is valid until the next call.
  Expanded expand(std::string_view text);
  /// These return false if the term is to be ignored.
  bool fill(Draft& draft);
  bool setReverse(Draft& draft, const json::Value& reverse);
  bool setGivenIri(Draft& draft, const json::Value& id);
  void setImpliedIri(Draft& draft);
  void setType(Draft& draft, const json::Value& type);
  static void setContainer(Draft& draft, const json::Value& container);
  void setIndex(Draft& draft, const json::Value& index);
  void setContext(Draft& draft, const json::Value& context);
  static void setOtherEntries(Draft& draft);

  Context& active_;
  const Entries& entries_;
  Protection protection_;
  Validate validate_;
  std::map<std::string_view, bool> isDefined_;  ///< false while the definition is under way
  std::size_t depth_ = 0;
  std::string scratch_;
};

}  // namespace weir::engine::jsonld
