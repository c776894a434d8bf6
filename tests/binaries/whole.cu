__constant__ char lookup[1000];

__global__ void __launch_bounds__(128) look_up(char* out, int i) {
  __shared__ char tile[256];
  tile[threadIdx.x] = lookup[i];
  __syncthreads();
  *out = tile[i];
}
