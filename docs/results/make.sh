#!/usr/bin/env bash
# Makes the pages beside this file: make.sh [SWEEP]... Run it in a folder that has ModelNet10/, modelnet10-voxels.npz
# and modelnet40-voxels.npz. Finished runs are reused; $OPTIONS goes to each sweep.
set -euo pipefail
pages=$(dirname "$0")
judged="--data modelnet10-voxels.npz --data judge=modelnet40-voxels.npz --preset best"
both="--data ModelNet10 --data modelnet40-voxels.npz --preset best --seeds 3"
declare -A asked=(
  [vipgan-ablation]="--data ModelNet10"
  [vipgan-classification]=$both
  [vipgan-retrieval]=$both
  [vipgan-recipe]="--data ModelNet10"
  [descriptor-synthesis]=$judged
  [cooperative-synthesis]=$judged
  [descriptor-recovery]="--data modelnet10-voxels.npz"
  [descriptor-classification]="--data modelnet10-voxels.npz --preset best"
  [descriptor-superres]="--data ModelNet10 --preset best"
)
for sweep in ${@:-${!asked[@]}}; do
  shapes sweep "$sweep" ${asked[$sweep]} ${OPTIONS:-}
  shapes report "$sweep" --out "$pages/$sweep.md"
done
