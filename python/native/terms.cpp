#include "python/native/terms.hpp"

namespace weir::python {

py::tuple toPython(Term::Kind kind, std::string_view text, std::string_view datatype, std::string_view language) {
  return py::make_tuple(static_cast<int>(kind), text, datatype, language);
}

py::tuple toPython(const Term& term) { return toPython(term.kind, term.value, term.datatype, term.language); }

Term termFrom(py::handle term) {
  const auto parts = term.cast<py::tuple>();
  return {static_cast<Term::Kind>(parts[0].cast<int>()), py::str(parts[1]), py::str(parts[2]), py::str(parts[3])};
}

Quad quadFrom(py::handle quad) {
  const auto terms = quad.cast<py::tuple>();
  return {termFrom(terms[0]), termFrom(terms[1]), termFrom(terms[2]),
          terms[3].is_none() ? std::nullopt : std::optional(termFrom(terms[3]))};
}

py::str messageToPython(std::string_view message) {
  PyObject* text = PyUnicode_DecodeUTF8(message.data(), static_cast<Py_ssize_t>(message.size()), "backslashreplace");
  if (text == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::str>(text);
}

}  // namespace weir::python
