#!/usr/bin/env bash
# Counts on a Slurm cluster: a job array with a task for each part, and a job that merges them into DIR/count.json.
#
#   slurm-count.sh DIR N [SBATCH-OPTION...] -- PROBLEM [BEZZEL-OPTION...]
#   slurm-count.sh q22 64 --cpus-per-task=8 --time=12:00:00 -- queens -p n=22
#
# Every node must see DIR, the problem and the binary, which is $BEZZEL or else the `bezzel` on the path. A task that
# is requeued, or submitted again, resumes from its checkpoint. The option --array=3,7-9 submits only those parts.
set -euo pipefail

submit() {
    if (($# < 4)) || [[ ! $2 =~ ^[1-9][0-9]*$ ]]; then usage; fi
    local dir=$1 parts=$2 options=()
    shift 2
    while (($# > 0)) && [[ $1 != -- ]]; do
        options+=("$1")
        shift
    done
    (($# > 1)) || usage
    shift

    local bezzel array merger
    bezzel=$(command -v "${BEZZEL:-bezzel}") || fail "cannot find ${BEZZEL:-bezzel}: install it, or set BEZZEL"
    mkdir -p -- "$dir"
    dir=$(realpath -- "$dir")
    [[ $dir != *[%\\]* ]] || fail "Slurm would take the % or \\ in $dir for a pattern"
    rm -f "$dir/count.json"

    # USR1 comes two minutes before the time limit. The user's options come last, so they win.
    array=$(sbatch --parsable --job-name=bezzel-count --array="1-$parts" --requeue --signal=B:USR1@120 \
        --open-mode=append --output="$dir/part-%a.log" "${options[@]}" "$0" --task "$bezzel" "$dir" "$parts" "$@")
    array=${array%%;*}

    local shared=() option
    for option in "${options[@]}"; do
        case $option in --account=* | --partition=* | --qos=* | --mail-*=*) shared+=("$option") ;; esac
    done
    merger=$(sbatch --parsable --job-name=bezzel-merge --dependency="afterany:$array" --time=5 \
        --output="$dir/merge.log" "${shared[@]}" "$0" --merge "$bezzel" "$dir")
    echo "job $array counts, and job ${merger%%;*} then writes $dir/count.json"
}

task() {
    local bezzel=$1 dir=$2 parts=$3 part=$SLURM_ARRAY_TASK_ID status=0 is_out_of_time=
    shift 3
    "$bezzel" count "$@" --part "$part/$parts" --checkpoint "$dir/part-$part.checkpoint" \
        -j "${SLURM_CPUS_PER_TASK:-1}" --json >"$dir/part-$part.json" &
    local count=$!
    trap 'is_out_of_time=yes; kill -TERM $count' USR1
    # Slurm signals bezzel too. The script must outlive it, or Slurm would kill it before it has saved.
    trap : TERM
    # A trapped signal ends `wait` early.
    while wait $count && status=0 || status=$?; kill -0 $count 2>/dev/null; do :; done
    if [[ $is_out_of_time ]] && ((status != 0)); then
        scontrol requeue "${SLURM_ARRAY_JOB_ID}_$part"
    fi
    return $status
}

merge() {
    local bezzel=$1 dir=$2
    "$bezzel" merge --json "$dir"/part-*.json >"$dir/merged.json"
    mv "$dir/merged.json" "$dir/count.json"
}

usage() {
    fail "usage: slurm-count.sh DIR N [SBATCH-OPTION...] -- PROBLEM [BEZZEL-OPTION...]"
}

fail() {
    echo "$1" >&2
    exit 2
}

case ${1:-} in
--task) task "${@:2}" ;;
--merge) merge "${@:2}" ;;
*) submit "$@" ;;
esac
