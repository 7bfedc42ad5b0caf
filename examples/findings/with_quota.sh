#!/bin/sh
# with_quota.sh PERCENT COMMAND...: runs a command with that share of one CPU, as a container would.
set -eu
percent=$1
shift
group=/sys/fs/cgroup/cpu$(awk -F: '$2 ~ /(^|,)cpu(,|$)/ {print $3}' /proc/self/cgroup)/quota-$$
# Version 1 of cgroups needs root. Version 2 is systemd's.
{ [ -e /sys/fs/cgroup/cpu/cpu.cfs_quota_us ] && mkdir "$group" 2>/dev/null; } ||
    exec systemd-run --quiet --user --scope -p "CPUQuota=$percent%" "$@"
trap 'until rmdir "$group" 2>/dev/null; do sleep 0.1; done' EXIT
echo $((percent * $(cat "$group/cpu.cfs_period_us") / 100)) >"$group/cpu.cfs_quota_us"
sh -c 'echo $$ >"$0/cgroup.procs" && exec "$@"' "$group" "$@"
