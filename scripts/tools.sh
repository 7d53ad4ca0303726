# shellcheck shell=bash
# Finds or installs the tools that ./dev needs. Downloads go to a cache outside the checkout, keyed by version.

OLDEST_RUST=1.95.0
RUST=1.96.0
TRUNK=0.21.14
BINARYEN=121 # the oldest whose wasm-split has been tried; before 110, wasm-opt builds a page that cannot start
WASM_BINDGEN=0.2.130 # must equal the crate's version in Cargo.toml
OLDEST_NODE=20
CHDB=26.11.1
MYPY=2.5.0
RUFF=0.17.8
WASM=wasm32-unknown-unknown
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/podium
CHDB_HOME=$CACHE/chdb # the Rust tests look here too
export TRUNK_SKIP_VERSION_CHECK=true
# Trunk refuses the usual NO_COLOR=1.
if [ -n "${NO_COLOR:-}" ]; then export NO_COLOR=true; fi

step() { printf '\n== %s\n' "$*" >&2; }
fail() { printf 'dev: %s\n' "$*" >&2 && exit 1; }
has() { command -v "$1" >/dev/null; }

# at_least OLDEST COMMAND: whether the command exists and reports that version or a later one.
at_least() {
  local found
  found=$("$2" --version 2>/dev/null | grep -Eo '[0-9]+(\.[0-9]+)*' | head -n 1) || return 1
  printf '%s\n%s\n' "$1" "$found" | sort -CV
}

has_rust() {
  at_least $OLDEST_RUST rustc && [ -d "$(rustc --print target-libdir --target $WASM)" ] &&
    cargo clippy --version >/dev/null 2>&1 && cargo fmt --version >/dev/null 2>&1
}

has_toolchain() { has_rust && at_least $TRUNK trunk && at_least $BINARYEN wasm-opt; }

# cargo_tool CRATE VERSION COMMAND [FLAGS]
cargo_tool() {
  local crate=$1 version=$2 command=$3 root=$CACHE/$3-$2
  shift 3
  PATH=$root/bin:$PATH
  if [ "$("$command" --version 2>/dev/null)" != "$command $version" ]; then
    step "Installing $command $version (a few minutes, once)"
    cargo install "$crate" --version "$version" --root "$root" --bin "$command" "$@"
    hash -r
  fi
}

toolchain_from_conda() {
  local conda=$1 prefix=$2
  step "Installing Rust $RUST, Trunk and wasm-opt from conda-forge"
  rm -rf "$prefix" # what an interrupted install left
  "$conda" create -y -q -p "$prefix" --override-channels -c conda-forge \
    "rust=$RUST" "rust-std-$WASM=$RUST" "trunk=$TRUNK" "binaryen=$BINARYEN"
}

wasm_opt_from_npm() {
  local prefix=$CACHE/binaryen-$BINARYEN
  PATH=$prefix/node_modules/.bin:$PATH
  if ! at_least $BINARYEN wasm-opt; then
    step "Installing wasm-opt $BINARYEN, since this machine has none of version $BINARYEN or later"
    npm install --prefix "$prefix" "binaryen@$BINARYEN"
    hash -r
  fi
}

toolchain_from_rustup() {
  if ! has_rust; then
    step "Installing Rust for WebAssembly with rustup"
    if ! at_least $OLDEST_RUST rustc; then
      rustup toolchain install $RUST --profile minimal
      export RUSTUP_TOOLCHAIN=$RUST
    fi
    rustup target add $WASM
    rustup component add clippy rustfmt
  fi
  at_least $TRUNK trunk || cargo_tool trunk $TRUNK trunk --locked
  at_least $BINARYEN wasm-opt || wasm_opt_from_npm
}

need_toolchain() {
  at_least $OLDEST_NODE node || fail "install Node.js $OLDEST_NODE or later, then run this again."
  local prefix=$CACHE/conda-rust-$RUST-trunk-$TRUNK-binaryen-$BINARYEN conda
  has_toolchain || PATH=$prefix/bin:$PATH
  if ! has_toolchain && has_rust && at_least $TRUNK trunk; then wasm_opt_from_npm; fi
  if ! has_toolchain; then
    if conda=$(command -v micromamba || command -v mamba || command -v conda); then
      toolchain_from_conda "$conda" "$prefix"
    elif has rustup; then
      toolchain_from_rustup
    else
      fail "install rustup or micromamba, then run this again. Either can supply Rust for WebAssembly."
    fi
    hash -r
    has_toolchain || fail "could not set up Rust, Trunk and a wasm-opt of version $BINARYEN or later."
  fi
  cargo_tool wasm-bindgen-cli $WASM_BINDGEN wasm-bindgen
}

# need_node_modules DIRECTORY
need_node_modules() {
  if [ ! "$1/node_modules/.package-lock.json" -nt "$1/package-lock.json" ]; then
    step "Installing npm packages in $1"
    npm --prefix "$1" ci
  fi
}

# need_packages NAME...: Debian packages, each named after its command.
need_packages() {
  local name missing=()
  for name in "$@"; do
    if [ "$name" = chromium ] && [ -n "${CHROMIUM:-}" ]; then continue; fi
    if [ "$name" = firefox-esr ] && [ -n "${FIREFOX:-}" ]; then continue; fi
    PATH=$PATH:/usr/sbin type -P "$name" >/dev/null || missing+=("$name")
  done
  [ ${#missing[@]} -eq 0 ] || install_packages "${missing[@]}"
}

install_packages() {
  local answer sudo=()
  has apt-get || fail "install $*, then run this again. CHROMIUM may name any Chrome or Chromium."
  if [ "$(id -u)" != 0 ]; then
    [ -t 0 ] && read -r -p "Install $* with sudo apt-get? [y/N] " answer
    [[ ${answer:-} == [yY]* ]] || fail "install $*, then run this again."
    sudo=(sudo)
  fi
  step "Installing $*"
  "${sudo[@]}" apt-get update -q
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -q -y --no-install-recommends "$@"
}

# A current ClickHouse engine, and the linters for the Python that serves it to the tests.
need_chdb() {
  local installed=$CHDB_HOME/installed-$CHDB-$MYPY-$RUFF
  if [ -e "$installed" ] && [ -x "$CHDB_HOME/bin/python" ]; then return; fi
  python3 -c 'import ensurepip' 2>/dev/null || install_packages python3-venv
  step "Installing chDB $CHDB (570 MB, once)"
  python3 -m venv --clear "$CHDB_HOME"
  # Its dependencies serve only data frames.
  "$CHDB_HOME/bin/pip" install -q --no-deps "chdb-core==$CHDB"
  "$CHDB_HOME/bin/pip" install -q --no-warn-conflicts "mypy==$MYPY" "ruff==$RUFF"
  touch "$installed"
}
