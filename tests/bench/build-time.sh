#!/usr/bin/env bash
# Prints the time of a clean debug build of a crate that uses the macro, beside one that uses
# pest_derive, and then the time that rustc spends expanding each bundled scheme.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cargo new --quiet --vcs none with-pest
printf 'pest = "2"\npest_derive = "2"\n' >> with-pest/Cargo.toml
cp "$root"/grammar/src/*.pest with-pest/src/grammar.pest
echo '#[derive(pest_derive::Parser)] #[grammar = "grammar.pest"] pub struct P;' >> with-pest/src/main.rs

cargo new --quiet --vcs none with-pws
printf 'pws-macros.path = "%s/macros"\npws-runtime.path = "%s/runtime"\n' "$root" "$root" \
    >> with-pws/Cargo.toml
use_scheme() {
    echo "#[pws_macros::password_scheme(\"$1\")] pub struct S; fn main() {}" > with-pws/src/main.rs
}
use_scheme "$root/schemes/mmx.pws"

echo "| Clean debug build | seconds | processor seconds |"
echo "| --- | ---: | ---: |"
for crate in with-pest with-pws; do
    cargo fetch --quiet --manifest-path $crate/Cargo.toml
    TIMEFORMAT="| $crate | %1R | %1U + %1S |"
    { time cargo build --quiet --manifest-path $crate/Cargo.toml; } 2>&1
done

printf '\n| Scheme | expansion, ms |\n| --- | ---: |\n'
deps=with-pws/target/debug/deps
for scheme in "$root"/schemes/*.pws; do
    use_scheme "$scheme"
    for _ in 1 2 3; do
        RUSTC_BOOTSTRAP=1 rustc -Ztime-passes --edition 2024 --emit metadata with-pws/src/main.rs \
            --extern pws_macros="$(echo $deps/libpws_macros-*.so)" -L $deps \
            --extern pws_runtime="$(find $deps -name 'libpws_runtime-*.rlib' | head -1)" 2>&1 |
            awk '/macro_expand_crate/ { print $2 * 1000 }'
    done | sort -n | sed -n "1s/.*/| \`$(basename "$scheme" .pws)\` | & |/p"
done
