#!/bin/bash
# Runs a config under Slurm. Before the job's time is up, it saves its work and queues itself again.
#
#   sbatch configs/slurm.sh configs/long/pong-pixels.toml
#   sbatch --array=1-4 configs/slurm.sh configs/long/learning-rates.toml    a shard for each task
#   sbatch --ntasks=4 configs/slurm.sh configs/long/pong-pixels.toml        four MPI ranks
#
# Flags after the config go to weft. Number an array's tasks without gaps.
#
#SBATCH --job-name=weft
#SBATCH --time=04:00:00
#SBATCH --cpus-per-task=8
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

# Slurm gives the job's end from version 23.02 on.
end=${SLURM_JOB_END_TIME:-$(date +%s --date "$(squeue --noheader --jobs "$SLURM_JOB_ID" --format %e | head -n 1)")}
flags=(--resume --time-limit $((end - $(date +%s) - 20)))
if [[ -n ${SLURM_ARRAY_TASK_ID:-} ]]; then
  flags+=(--shard "$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN + 1))/$SLURM_ARRAY_TASK_COUNT")
fi
if ((${SLURM_NTASKS:-1} > 1)); then flags+=(--backend mpi); fi

status=0
srun --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" weft run "$1" "${flags[@]}" "${@:2}" || status=$?
if ((status == 75)); then
  scontrol requeue "${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}${SLURM_ARRAY_TASK_ID:+_$SLURM_ARRAY_TASK_ID}"
fi
exit "$status"
