# The Debian and Ubuntu packages that Skiff uses, by purpose. Source it after common.sh.
# shellcheck shell=bash

# Each package is followed by a command or a file that shows it to be installed.
declare -A PACKAGES=(
  [build]="cmake:cmake ninja-build:ninja g++:g++"
  [light]="flatbuffers-compiler:flatc libflatbuffers-dev:/usr/include/flatbuffers
           libeigen3-dev:/usr/include/eigen3 libxxhash-dev:/usr/include/xxhash.h"
  [tools]="libgflags-dev:/usr/include/gflags libgoogle-glog-dev:/usr/include/glog
           libstb-dev:/usr/include/stb nlohmann-json3-dev:/usr/include/nlohmann"
  [full]="protobuf-compiler:protoc libprotobuf-dev:/usr/include/google/protobuf
          opencl-c-headers:/usr/include/CL/cl.h"
  [tests]="libgmock-dev:/usr/include/gmock googletest:/usr/src/googletest ccache:ccache git:git
           python3-venv:/var/lib/dpkg/info/python3-venv.list qemu-user:qemu-arm
           device-tree-compiler:dtc tcl:tclsh verilator:verilator
           pocl-opencl-icd:/etc/OpenCL/vendors/pocl.icd oclgrind:oclgrind
           libonnx-testdata:/usr/share/libonnx-testdata pkg-config:pkg-config make:make
           python3-dev:python3-config dpkg-dev:dpkg-shlibdeps file:file graphviz:dot
           locales:/usr/share/i18n/locales/de_DE"
  [opencl]="opencl-c-headers:/usr/include/CL/cl.h"
  [package]="dpkg-dev:dpkg-shlibdeps file:file"
  [armv8]="g++-aarch64-linux-gnu:aarch64-linux-gnu-g++"
  [armv7hf]="g++-arm-linux-gnueabihf:arm-linux-gnueabihf-g++"
  [armv7]="g++-arm-linux-gnueabi:arm-linux-gnueabi-g++"
  [clang]="clang:clang++ lld:ld.lld libclang-rt-dev:/var/lib/dpkg/info/libclang-rt-dev.list"
  [lint]="clang-format:clang-format clang-tidy:clang-tidy shellcheck:shellcheck"
)

has_apt() { command -v apt-get >/dev/null; }

# missing_packages GROUP...
missing_packages() {
  local group entry missing=()
  for group; do
    # Elsewhere libraries lie in other places, and CMake builds those that it cannot find.
    has_apt || [[ ! $group =~ ^(light|tools|full|opencl|tests)$ ]] || continue
    for entry in ${PACKAGES[$group]}; do
      [[ -e ${entry#*:} ]] || command -v "${entry#*:}" >/dev/null || missing+=("${entry%%:*}")
    done
  done
  echo "${missing[*]}"
}

# require_packages GROUP...: stops, and names what to install, if anything is missing.
require_packages() {
  local missing
  missing=$(missing_packages "$@")
  [[ -z $missing ]] ||
    die "packages are missing. On Debian or Ubuntu, run: sudo apt-get install $missing"
}

# install_packages GROUP...
install_packages() {
  local missing apt=(env DEBIAN_FRONTEND=noninteractive apt-get --quiet --yes)
  read -ra missing <<<"$(missing_packages "$@")"
  if ((${#missing[@]})) && has_apt; then
    heading "Installing ${missing[*]}"
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    "${apt[@]}" update
    "${apt[@]}" install --no-install-recommends "${missing[@]}"
  fi
  require_packages "$@"
}

# unpack_foreign_packages DEBIAN_ARCH FOLDER APT_ARGUMENT...
#
# Unpacks the packages that apt-get fetches for another architecture into FOLDER, once. apt works on
# private lists, so this needs no root and leaves the machine's own architectures as they are.
unpack_foreign_packages() (
  [[ ! -d $2 ]] || return 0
  echo "Unpacking $1 packages into $2" >&2
  mkdir -p "${2%/*}" && work=$(mktemp --directory "$2.XXXXXX") || return
  trap 'rm -rf "$work"' EXIT
  cd "$work" && mkdir -p partial lists/partial || return
  apt=(apt-get -o "APT::Architecture=$1" -o "APT::Architectures=$1" -o "Dir::Cache=$work"
    -o "Dir::Cache::Archives=$work" -o "Dir::State::Lists=$work/lists" -o Dir::State::Status=/dev/null)
  quietly "${apt[@]}" update &&
    quietly "${apt[@]}" "${@:3}" &&
    printf '%s\n' ./*.deb | xargs -I{} dpkg-deb --extract {} root &&
    mv --no-target-directory root "$2"
)
