// Compiles each file with NVRTC, as a program that holds its text would.
// usage: nvrtc FILE [OPTION...]
#include <fstream>
#include <iostream>
#include <nvrtc.h>
#include <sstream>
#include <string>

int main(int count, char **words) {
  std::stringstream source;
  source << std::ifstream(words[1]).rdbuf();
  nvrtcProgram program;
  nvrtcCreateProgram(&program, source.str().c_str(), words[1], 0, nullptr, nullptr);
  nvrtcResult result = nvrtcCompileProgram(program, count - 2, words + 2);
  size_t size = 0;
  nvrtcGetProgramLogSize(program, &size);
  std::string log(size, '\0');
  nvrtcGetProgramLog(program, &log[0]);
  std::cerr << log.c_str();
  if (result != NVRTC_SUCCESS || log[0])
    return 1;
  nvrtcGetPTXSize(program, &size);
  std::string ptx(size, '\0');
  nvrtcGetPTX(program, &ptx[0]);
  std::cout << ptx.c_str();
}
