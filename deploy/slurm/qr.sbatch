#!/usr/bin/env bash
# Trains one model on shards, with a process for each. docs/qr.md describes svmpool-qr.
#
#   sbatch --nodes 8 qr.sbatch '/scratch/part-{rank}.svm' out.model '{"c": 10, "qr": {"rank": 512}}'
#
#SBATCH --job-name svmpool-qr
#SBATCH --nodes 4
#SBATCH --ntasks-per-node 1
#SBATCH --exclusive
#SBATCH --mem 0
#SBATCH --time 1:00:00
set -euo pipefail

usage='usage: sbatch qr.sbatch SHARDS MODEL [JOB]'
shards=${1:?$usage}
model=${2:?$usage}
job=${3:-'{}'}

# A process that fails ends the others, and each may use all of its node's cores.
export SLURM_KILL_BAD_EXIT=1 SLURM_CPU_BIND=none
srun --mpi=pmix svmpool-qr --shard "$shards" --model "$model" --job "$job"
