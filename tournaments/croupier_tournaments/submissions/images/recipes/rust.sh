sysroot=$(rustc --print sysroot)
platform=$(rustc -vV | sed -n 's/^host: //p')
mkdir -p "$OUT/rust/bin" "$OUT/rust/lib/rustlib"
cp "$sysroot/bin/cargo" "$sysroot/bin/rustc" "$OUT/rust/bin"
cp -P "$sysroot"/lib/*.so* "$OUT/rust/lib"
cp -R "$sysroot/lib/rustlib/$platform" "$OUT/rust/lib/rustlib"
cargo vendor --quiet --respect-source-config "$OUT/crates" >/dev/null
cat >"$OUT/cargo.toml" <<'END'
[source.crates-io]
replace-with = "image"

[source.image]
directory = "/opt/croupier/crates"
END
