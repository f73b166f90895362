"""Writes an application in the style of a molecular dynamics code.

Classes own device buffers through a vector class. Their methods are virtual, and are reached
through containers of `unique_ptr` that an input file's commands fill. No launch passes the same
memory twice, and each parameter that a kernel only reads is named `in_...`.
"""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from string import Template

CLASSES_AT_SIZE_ONE = 108

SHARED = {
    "utilities/device_vector.cuh": r"""#pragma once
#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>

#define CHECK(call) \
  do { \
    const cudaError_t status = call; \
    if (status != cudaSuccess) { \
      std::fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(status)); \
      std::exit(1); \
    } \
  } while (0)

template <typename T> class DeviceVector {
public:
  DeviceVector() = default;
  explicit DeviceVector(size_t size) { resize(size); }
  DeviceVector(const DeviceVector &) = delete;
  DeviceVector &operator=(const DeviceVector &) = delete;
  ~DeviceVector() { cudaFree(data_); }

  void resize(size_t size) {
    if (data_)
      CHECK(cudaFree(data_));
    size_ = size;
    CHECK(cudaMalloc((void **)&data_, size * sizeof(T)));
    CHECK(cudaMemset(data_, 0, size * sizeof(T)));
  }
  void copy_from_host(const T *host) {
    CHECK(cudaMemcpy(data_, host, size_ * sizeof(T), cudaMemcpyHostToDevice));
  }
  void copy_to_host(T *host) const {
    CHECK(cudaMemcpy(host, data_, size_ * sizeof(T), cudaMemcpyDeviceToHost));
  }
  size_t size() const { return size_; }
  const T *data() const { return data_; }
  T *data() { return data_; }

private:
  T *data_ = nullptr;
  size_t size_ = 0;
};

inline int blocks_for(int threads) { return (threads + 127) / 128; }
""",
    "model/atoms.cuh": """#pragma once
#include "utilities/device_vector.cuh"

struct Box {
  double length[3] = {50, 50, 50};
};

inline __device__ void wrap(const Box &box, double &x, double &y, double &z) {
  x -= box.length[0] * rint(x / box.length[0]);
  y -= box.length[1] * rint(y / box.length[1]);
  z -= box.length[2] * rint(z / box.length[2]);
}

struct Atoms {
  explicit Atoms(int count);
  int count;
  Box box;
  DeviceVector<int> type;
  DeviceVector<double> mass, energy;
  // All the x, then all the y, then all the z.
  DeviceVector<double> position, velocity, force;
};
""",
    "model/atoms.cu": """#include "model/atoms.cuh"
#include <vector>

Atoms::Atoms(int count) : count(count), type(count), mass(count), energy(count) {
  position.resize(3 * count);
  velocity.resize(3 * count);
  force.resize(3 * count);
  std::vector<double> host(3 * count);
  for (double &each : host)
    each = 1 + 49.0 * std::rand() / RAND_MAX;
  position.copy_from_host(host.data());
  mass.copy_from_host(host.data());
}
""",
    "model/neighbors.cuh": """#pragma once
#include "model/atoms.cuh"

constexpr int MAX_NEIGHBORS = 64;

void find_neighbors(const Atoms &atoms, double cutoff, DeviceVector<int> &counts,
                    DeviceVector<int> &list);
""",
    "model/neighbors.cu": """#include "model/neighbors.cuh"

static __global__ void gpu_find_neighbors(int n, Box box, double cutoff, const double *in_x,
                                          const double *in_y, const double *in_z, int *counts,
                                          int *list) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  int found = 0;
  for (int j = 0; j < n && found < MAX_NEIGHBORS; ++j) {
    double x = in_x[j] - in_x[i], y = in_y[j] - in_y[i], z = in_z[j] - in_z[i];
    wrap(box, x, y, z);
    if (j != i && x * x + y * y + z * z < cutoff * cutoff)
      list[found++ * n + i] = j;
  }
  counts[i] = found;
}

void find_neighbors(const Atoms &atoms, double cutoff, DeviceVector<int> &counts,
                    DeviceVector<int> &list) {
  const int n = atoms.count;
  const double *x = atoms.position.data();
  gpu_find_neighbors<<<blocks_for(n), 128>>>(n, atoms.box, cutoff, x, x + n, x + 2 * n,
                                             counts.data(), list.data());
}
""",
    "main.cu": r"""#include "ensemble/ensemble.cuh"
#include "potential/potential.cuh"
#include "property/property.cuh"
#include <fstream>
#include <sstream>

class Run {
public:
  void execute(const std::vector<std::string> &words) {
    if (words[0] == "potential")
      add_potential(words, atoms, potentials);
    else if (words[0] == "ensemble")
      add_ensemble(words, atoms, ensembles);
    else if (words[0] == "property")
      add_property(words, atoms, properties);
    else if (words[0] == "run")
      advance(std::stoi(words[1]));
  }

private:
  void advance(int steps) {
    for (int step = 0; step < steps; ++step) {
      for (size_t index = 0; index < potentials.size(); ++index)
        potentials[index]->compute(step, atoms);
      for (auto &ensemble : ensembles)
        ensemble->compute(step, atoms);
      for (const auto &property : properties)
        property->compute(step, atoms);
    }
    properties.clear();
  }

  Atoms atoms{4096};
  std::vector<std::unique_ptr<Potential>> potentials;
  std::vector<std::unique_ptr<Ensemble>> ensembles;
  std::vector<std::unique_ptr<Property>> properties;
};

int main() {
  Run run;
  std::ifstream input("run.in");
  for (std::string line; std::getline(input, line);) {
    std::istringstream stream(line);
    std::vector<std::string> words;
    for (std::string word; stream >> word;)
      words.push_back(word);
    if (words.size() > 1)
      run.execute(words);
  }
  return cudaDeviceSynchronize();
}
""",
}

BASE_HEADER = Template("""#pragma once
#include "model/atoms.cuh"
#include <memory>
#include <string>
#include <vector>

class $Base {
public:
  virtual ~$Base() = default;
  virtual void compute(int step, Atoms &atoms) = 0;

protected:
  DeviceVector<double> totals;
};

void add_$base(const std::vector<std::string> &words, const Atoms &atoms,
    std::vector<std::unique_ptr<$Base>> &all);
""")

FACTORY = Template("""$includes
void add_$base(const std::vector<std::string> &words, const Atoms &atoms,
    std::vector<std::unique_ptr<$Base>> &all) {
  std::unique_ptr<$Base> made;
$choices
  if (made)
    all.push_back(std::move(made));
}
""")

HEADER = Template("""#pragma once
#include "$base/$base.cuh"

class $Name : public $Base {
public:
  $Name(const std::vector<std::string> &words, int n);
  void compute(int step, Atoms &atoms) override;

private:
  void report(int step, const DeviceVector<double> &values);

  double scale = $number.5;
  int interval = 10;
  DeviceVector<int> counts, list;
  DeviceVector<double> table, first, second;
};
""")

SOURCE = Template(r"""#include "$base/$name.cuh"
#include "model/neighbors.cuh"

$Name::$Name(const std::vector<std::string> &words, int n) {
  for (size_t index = 2; index + 1 < words.size(); index += 2)
    if (words[index] == "scale")
      scale = std::stod(words[index + 1]);
    else if (words[index] == "interval")
      interval = std::stoi(words[index + 1]);
  counts.resize(n);
  list.resize(n * MAX_NEIGHBORS);
  first.resize(n);
  second.resize(n);
  totals.resize(blocks_for(n));
  std::vector<double> host(16, scale);
  table.resize(host.size());
  table.copy_from_host(host.data());
}

static __global__ void gpu_sum_$name(int n, const double *in_values, double *totals) {
  __shared__ double partial[128];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  partial[threadIdx.x] = i < n ? in_values[i] : 0;
  __syncthreads();
  for (int offset = 64; offset > 0; offset /= 2) {
    if (threadIdx.x < offset)
      partial[threadIdx.x] += partial[threadIdx.x + offset];
    __syncthreads();
  }
  if (threadIdx.x == 0)
    totals[blockIdx.x] = partial[0];
}

void $Name::report(int step, const DeviceVector<double> &values) {
  if (step % interval != 0)
    return;
  gpu_sum_$name<<<totals.size(), 128>>>(values.size(), values.data(), totals.data());
  std::vector<double> host(totals.size());
  totals.copy_to_host(host.data());
  std::printf("$name %d %g\n", step, host[0]);
}
$body""")

POTENTIAL = Template("""
static __device__ double falloff_$name(const double *table, int type, double squared) {
  return table[type] * exp(-squared / $number.25);
}

static __global__ void gpu_density_$name(int n, Box box, const int *in_counts,
    const int *in_list, const int *in_type, const double *in_table, const double *in_x,
    const double *in_y, const double *in_z, double *density) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double sum = 0;
  for (int k = 0; k < in_counts[i]; ++k) {
    int j = in_list[k * n + i];
    double x = in_x[j] - in_x[i], y = in_y[j] - in_y[i], z = in_z[j] - in_z[i];
    wrap(box, x, y, z);
    sum += falloff_$name(in_table, in_type[j], x * x + y * y + z * z);
  }
  density[i] = sum;
}

static __global__ void gpu_embed_$name(int n, const double *in_density, double *slope,
    double *energy) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    energy[i] = -sqrt(in_density[i]);
    slope[i] = -0.5 * rsqrt(in_density[i] + 1);
  }
}

static __global__ void gpu_force_$name(int n, Box box, const int *in_counts, const int *in_list,
    const double *in_slope, const double *in_x, const double *in_y, const double *in_z,
    double *fx, double *fy, double *fz) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  for (int k = 0; k < in_counts[i]; ++k) {
    int j = in_list[k * n + i];
    double x = in_x[j] - in_x[i], y = in_y[j] - in_y[i], z = in_z[j] - in_z[i];
    wrap(box, x, y, z);
    double pull = in_slope[i] + in_slope[j];
    fx[i] += pull * x;
    fy[i] += pull * y;
    fz[i] += pull * z;
  }
}

void $Name::compute(int step, Atoms &atoms) {
  const int n = atoms.count;
  find_neighbors(atoms, scale, counts, list);
  const double *x = atoms.position.data();
  gpu_density_$name<<<blocks_for(n), 128>>>(n, atoms.box, counts.data(), list.data(),
      atoms.type.data(), table.data(), x, x + n, x + 2 * n, first.data());
  gpu_embed_$name<<<blocks_for(n), 128>>>(n, first.data(), second.data(), atoms.energy.data());
  gpu_force_$name<<<blocks_for(n), 128>>>(n, atoms.box, counts.data(), list.data(),
      second.data(), x, x + n, x + 2 * n, atoms.force.data(), atoms.force.data() + n,
      atoms.force.data() + 2 * n);
  report(step, atoms.energy);
}
""")

ENSEMBLE = Template("""
static __global__ void gpu_kick_$name(int n, double time, const double *in_mass,
    const double *in_fx, const double *in_fy, const double *in_fz, double *vx, double *vy,
    double *vz) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    vx[i] += time * in_fx[i] / in_mass[i];
    vy[i] += time * in_fy[i] / in_mass[i];
    vz[i] += time * in_fz[i] / in_mass[i];
  }
}

static __global__ void gpu_drift_$name(int n, double time, const double *in_velocity,
    double *position) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
    position[i] += time * in_velocity[i];
}

static __global__ void gpu_kinetic_$name(int n, const double *in_mass,
    const double *in_velocity, double *kinetic) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  kinetic[i] = 0;
  for (int axis = 0; axis < 3; ++axis)
    kinetic[i] += 0.5 * in_mass[i] * in_velocity[axis * n + i] * in_velocity[axis * n + i];
}

void $Name::compute(int step, Atoms &atoms) {
  const int n = atoms.count;
  const double *f = atoms.force.data();
  double *v = atoms.velocity.data();
  gpu_kick_$name<<<blocks_for(n), 128>>>(n, scale, atoms.mass.data(), f, f + n, f + 2 * n, v,
      v + n, v + 2 * n);
  gpu_drift_$name<<<blocks_for(n), 128>>>(3 * n, scale, v, atoms.position.data());
  gpu_kinetic_$name<<<blocks_for(n), 128>>>(n, atoms.mass.data(), v, first.data());
#ifdef LOG_TEMPERATURE
  report(0, second);
#endif
  report(step, first);
}
""")

PROPERTY = Template("""
static __global__ void gpu_sample_$name(int n, const int *in_type, const double *in_table,
    const double *in_energy, double *sample) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    sample[i] = in_table[in_type[i]] * in_energy[i];
}

static __global__ void gpu_correlate_$name(int n, const double *in_sample,
    const double *in_velocity, double *correlation) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  for (int lag = 0; lag < $number + 8; ++lag)
    correlation[i] += in_sample[(i + lag) % n] * in_velocity[i];
}

static __global__ void gpu_smooth_$name(int n, const int *in_counts, const int *in_list,
    const double *in_values, double *smoothed) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  smoothed[i] = in_values[i];
  for (int k = 0; k < in_counts[i]; ++k)
    smoothed[i] += in_values[in_list[k * n + i]];
}

void $Name::compute(int step, Atoms &atoms) {
  const int n = atoms.count;
  DeviceVector<double> sample(n);
  gpu_sample_$name<<<blocks_for(n), 128>>>(n, atoms.type.data(), table.data(),
      atoms.energy.data(), sample.data());
  gpu_correlate_$name<<<blocks_for(n), 128>>>(n, sample.data(), atoms.velocity.data(),
      first.data());
  find_neighbors(atoms, scale, counts, list);
  gpu_smooth_$name<<<blocks_for(n), 128>>>(n, counts.data(), list.data(), first.data(),
      second.data());
  report(step, second);
}
""")

FAMILIES = {"potential": POTENTIAL, "ensemble": ENSEMBLE, "property": PROPERTY}

# The ways in which code fills a unique_ptr.
MAKERS = [
    "made.reset(new {}(words, atoms.count))",
    "made = std::make_unique<{}>(words, atoms.count)",
]


@dataclass
class Application:
    units: int
    kernels: int
    read_only_parameters: int


def family(base: str, classes: int) -> dict[str, str]:
    """A base class, its subclasses, and the function that chooses among them."""
    words = {"base": base, "Base": base.title()}
    files = {f"{base}/{base}.cuh": BASE_HEADER.substitute(words)}
    includes, choices = "", ""
    for number in range(classes):
        name = f"{base}{number}"
        own = {**words, "name": name, "Name": name.title(), "number": str(number)}
        files[f"{base}/{name}.cuh"] = HEADER.substitute(own)
        files[f"{base}/{name}.cu"] = SOURCE.substitute(own, body=FAMILIES[base].substitute(own))
        includes += f'#include "{base}/{name}.cuh"\n'
        maker = MAKERS[number % len(MAKERS)].format(name.title())
        choices += f'  if (words[1] == "{name}")\n    {maker};\n'
    files[f"{base}/{base}.cu"] = FACTORY.substitute(words, includes=includes, choices=choices)
    return files


def generate(folder: Path, size: float) -> Application:
    """At size 1 there are 114 translation units. It has a compile_commands.json."""
    files = dict(SHARED)
    for base in FAMILIES:
        files |= family(base, max(1, round(size * CLASSES_AT_SIZE_ONE / len(FAMILIES))))
    units = [name for name in files if name.endswith(".cu")]
    text = "".join(files.values())
    files["run.in"] = "".join(f"{base} {base}0 scale 2\n" for base in FAMILIES) + "run 20\n"
    flags = ["-std=c++17", "-O3", "-arch=sm_90", "-I."]
    files["compile_commands.json"] = json.dumps(
        [
            {"directory": str(folder), "file": unit, "arguments": ["nvcc", *flags, "-c", unit]}
            for unit in units
        ]
    )
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    return Application(len(units), text.count("__global__"), len(re.findall(r" \*in_", text)))
