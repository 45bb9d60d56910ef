# Runs in the image of the language $1, and prints "NAME VERSION" for each tool and library.

tool() {
    command -v "$1" >/dev/null &&
        echo "$1" "$("$1" "${2:---version}" 2>&1 | grep -oE '[0-9]+(\.[0-9]+)+' | head -n 1)"
}

case $1 in
python)
    tool python
    python -c '
from importlib.metadata import distributions
for name, version in sorted({(each.name.lower(), each.version) for each in distributions()}):
    print(name, version)'
    ;;
typescript)
    tool node
    tool npm
    grep -rhoE '"key":"[^"]*\.tgz"' /opt/croupier/warm/tmp/.npm/_cacache/index-v5 |
        sed -nE 's|.*/(@[^/]+/)([^/]+)/-/\2-(.*)\.tgz"|\1\2 \3|p; t
                 s|.*/([^/]+)/-/\1-(.*)\.tgz"|\1 \2|p' | sort -u
    ;;
go)
    tool go version
    tool protoc
    find /opt/croupier/modules/cache/download -name '*.zip' |
        sed -E 's|.*/cache/download/(.*)/@v/(.*)\.zip|\1 \2|' | sort
    ;;
rust)
    tool rustc
    tool cargo
    for crate in /opt/croupier/crates/*/Cargo.toml; do
        sed -nE 's/^(name|version) = "(.*)"/\2/p' "$crate" | head -n 2 | paste -sd ' '
    done
    ;;
java)
    tool java
    tool mvn
    # Maven's own plugins, and what they need, would bury the libraries.
    find /opt/croupier/maven -name '*.jar' | grep -vE '/org/(apache/maven|codehaus|eclipse|sonatype)/' |
        sed -E 's|.*/([^/]+)/([^/]+)/[^/]+|\1 \2|' | sort -u
    ;;
cpp)
    tool g++
    tool cmake
    tool make
    tool protoc
    ;;
*) tool "$1" ;;
esac

# Libraries from Debian: those that a recipe or the organiser asked for by name.
apt-mark showmanual | grep -E '^lib.*-(dev|perl|java)$' |
    xargs -r dpkg-query --show --showformat '${Package} ${source:Upstream-Version}\n'
