#include "lite/utils/str.h"

#include <clocale>
#include <cstdio>

namespace skiff {

std::string Piece::FormatText(const void* text) { return static_cast<const char*>(text); }

std::string Piece::FormatReal(double value) {
  char text[32];
  // The application's locale may have a decimal comma, which would confuse a list of numbers.
  static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
  const locale_t before = uselocale(plain);
  std::snprintf(text, sizeof(text), "%g", value);
  uselocale(before);
  return text;
}

std::string Concatenate(std::initializer_list<Piece> pieces) {
  std::string text;
  for (const Piece& piece : pieces) text += piece.ToText();
  return text;
}

}  // namespace skiff
