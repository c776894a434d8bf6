# shellcheck shell=bash
# Finds or installs what the other scripts need. They source it.
#
# Programs from conda-forge go to $CUDA_BUDGET_TOOLS, one folder each, and need no root. As root on
# Debian or Ubuntu, missing libraries come from apt instead.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export CUDA_BUDGET_TOOLS=${CUDA_BUDGET_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/cudabudget}
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

say() { printf '\n== %s\n' "$*"; }
have() { command -v "$1" >/dev/null; }
can_use_apt() { [ "$(id -u)" = 0 ] && have apt-get; }

apt_install() {
  say "Installing with apt: $*"
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@" >/dev/null
}

# run_conda VERB FOLDER PACKAGE...
run_conda() {
  local verb=$1 folder=$2 manager log
  shift 2
  for manager in micromamba mamba conda ""; do have "$manager" && break; done
  if [ -z "$manager" ]; then
    echo "These conda-forge packages are needed: $*" >&2
    echo "Put micromamba, mamba or conda on the PATH and run this again; it installs them in $folder." >&2
    exit 1
  fi
  say "Installing from conda-forge into $folder: $*"
  local options=(--freeze-installed)
  if [ "$verb" = create ]; then
    options=()
    rm -rf "$folder"
  fi
  if ! log=$("$manager" "$verb" --yes --prefix "$folder" --override-channels --channel conda-forge "${options[@]}" "$@" 2>&1); then
    echo "$log" >&2
    exit 1
  fi
}

# conda_install NAME PACKAGE...: makes $CUDA_BUDGET_TOOLS/NAME, unless it holds these already.
conda_install() {
  local folder=$CUDA_BUDGET_TOOLS/$1
  shift
  [ "$(cat "$folder/.packages" 2>/dev/null)" = "$*" ] && return
  run_conda create "$folder" "$@"
  echo "$*" >"$folder/.packages"
}

has_headers() {
  local header
  for header in "$@"; do
    printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$header" | c++ -x c++ -E - >/dev/null 2>&1 || return 1
  done
}

# need_compiler NEWEST: a GCC from 12 up to the newest that the toolkit in use accepts.
need_compiler() {
  local version
  version=$(g++ -dumpversion 2>/dev/null) || version=0
  if [ "${version%%.*}" -lt 12 ] || [ "${version%%.*}" -gt "$1" ]; then
    conda_install gcc-12 gxx=12
    PATH=$CUDA_BUDGET_TOOLS/gcc-12/bin:$PATH
  fi
}

need_fuzzing_compiler() {
  [ -f "$(clang++ -print-file-name="libclang_rt.fuzzer-$(uname -m).a" 2>/dev/null)" ] && return
  [ -f "$(clang++ -print-file-name=libclang_rt.fuzzer.a 2>/dev/null)" ] && return
  if ! can_use_apt; then
    echo "Fuzzing needs clang++ with libFuzzer. On Debian, install clang and libclang-rt-dev." >&2
    exit 1
  fi
  apt_install clang libclang-rt-dev
}

need_build_tools() {
  local version
  version=$(cmake --version 2>/dev/null | sed -n 's/^cmake version //p') || true
  if ! have ninja || ! have make || ! printf '3.25\n%s\n' "${version:-0}" | sort -VC; then
    conda_install build-tools cmake=4.4 ninja make
    PATH=$CUDA_BUDGET_TOOLS/build-tools/bin:$PATH
  fi
}

need_conda_libraries() {
  conda_install libraries libboost-headers libcapstone libarchive tomlplusplus cli11 fmt nlohmann_json lz4-c zlib zstd gtest benchmark
}

# need_libraries [HEADER:DEBIAN_PACKAGE...]: the product's libraries, and any others named.
# shellcheck disable=SC2120 # Most callers name none.
need_libraries() {
  local entry missing=()
  for entry in boost/version.hpp:libboost-dev CLI/CLI.hpp:libcli11-dev fmt/format.h:libfmt-dev \
    nlohmann/json.hpp:nlohmann-json3-dev lz4.h:liblz4-dev zlib.h:zlib1g-dev \
    zstd.h:libzstd-dev capstone/capstone.h:libcapstone-dev archive.h:libarchive-dev \
    toml++/toml.h:libtomlplusplus-dev "$@"; do
    has_headers "${entry%:*}" || missing+=("${entry#*:}")
  done
  [ ${#missing[@]} = 0 ] && return
  if can_use_apt && [ "$(command -v c++)" = /usr/bin/c++ ]; then
    apt_install "${missing[@]}"
  else
    need_conda_libraries
    export CMAKE_PREFIX_PATH=$CUDA_BUDGET_TOOLS/libraries${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
    # Its GoogleTest needs its own, newer libstdc++.
    local lib=$CUDA_BUDGET_TOOLS/libraries/lib
    export LDFLAGS="-L$lib -Wl,-rpath,$lib ${LDFLAGS:-}"
  fi
}

# Some installations compile well but cannot link -dlto, or lack the tools that the tests compare with.
is_complete_toolkit() {
  local nvcc=$1 scratch status=0
  [ -x "$(dirname "$(realpath "$nvcc")")/cuobjdump" ] || return 1
  scratch=$(mktemp -d)
  printf '#include <curand_kernel.h>\n__global__ void kernel() {}\n' >"$scratch/probe.cu"
  { "$nvcc" -arch=sm_80 -dlto -dc "$scratch/probe.cu" -o "$scratch/probe.o" &&
    "$nvcc" -arch=sm_80 -dlto -dlink "$scratch/probe.o" -o "$scratch/link.o"; } >/dev/null 2>&1 || status=1
  rm -r "$scratch"
  return $status
}

# install_toolkit 13.0.88 makes $CUDA_BUDGET_TOOLS/cuda-13.0.
install_toolkit() {
  local extras=(cuda-cuobjdump libcurand-dev)
  [ "${1%.*}" = 12.0 ] && extras=()
  conda_install "cuda-${1%.*}" "cuda-nvcc-impl=$1" cuda-cudart-dev cuda-cudart-static "${extras[@]}"
}

# lay_out_for_clang 12.4 makes $CUDA_BUDGET_TOOLS/clang-cuda-12.4. Clang needs a toolkit's programs,
# headers and libraries under one folder, and conda-forge spreads them over two.
lay_out_for_clang() {
  local from=$CUDA_BUDGET_TOOLS/cuda-$1 to=$CUDA_BUDGET_TOOLS/clang-cuda-$1
  rm -rf "$to"
  mkdir -p "$to/bin"
  ln -s "$from"/bin/{ptxas,nvlink,fatbinary,crt,cuobjdump,nvdisasm} "$to/bin"
  ln -s "$from/nvvm" "$from"/targets/*/include "$to"
  ln -s "$from"/targets/*/lib "$to/lib64"
  # CMake asks nvcc where the toolkit is, and nvcc answers from the profile beside it.
  cp "$from/bin/nvcc" "$to/bin"
  # shellcheck disable=SC2016 # These are nvcc's variables.
  printf '%s\n' 'TOP = $(_HERE_)/..' 'NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice' >"$to/bin/nvcc.profile"
}

# Clang 19 as a CUDA compiler, with the newest toolkit that it knows.
need_cuda_clang() {
  conda_install cuda-12.4 cuda-nvcc-impl=12.4 cuda-cudart-dev cuda-cudart-static cuda-cuobjdump cuda-nvdisasm \
    libcurand-dev cuda-version=12.4
  lay_out_for_clang 12.4
  have clang++-19 && have clang-linker-wrapper-19 && return
  if can_use_apt; then
    apt_install clang-19 clang-tools-19
  else
    conda_install clang-19 clangxx=19 clang-tools=19 llvm-tools=19
  fi
}

# The newest Clang that CMake can use. It needs the toolkits of need_cuda_clang and install_toolkit 13.0.
need_newest_cuda_clang() {
  conda_install clang-22 clangxx=22.1.0 clang-tools=22.1.0 llvm-tools=22.1.0
  lay_out_for_clang 13.0
}

# Sets CUDA_BUDGET_NVCC.
need_toolkit() {
  local own
  own=$(command -v "${CUDACXX:-nvcc}") || true
  if [ -n "$own" ] && is_complete_toolkit "$own"; then
    CUDA_BUDGET_NVCC=$own
  else
    [ -z "$own" ] || echo "$own cannot link -dlto, or lacks cuobjdump or cuRAND, so it is not used."
    install_toolkit 13.0.88
    CUDA_BUDGET_NVCC=$CUDA_BUDGET_TOOLS/cuda-13.0/bin/nvcc
  fi
  export CUDA_BUDGET_NVCC
}

# Builds the release preset and installs it in build/prefix. Sets CUDA_BUDGET_PREFIX.
build_and_install() {
  say "Building CudaBudget"
  export CUDA_BUDGET_PREFIX=$root/build/prefix
  cmake -S "$root" --preset release --log-level WARNING >/dev/null
  cmake --build "$root/build/release"
  cmake --install "$root/build/release" --prefix "$CUDA_BUDGET_PREFIX" >/dev/null
}

# Formatters differ between versions, so these are pinned. They go last on the PATH, for pytest and Node.
need_lint_tools() {
  conda_install lint clang-tools=22.1.0 clang-22=22.1.0 clang-format=22.1.0 shellcheck=0.11 ruff=0.16 mypy=2 \
    gersemi=0.24 pytest jsonschema nodejs=22 python=3.11
  PATH=$PATH:$CUDA_BUDGET_TOOLS/lint/bin
  export CUDA_BUDGET_PYTEST=$CUDA_BUDGET_TOOLS/lint/bin/pytest
}

# Selenium drives the browsers. It goes beside pytest and mypy, which import it.
need_selenium() {
  need_lint_tools
  compgen -G "$CUDA_BUDGET_TOOLS/lint/conda-meta/selenium-4.51.*" >/dev/null ||
    run_conda install "$CUDA_BUDGET_TOOLS/lint" selenium=4.51
}

need_chromium() {
  need_selenium
  have "${CUDA_BUDGET_BROWSER:-chromium}" && have chromedriver && return
  if can_use_apt; then
    apt_install chromium chromium-driver
  else
    echo "Install chromium and chromedriver. Without them, the page's tests are skipped."
  fi
}

# Debian has no package of Firefox's driver.
need_firefox() {
  need_selenium
  conda_install geckodriver geckodriver
  { have firefox-esr || have firefox; } && return
  if can_use_apt; then
    apt_install firefox-esr
  else
    echo "Install firefox. Without it, the page's tests in Firefox are skipped."
  fi
}

# The SARIF 2.1.0 schema, from the package of Microsoft's SARIF tool. It needs npm, from need_lint_tools.
need_sarif_schema() {
  local folder=$CUDA_BUDGET_TOOLS/sarif
  [ -f "$folder/sarif-2.1.0.json" ] && return
  say "Fetching the SARIF schema with npm into $folder"
  mkdir -p "$folder"
  PATH=$CUDA_BUDGET_TOOLS/lint/bin:$PATH npm pack --silent --pack-destination "$folder" \
    @microsoft/sarif-multitool-linux@5.7.0 >/dev/null
  tar -xzf "$folder"/*.tgz -C "$folder" --strip-components=1 package/sarif-2.1.0.json
  rm "$folder"/*.tgz
}

need_triton() { conda_install triton python=3.12 triton=3.6.0 cuda-nvrtc; }

need_vendor_libraries() { conda_install vendor-libraries libcusparse libcublas libcufft nccl cuda-version=13.0; }

# These two fail where the programs are missing and apt cannot be used.
need_mingw() {
  have x86_64-w64-mingw32-g++-posix || { can_use_apt && apt_install g++-mingw-w64-x86-64-posix; }
}
need_wine() {
  { have wine && [ -d /usr/src/googletest ]; } || { can_use_apt && apt_install wine wine64 googletest; }
}
