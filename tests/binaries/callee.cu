__constant__ double gains[3];
__device__ int totals[10];

__device__ int blend(int i) { return totals[i] + static_cast<int>(gains[i]); }
