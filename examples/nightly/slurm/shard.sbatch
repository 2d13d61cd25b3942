#!/bin/sh
#SBATCH --job-name=ordeal-shard
#SBATCH --cpus-per-task=2
# Should it near the job's time limit, SIGTERM has it confirm what it holds and write its result.
#SBATCH --signal=B:TERM@120
set -eu
out=$1
shift
# The array's id is a seed that every shard shares, even one that is requeued.
exec "${ORDEAL:-ordeal}" fuzz "$@" --seed "$SLURM_ARRAY_JOB_ID" \
    --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" --out "$out/shard-$SLURM_ARRAY_TASK_ID"
