#pragma once

#include <pybind11/pybind11.h>

#include <weir/weir.hpp>

/// A term crosses to Python as the tuple (kind, text, datatype, language), and a quad as four of those, of which the
/// last is None for the default graph. python/weir/terms.py makes objects of them.
namespace weir::python {

namespace py = pybind11;

py::tuple toPython(Term::Kind kind, std::string_view text, std::string_view datatype, std::string_view language);
py::tuple toPython(const Term& term);
Term termFrom(py::handle term);
Quad quadFrom(py::handle quad);

/// For a message, which may quote a file's name that is not UTF-8.
py::str messageToPython(std::string_view message);

}  // namespace weir::python
