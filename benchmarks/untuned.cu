// Compiled when the benchmarks run, for an input that is in no corpus.
#include <cub/cub.cuh>

void run(void* scratch, size_t& bytes, double* keys, short* values, int* offsets, int* runs, int count) {
  cub::DeviceSegmentedSort::SortPairs(scratch, bytes, keys, keys, values, values, count, 8, offsets, offsets + 1);
  cub::DeviceRunLengthEncode::Encode(scratch, bytes, keys, keys, offsets, runs, count);
}
