// NOLINTNEXTLINE(misc-use-internal-linkage): the tests look for this symbol.
int host_only() { return 1; }
