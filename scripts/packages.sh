# shellcheck shell=bash
# Sourced by the scripts beside it. Each entry is a Debian 12 package, and then the command or the
# header by which it is recognized on any other system.

build_packages=(
  g++:g++ cmake:cmake ninja-build:ninja pkg-config:pkg-config ccache: mold:
  libboost1.81-dev:boost/unordered/unordered_flat_map.hpp
  libboost-json1.81-dev:boost/json.hpp libboost-url1.81-dev:boost/url.hpp
  liblmdb-dev:lmdb.h libssl-dev:openssl/core_names.h libcurl4-openssl-dev:curl/curl.h
  libxxhash-dev:xxhash.h libfmt-dev:fmt/core.h libspdlog-dev:spdlog/spdlog.h
  libtomlplusplus-dev:toml++/toml.h libcli11-dev:CLI/CLI.hpp libexpected-dev:tl/expected.hpp
  libp11-kit-dev:p11-kit-1/p11-kit/pkcs11.h libpugixml-dev:pugixml.hpp
  prometheus-cpp-dev:prometheus/text_serializer.h libhowardhinnant-date-dev:date/tz.h tzdata:
  libsecp256k1-dev:secp256k1_recovery.h libcrypto++-dev:cryptopp/keccak.h
  libargon2-dev:argon2.h libre2-dev:re2/re2.h libqrencode-dev:qrencode.h libcairo2-dev:cairo/cairo.h
  libnghttp2-dev:nghttp2/nghttp2.h libprotozero-dev:protozero/pbf_reader.hpp
  libunistring-dev:uninorm.h fonts-dejavu-core: tesseract-ocr:tesseract tesseract-ocr-por: tesseract-ocr-osd:
  nodejs:node npm:npm ca-certificates:
)
deb_packages=(dpkg-dev:dpkg-shlibdeps file:file)
test_packages=(
  "${deb_packages[@]}" groff-base:groff zsh:zsh fish:fish systemd:systemd-analyze
  libgtest-dev:gtest/gtest.h libgmock-dev:gmock/gmock.h libbenchmark-dev:benchmark/benchmark.h
  python3:python3 python3-jsonschema: softhsm2:softhsm2-util curl:curl
  zbar-tools:zbarimg poppler-utils:pdftoppm python3-pil: openssl:openssl
  chromium:chromium prometheus:promtool etcd-server:etcd haproxy:haproxy faketime:faketime
)
clang_packages=(clang-22:clang++-22 libclang-rt-22-dev: lld-22:ld.lld)
export build_packages deb_packages test_packages clang_packages

# Says whether one entry is there. An entry with nothing to recognize it by only speeds the build.
is_present() {
  local package=${1%%:*} sign=${1#*:}
  if is_debian_12; then
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      [[ $package =~ ^(nodejs|npm)$ && -n $(command -v "$sign") ]]
  elif [[ $sign == *.h || $sign == *.hpp ]]; then
    printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$sign" | "${CXX:-c++}" -x c++ -E - &>/dev/null
  else
    [[ -z $sign ]] || command -v "$sign" >/dev/null
  fi
}

is_debian_12() {
  grep -qsx 'ID=debian' /etc/os-release && grep -qsx 'VERSION_ID="12"' /etc/os-release
}

# Installs the entries that are missing or, where it cannot, names them and exits.
install_packages() {
  local entry missing=() as_root=()
  for entry in "$@"; do is_present "$entry" || missing+=("$entry"); done
  ((${#missing[@]})) || return 0
  if ! is_debian_12; then
    echo "Packages are installed for you only on Debian 12. This system lacks:" >&2
    for entry in "${missing[@]}"; do echo "  ${entry#*:} (Debian's ${entry%%:*})" >&2; done
    exit 1
  fi
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "As root, run: apt-get install ${missing[*]%%:*}" >&2
      exit 1
    fi
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]%%:*}" >&2
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]%%:*}" >&2
}

# Installs what the package in a folder has locked, unless that is there already.
install_npm_package() {
  [[ $1/node_modules -nt $1/package-lock.json ]] ||
    npm ci --prefix "$1" --ignore-scripts --no-audit --no-fund --loglevel=error >&2
}

# Configures and builds a preset.
build() {
  cmake --preset "$1" --log-level=WARNING >/dev/null
  cmake --build --preset "$1" --parallel "$(nproc)" "${@:2}" >&2
}
