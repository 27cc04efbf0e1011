"""VIP-GAN's settings. The defaults are the `quick` preset."""

from dataclasses import dataclass
from typing import Literal

from trainers.data.products import Backbone, Channel, Pictures, Product, Thumbnail, ViewFeatures
from trainers.settings import Settings, require, setting

RENDERED_VIEWS = 12  # a V that divides this takes every second or fourth view, and needs nothing prepared anew
RENDERED_SIZE = 224


@dataclass(frozen=True, kw_only=True)
class Config(Settings):
    epochs: int = setting(10, "passes over the shapes", ge=0)
    learning_rate: float = setting(5e-4, "Adam's rate for the nets", ge=0)
    decay: bool = setting(True, "lower both rates to zero over the second half of training")
    weight_std: float = setting(0.0, "standard deviation of the first weights; 0 for torch's defaults", ge=0)

    views: int = setting(12, "V: views around each shape", ge=3, le=72)
    neighbours: int = setting(4, "N: neighbours in a section, half on each side", ge=2)
    bidirectional: bool = setting(False, "train on each section in both directions")
    hidden_share: float = setting(0.75, "share of sections whose neighbours the encoder is not shown", ge=0, le=1)
    positions: bool = setting(False, "tell the nets which view is the centre; relies on aligned shapes")

    backbone: Backbone = setting("resnet18", "the frozen network that gives each view's features f")
    backbone_size: int = setting(112, "side of the pictures that the backbone sees", ge=32, le=RENDERED_SIZE)
    depth_views: bool = setting(True, "add the features of a depth picture to those of the shaded one")
    components: int = setting(256, "principal components kept of f; 0 leaves f as it is", ge=0)
    whitening: float = setting(0.5, "how far the components' sizes are evened out, from 0 to 1", ge=0, le=1)
    adapted: bool = setting(False, "adapt f to the classes with the training labels; for a control, not a method")

    width: int = setting(256, "size of the GRUs' state h, a multiple of 16", ge=16)
    memory_size: int = setting(256, "F: size of each shape's memory", ge=1)
    memory_std: float = setting(0.0, "standard deviation of a memory's random start", ge=0)
    view_start: float = setting(0.0, "size of a start from the principal components of the shape's views", ge=0)
    kin_metric: bool = setting(False, "in that start, shrink the directions in which a shape and its kin differ")
    memory_rate: float = setting(15.0, "epsilon: the memory's rate on its own shape's loss", gt=0)
    zero_memory: bool = setting(False, "fix every memory at zero: Table 5's non-trainable F")
    memory_at: Literal["first", "every"] = setting("every", "the GRU steps that are given the memory")
    kin_pull: float = setting(0.0, "share of the way to its kin's mean that a memory moves in a step", ge=0, le=1)
    kin: int = setting(10, "a shape's kin are this many of the shapes most like it", ge=1)

    centre_weight: float = setting(1.0, "weight of L_U, the centre's loss; 0 for the 'R' and 'D' columns", ge=0)
    alpha: float = setting(3.0, "weight of L_R, the neighbours' loss", ge=0)
    beta: float = setting(0.05, "weight of L_D2U, the adversarial loss", ge=0)
    balanced: bool = setting(True, "divide the summed squared errors so that L_U and L_R start near 1")
    u_channels: tuple[int, ...] = setting((16, 1), "U's deconvolutions, each doubling a side that starts at 4")
    deep_u: bool = setting(False, "use the deep U of the '(0,0)C' column")
    deep_u_channels: tuple[int, ...] = setting((32, 1), "the deep U's deconvolutions")
    d_channels: tuple[int, ...] = setting((16, 16), "D's convolutions")
    conditional: bool = setting(False, "show D the neighbours' features as well (cGAN)")

    mode: Literal["known", "unknown"] = setting("known", "whether the scored shapes are among those trained on")
    inference_steps: int = setting(12, "gradient steps that find a memory with the nets frozen", ge=1)

    @property
    def trains_on_test(self) -> bool:
        return self.mode == "known"  # even with no epochs, the whitening has seen them

    @property
    def uses_labels(self) -> bool:
        return self.adapted

    def caveats(self) -> tuple[str, ...]:
        aligned = "View positions rely on aligned shapes: the memory depends on which view is first."
        return (aligned,) * self.positions + (
            "The view features were adapted with the training labels.",
        ) * self.adapted

    def cost(self, train: int, shapes: int) -> float:
        _, passes = self.shown_and_passes(self.hidden_share)
        recurrent = (
            3 * self.neighbours * self.width * (self.width + (2 * self.width + self.components) * bool(self.alpha))
        )
        pictures = 800 * self.picture_size**2 * (bool(self.centre_weight or self.beta) + 3 * bool(self.beta))
        trained = self.epochs * (self.epoch_size or (shapes if self.mode == "known" else train))
        inferred = 0.6 * self.inference_steps * shapes * (self.mode == "unknown")
        return (trained + inferred + shapes / 2) * (passes * (recurrent + pictures) + 2e6)

    def shown_and_passes(self, hidden_share: float) -> tuple[int, int]:
        """How many sections show their neighbours, and how many passes through the nets serve them all."""
        sections = self.views * (1 + self.bidirectional)
        shown = round(sections * (1 - hidden_share))
        return shown, sections if self.positions else min(shown + 1, sections)

    @property
    def drawing_channels(self) -> tuple[int, ...]:
        return self.deep_u_channels if self.deep_u else self.u_channels

    @property
    def picture_size(self) -> int:
        return 4 * 2 ** len(self.drawing_channels)

    @property
    def channels(self) -> tuple[Channel, ...]:
        return ("shaded", "depth") if self.depth_views else ("shaded",)

    def products(self) -> dict[str, Product]:
        views = self.views if RENDERED_VIEWS % self.views else RENDERED_VIEWS
        pictures = Pictures(views, min(self.picture_size, RENDERED_SIZE))
        products: dict[str, Product] = {"pictures": pictures, "thumbnail": Thumbnail(views)}
        return products | {name: ViewFeatures(views, name, self.backbone, self.backbone_size) for name in self.channels}

    def uses(self) -> tuple[str, ...]:
        return ("embed",)

    def check(self) -> None:
        n, v = self.neighbours, self.views
        require(n % 2 == 0, f"neighbours={n} is odd, but half lie on each side of the centre. Use {n - 1} or {n + 1}.")
        require(n < v, f"neighbours={n} needs more than {n} views, but views={v}. Lower neighbours or raise views.")
        require(self.width % 16 == 0, f"width={self.width} must be a multiple of 16: U reshapes h into 4×4 maps.")
        require(self.centre_weight or self.alpha or self.beta, "centre_weight, alpha and beta are all 0. Raise one.")
        for name in ("u_channels", "deep_u_channels", "d_channels"):
            sizes = getattr(self, name)
            require(1 <= len(sizes) <= 6 and min(sizes) > 0, f"{name} must be one to six positive numbers.")
        require(self.drawing_channels[-1] in (1, 3), "U's last layer is the picture, so it has 1 or 3 channels.")
        fits = self.backbone != "dinov2" or self.backbone_size % 14 == 0
        require(fits, f"backbone_size={self.backbone_size} must be a multiple of 14 for dinov2, such as 112.")
