cp -RL "$(go env GOROOT)" "$OUT/go"
chmod -R u+w "$OUT/go"
rm -rf "$OUT/go/api" "$OUT/go/doc" "$OUT/go/test"
GOMODCACHE=$OUT/modules GOFLAGS=-modcacherw go mod download
