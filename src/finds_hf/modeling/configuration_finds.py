"""BART's configuration, with the choice of structures, fusion and auxiliary loss."""

from typing import Any

from transformers import BartConfig

FORMAT_VERSION = 1
# The paper's names: inner utterance, global topic, inner speaker, inter speaker.
STRUCTURES = ("ius", "gts", "inss", "itss")
FUSIONS = ("gated", "paper")
SCL_LEVELS = ("token", "turn", "global")


class FinDSConfig(BartConfig):
    """
    Args:
        fusion: "gated" adds a learned bias per structure, layer and head to the attention scores, and is BART until
            trained. "paper" is the paper's equations 2 to 5.
        structures: which of "ius", "gts", "inss" and "itss" the encoder uses. With none it is BART's.
        scl_weight: the weight of the speaker-aware contrastive loss. At 0 its head is not built.
        scl_levels: which of "token", "turn" and "global" that loss compares.
        scl_temperature: what cosine similarities are divided by.
        label_smoothing: smoothing of the generation loss in training.
    """

    model_type = "finds"
    keys_to_ignore_at_inference = ["cache", "past_key_values", "generation_loss", "scl_loss"]

    format_version: int = FORMAT_VERSION
    fusion: str = "gated"
    structures: list[str] | tuple[str, ...] = STRUCTURES
    scl_weight: float = 0.0
    scl_levels: list[str] | tuple[str, ...] = SCL_LEVELS
    scl_temperature: float = 0.1
    label_smoothing: float = 0.0

    def __post_init__(self, **kwargs: Any) -> None:
        super().__post_init__(**kwargs)
        self.check()
        pipeline = {"impl": "pipeline_finds.FinDSPipeline", "pt": ["AutoModelForSeq2SeqLM"], "type": "text"}
        self.custom_pipelines = {"summarization": pipeline}

    def check(self) -> None:
        """Called again when a model is built, since `from_pretrained` sets overrides after construction."""
        if self.format_version > FORMAT_VERSION:
            raise ValueError(
                f"This checkpoint has format version {self.format_version}, and this code reads up to "
                f"{FORMAT_VERSION}. Upgrade finds-hf."
            )
        _check_choices("fusion", [self.fusion], FUSIONS)
        _check_choices("structures", self.structures, STRUCTURES)
        _check_choices("scl_levels", self.scl_levels, SCL_LEVELS)
        if self.scl_weight < 0 or self.scl_temperature <= 0 or (self.scl_weight and not self.scl_levels):
            raise ValueError("SCL needs a scl_weight of 0 or more, a positive scl_temperature and at least one level.")
        self.structures, self.scl_levels = list(self.structures), list(self.scl_levels)


def _check_choices(setting: str, given: Any, known: tuple[str, ...]) -> None:
    if isinstance(given, str) or not set(given) <= set(known) or len(set(given)) < len(given):
        raise ValueError(f"{setting} cannot be {given!r}. Choose from {', '.join(known)}, each at most once.")
