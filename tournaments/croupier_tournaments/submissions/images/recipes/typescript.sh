npm=$(dirname "$(dirname "$(readlink -f "$(command -v npm)")")")
mkdir -p "$OUT/node/bin" "$OUT/node/lib/node_modules"
cp "$(node -p process.execPath)" "$OUT/node/bin/node"
cp -R "$npm" "$OUT/node/lib/node_modules/npm"
ln -s ../lib/node_modules/npm/bin/npm-cli.js "$OUT/node/bin/npm"
ln -s ../lib/node_modules/npm/bin/npx-cli.js "$OUT/node/bin/npx"
npm ci --include=dev --ignore-scripts --no-audit --no-fund --cache "$OUT/warm/tmp/.npm"
rm -rf "$OUT/warm/tmp/.npm/_logs"
