"""The cooperative trainer's settings: the descriptor's, and those of the generator."""

from dataclasses import dataclass

from trainers.descriptor.config import EnergySettings
from trainers.settings import require, setting


@dataclass(frozen=True, kw_only=True)
class Config(EnergySettings):
    latents: int = setting(16, "d: size of the latent vector Z", ge=1)
    generator_hidden: tuple[int, ...] = setting((256, 256), "dense layers of g")
    generator_channels: tuple[int, ...] = setting((), "deconvolutions of g after them, in place of a dense output")
    generator_rate: float = setting(1e-3, "Adam's rate for g", ge=0)
    generator_beta1: float = setting(0.6, "Adam's first beta for g", ge=0, lt=1)
    draft_noise: float = setting(0.0, "sigma: standard deviation of the noise on a draft in training", ge=0)
    narrowing: float = setting(
        1.0, "factor on new samples' latents; below 1 they are more typical, and vary less", gt=0
    )
    thickening: float = setting(1.0, "factor on a new draft's occupancies, whose thin parts fade in blends", gt=0)
    detail_channels: int = setting(16, "filters in the layers of g that the refining net teaches", ge=1)
    detail_rate: float = setting(3e-3, "Adam's rate for those layers", ge=0)

    def uses(self) -> tuple[str, ...]:
        return ("sample", "interpolate", "arithmetic")

    def check(self) -> None:
        super().check()
        require(min((*self.generator_hidden, *self.generator_channels, 1)) > 0, "the sizes of layers must be positive.")
