"""The peer of the `train` row."""

import torch
import transformers
from fine_tuning import BERT_SETTINGS, Classifier, collate, now, serve, settings
from safetensors.torch import load_file

torch.set_num_threads(settings["threads"])
bert = transformers.BertModel.from_pretrained(settings["encoder"], add_pooling_layer=False, **BERT_SETTINGS)
classifier = Classifier(bert)
classifier.load_state_dict(load_file(settings["head"]), strict=False)


def seconds_of_step(batch, is_bf16, attention):
    bert.set_attn_implementation(attention)
    start = now()
    with torch.autocast("cpu", torch.bfloat16, enabled=is_bf16):
        loss = classifier.train()(**batch)["loss"]
    loss.backward()
    classifier.zero_grad()
    return now() - start


def tune(sentences):
    """Takes the faster precision and attention, by the best of three steps with each."""
    batch = collate(sentences)
    precisions = [False, True] if torch.ops.mkldnn._is_mkldnn_bf16_supported() else [False]
    choices = [(is_bf16, attention) for is_bf16 in precisions for attention in ("eager", "sdpa")]
    _, (classifier.is_bf16, attention) = min((seconds_of_step(batch, *choice), choice) for choice in 3 * choices)
    bert.set_attn_implementation(attention)
    return {"precision": "bf16" if classifier.is_bf16 else "fp32", "attention": attention}


serve(tune, classifier.gradient, classifier.epoch)
