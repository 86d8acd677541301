#include "engine/support/encoding.h"

#include "engine/support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/Unicode.h>

namespace cuda_tidy {
namespace {

void forEachCharacter(llvm::StringRef bytes, llvm::function_ref<void(llvm::UTF32)> visit) {
  for (const llvm::UTF8* next = bytes.bytes_begin(); next != bytes.bytes_end();) {
    llvm::UTF32 character = *next;
    if (character < 0x80 || !llvm::isLegalUTF8Sequence(next, bytes.bytes_end()))
      ++next;
    else
      llvm::convertUTF8Sequence(&next, bytes.bytes_end(), &character, llvm::strictConversion);
    visit(character);
  }
}

void append(std::string& out, llvm::UTF32 character) {
  char encoded[UNI_MAX_UTF8_BYTES_PER_CODE_POINT];
  char* end = encoded;
  llvm::ConvertCodePointToUTF8(character, end);
  out.append(encoded, end);
}

} // namespace

std::string toUtf8(llvm::StringRef bytes) {
  std::string out;
  forEachCharacter(bytes, [&](llvm::UTF32 character) { append(out, character); });
  return out;
}

size_t utf16Length(llvm::StringRef bytes) {
  size_t length = 0;
  forEachCharacter(bytes, [&](llvm::UTF32 character) { length += character > 0xFFFF ? 2 : 1; });
  return length;
}

std::string printable(llvm::StringRef bytes) {
  std::string out;
  forEachCharacter(bytes, [&](llvm::UTF32 character) {
    if (llvm::sys::unicode::isPrintable(static_cast<int>(character)))
      append(out, character);
    else
      out += text("<U+{0:X-4}>", character);
  });
  return out;
}

std::string uriOfPath(llvm::StringRef path) {
  std::string uri = path.starts_with("/") ? "file://" : "";
  for (const unsigned char c : path.bytes())
    uri +=
        llvm::isAlnum(c) || llvm::StringRef("/-._~").contains(c) ? std::string(1, c) : text("%{0:X-2}", +c);
  return uri;
}

} // namespace cuda_tidy
