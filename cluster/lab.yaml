# A lab's own machines, over SSH. From the checkout's folder: ray up cluster/lab.yaml. See docs/clusters.md.

# Fill in these three blocks.
metadata:
  store: /shared/FILL-IN/runs  # a folder that every node mounts, or s3://bucket/prefix
provider:
  type: local
  head_ip: 192.0.2.1
  worker_ips: [192.0.2.2, 192.0.2.3]
auth:
  ssh_user: FILL-IN
  ssh_private_key: ~/.ssh/FILL-IN  # it is copied to the head, so make one for this cluster alone

cluster_name: shapes
auth_mode: token

# The rest is the same in cluster.yaml.
file_mounts:
  ~/shapes-lab/code/cluster: cluster
  ~/shapes-lab/code/orchestrator: orchestrator
  ~/shapes-lab/code/sweeps: sweeps
  ~/shapes-lab/code/trainers: trainers
  ~/shapes-lab/code/constraints.txt: constraints.txt
  ~/shapes-lab/code/pyproject.toml: pyproject.toml
  ~/shapes-lab/code/LICENSE: LICENSE
  ~/shapes-lab/code/README.md: README.md
rsync_exclude: [__pycache__]
setup_commands: [bash ~/shapes-lab/code/cluster/node.sh install]
head_setup_commands: []
worker_setup_commands: []
head_start_ray_commands: [bash ~/shapes-lab/code/cluster/node.sh head]
worker_start_ray_commands: [bash ~/shapes-lab/code/cluster/node.sh worker]
