#!/usr/bin/env bash
# Checks that the default memory limit follows the process's control group and those above it, in versions 1 and 2.
#
#   tests/scripts/cgroups.sh [BEZZEL]
#
# The groups are plain files in a temporary folder. bezzel runs in a mount namespace of its own, where its entries in
# /proc lead to them, so no real group is touched.
set -euo pipefail

bezzel=$(realpath "${1:-target/release/bezzel}")
dir=$(mktemp -d)
trap 'rm -rf "$dir"' EXIT
cd "$dir"

# Loading this takes more than the 20 MB that are half of the small limit.
cat >p.toml <<EOF
[vars]
x = { index = "1..1000", domain = "1..9" }
[constraints]
c = "x[i] + x[j] != 5 for i in 1..1000 for j in 1..i"
EOF
small=$((40 << 20))

# Runs bezzel in the group /job/task of version $1. The limits of job and task are $2 and $3, and $4 is the exit code.
# A task whose limit is `off` lacks the memory controller.
check() {
    local limit=memory.max usage=memory.current none=max membership=0:: mount='cgroup2 cgroup2 rw' group status=0
    if (($1 == 1)); then
        limit=memory.limit_in_bytes usage=memory.usage_in_bytes none=9223372036854771712
        membership=4:memory: mount='cgroup cgroup rw,memory'
    fi
    rm -rf groups
    mkdir -p groups/job/task
    for group in groups groups/job groups/job/task; do
        echo 0 >$group/$usage
        printf 'anon 0\ntotal_rss 0\n' >$group/memory.stat
    done
    # In version 2 the root has no limit file.
    if (($1 == 1)); then echo "$none" >groups/$limit; else echo memory >groups/cgroup.controllers; fi
    echo "${2:-$none}" >groups/job/$limit
    echo "${3:-$none}" >groups/job/task/$limit
    if [ "$3" = off ]; then rm groups/job/task/memory.*; fi
    echo "$membership/job/task" >cgroup
    echo "30 20 0:26 / $dir/groups rw - $mount" >mountinfo

    # shellcheck disable=SC2016 # The inner shell's own number is meant, which bezzel then takes over.
    unshare --map-root-user --mount sh -c \
        'mount --bind cgroup /proc/$$/cgroup && mount --bind mountinfo /proc/$$/mountinfo && exec "$0" check p.toml' \
        "$bezzel" &>output || status=$?
    if ((status != $4)) || { (($4 == 3)) && ! grep -q 'memory limit' output; }; then
        echo "cgroups v$1, with limits '$2' and '$3': exit code $status, and $4 was expected" >&2
        cat output >&2
        exit 1
    fi
}

for version in 1 2; do
    check $version '' '' 0
    check $version '' $small 3
    check $version $small '' 3
    check $version $small $((8 << 30)) 3
done
check 2 $small off 3
check 2 '' off 0
echo "cgroups: the limits of the process's group and of its parent hold, in versions 1 and 2"
