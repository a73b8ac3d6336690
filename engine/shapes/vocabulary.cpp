#include "engine/shapes/vocabulary.hpp"

#include <string>

namespace weir::engine::shapes {
namespace {

/// Each name in the list has a space before and after it.
bool isAmong(std::string_view name, std::string_view list) {
  return list.find(" " + std::string(name) + " ") != std::string_view::npos;
}

}  // namespace

Role roleOf(std::string_view localName) {
  if (isAmong(localName,
              " datatype nodeKind minCount maxCount minExclusive minInclusive maxExclusive maxInclusive minLength "
              "maxLength languageIn uniqueLang in closed qualifiedMinCount qualifiedMaxCount "))
    return Role::Single;
  if (isAmong(
          localName,
          " class pattern equals disjoint lessThan lessThanOrEquals not and or xone node property hasValue sparql "))
    return Role::Repeatable;
  if (isAmong(localName,
              " path flags ignoredProperties qualifiedValueShape qualifiedValueShapesDisjoint severity message "
              "deactivated target targetNode targetClass targetSubjectsOf targetObjectsOf rule order name description "
              "group defaultValue prefixes declare select optional labelTemplate parameter "))
    return Role::Annotation;
  return Role::Unknown;
}

bool needsPath(std::string_view localName) {
  return isAmong(localName, " minCount maxCount lessThan lessThanOrEquals uniqueLang qualifiedValueShape ");
}

}  // namespace weir::engine::shapes
