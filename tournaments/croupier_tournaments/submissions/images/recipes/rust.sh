sysroot=$(rustc --print sysroot)
platform=$(rustc -vV | sed -n 's/^host: //p')
mkdir -p "$OUT/rust/bin" "$OUT/rust/lib/rustlib"
cp "$sysroot/bin/rustc" "$OUT/rust/bin"
cp "$sysroot/bin/cargo" "$OUT/rust/bin/cargo-itself"
cat >"$OUT/rust/bin/cargo" <<'END'
#!/bin/sh
# A Cargo.lock from the author's machine names the versions of its day. Only the image's are here.
[ ! -f Cargo.lock ] || "$0-itself" generate-lockfile --quiet || exit
exec "$0-itself" "$@"
END
chmod +x "$OUT/rust/bin/cargo"
cp -P "$sysroot"/lib/*.so* "$OUT/rust/lib"
cp -R "$sysroot/lib/rustlib/$platform" "$OUT/rust/lib/rustlib"
cargo vendor --quiet --respect-source-config "$OUT/crates" >/dev/null
cat >"$OUT/cargo.toml" <<'END'
[source.crates-io]
replace-with = "image"

[source.image]
directory = "/opt/croupier/crates"
END
