#!/usr/bin/env bash
# What `ray up` runs on a node: `install`, then `head` or `worker`. Further arguments go to `ray start`.
set -euo pipefail
home=~/shapes-lab
export PATH="$home/venv/bin:$PATH" RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=http://127.0.0.1:9
export RAY_enable_autoscaler_v2=0  # in Ray 2.61 the newer one starts only the first of a lab's workers

start() {
  # A machine may have several addresses. The one by which SSH came in is the one that the others know it by.
  read -r _ _ address _ <<<"$SSH_CONNECTION"
  ulimit -n "$(ulimit -Hn)"
  ray stop
  ray start --node-ip-address="$address" --dashboard-host=127.0.0.1 --disable-usage-stats "$@"
}

case $1 in
  install)
    [ -d "$home/venv" ] || "${PYTHON:-python3}" -m venv "$home/venv"
    python -m pip install --quiet --constraint "$home/code/constraints.txt" "$home/code[aws]"
    line="export PATH=\"\$PATH:$home/venv/bin\""  # for `ray down`, and for commands typed on the head
    grep -qsxF "$line" ~/.bashrc || echo "$line" >>~/.bashrc
    ;;
  head) start --head --port=6379 --autoscaling-config="$HOME/ray_bootstrap_config.yaml" "${@:2}" ;;
  # `ray down` leaves a lab's workers to notice that the head has gone, which the log monitor never does.
  worker) start --address="$RAY_HEAD_IP:6379" --include-log-monitor=false "${@:2}" ;;
  *) echo "usage: node.sh install|head|worker" >&2 && exit 2 ;;
esac
