// The module weir._native, whose types python/weir/_native.pyi states. Only the package's own modules use it.
#include <pybind11/stl.h>

#include "python/native/bridge.hpp"
#include "python/native/names.hpp"

namespace weir::python {
namespace {

using std::chrono::nanoseconds;
using std::chrono::system_clock;

/// The class in weir.errors.
const char* classOf(Error::Kind kind) {
  switch (kind) {
    case Error::Kind::Syntax: return "ParseError";
    case Error::Kind::Usage: return "UsageError";
    case Error::Kind::Interrupted:
    case Error::Kind::OutOfMemory: return "UnusableError";
    case Error::Kind::Failure:
    case Error::Kind::Cancelled: break;
  }
  return "ExecutionError";
}

void translateError(std::exception_ptr thrown) {
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const Error& error) {
    const py::object type = py::module_::import("weir.errors").attr(classOf(error.kind()));
    const auto counted = [](std::uint64_t number) { return number == 0 ? std::nullopt : std::optional(number); };
    const char* message = error.kind() == Error::Kind::Interrupted
                              ? "this engine was interrupted in the middle of a step, and cannot go on; make a new one"
                              : error.what();
    PyErr_SetObject(type.ptr(), type(messageToPython(message), counted(error.line()), counted(error.column())).ptr());
  }
}

void bindTerms(py::module_& module) {
  module.def("triple_of", [](py::handle subject, py::handle predicate, py::handle object) {
    return toPython(Term::triple(termFrom(subject), termFrom(predicate), termFrom(object)));
  });
  module.def("parts_of", [](py::handle triple) {
    const auto [subject, predicate, object] = termFrom(triple).parts();
    return py::make_tuple(toPython(subject), toPython(predicate), toPython(object));
  });
}

void bindOptions(py::module_& module) {
  py::enum_<Options::Unit>(module, "Unit")
      .value("single", Options::Unit::Quad)
      .value("block", Options::Unit::Block)
      .value("document", Options::Unit::Document)
      .value("element", Options::Unit::Element)
      .value("message", Options::Unit::Message);
  py::class_<Options>(module, "Options")
      .def(py::init())
      .def("set_policy", [](Options& options, const std::string& name) { options.policy = policyNamed(name); })
      .def("set_ttl", [](Options& options, const std::string& name) { options.ttl = durationNamed(name); })
      .def("set_lateness", [](Options& options, const std::string& name) { options.lateness = durationNamed(name); })
      .def_readwrite("unit", &Options::unit)
      .def_readwrite("entailment", &Options::entailment)
      .def_readwrite("base", &Options::base)
      .def_readwrite("row_base", &Options::rowBase)
      .def_readwrite("time_properties", &Options::timeProperties)
      .def_readwrite("latest_by", &Options::latestBy)
      .def_readwrite("json_events", &Options::jsonEvents)
      .def_readwrite("contexts", &Options::contexts)
      .def_readwrite("reject_violations", &Options::rejectsViolations)
      .def_readwrite("wall_clock", &Options::followsWallClock)
      .def_readwrite("changes", &Options::reportsChanges)
      .def_readwrite("result_time", &Options::reportsTimes)
      .def_readwrite("fail_on_inconsistency", &Options::failsOnInconsistency)
      .def_readwrite("allow_remote", &Options::allowedRemotes)
      .def_readwrite("max_firings", &Options::maxFirings)
      .def_readwrite("threads", &Options::threads);
  py::class_<PushOptions>(module, "PushOptions")
      .def(py::init([](const std::optional<std::string>& format, bool isBackground, const std::string& graph,
                       const std::string& channel) {
        return PushOptions{format ? std::optional(formatNamed(*format)) : std::nullopt, isBackground, graph, channel};
      }));
}

/// Binds a function of the engine that returns nothing, and whose arguments need no GIL once they are converted.
template <class... Arguments>
auto withoutGil(void (Engine::*function)(Arguments...)) {
  return [function](Bridge& bridge, Arguments... arguments) {
    bridge.call([&](Engine& engine) { (engine.*function)(arguments...); });
  };
}

template <class Question>
auto answerTo(Bridge& bridge, const Question& question) {
  std::invoke_result_t<Question, Engine&> answer;
  bridge.read([&](Engine& engine) { answer = question(engine); });
  return answer;
}

void bindRules(py::class_<Bridge>& type) {
  type.def("load", withoutGil(&Engine::loadRules))
      .def("load_file", withoutGil(&Engine::loadRuleFile))
      .def("load_library", withoutGil(&Engine::loadLibrary))
      .def("unload", withoutGil(&Engine::unloadRules))
      .def("route", &Bridge::route)
      .def("define", &Bridge::define)
      .def("rules_of", [](Bridge& bridge, const std::string& name) {
        py::list rules;
        for (const Rule& rule : answerTo(bridge, [&](Engine& engine) { return engine.rulesOf(name); }))
          rules.append(py::make_tuple(rule.name, rule.constructs ? quadColumns() : rule.variables));
        return rules;
      });
}

void bindData(py::class_<Bridge>& type) {
  type.def("push_text", withoutGil<std::string_view, const PushOptions&>(&Engine::push))
      .def("push_file", withoutGil(&Engine::pushFile))
      .def("push_quads",
           [](Bridge& bridge, const py::iterable& given, const PushOptions& options) {
             std::vector<Quad> quads;
             for (const py::handle quad : given) quads.push_back(quadFrom(quad));
             bridge.call([&](Engine& engine) { engine.push(quads, options); });
           })
      .def("update", withoutGil(&Engine::update))
      .def("end_input", withoutGil(&Engine::endInput))
      .def("advance_to",
           [](Bridge& bridge, nanoseconds::rep time) {
             const system_clock::time_point point(duration_cast<system_clock::duration>(nanoseconds(time)));
             bridge.call([&](Engine& engine) { engine.advanceTo(point); });
           })
      .def("clock", [](Bridge& bridge) {
        const auto time = answerTo(bridge, [](Engine& engine) { return engine.clock(); });
        return time ? std::optional(nanoseconds(time->time_since_epoch()).count()) : std::nullopt;
      });
}

/// The variables and the rows of a result.
py::tuple tableFor(Bridge& bridge, const std::function<Result(Engine&)>& question) {
  PackedRows rows;
  const std::vector<std::string> variables = answerTo(bridge, [&](Engine& engine) {
    const Result result = question(engine);
    rows.add(result);
    return result.quads.empty() ? result.variables : quadColumns();
  });
  return py::make_tuple(variables, rows.toPython());
}

void bindShapes(py::class_<Bridge>& type) {
  type.def("load_shapes",
           [](Bridge& bridge, const std::string& name, std::string_view text, const std::string& format) {
             bridge.call([&, known = formatNamed(format)](Engine& engine) { engine.loadShapes(name, text, known); });
           })
      .def("load_shape_files", withoutGil(&Engine::loadShapeFiles))
      .def("unload_shapes", withoutGil(&Engine::unloadShapes))
      .def("violations", [](Bridge& bridge) { return tableFor(bridge, &Engine::violations); })
      .def("validation_report", [](Bridge& bridge) { return tableFor(bridge, &Engine::validationReport); });
}

void bindQuestions(py::class_<Bridge>& type) {
  type.def("query",
           [](Bridge& bridge, std::string_view text) {
             return tableFor(bridge, [&](Engine& engine) { return engine.query(text); });
           })
      .def("why",
           [](Bridge& bridge, const py::tuple& given) {
             const Quad quad = quadFrom(given);
             return answerTo(bridge, [&](Engine& engine) { return engine.why(quad); });
           })
      .def("why_not",
           [](Bridge& bridge, const std::string& rule) {
             return messageToPython(answerTo(bridge, [&](Engine& engine) { return engine.whyNot(rule); }));
           })
      .def("network", [](Bridge& bridge, NetworkFormat format) {
        return messageToPython(answerTo(bridge, [&](Engine& engine) { return engine.network(format); }));
      });
}

void bindAll(py::module_& module) {
  module.attr("VERSION") = WEIR_VERSION;
  py::register_local_exception_translator(translateError);
  bindTerms(module);
  bindOptions(module);
  py::enum_<NetworkFormat>(module, "NetworkFormat")
      .value("text", NetworkFormat::Text)
      .value("dot", NetworkFormat::Dot)
      .value("svg", NetworkFormat::Svg)
      .value("html", NetworkFormat::Html);
  py::class_<Inbox, std::shared_ptr<Inbox>>(module, "Inbox").def(py::init()).def("take", [](Inbox& inbox) {
    return inbox.take().toPython();
  });
  py::class_<Bridge> bridge(module, "Bridge");
  bridge.def(py::init<const Options&, py::handle>());
  bindRules(bridge);
  bindData(bridge);
  bindShapes(bridge);
  bindQuestions(bridge);
}

}  // namespace
}  // namespace weir::python

PYBIND11_MODULE(_native, module) { weir::python::bindAll(module); }
