#!/usr/bin/env bash
# Runs scripts/slurm-count.sh on a real one-node Slurm, with one task killed and requeued, one out of time, and then a
# task that saves nothing in its time.
#
#   tests/scripts/slurm.sh [BEZZEL]
#
# It needs root and Debian's slurm-wlm, munge and iproute2. The daemons run in a network namespace of their own,
# which has only loopback, and keep their files in a temporary folder.
set -euo pipefail

if [[ ${1:-} != --inside ]]; then
    exec unshare --net --uts "$0" --inside "$(realpath "${1:-target/release/bezzel}")"
fi
export BEZZEL=$2
script=$(realpath "$(dirname "$0")/../../scripts/slurm-count.sh")
dir=$(mktemp -d)
daemons=()

clean_up() {
    local status=$?
    if ((status != 0)); then tail -n 20 "$dir"/*.log "$dir"/run/*.log >&2 || true; fi
    if ((${#daemons[@]} == 3)); then timeout 10 scancel --me || true; fi
    kill "${daemons[@]}" 2>/dev/null || true
    wait
    rm -rf "$dir"
}
trap clean_up EXIT

await() {
    for _ in {1..3000}; do
        if "$@" &>/dev/null; then return; fi
        sleep 0.1
    done
    echo "gave up waiting for: $*" >&2
    return 1
}

ip link set lo up
ip addr add 127.0.0.2/8 dev lo # Without a second address, name look-ups fail.
hostname localhost

chmod 755 "$dir"
mkdir "$dir"/{munge,state,spool}
mungekey --create --keyfile="$dir/munge/key"
munged -F --key-file="$dir/munge/key" --socket="$dir/munge/sock" --pid-file="$dir/munge/pid" \
    --seed-file="$dir/munge/seed" &>"$dir/munged.log" &
daemons+=($!)
await test -S "$dir/munge/sock"

# There is no default partition, so the merge job too must be given the one that the user names.
export SLURM_CONF=$dir/slurm.conf
cat >"$SLURM_CONF" <<EOF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$dir/munge/sock,cred_expire=10
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/spool
SlurmctldPidFile=$dir/ctld.pid
SlurmdPidFile=$dir/d.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
ReturnToService=2
NodeName=localhost NodeAddr=127.0.0.1 CPUs=1 State=UNKNOWN
PartitionName=counts Nodes=localhost MaxTime=INFINITE State=UP
EOF
slurmctld -D -c &>"$dir/slurmctld.log" &
daemons+=($!)
slurmd -D -N localhost &>"$dir/slurmd.log" &
daemons+=($!)
is_idle() { [[ $(sinfo --noheader --format=%t) == idle ]]; }
await is_idle

cd "$dir"
read -r _ job _ < <("$script" run 3 -p counts -- queens -p n=15 --method backtrack -j 1)
has_saved() { grep -q '"sum":"[1-9]' "run/part-$1.checkpoint"; }
has_restarted() { scontrol show job "${job}_$1" | grep -q 'Restarts=1'; }

await has_saved 1
scontrol requeue "${job}_1"
await has_saved 2
scancel --batch --signal=USR1 "${job}_2"
await has_restarted 1
await has_restarted 2

await test -e run/count.json
grep -q '"count":"2279184"' run/count.json # OEIS A000170
grep -q 'the same command resumes' run/part-1.log
grep -q 'the same command resumes' run/part-2.log
echo "slurm: three parts, two of them requeued, merged to 2279184"

# The search for the optimum comes before the first unit, and takes far too long.
read -r _ job _ < <("$script" stuck 1 --partition counts -- golomb-ruler -p n=20)
await test -e stuck/part-1.checkpoint
scancel --batch --signal=USR1 "${job}_1"
await test -s stuck/merged.json
grep -q 'not requeued' stuck/part-1.log
test ! -e stuck/count.json
echo "slurm: a task that saved nothing ended, and no count was claimed"
