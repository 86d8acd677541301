#pragma once

#include <map>
#include <string>

namespace cuda_tidy {

struct Check;

/// A check's whole page, in Markdown.
std::string checkPage(const Check& check);

/// What docs/checks holds, by file name: each check's page and an index.
std::map<std::string, std::string> checkPageFiles();

} // namespace cuda_tidy
