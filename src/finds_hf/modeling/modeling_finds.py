"""FinDS (Lei et al. 2021): BART with a structure-aware encoder, and an optional contrastive loss."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from transformers import BartForConditionalGeneration, GenerationMixin
from transformers.modeling_outputs import Seq2SeqLMOutput

from .configuration_finds import FinDSConfig
from .fast_generation import fast_generate
from .speaker_contrast import SpeakerContrast
from .structure_encoder import FinDSEncoder
from .structures import MISSING_STRUCTURES

if TYPE_CHECKING:  # Saving copies the files that this one names, so the pipeline stays with a re-saved checkpoint.
    from .pipeline_finds import FinDSPipeline  # noqa: F401

GATE_LEARNING_RATE = 1e-2


@dataclass
class FinDSOutput(Seq2SeqLMOutput):
    """BART's output. With SCL on, `loss` is `generation_loss + scl_weight * scl_loss`."""

    generation_loss: Tensor | None = None
    scl_loss: Tensor | None = None


# GenerationMixin is a direct base so that Transformers does not clone the remote class, which breaks pickling.
class FinDSForConditionalGeneration(BartForConditionalGeneration, GenerationMixin):
    config_class = FinDSConfig
    accepts_loss_kwargs = True
    _supports_flash_attn = _supports_flex_attn = False  # Neither takes a learned bias.

    def __init__(self, config: FinDSConfig) -> None:
        config.check()
        super().__init__(config)
        self.model.encoder = FinDSEncoder(config)
        self.scl_head = SpeakerContrast(config) if config.scl_weight else None
        self.post_init()

    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        decoder_input_ids: Tensor | None = None,
        decoder_attention_mask: Tensor | None = None,
        encoder_outputs: Any = None,
        labels: Tensor | None = None,
        turn_ids: Tensor | None = None,
        speaker_ids: Tensor | None = None,
        topic_links: Tensor | None = None,
        name_mask: Tensor | None = None,
        ius_mask: Tensor | None = None,
        gts_mask: Tensor | None = None,
        inss_mask: Tensor | None = None,
        itss_mask: Tensor | None = None,
        inputs_embeds: Tensor | None = None,
        decoder_inputs_embeds: Tensor | None = None,
        use_cache: bool | None = None,
        return_dict: bool | None = None,
        num_items_in_batch: Tensor | int | None = None,
        **kwargs: Any,
    ) -> FinDSOutput | tuple[Any, ...]:
        """BART's forward pass. The structures come as the tokenizer gives them, or as the collator's four masks.

        The loss is a sum over target tokens divided by `num_items_in_batch`, the count in the whole optimizer step,
        so gradient accumulation and several devices give one large batch's result.
        """
        if self.scl_head is not None and self.training and labels is None and decoder_input_ids is not None:
            raise ValueError(
                "SCL needs `labels`, which the stock Trainer withholds under label_smoothing_factor. "
                "Set model.config.label_smoothing instead, or use FinDSTrainer."
            )
        if encoder_outputs is None:
            encoder_outputs = self.model.encoder(
                input_ids=input_ids,
                attention_mask=attention_mask,
                inputs_embeds=inputs_embeds,
                turn_ids=turn_ids,
                speaker_ids=speaker_ids,
                topic_links=topic_links,
                ius_mask=ius_mask,
                gts_mask=gts_mask,
                inss_mask=inss_mask,
                itss_mask=itss_mask,
                **{name: kwargs[name] for name in ("output_attentions", "output_hidden_states") if name in kwargs},
            )
        if labels is not None and decoder_input_ids is None and decoder_inputs_embeds is None:
            decoder_input_ids = self.prepare_decoder_input_ids_from_labels(labels)
        bart = super().forward(
            input_ids=input_ids,
            attention_mask=attention_mask,
            decoder_input_ids=decoder_input_ids,
            decoder_attention_mask=decoder_attention_mask,
            encoder_outputs=encoder_outputs,
            decoder_inputs_embeds=decoder_inputs_embeds,
            use_cache=use_cache if labels is None else False,
            return_dict=True,
            **kwargs,
        )
        losses = (
            {} if labels is None else self._losses(bart, labels, num_items_in_batch, turn_ids, speaker_ids, name_mask)
        )
        output = FinDSOutput(**losses, **bart)
        return output if (self.config.return_dict if return_dict is None else return_dict) else output.to_tuple()

    def _losses(
        self, bart: Seq2SeqLMOutput, labels: Tensor, total: Tensor | int | None, *speakers: Tensor | None
    ) -> dict[str, Tensor]:
        labels = labels.to(bart.logits.device)
        lengths = (labels != -100).sum(1)
        total = lengths.sum().clamp(min=1) if total is None else torch.as_tensor(total, device=labels.device).sum()
        smoothing = self.config.label_smoothing if self.training else 0.0
        logits = bart.logits.flatten(0, 1).float()
        generation = cross_entropy(logits, labels.flatten(), reduction="sum", label_smoothing=smoothing) / total
        if self.scl_head is None:
            return {"loss": generation}
        if any(tensor is None for tensor in speakers):
            raise ValueError(MISSING_STRUCTURES)
        # Each dialogue weighs by its share of the target tokens, as it does in the generation loss.
        scl = (self.scl_head(bart.encoder_last_hidden_state, *speakers) * lengths).sum() / total
        loss = generation + self.config.scl_weight * scl
        return {"loss": loss, "generation_loss": generation.detach(), "scl_loss": scl.detach()}

    def generate(self, inputs: Tensor | None = None, *args: Any, **kwargs: Any) -> Any:
        """Beam and greedy search go to the fast decoder, which gives the same tokens; all else to stock `generate`."""
        arguments = kwargs if inputs is None else {**kwargs, "input_ids": inputs}
        sequences = None if args else fast_generate(self, arguments)
        return super().generate(inputs, *args, **kwargs) if sequences is None else sequences

    def parameter_groups(self, gate_learning_rate: float = GATE_LEARNING_RATE) -> list[dict[str, Any]]:
        """Optimizer groups. The gates start at zero and must reach about one, so they get a rate of their own."""
        trained = {name: weight for name, weight in self.named_parameters() if weight.requires_grad}
        gates = [trained.pop(name) for name in list(trained) if ".gates." in name]
        groups: list[dict[str, Any]] = [
            {"params": [weight for weight in trained.values() if weight.ndim > 1]},
            {"params": [weight for weight in trained.values() if weight.ndim == 1], "weight_decay": 0.0},
            {"params": gates, "lr": gate_learning_rate, "weight_decay": 0.0},
        ]
        return [group for group in groups if group["params"]]
