"""`Seq2SeqTrainer` with what FinDS needs to train well."""

import copy
from collections import Counter
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import torch
from torch.utils.data import Sampler
from transformers import Seq2SeqTrainer

from finds_hf.hub.adapters import save_adapter_extras
from finds_hf.modeling.modeling_finds import GATE_LEARNING_RATE
from finds_hf.training.batching import LengthSampler
from finds_hf.training.collator import DataCollatorForFinDS
from finds_hf.training.examples import Examples
from finds_hf.training.ranking import Ranking


class FinDSTrainer(Seq2SeqTrainer):
    """Gives the gates their own rate, logs each loss apart, and keeps SCL under `label_smoothing_factor`.

    It also leaves the model's generation settings and `use_cache` as it found them, which the stock class does not,
    and saves a LoRA adapter with all that `Summarizer` needs to load it.
    """

    def __init__(self, model: Any, *args: Any, gate_learning_rate: float = GATE_LEARNING_RATE, **kwargs: Any) -> None:
        if len(args) < 2 and kwargs.get("data_collator") is None and kwargs.get("processing_class") is not None:
            kwargs["data_collator"] = DataCollatorForFinDS(kwargs["processing_class"], model, masks=False)
        use_cache = model.config.use_cache
        super().__init__(model, *args, **kwargs)
        model.config.use_cache = use_cache
        self.gate_learning_rate = gate_learning_rate
        self._loss_parts: Counter[str] = Counter()
        self._last_logged_step: int | None = None
        if self.args.label_smoothing_factor:
            model.config.label_smoothing, self.label_smoother = self.args.label_smoothing_factor, None

    def create_optimizer(self, model: Any = None) -> torch.optim.Optimizer:
        if self.optimizer is None:  # type: ignore[has-type]
            kind, options = self.optimizer_cls_and_kwargs or self.get_optimizer_cls_and_kwargs(self.args, self.model)
            groups = self.model.parameter_groups(self.gate_learning_rate)
            self.optimizer = kind([{"weight_decay": self.args.weight_decay} | group for group in groups], **options)
        return self.optimizer

    def training_step(self, *args: Any, **kwargs: Any) -> torch.Tensor:
        casts: Any = nullcontext()
        if self._has_adapter and self.accelerator.native_amp:
            from peft.helpers import disable_input_dtype_casting

            casts = disable_input_dtype_casting(self.model)  # Autocast would only undo peft's casts to float32.
        with casts:
            return super().training_step(*args, **kwargs)

    def compute_loss(self, model: Any, inputs: Any, return_outputs: bool = False, **kwargs: Any) -> Any:
        inputs, parts = dict(inputs), {}
        ranking = Ranking(self.model, inputs, candidates) if (candidates := inputs.pop("candidates", None)) else None
        with ranking.positions() if ranking else nullcontext():
            loss, outputs = super().compute_loss(model, ranking.inputs if ranking else inputs, True, **kwargs)
        if "scl_loss" in outputs:
            parts = {name: outputs[name].sum() for name in ("generation_loss", "scl_loss")}
        if getattr(self.train_dataset, "candidates", None) and model.training:  # Every process logs the same parts.
            ranked = ranking.loss(outputs.logits) / kwargs["num_items_in_batch"] if ranking else loss.new_zeros(())
            # As the Trainer does to its own loss, since DDP averages what should be summed.
            loss = loss + ranked * (self.args.world_size if self.args.average_tokens_across_devices else 1)
            parts["ranking_loss"] = ranked.detach()
        if model.training and parts:
            if self._last_logged_step is None:
                self._last_logged_step = self.state.global_step
            self._loss_parts.update(parts)
        return (loss, outputs) if return_outputs else loss

    def log(self, logs: dict[str, float], *args: Any, **kwargs: Any) -> None:
        if "loss" in logs and self._last_logged_step is not None:
            steps = self.state.global_step - self._last_logged_step
            # Each device holds its share of a step's loss, unless it was told to normalize by its own tokens.
            reduction = "sum" if self.args.average_tokens_across_devices else "mean"
            for name, total in self._loss_parts.items():
                logs[name] = self.accelerator.reduce(total, reduction).item() / steps
            self._loss_parts, self._last_logged_step = Counter(), None
        super().log(logs, *args, **kwargs)

    def prediction_step(self, *args: Any, **kwargs: Any) -> Any:
        model = self.model.get_base_model() if self._has_adapter else self.model
        settings = model.generation_config
        model.generation_config = copy.deepcopy(settings)  # The stock step writes its defaults into this.
        try:
            return super().prediction_step(*args, **kwargs)
        finally:
            model.generation_config = settings

    def _get_train_sampler(self, train_dataset: Any = None) -> Sampler[Any] | None:
        examples = self.train_dataset if train_dataset is None else train_dataset
        if not isinstance(examples, Examples):
            return super()._get_train_sampler(train_dataset)
        at_once = self.args.train_batch_size * self.args.world_size
        return LengthSampler(
            examples.lengths,
            at_once * self.args.gradient_accumulation_steps,
            self.args.seed,
            steps_done=lambda: self.state.global_step,
            multiple=at_once if self.args.world_size > 1 else 1,
        )

    def _save(self, output_dir: str | None = None, state_dict: Any = None) -> None:
        if not self._has_adapter or self.processing_class is None:
            super()._save(output_dir, state_dict)
        elif self.args.should_save:
            folder = Path(output_dir or self.args.output_dir)
            # Left to decide for itself, peft asks the Hub whether the base's vocabulary has changed.
            self.model.save_pretrained(folder, state_dict=state_dict, save_embedding_layers=False)
            save_adapter_extras(self.model, self.processing_class, folder)

    @property
    def _has_adapter(self) -> bool:
        return hasattr(self.model, "get_base_model")
