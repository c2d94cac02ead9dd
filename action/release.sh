#!/usr/bin/env bash
# Leaves at PROGRAM the assay of the release that was made from this Action's very sources, if there
# is one and it runs here. The ref is not asked: a commit or a moving tag may be a release too.
# shellcheck source=action/runner.sh
source "${0%/*}/runner.sh"

version=$(sed -n 's/^project(assay VERSION \([0-9.]*\).*/\1/p' "$GITHUB_ACTION_PATH/CMakeLists.txt")
release=$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/v$version
tarball=assay-$version-linux-$(uname -m).tar.gz
folder=$RUNNER_TEMP/assay/release

build_instead() {
  echo "$1, so assay is built from source."
  exit 0
}

# Fails if the release has no such file. Any other trouble ends the job.
download() {
  local status
  status=$(curl --silent --show-error --location --retry 2 --max-time 300 --output "$folder/$1" \
    --write-out '%{http_code}' "$release/$1") || refuse "$release/$1 could not be downloaded"
  [[ $status != 40[14] ]] || return 1
  [[ $status == 200 ]] || refuse "$release/$1 could not be downloaded: the answer was $status"
}

checksum_of() { awk -v name="$1" '$2 == name { print $1 }' "$folder/SHA256SUMS"; }

download_and_verify() {
  download "$1" || refuse "release v$version lists $1, but does not have it"
  [[ $(sha256sum <"$folder/$1") == "$(checksum_of "$1")  -" ]] ||
    refuse "$1 of release v$version does not match its checksum"
}

runs() { "$folder/bin/assay" --version >/dev/null; }

# An earlier step may have used another version of the Action.
if [[ -L $PROGRAM ]]; then rm "$PROGRAM"; fi
rm -rf "$folder"
mkdir -p "$folder" "${PROGRAM%/*}"

[[ -n $ACTION_REPOSITORY ]] || build_instead "The Action is used from a folder"
download SHA256SUMS || build_instead "$ACTION_REPOSITORY has no release v$version"
[[ -n $(checksum_of "$tarball") ]] || build_instead "Release v$version has no $tarball"
download_and_verify SOURCES
[[ $(<"$folder/SOURCES") == "$("${0%/*}/sources-digest.sh")" ]] ||
  build_instead "These sources are not those of release v$version"
download_and_verify "$tarball"
tar --extract --file "$folder/$tarball" --directory "$folder" --strip-components 1 --no-same-owner

# A small container may only lack a library.
if ! runs && ! { "$GITHUB_ACTION_PATH/scripts/install-packages" run && runs; }; then
  annotate warning "The program of release v$version does not run here, so it is built from source."
  exit 0
fi
ln -sf "$folder/bin/assay" "$PROGRAM"
echo "Using $tarball."
set_output taken true
