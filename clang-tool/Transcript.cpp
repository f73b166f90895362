#include "Transcript.h"

using namespace llvm;

namespace cuahead {

static raw_ostream &streamOf(Channel Which) {
  return Which == Channel::Output ? outs() : errs();
}

Transcript::Stream::Stream(Transcript &Into, Channel Which)
    : raw_ostream(/*unbuffered=*/true), Into(Into), Which(Which) {
  enable_colors(true);
}

bool Transcript::Stream::has_colors() const {
  return streamOf(Which).has_colors();
}

void Transcript::Stream::write_impl(const char *Bytes, size_t Size) {
  if (Into.Passages.empty() || Into.Passages.back().first != Which)
    Into.Passages.emplace_back(Which, "");
  Into.Passages.back().second.append(Bytes, Size);
  Written += Size;
}

void Transcript::print() const {
  for (const auto &[Which, Text] : Passages)
    (streamOf(Which) << Text).flush();
}

} // namespace cuahead
