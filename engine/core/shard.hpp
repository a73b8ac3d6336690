#pragma once

#include "engine/core/engine.hpp"
#include "engine/core/parcel.hpp"

namespace weir::engine {

/// An engine that works through parcels, on one thread at a time. After a failure it passes over all further work.
class Shard {
 public:
  Shard(std::size_t number, const Engine& model);

  /// Writes its log of the parcel, and throws nothing.
  void work(Parcel& parcel);
  bool hasFailed() const { return hasFailed_; }
  Engine& engine() { return engine_; }

 private:
  /// How far it has come in a share.
  struct Cursor {
    const Parcel::Share& share;
    PiecePack::Reader pieces;
    std::size_t unit = 0;
    std::size_t stretch = 0;
    TermPack::Ids known = {};
  };

  void submit(Cursor& cursor);

  std::size_t number_;
  Engine engine_;
  ResultRecorder recorder_{engine_.runtime()};
  Attachment results_ = engine_.attach(recorder_);
  Attachment messages_ = engine_.onMessage([this](const std::string& message) { recorder_.onMessage(message); });
  const Intake* intake_ = nullptr;  ///< whose options it has adopted
  std::vector<Quad> quads_;
  parser::Place place_;
  bool hasFailed_ = false;
};

}  // namespace weir::engine
