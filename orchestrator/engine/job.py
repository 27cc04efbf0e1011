"""The program of a cluster job: check the code and the store, then run the command on the head."""

import json
import subprocess
import sys
from pathlib import Path

from orchestrator.bundle import ORDER, Order, installed_code
from orchestrator.cluster import cluster_file, durable_store
from trainers.errors import InputError

RESULT = "[stdout] "  # a job has one log, in which this marks the lines that are results


def main() -> int:
    order = Order(**json.loads(Path(ORDER).read_bytes()))
    try:
        if order.code != installed_code():
            raise InputError("the cluster has other code than your checkout. Install yours with `ray up` again.")
        store = durable_store(order.store, cluster_file())
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    print(f"The store is {store}.", file=sys.stderr, flush=True)
    command = [sys.executable, "-P", "-m", "orchestrator.cli", *order.command, f"--store={store}", *order.arguments]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True)  # Ray has set RAY_ADDRESS to the cluster
    for line in done.stdout.splitlines():
        print(RESULT + line)
    return done.returncode


if __name__ == "__main__":
    sys.exit(main())
