#include <regex>

template <class Settings> void configure(Settings &chosen, const char *mode) {
  if (std::regex_match(mode, std::regex("in.place")))
    chosen.tail = chosen.head;
}
