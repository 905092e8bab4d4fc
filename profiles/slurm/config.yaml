# Each job goes to SLURM, with the threads, memory and time that its rule asks for (docs/workflow.md):
#   pip install snakemake-executor-plugin-slurm
#   chronotopics run --profile profiles/slurm
executor: slurm
jobs: 50
# The most threads for one job.
cores: 16
# A job that runs out of memory or time is tried again with twice as much of both.
retries: 2
# Seconds to wait for a finished job's files to show on a shared disk.
latency-wait: 60
rerun-incomplete: true
nolock: true

# default-resources:
#   slurm_account: my-account
#   slurm_partition: my-partition

# With `backend: gpu`, these are the rules that need one:
# set-resources:
#   pooled_moments: {gpu: 1}
#   slice_moments: {gpu: 1}
#   window_start: {gpu: 1}
#   refine: {gpu: 1}
#   write_model: {gpu: 1}
