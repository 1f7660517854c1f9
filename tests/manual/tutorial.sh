#!/usr/bin/env bash
# Usage: tutorial.sh GPUCOMPAT
#
# Types the commands of docs/tutorial.md into one shell, and fails unless it gets the transcript that the page shows.
# In a `console` block a line that starts with "$ " is a command, and the lines below it are its stdout and stderr. A
# command must succeed unless `echo $?` follows it.
set -euo pipefail

needed=include
# shellcheck source=tests/manual/set-up.sh
source "$(dirname "$0")/set-up.sh"

mkdir -p "$work/bin" "$work/checkout" "$work/home" "$work/data/gpucompat/sdks"
cp -r "$top/examples" "$work/checkout"

# The page's `sdk install` finds its work done, and downloads nothing.
ln -s "$toolkit" "$work/data/gpucompat/sdks/cuda-12.4"

# The page's machine has that one toolkit. This one may have more, which --sdk hides. The page leaves out the folder
# that `sdk install` prints.
cat >"$work/bin/gpucompat" <<'WRAPPER'
#!/bin/sh
case $1 in
scan | fix | init)
    command=$1
    shift
    exec "$PROGRAM" "$command" --sdk "$TOOLKIT" -j 1 "$@"
    ;;
sdk) exec "$PROGRAM" "$@" >/dev/null ;;
*) exec "$PROGRAM" "$@" ;;
esac
WRAPPER
chmod +x "$work/bin/gpucompat"

# shellcheck disable=SC2016 # The backquotes are Markdown's.
sed -n '/^```console$/,/^```$/{/^```/!p}' "$top/docs/tutorial.md" >"$work/shown"
mapfile -t commands < <(sed -n 's/^\$ //p' "$work/shown")
if ((${#commands[@]} == 0)); then
    echo "docs/tutorial.md has no commands" >&2
    exit 1
fi

type_commands() {
    local status=0 command
    for command in "$@" ''; do
        if [[ $command == 'echo $?' ]]; then
            printf '$ %s\n%s\n' "$command" "$status"
            status=0
            continue
        fi
        ((status == 0)) || echo "[exit status $status]"
        [[ -n $command ]] || break
        printf '$ %s\n' "$command"
        eval "$command"
        status=$?
    done
}

cd "$work/checkout"
env -i PATH="$work/bin:${GPUCOMPAT_TEST_PATH:-/usr/bin:/bin}" HOME="$work/home" XDG_DATA_HOME="$work/data" GIT_CONFIG_NOSYSTEM=1 \
    GPUCOMPAT_NVIDIA_MIRROR=file:///no-mirror-in-tests PROGRAM="$program" TOOLKIT="$toolkit" \
    "$BASH" -c "$(declare -f type_commands); type_commands \"\$@\"" tutorial "${commands[@]}" \
    </dev/null >"$work/typed" 2>&1

# A slow machine adds lines of progress, and each host has releases that cannot build on it.
sed -i -E '/^(gpucompat: ([0-9]+\/[0-9]+ done, |checking the patch )|note: on this machine, )/d' "$work/typed"
# Editors strip the blank that a patch has on an empty line.
diff --unified --ignore-trailing-space --label docs/tutorial.md --label 'this run' "$work/shown" "$work/typed"
echo "${#commands[@]} commands gave the output that docs/tutorial.md shows"
