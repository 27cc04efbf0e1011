"""Three machines and an S3 server on a private bridge, for the real `ray up`. Only for use as root in new namespaces.

Each machine has its own network, processes, /tmp, /dev/shm and home. It finds the project's dependencies installed
already, since it is offline; `cluster/node.sh` installs the project itself.
"""

import json
import os
import socket
import subprocess
import sys
import sysconfig
from pathlib import Path

import boto3
from ruamel.yaml import YAML

from tests.support import ROOT, wait_for, write

LAB = Path("/run/lab")
LAPTOP, BUCKET, HEAD, WORKERS = "10.9.0.1", "10.9.0.2", "10.9.0.11", ["10.9.0.12", "10.9.0.13"]
ENVIRONMENT = {
    "AWS_ACCESS_KEY_ID": "test",
    "AWS_SECRET_ACCESS_KEY": "test",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_ENDPOINT_URL": f"http://{BUCKET}:8333",
    "AWS_EC2_METADATA_DISABLED": "true",
    "RAY_USAGE_STATS_ENABLED": "0",
}
SSHD = f"HostKey {LAB}/key\nAuthorizedKeysFile {LAB}/key.pub\nStrictModes no\nUsePAM no\nPidFile none\n"
BOOT = f"""
mount --bind {LAB}/$1 /tmp; mount -t tmpfs tmpfs /dev/shm; hostname "node${{1##*.}}"
until ip link show eth0 >/dev/null 2>&1; do sleep 0.1; done
ip link set lo up; ip address add $1/24 dev eth0; ip link set eth0 up
/usr/sbin/sshd -D -f {LAB}/sshd_config & wait
"""


def sh(script):
    subprocess.run(["sh", "-ec", script], check=True)


def answers(host, port):
    with socket.socket() as probe:
        return probe.connect_ex((host, port)) == 0


def build():
    """Returns the cluster file, and each machine's first process by its address."""
    assert os.getpid() == 1, "everything that this starts must end with it"
    sh(f"mount -t tmpfs tmpfs /run; mkdir -p /run/sshd {LAB}/s3 {LAB}/laptop")
    sh(f"ssh-keygen -qN '' -t ed25519 -f {LAB}/key")
    hosts = "".join(f"{address} node{address.rpartition('.')[2]}\n" for address in (HEAD, *WORKERS))
    passwd = "root:*:0:0::/tmp/home:/bin/bash\nsshd:*:100:65534::/run/sshd:/bin/false\n"
    identity = {"name": "lab", "credentials": [{"accessKey": "test", "secretKey": "test"}], "actions": ["Admin"]}
    hosts += f"127.0.0.1 localhost {socket.gethostname()}\n"
    write(
        LAB, {"sshd_config": SSHD, "passwd": passwd, "hosts": hosts, "s3.json": json.dumps({"identities": [identity]})}
    )
    sh(f"""mount --bind {LAB}/passwd /etc/passwd; mount --bind {LAB}/hosts /etc/hosts
        mount --bind {LAB}/laptop /tmp
        mkdir /tmp/home; ip link set lo up; ip link add lab type bridge; ip link set lab up
        ip address add {LAPTOP}/24 dev lab; ip address add {BUCKET}/32 dev lab""")
    os.environ |= ENVIRONMENT | {"HOME": "/tmp/home", "SHAPES_CACHE": "/tmp/cache", "TMPDIR": "/tmp"}
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]
    weed = f"weed server -dir={LAB}/s3 -ip=127.0.0.1 -ip.bind=0.0.0.0 -s3 -s3.config={LAB}/s3.json"
    subprocess.Popen(
        [*weed.split(), "-master.telemetry=false", "-master.volumeSizeLimitMB=64", "-volume.max=50"],
        stderr=subprocess.DEVNULL,
    )
    machines = {address: _boot(address) for address in (HEAD, *WORKERS)}
    wait_for(lambda: answers(BUCKET, 8333))
    boto3.client("s3").create_bucket(Bucket="lab")

    config = YAML(typ="safe").load(ROOT / "cluster" / "lab.yaml")
    config["metadata"]["store"] = "s3://lab/runs"
    config["provider"] |= {"head_ip": HEAD, "worker_ips": WORKERS}
    config["auth"] = {"ssh_user": "root", "ssh_private_key": str(LAB / "key")}
    for role, cpus in (("head", 0), ("worker", 1)):  # so that two workers have to span two machines
        config[f"{role}_start_ray_commands"][0] += f" --num-cpus={cpus} --object-store-memory=200000000"
    YAML(typ="safe").dump(config, LAB / "lab.yaml")
    return LAB / "lab.yaml", machines


def _boot(address):
    home, number = LAB / address / "home", address.rpartition(".")[2]
    venv = home / "shapes-lab" / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": venv}))
    exports = ENVIRONMENT | {"PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0", "PIP_CONFIG_FILE": os.devnull}
    launcher = "#!/tmp/home/shapes-lab/venv/bin/python\nfrom ray.scripts.scripts import main\nmain()\n"
    write(packages, {"dependencies.pth": sysconfig.get_path("purelib")})
    write(home, {".bashrc": "".join(f"export {key}={value}\n" for key, value in exports.items())})
    write(venv, {"bin/ray": launcher}).joinpath("bin/ray").chmod(0o755)
    machine = subprocess.Popen(["unshare", "-npmuf", "--mount-proc", "--kill-child", "sh", "-ec", BOOT, "sh", address])
    wait_for(lambda: Path(f"/proc/{machine.pid}/ns/net").readlink() != Path("/proc/self/ns/net").readlink())
    sh(f"ip link add v{number} type veth peer name eth0 netns {machine.pid}; ip link set v{number} master lab up")
    wait_for(lambda: answers(address, 22))
    return machine
