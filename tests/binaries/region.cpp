void twice(float* values, int count) {  // NOLINT(misc-use-internal-linkage): it must be kept
#pragma omp target teams distribute parallel for map(tofrom : values[0 : count])
  for (int i = 0; i < count; ++i) values[i] *= 2;
}
