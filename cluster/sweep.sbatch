#!/usr/bin/env bash
# A sweep on one Slurm node: sbatch cluster/sweep.sbatch vipgan-ablation --data /shared/ModelNet10 --store /shared/runs
# Shortly before the time limit Slurm sends SIGTERM, which leaves runs that resume. Submit the same line to go on.
#SBATCH --job-name=shapes
#SBATCH --nodes=1
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=16
#SBATCH --mem=64G
#SBATCH --time=12:00:00
#SBATCH --signal=B:TERM@60
#SBATCH --requeue
set -euo pipefail
unset RAY_ADDRESS  # Ray runs embedded, within the allocation
exec "${SHAPES:-.venv/bin/shapes}" sweep "$@"
