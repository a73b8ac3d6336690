#include "engine/server/deployments.hpp"

#include <fmt/format.h>

#include <cfloat>
#include <charconv>

#include "engine/compose/command.hpp"
#include "engine/compose/composer.hpp"
#include "engine/compose/writing.hpp"
#include "engine/server/json.hpp"
#include "engine/session/libraries.hpp"

namespace weir::engine {
namespace {

compose::Term serviceOf(std::uint64_t number) { return fmt::format("<urn:weir:request:{}>", number); }

}  // namespace

std::string Deployments::Deployment::planMembers() const {
  std::vector<std::string> services;
  for (const compose::Term& name : plan.services()) services.push_back(name.substr(1, name.size() - 2));
  std::vector<std::string> quality;
  for (const auto& [metric, value] : plan.quality())
    quality.push_back(fmt::format("{}:{}", jsonText(compose::localNameOf(metric)), std::min(value, DBL_MAX)));
  return fmt::format(R"("services":{},"quality":{{{}}})", jsonList(services), fmt::join(quality, ","));
}

std::uint64_t Deployments::numberOf(const std::string& file) const {
  std::uint64_t number = 0;
  std::from_chars(file.data() + (file.find('-') + 1), file.data() + file.size(), number);
  return all_.contains(number) && fileOf(number) == file ? number : 0;
}

compose::Request Deployments::parse(const Command& command) const {
  return compose::parseRequest(command.text, command.format,
                               {"request", command.base, false, session_.settings().limits});
}

std::vector<const compose::ComplexService*> Deployments::servicesBefore(std::uint64_t number) const {
  std::vector<const compose::ComplexService*> services;
  for (auto at = all_.begin(); at != all_.end() && at->first < number; ++at) {
    if (at->second.violation.empty()) services.push_back(&at->second.service);
  }
  return services;
}

void Deployments::install(std::uint64_t number, Deployment& deployment, compose::Plan plan) {
  host_.load(fileOf(number), compose::rulesFor(deployment.request, plan, serviceOf(number), compose::Results::AsRows));
  deployment.service = plan.asService(deployment.request, serviceOf(number));
  deployment.plan = std::move(plan);
}

void Deployments::deploy(Command& command) {
  std::uint64_t number = last_ + 1;
  while (host_.isLoaded(fileOf(number))) ++number;
  Deployment deployment{command, parse(command)};
  compose::Composer composer(session_, deployment.request, servicesBefore(number), serviceOf(number));
  compose::Plan plan = composer.best();
  for (const std::string& warning : composer.warnings) session_.say(warning);
  install(number, deployment, std::move(plan));
  all_[last_ = number] = std::move(deployment);
  command.name = fileOf(number);
}

void Deployments::forget(const std::string& file) {
  if (const std::uint64_t number = numberOf(file); all_.erase(number) > 0) noteChange(serviceOf(number));
}

void Deployments::review(std::uint64_t number, Deployment& deployment) {
  compose::Composer composer(session_, deployment.request, servicesBefore(number), serviceOf(number));
  const auto tell = [&](std::string_view notice, const std::string& reason) {
    host_.tell(fileOf(number),
               fmt::format(R"("notice":"{}",{}{})", notice,
                           reason.empty() ? "" : R"("reason":)" + jsonText(reason) + ",", deployment.planMembers()));
  };
  const std::string fault = composer.review(deployment.plan);
  const bool wasViolated = !std::exchange(deployment.violation, {}).empty();
  const compose::Quality before = std::exchange(deployment.service.quality, deployment.plan.quality());
  if (!fault.empty() || wasViolated || before != deployment.service.quality) noteChange(serviceOf(number));
  if (fault.empty()) return wasViolated ? tell("restored", {}) : void();
  try {
    install(number, deployment, composer.best());
    tell("repaired", fault);
  } catch (const compose::NoPlan& why) {
    deployment.violation = fmt::format("{}. It cannot be repaired: {}", fault, why.what());
    if (!wasViolated) tell("violated", deployment.violation);
  }
}

void Deployments::adapt() {
  if (!hasLibrary_) {
    const compose::Description repository(session_);
    hasLibrary_ = repository.hasAny("owls:presents") || repository.hasAny("ces:hasEventSource") || !all_.empty();
    if (hasLibrary_) host_.load(std::string(kLibrary), std::string(ruleLibraries().at("services")));
  }
  if (changed_.empty()) return;
  const auto hasChanged = [&](const compose::Binding& binding) { return changed_.contains(binding.service); };
  for (auto& [number, deployment] : all_) {
    const std::vector<compose::Binding>& bindings = deployment.plan.bindings;
    if (!deployment.violation.empty() || std::any_of(bindings.begin(), bindings.end(), hasChanged))
      review(number, deployment);
  }
  changed_.clear();
}

void Deployments::transfer(Archive& archive) {
  archive(last_, hasLibrary_);
  auto next = all_.begin();
  for (std::size_t left = archive.pass(all_.size()); left > 0; --left) {
    const std::uint64_t number = archive.pass(archive.isReading() ? 0 : next++->first);
    Deployment& deployment = all_[number];
    archive(deployment.source, deployment.source.text, deployment.plan.bindings, deployment.violation);
    if (!archive.isReading()) continue;
    deployment.request = compose::parseRequest(deployment.source.text, deployment.source.format,
                                               {"request", deployment.source.base, false, kNoLimits});
    deployment.service = deployment.plan.asService(deployment.request, serviceOf(number));
  }
}

}  // namespace weir::engine
