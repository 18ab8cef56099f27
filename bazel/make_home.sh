#!/usr/bin/env bash
# Lays out a Java home that runs on Heddle, or brings one up to date.
# Usage: make_home.sh HOME JDK LIBJVM TOOLCHAIN [PROGRAM...]; each PROGRAM goes into bin/.
set -euo pipefail

home=$1 jdk=$2 libjvm=$3 toolchain=$4
shift 4

# Renames over the old file, which a running VM may have mapped.
update() {
  cmp -s "$1" "$2" && return
  install -m 755 "$1" "$2.new$$"
  mv -f "$2.new$$" "$2"
}

# The launcher finds its home from its own real path and libjli's, so those are copies: a link would run HotSpot.
if [[ "$(readlink "$home/release")" != "$jdk/release" ]] || ! cmp -s "$jdk/lib/libjli.so" "$home/lib/libjli.so"; then
  rm -rf "${home:?}"/{bin,lib}
  mkdir -p "$home"/{bin,lib/server,lib/heddle}
  cp -L "$jdk"/bin/* "$home/bin/"
  for entry in "$jdk"/lib/*; do
    case "${entry##*/}" in
      server | libjli.so) ;;
      *) ln -s "$entry" "$home/lib/" ;;
    esac
  done
  for entry in conf include legal release; do
    if [[ -e "$jdk/$entry" ]]; then ln -sfn "$jdk/$entry" "$home/$entry"; fi
  done
  cp -L "$jdk/lib/libjli.so" "$home/lib/"
fi

# Copies the toolchain's libraries that $1 needs, directly or not.
bundle_libraries() {
  local name
  for name in $("$toolchain/bin/readelf" -d "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'); do
    [[ -e "$toolchain/lib/$name" ]] || continue
    update "$toolchain/lib/$name" "$home/lib/heddle/$name"
    bundle_libraries "$toolchain/lib/$name"
  done
}

bundle_libraries "$libjvm"
update "$libjvm" "$home/lib/server/libjvm.so"
for program in "$@"; do
  bundle_libraries "$program"
  update "$program" "$home/bin/${program##*/}"
done
