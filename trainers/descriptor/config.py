"""The DescriptorNet's settings. presets.yaml has each task's `quick`, `best` and `paper` values."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import ClassVar, Literal

from trainers.settings import require, setting
from trainers.tasks import TaskSettings, VoxelSettings

Activation = Literal["relu", "silu"]


@dataclass(frozen=True)
class Level:
    """One energy net and its dynamics. Coarse-to-fine synthesis has two; every other task has one."""

    channels: tuple[int, ...]
    kernels: tuple[int, ...]
    strides: tuple[int, ...]
    hidden: tuple[int, ...]
    shared_read_out: bool
    activation: Activation
    weight_std: float
    reference_std: float
    gain: float
    step_size: float
    steps: int
    clamp: bool
    centred: bool
    bf16: bool

    def operations(self, side: int) -> int:
        """The multiplications in f of one grid, with an allowance for the work on each voxel."""
        count, before = 100 * side**3, 1
        for after, kernel, stride in zip(self.channels, self.kernels, self.strides, strict=True):
            side = -(-side // stride)
            count, before = count + (side * kernel) ** 3 * before * after, after
        sizes = (before * (1 if self.shared_read_out else side**3), *self.hidden)
        return count + sum(a * b for a, b in pairwise(sizes)) * (side**3 if self.shared_read_out else 1)


@dataclass(frozen=True, kw_only=True)
class EnergySettings(VoxelSettings):
    """What the descriptor and the cooperative trainer share."""

    epochs: int = setting(10, "epochs of `epoch_size` shapes", ge=0)
    epoch_size: int = setting(4480, "shapes in an epoch, whatever the data's size; 0 for each shape once", ge=0)
    batch_size: int = setting(64, "observed shapes in one step, over all workers together", ge=1)

    channels: tuple[int, ...] = setting((), "filters in each convolution of f")
    kernels: tuple[int, ...] = setting((), "side of each convolution's filters")
    strides: tuple[int, ...] = setting((), "stride of each convolution")
    hidden: tuple[int, ...] = setting((256, 256), "dense layers of f after the convolutions")
    shared_read_out: bool = setting(False, "score all positions with the same dense layers, and sum the scores")
    activation: Activation = setting("silu", "f's nonlinearity")
    weight_std: float = setting(0.0, "standard deviation of the first weights; 0 for torch's defaults", ge=0)
    reference_std: float = setting(0.5, "s: standard deviation of the Gaussian reference", gt=0)
    centred: bool = setting(True, "subtract the mean shape from a grid, and not just the mean occupancy")
    signed: bool = setting(False, "voxels are -1 and 1, in place of 0 and 1 less their mean")

    step_size: float = setting(0.2, "delta: the Langevin step size", gt=0)
    steps: int = setting(10, "l: Langevin steps in each revision", ge=0)
    noise_epochs: int = setting(0, "first epochs in which the Langevin steps have their noise", ge=0)
    clamp: bool = setting(True, "keep voxels between empty and full")
    chains: int = setting(64, "chains in each step of synthesis, over all workers together", ge=1)

    learning_rate: float = setting(1e-3, "Adam's rate for f", ge=0)
    weight_decay: float = setting(0.0, "AdamW's decay of f's weights, which keeps its slopes in bounds", ge=0)
    filter_rate: float = setting(1.0, "factor on that rate for the first convolution", ge=0)
    beta1: float = setting(0.5, "Adam's first beta for f", ge=0, lt=1)
    decay: bool = setting(True, "lower the rates linearly to zero")

    coarse_factor: int = setting(2, "synthesise block means this many times coarser, then refine; 1 for neither", ge=1)
    coarse_power: float = setting(
        0.5, "power of the block means; below 1, thin parts such as legs count for more", gt=0, le=1
    )
    refiner_channels: tuple[int, ...] = setting((32, 32), "filters in the refining net's two convolutions")
    refiner_step_size: float = setting(0.15, "the refining net's Langevin step size", gt=0)
    refiner_steps: int = setting(5, "the refining net's Langevin steps", ge=0)
    refiner_rate: float = setting(3e-3, "Adam's rate for the refining net", ge=0)
    refiner_batch: int = setting(4, "shapes in each update of the refining net", ge=1)
    refiner_every: int = setting(12, "steps from one update of the refining net to the next", ge=1)
    refiner_blur: float = setting(0.25, "most of another shape that is mixed into what it learns to refine", ge=0, le=1)
    samples: int = setting(100, "samples drawn for scoring", ge=2, le=10_000)

    @property
    def level(self) -> Level:
        own = {name: getattr(self, name) for name in Level.__dataclass_fields__ if name not in ("gain", "bf16")}
        return Level(**own, gain=2.0 if self.signed else 1.0, bf16=self.precision == "bf16")

    @property
    def refiner(self) -> Level:
        net = replace(
            self.level, channels=self.refiner_channels, kernels=(6, 4), strides=(2, 2), hidden=(), centred=False
        )
        return replace(
            net, shared_read_out=True, step_size=self.refiner_step_size, steps=self.refiner_steps, clamp=True
        )

    def cost(self, train: int, shapes: int) -> float:
        updates = self.epochs * (self.epoch_size or train) / self.batch_size
        coarse = self.chains * (self.steps + 3) * self.level.operations(self.resolution // self.coarse_factor)
        fine = self.refiner.operations(self.resolution * 3 // 4) * (self.refiner_steps + 3) * (self.coarse_factor > 1)
        return updates * (coarse + fine * self.refiner_batch / self.refiner_every) + fine * self.samples

    def check(self) -> None:
        sizes = (*self.channels, *self.kernels, *self.strides, *self.hidden, *self.refiner_channels)
        require(all(size > 0 for size in sizes), "the sizes of layers must be positive.")
        lengths = {len(self.channels), len(self.kernels), len(self.strides)}
        require(len(lengths) == 1, "channels, kernels and strides must have one entry for each convolution.")
        require(self.channels or self.hidden, "f needs a layer: set channels, kernels and strides, or hidden.")
        require(len(self.refiner_channels) == 2, "refiner_channels must be two numbers.")
        fits = self.resolution % self.coarse_factor == 0
        require(fits, f"coarse_factor={self.coarse_factor} must divide resolution={self.resolution}.")


@dataclass(frozen=True, kw_only=True)
class Config(EnergySettings, TaskSettings):
    updates: Literal["step", "epoch"] = setting("step", "update f after each step, or once with an epoch's gradients")

    start: Literal["noise", "guess", "flat"] = setting(
        "noise", "chains start from noise; from the neighbour vote or trilinear grid; or from the mean or plain blocks"
    )
    start_std: float = setting(0.3, "standard deviation of the noise that chains start from", ge=0)
    persistent: bool = setting(True, "chains from noise go on from where their last turn left them")
    chain_sets: int = setting(4, "sets of persistent chains that take turns; 0 for one set for each batch", ge=0)
    restart_share: float = setting(0.05, "share of persistent chains that start afresh at each step", ge=0, le=1)
    sample_steps: int = setting(300, "Langevin steps for a new sample from noise; 0 for as many as in training", ge=0)
    narrowing: float = setting(1.0, "factor on s for new samples; below 1 they are more typical, and vary less", gt=0)

    objective: Literal["likelihood", "denoising"] = setting(
        "likelihood", "f learns by analysis by synthesis; or so that a Langevin step from a revision lands on its shape"
    )
    crop: int = setting(0, "train on cubes of this side around points of the shapes; 0 for whole grids", ge=0)
    patch_filters: bool = setting(False, "start the first filters from whitened patches of the shapes, not at random")
    pooling: tuple[int, ...] = setting((4, 2), "side of the max-pooling that makes each convolution's features")
    storey_weight: float = setting(
        0.0, "weight of further features, max-pooled over each whole storey of the grid", ge=0
    )

    classifier: ClassVar[str] = "logistic"

    def cost(self, train: int, shapes: int) -> float:
        if self.task == "synthesis":
            drawing = self.samples * self.sample_steps * self.level.operations(self.resolution // self.coarse_factor)
            return super().cost(train, shapes) + drawing
        trained = self.epochs * (self.epoch_size or train) * (self.steps + 3)
        scored = shapes / 2 if self.task == "features" else (shapes - train) * self.steps
        return trained * self.level.operations(self.crop or self.resolution) + scored * self.level.operations(
            self.resolution
        )

    def uses(self) -> tuple[str, ...]:
        return ({"synthesis": "sample", "recovery": "recover", "superres": "upscale", "features": "embed"}[self.task],)

    def check(self) -> None:
        super().check()
        if self.task in ("recovery", "superres"):
            require(self.start != "noise", f"task={self.task} starts from its input. Use start=guess or start=flat.")
        if self.task == "synthesis":
            require(self.start == "noise", "samples start from noise. Use start=noise.")
        else:
            require(self.coarse_factor == 1, "only synthesis has a coarse level. Use coarse_factor=1.")
        if self.task == "superres":
            fits = self.resolution % self.factor == 0 and self.crop % self.factor == 0
            require(fits, f"factor={self.factor} must divide resolution={self.resolution} and crop={self.crop}.")
        if self.task == "features":
            fits = 0 < len(self.pooling) == len(self.channels) and min(self.pooling) > 0
            require(fits, "pooling needs one positive number for each convolution.")
        require(self.channels or not self.patch_filters, "patch_filters needs a convolution.")
        require(not (self.centred and (self.crop or self.patch_filters)), "crop and patch_filters need centred=false.")
        paired = self.objective == "likelihood" or self.start != "noise"
        require(paired, "objective=denoising needs chains that start from a damaged shape, and not from noise.")
        if self.crop:
            require(
                self.shared_read_out and self.start != "noise", "crop needs shared_read_out and a start from input."
            )
            require(self.crop <= self.resolution, f"crop={self.crop} is larger than resolution={self.resolution}.")
