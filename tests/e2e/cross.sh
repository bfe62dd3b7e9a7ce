#!/usr/bin/env bash
# Checks and compiles the code for other platforms, on Debian for x86-64.
# Those but Windows are left to a run with SKILLBAKE_RELEASE set.
# Usage: cross.sh TOOLCHAIN OUT, where TOOLCHAIN is a Rust with its source and the targets' libraries.
set -euo pipefail
toolchain=$(realpath "$1")
out=$(realpath -m "$2")
cd "$(dirname "$0")/../.."
export PATH=$toolchain/bin:$PATH CARGO=$toolchain/bin/cargo RUSTC=$toolchain/bin/rustc
export CARGO_TARGET_DIR=$out/clippy SKILLBAKE_CACHE=$out/cache

# This toolchain has no standard library for Windows, so cargo compiles one.
with_own_std() {
    mkdir -p "$(rustc --print target-libdir --target x86_64-pc-windows-gnu)"
    RUSTC_BOOTSTRAP=1 CARGO_UNSTABLE_BUILD_STD=std,panic_unwind "$@"
}

clippy() {
    cargo clippy --quiet --locked --target "$@" -- -D warnings
}

# Unoptimised, since speed is not what is tested here. More flags for rustc follow the target.
template() {
    CARGO_PROFILE_DIST_LTO=off RUSTFLAGS="-Copt-level=0 ${*:2}" \
        skillbake template --target "$1" --output "$out/templates"
}

with_own_std template x86_64-pc-windows-gnu
# Rust's standard library takes one function from a DLL that Debian's Wine lacks.
printf 'LIBRARY bcryptprimitives\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$out/random.def"
x86_64-w64-mingw32-gcc -shared -o "$out/bcryptprimitives.dll" "$out/random.def"

if [[ -z ${SKILLBAKE_RELEASE:-} ]]; then
    with_own_std clippy x86_64-pc-windows-gnu --package skillbake
    exit
fi

clippy aarch64-apple-darwin --features skillbake-server/http --all-targets
# The benchmark needs Linux.
with_own_std clippy x86_64-pc-windows-gnu --features skillbake-server/http --lib --bins --tests --examples

template aarch64-unknown-linux-gnu -Clinker=aarch64-linux-gnu-gcc

# Apple's SDK is not to be had here. Empty libraries stand in for it, and the system's symbols stay
# unbound, so these templates have a real layout and are not fit to ship.
sdk=$out/sdk
mkdir -p "$sdk/usr/lib"
for library in System c m iconv; do
    cat >"$sdk/usr/lib/lib$library.tbd" <<END
--- !tapi-tbd
tbd-version: 4
targets: [x86_64-macos, arm64-macos]
install-name: /usr/lib/libSystem.B.dylib
exports:
  - targets: [x86_64-macos, arm64-macos]
    symbols: [dyld_stub_binder]
...
END
done
for target in aarch64-apple-darwin x86_64-apple-darwin; do
    SDKROOT=$sdk template "$target" -Clinker=rust-lld -Clink-arg=-undefined -Clink-arg=dynamic_lookup
done
