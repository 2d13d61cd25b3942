# The page's parts are files of their own, for editors and linters, and become strings in the program.
foreach(kind html css js)
  file(READ ${CMAKE_CURRENT_LIST_DIR}/report.${kind} page_${kind})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/report.${kind})
endforeach()
file(CONFIGURE OUTPUT generated/report_page.hpp CONTENT [[
#pragma once
#include <string_view>
namespace ordeal {
constexpr std::string_view page_html = R"embedded(@page_html@)embedded";
constexpr std::string_view page_css = R"embedded(@page_css@)embedded";
constexpr std::string_view page_js = R"embedded(@page_js@)embedded";
}
]] @ONLY)
