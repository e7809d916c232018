#!/usr/bin/env bash
# Installs the committed bezzel in both ways that users do, outside the checkout, and runs each copy in an empty
# folder. Arguments go to `cargo install`: --debug makes it quicker.
set -euo pipefail

root=$(realpath "$(dirname "$0")/../..")
dir=$(mktemp -d)
trap 'rm -rf "$dir"' EXIT
mkdir "$dir"/{empty,crates}
cd "$dir/empty"
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$dir/target}

git clone --quiet "$root" "$dir/clone"
cargo install --quiet --locked --git "file://$dir/clone" --root "$dir/from-git" "$@" bezzel
"$dir/from-git/bin/bezzel" compare queens

cargo package --quiet --workspace --no-verify --manifest-path "$dir/clone/Cargo.toml"
rm -rf "$dir/clone"
for crate in "$CARGO_TARGET_DIR"/package/*.crate; do tar -xzf "$crate" -C "$dir/crates"; done
# The packaged crates name each other by version, as they would on a registry.
patches=()
for name in model search sat; do
    patches+=(--config "patch.crates-io.bezzel-$name.path='$(echo "$dir/crates/bezzel-$name"-*)'")
done
cargo install --quiet --path "$dir"/crates/bezzel-[0-9]* --root "$dir/from-crates" "${patches[@]}" "$@"
"$dir/from-crates/bin/bezzel" compare queens
