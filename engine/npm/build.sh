#!/usr/bin/env bash
# Builds the npm package into target/pkg. `./dev build` calls it, with the tools on PATH and the site in dist/.
set -euo pipefail
cd "$(dirname "$0")/../.."
work=target/pkg-work
out=target/pkg
rm -rf "$work" "$out"

cargo rustc --profile npm --locked -p podium-engine --lib --crate-type cdylib --target wasm32-unknown-unknown \
  --no-default-features --features js
wasm-bindgen --target web --omit-default-module-path --out-dir "$work" --out-name core \
  "${CARGO_TARGET_DIR:-target}/wasm32-unknown-unknown/npm/podium_engine.wasm"
wasm-opt -O3 "$work/core_bg.wasm" -o "$work/core.wasm"

# bundle FILE WASM
bundle() {
  npx esbuild engine/npm/src/index.ts --bundle --format=esm --target=es2022 --log-level=warning --loader:.wasm=binary \
    --alias:podium-core="./$work/core.js" --alias:podium-core/wasm="$2" --outfile="$out/$1" \
    --alias:podium-decoders=. --external:./archive.js --external:./columnar.js --external:./workbook.js
}

# With the WebAssembly inside the script, Node, browsers and bundlers have no second file to find.
bundle index.js "./$work/core.wasm"
bundle slim.js ./engine/npm/src/wasm-file.ts
cp "$work/core.wasm" "$out/podium.wasm"
scripts/build-decoders.sh "$work/decoders"
npx esbuild "$work"/decoders/*.wasm --format=esm --target=es2022 --log-level=warning --loader:.wasm=binary --outdir="$out"
npx tsc -p engine/npm --outDir "$work/types"
cp "$work"/types/{index,types}.d.ts engine/npm/package.json LICENSE-* "$out"

# The element is made of the site's own code.
npx tsx scripts/bundle.ts "$out/board.js"
cp app/page/web/packed/element-types.ts "$out/board.d.ts"
# The package has no other page of the manual to link to.
sed -E 's/\[([^]]+)\]\([a-z-]+\.md[^)]*\)/\1/g' docs/api.md >"$out/README.md"
