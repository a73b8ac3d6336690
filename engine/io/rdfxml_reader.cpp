#include "engine/io/rdfxml_reader.hpp"

#include <fmt/core.h>
#include <raptor2.h>

#include <exception>
#include <optional>

#include "engine/expr/strings.hpp"

namespace weir::engine {
namespace {

using parser::Piece;
using parser::TermKind;

std::string_view textOf(const unsigned char* bytes, std::size_t size) {
  return {reinterpret_cast<const char*>(bytes), size};
}

std::string_view textOf(raptor_uri* uri) {
  std::size_t size = 0;
  const unsigned char* bytes = raptor_uri_as_counted_string(uri, &size);
  return textOf(bytes, size);
}

class RdfXmlReader final : public parser::PieceReader {
 public:
  RdfXmlReader(std::unique_ptr<parser::ByteSource> source, parser::ReaderOptions options)
      : source_(std::move(source)), options_(std::move(options)) {
    if (!world_) throw std::bad_alloc();
    raptor_world_set_flag(world_.get(), RAPTOR_WORLD_FLAG_WWW_SKIP_INIT_FINISH, 1);
    raptor_world_set_log_handler(world_.get(), this, onMessage);
    raptor_world_set_generate_bnodeid_handler(world_.get(), this, onBlank);
    parser_.reset(raptor_new_parser(world_.get(), "rdfxml"));
    const std::string base = options_.base.empty() ? "file:///" : options_.base;
    base_.reset(raptor_new_uri(world_.get(), reinterpret_cast<const unsigned char*>(base.c_str())));
    if (!parser_ || !base_) throw std::bad_alloc();
    raptor_parser_set_option(parser_.get(), RAPTOR_OPTION_NO_NET, nullptr, 1);
    raptor_parser_set_option(parser_.get(), RAPTOR_OPTION_NO_FILE, nullptr, 1);
    raptor_parser_set_option(parser_.get(), RAPTOR_OPTION_LOAD_EXTERNAL_ENTITIES, nullptr, 0);
    raptor_parser_set_statement_handler(parser_.get(), this, onStatement);
    raptor_parser_parse_start(parser_.get(), base_.get());
  }

  bool next(Piece& piece) override {
    constexpr std::size_t kChunk = 65536;
    piece.clear();
    if (isDone_) return false;
    piece_ = &piece;
    std::string chunk(kChunk, '\0');
    chunk.resize(source_->read(chunk.data(), chunk.size()));
    isDone_ = chunk.empty();
    size_ += chunk.size();
    if (!options_.wholeDocument && size_ > options_.limits.unitSize) {
      fail(fmt::format("the document is larger than {} bytes (--max-unit-size); read it with --input-document",
                       options_.limits.unitSize));
    } else if (raptor_parser_parse_chunk(parser_.get(), reinterpret_cast<const unsigned char*>(chunk.data()),
                                         chunk.size(), isDone_ ? 1 : 0) != 0) {
      fail("this is not RDF/XML");
    }
    if (failure_) {
      isDone_ = true;
      std::rethrow_exception(failure_);
    }
    piece.endsBlock = isDone_ && !options_.wholeDocument;
    piece.place = {options_.name, 1, 1};
    return true;
  }

 private:
  template <class T>
  using Owner = std::unique_ptr<T, void (*)(T*)>;

  void fail(std::string_view cause, const raptor_locator* at = nullptr) {
    if (failure_) return;
    const int line = std::max({at != nullptr ? at->line : 0, raptor_parser_get_locator(parser_.get())->line, 1});
    const parser::Place place{options_.name, static_cast<std::uint64_t>(line), 1};
    failure_ = std::make_exception_ptr(parser::SyntaxError(place, fmt::format("{}:{}:1: {}", place.file, line, cause)));
  }

  static void onMessage(void* self, raptor_log_message* message) {
    if (message->level >= RAPTOR_LOG_LEVEL_ERROR)
      static_cast<RdfXmlReader*>(self)->fail(message->text, message->locator);
  }
  /// The document's own labels get a mark at both ends, as they could end in a full stop or clash with a number.
  static unsigned char* onBlank(void* self, unsigned char* own) {
    const std::string label = own != nullptr ? fmt::format("n{}_", reinterpret_cast<const char*>(own))
                                             : std::to_string(++static_cast<RdfXmlReader*>(self)->blanks_);
    if (own != nullptr) raptor_free_memory(own);
    auto* copy = static_cast<unsigned char*>(raptor_calloc_memory(label.size() + 1, 1));
    if (copy != nullptr) std::copy(label.begin(), label.end(), copy);
    return copy;
  }
  static void onStatement(void* self, raptor_statement* statement) {
    RdfXmlReader& reader = *static_cast<RdfXmlReader*>(self);
    try {
      reader.piece_->quads.push_back({reader.term(*statement->subject), reader.term(*statement->predicate),
                                      reader.term(*statement->object), Piece::kNone});
    } catch (...) {
      reader.failure_ = std::current_exception();
    }
  }

  Piece::Index add(TermKind kind, std::string_view text, Piece::Index tag = Piece::kNone) {
    if (text.size() > options_.limits.termSize) {
      fail(fmt::format("a term is longer than {} bytes (--max-term-size)", options_.limits.termSize));
    }
    return piece_->addTerm(kind, text, tag);
  }
  Piece::Index term(const raptor_term& term) {
    if (term.type == RAPTOR_TERM_TYPE_URI) return add(TermKind::Iri, textOf(term.value.uri));
    if (term.type == RAPTOR_TERM_TYPE_BLANK)
      return add(TermKind::Blank, textOf(term.value.blank.string, term.value.blank.string_len));
    const raptor_term_literal_value& literal = term.value.literal;
    const std::string_view text = textOf(literal.string, literal.string_len);
    if (literal.datatype != nullptr) return add(TermKind::Typed, text, add(TermKind::Iri, textOf(literal.datatype)));
    if (literal.language_len == 0) return add(TermKind::String, text);
    const std::string_view language = textOf(literal.language, literal.language_len);
    if (!isLanguageTag(language)) fail(fmt::format("\"{}\" is not a language tag", parser::excerpt(language)));
    return add(TermKind::LangString, text, add(TermKind::String, language));
  }

  std::unique_ptr<parser::ByteSource> source_;
  parser::ReaderOptions options_;
  Owner<raptor_world> world_{raptor_new_world(), raptor_free_world};
  Owner<raptor_uri> base_{nullptr, raptor_free_uri};
  Owner<raptor_parser> parser_{nullptr, raptor_free_parser};
  Piece* piece_ = nullptr;
  std::exception_ptr failure_;
  std::uint64_t size_ = 0;
  std::uint64_t blanks_ = 0;
  bool isDone_ = false;
};

}  // namespace

std::unique_ptr<parser::PieceReader> makeRdfXmlReader(std::unique_ptr<parser::ByteSource> source,
                                                      const parser::ReaderOptions& options) {
  return std::make_unique<RdfXmlReader>(std::move(source), options);
}

}  // namespace weir::engine
