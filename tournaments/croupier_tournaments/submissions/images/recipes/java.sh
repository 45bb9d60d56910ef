# Only a real build fetches all that a build needs.
mvn --batch-mode --quiet -Dmaven.repo.local="$OUT/maven" package
# These tie each file to the repository that it came from.
find "$OUT/maven" -name _remote.repositories -delete
cat >"$OUT/settings.xml" <<'END'
<settings>
  <offline>true</offline>
  <localRepository>/opt/croupier/maven</localRepository>
</settings>
END
