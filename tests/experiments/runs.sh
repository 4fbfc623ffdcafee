# shellcheck shell=bash
# For tests that start runs, end them and compare their folders. The command is the script's first argument.
source "$(dirname "${BASH_SOURCE[0]}")/../support/shell.sh"
credence=$1
# A failed test leaves no run behind.
trap 'jobs -p | xargs -r kill 2>/dev/null; rm -rf "$work"' EXIT

# Followed by the number of ranks. It keeps to shared memory and loopback.
mpi=(mpirun --oversubscribe --bind-to none --mca pml ob1 --mca btl 'self,vader' --mca btl_vader_single_copy_mechanism none)
# Open MPI 5 needs no network on one machine, and refuses these.
if mpirun --version 2>/dev/null | grep -q ') 4\.'; then
    mpi+=(--mca plm isolated --mca oob_tcp_if_include lo)
fi
mpi+=(-n)
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

cat >model.yaml <<'END'
data:
  plot: [a, a, b, b, c, c, d, d]
  yield: [4.1, 5.0, 6.2, 5.7, 3.3, 4.0, 5.1, 4.8]
model:
  priors:
    typical: normal(5, 2)
    level[plot]: normal(typical, 1)
    noise: lognormal(0, 0.5)
  likelihood:
    yield: student_t(5, level[plot], noise)
END

# pipeline FILE LINE...: writes the model, followed by the lines.
pipeline() {
    local file=$1
    shift
    { cat model.yaml && printf '%s\n' "$@"; } >"$file"
}

# findings FOLDER: the steps' results without their times, and a hash of each file of draws.
findings() {
    (
        cd "$1"
        find . -name .credence -prune -o -name results.json -print | sort |
            xargs sed -snE '/^"(runs|unfinished)"/,$ { s/"seconds":[^,]*,//; p }'
        find . -name .credence -prune -o -name '*.bin' -print | sort | xargs -r sha256sum
    )
}

# same FOLDER FOLDER
same() {
    findings "$1" >expected
    findings "$2" >found
    grep -q '"tables"' expected || fail "$1 holds no results"
    diff expected found >&2 || fail "$2 differs from $1"
}

# with_room KIB COMMAND...: a limit on the size of files fails a write as a full disk does.
with_room() {
    (ulimit -f "$1" && shift && "$@" 2>&1) | cat
}

# await PID FOLDER NAME: waits until the folder holds a file of that name.
await() {
    until [[ -n $(find "$2" -name "$3" -print -quit 2>/dev/null) ]]; do
        kill -0 "$1" 2>/dev/null || [[ -n $(find "$2" -name "$3" -print -quit) ]] ||
            fail "the run ended without a $3"
        sleep 0.002
    done
}
