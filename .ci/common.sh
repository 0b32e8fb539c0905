# shellcheck shell=bash
# Sourced by each part: goes to the repository's root, and finds the tools of `.ci/install`.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

tools=${SPOOR_TOOLS:-$PWD/target/tools}
export PATH=$tools/main/bin:$PATH

# Where `.ci/package` puts the release files.
export packages=$PWD/target/packages

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
