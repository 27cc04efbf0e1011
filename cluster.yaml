# An autoscaling GPU cluster on AWS. From this folder: ray up cluster.yaml. docs/clusters.md is the walk-through.

# Fill in these five, from the outputs of the stack that cluster/aws-stack.yaml makes.
metadata:
  store: s3://FILL-IN/runs  # where jobs keep their runs unless they name another store
  region: &region us-west-2
  security_group: &security_group sg-FILL-IN
  head_profile: &head_profile arn:aws:iam::FILL-IN
  worker_profile: &worker_profile arn:aws:iam::FILL-IN

cluster_name: shapes  # the head's role may start and end only instances with this name
max_workers: 8
idle_timeout_minutes: 5
auth_mode: token

provider:
  type: aws
  region: *region
  cache_stopped_nodes: false  # end idle instances, as stopped ones still cost their disks

auth:
  ssh_user: ubuntu

head_node_type: head
available_node_types:
  head:
    resources: {CPU: 0}  # it drives jobs and reads the data's files, but trains nothing
    node_config:
      <<: &every_node
        ImageId: resolve:ssm:/aws/service/deeplearning/ami/x86_64/base-oss-nvidia-driver-gpu-ubuntu-24.04/latest/ami-id
        SecurityGroupIds: [*security_group]  # without one, Ray opens SSH to the world
        MetadataOptions: {HttpTokens: required}
        BlockDeviceMappings:
          - DeviceName: /dev/sda1
            Ebs: {VolumeSize: 200, VolumeType: gp3, Encrypted: true}
      InstanceType: m6i.xlarge
      IamInstanceProfile: {Arn: *head_profile}  # without one, Ray makes a role for all of EC2 and S3
  gpu:
    min_workers: 0
    max_workers: 8
    resources: {CPU: 8, GPU: 1}
    node_config:
      <<: *every_node
      InstanceType: g5.2xlarge
      IamInstanceProfile: {Arn: *worker_profile}
      InstanceMarketOptions: {MarketType: spot}

initialization_commands:
  - sudo apt-get -o DPkg::Lock::Timeout=600 update -qq
  - sudo apt-get -o DPkg::Lock::Timeout=600 install -y -qq python3-venv

# The rest is the same in cluster/lab.yaml.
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
