__constant__ int weights[50];
__device__ int blend(int i);

__global__ void mix(int* out) { *out = blend(weights[*out]); }

void run_mix(int* out) { mix<<<1, 1>>>(out); }
