name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends g++ git python3 curl ca-certificates bzip2
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
  package:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends g++ git python3 cmake ninja-build make ca-certificates
      - uses: actions/checkout@v4
      - id: make
        run: |
          scripts/package
          echo "tarball=$(ls build/packages/*.tar.gz)" >>"$GITHUB_OUTPUT"
      - name: Try the action with the new package
        uses: ./
        with:
          package: ${{ steps.make.outputs.tarball }}
          path: tests/binaries/whole.o
          options: --regs 64
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: build/packages
