#include "engine/inspect/diagram.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>

#include "engine/io/file_source.hpp"
#include "parser/error.hpp"
#include "parser/unicode.hpp"

namespace weir::engine {
namespace {

using File = std::unique_ptr<FILE, int (*)(FILE*)>;

/// A line inside a DOT string, in which Graphviz reads backslashes and entities.
std::string escaped(std::string_view text) {
  constexpr std::size_t kLongest = 72;
  std::string out;
  for (std::size_t count = 0; !text.empty(); ++count) {
    if (count == kLongest) return out + "…";
    const auto [code, length] = parser::decodeUtf8(text);
    if (code == '"' || code == '\\') out += '\\';
    if (length == 0 || code < ' ' || code == 0xfffe || code == 0xffff) {
      out += ' ';
    } else {
      out += code == '&' ? "&amp;" : text.substr(0, length);
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return out;
}

std::string attributesOf(const Diagram::Box& box) {
  constexpr std::array<std::string_view, 4> kLooks{
      R"(shape=box fillcolor="#ffffff")", R"(shape=cylinder fillcolor="#fdf0d0")",
      R"(shape=box style="filled,rounded" fillcolor="#d6e8f7")", R"(shape=cds margin="0.25,0.15" fillcolor="#dff0dc")"};
  std::string label = escaped(box.title) + (box.isShared ? " (shared)" : "") + "\\l";
  for (const std::string& line : box.lines) label += "  " + escaped(line) + "\\l";
  if (!box.figures.empty()) label += escaped(box.figures) + "\\r";
  return fmt::format("{} label=\"{}\"{}{}", kLooks[static_cast<std::size_t>(box.shape)], label,
                     box.isShared ? " peripheries=2 class=shared" : "",
                     box.isIdle ? R"( color="#aab2ba" fontcolor="#66707a")" : "");
}

File temporaryFile() {
  File file(std::tmpfile(), std::fclose);
  if (!file) throw parser::Error("cannot make a temporary file: " + systemError());
  return file;
}

std::string runDot(const std::string& input) {
  const File in = temporaryFile();
  const File out = temporaryFile();
  if (std::fwrite(input.data(), 1, input.size(), in.get()) != input.size() || std::fseek(in.get(), 0, SEEK_SET) != 0) {
    throw parser::Error("cannot write a temporary file: " + systemError());
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, fileno(in.get()), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, fileno(out.get()), STDOUT_FILENO);
  std::string program = "dot";
  std::string format = "-Tsvg";
  std::array<char*, 3> arguments{program.data(), format.data(), nullptr};
  pid_t child = 0;
  int status = posix_spawnp(&child, program.c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  while (status == 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (status != 0)
    throw parser::Error("the picture needs Graphviz's program dot, which did not run; install the package graphviz");
  std::string svg(static_cast<std::size_t>(lseek(fileno(out.get()), 0, SEEK_END)), '\0');
  if (pread(fileno(out.get()), svg.data(), svg.size(), 0) < 0)
    throw parser::Error("cannot read a temporary file: " + systemError());
  return svg.substr(std::min(svg.find("<svg"), svg.size()));
}

}  // namespace

std::string Diagram::dot(std::string_view name) const {
  constexpr std::size_t kManyBoxes = 1000;
  std::string out = fmt::format(
      "digraph {0} {{\n  graph [id={0} rankdir=LR nodesep=0.2 ranksep=0.45 bgcolor=transparent{1}];\n"
      "  node [style=filled fontname=\"DejaVu Sans Mono,monospace\" fontsize=10 color=\"#44505c\" "
      "margin=\"0.14,0.07\"];\n"
      "  edge [color=\"#66707a\" arrowsize=0.7];\n",
      name, boxes.size() > kManyBoxes ? " splines=line nslimit=1 mclimit=0.1" : "");
  for (std::size_t i = 0; i < boxes.size(); ++i)
    out += fmt::format("  {0}{1} [id={0}{1} {2}];\n", name, i, attributesOf(boxes[i]));
  for (const Arrow& arrow : arrows) {
    out += fmt::format("  {0}{1} -> {0}{2} [id=\"{0}{1}-{0}{2}\"{3}];\n", name, arrow.from, arrow.to,
                       arrow.isNegative ? " style=dashed arrowhead=odot" : "");
  }
  return out + "}\n";
}

std::string Diagram::svg(std::string_view name) const { return runDot(dot(name)); }

void checkGraphviz() { runDot("digraph {}"); }

}  // namespace weir::engine
