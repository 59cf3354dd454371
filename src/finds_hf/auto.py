"""The three Transformers classes, registered with the Auto classes and marked so that saving copies their code."""

from transformers import AutoConfig, AutoModelForSeq2SeqLM, AutoTokenizer

from finds_hf.modeling.configuration_finds import FinDSConfig
from finds_hf.modeling.modeling_finds import FinDSForConditionalGeneration
from finds_hf.tokenization.tokenization_finds import FinDSTokenizer

__all__ = ["FinDSConfig", "FinDSForConditionalGeneration", "FinDSTokenizer"]

AutoConfig.register(FinDSConfig.model_type, FinDSConfig, exist_ok=True)
AutoModelForSeq2SeqLM.register(FinDSConfig, FinDSForConditionalGeneration, exist_ok=True)
AutoTokenizer.register(FinDSConfig, FinDSTokenizer, exist_ok=True)
FinDSConfig.register_for_auto_class()
FinDSForConditionalGeneration.register_for_auto_class("AutoModelForSeq2SeqLM")
FinDSTokenizer.register_for_auto_class()
