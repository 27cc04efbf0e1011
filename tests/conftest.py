import os

import pytest
import torch
from hypothesis import settings

from tests.support import demo_files, write

settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")
torch.set_num_threads(1)  # so that sums are taken in the same order on every machine


@pytest.fixture(scope="session", autouse=True)
def private_environment(tmp_path_factory):
    os.environ["SHAPES_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
    for name in ("SHAPES_STORE", "RAY_ADDRESS"):
        os.environ.pop(name, None)


@pytest.fixture(scope="session")
def furniture(tmp_path_factory, private_environment):
    """45 shapes of three classes."""
    return write(tmp_path_factory.mktemp("data") / "furniture", demo_files())
