"""What is known of a result that other code made."""

from dataclasses import dataclass
from typing import Literal

from trainers.data.products import Product
from trainers.settings import setting
from trainers.tasks import TaskSettings

Answer = Literal["yes", "no", "not stated"]
ANSWERS = {"yes": True, "no": False, "not stated": None}


@dataclass(frozen=True, kw_only=True)
class Config(TaskSettings):
    name: str = setting("", "the method's name in leaderboards")
    labels: Answer = setting("not stated", "whether the method used labels")
    pretraining: str = setting("not stated", "what the method was pretrained on")
    trained_on_test: Answer = setting("not stated", "whether the method trained on the test shapes")
    content: str = setting("", "the hash of the file; set by the command")

    def products(self) -> dict[str, Product]:
        return {} if self.task == "features" else super().products()

    @property
    def uses_labels(self) -> bool | None:
        return ANSWERS[self.labels]

    @property
    def trains_on_test(self) -> bool | None:
        return ANSWERS[self.trained_on_test]
