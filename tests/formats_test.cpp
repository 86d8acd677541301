#include "tests/support/findings.h"
#include "tool/report/edits.h"
#include "tool/report/identity.h"
#include "tool/report/report.h"

#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

namespace cuda_tidy {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Formats : public testing::Test {
protected:
  Finding& plant(const std::string& name, const std::string& code) {
    file = "/p/" + name;
    sources = Sources(UnsavedFiles{{file, code}});
    result.findings = plantedFindings(sources, file);
    return result.findings.front();
  }

  /// A finding whose every part holds characters that mean something in some format.
  void plantAwkward() {
    Finding& finding = plant("a \"b\",c:%\n\xE9.cu", "int x;\n/*\xF0\x9F\x98\x80*/ fault;\n");
    finding.message = "'q' \"r\", 100%\n::error::\xE9";
    finding.notes = {{.location = locate(sources, file, "x"), .message = "a[i](j) {0}"}};
    finding.fixes = {{.title = "Wrap", .edits = {{.location = finding.location, .replacement = "\"\n"}}}};
  }

  std::string print(void (*write)(const Report&, llvm::raw_ostream&)) {
    std::string text;
    llvm::raw_string_ostream out(text);
    write({.result = result, .sources = sources, .root = "/p"}, out);
    return text;
  }

  /// The value at a path such as "findings/0/line", a string without its quotes.
  static std::string at(const std::string& json, llvm::StringRef path) {
    llvm::Expected<llvm::json::Value> document = llvm::json::parse(json);
    if (!document) return toString(document.takeError());
    const llvm::json::Value* value = &*document;
    for (const llvm::StringRef key : llvm::split(path, '/')) {
      value = value->getAsArray() ? &(*value->getAsArray())[std::stoi(key.str())]
                                  : value->getAsObject()->get(key);
      if (!value) return "missing";
    }
    return value->getAsString() ? value->getAsString()->str() : llvm::formatv("{0}", *value).str();
  }

  std::string file;
  Sources sources;
  LintResult result;
};

TEST_F(Formats, TextShowsSourceNotesAndHelp) {
  Finding& finding = plant("a.cu", "int r;\r\n  fault(r, kind);\r\n");
  finding.severity = Severity::Error;
  finding.highlight = locate(sources, file, "kind");
  finding.notes = {{.location = locate(sources, file, "r"), .message = "here"}};
  finding.help = "do this";
  EXPECT_EQ(print(writeText), "a.cu:2:3: error: planted [unchecked-call]\n"
                              "    2 |   fault(r, kind);\n"
                              "      |            ^~~~\n"
                              "a.cu:1:5: note: here\n"
                              "help: do this\n");
}

TEST_F(Formats, TextAlignsTheCaretUnderTabsAndWideCharacters) {
  plant("a.cu", "\t/*\xE4\xB8\xAD\xE9*/fault");
  EXPECT_THAT(print(writeText),
              HasSubstr("|         /*\xE4\xB8\xAD\xC3\xA9*/fault\n      |                ^~~~~\n"));
}

TEST_F(Formats, TextShowsAHighlightOnALaterLine) {
  Finding& finding = plant("a.cu", "fault(1,\n  kind);");
  finding.highlight = locate(sources, file, "kind");
  EXPECT_THAT(print(writeText), HasSubstr("    1 | fault(1,\n    2 |   kind);\n      |   ^~~~\n"));
}

TEST_F(Formats, TextCannotSteerOrFloodTheTerminal) {
  plant("a\n.cu", std::string(100'000, 'x') + " fault /* \033[2J */").message = "\033]0;title\a";
  const std::string text = print(writeText);
  EXPECT_EQ(text.find('\033'), std::string::npos);
  EXPECT_THAT(text, HasSubstr("a<U+000A>.cu:1:100002: warning: <U+001B>]0;title<U+0007>"));
  EXPECT_LT(text.size(), 1000U);
}

TEST_F(Formats, JsonKeepsText) {
  plantAwkward();
  result.files = {{.file = file, .status = FileStatus::Partial}};
  const std::string json = print(writeJson);
  EXPECT_EQ(at(json, "findings/0/file"), "a \"b\",c:%\n\xC3\xA9.cu");
  EXPECT_EQ(at(json, "findings/0/message"), "'q' \"r\", 100%\n::error::\xC3\xA9");
  EXPECT_EQ(at(json, "findings/0/column"), "10");
  EXPECT_EQ(at(json, "findings/0/notes/0/line"), "1");
  EXPECT_EQ(at(json, "findings/0/fixes/0/edits/0/replacement"), "\"\n");
  EXPECT_EQ(at(json, "files/0/status"), "partial");
}

TEST_F(Formats, SarifKeepsTextAndCountsUtf16) {
  plantAwkward();
  const std::string sarif = print(writeSarif);
  const auto ofResult = [&](const std::string& path) { return at(sarif, "runs/0/results/0/" + path); };
  EXPECT_EQ(ofResult("locations/0/physicalLocation/artifactLocation/uri"), "a%20%22b%22%2Cc%3A%25%0A%E9.cu");
  EXPECT_EQ(ofResult("locations/0/physicalLocation/region/startColumn"), "8");
  EXPECT_EQ(ofResult("message/text"), "'q' \"r\", 100%\n::error::\xC3\xA9");
  EXPECT_EQ(ofResult("codeFlows/0/threadFlows/0/locations/0/location/message/text"), R"(a\[i\](j) {{0}})");
  EXPECT_EQ(ofResult("fixes/0/artifactChanges/0/replacements/0/deletedRegion/endColumn"), "13");
  EXPECT_EQ(at(sarif, "runs/0/tool/driver/rules/" + ofResult("ruleIndex") + "/id"), "unchecked-call");
  EXPECT_EQ(at(sarif, "runs/0/originalUriBaseIds/%SRCROOT%/uri"), "file:///p/");
}

TEST_F(Formats, SarifTellsOfAFailedFile) {
  result.files = {{.file = "/p/a.cu", .status = FileStatus::Failed}};
  EXPECT_EQ(at(print(writeSarif), "runs/0/invocations/0/executionSuccessful"), "false");
}

TEST_F(Formats, GithubEscapesItsSeparators) {
  plantAwkward();
  result.findings.front().notes.clear();
  EXPECT_EQ(print(writeGithub),
            "::warning file=a \"b\"%2Cc%3A%25%0A\xC3\xA9.cu,line=2,endLine=2,col=8,endColumn=13,"
            "title=cuda-tidy (unchecked-call)::a \"b\",c:%25%0A\xC3\xA9.cu:2:10: "
            "'q' \"r\", 100%25%0A::error::\xC3\xA9 [unchecked-call]\n");
}

TEST_F(Formats, GithubLeavesOutColumnsAcrossLines) {
  plant("a.cu", "fault(\n);").location.end = 8;
  EXPECT_THAT(print(writeGithub), HasSubstr("line=1,endLine=2,title="));
}

TEST_F(Formats, GitlabKeepsText) {
  plantAwkward();
  const std::string json = print(writeGitlab);
  EXPECT_EQ(at(json, "0/location/path"), "a \"b\",c:%\n\xC3\xA9.cu");
  EXPECT_EQ(at(json, "0/location/lines/begin"), "2");
  EXPECT_EQ(at(json, "0/description"), "unchecked-call: 'q' \"r\", 100%\n::error::\xC3\xA9");
  EXPECT_EQ(at(json, "0/severity"), "major");
}

TEST_F(Formats, FingerprintsAreDistinctAndSurviveMovedLines) {
  const auto hashes = [&](const std::string& code) {
    plant("a.cu", code);
    return fingerprints({.result = result, .sources = sources, .root = "/p"});
  };
  const std::vector<std::string> before = hashes("fault;\nfault;");
  EXPECT_NE(before[0], before[1]);
  EXPECT_EQ(hashes("\n\n  fault ;\n\nfault; // x"), before);
}

TEST(Edits, SharedOnesApplyOnceAndOverlappingFixesWait) {
  const auto edit = [](uint32_t begin, uint32_t end, const char* text) {
    return Edit{.location = {.file = "/a.cu", .begin = begin, .end = end}, .replacement = text};
  };
  const Edit helper = edit(0, 0, "macro");
  const std::vector<Finding> findings{{.fixes = {{.edits = {helper, edit(10, 20, "a")}}}},
                                      {.fixes = {{.edits = {edit(40, 41, "b"), edit(15, 16, "b")}}}},
                                      {.fixes = {{.edits = {edit(50, 51, "c")}, .certain = false}}},
                                      {.fixes = {{.edits = {helper, edit(20, 30, "d")}}}}};
  EXPECT_THAT(compatibleEdits(findings), ElementsAre(helper, edit(10, 20, "a"), edit(20, 30, "d")));
}

} // namespace
} // namespace cuda_tidy
