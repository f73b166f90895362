// What a run prints, kept so that it can be printed again.
#ifndef CUAHEAD_TOOL_TRANSCRIPT_H
#define CUAHEAD_TOOL_TRANSCRIPT_H

#include "Support/Archive.h"

namespace cuahead {

enum class Channel : uint8_t { Output, Errors };

struct Transcript {
  /// Stands in for standard output or error, with its colours.
  class Stream : public llvm::raw_ostream {
  public:
    Stream(Transcript &Into, Channel Which);
    bool has_colors() const override;

  private:
    void write_impl(const char *Bytes, size_t Size) override;
    uint64_t current_pos() const override { return Written; }

    Transcript &Into;
    const Channel Which;
    uint64_t Written = 0;
  };

  /// In the order of writing, also where both channels lead to one file.
  void print() const;

  std::vector<std::pair<Channel, std::string>> Passages;
  CUAHEAD_FIELDS(Passages)
};

} // namespace cuahead

#endif
