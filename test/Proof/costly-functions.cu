// A function that leads to no launch cannot use up the summaries' limit on work. It is set apart, and its arguments escape.
//
// RUN: cuahead check %s --rules=restrict --whole-program --no-verify --explain -- -I%S/Inputs -std=c++17 -DLARGE > %t || true
// RUN: FileCheck %s < %t

#include "ballast.cuh"

// CHECK: [[@LINE+1]]:{{.*}} make 'in' const __restrict__
static __global__ void apart(float *in, float *out) { out[threadIdx.x + 1] = in[threadIdx.x]; }

// CHECK: [[@LINE+2]]:{{.*}} 'in' not made __restrict__
// CHECK: note: the proof reached its limit on work in 'visit', and lets its arguments escape
static __global__ void found(float *in, float *out) { out[threadIdx.x + 1] = in[threadIdx.x]; }

struct Node {
  Node *left, *right;
  float *data;
};

#define TWICE(step) step step
#define OFTEN(step) TWICE(TWICE(TWICE(TWICE(TWICE(step)))))

static Node *grow(Node *left, Node *right) { return new Node{left, right, left->data}; }

static float *visit(Node *node) {
  OFTEN(node->left = grow(node->right, grow(node, node->left)); if (node->right) visit(node->right->left); node = node->left;)
  return node->data;
}

int main() {
  ballast<20>();
  float *a, *b;
  cudaMalloc(&a, 256), cudaMalloc(&b, 256);
  apart<<<1, 32>>>(a, b);
  Node root{&root, &root, a};
  found<<<1, 32>>>(visit(&root), a);
}
