"""Where a backbone's pretrained weights lie on this machine."""

from pathlib import Path

from trainers.data.products import WEIGHTS
from trainers.errors import InputError


def weights_folder(backbone: str) -> Path:
    """The model's folder in the Hugging Face cache. The network is used only when the files are not there yet."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    repository, files = WEIGHTS[backbone]
    try:
        paths = [try_to_load_from_cache(repository, name) or hf_hub_download(repository, name) for name in files]
    except Exception as error:  # the hub's client passes on the errors of whichever HTTP library it uses
        raise InputError(
            f"cannot download {repository} from huggingface.co ({type(error).__name__}). "
            "Connect once to fetch it, or use --set backbone=pixels, which needs no weights."
        ) from error
    return Path(str(paths[0])).parent
