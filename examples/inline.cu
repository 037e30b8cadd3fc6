// Device helpers written in inline PTX.

__device__ unsigned lane_id() {
  unsigned lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  return lane;
}

// Loads 16 bytes if `valid`, and leaves zeros otherwise.
__device__ uint4 load_if(const uint4 *address, bool valid) {
  uint4 v = {0, 0, 0, 0};
  asm volatile(
      "{\n"
      "  .reg .pred p;\n"
      "  setp.ne.b32 p, %5, 0;\n"
      "  @p ld.global.v4.u32 {%0, %1, %2, %3}, [%4];\n"
      "}"
      : "+r"(v.x), "+r"(v.y), "+r"(v.z), "+r"(v.w)
      : "l"(address), "r"(int(valid)));
  return v;
}

__device__ float fast_sigmoid(float x) {
  float y;
  asm(R"({
    .reg .f32 t;
    mul.f32 t, %1, 0f3F000000; // x / 2
    tanh.approx.f32 t, t;
    fma.rn.f32 %0, t, 0f3F000000, 0f3F000000;
  })" : "=f"(y) : "f"(x));
  return y;
}

__global__ void activate(const uint4 *in, float *out, int n) {
  uint4 v = load_if(in + lane_id(), lane_id() < n);
  out[lane_id()] = fast_sigmoid(__uint_as_float(v.x));
}
