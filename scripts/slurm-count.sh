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
    if has_option '--part|--checkpoint' "$@"; then fail "each task sets its own --part and --checkpoint"; fi

    local bezzel array merger
    bezzel=$(command -v "${BEZZEL:-bezzel}") || fail "cannot find ${BEZZEL:-bezzel}: install it, or set BEZZEL"
    [[ $bezzel == /* ]] || bezzel=$PWD/$bezzel
    mkdir -p -- "$dir"
    dir=$(realpath -- "$dir")
    [[ $dir != *[%\\]* ]] || fail "Slurm would take the % or \\ in $dir for a pattern"

    # USR1 comes two minutes before the time limit. The user's options come last, so they win.
    array=$(sbatch --parsable --job-name=bezzel-count --array="1-$parts" --requeue --signal=B:USR1@120 \
        --open-mode=append --output="$dir/part-%a.log" "${options[@]}" "$0" --task "$bezzel" "$dir" "$parts" "$@")
    rm -f "$dir/count.json"

    local shared=()
    share_options "${options[@]}"
    # Of several clusters sbatch picks one, and prints JOB;CLUSTER. A job can wait only for one of its own cluster.
    if [[ $array == *\;* ]]; then shared+=("--clusters=${array#*;}"); fi
    array=${array%%;*}
    merger=$(sbatch --parsable --job-name=bezzel-merge --dependency="afterany:$array" --time=5 \
        --output="$dir/merge.log" "${shared[@]}" "$0" --merge "$bezzel" "$dir")
    echo "job $array counts, and job ${merger%%;*} then writes $dir/count.json"
}

# Adds to `shared` the sbatch options that the merge job needs too: who pays for it and where it may run, but not the
# size of a task. Each takes a value, as in -pNAME, -p NAME, --partition=NAME, --partition NAME or, shortened, --part NAME.
share_options() {
    local names=(--{account,partition,clusters,reservation,qos,wckey,constraint,exclude,export,comment,mail-{type,user}})
    while (($# > 0)); do
        if [[ $1 == -[ApMqCx]* || ($1 == --?* && " ${names[*]}" == *" ${1%%=*}"*) ]]; then
            shared+=("$1")
            if [[ $1 == -? || ($1 == --* && $1 != *=*) ]]; then
                shift
                shared+=("$1")
            fi
        fi
        shift
    done
}

# Whether the arguments for bezzel have an option that fits the pattern in $1. It refuses one that is given twice.
has_option() {
    local pattern="^($1)(=|$)" previous='' argument
    for argument in "${@:2}"; do
        if [[ $previous != --where && $argument =~ $pattern ]]; then return 0; fi
        previous=$argument
    done
    return 1
}

task() {
    local bezzel=$1 dir=$2 parts=$3 part=$SLURM_ARRAY_TASK_ID status=0 is_out_of_time='' count=''
    shift 3
    local options=(--part "$part/$parts" --checkpoint "$dir/part-$part.checkpoint")
    has_option '-j[0-9]*|--threads' "$@" || options+=(-j "${SLURM_CPUS_PER_TASK:-1}")
    has_option --json "$@" || options+=(--json)

    trap 'is_out_of_time=yes; kill -TERM $count 2>/dev/null || true' USR1
    # Slurm signals bezzel too. The script must outlive it, or Slurm would kill it before it has saved.
    trap : TERM
    "$bezzel" count "$@" "${options[@]}" >"$dir/part-$part.json" &
    count=$!
    # A trapped signal ends `wait` early.
    while wait $count && status=0 || status=$?; kill -0 $count 2>/dev/null; do :; done
    if [[ $is_out_of_time ]] && ((status != 0)); then
        # Slurm sets no bound on these requeues, so a task that gets nowhere would come back for ever.
        if grep -q '"units_saved":[1-9]' "$dir/part-$part.json"; then
            scontrol requeue "${SLURM_ARRAY_JOB_ID}_$part"
        else
            echo "part $part saved nothing in its time, so it is not requeued: submit it with a longer --time" >&2
        fi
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
