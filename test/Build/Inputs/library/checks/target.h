#define TARGET b
